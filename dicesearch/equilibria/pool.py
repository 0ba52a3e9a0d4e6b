"""A weighted pool of best replies, which together are a mixed strategy."""

from dataclasses import dataclass, replace

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.solve import hidden
from dicesearch.strategies.base import Strategy
from dicesearch.turn.flows import trimmed


@dataclass(frozen=True)
class Pool:
    """A row for each reply. A reply is kept as the worth that it plays for."""

    weights: Floats
    distributions: Floats
    worths: Floats
    busts: Floats

    @classmethod
    def of(cls, reply: hidden.Reply) -> Pool:
        """The pool of one reply."""
        return cls(np.ones(1), reply.distribution[None], reply.worth[None], np.array([reply.bust]))

    @property
    def distribution(self) -> Floats:
        """The mixture's distribution of final scores."""
        return trimmed(np.einsum("r,rs->s", self.weights, self.distributions))

    def joined(self, reply: hidden.Reply, weight: float) -> Pool:
        """With one more reply, which takes this share of the weight."""
        size = max(self.distributions.shape[1], len(reply.distribution))
        span = np.arange(max(self.worths.shape[1], len(reply.worth)))
        worths = (
            self.worths
            if len(span) == self.worths.shape[1]
            else self.worths.take(span, 1, mode="clip")
        )
        return Pool(
            np.append(self.weights * (1 - weight), weight),
            np.vstack([padded(self.distributions, size), padded(reply.distribution, size)]),
            np.vstack([worths, reply.worth.take(span, mode="clip")]),
            np.append(self.busts, reply.bust),
        )

    def weighted(self, weights: Floats) -> Pool:
        """With other weights, and without the replies that have none."""
        kept = weights > 0
        pool = self if kept.all() else Pool(*(column[kept] for column in vars(self).values()))
        return replace(pool, weights=weights[kept] / weights.sum())

    def trimmed(self) -> Pool:
        """Without the highest scores, which no reply makes, and whose worths are all level."""
        made = len(trimmed(self.distributions.max(axis=0)))
        rising = len(trimmed(np.abs(self.worths - self.worths[:, -1:]).max(axis=0))) + 1
        if (self.worths[:, 0] > self.worths[:, -1]).any():  # A bust may then be worth rolling for.
            rising = self.worths.shape[1]
        distributions, worths = self.distributions[:, :made], self.worths[:, :rising]
        return replace(self, distributions=distributions.copy(), worths=worths.copy())

    def strategy(self, game: Game, space: str = "any") -> Strategy:
        """The mixed strategy that the pool stands for."""
        return hidden.mixture(game, self.weights, self.worths, space)
