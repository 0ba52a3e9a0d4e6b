"""The least exploitable single cutoff vector, proved so by branch and bound."""

from bisect import bisect_left

import numpy as np

from dicesearch import limits
from dicesearch.equilibria.certified import CertifiedSearch
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.kernels.field.boxes import bound_box
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.solve import hidden
from dicesearch.strategies.base import Strategy
from dicesearch.turn.points import batches

_ROUNDS = 200


class Pure(CertifiedSearch):
    """An iteration bounds one box. `boxes` is a stack of [lowest, highest, first to try, bound].

    A box is dropped once it cannot improve on `best` by more than the tolerance; `proved` is the
    least bound of any so dropped.
    """

    kind = "equilibrium-pure"
    method = "branch-and-bound"
    unit = "ranges of cutoffs searched"

    def begin(self) -> Tree:
        turn = self.points
        usual = np.array(turn.highest_mean_cutoffs)
        ranges = [[turn.points, [limits.CUTOFF] * len(turn.points), usual]]
        if not turn.situation_matters:
            ranges = [[vector] * 3 for vector in self._single_cutoffs(usual)[::-1]]
        boxes = padded(padded(np.array(ranges, float), 4, axis=1), len(turn.odds.bust))
        return {"boxes": boxes, "best": boxes[-1, 2], "exploitability": 1.0, "proved": 1.0}

    def _single_cutoffs(self, usual: Ints) -> Ints:
        """Each vector with one cutoff for all points, until they bust so often that STOP gains more
        on them than any reply does on the `usual` cutoffs."""
        game, turn = self.game, self.points
        bar = hidden.exploitability(game, hidden.final_distributions(game, usual[None])[0])
        vectors = turn.for_each_situation(np.arange(turn.points[0], limits.CUTOFF + 1)[:, None])

        def hopeless(vector: Ints) -> bool:
            lost = self.vector(vector).flows(turn).distribution[0]
            return bool(lost * (1 - batches.distributions(turn, vectors[:1])[0, 0] / 2) - 0.5 > bar)

        return vectors[: bisect_left(list(vectors), True, key=hopeless)]

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        if not len(state["boxes"]):  # the tolerance was lowered
            state = {**state, "boxes": self.begin()["boxes"], "proved": 1.0}
        boxes, state, goal = list(state["boxes"].copy()), dict(state), state["iterations"] + limit
        top = 2 * self.points.scale + 4 * self.points.longest
        room, picks = self.points.tables(5, top), np.empty((_ROUNDS, len(self.points.odds.bust)))
        while boxes and state["iterations"] < goal:
            box, bar = boxes.pop(), state["exploitability"] - self.settings["tol"]
            while True:
                trial, passing = box.copy(), batches.passing(self.points, top)
                if box[2].max() + 2 * self.points.longest < top:
                    bound, tried, made = bound_box(
                        self.points.odds, passing, trial, box[2], bar, _ROUNDS, room, picks
                    )
                    if made >= 0:
                        break
                top *= 2
                room = self.points.tables(5, top)
            if tried < state["exploitability"]:
                state["best"], state["exploitability"] = box[2], tried
            trial[3] = max(bound, box[3, 0])
            if (trial[:2] != box[:2]).any() or bound >= bar:
                state["proved"] = min(state["proved"], bar)
            if bound < bar:
                boxes += self._split(trial, picks[:made])
            state["iterations"] += 1
        return {**state, "boxes": np.array(boxes).reshape(-1, 4, picks.shape[1])}

    def _split(self, box: Floats, picks: Floats) -> list[Floats]:
        """At the point where the mixture that beats the bar is furthest from being one cutoff."""
        low, high, tried = box[0], box[1], box[2].copy()
        if (low == high).all():
            box[2] = low
            return [] if (tried == low).all() else [box]
        count, weights = len(self.points.points), np.arange(1.0, len(picks) + 1) ** 2
        picks = picks.clip(low, high)
        middle = np.average(picks, axis=0, weights=weights)
        busts = batches.endings(self.points, int(picks.max()))[1]
        risks = busts[np.arange(count), picks[:, :count].astype(int)]
        spread = np.average(np.abs(risks - np.average(risks, 0, weights)), 0, weights)
        j = int(np.where(low[:count] < high[:count], spread, -1).argmax())
        lower, upper = box.copy(), box.copy()
        lower[1, j] = min(max(np.floor(middle[j]), low[j]), high[j] - 1)
        upper[0, j] = lower[1, j] + 1
        for half in (lower, upper):
            half[2] = np.rint(middle).clip(half[0], half[1])
        return [upper, lower] if middle[j] - lower[1, j] < 0.5 else [lower, upper]

    def ending(self, state: Tree) -> str | None:
        closed = state["proved"] >= state["exploitability"] - self.settings["tol"]
        return "converged" if closed and not len(state["boxes"]) else None

    def gauges(self, state: Tree) -> dict[str, float]:
        least = min(
            state["exploitability"], state["proved"], state["boxes"][:, 3, 0].min(initial=1)
        )
        return {"exploitability": state["exploitability"], "lower_bound": max(0.0, float(least))}

    def strategy(self, state: Tree) -> Strategy:
        return self.vector(state["best"][: len(self.points.points)])

    def figures(self, state: Tree, distribution: Floats) -> Tree:
        cutoffs = self.strategy(state).as_cutoffs
        return {"cutoffs": cutoffs, "lower_bound": self.gauges(state)["lower_bound"]}

    def error(self, result: Tree) -> float:
        """A bound above the certified exploitability would be false, so that counts too."""
        return float(abs(result["exploitability"] - result["lower_bound"]))
