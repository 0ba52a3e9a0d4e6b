"""Pig for three, by a plain compiled solver that takes one position at a time.

It does not mix: a ring whose best responses go round in circles is left as it stands.
"""

import numba
import numpy as np

from dicesearch.kernels.arrays import Floats


@numba.njit(cache=True, fastmath=True)
def _turn(line: Floats, standing: float, after: Floats, earned: Floats) -> float:
    """Plays best where total t banks `line[t, 0]`, and a bust is worth `standing`.

    Returns the chance of a bust, and fills in what each player has `earned` otherwise.
    """
    top = len(line) - 6
    while top > 1 and line[top - 1, 0] >= 1 - (1 - standing) / 6:
        top -= 1
    for total in range(top + 5, -1, -1):
        first = second = third = bust = 0.0
        if total < top:
            for face in range(2, 7):
                row = np.uint64(total + face)
                first, second = first + after[row, 0] / 6, second + after[row, 1] / 6
                third, bust = third + after[row, 2] / 6, bust + after[row, 3] / 6
            bust += 1 / 6
        if total and (total >= top or line[total, 0] >= first + bust * standing):
            first, second, third, bust = line[total, 0], line[total, 1], line[total, 2], 0.0
        after[total, 0], after[total, 1], after[total, 2] = first, second, third
        after[total, 3] = bust
    earned[:] = after[0, :3]
    return after[0, 3]


@numba.njit(cache=True)
def solve(goal: int, tol: float) -> Floats:
    """Returns each seat's chance of winning.

    `worth[next, last, own]` is the three players' chances when a turn has ended on `own`. Busts
    link three positions in a ring, in which all respond best until its values settle.
    """
    worth = np.zeros((goal, goal, goal + 6, 3))
    worth[:, :, goal:, 0] = 1
    after, earned, busts = np.empty((goal + 6, 4)), np.empty((3, 3)), np.empty(3)
    for a in range(goal - 1, -1, -1):
        for b in range(goal - 1, a - 1, -1):
            for c in range(goal - 1, a - 1, -1):
                lines = worth[b, c, a:], worth[c, a, b:], worth[a, b, c:]
                for line in lines:
                    line[0] = line[1]
                for _ in range(10):
                    for i in range(3):
                        busts[i] = _turn(lines[i], lines[i][0, 0], after, earned[i])
                    change = 0.0
                    for i in range(3):
                        j, k = (i + 1) % 3, (i + 2) % 3
                        own = earned[j, 2] + busts[j] * (earned[k, 1] + busts[k] * earned[i, 0])
                        own /= 1 - busts[0] * busts[1] * busts[2]
                        change = max(change, abs(own - lines[i][0, 0]))
                        lines[i][0, 0], lines[k][0, 1] = own, earned[i, 0] + busts[i] * own
                        lines[j][0, 2] = earned[k, 1] + busts[k] * lines[k][0, 1]
                    if change <= tol:
                        break
    return np.roll(worth[0, 0, 0], -1)
