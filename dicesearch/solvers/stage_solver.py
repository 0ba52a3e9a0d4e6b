"""Solves one stage of a game from its successor arrays. It reads no rule.

A *pass* visits the levels in order, and `kernels.game.components` solves each component exactly
from the values of earlier levels. Where best responses cycle, `solvers.mixing` finds a mixed
equilibrium. If no edge leads to a later level, one pass is the solution. Otherwise those edges read
guesses, and Anderson's method repeats the pass until it reproduces them.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict

import numpy as np

from dicesearch.kernels.ahead import compile_ahead
from dicesearch.kernels.arrays import Floats, Ints, aligned_zeros
from dicesearch.kernels.bundles import BundleArray
from dicesearch.kernels.game.horizons import find_horizons
from dicesearch.kernels.game.model import (
    FIXED,
    NO_COLUMN,
    NO_INDEX,
    OPTIMAL,
    Problem,
    SeatPolicy,
    Workspace,
)
from dicesearch.kernels.game.tasks import (
    COUNTER_SIZE,
    FINISHED_COUNT,
    NEXT_TASK,
    STOP_TASK,
    run_tasks,
)
from dicesearch.kernels.threads import in_parallel, map_in_parallel, thread_count
from dicesearch.kernels.turn.model import LIMIT_ROW_COUNT
from dicesearch.solvers.anderson import AndersonHistory, advance_history, start_history
from dicesearch.solvers.mixing import MIXTURE_COLUMNS, solve_mixed_component
from dicesearch.solvers.schedule import StageSchedule, get_schedule
from dicesearch.solvers.transitions import StageModel

_STEP_SECONDS = 1.0
"""A step ends after about this long, so that it can be checkpointed."""
_MIN_THREAD_SECONDS = 2e-3
_MIN_DELAY_SECONDS = 5e-5
_MAX_DELAY_SECONDS = 1e-3
_ENDLESS_TURNS = 1e15
_HORIZONS_PER_CALL = 256


@dataclass(frozen=True)
class Objective:
    """What the columns of the values mean; see `kernels.game.model.Problem`.

    With `starts_from_zero`, iteration finds the least fixed point, in which endless play has the
    value 0. `tolerance` applies to the guesses.
    """

    player_count: int
    column_count: int
    has_bound_column: bool = False
    turn_reward: float = 0.0
    is_zero_sum: bool = False
    starts_from_zero: bool = False
    tolerance: float = 0.0


class StageProgress(TypedDict):
    """The levels before `level` are solved in this pass.

    `has_estimates` says whether the other states hold values of an earlier pass. With no
    `history`, the guesses are read from those values. `slopes` start the secant method, and are
    kept so that a resumed solve gives the same bits. `mixtures` are as `solvers.mixing` gives
    them, and `residual` is the largest error that the pass has left in a component so far.
    """

    level: int
    has_estimates: bool
    history: AndersonHistory | None
    slopes: Floats | None
    mixtures: Floats
    residual: float


class StageStep(NamedTuple):
    """The progress after `level_count` more levels. If `is_finished`, its residual is final."""

    progress: StageProgress
    level_count: int
    is_finished: bool


class StageSolver:
    """Fills in the stage's `tables`, which are views of one array of values.

    `policies` has the player's, and the opponents' if that differs. `given_tables` must have the
    known tables, and may have the stage's own from an earlier step.
    """

    def __init__(
        self,
        model: StageModel,
        policies: list[SeatPolicy],
        objective: Objective,
        given_tables: Mapping[str, Floats],
        seconds_per_state: float,
    ) -> None:
        self.model = model
        self.schedule = get_schedule(model)
        self._policies = policies
        self._objective = objective
        self._seconds_per_state = seconds_per_state
        self._workspaces: list[Workspace] = []
        self._has_offers = True if len(model.transitions.first_offer) else None
        values = np.zeros((model.value_count, objective.column_count))
        values[model.first_payoff :][: len(model.payoffs)] = model.payoffs
        if not (objective.starts_from_zero or objective.turn_reward):
            values[self.schedule.guess_targets] = 1 / objective.player_count
        arrays = self.schedule.arrays
        if objective.starts_from_zero:  # An anchor would start a state from another's value.
            arrays = replace(arrays, guess_anchor=np.full_like(arrays.guess_anchor, NO_INDEX))
        for name in model.layouts.keys() & given_tables.keys():
            model.get_table(values, name)[...] = given_tables[name]
        self.tables = {layout.name: model.get_table(values, layout.name) for layout in model.stage}
        self._problem = Problem(
            transitions=model.transitions,
            schedule=arrays,
            policies=BundleArray.build(policies),
            opponent=len(policies) - 1,
            values=values,
            guesses=np.zeros((len(self.schedule.guess_targets), objective.column_count)),
            player_count=objective.player_count,
            bound_column=objective.column_count - 1 if objective.has_bound_column else NO_COLUMN,
            turn_reward=float(objective.turn_reward),
            endless_value=_ENDLESS_TURNS * objective.turn_reward,
            is_zero_sum=objective.is_zero_sum,
            has_initial_values=False,
            state_horizon=np.zeros(0, np.int32),
            slopes=np.zeros(len(model.state_level) if objective.is_zero_sum else 0),
            is_cycling=np.zeros(len(arrays.states), bool),
            task_residual=np.zeros(len(arrays.tasks)),
        )
        self._problem = replace(
            self._problem, state_horizon=_find_horizons(model, self._problem, policies)
        )

    def _add_workspace(self) -> None:
        column_count = self._objective.column_count
        self._workspaces.append(_allocate_workspace(self.model, self.schedule, column_count))

    def start_compiling(self) -> bool:
        """Begin to compile its kernel in another process, if that is needed, and say whether."""
        self._add_workspace()
        arguments = self._problem, np.zeros(COUNTER_SIZE, np.int64), self._workspaces[0]
        return compile_ahead(run_tasks, *arguments, self._has_offers, self.schedule.width)

    def start(self, guess: Floats | None) -> StageProgress:
        """Return the progress before any step. `guess` is the result of a similar solve."""
        guesses = self._problem.guesses
        if guess is None or guess.size != guesses.size or self._objective.starts_from_zero:
            is_anchored = self._problem.schedule.guess_anchor[:, None] != NO_INDEX
            guess = np.where(is_anchored, 0, self._problem.values[self.schedule.guess_targets])
        return _start_pass(start_history(guess.ravel()), None)

    def step(self, progress: StageProgress, max_level_count: int) -> StageStep:
        """Solve some more levels. No value that `progress` counts as solved is changed, unless it
        is at the start of a pass."""
        history = progress["history"] or start_history(self._read_guessed_values())
        problem = replace(self._problem, has_initial_values=progress["has_estimates"])
        if progress["slopes"] is not None and progress["slopes"] is not problem.slopes:
            problem.slopes[:] = progress["slopes"]
        problem.guesses.ravel()[:] = history["guesses"][-1]
        offsets = self.schedule.level_offsets
        first_level = progress["level"]
        if not first_level:
            for policy in (policy for policy in self._policies if policy.kind == OPTIMAL):
                policy.scanned_count[:] = 0
        stop_ranks = problem.schedule.tasks["stop"][offsets[first_level + 1 :] - 1]
        first_rank = problem.schedule.tasks["start"][offsets[first_level]]
        seconds = (stop_ranks - first_rank) * self._seconds_per_state
        level_count = int(np.searchsorted(seconds, _STEP_SECONDS * thread_count())) + 1
        level_count = min(level_count, max_level_count, len(seconds))
        stop_level = first_level + level_count
        threads = thread_count() if seconds[level_count - 1] > _MIN_THREAD_SECONDS else 1

        tasks = slice(offsets[first_level], offsets[stop_level])
        mixtures, gain = self._run_tasks(problem, tasks.start, tasks.stop, threads)
        residual = max(progress["residual"], gain, float(problem.task_residual[tasks].max()))
        progress = {
            "level": stop_level,
            "has_estimates": progress["has_estimates"],
            "history": history,
            "slopes": problem.slopes,
            "mixtures": np.vstack([progress["mixtures"], *mixtures]),
            "residual": residual,
        }
        if stop_level < len(offsets) - 1:
            return StageStep(progress, level_count, False)

        has_anchors = bool((problem.schedule.guess_anchor != NO_INDEX).any())
        are_probabilities = not (self._objective.turn_reward or has_anchors)
        history, is_finished = advance_history(
            history, self._read_guessed_values(), self._objective.tolerance, are_probabilities
        )
        if not is_finished:
            return StageStep(_start_pass(history, problem.slopes), level_count, False)
        progress["history"] = history
        progress["residual"] += history["residual_norms"][-1]
        return StageStep(progress, level_count, True)

    def _read_guessed_values(self) -> Floats:
        """Return the guess that the current values would confirm."""
        values = self._problem.values
        anchors = self._problem.schedule.guess_anchor
        anchor_values = np.where(anchors[:, None] == NO_INDEX, 0, values[anchors])
        return (values[self.schedule.guess_targets] - anchor_values).ravel()

    def _run_tasks(
        self, problem: Problem, start: int, stop: int, threads: int
    ) -> tuple[list[Floats], float]:
        """Return the mixtures that these tasks need, and the most that a player gains on one."""
        while len(self._workspaces) < threads:
            self._add_workspace()
        tasks = problem.schedule.tasks
        counters = np.zeros(COUNTER_SIZE, np.int64)
        counters[[NEXT_TASK, FINISHED_COUNT]] = start

        def run_thread(workspace: Workspace) -> None:
            delay = _MIN_DELAY_SECONDS
            while not run_tasks(
                problem, counters, workspace, self._has_offers, self.schedule.width
            ):
                finished_count = counters[FINISHED_COUNT]
                time.sleep(delay)
                # A thread that waits for long leaves its core to other programs.
                is_stalled = counters[FINISHED_COUNT] == finished_count
                delay = min(2 * delay, _MAX_DELAY_SECONDS) if is_stalled else _MIN_DELAY_SECONDS

        mixtures = []
        max_gain = 0.0
        while counters[NEXT_TASK] < stop:
            counters[STOP_TASK] = stop
            map_in_parallel(run_thread, self._workspaces[:threads])
            last_task = tasks[counters[NEXT_TASK] - 1]
            first_rank = tasks[last_task["first_peer"]]["start"]
            ranks = first_rank + np.flatnonzero(problem.is_cycling[first_rank : last_task["stop"]])
            problem.is_cycling[ranks] = False
            if len(ranks) and (len(self._policies) > 1 or self._objective.player_count == 1):
                max_gain = 1.0  # One optimal player needs no mixture, so this did not converge.
                continue
            components = problem.schedule.component_start[ranks]
            for component in np.unique(components):
                states = problem.schedule.states[ranks[components == component]]
                rows, gain = solve_mixed_component(
                    self.model, problem, states, last_task["sublevel"]
                )
                mixtures.append(rows)
                max_gain = max(max_gain, gain)
        return mixtures, max_gain


def _find_horizons(model: StageModel, problem: Problem, policies: list[SeatPolicy]) -> Ints:
    """Return `Problem.state_horizon`, unless regular outcomes bound the sweeps more cheaply."""
    setups = model.transitions.setups
    outcome_counts = np.array([space.outcome_count for space in model.spaces])
    min_horizons = np.array([space.first_complete_total for space in model.spaces])
    is_irregular = setups["first_regular"] == outcome_counts[setups["graph"]]
    is_swept = any(policy.kind != FIXED for policy in policies)
    if not (is_swept and is_irregular.any() and min_horizons.min() < model.horizon):
        return problem.state_horizon
    horizons = np.zeros(len(model.state_level), np.int32)
    state_count = len(problem.schedule.states)
    in_parallel(find_horizons, state_count, _HORIZONS_PER_CALL, problem, min_horizons, horizons)
    return horizons


def _start_pass(history: AndersonHistory, slopes: Floats | None) -> StageProgress:
    """The first pass has no `slopes`."""
    return {
        "level": 0,
        "has_estimates": slopes is not None,
        "history": history,
        "slopes": slopes,
        "mixtures": np.zeros((0, MIXTURE_COLUMNS)),
        "residual": 0.0,
    }


def _allocate_workspace(model: StageModel, schedule: StageSchedule, column_count: int) -> Workspace:
    lane_count = len(schedule.width)
    member_count = schedule.max_task_size
    edge_count = max(1, schedule.max_edge_count)
    outcome_count = max(space.outcome_count for space in model.spaces)
    turn_models = [space.graph.model for space in model.spaces]
    table_size = lane_count * max(
        (model.horizon + turn.max_gain + 2) * turn.column_count for turn in turn_models
    )
    return Workspace(
        lane_members=np.zeros(lane_count, np.int64),
        lane_values=aligned_zeros(lane_count),
        gather_indices=np.zeros(2 * lane_count, np.int64),
        limits=aligned_zeros(LIMIT_ROW_COUNT * lane_count),
        terminal_values=aligned_zeros(outcome_count * lane_count),
        distribution=aligned_zeros(outcome_count * lane_count),
        table=aligned_zeros(table_size),
        variants=np.zeros(model.horizon + 1, np.uint8),
        mass=aligned_zeros(table_size),
        evaluation=aligned_zeros(table_size if len(model.transitions.first_offer) else 0),
        no_stopping_rule=np.zeros((0, 0)),
        no_occupancy=np.zeros((2, 0, 0)),
        outcomes=np.zeros(outcome_count + 1, np.int32),
        probabilities=np.zeros(outcome_count),
        pending=np.zeros(member_count, np.int64),
        status=np.zeros(member_count, np.int64),
        residual=np.zeros(member_count),
        last_point=np.zeros((member_count, 2)),
        reward=np.zeros((2, member_count, column_count)),
        new_reward=np.zeros(column_count),
        exit_probability=np.zeros((2, member_count)),
        edge_count=np.zeros(member_count, np.int64),
        edge_target=np.zeros((member_count, edge_count), np.int32),
        edge_map=np.zeros((member_count, edge_count), np.uint16),
        edge_probability=np.zeros((2, member_count, edge_count)),
        path_depth=np.zeros((member_count, column_count), np.int64),
        path_nodes=np.zeros((member_count * column_count, 2), np.int64),
        path_terms=np.zeros((member_count * column_count, 3)),
    )
