"""Every distinct legal play.

Any legal play stays legal when its steps are sorted with the rearmost checker first, so only such
plays are made. That leaves no duplicates among doubles, and few between the two orders of dice.

A play is a row: the mover's side (4 columns), the points hit, and the steps, a byte each with the
last one lowest (8 * source + die).
"""

from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.backgammon.board import (
    BAR,
    HOME,
    OFF,
    POINTS,
    Side,
    added,
    blots,
    made,
    occupied,
    removed,
)
from dicesearch.kernels.bits import highest_bit
from dicesearch.kernels.jit import kernel

HITS, STEPS = 4, 5
SHAPE = (3876, 6)
"""Room for every choice of up to four steps among 15 checkers: C(19, 4) rows."""


@kernel
def side_after(plays: Ints, row: int) -> Side:
    """Return the mover's checkers after the play in a row."""
    return plays[row, 0], plays[row, 1], plays[row, 2], plays[row, 3]


@kernel
def _sources(mine: Side, blocked: int, die: int) -> int:
    """The points from which the die can be played."""
    held = occupied(mine) & ~(1 << OFF)
    if held >> BAR:
        held = 1 << BAR
    sources = held & ((POINTS & ~blocked) << die)
    if held and not held & ~HOME:
        sources |= held & (1 << min(die, highest_bit(held)))
    return sources


@kernel
def _store(plays: Ints, row: int, mine: Side, hits: int, steps: int) -> None:
    plays[row, 0], plays[row, 1], plays[row, 2], plays[row, 3] = mine
    plays[row, HITS], plays[row, STEPS] = hits, steps


@kernel
def _extend(plays: Ints, start: int, stop: int, end: int, theirs: Side, die: int) -> int:
    """Play one more die after each of some rows, writing from `end` on; return the new end."""
    blocked, targets = made(theirs), blots(theirs)
    for row in range(start, stop):
        mine, hits, steps = side_after(plays, row), plays[row, HITS], plays[row, STEPS]
        last = (steps >> 3) & 31 if steps else BAR
        sources = _sources(mine, blocked, die) & ((2 << last) - 1)
        while sources:
            source = highest_bit(sources)
            sources ^= 1 << source
            landing = 1 << max(source - die, OFF)
            moved = added(removed(mine, 1 << source), landing)
            _store(plays, end, moved, hits | (landing & targets), steps << 8 | source << 3 | die)
            end += 1
    return end


@kernel
def _without_repeats(plays: Ints, start: int, stop: int, end: int) -> int:
    """Drop the rows from `stop` to `end` that repeat one from `start`; return the new end."""
    kept = stop
    for row in range(stop, end):
        mine, hits = side_after(plays, row), plays[row, HITS]
        for earlier in range(start, stop):
            if side_after(plays, earlier) == mine and plays[earlier, HITS] == hits:
                break
        else:
            _store(plays, kept, mine, hits, plays[row, STEPS])
            kept += 1
    return kept


@kernel
def fill_plays(mine: Side, theirs: Side, high: int, low: int, plays: Ints) -> tuple[int, int]:
    """Return the range of rows with the legal plays. A forced pass is one row with no steps."""
    _store(plays, 0, mine, 0, 0)
    if high == low:
        start, stop = 0, 1
        for _ in range(4):
            end = _extend(plays, start, stop, stop, theirs, high)
            if end > stop:
                start, stop = stop, end
        return start, stop
    after_high = _extend(plays, 0, 1, 1, theirs, high)
    after_low = _extend(plays, 0, 1, after_high, theirs, low)
    high_first = _extend(plays, 1, after_high, after_low, theirs, low)
    end = _extend(plays, after_high, after_low, high_first, theirs, high)
    if end > after_low:
        return after_low, _without_repeats(plays, after_low, high_first, end)
    if after_high > 1:
        return 1, after_high
    return (1, after_low) if after_low > 1 else (0, 1)
