"""A best response over several hidden rounds of NOTONE, one banked score at a time."""

import numba
import numpy as np

from benchmarks.peers.notone import CHANCE, horizon, sweep_back, sweep_forward
from dicesearch.kernels.arrays import Floats


@numba.njit(cache=True)
def best_reply(worth: Floats, rounds: int) -> tuple[float, Floats]:
    """Returns the most that play can make of each final score's worth, and how that play ends."""
    size, plans = len(worth), []
    value, rolled, stopped = np.empty(size + 25), np.empty(size + 37), np.empty(size + 25)
    for played in range(rounds - 1, -1, -1):
        count = size if played else 1
        tops = np.array([horizon(worth[b:], p) for b in range(count) for p in range(2, 13)])
        ends = np.cumsum(tops)
        rolls, before = np.empty(ends[-1], np.bool_), np.zeros(count)
        for at, top in enumerate(tops):
            banked, point, own = at // 11, at % 11 + 2, rolls[ends[at] - top :]
            before[banked] += CHANCE[point] * sweep_back(worth[banked:], point, top, value, own)
        plans.append((tops, ends, rolls))
        worth = before
    mass = np.ones(1)
    for tops, ends, rolls in plans[::-1]:
        moved = np.zeros(size + 25)
        for at, top in enumerate(tops):
            banked, point, own = at // 11, at % 11 + 2, rolls[ends[at] - top :]
            weight = mass[banked] * CHANCE[point]
            if weight > 0:
                for total in range(sweep_forward(point, top, own, rolled, stopped)):
                    moved[np.uint64(banked + total)] += weight * stopped[total]
        moved[size - 1] += moved[size:].sum()
        mass = moved[:size]
    return worth[0], mass
