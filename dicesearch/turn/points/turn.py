"""A turn with a fixed point, behind the turn interface."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dicesearch.errors import InputError
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.bust import Bust
from dicesearch.rules.dice import Dice
from dicesearch.turn.interface import BestPlay, BestPlays, Play, Turn
from dicesearch.turn.points.odds import PointOdds
from dicesearch.turn.stakes import LineStakes, Stakes


class PointTurn(PointOdds):
    """The odds with the ways to play them. `point_turn` makes one.

    The modules that call kernels are imported on use: naming a game should not load numba.
    """

    @property
    def sums(self) -> list[int]:
        return [*self.dice.ways()]

    @property
    def in_short(self) -> str:
        return f"{self.dice} with bust on {self.bust}"

    def reachable(self, top: int) -> NDArray[np.bool_]:
        from dicesearch.turn.points.batches import passing

        return passing(self, top)[:top, : len(self.points)] > 0

    def best_play(self, stakes: Stakes) -> BestPlay:
        from dicesearch.turn.points.plays import BestRule

        return BestRule(self, stakes)

    def best_plays(self, stakes: LineStakes) -> BestPlays:
        from dicesearch.turn.points.banked import BestRules

        return BestRules(self, stakes)

    def follow(self, roll: Floats, least: int = 0, need: int | None = None) -> Play:
        from dicesearch.turn.points.plays import Rule

        return Rule(self, roll[:need])

    def follow_to_goal(self, roll: Floats, leasts: Ints) -> Floats:
        from dicesearch.kernels.turn.points import follow_to_goal

        roll = self.settled(roll) if self.can_idle else np.ascontiguousarray(roll)
        return follow_to_goal(self.odds, roll, len(leasts))

    def check_best_play(self, stakes: Stakes) -> float:
        from dicesearch.turn.points.banked import turn_values

        return float(turn_values(self, stakes.worth, np.array([stakes.bust]))[0][0])

    def check_best_plays(self, stakes: LineStakes, stride: int) -> Floats:
        from dicesearch.turn.points.plays import each_best_value

        worth, bust = map(np.ascontiguousarray, (stakes.worth, stakes.bust))
        return each_best_value(self, worth, bust, stride)

    def __reduce__(self) -> tuple:
        """A worker keeps one turn, and the tables cached for it, across all its tasks."""
        return point_turn, (str(self.dice), str(self.bust))


@lru_cache(maxsize=32)
def point_turn(dice: str, bust: str) -> PointTurn:
    """The turn with these dice and this bust rule, as the command line spells them."""
    thrown = Dice.parse(dice)
    return PointTurn(thrown, Bust.parse(bust, thrown))


def fast_path(turn: Turn, what: str) -> PointTurn:
    """The turn, for `what` only the fast path offers; otherwise a refusal that names it."""
    if not isinstance(turn, PointTurn):
        raise InputError(
            f"{what} is only for turns like NOTONE's and Pig's, in which every roll adds its sum "
            "or busts."
        )
    return turn
