"""The dice and the odds of a turn with a fixed point: all that its plays need to know."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.kernels.arrays import Floats, aligned_zeros, round_up
from dicesearch.kernels.turn.odds import POINT_LANES, Odds
from dicesearch.rules.bust import Bust
from dicesearch.rules.dice import Dice
from dicesearch.turn.flows import Flows, trimmed
from dicesearch.turn.interface import Move, Roll, Turn


@dataclass(frozen=True, eq=False)
class PointOdds(Turn):
    """Whole-number weights for exact work, and `odds` for the kernels."""

    dice: Dice
    bust: Bust
    unit: int = 1

    def __post_init__(self) -> None:
        if missing := self.bust.impossible(self.dice):
            cause = f"{self.dice} never shows the {missing[0]}"
            if not self.bust.repeat and len(missing) == len(self.bust.sums) + len(self.bust.faces):
                cause += ", so nothing can bust and the game has no finite answer"
            raise InputError(f"{cause}. Change --bust or --dice.")
        if not any(self.points):
            raise InputError(f"With {self.dice} and bust {self.bust}, no turn can score.")
        if self.scale > limits.CUTOFF:
            raise InputError(
                f"With {self.dice} and bust {self.bust}, good play rolls on to totals near "
                f"{self.scale:,}; the limit is {limits.CUTOFF:,}. Make a bust more likely."
            )

    @cached_property
    def outcomes(self) -> int:
        """In how many equally likely ways the dice can fall."""
        return math.prod(map(len, self.dice.faces))

    @cached_property
    def openings(self) -> dict[int, int]:
        """The ways to open on each point."""
        return self.bust.safe_ways(self.dice, None)

    @cached_property
    def points(self) -> tuple[int, ...]:
        """The opening sums that do not bust, from the lowest."""
        return tuple(self.openings)

    @cached_property
    def gains(self) -> list[dict[int, int]]:
        """For each point, the ways to add each sum. The other outcomes bust."""
        if not self.bust.repeat:
            return [self.openings] * len(self.points)
        return [{s: n for s, n in self.openings.items() if s != point} for point in self.points]

    @cached_property
    def idle(self) -> Floats:
        """For each point, the chance that a roll adds nothing and does not bust."""
        return np.array([gains.get(0, 0) / self.outcomes for gains in self.gains])

    @property
    def can_idle(self) -> bool:
        """Whether any roll does that."""
        return self.points[0] == 0

    @cached_property
    def odds(self) -> Odds:
        """The chances, as the kernels take them."""
        lanes = round_up(len(self.points), POINT_LANES)
        opening, step = aligned_zeros((2, self.longest + 1, lanes))
        bust = aligned_zeros(lanes)
        for j, (point, ways) in enumerate(zip(self.points, self.gains, strict=True)):
            counting = self.outcomes - ways.get(0, 0)
            opening[point, j] = self.openings[point] / self.outcomes
            bust[j] = (self.outcomes - sum(ways.values())) / counting
            for total in filter(None, ways):
                step[total, j] = ways[total] / counting
        opening_bust = (self.outcomes - sum(self.openings.values())) / self.outcomes
        safest, shortest = float(bust[: len(self.points)].min()), min(filter(None, self.points))
        points = np.array(self.points)
        return Odds(points, opening, step, bust, opening_bust, safest, shortest, self.longest)

    def tables(self, count: int, top: int) -> Floats:
        """Room for the sweeps of a rule that rolls only below `top`: [count, total, point]."""
        return aligned_zeros((count, top + self.longest + 1, len(self.odds.bust)))

    def flows_of(self, rolled: Floats, stopped: Floats) -> Flows:
        """The flows that roll on from, and stop at, each [total, point] with these chances."""
        odds = self.odds
        bust = float(odds.opening_bust + (rolled * odds.bust[: len(odds.points)]).sum())
        return Flows(trimmed(stopped.sum(axis=1)), bust, 0.0, rolled, stopped)

    def settled(self, roll: Floats) -> Floats:
        """From the chance of rolling, the chance of rolling until a roll adds or busts."""
        return roll * (1 - self.idle) / (1 - roll * self.idle)

    @property
    def situations(self) -> tuple[int, ...]:
        return self.points

    @property
    def situation_word(self) -> str:
        return "point"

    @property
    def situation_matters(self) -> bool:
        return self.bust.repeat

    @property
    def opening(self) -> int:
        return len(self.points)

    @property
    def longest(self) -> int:
        return self.points[-1]

    @cached_property
    def scale(self) -> int:
        return max(self.highest_mean_cutoffs)

    @property
    def lowest_cutoffs(self) -> tuple[int, ...]:
        return self.points

    @cached_property
    def highest_mean_cutoffs(self) -> tuple[int, ...]:
        """Roll while the expected gain exceeds total * P(bust)."""
        return tuple(
            max(
                point,
                -(-sum(s * n for s, n in ways.items()) // (self.outcomes - sum(ways.values()))),
            )
            for point, ways in zip(self.points, self.gains, strict=True)
        )

    @property
    def work(self) -> int:
        return int(np.count_nonzero(self.odds.step))

    def seconds(self, totals: int) -> float:
        return self.work * totals * 4e-12

    def situation_for(self, written: int, total: int) -> int:
        """As written, the points are in order, and the opening last. Or else any point serves."""
        return written if self.bust.repeat else int(self.reachable(total + 1)[total].argmax())

    def label(self, situation: int) -> str:
        return "none yet" if situation == self.opening else str(self.points[situation])

    def policy_of(self, flows: Flows) -> Floats:
        share = flows.rolling_share
        return (share / (1 - self.idle * (1 - share))).clip(0, 1)

    def throw(self, situation: int, throw: int, dice: np.random.Generator) -> Roll:
        faces = [int(dice.choice(die)) for die in self.dice.faces]
        gain, opens = sum(faces), situation == self.opening
        shown = "+".join(map(str, faces)) + f" = {gain}" * (len(faces) > 1)
        if self.bust.hits(faces, None if opens else self.points[situation]):
            return Roll(shown, [])
        return Roll(shown, [Move(gain, self.points.index(gain) if opens else situation)])
