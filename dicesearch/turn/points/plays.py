"""Ways to play one turn with a fixed point: by a table, by a count of rolls, or best."""

from functools import cached_property

import numpy as np

from dicesearch.kernels.arrays import Floats, aligned_zeros
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn.points import best_values, horizon, sweep_back, sweep_forward
from dicesearch.turn.flows import Flows, trimmed
from dicesearch.turn.interface import BestForStakes, Games, Play
from dicesearch.turn.points.odds import PointOdds
from dicesearch.turn.stakes import Stakes


class Rule(Play):
    """A stopping rule: roll again with the chance `roll[total, point]`."""

    def __init__(self, turn: PointOdds, roll: Floats) -> None:
        self.turn, self._roll = turn, roll

    @property
    def roll(self) -> Floats:
        return self._roll

    @cached_property
    def flows(self) -> Flows:
        turn, top, count = self.turn, len(self.roll), len(self.turn.points)
        lanes, rolled, stopped = turn.tables(3, top)
        lanes[:top, :count] = turn.settled(self.roll)
        sweep_forward(turn.odds, lanes, top, rolled, stopped, np.empty(len(lanes)))
        return turn.flows_of(rolled[:, :count], stopped[:, :count])

    def sample(self, games: Games) -> None:
        from dicesearch.turn.points.sampling import sample

        sample(self.turn, self.roll, None, games)


class Counting(Play):
    """Roll the point's count of times after the opening roll, or until the total is `need`."""

    def __init__(self, turn: PointOdds, counts: tuple[int, ...], need: int | None) -> None:
        self.turn, self.counts, self.need = turn, counts, need

    @cached_property
    def roll(self) -> Floats:
        """The stopping rule with the same flows."""
        return self.turn.policy_of(self._to_the_end)[: self.need]

    @cached_property
    def flows(self) -> Flows:
        return self._to_the_end if self.need is None else Rule(self.turn, self.roll).flows

    @cached_property
    def _to_the_end(self) -> Flows:
        turn, odds = self.turn, self.turn.odds
        rolled, stopped = np.zeros((2, (max(self.counts) + 1) * turn.longest + 1, len(self.counts)))
        for j, count in enumerate(self.counts):
            step = odds.step[:, j] * (1 - turn.idle[j])
            step[0] = turn.idle[j]
            mass = odds.opening[:, j]
            for _ in range(count):
                rolled[: len(mass), j] += mass * (1 - turn.idle[j])
                mass = np.convolve(mass, step)
            stopped[: len(mass), j] = mass
        return turn.flows_of(rolled, stopped)

    def sample(self, games: Games) -> None:
        from dicesearch.turn.points.sampling import sample

        sample(self.turn, np.zeros((0, len(self.counts))), self.counts, games)


class BestRule(Rule, BestForStakes):
    """The best of all stopping rules, by one backward sweep with a vector lane for each point."""

    def __init__(self, turn: PointOdds, stakes: Stakes) -> None:
        self.stakes, self._worth = stakes, np.ascontiguousarray(stakes.worth, float)
        self._top = top = horizon(turn.odds, self._worth, stakes.bust)
        self._values, self._lanes = turn.tables(2, top)
        self.value = sweep_back(turn.odds, self._worth, stakes.bust, top, self._values, self._lanes)
        super().__init__(turn, self._lanes[:top, : len(turn.points)])

    @cached_property
    def flows(self) -> Flows:
        rolled, stopped = self.turn.tables(2, self._top)
        scores, count = np.empty(len(rolled)), len(self.turn.points)
        bust = sweep_forward(self.turn.odds, self._lanes, self._top, rolled, stopped, scores)
        return Flows(trimmed(scores), bust, 0.0, rolled[:, :count], stopped[:, :count])

    def throw_values(self, situation: int, total: int) -> list[float]:
        if situation == self.turn.opening:
            return [self.value]
        landings = total + np.arange(self.turn.longest + 1)
        after = self._worth.take(landings, mode="clip") - self.stakes.bust
        stopping, known = float(after[0]), landings < self._top
        after[known] = self._values[landings[known], situation]
        counting = float(self.turn.odds.step[:, situation] @ after)
        idle = float(self.turn.idle[situation])
        return [self.stakes.bust + (1 - idle) * counting + idle * max(counting, stopping)]

    def totals_after(self, situation: int, total: int) -> Floats:
        if situation == self.turn.opening:
            return self.flows.scores
        # The rest of the turn is a turn that opens with this point's next roll.
        odds, top = self.turn.odds, max(0, self._top - total)
        opening = aligned_zeros(odds.opening.shape)
        opening[:, situation] = odds.step[:, situation]
        lanes, rolled, stopped = self.turn.tables(3, top)
        lanes[:top], scores = self._lanes[total : total + top], np.empty(len(lanes))
        sweep_forward(odds._replace(opening=opening), lanes, top, rolled, stopped, scores)
        return np.append(np.zeros(total), scores)


def each_best_value(turn: PointOdds, worth: Floats, bust_worth: Floats, stride: int = 1) -> Floats:
    """What `banked.turn_values` finds at every `stride`-th banked score, by one sweep for each."""
    values = np.empty(len(bust_worth[::stride]))
    in_parallel(best_values, len(values), 256, turn.odds, worth, bust_worth, stride, values)
    return values
