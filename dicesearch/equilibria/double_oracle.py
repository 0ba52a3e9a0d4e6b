"""Double oracle: solve the game among the replies so far, then add the best reply to that."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from dicesearch.equilibria.certified import CertifiedSearch
from dicesearch.equilibria.master import Point, restricted_equilibrium
from dicesearch.equilibria.pool import Pool
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.blas import one_blas_thread
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.solve import hidden
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import named

_PATIENCE = 200
_PRUNE_EVERY = 25
_PRUNE_BEYOND = 200
_ROUNDING = 1e-15


class DoubleOracle(CertifiedSearch):
    """It asks of the game only best replies and worths. `best` is the least exploitable so far."""

    kind = "equilibrium-double-oracle"
    method = "double-oracle"

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        game, space, done = self.game, self.settings["space"], state["iterations"] + 1
        if "pool" in state:
            (pool, master), best = self._grown(state), state["best"]
        else:
            rival = hidden.final_distribution(game, named("EXP", self.turn))
            pool, master, best = Pool.of(hidden.best_reply(game, rival, space)), {}, None
        mixed = pool.distribution
        reply = hidden.best_reply(game, mixed, space)
        gain = max(0.0, reply.value - hidden.value(game, mixed, mixed))
        if best is None or gain < best["gain"]:
            best = {"pool": vars(pool), "gain": gain, "iteration": done}
        return {
            "iterations": done,
            "pool": vars(pool),
            "master": master,
            "reply": vars(reply),
            "gain": gain,
            "best": best,
        }

    def _grown(self, state: Tree) -> tuple[Pool, Tree]:
        """The pool with the last reply, at its own equilibrium; and what the master keeps of it."""
        pool, gain = Pool(**state["pool"]), max(state["best"]["gain"], _ROUNDING)
        master, kept = state.get("master", {}), np.arange(len(pool.weights))
        with one_blas_thread():
            game = _Restricted(self.game, pool.distributions, master.get("matrix"))
            if state["iterations"] % _PRUNE_EVERY == 0:
                earned = game.payoffs(pool.weights)
                useful = earned > earned.max() - _PRUNE_BEYOND * state["gain"] - _ROUNDING
                pool, kept = pool.weighted(pool.weights * useful).trimmed(), kept[useful]
            count = len(kept) + 1
            pool = pool.joined(hidden.Reply(**state["reply"]), min(0.5 / count, 10 * gain))
            game = game.grown(kept, pool.distributions)
            last = None
            if master:
                slack = np.append(master["slack"][kept], gain / 2)
                last = Point(pool.weights, slack, master["level"])
            for start, target in game.starts(pool.weights, last, gain / 2):
                if found := restricted_equilibrium(game.payoffs, game.slopes, start, target):
                    master = {"slack": found.slack, "level": found.level, "matrix": game.matrix}
                    return replace(pool, weights=found.weights), master
        # With no master at all, this is a step of fictitious play.
        share = 2 / (state["iterations"] + 2)
        return pool.weighted(np.append(pool.weights[:-1] * (1 - share), share)), {}

    def ending(self, state: Tree) -> str | None:
        if not (best := state.get("best")):
            return None
        if best["gain"] <= self.settings["tol"]:
            return "converged"
        return "stalled" if _stuck(state) else None

    def can_improve(self, state: Tree) -> bool:
        return state["best"]["gain"] > self.settings["tol"] / 8 and not _stuck(state)

    def gauges(self, state: Tree) -> dict[str, float]:
        return {"exploitability": state["best"]["gain"]}

    def strategy(self, state: Tree) -> Strategy:
        return Pool(**state["best"]["pool"]).strategy(self.game, self.settings["space"])


def _stuck(state: Tree) -> bool:
    best = state["best"]
    return bool(
        state["iterations"] - best["iteration"] > _PATIENCE or best["gain"] < 10 * _ROUNDING
    )


class _Restricted:
    """The payoffs among some replies, and how they change with the weights.

    In a duel they are a `matrix`, which is kept from one step to the next.
    """

    def __init__(self, game: Game, distributions: Floats, matrix: Floats | None) -> None:
        self.game, self.rows, self.matrix = game, distributions, matrix
        if matrix is None and game.rivals == 1 and game.payoff == "win":
            self.matrix = self.slopes(np.zeros(len(distributions)))

    def grown(self, kept: Ints, distributions: Floats) -> _Restricted:
        """With only the `kept` replies, and then one more. These are all their distributions."""
        if (old := self.matrix) is None:
            return _Restricted(self.game, distributions, None)
        matrix, new = np.empty((len(kept) + 1,) * 2), distributions[-1]
        matrix[:-1, :-1] = old if len(kept) == len(old) else old[np.ix_(kept, kept)]
        level = new / 2 if self.game.ties == "split" else new
        worths = [new.cumsum() - level, new[::-1].cumsum()[::-1] - level][:: self.game.between.sign]
        matrix[:, -1], matrix[-1] = (distributions @ worth for worth in worths)
        return _Restricted(self.game, distributions, matrix)

    def starts(
        self, weights: Floats, last: Point | None, target: float
    ) -> Iterator[tuple[Point, float]]:
        """Starts and targets to try: the last point; its weights; no guide; a looser target."""
        if last:
            yield last, target
        yield Point.near(weights, self.payoffs(weights), target), target
        even = np.full(len(weights), 1 / len(weights))
        for loose in (target, 100 * target):
            yield Point.near(even, self.payoffs(even), loose, cold=True), loose

    def payoffs(self, weights: Floats) -> Floats:
        if self.matrix is not None:
            return self.matrix @ weights
        size = self.rows.shape[1]
        return self.rows @ hidden.worth_against(self.game, weights @ self.rows)[:size]

    @cached_property
    def _cumulative(self) -> Floats:
        """Each reply's chance of a score that is no better than each."""
        order = slice(None, None, self.game.between.sign)
        return np.cumsum(self.rows[:, order], axis=1)[:, order]

    def slopes(self, weights: Floats) -> Floats:
        """A score's worth is a polynomial in the chances of scoring below it, and up to it."""
        if self.matrix is not None:
            return self.matrix
        n, upto = self.game.rivals, weights @ self._cumulative
        below = upto - weights @ self.rows
        if self.game.ties == "lose":
            by_below, by_upto = n * below ** (n - 1), np.zeros_like(upto)
        else:
            by_below, by_upto = (
                np.sum([k * a ** (k - 1) * b ** (n - k) for k in range(1, n + 1)], 0) / (n + 1)
                for a, b in ((below, upto), (upto, below))
            )
        return self.rows @ (self._cumulative * (by_below + by_upto) - self.rows * by_below).T
