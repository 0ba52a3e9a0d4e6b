"""A turn by its rules as written: solved by plain scalar sweeps.

Nothing is merged or dropped here, and nothing is shared with the other sweeps. That makes these
the checks on them.
"""

from dataclasses import dataclass

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bundles import Bundle
from dicesearch.kernels.jit import inner, kernel

BANK, BUST, WIPE = -1, -2, -3


@dataclass(frozen=True, eq=False)
class Rules(Bundle):
    """The arrays of `rules.written.WrittenTurn`, with gains in steps."""

    start: int
    may_stop: np.ndarray
    first_throw: Ints
    first_roll: Ints
    chance: Floats
    first_move: Ints
    gain: Ints
    follows: Ints
    over: int
    overrun: int
    order: Ints  # the situations, in an order that needs few passes; any other is only slower


@inner
def _survey(
    rules: Rules, risks: Floats, returns: np.ndarray, ranks: Ints
) -> tuple[float, int, bool]:
    """Fill in each situation's least chance of losing the turn in one throw, and whether a move
    without gain returns to it. Returns the least such chance where one may stop, the highest gain,
    and whether any move without gain goes against the order."""
    count, safest, longest, unordered = len(rules.order), 1.0, 1, False
    for rank in range(count):
        ranks[rules.order[rank]], risks[rank], returns[rank] = rank, 1.0, False
    for situation in range(count):
        for throw in range(rules.first_throw[situation], rules.first_throw[situation + 1]):
            risk = 0.0
            for roll in range(rules.first_roll[throw], rules.first_roll[throw + 1]):
                lost = True
                for move in range(rules.first_move[roll], rules.first_move[roll + 1]):
                    after = rules.follows[move]
                    lost, longest = lost and after < BANK, max(longest, rules.gain[move])
                    if after >= 0 and rules.gain[move] == 0:
                        returns[situation] |= after == situation
                        unordered |= ranks[after] > ranks[situation]
                risk += rules.chance[roll] * lost
            risks[situation] = min(risks[situation], risk)
        safest = min(safest, risks[situation]) if rules.may_stop[situation] else safest
    return safest, longest, unordered


@inner
def _throwing(rules: Rules, value: Floats, total: int, situation: int) -> float:
    """The best throw's value. The endings are the table's last columns, as their numbers say."""
    best, gain, follows = -np.inf, rules.gain, rules.follows
    for throw in range(rules.first_throw[situation], rules.first_throw[situation + 1]):
        mean = 0.0
        for roll in range(rules.first_roll[throw], rules.first_roll[throw + 1]):
            first, stop = rules.first_move[roll], rules.first_move[roll + 1]
            chosen = value[total + gain[first], follows[first]] if stop > first else 0.0
            for move in range(first + 1, stop):
                chosen = max(chosen, value[total + gain[move], follows[move]])
            mean += rules.chance[roll] * chosen
        best = max(best, mean)
    return best


@kernel
def plain_values(
    start: int, stop: int, rules: Rules, worth: Floats, terms: Floats, stride: int, values: Floats
) -> None:
    """values[i] = the best value of a turn that begins on the banked score x = i * stride.

    `terms[:, x]` has the worth of a bust and of a wipe, and the least total that may be banked.
    """
    count = len(rules.order)
    risks, returns = np.empty(count), np.empty(count, np.bool_)
    safest, longest, unordered = _survey(rules, risks, returns, np.empty(count, np.int64))
    for i in range(start, stop):
        bust, least = terms[0, i * stride], int(terms[2, i * stride])
        ahead, wipe = worth[min(i * stride, len(worth) - 1) :], terms[1, i * stride] - bust
        lost, most, floor, top = max(0.0, wipe), max(0.0, wipe), min(0.0, wipe), len(ahead) - 1
        for total in range(len(ahead)):
            most, floor = max(most, ahead[total] - bust), min(floor, ahead[total] - bust)
        while top and ahead[top - 1] - bust >= (1 - safest) * most + safest * lost:
            top -= 1
        top = max(top, least, 1)
        value = np.empty((top + rules.overrun + longest + 1, count + 3))
        for total in range(len(value) - 1, -1, -1):
            stopping = ahead[min(total, len(ahead) - 1) if total >= least else 0] - bust
            stopping = 0.0 if total > rules.over else stopping
            value[total, BANK], value[total, BUST], value[total, WIPE] = stopping, 0.0, wipe
            changed = total <= rules.over and total < top + rules.overrun
            for situation in range(count):
                value[total, situation] = floor if changed else stopping
            while changed:  # values rise from the floor until they settle
                changed = False
                for situation in rules.order:
                    free, risk = rules.may_stop[situation] and total >= least, risks[situation]
                    if free and (total >= top or stopping >= (1 - risk) * most + risk * lost):
                        changed |= unordered and stopping > value[total, situation]
                        value[total, situation] = stopping
                        continue
                    leap = last_rise = 0.0
                    while True:
                        found = _throwing(rules, value, total, situation)
                        found = max(found, stopping) if free else found
                        rise = found - value[total, situation]
                        risen = rise > 1e-19 * (most - floor)
                        # The rise is convex in the value, so a secant never overshoots.
                        is_clear = last_rise > 1.001 * rise > 1e-12 * (most - floor)
                        leap, last_rise = (
                            rise * (leap / (last_rise - rise) if is_clear else 1),
                            rise,
                        )
                        value[total, situation] = found + (leap - rise)
                        changed |= risen and unordered
                        if not (risen and returns[situation]):
                            break
        values[i] = bust + _throwing(rules, value, 0, rules.start)


@kernel
def plain_exit_values(rules: Rules, worth: Floats, least: int, over: int) -> Floats:
    """The value of throwing from each [total, situation], by `worth[total, situation, ending]`.

    The last total stands for all higher ones. Every row is gone over until its values settle.
    """
    last, count = len(worth) - 1, len(rules.may_stop)
    value, throwing = np.full((last + 1, count), worth.min()), np.empty((last + 1, count))
    for total in range(last, -1, -1):
        changed = True
        while changed:
            changed = False
            for situation in rules.order:
                best, ends = -np.inf, worth[:, situation]
                for throw in range(rules.first_throw[situation], rules.first_throw[situation + 1]):
                    mean = 0.0
                    for roll in range(rules.first_roll[throw], rules.first_roll[throw + 1]):
                        first, stop = rules.first_move[roll], rules.first_move[roll + 1]
                        chosen = -np.inf if stop > first else ends[total, BUST]
                        for move in range(first, stop):
                            after, follows = (
                                min(total + rules.gain[move], last),
                                rules.follows[move],
                            )
                            table = value if follows >= 0 else ends
                            chosen = max(chosen, table[after, follows])
                        mean += rules.chance[roll] * chosen
                    best = max(best, mean)
                throwing[total, situation] = best
                if total > over:
                    best = ends[total, BUST]
                elif rules.may_stop[situation] and total >= least:
                    best = max(best, ends[total, BANK])
                changed |= best > value[total, situation] + 1e-17
                value[total, situation] = best
    return throwing
