"""What the plain compiled peers for NOTONE share: its dice, and the two sweeps of a turn."""

import numba
import numpy as np

from dicesearch.kernels.arrays import Floats

CHANCE = np.append([0, 0], np.convolve(np.ones(6), np.ones(6))) / 36
"""The chance of each sum of two dice."""
STEP = CHANCE * (1 - np.eye(13))
"""The chance of adding each sum without a bust, as [point, sum]."""


@numba.njit(cache=True)
def horizon(worth: Floats, point: int) -> int:
    """Returns a total from which even the best score cannot repay the risk of a bust."""
    enough = worth[-1] - CHANCE[point] * (worth[-1] - worth[0])
    return max(point, np.searchsorted(worth, enough))


@numba.njit(cache=True, fastmath=True)
def sweep_back(worth: Floats, point: int, top: int, value: Floats, rolls: np.ndarray) -> float:
    """Marks in `rolls` the totals below `top` at which to roll, and returns the turn's value.

    A bust is worth `worth[0]`, and the worth is level past its end.
    """
    step, bust = STEP[point], CHANCE[point] * worth[0]
    for total in range(top, top + 12):
        value[total] = worth[min(total, len(worth) - 1)]
    for total in range(top - 1, point - 1, -1):
        rolling = bust
        for d in range(12, 1, -1):
            rolling += step[d] * value[np.uint64(total + d)]  # Unsigned indices are not wrapped.
        rolls[total] = rolling > worth[total]
        value[total] = max(rolling, worth[total])
    return value[point]


@numba.njit(cache=True, fastmath=True)
def sweep_forward(point: int, top: int, rolls: np.ndarray, rolled: Floats, stopped: Floats) -> int:
    """Follows `rolls`, and returns a total that the turn never reaches.

    Below that total it fills the chances of rolling on and of stopping, where a bust stops on 0.
    `rolled` is shifted up by 12, so that no sum reaches back past its start.
    """
    step, end, total = STEP[point], point + 1, point
    rolled[: point + 12], stopped[:point], busted = 0.0, 0.0, 0.0
    while total < end:
        here = 1.0 if total == point else 0.0
        for d in range(12, 1, -1):
            here += step[d] * rolled[np.uint64(total + 12 - d)]
        if total < top and rolls[total] and here > 0:
            rolled[total + 12], stopped[total], end = here, 0.0, total + 13
            busted += here
        else:
            rolled[total + 12], stopped[total] = 0.0, here
        total += 1
    stopped[0] = busted * CHANCE[point]
    return end
