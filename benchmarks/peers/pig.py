"""Pig for two, by a plain compiled solver that takes one position at a time."""

import numba
import numpy as np

from dicesearch.kernels.arrays import Floats


@numba.njit(cache=True, fastmath=True)
def _turn(worth: Floats, bust: float) -> tuple[float, float]:
    """Returns the best turn's value and its chance of a bust, where total t banks `worth[t]`.

    The values of the six totals above the one at hand are v1 to v6, and their chances of a bust
    b1 to b6. No roll repays its risk from `top` on, where the sweep begins.
    """
    top = 1 + np.searchsorted(worth[1:], 1 - (1 - bust) / 6)
    v1, v2, v3, v4, v5, v6 = worth[top : top + 6]
    b1 = b2 = b3 = b4 = b5 = b6 = 0.0
    for total in range(top - 1, -1, -1):
        value, busts = (bust + v6 + v5 + v4 + v3 + v2) / 6, (1 + b6 + b5 + b4 + b3 + b2) / 6
        if total and worth[np.uint64(total)] >= value:
            value, busts = worth[np.uint64(total)], 0.0
        v1, v2, v3, v4, v5, v6 = value, v1, v2, v3, v4, v5
        b1, b2, b3, b4, b5, b6 = busts, b1, b2, b3, b4, b5
    return v1, b1


@numba.njit(cache=True)
def solve(goal: int, tol: float) -> float:
    """Returns the first player's chance of winning.

    `worth[other, own]` is the chance of a player who ends a turn on `own`. A bust links (i, j)
    with (j, i), and Newton's method solves each such pair from a neighbour's value.
    """
    worth = np.ones((goal, goal + 6))
    for i in range(goal - 1, -1, -1):
        for j in range(goal - 1, i - 1, -1):
            guess = worth[j, i + 1]
            for _ in range(100):
                mine, p = _turn(worth[j, i:], guess)
                yours, q = _turn(worth[i, j:], 1 - mine)
                change = (1 - yours - guess) / (1 - p * q)
                guess += change
                if abs(change) <= tol:
                    break
            else:
                raise ArithmeticError("Newton's method did not settle.")
            worth[j, i], worth[i, j] = guess, 1 - mine - p * change
    return 1 - worth[0, 0]
