"""Cutoff vectors: stop as soon as total >= cutoff.

The chance of standing on a total does not depend on a cutoff above it. So one table,
`passing[total, point]`, the chances when always rolling, serves every cutoff.
"""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.simd import above, choose, fma, load, splat, store
from dicesearch.kernels.turn.odds import POINT_LANES as W
from dicesearch.kernels.turn.odds import Odds


@kernel
def fill_endings(odds: Odds, passing: Floats, stops: Floats, busts: Floats) -> None:
    """stops[j, c, k] = P(point j, ending on c + k); busts[j, c] = P(point j, a bust): for cutoff c.

    The tables start as zeros. Raising a cutoff by one rolls on from the total that it uncovers.
    """
    for j in range(len(odds.points)):
        point = odds.points[j]
        stops[j, point, 0] = passing[point, j]
        for cutoff in range(point, stops.shape[1] - 1):
            here = passing[cutoff, j]
            busts[j, cutoff + 1] = busts[j, cutoff] + here * odds.bust[j]
            for k in range(odds.longest):
                already = stops[j, cutoff, k + 1] if k + 1 < odds.longest else 0.0
                stops[j, cutoff + 1, k] = already + here * odds.step[k + 1, j]


@kernel
def fill_distributions(
    start: int, stop: int, odds: Odds, stops: Floats, busts: Floats, cutoffs: Ints, out: Floats
) -> None:
    """Each vector's distribution: the sum of a short row of `stops` for each point."""
    size, width = out.shape[1], stops.shape[2]
    scores = np.empty(size + width)
    for row in range(start, stop):
        for score in range(size + width):
            scores[score] = 0.0
        busted = odds.opening_bust
        for j in range(cutoffs.shape[1]):
            cutoff = cutoffs[row, j]
            busted += busts[j, cutoff]
            at = (j * stops.shape[1] + cutoff) * width
            for k in range(0, width, W):
                store(scores, cutoff + k, load(scores, cutoff + k, W) + load(stops, at + k, W))
        scores[0] += busted
        for score in range(size):
            out[row, score] = scores[score]


@kernel
def fill_gains(
    odds: Odds, passing: Floats, worth: Floats, bust_worth: float, top: int, gains: Floats
) -> None:
    """gains[c, j] = what point j adds to the value with cutoff c, over a bust; for c <= top."""
    step, lanes, last = odds.step, len(odds.bust), len(worth) - 1
    for lane in range(0, lanes, W):
        gain = splat(0.0, W)
        for total in range(odds.longest + 1):
            stopping = splat(worth[min(total, last)] - bust_worth, W)
            gain = fma(load(odds.opening, total * lanes + lane, W), stopping, gain)
        for total in range(top + 1):
            store(gains, total * lanes + lane, gain)
            extra = splat(bust_worth - worth[min(total, last)], W)
            for d in range(odds.shortest, odds.longest + 1):
                landing = splat(worth[min(total + d, last)] - bust_worth, W)
                extra = fma(load(step, d * lanes + lane, W), landing, extra)
            gain = fma(load(passing, total * lanes + lane, W), extra, gain)


@kernel
def pick_cutoffs(gains: Floats, lowest: Floats, highest: Floats, top: int, picked: Floats) -> None:
    """Each point's best cutoff from `lowest` to `highest`, and to `top`: the lowest of equals."""
    lanes = len(picked)
    for lane in range(0, lanes, W):
        low, high = load(lowest, lane, W), load(highest, lane, W)
        best, choice = splat(-np.inf, W), low
        for cutoff in range(top + 1):
            gain, here = load(gains, cutoff * lanes + lane, W), splat(float(cutoff), W)
            better = above(gain, best) & ~(above(low, here) | above(here, high))
            best, choice = choose(better, gain, best), choose(better, here, choice)
        store(picked, lane, choice)


@kernel
def fill_roll(cutoffs: Floats, top: int, roll: Floats) -> None:
    """The policy of a cutoff vector."""
    lanes = len(cutoffs)
    for lane in range(0, lanes, W):
        for total in range(top):
            again = above(load(cutoffs, lane, W), splat(float(total), W))
            store(roll, total * lanes + lane, choose(again, splat(1.0, W), splat(0.0, W)))
