"""Targeting: three replies to one strategy."""

from contextlib import suppress
from functools import cached_property
from typing import Unpack

import numpy as np

from dicesearch import limits
from dicesearch.equilibria.pool import Pool
from dicesearch.errors import EndlessGameError
from dicesearch.game import GameLike
from dicesearch.kernels.arrays import Ints
from dicesearch.keywords import game_keywords
from dicesearch.reading.parsing import StrategyLike, game_for, strategy
from dicesearch.runner import driver
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.search.hillclimb.climber import Climber
from dicesearch.solve import certify, hidden, matchups
from dicesearch.solve.dice_search import DiceSearch, settings_for
from dicesearch.solve.matchups import is_blind
from dicesearch.solvers.certificate import ROUNDING, CertifiedSolver
from dicesearch.solvers.game_solver import get_default_tolerance
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import named, names_for
from dicesearch.strategies.storing import from_tree, to_tree
from dicesearch.turn.points import batches
from dicesearch.turn.stakes import Stakes

_QUICK_SECONDS = 0.5


@game_keywords
def target(
    opponent: StrategyLike, game: GameLike = None, **options: Unpack[driver.RunOptions]
) -> Run:
    """Add 1 to every cutoff; find the best cutoff vector; find the best rule of any kind.

    The run's strategy is the best rule, as cutoffs where cutoffs are as good.
    """
    game = game_for(game, opponent)
    matchups.require_rivals(game)
    return driver.start(Target, settings_for(game, opponent=strategy(opponent, game)), **options)


class Target(DiceSearch):
    """With visible scores, the steps solve for the best reply. The last step compares."""

    kind = "target"
    unit = "steps"
    keeps_history = False

    @cached_property
    def opponent(self) -> Strategy:
        """The strategy to beat."""
        return from_tree(self.settings["opponent"])

    @cached_property
    def solver(self) -> CertifiedSolver | None:
        """With visible scores, that of the best response."""
        return CertifiedSolver.build(self.game, self.opponent) if self.game.seats_matter else None

    def begin(self) -> Tree:
        return {"solving": self.solver and self.solver.first_state()}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        solving = state["solving"]
        if self.solver and not self.solver.status(solving):
            solving = self.solver.step(solving, limit, workers)
            return {"solving": solving, "iterations": solving["iterations"]}
        return {
            "iterations": state["iterations"] + 1,
            **self._replies(solving and solving["solution"]),
        }

    def status(self, state: Tree) -> str | None:
        if not (result := state.get("result")):
            return None
        tol = get_default_tolerance(self.game) if self.solver else 0.0
        scale = abs(result["best_value"]) + hidden.highest_reach(self.game) * self.turn.unit * (
            self.game.payoff == "margin"
        )
        errors = result["truncation"], result["check"] / max(1, scale)
        return "converged" if all(error <= max(tol, ROUNDING) for error in errors) else "stalled"

    def outcome(self, state: Tree) -> Outcome:
        return Outcome(state.get("result", {}), state.get("detail", {}))

    def _replies(self, solution: Tree | None) -> Tree:
        game, opponent = self.game, self.opponent
        best, values, truncation, check = self._best_rule(solution)
        cutoffs = self.vector(self._best_cutoffs(), "best cutoffs")
        answers = {"cutoffs": self._assessed(cutoffs), "any": self._assessed(best, values)}
        if opponent.as_cutoffs:
            steps = [self.turn.steps(cutoff) + 1 for cutoff in opponent.as_cutoffs]
            steps = steps[:1] if self.turn.as_one(opponent.as_cutoffs) else steps
            raised = self.vector(np.minimum(steps, limits.CUTOFF))
            with suppress(EndlessGameError):
                answers = {"plus_one": self._assessed(raised), **answers}
        fair, plus_one = matchups.fair_share(game, opponent), answers.get("plus_one")
        best_value = answers["any"]["value"]
        if self._separable:
            rival = hidden.final_distribution(game, opponent)
            again = certify.best_cutoff_value(game, rival, not self.turn.situation_matters)
            check = max(check, abs(again - answers["cutoffs"]["value"]))
        result = {
            "opponent": opponent.name,
            "cutoffs": cutoffs.cutoffs,
            "value": answers["cutoffs"]["value"],
            "cutoffs_proved_best": self._separable,
            "best_value": best_value,
            "best_values": values,
            "plus_one_value": plus_one and plus_one["value"],
            "plus_one_worked": plus_one and plus_one["value"] > fair + matchups.LEVEL,
            "fair_share": fair,
            "truncation": truncation,
            "check": check,
            "answers": answers,
        }
        as_good = (
            self._separable and not game.seats_matter and result["value"] >= best_value - 1e-14
        )
        return {"result": result, "detail": {"strategy": to_tree(cutoffs if as_good else best)}}

    def _best_rule(self, solution: Tree | None) -> tuple[Strategy, list[float], float, float]:
        """The strategy, what it earns in each seat, the truncation, and what a check can add."""
        game = self.game
        if not solution:
            rival = hidden.final_distribution(game, self.opponent)
            best = Pool.of(hidden.best_reply(game, rival)).strategy(game)
            earned = hidden.value(game, hidden.final_distribution(game, best), rival)
            return best, [earned] * game.players, 0.0, abs(certify.best_value(game, rival) - earned)
        best = from_tree({**solution["strategy"], "name": "best rule"})
        return best, solution["values"].tolist(), solution["truncation"], solution["residual"]

    @property
    def _separable(self) -> bool:
        """In one turn against a blind rival, each point's cutoff can be chosen on its own."""
        return bool(hidden.quick_turn(self.game)) and is_blind(self.game, self.opponent)

    def _best_cutoffs(self) -> Ints:
        game = self.game
        alike, start = not self.turn.situation_matters, np.array(self.turn.highest_mean_cutoffs)
        start = start[:1] if alike else start
        if self._separable:
            worth = hidden.worth_against(game, hidden.final_distribution(game, self.opponent))
            return batches.best_cutoffs(self.points, Stakes.of(worth), alike)
        if self.opponent.sees_rivals:
            return self._scaled(start) if self._affordable(_QUICK_SECONDS) else start
        start = self._scaled(start)
        if not self.turn.few_situations:
            return start
        return Climber(game, "against", self.opponent, False, 0, self.seed).summit(start)

    def _scaled(self, start: Ints) -> Ints:
        """The best of some multiples of the highest-mean cutoffs, by a coarse and a fine scan."""

        def scaled(factor: float) -> Ints:
            lowest = self.turn.lowest_cutoffs[: len(start)]
            return np.rint(start * factor).clip(lowest, limits.CUTOFF).astype(np.int32)

        values: dict[bytes, float] = {}

        def value(factor: float) -> float:
            if (key := scaled(factor).tobytes()) not in values:
                candidate = self.vector(scaled(factor))
                values[key] = matchups.score_candidate(self.game, candidate, self.opponent)
            return values[key]

        coarse = max(np.arange(0.25, 2.1, 0.25), key=value)
        return scaled(max(coarse + np.arange(-4, 5) / 20, key=value))

    def _affordable(self, seconds: float) -> bool:
        return not self.solver or self.solver.estimate_seconds() <= seconds

    def _assessed(self, reply: Strategy, values: list[float] | None = None) -> Tree:
        """Against the opponent, and against each named strategy unless that takes long."""
        game = self.game
        values = values or matchups.meet(game, reply, self.opponent).values
        names = names_for(self.turn)
        if reply.sees_rivals and not self._affordable(_QUICK_SECONDS):
            names = ["STOP"] if self._affordable(20 * _QUICK_SECONDS) else []
        met = {}
        for name in names:
            with suppress(EndlessGameError):  # That pairing has no value, but the others do.
                met[name] = matchups.value(game, reply, named(name, self.turn))
        return {
            "cutoffs": reply.as_cutoffs,
            "value": float(np.mean(values)),
            "sane": matchups.is_sane(game, reply, met["STOP"]) if "STOP" in met else None,
            "against": met,
        }
