"""Fictitious play: reply best to the average of all earlier replies.

`classic` averaging weighs every reply alike. `accelerated` gives the k-th the weight 2 / (k + 2)
as it joins, which forgets the poor early ones sooner.
"""

import numpy as np

from dicesearch.equilibria.certified import CertifiedSearch
from dicesearch.equilibria.pool import Pool
from dicesearch.kernels.arrays import padded
from dicesearch.kernels.field.fictitious import play_fictitiously
from dicesearch.runner.blas import one_blas_thread
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.solve import hidden
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Policy
from dicesearch.strategies.built_in import named
from dicesearch.turn.points import batches

_REPLIES_BETWEEN_THINNINGS = 400


class _Fictitious(CertifiedSearch):
    method = "fictitious"

    def ending(self, state: Tree) -> str | None:
        return "converged" if state.get("gain", np.inf) <= self.settings["tol"] else None

    def gauges(self, state: Tree) -> dict[str, float]:
        return {"exploitability": state["gain"]}


class OneTurn(_Fictitious):
    """The state is the weighted sum of the replies' flows, starting from STOP."""

    kind = "equilibrium-fictitious"

    def begin(self) -> Tree:
        opening = self.points.odds.opening
        scores = opening.sum(axis=1)
        scores[0] += self.points.odds.opening_bust
        return {"flows": np.array([np.zeros_like(opening), opening]), "scores": scores}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        game, turn, settings = self.game, self.points, self.settings
        cutoffs_only, accelerated = (
            settings["space"] == "cutoffs",
            settings["averaging"] != "classic",
        )
        rules = (game.rivals, game.ties == "split", cutoffs_only, accelerated)
        done, goal, gain = state["iterations"], state["iterations"] + limit, np.inf
        flows, scores = state["flows"], state["scores"]
        while gain == np.inf:  # the replies have outgrown the arrays
            size, top = len(scores), 2 * len(scores)
            flows, before = turn.tables(2, top), flows
            flows[:, :size], scores = before, padded(scores, flows.shape[1])
            passing, room = batches.passing(turn, top), turn.tables(4, top)
            done, size, gain = play_fictitiously(
                turn.odds, passing, rules, done, goal, settings["tol"], size, flows, scores, room
            )
            flows, scores = flows[:, :size], scores[:size]
        return {"iterations": done, "flows": flows, "scores": scores, "gain": gain}

    def strategy(self, state: Tree) -> Strategy:
        turn = self.points
        flows = turn.flows_of(*state["flows"][..., : len(turn.points)])
        return Policy("", turn.points, turn.policy_of(flows))


class Pooled(_Fictitious):
    """For any hidden game. Flows over many rounds are too large, so it keeps the replies."""

    kind = "equilibrium-fictitious-pool"

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        game, space, done = self.game, self.settings["space"], state["iterations"]
        if "pool" in state:
            weight = 1 / (done + 1) if self.settings["averaging"] == "classic" else 2 / (done + 2)
            pool = Pool(**state["pool"]).joined(hidden.Reply(**state["reply"]), weight)
            if done % _REPLIES_BETWEEN_THINNINGS == 0:
                pool = _thinned(pool)
        else:
            rival = hidden.final_distribution(game, named("EXP", self.turn))
            pool = Pool.of(hidden.best_reply(game, rival, space))
        average = pool.distribution
        reply = hidden.best_reply(game, average, space)
        gain = reply.value - hidden.value(game, average, average)
        return {"iterations": done + 1, "pool": vars(pool), "reply": vars(reply), "gain": gain}

    def strategy(self, state: Tree) -> Strategy:
        return Pool(**state["pool"]).strategy(self.game, self.settings["space"])


def _thinned(pool: Pool) -> Pool:
    """Fewer replies with the same distribution. By Caratheodory, never more than it has scores."""
    from scipy.optimize import nnls

    cumulative = np.cumsum(pool.distributions, axis=1).T
    with one_blas_thread():
        try:
            weights = nnls(cumulative, cumulative @ pool.weights, maxiter=30 * len(pool.weights))[0]
        except RuntimeError:
            return pool
    return pool.weighted(weights)
