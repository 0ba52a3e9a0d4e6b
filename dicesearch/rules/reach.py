"""Which totals a turn can get to, and how likely that can be made. Totals are in steps.

A set of totals is the bits of a number.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.written import BANK, BUST

HOPELESS = 1e-15


class Levels(NamedTuple):
    """The arrays of a `WrittenTurn` that say where its moves lead."""

    may_stop: Any
    first_throw: Ints
    first_roll: Ints
    chance: Floats
    first_move: Ints
    gain: Ints
    follows: Ints

    @classmethod
    def of(cls, turn: Any) -> Levels:
        """Return those of a turn."""
        return cls(*(getattr(turn, name) for name in cls._fields))

    def links(self, situation: int, unit: int) -> list[tuple[int, int]]:
        """Return each different gain and what follows it, among a situation's moves."""
        low, high = self.first_roll[self.first_throw[situation : situation + 2]]
        first = self.first_move[low : high + 1]
        moves = slice(first[0], first[-1])
        found = {
            *zip((self.gain[moves] // unit).tolist(), self.follows[moves].tolist(), strict=True)
        }
        return sorted(found | {(0, BUST)} if (np.diff(first) == 0).any() else found)


class Reach(NamedTuple):
    """By situation, the totals with which moves `arrive` there, and with which one `throws` there;
    and by ending and situation, those on which a turn `ends`. A loss ends on the total risked."""

    arrives: dict[int, int]
    throws: dict[int, int]
    ends: dict[tuple[int, int], int]


def reach(
    links: Callable[[int], Iterable[tuple[int, int]]],
    may_stop: Any,
    openings: Mapping[int, int],
    top: int,
) -> Reach:
    """Follow every move from the totals of some `openings`. The total `top` stands for all
    higher."""
    within, found, pending = (2 << top) - 1, Reach({}, dict(openings), {}), dict(openings)
    while pending:
        situation = next(iter(pending))
        totals = pending.pop(situation)
        for step, after in links(situation):
            raised = totals << step
            raised = (raised & within) | (raised > within) << top
            if after < 0:
                found.ends[after, situation] = found.ends.get((after, situation), 0) | raised
                continue
            found.arrives[after] = found.arrives.get(after, 0) | raised
            if new := raised & ~found.throws.get(after, 0):
                found.throws[after] = found.throws.get(after, 0) | new
                pending[after] = pending.get(after, 0) | new
    for situation, totals in found.arrives.items():
        if may_stop[situation]:
            found.ends[BANK, situation] = found.ends.get((BANK, situation), 0) | totals
    return found


def listed_totals(totals: int) -> Ints:
    """Return a set of totals as a sorted array."""
    data = np.frombuffer(totals.to_bytes(totals.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(data, bitorder="little"))


def chances_to_gain(turn: Levels, unit: int, max_total: int = 0) -> Floats:
    """Return a bound on the chance that a turn gains each total, from 1 to one that is hopeless,
    whichever situation it opens in. A total above `max_total` busts, unless that is 0."""
    most = min(max_total or limits.CUTOFF, limits.CUTOFF)
    steps, count = turn.gain // unit, len(turn.first_throw) - 1
    has_moves = np.diff(turn.first_move) > 0
    chances = np.zeros((most + 1, count + 3))  # The endings are its last columns.
    chances[0, :count] = chances[0, BANK] = 1
    for total in range(1, most + 1):
        chances[total, :count], best = chances[total - 1, :count], np.zeros(len(has_moves))
        for _ in range(1 if steps[turn.follows >= 0].all() else 4):  # It falls toward the truth.
            onward = chances[np.maximum(total - steps, 0), turn.follows]
            best[has_moves] = np.maximum.reduceat(onward, turn.first_move[:-1][has_moves])
            throws = np.add.reduceat(best * turn.chance, turn.first_roll[:-1])
            chances[total, :count] = np.maximum.reduceat(throws, turn.first_throw[:-1])
        if chances[total].max() <= HOPELESS:
            return chances[1 : total + 1].max(axis=1)
    tail = chances[1:].max(axis=1)
    return np.append(tail, 0) if most == max_total else tail
