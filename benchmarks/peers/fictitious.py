"""Fictitious play over all stopping rules of one hidden round of NOTONE, as plain scalar loops."""

import numba
import numpy as np

from benchmarks.peers.notone import CHANCE, horizon, sweep_back, sweep_forward
from dicesearch.kernels.arrays import Floats

_ROOM = 512


@numba.njit(cache=True, fastmath=True)
def play(rounds: int) -> tuple[float, Floats, Floats]:
    """Starts from never rolling, and adds best responses, the k-th with the weight k + 1.

    Returns what one more would gain, the mixture's distribution of scores, and its weighted sums
    of rolling on and of stopping, as [2, point, total], which give its policy.
    """
    flows, scores, worth = np.zeros((2, 13, _ROOM)), np.zeros(_ROOM), np.empty(_ROOM)
    value, rolls = np.empty(_ROOM), np.empty((13, _ROOM), np.bool_)
    rolled, stopped, tops = np.empty(_ROOM + 12), np.empty(_ROOM), np.zeros(13, np.int64)
    for point in range(2, 13):
        flows[1, point, point] = scores[point] = CHANCE[point]
    size, held, gain = 13, 1.0, 0.0
    for done in range(rounds + 1):
        if size + 13 > _ROOM:
            raise ValueError("The responses have outgrown their arrays.")
        below, gain = 0.0, -0.5
        for score in range(size + 1):
            worth[score] = (below + scores[score] / 2) / held
            below += scores[score]
        for point in range(2, 13):
            tops[point] = top = horizon(worth[: size + 1], point)
            gain += CHANCE[point] * sweep_back(worth[: size + 1], point, top, value, rolls[point])
        if done == rounds:
            break
        held += done + 2
        for point in range(2, 13):
            end = sweep_forward(point, tops[point], rolls[point], rolled, stopped)
            size, weight = max(size, end), (done + 2) * CHANCE[point]
            for total in range(end):
                flows[0, point, total] += weight * rolled[total + 12]
                flows[1, point, total] += weight * stopped[total]
                scores[total] += weight * stopped[total]
    return gain, scores[:size] / held, flows
