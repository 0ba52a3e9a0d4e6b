"""One hidden round for two, by linear programmes of growing size."""

import logging
import math
from functools import cached_property
from typing import ClassVar

from dicesearch import limits
from dicesearch.equilibria.certified import CertifiedSearch
from dicesearch.equilibria.double_oracle import DoubleOracle
from dicesearch.errors import InputError, SolverError
from dicesearch.kernels.arrays import Floats
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.solve import certify, hidden
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Policy
from dicesearch.turn.interface import Turn
from dicesearch.turn.stakes import Stakes

_MOST_ENTRIES = 5_000_000
_AS_GOOD_AS_ANY = 1e-13


def entries(turn: Turn, top: int | None = None) -> int:
    """About how many coefficients the programme has."""
    return 2 * turn.work * (top or _first_top(turn))


def _first_top(turn: Turn) -> int:
    return turn.scale * 2 // 5 + turn.longest


class LinearProgramme(CertifiedSearch):
    """Both players stop by a `top`. If a best response shows that it binds, a step raises it.

    With the setting `fallback`, a programme that fails hands the run over to the double oracle,
    and the state is then that method's.
    """

    kind = "equilibrium-lp"
    method = "lp"
    no_result: ClassVar[Tree] = {"method": "lp", "exploitability": None, "values": None}

    @cached_property
    def _oracle(self) -> DoubleOracle:
        return DoubleOracle(self.settings, self.seed)

    def begin(self) -> Tree:
        if entries(self.turn) > _MOST_ENTRIES:
            raise InputError(
                f"This linear programme would have {entries(self.turn):,} coefficients; the limit "
                f"is {_MOST_ENTRIES:,}. Use --method double-oracle."
            )
        return {"top": _first_top(self.turn)}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        if "pool" in state:
            return self._oracle.step(state, limit, workers)
        if not super().status(state):
            try:
                return self._solved(state)
            except SolverError:
                if not self.settings.get("fallback"):
                    raise
        logging.getLogger(__name__).info(
            "The linear programme failed; the double oracle takes over."
        )
        return self._oracle.step({"iterations": state["iterations"]}, limit, workers)

    def _solved(self, state: Tree) -> Tree:
        from dicesearch.equilibria import programme

        turn, safest, space = self.points, self.settings["safest"], self.settings["space"]
        top = min(math.ceil(1.5 * state["top"]), limits.CUTOFF) if "roll" in state else state["top"]
        room = (top / _first_top(turn)) ** 4  # If the first try fails, the top alone soon binds.
        own, rival = programme.solve(turn, top, space, 1.0 if safest else 0.5, room)
        state = {"iterations": state["iterations"] + 1, "top": top, "roll": own}
        distribution = turn.follow(own).flows.distribution
        if not safest:
            return {**state, "gain": hidden.exploitability(self.game, distribution, space)}
        # No strategy can guarantee more than the best response to the programme's spoiler wins.
        spoiler_distribution = turn.follow(rival).flows.distribution
        best_response_value = hidden.best_reply(self.game, spoiler_distribution).value
        guarantee = 1 - turn.best_play(Stakes.of(distribution.cumsum())).value
        return {
            **state,
            "gain": max(0.0, best_response_value - guarantee),
            "guarantee": guarantee,
            "max_guarantee": certify.best_value(self.game, spoiler_distribution),
        }

    def ending(self, state: Tree) -> str | None:
        if "gain" not in state:
            return None
        if state["gain"] <= self.settings["tol"]:
            return "converged"
        binding = len(state["roll"]) + 2 * self.turn.longest > state["top"] or state["gain"] > 1e-9
        room = state["top"] < limits.CUTOFF and entries(self.turn, state["top"]) < _MOST_ENTRIES
        return None if binding and room and state["iterations"] < 8 else "stalled"

    def status(self, state: Tree) -> str | None:
        if "pool" in state:
            return self._oracle.status(state)
        status = super().status(state)
        if status == "stalled" and self.settings.get("fallback"):
            return None if self.error(self.outcome(state).result) > _AS_GOOD_AS_ANY else status
        return status

    def gauges(self, state: Tree) -> dict[str, float]:
        return self._oracle.gauges(state) if "pool" in state else {"exploitability": state["gain"]}

    def outcome(self, state: Tree) -> Outcome:
        return self._oracle.outcome(state) if "pool" in state else super().outcome(state)

    def strategy(self, state: Tree) -> Strategy:
        return Policy("", self.turn.situations, state["roll"])

    def figures(self, state: Tree, distribution: Floats) -> Tree:
        if not self.settings["safest"]:
            return {}
        guarantee = certify.guarantee(self.game, distribution)
        gap = abs(state["max_guarantee"] - guarantee)
        return {"guarantee": guarantee, "values": [guarantee] * 2, "exploitability": gap}
