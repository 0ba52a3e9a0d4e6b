"""Bounds on the exploitability of every cutoff vector in a box, for two players with ties split.

Take any strategy. No vector is less exploitable than that strategy's gain against it, and the
least of those gains over a box separates by point. Fictitious play, between the box and all
stopping rules, finds a strategy that makes this bound high.
"""

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.turn.cutoffs import fill_gains, fill_roll, pick_cutoffs
from dicesearch.kernels.turn.odds import Odds
from dicesearch.kernels.turn.points import fill_worth, horizon, sweep_back, sweep_forward


@kernel
def _blend(odds: Odds, top: int, share: float, room: Floats, mix: Floats, size: int) -> int:
    """Move `mix` toward the distribution of the policy room[1]; return its new size."""
    scores, rows = room[4].reshape(-1), top + odds.longest + 1
    busted = sweep_forward(odds, room[1], top, room[2], room[3], scores)
    scores[0] += busted
    for score in range(max(rows, size)):
        old = mix[score] if score < size else 0.0
        mix[score] = old + share * ((scores[score] if score < rows else 0.0) - old)
    return max(rows, size)


@kernel
def bound_box(
    odds: Odds,
    passing: Floats,
    box: Floats,
    start: Floats,
    bar: float,
    rounds: int,
    room: Floats,
    picks: Floats,
) -> tuple[float, float, int]:
    """Narrow box[0] <= cutoffs <= box[1] to those that may be less exploitable than `bar`.

    Returns a bound for the box, the exploitability of `start`, and how many `picks` it made: the
    box's best replies, in order.
    """
    capacity, low, high, gains = room.shape[1], box[0], box[1], room[0]
    mix, rival, worth = np.empty(capacity), np.empty(capacity), np.empty(capacity + 1)
    bound, first, mix_size, rival_size = 0.0, 0.0, 0, 0
    picked = start
    for k in range(rounds):
        top = 0
        for cutoff in picked:
            top = max(top, int(cutoff))
        fill_roll(picked, top, room[1])
        mix_size = _blend(odds, top, 2 / (k + 2), room, mix, mix_size)
        fill_worth(mix[:mix_size], 1, True, worth)
        top = min(horizon(odds, worth[: mix_size + 1], worth[0]), capacity - odds.longest - 1)
        upper = sweep_back(odds, worth[: mix_size + 1], worth[0], top, room[0], room[1]) - 0.5
        first = first if k else upper
        if upper < bar and k >= rounds // 8:  # a mixture beats the bar, so the box must be split
            return bound, first, k
        rival_size = _blend(odds, top, 2 / (k + 2), room, rival, rival_size)
        fill_worth(rival[:rival_size], 1, True, worth)
        top = horizon(odds, worth[: rival_size + 1], worth[0])
        for cutoff in low:
            top = max(top, int(cutoff))
        if top + 2 * odds.longest + 2 > capacity:
            return bound, first, -1
        fill_gains(odds, passing, worth[: rival_size + 1], worth[0], top, gains)
        picked = picks[k]
        pick_cutoffs(gains, low, high, top, picked)
        least = 0.5 - worth[0]
        for j in range(len(odds.points)):
            least -= gains[int(picked[j]), j]
        bound = max(bound, least)
        if bound >= bar:
            return bound, first, k + 1
        for j in range(len(odds.points)):
            too_poor = gains[int(picked[j]), j] - (bar - least)
            while gains[int(low[j]), j] < too_poor:
                low[j] += 1
            # Gains only fall past `top`, so that row speaks for all higher cutoffs.
            while gains[int(min(high[j], top)), j] < too_poor:
                high[j] = min(high[j], top) - 1
    return bound, first, rounds
