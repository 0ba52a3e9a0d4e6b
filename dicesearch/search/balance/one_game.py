"""The balance of one game, as a run: solve it, and then find the figures in a few more steps."""

from functools import cached_property

from dicesearch.equilibria.methods import plan
from dicesearch.runner import catalog
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Outcome, Search
from dicesearch.runner.workers import Workers
from dicesearch.search.balance.play import attempt, play_figures
from dicesearch.search.balance.skill import against_cutoffs, against_exp
from dicesearch.solve.dice_search import DiceSearch
from dicesearch.strategies.storing import from_tree

FIGURES = (
    *("values", "values_in", "turns", "turns_5", "turns_median", "turns_95", "lengths"),
    *("fair_start", "fair_values", "skill", "skill_cutoffs", "cutoffs", "cutoffs_proved_best"),
    *("exp_turns", "leader_loses", "half_way", "exploitability", "truncation", "check"),
)
"""The keys of a result, apart from `missing`, which says why some are None."""
_STAGES = 3


class Balance(DiceSearch):
    """The state is `solving` the game by the search that `equilibrium` would use. Then it holds
    the `best` play and the `figures` so far, until the last `stage` has found its own."""

    kind = "balance"
    unit = "steps"
    keeps_history = False

    @cached_property
    def _equilibrium(self) -> Search:
        kind, settings = plan(self.game)
        search: Search = catalog.algorithm(kind)(settings, self.seed)
        return search

    def begin(self) -> Tree:
        return {"solving": self._equilibrium.first_state()}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        done = state["iterations"] + 1
        if "solving" not in state:
            return {**self._next_stage(state), "iterations": done}
        if not (ending := self._equilibrium.status(state["solving"])):
            solving = self._equilibrium.step(state["solving"], limit, workers)
            return {"solving": solving, "iterations": solving["iterations"]}
        solved = self._equilibrium.outcome(state["solving"])
        found = {key: solved.result.get(key) for key in ("values", "exploitability", "truncation")}
        unit = "points" if self.game.payoff == "margin" else "chance"
        found["values_in"] = unit if self.game.rivals else "turns"
        return {
            "iterations": done,
            "stage": 0,
            "ending": ending,
            "best": solved.detail["strategy"],
            "figures": {**dict.fromkeys(FIGURES), **found, "missing": {}},
        }

    def _next_stage(self, state: Tree) -> Tree:
        game, best, figures = self.game, from_tree(state["best"]), state["figures"]
        if (stage := state["stage"] + 1) == 1:
            parts = play_figures(game, best, figures["values"])
        elif stage == 2:
            parts = [attempt("skill", against_exp, game, best)]
        else:
            arguments = game, best, figures["skill"], self.seed
            parts = [attempt("skill_cutoffs", against_cutoffs, *arguments)]
        for part in parts:
            figures = figures | part | {"missing": figures["missing"] | part.get("missing", {})}
        kept = state["best"] if stage < _STAGES else None
        return {**state, "stage": stage, "figures": figures, "best": kept}

    def status(self, state: Tree) -> str | None:
        return str(state["ending"]) if state.get("stage") == _STAGES else None

    def length(self, state: Tree) -> int | None:
        if "solving" not in state:
            return int(state["iterations"] + _STAGES - state["stage"])
        steps = self._equilibrium.length(state["solving"])
        return steps and steps + 1 + _STAGES

    def outcome(self, state: Tree) -> Outcome:
        if "solving" in state:
            return Outcome({})
        figures = state["figures"]
        asked = ("turns", "fair_start", "leader_loses", "skill", "skill_cutoffs")
        waiting = {key: "The run has not got this far." for key in asked if figures[key] is None}
        return Outcome({**figures, "missing": waiting | figures["missing"]})
