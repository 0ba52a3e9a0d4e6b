"""Where the probability goes in a turn. Flows mix linearly, which policies do not."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.rules.between_turns import Ends
from dicesearch.rules.written import BANK, BUST, WIPE

BANKED = 2
"""In a list of how a turn ends, the place of banking 0. A bust and a wipe come before it."""


@dataclass(frozen=True)
class Flows:
    """How one way of playing a turn goes.

    `scores` is the chance of banking each total; with `bust` and `wipe`, it sums to 1. `rolled`
    and `stopped` are the chances of rolling on from, and of stopping at, each [total, situation].
    """

    scores: Floats
    bust: float
    wipe: float
    rolled: Floats
    stopped: Floats

    @property
    def lost(self) -> float:
        """The chance of a bust or a wipe."""
        return self.bust + self.wipe

    @property
    def distribution(self) -> Floats:
        """The chance of each score, a bust or a wipe counting as 0."""
        distribution = self.scores.copy()
        distribution[0] += self.lost
        return distribution

    @property
    def ended(self) -> Floats:
        """The chance of a bust, of a wipe, and from `BANKED` on, of banking each total."""
        return np.concatenate([[self.bust, self.wipe], self.scores])

    @classmethod
    def mixed(cls, parts: Iterable[tuple[float, Flows]]) -> Flows:
        """The flows of drawing one of the parts, each with its weight, before the turn."""
        sums, bust, wipe = None, 0.0, 0.0
        for weight, part in parts:  # one at a time, since there may be thousands
            arrays = part.scores, part.rolled, part.stopped
            sums = sums or [np.zeros_like(array) for array in arrays]
            for number, array in enumerate(arrays):
                sums[number] = padded(sums[number], len(array), axis=0)
                sums[number][: len(array)] += weight * array
            bust, wipe = bust + weight * part.bust, wipe + weight * part.wipe
        assert sums
        return cls(sums[0], float(bust), float(wipe), sums[1], sums[2])

    @property
    def reached(self) -> Floats:
        """The chance of standing on each [total, situation]."""
        return self.rolled + self.stopped

    @property
    def rolling_share(self) -> Floats:
        """The share of what reaches each [total, situation] that rolls on, up to the last roll."""
        share = np.divide(
            self.rolled, self.reached, np.zeros_like(self.rolled), where=self.rolled > 0
        )
        return share[: _used(share.any(axis=1))]


def list_indexed_outcomes(indices: Ints) -> Ends:
    """Return the outcomes that have these indices in `Flows.ended`."""
    kinds = np.array([BUST, WIPE, BANK])[np.minimum(indices, BANKED)]
    return Ends(kinds, np.maximum(indices - BANKED, 0), np.zeros_like(indices))


def trimmed(distribution: Floats) -> Floats:
    """The distribution without the zeros at its end."""
    return distribution[: max(1, _used(distribution))]


def stacked(distributions: list[Floats]) -> Floats:
    """Distributions of any lengths, as the rows of one array."""
    size = max(map(len, distributions))
    return np.array([padded(distribution, size) for distribution in distributions])


def _used(entries: ArrayLike) -> int:
    return int(np.flatnonzero(entries).max(initial=-1)) + 1
