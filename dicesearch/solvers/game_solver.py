"""`solve_game`: the one solver of games with visible scores.

For every state s and every player i, it solves the Bellman equation

    V_i(s) = r + sum over outcomes o of  P(o | policy(s)) * V_i(successor(s, o))

with the payoff as the value of a finished game. The turn policy of the mover is given by a
strategy, or else maximizes the mover's own value. The reward r is 0, or -1 for a player alone.
Evaluation, best response and equilibrium differ only in which strategies are given.

`solvers.indexing` lists the stages, last first. For each, `solvers.transitions` turns the rules
into successor arrays, `solvers.stage_solver` solves those, and `solvers.state_checks` checks the
result.

Farkle for two has two stages. Its last turn is one line of states, by the gap to the leader,
whose successors are payoffs. In the race before it, banking the goal leads into that first table.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, NotRequired, TypedDict, cast

import numpy as np

from dicesearch import limits
from dicesearch.errors import EndlessGameError, InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions import hopeless
from dicesearch.positions.carried import CARRIED
from dicesearch.positions.spaces import ByGaps, ByLeaders, Space
from dicesearch.positions.values import Values, ValueTable
from dicesearch.rules.between_turns import MAIN, Position
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Steps
from dicesearch.runner.workers import Workers
from dicesearch.solvers.costs import StageCost, estimate_stage_cost
from dicesearch.solvers.default_last_turns import get_reference_values
from dicesearch.solvers.indexing import Stage, StateIndexer, TableLayout
from dicesearch.solvers.policies import build_seat_policy
from dicesearch.solvers.stage_solver import Objective, StageProgress, StageSolver
from dicesearch.solvers.state_checks import StateChecker, compile_check_kernels
from dicesearch.solvers.transitions import (
    StageModel,
    build_stage_model,
    build_table_shapes,
    count_levels,
    list_line_groups,
)
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import named
from dicesearch.strategies.near_optimal import duel_of

_MAX_KEPT_BYTES = 256 * 2**20
_BASE_BYTES = 200 * 2**20
_WINDOW_GROWTH = 1.25
_MAX_PHASES = 1_000
_MAX_LISTED_STATES = 1e10
_MAX_EXPECTED_TURNS = 1e9
_MAX_SOLITAIRE_RESIDUAL = 1e-9


class KeptTable(TypedDict):
    """What a strategy keeps of a table: the values of the player who has just moved, and in rounds
    the `errors` of a `ValueTable`."""

    values: Floats
    errors: Floats | None


class SolveState(TypedDict):
    """The checkpoint of a solve. Its keys are stored in run files."""

    iterations: int
    """The levels solved, over all stages and passes."""
    restarted_at: NotRequired[int]
    window: int
    solved: int
    """The number of finished stages."""
    tables: dict[str, Floats]
    """Those that are still needed, as [*cell, column]."""
    progress: dict[str, StageProgress]
    """That of the unfinished stage in each part of the game."""
    guess: Floats | None
    """The fixed point of the last stage's passes, from which a similar solve can start."""
    kept: dict[str, KeptTable]
    mixtures: dict[str, Floats]
    residual: float
    """The sum over the stages of the errors that their solves and their checks found."""
    truncation: NotRequired[float]
    """Only in the last state: a bound on the error from what the tables leave out."""
    values: NotRequired[Floats]
    """Only in the last state: those at the start of the game, as [rule for ties, seat]."""


def get_default_tolerance(game: Game) -> float:
    """Return a tolerance that can be reached in reasonable time. In rounds, the time grows with the
    cube of the window if there are three players, or if the scores themselves matter."""
    if game.goal or game.rounds == 1:
        return 1e-12
    return 1e-10 if game.players == 2 and game.between.goes_by_gaps else 1e-6


@dataclass(frozen=True)
class GameSolver(Steps):
    """`solve_game` in steps that can be checkpointed. Its state is a `SolveState`.

    Parameters
    ----------
    player, opponent
        Each value is that of `player` in one seat, with `opponent` in all others. None plays
        optimally; the opponents may do so only if the player does.
    ties
        The rules for ties by which to value the game; by default its own. Optimal play serves the
        first.
    start
        If given, only what can follow the turn in this state is solved.
    total, effort
        In rounds, the tables must reach `total` beyond `start`, and more `effort` widens them.
    window
        In rounds, the first extent of the tables. If play reaches their boundary with a probability
        above `tolerance`, the solve starts again with a wider window.
    keeps_policy, is_checked
        Whether an optimal player's value function is kept, and whether it is then checked.
    """

    game: Game
    player: Strategy | None
    opponent: Strategy | None
    ties: tuple[str, ...] = ()
    tolerance: float | None = field(default=None, kw_only=True)
    start: Position | None = field(default=None, kw_only=True)
    total: int = field(default=0, kw_only=True)
    effort: int = field(default=0, kw_only=True)
    window: int | None = field(default=None, kw_only=True)
    keeps_policy: bool = field(default=True, kw_only=True)
    is_checked: bool = field(default=True, kw_only=True)
    _stages: dict[int, list[Stage]] = field(default_factory=dict, init=False, repr=False)
    _level_counts: dict[int, int | None] = field(default_factory=dict, init=False, repr=False)
    _stage_solvers: list[StageSolver] = field(default_factory=list, init=False, repr=False)

    @property
    def tie_rules(self) -> tuple[str, ...]:
        """The `ties`, or the game's own rule."""
        return self.ties or (self.game.ties,)

    @property
    def effective_tolerance(self) -> float:
        """The `tolerance`, or the default one."""
        return get_default_tolerance(self.game) if self.tolerance is None else self.tolerance

    @property
    def _strategies(self) -> tuple[Strategy, ...]:
        return tuple(filter(None, (self.player, self.opponent)))

    @cached_property
    def objective(self) -> Objective:
        """In rounds, a last column has the probability that play reaches a table's boundary."""
        game = self.game
        rules = game.between
        is_race = bool(game.goal)
        is_constant_sum = rules.is_constant_sum(self.tie_rules[0]) and not rules.may_never_end
        column_count = len(self.tie_rules) * game.players + (0 if is_race else 1)
        return Objective(
            player_count=game.players,
            column_count=column_count,
            has_bound_column=not is_race,
            turn_reward=-rules.turn_cost,
            is_zero_sum=column_count == game.players == 2
            and is_constant_sum
            and not self._strategies,
            starts_from_zero=rules.may_never_end,
            tolerance=self.tolerance or 0.0,
        )

    def list_stages(self, window: int = 0) -> list[Stage]:
        """Return the stages, the last first."""
        if window not in self._stages:
            rules = self.game.between
            phases = rules.successors(self.start.phase) if self.start else [rules.first.phase]
            indexer = StateIndexer(self.game, self._strategies, self.start or rules.first, window)
            self._stages[window] = indexer.list_stages(phases)
        return self._stages[window]

    @cached_property
    def first_window(self) -> int:
        """In rounds: a score that the boldest player is unlikely to reach."""
        game = self.game
        turn = game.turn
        start = self.start or game.between.first
        if game.goal or self.window:
            return self.window or 0
        remaining = replace(game, rounds=game.rounds - start.phase.round)
        independent = [strategy for strategy in self._strategies if not strategy.sees_rivals]
        distributions = (
            strategy.final_score(remaining).distribution
            for strategy in (named("EXP", turn), *independent)
        )
        # Between two optimal players a wide gap is far rarer, since the leader takes less risk.
        tail = self.effective_tolerance
        if game.players == 2 and self.opponent is None and remaining.rounds > 1:
            tail **= 0.5
        max_gain = max(int((np.cumsum(final[::-1]) > tail).sum()) for final in distributions)
        max_gain += (2 if remaining.rounds > 1 else game.players) * turn.longest + turn.overrun
        scores = [*start.scores, start.own + self.total]
        spread = max(scores)
        if type(StateIndexer(game, self._strategies, start).get_space(start.phase)) is ByGaps:
            spread -= min(scores)
        if game.between.low_wins:  # Then a turn's total has a limit, so the tables can hold all.
            return spread + (remaining.rounds + 1) * game.highest_total + 1
        return spread + math.ceil(1.5**self.effort * (max_gain + game.between.entry))

    # Costs and limits

    def _estimate_stage_cost(self, stage: Stage) -> StageCost:
        sweep_count = 0.0
        for strategy in {self.player, self.opponent}:
            if strategy is None:
                sweep_count += 4
            elif strategy.value_function or (stage[0].phase.part != MAIN):
                sweep_count += 2.5
        return estimate_stage_cost(self.game, stage, self.objective.column_count, sweep_count)

    def estimate_cost(self, window: int | None = None) -> tuple[float, float]:
        """Return about how many bytes it takes, and how many seconds on one core."""
        rules = self.game.between
        column_count = self.objective.column_count
        if self._unsupported_rules:
            return math.inf, math.inf
        if rules.goal and (not self.start or self.start.phase.part == MAIN):
            phase_count = max(1, rules.penalty_busts) ** rules.players
            state_count = (
                phase_count * rules.memories * float(rules.goal - rules.floor) ** rules.players
            )
            if phase_count > _MAX_PHASES or state_count > _MAX_LISTED_STATES:
                return 8 * column_count * state_count, 1e-6 * state_count  # Listing is too slow.
        stages = self.list_stages(self.first_window if window is None else window)
        cell_counts = [float(sum(layout.space.size for layout in stage)) for stage in stages]
        costs = [self._estimate_stage_cost(stage) for stage in stages]
        if self.game.goal:
            byte_count = 8 * sum(cell_counts) * (column_count + 1)
        else:
            byte_count = 3 * 8 * max(cell_counts, default=0) * column_count + 2 * _MAX_KEPT_BYTES
        byte_count += _BASE_BYTES + max((cost.working_bytes for cost in costs), default=0)
        return byte_count, sum(cost.seconds for cost in costs)

    @property
    def _unsupported_rules(self) -> str | None:
        """What the state spaces of last turns cannot hold among more than two players."""
        game = self.game
        rules = game.between
        if game.players <= 2 or not rules.has_last_turns:
            return None
        if rules.take_over or rules.lasting:
            return "last turns that carry something over"
        if game.ties == "replay" and not rules.turns_alike:
            return "tie-breaks with seats' own dice"
        return None

    def _is_within_limits(self, window: int) -> bool:
        byte_count, seconds = self.estimate_cost(window)
        return byte_count <= limits.SOLVE_MEMORY_BYTES and seconds <= limits.SOLVE_SECONDS

    @property
    def is_within_limits(self) -> bool:
        """Whether it is within the limits on memory and time."""
        return self._is_within_limits(self.first_window)

    def _describe_refusal(self) -> str:
        game = self.game
        hint = "Lower --goal or --players." if game.goal else "Use fewer rounds, or --hidden."
        if self._unsupported_rules:
            hint = "Give --finish at-once, or --players 2."
        reads_seat = game.between.lasting and game.between.lasting.reads("seat")
        if (
            game.players > 2
            and not reads_seat
            and GameSolver(duel_of(game), None, None).is_within_limits
        ):
            advise = game.command("advise", "--total", "0", "--against", "NEAR_OPTIMAL")
            simulate = game.command("simulate", "NEAR_OPTIMAL", "EXP")
            hint += f" Estimates serve any table: try {advise} or {simulate}."
        if self._unsupported_rules:
            rules = self._unsupported_rules
            return f"In {game} there are {rules}, which are solved only for two. {hint}"
        byte_count, seconds = self.estimate_cost()
        return (
            f"Solving {game} would take about {limits.size_text(byte_count)} of memory and "
            f"{limits.time_text(seconds)} on one core; the limits are "
            f"{limits.size_text(limits.SOLVE_MEMORY_BYTES)} and "
            f"{limits.time_text(limits.SOLVE_SECONDS)}. {hint}"
        )

    # Steps

    def begin(self) -> Tree:
        if not self.is_within_limits:
            raise InputError(self._describe_refusal())
        return dict(self._start_solve(self.first_window, 0))

    def _start_solve(self, window: int, iterations: int) -> SolveState:
        state: SolveState = {
            "iterations": iterations,
            "window": window,
            "solved": 0,
            "tables": {},
            "progress": {},
            "guess": None,
            "kept": {},
            "mixtures": {},
            "residual": 0.0,
        }
        if not self.list_stages(window):
            state["truncation"] = 0.0
        return state

    def status(self, state: Tree) -> str | None:
        return "over" if "truncation" in state else None

    def length(self, state: Tree) -> int | None:
        window = state["window"]
        if window not in self._level_counts:
            stages = self.list_stages(window)
            has_passes = any(self._estimate_stage_cost(stage).pass_count > 1 for stage in stages)
            counts = (count_levels(self.game, stage) for stage in stages)
            self._level_counts[window] = None if has_passes else sum(counts)
        if (level_count := self._level_counts[window]) is None:
            return None
        return int(max(level_count + state.get("restarted_at", 0), state["iterations"]))

    def build_model(self, window: int, stage_index: int) -> StageModel:
        """Return the successor arrays of a stage."""
        game = self.game
        stages = self.list_stages(window)
        stage = stages[stage_index]
        later_stages = stages[:stage_index] if game.goal else stages[:stage_index][-1:]
        known = tuple(layout for later in later_stages for layout in later)
        # A greedy strategy may tell apart scores from which the solved values are constant.
        shapes = build_table_shapes(game, (*stage, *known), self.tie_rules)
        extension = 0
        for strategy in self._strategies:
            if reference := get_reference_values(game, strategy, stage[0].phase):
                for _, lines in list_line_groups(game, stage):
                    excess = reference.tops(lines).max() - shapes.tops(lines).max()
                    extension = max(extension, int(excess))
        return build_stage_model(game, stage, known, self.tie_rules, extension)

    def build_stage_solver(
        self, model: StageModel, objective: Objective, tables: Mapping[str, Floats]
    ) -> StageSolver:
        """Return the solver of a stage for these strategies, given the known `tables`."""
        phase = model.stage[0].phase
        policies = [
            build_seat_policy(
                model,
                strategy,
                get_reference_values(self.game, strategy, phase) if strategy else None,
            )
            for strategy in dict.fromkeys((self.player, self.opponent))
        ]
        seconds_per_state = self._estimate_stage_cost(model.stage).seconds_per_state
        return StageSolver(model, policies, objective, tables, seconds_per_state)

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        current = cast(SolveState, dict(state))
        name, phase, _ = self.list_stages(current["window"])[current["solved"]][0]
        table = current["tables"].get(name)
        if not any(table is solver.tables.get(name, ()) for solver in self._stage_solvers):
            self._stage_solvers.clear()  # It is freed before the next is allocated.
            model = self.build_model(current["window"], current["solved"])
            self._stage_solvers.append(
                self.build_stage_solver(model, self.objective, current["tables"])
            )
            if self._stage_solvers[0].start_compiling():
                compile_check_kernels(self.game)
        (solver,) = self._stage_solvers
        progress = current["progress"].get(phase.part) or solver.start(current["guess"])
        progress, level_count, is_finished = solver.step(progress, limit)
        current["tables"] = current["tables"] | solver.tables
        current["progress"] = current["progress"] | {phase.part: progress}
        current["iterations"] += level_count
        if is_finished:
            self._stage_solvers.clear()
            current = self._finish_stage(solver.model, current, progress)
        return dict(current)

    def _finish_stage(
        self, model: StageModel, state: SolveState, progress: StageProgress
    ) -> SolveState:
        """Keep and check a solved stage, and drop the tables that only it needed."""
        game = self.game
        stage = model.stage
        tables = state["tables"]
        residual = progress["residual"]
        if not game.goal:
            (layout,) = stage
            tables[layout.name][layout.space.spreads >= max(1, layout.space.window), -1] = 1
        if not game.rivals:
            # A state that never finishes has infinitely many turns to come.
            min_value = min(tables[layout.name].min() for layout in stage)
            if min_value < -_MAX_EXPECTED_TURNS or residual > _MAX_SOLITAIRE_RESIDUAL * -min_value:
                raise EndlessGameError(
                    f"This play of {game} can go on for ever: from some score it never reaches the "
                    "goal, or takes over a billion turns."
                )
        del state["progress"][stage[0].phase.part]
        state["guess"] = progress["history"] and progress["history"]["guesses"][-1]
        if self.player is None and self.keeps_policy:
            is_needed = game.goal or stage[0].phase != game.between.first.phase
            kept = {layout.name: self._keep_table(layout, state) for layout in stage if is_needed}
            state["kept"] = state["kept"] | kept
            state["mixtures"] = state["mixtures"] | _split_mixtures(model, progress["mixtures"])
            if self.is_checked:
                policy_values = self.build_value_function(state)
                checker = StateChecker(self.get_values(state), policy_values, self.opponent is None)
                layouts = (layout for layout in stage if not layout.is_persistent)
                residual += max(map(checker.measure_error, layouts))
        state["solved"] += 1
        state["residual"] += residual
        if not game.goal:
            state["tables"] = {layout.name: tables[layout.name] for layout in stage}
        if state["solved"] < len(self.list_stages(state["window"])):
            return state
        return self._finish_solve(state)

    def _finish_solve(self, state: SolveState) -> SolveState:
        game = self.game
        state["truncation"] = hopeless.truncation(game)
        if self.start:  # In rounds, the errors of the kept tables then stand for the truncation.
            return state
        values = self.get_values(state).read(*game.between.first, range(game.players))
        if not game.goal:
            state["truncation"] = max(0.0, float(values[-1]))
            values = values[:-1]
        state["values"] = values.reshape(-1, game.players)
        return (
            self.restart_wider(state["window"], state["iterations"], state["truncation"]) or state
        )

    def restart_wider(self, window: int, iterations: int, truncation: float) -> SolveState | None:
        """Return the first state of a solve with a wider window, if one is needed and fits."""
        if self.game.goal or truncation <= self.effective_tolerance:
            return None
        window = max(math.ceil(_WINDOW_GROWTH * window), self.first_window)
        if not self._is_within_limits(window):
            return None
        state = self._start_solve(window, iterations)
        state["restarted_at"] = iterations
        return state

    def solve(self) -> SolveState:
        """Return the last state, with no file and no checkpoints."""
        return cast(SolveState, self.last_state())

    # Value functions

    def _get_spaces(self, state: SolveState) -> dict[str, Space]:
        stages = self.list_stages(state["window"])
        return {layout.name: layout.space for stage in stages for layout in stage}

    def get_values(self, state: SolveState) -> Values:
        """Return the tables that the state holds, with all their columns."""
        spaces = self._get_spaces(state)
        tables = {name: ValueTable(spaces[name], array) for name, array in state["tables"].items()}
        return Values(self.game, tables, self.tie_rules, has_edge=not self.game.goal)

    def _keep_table(self, layout: TableLayout, state: SolveState) -> KeptTable:
        """A large game of rounds keeps only the middle of each table, in single precision."""
        space = layout.space
        values = state["tables"][layout.name]
        if self.game.goal:
            return {"values": values[..., 0].copy(), "errors": None}
        max_bytes = _MAX_KEPT_BYTES / len(self.list_stages(state["window"]))
        dtype: type = np.float64
        if 8 * space.size > max_bytes and not isinstance(space, ByLeaders):
            dtype = np.float32
            window = space.window
            while 4 * space.narrowed(window).size > max_bytes:
                window -= 1
            values = values[space.part(space.narrowed(window))]
            space = space.narrowed(window)
        errors = space.highest_by_spread(values[..., -1]) + np.finfo(dtype).eps
        return {"values": values[..., 0].astype(dtype), "errors": errors}

    def build_value_function(self, state: SolveState) -> Values:
        """Return the values for which the optimal player is greedy, as far as they are solved."""
        tables = {}
        for name, space in reversed(self._get_spaces(state).items()):
            if kept := state["kept"].get(name):
                if kept["values"].shape != space.shape:
                    extent = kept["values"].shape[-1] - 1
                    space = space.narrowed(extent // 2 if type(space) is ByGaps else extent)
                tables[name] = ValueTable(space, kept["values"][..., None], kept["errors"])
        return Values(self.game, tables, self.tie_rules[:1], mixtures=state["mixtures"])


def _split_mixtures(model: StageModel, rows: Floats) -> dict[str, Floats]:
    """Return mixtures by table, with each state's index replaced by its cell and its memory."""
    mixtures: dict[str, Floats] = {}
    for layout in model.stage:
        offsets = rows[:, 0] - model.table_starts[layout.name]
        is_selected = (offsets >= 0) & (offsets < layout.space.size)
        if not is_selected.any():
            continue
        cells = offsets[is_selected]
        memories = np.zeros_like(cells)
        if layout.is_persistent:
            cells, memories = np.divmod(cells, model.game.between.memories - 1)
            memories += 1
        name = layout.name.removesuffix(CARRIED)
        selected = np.column_stack([cells, memories, rows[is_selected, 1:]])
        mixtures[name] = np.vstack([mixtures[name], selected]) if name in mixtures else selected
    return mixtures


class GameSolution(NamedTuple):
    """`start_values[rule for ties, seat]` is None if only the end of the game was solved. `values`
    has every player's column; in rounds, only for the first turn that was solved."""

    start_values: Floats | None
    values: Values
    residual: float


def solve_game(
    game: Game,
    player: Strategy | None = None,
    opponent: Strategy | None = None,
    ties: tuple[str, ...] = (),
    *,
    start: Position | None = None,
    window: int | None = None,
) -> GameSolution:
    """Return the values of `player` in each seat, with `opponent` in the others.

    None plays optimally, so this gives an evaluation, a best response or an equilibrium.
    `GameSolver` describes the other parameters.
    """
    solver = GameSolver(
        game, player, opponent, ties, start=start, window=window, keeps_policy=False
    )
    state = solver.solve()
    return GameSolution(state.get("values"), solver.get_values(state), state["residual"])
