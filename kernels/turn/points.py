"""The two sweeps of one turn, with a vector lane for each point.

Tables are indexed [total, point]. A rule rolls only below its `top`, so the sweeps touch
`top + longest + 1` rows. A worth stays level from its last entry, where no rule rolls.
"""

from typing import Any

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.jit import inlined, kernel
from dicesearch.kernels.simd import above, choose, fma, lane_sum, load, scratch, splat, store
from dicesearch.kernels.turn.odds import POINT_LANES as W
from dicesearch.kernels.turn.odds import Odds


@kernel
def horizon(odds: Odds, worth: Floats, bust_worth: float) -> int:
    """A total from which it is proved best to stop: even the best score cannot repay the risk."""
    best = worth[0]
    for score in range(len(worth)):
        best = max(best, worth[score])
    enough = best - odds.safest * (best - bust_worth)
    top = len(worth) - 1
    while top > 0 and worth[top - 1] >= enough:
        top -= 1
    return top


@inlined
def _add_rolls(
    odds: Odds, lane: int, table: Floats, at: int, stride: int, longest: int, mean: Any
) -> Any:
    """`mean`, plus the sum over the gains d up to `longest` of step[d] table[at + d * stride].

    The shortest gain comes last, since its entry was stored only a moment ago. Each addition waits
    for the one before, so a long sum is made as two.
    """
    step, lanes, other = odds.step, len(odds.bust), splat(0.0, W)
    while longest > odds.shortest + 24:
        here, there = longest * lanes + lane, at + longest * stride
        mean = fma(load(step, here, W), load(table, there, W), mean)
        other = fma(load(step, here - lanes, W), load(table, there - stride, W), other)
        longest -= 2
    mean += other
    for d in range(longest, odds.shortest - 1, -1):
        mean = fma(load(step, d * lanes + lane, W), load(table, at + d * stride, W), mean)
    return mean


@kernel
def sweep_back(
    odds: Odds, worth: Floats, bust_worth: float, top: int, value: Floats, roll: Floats
) -> float:
    """Fill `roll` with the best stopping rule, and return the turn's value under it.

    value[t, j] = max(worth[t] - bust_worth, sum over d of step[d, j] value[t + d, j]).
    A tie stops.
    """
    lanes, last = len(odds.bust), len(worth) - 1
    zero, one = splat(0.0, W), splat(1.0, W)
    for lane in range(0, lanes, W):
        for total in range(top, top + odds.longest + 1):
            store(value, total * lanes + lane, splat(worth[min(total, last)] - bust_worth, W))
        for total in range(top - 1, -1, -1):
            at = total * lanes + lane
            rolling = _add_rolls(odds, lane, value, at, lanes, odds.longest, zero)
            stopping = splat(worth[total] - bust_worth, W)
            again = above(rolling, stopping)
            store(value, at, choose(again, rolling, stopping))
            store(roll, at, choose(again, one, zero))
    gain = 0.0
    for j in range(len(odds.points)):
        gain += odds.opening[odds.points[j], j] * value[odds.points[j], j]
    return bust_worth + gain


@kernel
def sweep_forward(
    odds: Odds, roll: Floats, top: int, rolled: Floats, stopped: Floats, scores: Floats
) -> float:
    """Follow a policy, and return its chance of a bust.

    Fills the chances of rolling on from and of stopping at each (total, point), and `scores`,
    which is `stopped` summed over the points.
    """
    opening, lanes = odds.opening, len(odds.bust)
    zero, busted = splat(0.0, W), odds.opening_bust
    for lane in range(0, lanes, W):
        rolls, last_roll = zero, 0
        for total in range(top + odds.longest + 1):
            at = total * lanes + lane
            here = load(opening, at, W) if total <= odds.longest else zero
            if total <= last_roll + odds.longest:
                here = _add_rolls(odds, lane, rolled, at, -lanes, min(total, odds.longest), here)
            going = here * load(roll, at, W) if total < top else zero
            store(rolled, at, going)
            store(stopped, at, here - going)
            scores[total] = lane_sum(here - going) + (scores[total] if lane else 0.0)
            rolls += going
            last_roll = total if above(going, zero) else last_roll
        busted += lane_sum(rolls * load(odds.bust, lane, W))
    return busted


@kernel
def fill_worth(distribution: Floats, rivals: int, split: bool, worth: Floats) -> None:
    """worth[s] = the share of the win that score s takes from rivals with this distribution.

    With B = P(score < s) and A = P(score <= s), that is B^n if ties lose, and otherwise the mean of
    B^k A^(n - k) over k = 0..n. `worth` has one entry more than the distribution.
    """
    below, share = 0.0, 1.0 / (rivals + 1)
    for score in range(len(distribution) + 1):
        upto = below + distribution[score] if score < len(distribution) else below
        outright, shared = below, below + upto
        for _ in range(rivals - 1):
            outright *= below
            shared = shared * upto + outright
        worth[score] = shared * share if split else outright
        below = upto


@kernel
def reply_gains(
    odds: Odds, distributions: Floats, rivals: int, split: bool, room: Floats, worth: Floats
) -> Floats:
    """For each distribution, what its best reply gains over playing the same."""
    gains = np.empty(len(distributions))
    for row in range(len(distributions)):
        fill_worth(distributions[row], rivals, split, worth)
        own = 0.0
        for score in range(distributions.shape[1]):
            own += distributions[row, score] * worth[score]
        top = horizon(odds, worth, worth[0])
        gains[row] = sweep_back(odds, worth, worth[0], top, room[0], room[1]) - own
    return gains


@kernel
def best_values(
    start: int,
    stop: int,
    odds: Odds,
    worth: Floats,
    bust_worth: Floats,
    stride: int,
    values: Floats,
) -> None:
    """values[i] = the best value of a turn that begins on x = i * stride, with worth[x + t]."""
    shape = (len(worth) + odds.longest + 1, len(odds.bust))
    value = scratch(shape[0] * shape[1]).reshape(shape)
    roll = scratch(shape[0] * shape[1]).reshape(shape)
    for i in range(start, stop):
        ahead, busting = worth[i * stride :], bust_worth[i * stride]
        values[i] = sweep_back(odds, ahead, busting, horizon(odds, ahead, busting), value, roll)


@kernel
def follow_to_goal(odds: Odds, roll: Floats, goal: int) -> Floats:
    """How a policy's turn ends from each score below a goal: in a bust, a wipe and on each total.

    The goal only cuts a turn short, so one forward sweep passes through the answer for every need.
    """
    far, count = min(goal, len(roll)), roll.shape[1]
    ended = np.empty((goal, 2 + far + odds.longest + 1))
    standing, now = np.zeros((far + odds.longest + 1, count)), np.zeros(ended.shape[1])
    now[0], highest = odds.opening_bust, odds.longest
    for j in range(count):
        point = odds.points[j]
        standing[point, j] = now[2 + point] = odds.opening[point, j]
    for total in range(far + 1):
        for own in range(goal - total if total < far else 0, min(goal, goal - total + 1)):
            for column in range(len(now)):
                ended[own, column] = now[column]
        now[2 + total] = 0
        for j in range(count if total < far else 0):
            going = standing[total, j] * roll[total, j]
            now[0] += going * odds.bust[j]
            now[2 + total] += standing[total, j] - going
            for gain in range(1, odds.longest + 1 if going else 0):
                standing[total + gain, j] += going * odds.step[gain, j]
                now[2 + total + gain] += going * odds.step[gain, j]
                highest = total + gain
    return ended[:, : 3 + max(highest, odds.longest)]
