"""What a turn is played for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.turn.flows import Flows


@dataclass(frozen=True)
class Stakes:
    """What each way of ending one turn is worth to the player.

    `worth[t]` is the worth of banking a total of t. Higher totals are worth the same as the last
    entry, so nobody rolls on from there. A player may not stop on a total below `least`.
    """

    worth: Floats
    bust: float
    wipe: float
    least: int = 0

    @classmethod
    def of(cls, worth: Floats) -> Stakes:
        """The stakes of a turn in which a bust or a wipe is the same as scoring 0."""
        return cls(worth, float(worth[0]), float(worth[0]))

    def earned(self, flows: Flows) -> float:
        """What a turn that goes so is worth."""
        lost = flows.bust * self.bust + flows.wipe * self.wipe
        return float(expected(flows.scores, self.worth)) + lost


class LineStakes(NamedTuple):
    """The stakes of a line of turns, each of which begins on a score one higher than the last.

    In turn x, banking a total of t is worth `worth[x + t]`, which is level past its end. The others
    have an entry for each turn. All but `least` may have a first axis of layers, one for each way
    of valuing the endings.
    """

    worth: Floats
    bust: Floats
    wipe: Floats
    least: np.ndarray

    def at(self, turn: int) -> Stakes:
        """The stakes of one of the turns. Those past the last are as the last."""
        within = min(turn, len(self.least) - 1)
        worth = self.worth[min(turn, len(self.worth) - 1) :]
        return Stakes(
            worth, float(self.bust[within]), float(self.wipe[within]), int(self.least[within])
        )

    def layer(self, which: int) -> LineStakes:
        """One of the layers."""
        return LineStakes(self.worth[which], self.bust[which], self.wipe[which], self.least)


def expected(distribution: Floats, worth: Floats) -> Floats:
    """The mean worth under a distribution of scores, or under each of a batch of them."""
    return (distribution * worth.take(np.arange(distribution.shape[-1]), mode="clip")).sum(axis=-1)
