"""The values of the offers of solved states.

An offer lets the mover open the turn in the node (total, turn_state) that the last player banked.
It changes no successor, so one backward pass over the state's turn values all its offers:

    value[offer] = R(total, turn_state)  if the mover prefers that to R(0, opening), else the latter

`kernels.game.model` defines the terms and gives the shapes.
"""

from typing import Any

from dicesearch.kernels.arrays import signed
from dicesearch.kernels.bundles import get_item
from dicesearch.kernels.game.components import find_next_opening, load_lanes
from dicesearch.kernels.game.equations import get_column_policy
from dicesearch.kernels.game.model import (
    FIXED,
    OPTIMAL,
    PLAYER,
    Problem,
    SeatPolicy,
    Workspace,
)
from dicesearch.kernels.game.successors import (
    gather_column,
    gather_terminal_values,
    get_block_horizon,
    get_line,
)
from dicesearch.kernels.jit import inner
from dicesearch.kernels.simd import above, choose, load, splat, store
from dicesearch.kernels.turn.backward import find_best_throw, solve_turn
from dicesearch.kernels.turn.evaluation import evaluate_throw, evaluate_turn
from dicesearch.kernels.turn.model import TurnBatch, TurnGraph, TurnTable, Width


@inner
def _fill_fixed_offers(
    problem: Problem,
    policy: SeatPolicy,
    state: int,
    column: int,
    lane: int,
    workspace: Workspace,
    width: Width,
) -> None:
    """`terminal_values` must hold the column's values of the state's successors."""
    transitions = problem.transitions
    row = policy.state_distribution[state]
    for total in range(transitions.offer_total_count[state]):
        first_offer = transitions.first_offer[state] + total * transitions.offer_kind_count
        for kind in transitions.offer_kind:
            row += 1
            value = 0.0
            for entry in range(
                policy.distribution_offsets[row], policy.distribution_offsets[row + 1]
            ):
                index = policy.distribution_outcome[entry] * len(width) + lane
                value += policy.distribution_probability[entry] * workspace.terminal_values[index]
            problem.values[first_offer + kind, column] = value


@inner
def _fill_greedy_offers(
    problem: Problem,
    graph: TurnGraph,
    task: Any,
    used_count: int,
    column: int,
    horizon: int,
    is_evaluated: bool,
    workspace: Workspace,
    width: Width,
) -> None:
    """The choices are those of the solved `table`. The values are the table's own, or those in
    `evaluation` if `is_evaluated`."""
    transitions = problem.transitions
    states = problem.schedule.states
    model = graph.model
    table = TurnTable(workspace.table, workspace.variants)
    baseline = load(workspace.terminal_values, 0, width)
    opening_objective = opening_value = splat(0.0, width)
    remaining = (1 << used_count) - 1
    while remaining:
        opening, mask = find_next_opening(problem, task, remaining, workspace, width)
        remaining &= ~mask
        objective = find_best_throw(model, table, 0, opening, width)[0]
        value = objective + baseline
        if is_evaluated:
            value = evaluate_throw(model, table, workspace.evaluation, 0, opening, width)
        opening_objective = choose(mask, objective, opening_objective)
        opening_value = choose(mask, value, opening_value)

    total_count = 0
    for lane in range(used_count):
        state = states[task.start + workspace.lane_members[lane]]
        total_count = max(total_count, transitions.offer_total_count[state])
    for total in range(total_count):
        row_total = min(total, horizon)
        for turn_state in range(model.stoppable_count):
            objective = find_best_throw(model, table, row_total, turn_state, width)[0]
            accepts = above(objective, opening_objective)
            value = objective + baseline
            if is_evaluated and accepts:
                value = evaluate_throw(
                    model, table, workspace.evaluation, row_total, turn_state, width
                )
            store(workspace.lane_values, 0, choose(accepts, value, opening_value))
            offset = total * transitions.offer_kind_count + transitions.offer_kind[turn_state]
            for lane in range(used_count):
                state = states[task.start + workspace.lane_members[lane]]
                if total < transitions.offer_total_count[state]:
                    index = transitions.first_offer[state] + offset
                    problem.values[index, column] = workspace.lane_values[lane]
                    if problem.is_zero_sum:
                        problem.values[index, 1 - column] = 1 - workspace.lane_values[lane]


@inner
def fill_offers(problem: Problem, task_index: int, workspace: Workspace, width: Width) -> None:
    """Fill in the values of all offers of a task's states. They must share their mover's column."""
    transitions = problem.transitions
    schedule = problem.schedule
    task = schedule.tasks[task_index]
    table = TurnTable(workspace.table, workspace.variants)
    count = 0
    for rank in range(task.start, task.stop):
        if transitions.offer_total_count[schedule.states[schedule.lane_order[rank]]]:
            workspace.pending[count] = schedule.lane_order[rank] - task.start
            count += 1
    mover_column = get_line(transitions, schedule.states[task.start]).mover_column
    column_count = problem.values.shape[1]
    first = 0
    while first < count:
        used_count, graph_index = load_lanes(problem, task, first, count, workspace, width)
        first += used_count
        graph = get_item(transitions.graphs, graph_index)
        horizon = get_block_horizon(problem, graph, task, workspace, width)
        batch = TurnBatch(workspace.terminal_values, workspace.limits, horizon, horizon)
        solved_policy = -1
        for offset in range(1 if problem.is_zero_sum else column_count):
            column = (mover_column + offset) % column_count
            policy_index = get_column_policy(problem, mover_column, column)
            policy = get_item(problem.policies, policy_index)
            if policy.kind != FIXED and policy_index != solved_policy:
                gather_terminal_values(problem, policy, graph, task, False, workspace, width)
                solve_turn(graph, batch, workspace.no_stopping_rule, table, width)
                solved_policy = policy_index
            is_evaluated = offset > 0 or get_item(problem.policies, PLAYER).kind != OPTIMAL
            last_total = graph.horizon if policy.kind == FIXED else horizon
            outcome_count = graph.outcome_offsets[last_total + 1]
            for lane in range(len(width) if is_evaluated else 0):
                state = signed(schedule.states[task.start + workspace.lane_members[lane]])
                sublevel = signed(task.sublevel)
                gather_column(
                    problem,
                    sublevel,
                    state,
                    column,
                    outcome_count,
                    workspace.terminal_values,
                    lane,
                    width,
                )
                if policy.kind == FIXED and lane < used_count:
                    _fill_fixed_offers(problem, policy, state, column, lane, workspace, width)
            if policy.kind == FIXED:
                continue
            if is_evaluated:
                evaluate_turn(graph, batch, table, workspace.evaluation, width)
            _fill_greedy_offers(
                problem, graph, task, used_count, column, horizon, is_evaluated, workspace, width
            )
