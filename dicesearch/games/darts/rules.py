"""The positions of a leg, and where a dart in each region leads."""

from dataclasses import dataclass

import numpy as np

from dicesearch.games.darts.board import IS_DOUBLE, POINTS
from dicesearch.kernels.arrays import Floats, Ints

DARTS_A_TURN = {"dart": 1, "visit": 3}
"""A bust restores the score that the turn began with, so the dart rule is a visit of one dart."""

FINISHED = 0


@dataclass(frozen=True)
class Leg:
    """Every position up to some score. Position 0 is the finish, and s - 1 begins a turn on s."""

    scores: Ints
    after: Ints
    """[position, region]"""
    costs: Floats
    """1 for a turn's first dart, and otherwise 0."""

    @staticmethod
    def start(score: int) -> int:
        """Return the position that begins a turn on this score."""
        return score - 1


def leg(highest: int, rule: str) -> Leg:
    """Return every position of a leg from scores up to `highest`, under the dart or visit rule."""
    shape = (
        DARTS_A_TURN[rule],
        highest + 1,
        highest + 1,
    )  # darts thrown, score, score after a bust
    starts = np.arange(2, highest + 1)
    layers, afters = [np.ravel_multi_index((0, starts, starts), shape)], []
    for thrown in range(1, shape[0] + 1):
        _, score, began = np.unravel_index(layers[-1][:, None], shape)
        left, darts_left = score - POINTS, shape[0] - thrown
        bust = left < 2
        left = np.where(bust, began, left)
        # Where no bust can follow, it no longer matters where the turn began.
        began = np.where(left > darts_left * POINTS.max() + 1, 0, began)
        over = bust | (darts_left == 0)
        place = np.where(over, 0, thrown), left, np.where(over, left, began)
        after = np.where(
            (score == POINTS) & IS_DOUBLE, FINISHED, np.ravel_multi_index(place, shape)
        )
        afters.append(after)
        layers.append(np.unique(after[~over]))
    codes = np.concatenate([[FINISHED], *layers])
    thrown_before, scores, _ = np.unravel_index(codes, shape)
    table = np.searchsorted(codes, np.vstack([np.full(len(POINTS), FINISHED), *afters]))
    return Leg(scores, table, np.where((thrown_before == 0) & (scores > 0), 1.0, 0.0))
