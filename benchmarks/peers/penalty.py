"""Farkle for two in which a third bust in a row costs 500, by plain compiled passes.

Beyond simple Farkle's table, each further die of a kind adds the triple's score again, a straight
scores 1,500 and three pairs 750. The least bank is 300. Scores are counted in steps of 50.
"""

import numba
import numpy as np

from benchmarks.peers.farkle import TRIPLES, Rolls
from dicesearch.kernels.arrays import Floats

_LEAST, _PENALTY, _HIGHEST_GAIN = 6, 10, 80


def score(kept: tuple[int, ...]) -> int | None:
    """Returns what so many of each face score, or None if some of them score nothing."""
    if kept == (1,) * 6 or kept.count(2) == 3:
        return 1500 if kept[0] == 1 else 750
    if any(0 < kept[face - 1] < 3 for face in (2, 3, 4, 6)):
        return None
    singles = 100, 0, 0, 0, 50, 0
    parts = zip(kept, TRIPLES, singles, strict=True)
    return sum((n - 2) * triple if n >= 3 else n * single for n, triple, single in parts)


@numba.njit(cache=True, fastmath=True)
def _turn(rolls: Rolls, worth: Floats, bust: float, value: Floats) -> float:
    """As in simple Farkle, but nobody banks less than the least."""
    risks, kinds, chances, moves, jumps = rolls
    top = max(_LEAST, np.searchsorted(worth, 1 - risks[6] * (1 - bust)))
    for total in range(top, top + _HIGHEST_GAIN):
        value[8 * total : 8 * total + 8] = worth[total]
    for total in range(top - 1, -1, -1):
        row, banking = np.uint64(8 * total), worth[total] if total >= _LEAST else -1.0
        for dice in range(1 if total else 6, 7):
            throwing = risks[dice] * bust
            if banking < 1 - risks[dice] + throwing:
                for kind in range(kinds[dice], kinds[dice + 1]):
                    best = 0.0
                    for move in range(moves[kind], moves[kind + np.uint64(1)]):
                        best = max(best, value[row + jumps[move]])
                    throwing += chances[kind] * best
            value[8 * total + dice] = max(banking, throwing)
    return value[6]


@numba.njit(cache=True)
def solve(rolls: Rolls, goal: int, floor: int, tol: float) -> float:
    """Returns the first player's chance, once a pass changes no value by more than `tol`.

    `worth[own busts, other's busts, other, own]` is the chance of one who ends a turn so. A pass
    goes from the highest scores down, and uses each new value at once.
    """
    size, zero = (goal - floor) // 50, -floor // 50
    worth = np.ones((3, 3, size, size + _LEAST + _HIGHEST_GAIN))
    worth[..., :size] = 0.5
    value, change = np.empty(8 * worth.shape[3]), 1.0
    while change > tol:
        change = 0.0
        for both in range(2 * size - 2, -1, -1):
            for mine in range(2, -1, -1):
                for theirs in range(2, -1, -1):
                    for own in range(max(0, both - size + 1), min(both, size - 1) + 1):
                        other, left = both - own, max(0, own - _PENALTY) if mine == 2 else own
                        bust = worth[(mine + 1) % 3, theirs, other, left]
                        found = 1 - _turn(rolls, worth[0, theirs, other, own:], bust, value)
                        change = max(change, abs(found - worth[theirs, mine, own, other]))
                        worth[theirs, mine, own, other] = found
    return 1 - worth[0, 0, zero, zero]
