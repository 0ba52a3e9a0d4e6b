"""Visible scores: every seat plays best, from the end of the game backwards."""

import logging
from functools import cached_property

from dicesearch import limits
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.solve.dice_search import DiceSearch
from dicesearch.solvers.certificate import CertifiedSolver

_LONG_SECONDS = 120
log = logging.getLogger(__name__)


class Induction(DiceSearch):
    """A run of the solver, with every seat playing best."""

    kind = "equilibrium-induction"
    unit = "steps"
    keeps_history = False

    @cached_property
    def solver(self) -> CertifiedSolver:
        """The solve, and its certificate."""
        return CertifiedSolver.build(self.game, tolerance=self.settings["tol"])

    def begin(self) -> Tree:
        state = self.solver.begin()
        if (seconds := self.solver.estimate_seconds()) > _LONG_SECONDS:
            log.info(f"This is a long run: roughly {limits.time_text(seconds)} of one core's time.")
        return state

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        return self.solver.step(state, limit, workers)

    def status(self, state: Tree) -> str | None:
        return self.solver.status(state)

    def length(self, state: Tree) -> int | None:
        return self.solver.length(state)

    def outcome(self, state: Tree) -> Outcome:
        result: Tree = {"method": "induction", "exploitability": None, "values": None}
        if "solving" in state:
            return Outcome(result)
        solution = state["solution"]
        result.update(
            exploitability=solution["residual"],
            values=solution["values"].tolist(),
            truncation=solution["truncation"],
        )
        if not self.game.rivals:
            result["expected_turns"] = result["values"][0]
        return Outcome(result, {"strategy": solution["strategy"]})
