"""How the score of a player who ignores the others rises through a race, turn by turn."""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.jit import inner, kernel
from dicesearch.kernels.simd import fma, lane_sum, load, scratch, splat, store, unless_above

_LANES = 16
_NEGLIGIBLE = 1e-30


@kernel
def follow_scores(
    ended: Floats, lands: Ints, counts: Ints, start: int, most: int, tail: float
) -> Floats:
    """The chance of each [turns played, score], until less than `tail` is left short of the goal.

    `ended[own]` is the chance of a bust, of a wipe and of banking each total, from each score below
    the goal. After so many busts in a row, a loss leaves the score `lands[busts, loss, own]` and
    the count `counts[busts]`. A score from the goal on stands only in the turn that reaches it.
    There are no rows if the race takes more than `most` turns.
    """
    goal, totals, w = len(ended), ended.shape[1] - 2, _LANES
    blocks, stays = (goal + totals + w - 1) // w, len(counts) == 1
    # A block of scores gathers `arrive[block, total, lane]` from below, over a span of totals.
    arrive, spans = scratch(blocks * totals * w), np.empty((blocks, 2), np.int64)
    arrive[:], spans[:, 0], spans[:, 1], falls = 0, totals, 0, False
    beyond = goal + 1
    for own in range(goal):
        for total in range(totals):
            chance = ended[own, 2 + total]
            for loss in range(0 if total else 2):
                if stays and lands[0, loss, own] == own:
                    chance += ended[own, loss]
                elif ended[own, loss]:
                    falls = True
            if chance:
                beyond = max(beyond, own + total + 1)
                block, lane = (own + total) // w, (own + total) % w
                arrive[(block * totals + total) * w + lane] = chance
                spans[block, 0], spans[block, 1] = (
                    min(spans[block, 0], total),
                    max(spans[block, 1], total + 1),
                )
    # A row of zeros comes first, for the gathers that reach below the lowest score.
    size, tiny = blocks * w, splat(_NEGLIGIBLE, _LANES)
    scores, by_count = np.empty((256, size)), np.zeros((2, len(counts), size))
    scores[:2] = 0
    scores[1, start] = by_count[1, 0, start] = 1
    for turn in range(1, most + 1):
        left = splat(0.0, _LANES)
        for score in range(0, goal, w):
            left += load(scores, turn * size + score, _LANES)
        if lane_sum(left) < tail:
            return scores[1 : turn + 1, :beyond]
        if turn + 1 == len(scores):
            scores, earlier = np.empty((2 * len(scores), size)), scores
            for at in range(0, earlier.size, w):
                store(scores, at, load(earlier, at, _LANES))
        for block in range(blocks):
            here, at = splat(0.0, _LANES), turn * size + block * w
            for total in range(spans[block, 0], spans[block, 1]):
                step = load(arrive, (block * totals + total) * w, _LANES)
                here = fma(step, load(scores, at - total, _LANES), here)
            store(scores, at + size, unless_above(tiny, here, here))
        if falls:
            _add_losses(
                ended, lands, counts, by_count[turn % 2], by_count[1 - turn % 2], scores[turn + 1]
            )
    return scores[:0, :beyond]


@inner
def _add_losses(
    ended: Floats, lands: Ints, counts: Ints, before: Floats, now: Floats, scores: Floats
) -> None:
    """Add to the `scores` that banking has led to where the other turns lead, from `before` to
    `now`. Those are the chances of each [busts in a row, score]."""
    for busts in range(len(counts)):
        for own in range(len(ended)):
            now[busts, own] = 0 if busts else scores[own]
    for busts in range(len(counts)):
        for own in range(len(ended)):
            for loss in range(2):
                if len(counts) > 1 or lands[busts, loss, own] != own:
                    lost = before[busts, own] * ended[own, loss]
                    now[counts[busts], lands[busts, loss, own]] += lost
                    scores[lands[busts, loss, own]] += lost
