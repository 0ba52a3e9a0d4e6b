"""One climb on an entry's own numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np

from dicesearch.errors import InputError, SolverError
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.threads import in_parallel, using_threads
from dicesearch.reading.entries.tuning import Tunable
from dicesearch.runner.run import Tree
from dicesearch.search.hillclimb.climber import Climber, improves
from dicesearch.solve import hidden, matchups
from dicesearch.strategies.base import Strategy

HIGHEST = 10**9
_DOUBLINGS = 7
Vector = tuple[int, ...]


@dataclass(frozen=True)
class EntryClimber(Climber):
    """Vectors have a number for each of the `names`. One with which the entry fails is worth less
    than any other."""

    entry: Tunable
    names: tuple[str, ...]
    start: Strategy

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def numbers(self, vector: Ints | Vector) -> dict[str, int]:
        """Return a vector's numbers by name."""
        return dict(zip(self.names, map(int, vector), strict=True))

    @cached_property
    def _player(self) -> Callable[[Vector], Strategy]:
        return lru_cache(16)(lambda vector: self.entry.strategy(self.numbers(vector), False))

    @cached_property
    def _score(self) -> Callable[[Vector, Vector | None], float]:
        """What a vector is worth; against the `previous` one, if that is the objective."""

        def score(vector: Vector, previous: Vector | None) -> float:
            try:
                game, player = self.game, self._player(vector)
                if self.objective == "exploitability":
                    return -self._exploitability(vector)
                if self.objective == "mean":
                    return game.between.sign * hidden.mean(
                        game, hidden.final_distribution(game, player)
                    )
                return matchups.value(
                    game, player, self.against or self._player(previous or vector)
                )
            except InputError, SolverError:
                return -np.inf

        return cache(score)

    def _exploitability(self, vector: Vector) -> float:
        return matchups.exploitability(self.game, self._player(vector), np.inf) or 0.0

    def _exploitabilities(self, batch: Ints) -> Floats:
        return np.array([self._exploitability(tuple(row)) for row in batch.tolist()])

    def _scores(self, batch: Ints) -> Floats:
        previous = tuple(batch[0].tolist()) if self.objective == "previous" else None
        return np.array([self._score(tuple(row), previous) for row in batch.tolist()])

    @cached_property
    def _against_start(self) -> Callable[[Vector], float]:
        return cache(lambda vector: matchups.value(self.game, self._player(vector), self.start))

    def against_start(self, vector: Ints) -> float:
        """Return a vector's value against the entry as it was."""
        return self._against_start(tuple(vector.tolist()))

    def _visit(self, climb: Tree, leg: Tree, vector: Ints, score: float | None = None) -> Tree:
        self.against_start(vector)  # That is quick while its answers are still at hand.
        return super()._visit(climb, leg, vector, score)

    def best_tweak(self, vector: Ints) -> tuple[Ints, float] | None:
        """Each try asks the entry everything anew, so the best is repeated while it gains."""
        (own,) = self._scores(vector[None])
        tweaks = [*product(range(len(vector)), (1,) if self.up_only else (1, -1))]
        found = [(vector, own)] * len(tweaks)

        def tweak(place: int, _: int) -> None:
            with using_threads(1):
                found[place] = self._tweaked(vector, own, *tweaks[place])

        in_parallel(tweak, len(tweaks), 1)
        best, way = max(zip(found, tweaks, strict=True), key=lambda each: each[0][1])
        if not improves(best[1], own):
            return None
        while self.objective != "previous":
            further = self._tweaked(*best, *way)
            if not improves(further[1], best[1]):
                break
            best = further
        return best

    def _tweaked(self, vector: Ints, own: float, place: int, sign: int) -> tuple[Ints, float]:
        """Move one number by 1; or, if that does nothing, by the scoring step and its doubles."""
        unit = self.game.unit

        def moved(stride: int) -> tuple[Ints, float]:
            other = self._legal(vector + sign * stride * (np.arange(len(vector)) == place))
            return other, float(self._scores(np.array([vector, other]))[1])

        for stride in dict.fromkeys([1, *(unit * 2**times for times in range(_DOUBLINGS))]):
            other, score = moved(stride)
            if improves(score, own) or improves(own, score):
                break
        if stride < unit and score > own and vector[place] % unit == 0 and moved(unit)[1] == score:
            return moved(unit)  # It plays the same, and stays a round number.
        return other, score

    def _lowest_alike(self, vector: Ints) -> Ints:
        return vector

    def _legal(self, cutoffs: Floats | Ints) -> Ints:
        return np.rint(cutoffs).clip(-HIGHEST, HIGHEST).astype(np.int32)

    def _usual_change(self, vector: Ints) -> Any:
        return np.maximum(1, np.abs(vector) / 4)

    def _scattered(self, climb: Tree) -> Ints:
        return self._playable(super()._scattered(climb), climb["from"])

    def _kicked(self, climb: Tree) -> Ints:
        return self._playable(super()._kicked(climb), climb["best"]["path"][-1])

    def _playable(self, vector: Ints, sound: Ints) -> Ints:
        """Return the vector; or, if the entry fails there, one nearer to a `sound` one."""
        while self._scores(vector[None])[0] == -np.inf and (vector != sound).any():
            vector = self._legal(sound + np.trunc((vector - sound) / 2))
        return vector
