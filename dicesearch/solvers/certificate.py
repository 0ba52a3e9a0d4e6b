"""A game with visible scores, solved and certified.

The solve checks sampled states of each table against the rules and the unreduced turn; see
`solvers.state_checks`. Where play never returns to a state, those errors add up to all that a
player could gain. A race can return, so there the finished strategy is also fixed in all seats but
one, and the race is solved again for the exact best response. Its exploitability is then

    sum over seats of (best response's value) - sum over seats of (strategy's value)

where the second sum is 1, unless ties lose. Then one more solve evaluates it.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NotRequired, TypedDict, cast

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, Position
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Steps
from dicesearch.runner.workers import Workers
from dicesearch.solve.termination import require_termination
from dicesearch.solvers.game_solver import GameSolver, SolveState
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.playbook import Playbook
from dicesearch.strategies.storing import to_tree

ROUNDING = 1e-13
"""No tolerance is taken to be finer than this: sums over a whole game round by about as much."""
_VALUES_PER_BATCH = 2**20


class Solution(TypedDict):
    """The optimal `strategy` in its stored form, and each seat's `values` under it."""

    strategy: Tree
    values: Floats | None
    residual: float
    """The most that a player can gain by deviating."""
    truncation: float
    """A bound on the error of the values, from what the tables leave out."""


class CertifiedState(TypedDict):
    """The checkpoint of a `CertifiedSolver`. Its keys are stored in run files."""

    iterations: int
    solving: NotRequired[SolveState | None]
    """The solve in progress. The last state has none."""
    solution: NotRequired[Solution]
    replies: NotRequired[list[Floats]]
    """Each seat's value by each finished certifying solve."""
    misvalued: NotRequired[float]
    """The most by which such a solve's value of any state differs from the strategy's."""
    window: NotRequired[int]


@dataclass(frozen=True)
class CertifiedSolver(Steps):
    """Runs a solve in which the player is optimal, and then any that certify it."""

    solver: GameSolver
    seats: tuple[int, ...] = ()
    """Those in which the player must be able to finish the game; by default all."""
    _certifiers: list[GameSolver] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def build(
        cls, game: Game, opponent: Strategy | None = None, tolerance: float | None = None
    ) -> CertifiedSolver:
        """Return the solver of a best response to `opponent`, or of an equilibrium."""
        return cls(GameSolver(game, None, opponent, tolerance=tolerance))

    @classmethod
    def build_from_state(
        cls, game: Game, opponent: Strategy | None, state: Position, total: int = 0, effort: int = 0
    ) -> CertifiedSolver:
        """Return a solver of only what the mover needs in `state`, for advice.

        It is checked only where a score can fall, since then the whole race is iterated.
        """
        seats = (state.seat,) if opponent else ()
        is_checked = bool(game.goal) and game.between.can_fall
        if game.goal and game.players == 2 and state.phase.part == MAIN:
            state = game.between.first  # A race of two is solved whole, which is quick.
        solver = GameSolver(
            game, None, opponent, start=state, total=total, effort=effort, is_checked=is_checked
        )
        return cls(solver, seats)

    @cached_property
    def _certifier_count(self) -> int:
        solver = self.solver
        game = solver.game
        is_race = game.goal and (not solver.start or solver.start.phase.part == MAIN)
        if not (is_race and game.rivals and solver.opponent is None and solver.is_checked):
            return 0
        return 1 if game.between.is_constant_sum(game.ties) else 2

    def _get_current_solver(self, state: CertifiedState) -> GameSolver:
        if "replies" not in state:
            return self.solver
        if not self._certifiers:
            strategy = Playbook.stored(state["solution"]["strategy"])
            tolerance = self.solver.tolerance
            self._certifiers.extend(
                GameSolver(strategy.game, player, strategy, tolerance=tolerance, keeps_policy=False)
                for player in (None, strategy)
            )
        return self._certifiers[len(state["replies"])]

    def estimate_seconds(self) -> float:
        """Return about how long it takes on one core; infinity if it does not fit in memory."""
        byte_count, seconds = self.solver.estimate_cost()
        if byte_count > limits.SOLVE_MEMORY_BYTES:
            return math.inf
        return seconds * (1 + self._certifier_count / 2)

    def begin(self) -> Tree:
        return {"solving": self.solver.first_state()}

    def length(self, state: Tree) -> int | None:
        if not state.get("solving") or not (level_count := self.solver.length(state["solving"])):
            return None
        return int(max(state["iterations"], (level_count + 1) * (1 + self._certifier_count)))

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        current = cast(CertifiedState, dict(state))
        if "solving" not in current:  # The tolerance has been lowered.
            return {
                "iterations": current["iterations"] + 1,
                "solving": self._restart_wider(current),
            }
        solver = self._get_current_solver(current)
        solving = cast(Tree, current["solving"]) or solver.first_state()
        if not solver.status(solving):
            advanced = solver.step(solving, limit, workers)
            current["iterations"] += advanced["iterations"] - solving["iterations"]
            current["solving"] = cast(SolveState, advanced)
            return dict(current)
        finished = cast(SolveState, solving)
        if "replies" in current:
            self._record_certifier(current, solver, finished)
        else:
            self._record_solution(current, finished)
        current["iterations"] += 1
        if len(current["replies"]) < self._certifier_count:
            current["solving"] = _reuse_last_turns(solver, finished)
            return dict(current)
        solution = self._certify_solution(current)
        return {
            "iterations": current["iterations"],
            "window": finished["window"],
            "solution": solution,
        }

    def _restart_wider(self, state: CertifiedState) -> SolveState | None:
        truncation = state["solution"]["truncation"]
        return self.solver.restart_wider(state["window"], state["iterations"], truncation)

    def _record_solution(self, state: CertifiedState, finished: SolveState) -> None:
        solver = self.solver
        game = solver.game
        self._certifiers.clear()
        values = finished["values"][0] if "values" in finished else None
        if solver.start and self._certifier_count:
            values = solver.get_values(finished).read(*game.between.first, range(game.players))
        opponent_name = solver.opponent.name if solver.opponent else None
        strategy = Playbook("", solver.build_value_function(finished), opponent_name)
        require_termination(game, strategy, solver.opponent or strategy, solver.start, self.seats)
        state["solution"] = {
            "strategy": to_tree(strategy),
            "values": values,
            "residual": finished["residual"],
            "truncation": finished["truncation"],
        }
        state["replies"] = []
        state["misvalued"] = 0.0

    @staticmethod
    def _record_certifier(state: CertifiedState, solver: GameSolver, finished: SolveState) -> None:
        assert solver.opponent and solver.opponent.value_function
        for layout in solver.list_stages()[-1]:
            claimed = solver.opponent.value_function.tables[layout.name].values
            batch_count = 1 + claimed.size // _VALUES_PER_BATCH
            for actual, expected in zip(
                np.array_split(finished["tables"][layout.name], batch_count),
                np.array_split(claimed, batch_count),
                strict=True,
            ):
                error = float(np.abs(actual[..., 0] - expected[..., 0]).max(initial=0))
                state["misvalued"] = max(state["misvalued"], error)
        state["solution"] = state["solution"].copy()
        state["solution"]["residual"] += finished["residual"]
        state["replies"] = [*state["replies"], finished["values"][0]]

    def _certify_solution(self, state: CertifiedState) -> Solution:
        solution = state["solution"]
        replies = state["replies"]
        residual = solution["residual"]
        values = solution["values"]
        if replies and values is not None:
            gain = replies[0].sum() - (replies[1].sum() if replies[1:] else 1)
            residual += max(abs(gain), *(np.abs(reply - values).max() for reply in replies))
        bound = max(residual, state["misvalued"])
        if self.solver.game.goal:
            bound += solution["truncation"]
        return {
            "strategy": solution["strategy"] | {"bound": float(bound)},
            "values": None
            if values is None
            else np.abs(values),  # Solitaire's are minus the turns.
            "residual": float(residual),
            "truncation": solution["truncation"],
        }

    def status(self, state: Tree) -> str | None:
        current = cast(CertifiedState, state)
        if "solving" in current or self._restart_wider(current):
            return None
        solution = current["solution"]
        tolerance = max(self.solver.effective_tolerance, ROUNDING)
        scale = 1 if solution["values"] is None else max(1, *solution["values"])
        holds = solution["residual"] <= tolerance * scale and solution["truncation"] <= tolerance
        return "converged" if holds else "stalled"

    def solve_value_function(self) -> Values:
        """Solve with no file and no checkpoints, and return the values that the player follows."""
        state = cast(CertifiedState, self.last_state())
        return Playbook.stored(state["solution"]["strategy"]).values


def _reuse_last_turns(solver: GameSolver, finished: SolveState) -> SolveState:
    """Return the first state of a certifying solve. The last turns of a race are checked already,
    so it takes them as given."""
    last_turns = solver.list_stages()[:-1]
    names = (layout.name for stage in last_turns for layout in stage)
    return {
        "iterations": 0,
        "window": finished["window"],
        "solved": len(last_turns),
        "tables": {name: finished["tables"][name] for name in names},
        "progress": {},
        "guess": finished["guess"],
        "kept": {},
        "mixtures": {},
        "residual": 0.0,
    }
