"""Fictitious play in one hidden round, with no return to Python between iterations."""

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.simd import fma, load, splat, store
from dicesearch.kernels.turn.cutoffs import fill_gains, fill_roll, pick_cutoffs
from dicesearch.kernels.turn.odds import POINT_LANES as W
from dicesearch.kernels.turn.odds import Odds
from dicesearch.kernels.turn.points import fill_worth, horizon, sweep_back, sweep_forward


@kernel
def play_fictitiously(
    odds: Odds,
    passing: Floats,
    rules: tuple[int, bool, bool, bool],
    done: int,
    goal: int,
    tol: float,
    size: int,
    flows: Floats,
    scores: Floats,
    room: Floats,
) -> tuple[int, int, float]:
    """Add best replies to the weighted sums `flows` (rolled, stopped) and `scores`.

    `rules` is (rivals, ties split, cutoffs only, accelerated). The sums hold a start, of weight 1,
    and `done` replies, in their first `size` rows. Returns the new `done` and `size`, and what the
    next reply gains. It returns early when that is within `tol`, or when the arrays are too short.
    """
    rivals, split, cutoffs_only, accelerated = rules
    lanes, capacity = len(odds.bust), len(scores)
    value, roll, rolled, stopped = room[0], room[1], room[2], room[3]
    average, worth, reply = np.empty(capacity), np.empty(capacity + 1), np.empty(capacity)
    lowest, highest, picked = np.zeros(lanes), np.full(lanes, np.inf), np.empty(lanes)
    while True:
        held = (done + 1.0) * (done + 2.0) / 2 if accelerated else done + 1.0
        scale = 1.0 / held
        for score in range(size):
            average[score] = scores[score] * scale
        fill_worth(average[:size], rivals, split, worth)
        top = horizon(odds, worth[: size + 1], worth[0])
        rows = top + odds.longest + 1
        if rows > capacity:
            return done, size, np.inf
        if cutoffs_only:
            fill_gains(odds, passing, worth[: size + 1], worth[0], top, value)
            pick_cutoffs(value, lowest, highest, top, picked)
            fill_roll(picked, top, roll)
        else:
            sweep_back(odds, worth[: size + 1], worth[0], top, value, roll)
        busted = sweep_forward(odds, roll, top, rolled, stopped, reply)
        reply[0] += busted
        gain = 0.0
        for score in range(max(rows, size)):
            change = (reply[score] if score < rows else 0.0) - scores[score] * scale
            gain += change * worth[min(score, size)]
        if gain <= tol or done >= goal:
            return done, size, gain
        done, size = done + 1, max(size, rows)
        weight = done + 1.0 if accelerated else 1.0
        for score in range(rows):
            scores[score] += weight * reply[score]
        for at in range(0, rows * lanes, W):
            store(flows, at, fma(splat(weight, W), load(rolled, at, W), load(flows, at, W)))
            far = at + capacity * lanes
            store(flows, far, fma(splat(weight, W), load(stopped, at, W), load(flows, far, W)))
