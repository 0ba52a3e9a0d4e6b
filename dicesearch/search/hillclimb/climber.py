"""One climb through cutoff vectors, a tweak at a time."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.runner.blas import one_blas_thread
from dicesearch.runner.run import Tree
from dicesearch.solve import hidden, matchups
from dicesearch.solve.matchups import is_blind
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Cutoffs
from dicesearch.turn.interface import Turn
from dicesearch.turn.stakes import expected

_ROUNDING = 1e-14


@dataclass(frozen=True)
class Climber:
    """A climb's state is a tree: its `path` since the last kick, with the `scores` and
    `exploitabilities` along it; the `best` such leg; the `safest` vector passed; and its `status`.
    Vectors are in steps, and have one cutoff for each situation, or one for all.
    """

    game: Game
    objective: str
    against: Strategy | None
    up_only: bool
    kicks: int
    seed: int

    def begin(self, start: Ints, number: int) -> Tree:
        """Climb 0 leaves from the start itself, the others from around it."""
        climb = {"number": number, "steps": 0, "kicks": 0, "status": None, "best": None}
        return {**climb, "safest": None, "leg": None, "from": start}

    def advance(self, climb: Tree, steps: int) -> Tree:
        """The climb once it has taken this many steps in all, or has ended."""
        climb = dict(climb)
        if climb["leg"] is None:
            start = self._scattered(climb) if climb["number"] else climb["from"]
            leg = self._visit(climb, {"path": [], "scores": [], "exploitabilities": []}, start)
        else:
            leg = {name: list(column) for name, column in climb["leg"].items()}
        seen = {vector.tobytes() for vector in leg["path"]}
        while climb["status"] is None:
            better = self.best_tweak(leg["path"][-1])
            if better is None and climb["kicks"] >= self.kicks:
                climb["status"] = "local-optimum"
            elif climb["steps"] >= steps:
                break
            elif better is None:
                climb["best"] = best_leg({**climb, "leg": _packed(leg)})
                climb["kicks"], climb["steps"] = climb["kicks"] + 1, climb["steps"] + 1
                leg = self._visit(climb, {name: [] for name in leg}, self._kicked(climb))
                seen = {leg["path"][0].tobytes()}
            else:
                climb["steps"] += 1
                self._visit(climb, leg, *better)
                if better[0].tobytes() in seen:
                    climb["status"] = "cycle"
                seen.add(better[0].tobytes())
        return {**climb, "leg": _packed(leg)}

    def _visit(self, climb: Tree, leg: Tree, vector: Ints, score: float | None = None) -> Tree:
        vector = self._lowest_alike(vector) if score is None else vector
        score = float(self._scores(vector[None])[0]) if score is None else score
        if self.objective == "exploitability":
            exploitability = -score
        else:  # with visible scores it takes too long to find at every step
            exploitability = (
                np.nan if self.game.seats_matter else self._exploitabilities(vector[None])[0]
            )
        for name, entry in zip(
            ("path", "scores", "exploitabilities"), (vector, score, exploitability), strict=True
        ):
            leg[name].append(entry)
        if exploitability < (climb["safest"] or {"exploitability": np.inf})["exploitability"]:
            climb["safest"] = {"cutoffs": vector.tolist(), "exploitability": float(exploitability)}
        return leg

    def best_tweak(self, vector: Ints) -> tuple[Ints, float] | None:
        """The best neighbour and its score, unless none improves on the vector."""
        batch = self.neighbours(vector)
        scores = self._scores(batch)
        best = int(scores.argmax())
        return (batch[best], float(scores[best])) if improves(scores[best], scores[0]) else None

    def summit(self, vector: Ints) -> Ints:
        """A local optimum above the vector, found quickly: a tweak that helps is then doubled."""
        vector = self._lowest_alike(vector)
        while better := self.best_tweak(vector):
            stride, (vector, score) = better[0] - vector, better
            while (
                further := self._scores((trial := self._legal(vector + stride))[None])[0]
            ) > score:
                vector, score, stride = trial, further, 2 * stride
        return vector

    @property
    def _highest(self) -> int:
        """In a race, a higher cutoff than the goal plays no differently."""
        return self.game.goal_steps if self.game.goal else limits.CUTOFF

    def _reached(self, vector: Ints) -> np.ndarray:
        """Which totals can occur under each cutoff, which may be one for all situations.

        Where there are moves to choose, only those of the vector's own choosing count.
        """
        turn = self.game.turn
        top = int(vector.max()) + turn.longest + 1
        reached = turn.reachable(top)
        if turn.has_choices:
            own = vector_of(turn, tuple(vector.tolist())).flows(turn).reached
            reached &= padded(own, top, axis=0)[:top] > 0
        return reached if len(vector) == reached.shape[1] else reached.max(axis=1)[:, None]

    def _lowest_alike(self, vector: Ints) -> Ints:
        """Cutoffs that differ only over totals that cannot occur are one strategy."""
        if self.game.turn.has_choices:  # there any cutoff can sway the moves
            return self._legal(vector)
        return self._just_past_a_roll(np.minimum(vector, self._highest))

    def _just_past_a_roll(self, vector: Ints, reached: np.ndarray | None = None) -> Ints:
        """Each cutoff lowered to just above the highest total that can occur below it."""
        reached = self._reached(vector) if reached is None else reached
        totals = np.arange(len(reached))[:, None]
        last_roll = np.where(reached & (totals < vector), totals, -1).max(axis=0)
        return self._legal(np.maximum(last_roll + 1, np.minimum(reached.argmax(axis=0), vector)))

    def neighbours(self, vector: Ints) -> Ints:
        """The vector, then each with one cutoff moved just far enough to change the play."""
        reached, count = self._reached(vector), len(vector)
        ahead = reached & (np.arange(len(reached))[:, None] >= vector)
        up = np.where(ahead.any(axis=0), ahead.argmax(axis=0) + 1, vector)
        up = np.maximum(vector, np.minimum(up, self._highest))
        down = self._just_past_a_roll(vector - 1, reached)
        if self.game.turn.has_choices:
            down = self._legal(self._just_past_a_roll(vector, reached) - 1)
        moves = [up] if self.up_only else [up, down]
        batch = np.tile(vector, (1 + len(moves) * count, 1))
        batch[np.arange(1, len(batch)), np.tile(np.arange(count), len(moves))] = np.concatenate(
            moves
        )
        return batch

    def _scores(self, batch: Ints) -> Floats:
        if self.objective == "exploitability":
            return -self._exploitabilities(batch)
        if self.objective != "mean" and not is_blind(self.game, *filter(None, [self.against])):
            vectors = self._vectors(batch)
            with one_blas_thread():  # Once is quicker than for each.
                other = self.against or vectors[0]
                return np.array(
                    [matchups.score_candidate(self.game, each, other) for each in vectors]
                )
        finals = hidden.final_distributions(self.game, batch)
        if self.objective == "mean":
            return expected(
                finals,
                self.game.between.sign * self.game.unit * np.arange(finals.shape[1], dtype=float),
            )
        rival = self._rival if self.against else finals[0]
        return expected(finals, hidden.worth_against(self.game, rival, finals.shape[1]))

    @cached_property
    def _rival(self) -> Floats:
        assert self.against
        return hidden.final_distribution(self.game, self.against)

    def _vectors(self, batch: Ints) -> list[Cutoffs]:
        return [vector_of(self.game.turn, tuple(row)) for row in batch.tolist()]

    def _exploitabilities(self, batch: Ints) -> Floats:
        if self.game.seats_matter:
            return np.array(
                [matchups.exploitability(self.game, v, np.inf) for v in self._vectors(batch)]
            )
        return hidden.exploitabilities(self.game, hidden.final_distributions(self.game, batch))

    def _chance(self, climb: Tree) -> np.random.Generator:
        return np.random.default_rng([self.seed, climb["number"], climb["kicks"]])

    def _usual_change(self, vector: Ints) -> Any:
        """The size of a random change that is worth trying: for all its numbers, or for each."""
        return self.game.turn.usual_gain

    def _scattered(self, climb: Tree) -> Ints:
        """Each cutoff from half to twice the start's, give or take a roll."""
        chance, start, roll = self._chance(climb), climb["from"], self._usual_change(climb["from"])
        return self._legal(
            start * 2 ** chance.uniform(-1, 1, len(start)) + chance.uniform(-roll, roll, len(start))
        )

    def _kicked(self, climb: Tree) -> Ints:
        """Kicks are of every size from a nudge to a leap, and move about a third of the cutoffs."""
        chance, best = self._chance(climb), climb["best"]["path"][-1]
        size = self._usual_change(best) * 2 ** chance.uniform(-3, 1)
        moved = chance.random(len(best)) < 1 / 3
        return self._legal(best + moved * chance.normal(0, size, len(best)))

    def _legal(self, cutoffs: Floats | Ints) -> Ints:
        lowest = self.game.turn.lowest_cutoffs[: len(cutoffs)]
        return np.maximum(np.minimum(np.rint(cutoffs), self._highest), lowest).astype(np.int32)


def improves(score: float, own: float) -> bool:
    """Say whether a score is higher by more than rounding."""
    return bool(score - own > _ROUNDING * max(1, min(abs(own), abs(score))))


@lru_cache(maxsize=64)
def vector_of(turn: Turn, steps: tuple[int, ...]) -> Cutoffs:
    """The same strategy each time, so that what is known of a vector serves the next steps too."""
    return Cutoffs.of(turn, steps)


def _packed(leg: Tree) -> Tree:
    return {name: np.array(column) for name, column in leg.items()}


def best_leg(climb: Tree) -> Tree:
    """The stretch between two kicks that ended highest."""
    best, leg = climb["best"], climb["leg"]
    return dict(best if best and best["scores"][-1] >= leg["scores"][-1] else leg)
