"""Whether a turn has a finite answer: it must always end, and must be able to score.

And whether a race to an exact goal can always be finished.
"""

import operator
from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import product

import numpy as np

from dicesearch import limits
from dicesearch.rules.between_turns import LOSSES, BetweenTurns
from dicesearch.rules.explorer import TurnError
from dicesearch.rules.reach import Levels, listed_totals, reach
from dicesearch.rules.written import BANK, BUST, WIPE, WrittenTurn


@lru_cache(maxsize=8)
def require_playable(turn: WrittenTurn, least: int) -> None:
    """Raise TurnError unless the turn always ends, and can bank `least` or more."""
    if (trap := endless_situation(turn)) is not None:
        where = f" from {turn.place(trap)}" * (len(turn.situations) > 1)
        raise TurnError(
            f"A turn may never end: a player can go on for ever{where} with no risk of a bust, "
            "so the game has no finite answer. Let some roll bust or end the turn."
        )
    if (highest := int(turn.gain.max(initial=0))) > limits.CUTOFF * turn.unit:
        raise TurnError(
            f"A move gains {highest:,}; the limit is {limits.CUTOFF:,} times the common factor "
            f"of all gains, which is {turn.unit:,}."
        )
    if not can_bank(turn, least):
        bounds = [f"at least {least:,}"] * (least > 1)
        bounds += [] if turn.over is None else [f"at most {turn.over:,}"]
        total = " and ".join(bounds) or "more than 0"
        raise TurnError(f"With these rules no turn can score: none banks a total of {total}.")


def endless_situation(turn: WrittenTurn) -> int | None:
    """A situation from which some choices keep the turn going for ever, if there is one.

    A throw is *safe* while each of its rolls has a move to a situation with a safe throw. We
    strike out throws until all that remain are safe. Under `over`, only moves without gain can be
    made for ever.
    """
    onward = (turn.follows >= 0) & ((turn.gain == 0) | (turn.over is None))
    ways_on = np.diff(np.concatenate([[0], np.cumsum(onward)])[turn.first_move])
    safe = np.minimum.reduceat(ways_on, turn.first_roll[:-1]) > 0
    if not safe.any():
        return None
    roll_of, throw_of, situation_of = (
        np.repeat(np.arange(len(first) - 1), np.diff(first))
        for first in (turn.first_move, turn.first_roll, turn.first_throw)
    )
    safe_throws = np.bincount(situation_of[safe], minlength=len(turn.situations))
    moves = np.flatnonzero(onward & safe[throw_of[roll_of]])
    moves = moves[np.argsort(turn.follows[moves])]
    arriving = np.searchsorted(turn.follows[moves], np.arange(len(turn.situations) + 1))
    struck = np.flatnonzero(safe_throws == 0).tolist()
    for situation in struck:  # The list grows as we go.
        rolls = roll_of[moves[arriving[situation] : arriving[situation + 1]]]
        np.subtract.at(ways_on, rolls, 1)
        for throw in set(throw_of[rolls[ways_on[rolls] == 0]].tolist()):
            if safe[throw]:
                safe[throw] = False
                safe_throws[situation_of[throw]] -= 1
                if not safe_throws[situation_of[throw]]:
                    struck.append(int(situation_of[throw]))
    return int(np.argmax(safe_throws > 0)) if safe.any() else None


def _banked(turn: WrittenTurn, unit: int, top: int) -> int:
    """The totals that a turn can bank, as `reach` has them."""
    levels, over = Levels.of(turn), None if turn.over is None else turn.over // unit
    links, openings = cache(partial(levels.links, unit=unit)), dict.fromkeys(turn.openings, 1)
    ends = reach(links, turn.may_stop, openings, top if over is None else over + 1).ends
    banked = reduce(operator.or_, (ends[each] for each in ends if each[0] == BANK), 0)
    return banked if over is None else banked & ((2 << over) - 1)


def can_bank(turn: WrittenTurn, least: int) -> bool:
    """Whether some turn banks a total that is positive, at least `least`, and not over the
    limit."""
    enough = max(1, -(-least // turn.unit))
    if (
        turn.over is None and enough == 1
    ):  # Then one move usually shows it, in however large a turn.
        moves = Levels.of(turn).links(turn.start, turn.unit)
        if any(
            gain and (after == BANK or (after >= 0 and turn.may_stop[after]))
            for gain, after in moves
        ):
            return True
    return _banked(turn, turn.unit, enough) >> enough > 0


def highest_total(turn: WrittenTurn, unit: int) -> int:
    """The most that a turn can bank, in steps, for a game in which low wins."""
    if (highest := _banked(turn, unit, limits.GOAL + 1).bit_length() - 1) > limits.GOAL:
        raise TurnError(
            f"With --wins low a turn needs a highest total, of at most {limits.GOAL * unit:,}: "
            "otherwise a player on a high total would roll on until they bust. Add --bust over:N."
        )
    return highest


def require_finish(turns: Sequence[WrittenTurn], rules: BetweenTurns, unit: int) -> None:
    """Refuse a race to an exact goal in which every seat can get to a score that never finishes."""
    stuck = [_stuck_score(turn, rules, seat, unit) for seat, turn in enumerate(turns)]
    if None not in stuck and rules.goal:
        short, least = (rules.goal - (stuck[0] or 0)) * unit, rules.least_bank * unit
        why = f"bank less than {least:,}" if short < least else f"gain just {short:,}"
        raise TurnError(
            f"This game can go on for ever: a player on {rules.goal * unit - short:,} needs "
            f"exactly {short:,}, and no turn can {why}. Leave out --overshoot "
            f"bust{' or --least' * (short < least)}, or let a score fall again, as with --penalty "
            f"3:{max(least, 10 * unit)}."
        )


def _stuck_score(turn: WrittenTurn, rules: BetweenTurns, seat: int, unit: int) -> int | None:
    """The highest score that a seat can get to, and from which it cannot get to the goal."""
    assert rules.goal
    scores = np.arange(rules.floor, rules.goal + 1)
    totals = listed_totals(_banked(turn, unit, len(scores)))
    gaps = scores - scores[:, None]
    leads = np.isin(gaps, totals) & (
        gaps >= np.maximum(rules.least(scores), rules.least_bank)[:, None]
    )
    losses = LOSSES if (turn.follows == WIPE).any() else (BUST,)
    for busts, loss in product(range(max(1, rules.penalty_busts)), losses):
        after = rules.settled(rules.phase(0, 0, [busts] * rules.players), loss, scores)
        leads[scores - rules.floor, after - rules.floor] = True
    leads[-1] = False
    finishes, reached = scores == rules.goal, scores == rules.start[seat]
    for found, ways in ((finishes, leads.T), (reached, leads)):
        while (new := ways[found].any(axis=0) & ~found).any():
            found |= new
    return max(scores[reached & ~finishes].tolist(), default=None)
