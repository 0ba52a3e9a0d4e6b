"""Simple Farkle for two, by a plain compiled solver that takes one position at a time.

A 1 scores 100 and a 5 scores 50. Three 1s score 1,000, and any other triple 100 times its face.
The first to bank the goal wins. Scores are counted in steps of 50.
"""

from collections import Counter
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numba
import numpy as np

from dicesearch.kernels.arrays import Floats, Ints

_STEP = 50
_HIGHEST_GAIN = 2000 // _STEP
TRIPLES = 1000, 200, 300, 400, 500, 600
Score = Callable[[tuple[int, ...]], int | None]


class Rolls(NamedTuple):
    """The kinds of roll of n dice are `kinds[n]:kinds[n + 1]`, and those of kind k offer the moves
    `moves[k]:moves[k + 1]`. A move's jump is 8 times its gain, plus the dice to throw next."""

    bust: Floats
    kinds: Ints
    chances: Floats
    moves: Ints
    jumps: Ints


def simple_score(kept: tuple[int, ...]) -> int | None:
    """Returns what so many of each face score, or None if some of them score nothing."""
    if any(kept[face - 1] % 3 for face in (2, 3, 4, 6)):
        return None
    triples = zip(kept, TRIPLES, strict=True)
    return sum(n // 3 * points for n, points in triples) + kept[0] % 3 * 100 + kept[4] % 3 * 50


def _jumps(roll: tuple[int, ...], every: bool, score_of: Score) -> tuple[int, ...]:
    """Returns a roll's moves. Of those that leave as many dice: `every` one, or only the best."""
    scores: dict[int, set[int]] = {}
    for kept in product(*(range(roll.count(face) + 1) for face in range(1, 7))):
        if score := score_of(kept):
            left = len(roll) - sum(kept) or 6
            scores.setdefault(left, set()).add(score // _STEP)
    kept = {left: gains if every else {max(gains)} for left, gains in scores.items()}
    jumps = (8 * gain + left for left, gains in kept.items() for gain in gains)
    return tuple(sorted(jumps, key=lambda jump: (-(jump // 8), jump)))


def merged_rolls(every_move: bool = False, score_of: Score = simple_score) -> Rolls:
    """Returns the rolls of one to six dice, merged where they offer the same moves."""
    bust, kinds, chances, moves, jumps = np.zeros(7), [0, 0], [], [0], []
    for dice in range(1, 7):
        merged: Counter[tuple[int, ...]] = Counter()
        rolls = Counter(tuple(sorted(roll)) for roll in product(range(1, 7), repeat=dice))
        for roll, ways in rolls.items():
            merged[_jumps(roll, every_move, score_of)] += ways
        bust[dice] = merged.pop(()) / 6**dice
        for offered in sorted(merged, key=len):
            chances.append(merged[offered] / 6**dice)
            jumps += offered
            moves.append(len(jumps))
        kinds.append(len(chances))
    unsigned = [np.array(indices, np.uint64) for indices in (kinds, moves, jumps)]
    return Rolls(bust, unsigned[0], np.array(chances), *unsigned[1:])


@numba.njit(cache=True, fastmath=True)
def _turn(rolls: Rolls, worth: Floats, bust: float, value: Floats) -> float:
    """Returns the best turn's value, where total t banks `worth[t]`.

    `value[8 * total + dice]` is the better of banking and throwing. A throw is weighed only where
    a sure win would repay its risk, and six dice run the least risk.
    """
    risks, kinds, chances, moves, jumps = rolls
    top = 1 + np.searchsorted(worth[1:], 1 - risks[6] * (1 - bust))
    for total in range(top, top + _HIGHEST_GAIN):
        value[8 * total : 8 * total + 8] = worth[total]
    for total in range(top - 1, -1, -1):
        row, banking = np.uint64(8 * total), worth[total] if total else -1.0
        for dice in range(1 if total else 6, 7):
            throwing = risks[dice] * bust
            if banking < 1 - risks[dice] + throwing:
                for kind in range(kinds[dice], kinds[dice + 1]):
                    best = 0.0
                    for move in range(moves[kind], moves[kind + np.uint64(1)]):
                        best = max(best, value[row + jumps[move]])
                    throwing += chances[kind] * best
                value[8 * total + dice] = max(banking, throwing)
            else:
                value[8 * total + dice] = banking
    return value[6]


@numba.njit(cache=True)
def solve(rolls: Rolls, goal: int, tol: float) -> float:
    """Returns the first player's chance of winning a game to `goal` points.

    `worth[other, own]` is the chance of a player who ends a turn on `own`. A bust links (i, j)
    with (j, i). The secant method solves each such pair, from a guess extrapolated from three
    neighbours and the slope that the last pair ended on.
    """
    size, slope = -(-goal // _STEP), 1.0
    worth = np.ones((size, size + _HIGHEST_GAIN))
    value = np.empty(8 * (size + _HIGHEST_GAIN))
    for i in range(size - 1, -1, -1):
        for j in range(size - 1, i - 1, -1):
            guess, change, before = worth[j, i + 1], 0.0, 0.0
            if j + 1 < size:
                guess = min(max(guess + worth[j + 1, i] - worth[j + 1, i + 1], 0.0), 1.0)
            for _ in range(100):
                mine = _turn(rolls, worth[j, i:], guess, value)
                error = 1 - _turn(rolls, worth[i, j:], 1 - mine, value) - guess
                if abs(error) <= tol:
                    break
                if change:
                    slope = min(max((before - error) / change, 0.01), 1.0)
                change, before = error / slope, error
                guess += change
            else:
                raise ArithmeticError("The secant method did not settle.")
            worth[j, i], worth[i, j] = guess + error, 1 - mine
    return 1 - worth[0, 0]
