"""Solves the components of one task, by Newton's method on the Bellman equation.

For a state s whose mover has the column m, and each player's column c:

    policy(s)   = argmax over turn policies of  E[value[successor, m']]
    value[s, c] = turn_reward + E[value[successor, c']]   under policy(s)

A policy that is not optimal has no argmax, or takes it over reference values. Newton's method is
policy iteration: the backward kernel finds each policy for the current values, the forward kernel
makes it into a linear equation, and the component's equations give new values. It stops when no
mover gains more than 2e-15 of its value by changing policy. A state that depends on no member of
its component takes one backup.

Where a state has one edge and only the mover's value is needed, as in Pig for two, a secant
replaces the forward kernel. That stops once a step is shorter than 1e-13.

`kernels.game.model` defines the terms and gives the shapes.
"""

from typing import Any

import numpy as np

from dicesearch.kernels.arrays import signed
from dicesearch.kernels.bundles import get_item
from dicesearch.kernels.game.equations import (
    add_all_edges,
    build_equation,
    build_secant_equation,
    solve_equations,
)
from dicesearch.kernels.game.model import (
    NO_INDEX,
    OPTIMAL,
    PLAYER,
    Problem,
    Workspace,
)
from dicesearch.kernels.game.successors import gather_terminal_values, get_line, get_setup
from dicesearch.kernels.jit import expanded, inlined, inner
from dicesearch.kernels.simd import above, choose, load, splat, store
from dicesearch.kernels.turn.backward import find_best_throw, solve_turn
from dicesearch.kernels.turn.forward import compute_outcome_distribution, start_throw
from dicesearch.kernels.turn.model import TurnBatch, TurnTable, Width

_MAX_EQUILIBRIUM_ITERATIONS = 16
"""After this many, a component's best responses are taken to cycle."""
_MAX_RESPONSE_ITERATIONS = 200
_MIN_RELATIVE_GAIN = 2e-15
_MAX_UNCHECKED_STEP = 1e-13
"""Once a slope is measured, a step this short is right without another sweep."""
_INITIAL_SLOPE = 0.3
_CONVERGED, _UNCHECKED, _ADJUSTED, _CHANGED = range(4)


@inner
def load_lanes(
    problem: Problem, task: Any, first: int, count: int, workspace: Workspace, width: Width
) -> tuple[int, int]:
    """Put the `pending` members from `first` on into the lanes, as far as they share a turn graph.

    Returns how many lanes are used, and the graph's index. Spare lanes repeat the last member.
    """
    states = problem.schedule.states
    graph = NO_INDEX
    used_count = 0
    for lane in range(len(width)):
        if used_count == lane and first + lane < count:
            state = states[task.start + workspace.pending[first + lane]]
            setup = get_setup(problem.transitions, state)
            if graph in (NO_INDEX, signed(setup.graph)):
                graph = signed(setup.graph)
                used_count += 1
        workspace.lane_members[lane] = workspace.pending[first + used_count - 1]
    return used_count, graph


@inner
def find_next_opening(
    problem: Problem, task: Any, lanes: int, workspace: Workspace, width: Width
) -> tuple[int, int]:
    """Return the opening of the first of the `lanes`, and the mask of those that share it."""
    opening = NO_INDEX
    mask = 0
    for lane in range(len(width)):
        if lanes >> lane & 1:
            state = problem.schedule.states[task.start + workspace.lane_members[lane]]
            setup = get_setup(problem.transitions, state)
            if opening in (NO_INDEX, signed(setup.opening)):
                opening = signed(setup.opening)
                mask |= 1 << lane
    return opening, mask


@expanded
def _needs_all_columns(problem: Problem) -> bool:
    """Whether the optimal policy serves columns that the mover's own value does not determine."""
    has_shared_policy = problem.opponent == PLAYER and not problem.is_zero_sum
    return has_shared_policy or problem.values.shape[1] > problem.player_count


@inlined
def _improve_policies(
    problem: Problem,
    task: Any,
    policy_index: int,
    count: int,
    has_equations: bool,
    workspace: Workspace,
    width: Width,
) -> None:
    """Solve the turns of the first `count` pending members, and rebuild the equations of those
    whose policy changes. Their components become _CHANGED."""
    schedule = problem.schedule
    policy = get_item(problem.policies, policy_index)
    table = TurnTable(workspace.table, workspace.variants)
    lane_count = len(width)
    needs_distribution = policy.kind != OPTIMAL or _needs_all_columns(problem)
    first = 0
    while first < count:
        used_count, graph_index = load_lanes(problem, task, first, count, workspace, width)
        first += used_count
        graph = get_item(problem.transitions.graphs, graph_index)
        horizon = gather_terminal_values(problem, policy, graph, task, True, workspace, width)
        batch = TurnBatch(workspace.terminal_values, workspace.limits, horizon, 0)
        solve_turn(graph, batch, workspace.no_stopping_rule, table, width)

        turn_values = splat(0.0, width)
        remaining = (1 << used_count) - 1
        while remaining and policy.kind == OPTIMAL:
            opening, mask = find_next_opening(problem, task, remaining, workspace, width)
            remaining &= ~mask
            value = find_best_throw(graph.model, table, 0, opening, width)[0]
            turn_values = choose(mask, value, turn_values)
        turn_values += load(workspace.terminal_values, 0, width)
        store(workspace.lane_values, 0, turn_values + splat(problem.turn_reward, width))

        stale_lanes = 0
        for lane in range(used_count):
            member = signed(workspace.lane_members[lane])
            rank = task.start + member
            state = schedule.states[rank]
            column = get_line(problem.transitions, state).mover_column
            value = workspace.lane_values[lane]
            gain = value - problem.values[state, column]
            if not needs_distribution and workspace.edge_count[member] <= 1:
                build_secant_equation(problem, task, member, value, workspace)
                max_step = _MAX_UNCHECKED_STEP if has_equations else _MIN_RELATIVE_GAIN
                status = _ADJUSTED if abs(gain) <= max_step else _CHANGED
                component = schedule.component_start[rank] - task.start
                workspace.status[component] = max(workspace.status[component], status)
                continue
            is_checked = has_equations and schedule.is_cyclic[rank]
            if not is_checked or gain > _MIN_RELATIVE_GAIN * abs(value):
                stale_lanes |= 1 << lane
        if not stale_lanes:
            continue

        remaining = stale_lanes
        while remaining:
            opening, mask = find_next_opening(problem, task, remaining, workspace, width)
            remaining &= ~mask
            thrown = choose(mask, splat(1.0, width), splat(0.0, width))
            start_throw(graph.model, table, workspace.mass, 0, opening, thrown, -1, width)
        outcome_count = compute_outcome_distribution(
            graph,
            batch,
            workspace.no_stopping_rule,
            table,
            workspace.mass,
            workspace.distribution,
            workspace.no_occupancy,
            width,
        )
        entry_count = 0
        for outcome in range(outcome_count):
            workspace.outcomes[entry_count] = outcome
            if above(load(workspace.distribution, outcome * lane_count, width), splat(0.0, width)):
                entry_count += 1
        for lane in range(used_count):
            if not stale_lanes >> lane & 1:
                continue
            for entry in range(entry_count):
                index = np.uint64(workspace.outcomes[entry] * lane_count + lane)
                workspace.probabilities[entry] = workspace.distribution[index]
            member = signed(workspace.lane_members[lane])
            has_changed = build_equation(
                problem,
                task,
                policy_index,
                member,
                workspace.outcomes,
                workspace.probabilities,
                0,
                entry_count,
                workspace,
            )
            if has_changed or not has_equations:
                workspace.status[schedule.component_start[task.start + member] - task.start] = (
                    _CHANGED
                )


@inner
def _extrapolate_values(problem: Problem, state: int) -> int:
    """Estimate a state's values by the plane through three solved neighbors, corrected by the error
    of such a plane at the diagonal neighbor. Returns a neighbor, or the state if it has none."""
    values = problem.values
    mover_step = signed(get_setup(problem.transitions, state).neighbor_offset)
    opponent_step = signed(get_line(problem.transitions, state).neighbor_offset)
    diagonal = state + mover_step + opponent_step
    has_plane = mover_step != 0 and opponent_step != 0
    has_correction = (
        has_plane
        and get_setup(problem.transitions, diagonal).neighbor_offset == mover_step
        and get_line(problem.transitions, diagonal).neighbor_offset == opponent_step
    )
    for column in range(values.shape[1]):
        value = 1 / problem.player_count + 2 * problem.turn_reward
        if has_plane:
            value = values[state + mover_step, column] + values[state + opponent_step, column]
            if has_correction:
                value += values[diagonal + mover_step + opponent_step, column]
                value -= values[diagonal + mover_step, column]
                value -= values[diagonal + opponent_step, column]
            else:
                value -= values[diagonal, column]
            value = min(max(value, 0.0), 1.0)
        elif diagonal != state:
            value = values[diagonal, column]
        values[state, column] = value
    return state + (opponent_step or mover_step)


@inner
def _solve_changed_components(problem: Problem, task: Any, workspace: Workspace) -> None:
    """Solve the equations of each _ADJUSTED or _CHANGED component. A cyclic one that has changed is
    then _UNCHECKED, and all others are _CONVERGED."""
    schedule = problem.schedule
    stop_member = signed(task.stop - task.start)
    while stop_member:
        member = signed(schedule.component_start[task.start + stop_member - 1] - task.start)
        status = workspace.status[member]
        workspace.status[member] = _CONVERGED
        if status >= _ADJUSTED:
            workspace.residual[member] = solve_equations(
                problem, task, member, stop_member, workspace
            )
            if status == _CHANGED and schedule.is_cyclic[task.start + member]:
                workspace.status[member] = _UNCHECKED
        stop_member = member


@inner
def _apply_distributions(
    problem: Problem, task: Any, policy_index: int, workspace: Workspace
) -> int:
    """Build the equations of the members for which a policy has an outcome distribution. The others
    become pending, unless the policy is optimal. Returns their count."""
    schedule = problem.schedule
    policy = get_item(problem.policies, policy_index)
    count = 0
    for rank in range(task.start, task.start if policy.kind == OPTIMAL else task.stop):
        member = signed(schedule.lane_order[rank] - task.start)
        row = NO_INDEX
        if len(policy.state_distribution):
            row = signed(policy.state_distribution[schedule.states[task.start + member]])
        if row == NO_INDEX:
            workspace.pending[count] = member
            count += 1
            continue
        build_equation(
            problem,
            task,
            policy_index,
            member,
            policy.distribution_outcome,
            policy.distribution_probability,
            policy.distribution_offsets[row],
            policy.distribution_offsets[row + 1],
            workspace,
        )
    return count


@inner
def _copy_opponent_equations(problem: Problem, task: Any, workspace: Workspace) -> None:
    """Start a best response from the opponents' policy."""
    opponent = problem.opponent
    for member in range(task.stop - task.start):
        workspace.exit_probability[PLAYER, member] = workspace.exit_probability[opponent, member]
        for column in range(problem.values.shape[1]):
            workspace.reward[PLAYER, member, column] = workspace.reward[opponent, member, column]
        for edge in range(workspace.edge_count[member]):
            probability = workspace.edge_probability[opponent, member, edge]
            workspace.edge_probability[PLAYER, member, edge] = probability


@inner
def _start_optimization(problem: Problem, task: Any, workspace: Workspace) -> None:
    """Mark all components _UNCHECKED, and give cyclic ones their first values and slopes."""
    schedule = problem.schedule
    for member in range(signed(task.stop - task.start)):
        workspace.status[member] = _UNCHECKED
        workspace.last_point[member, 0] = np.nan
        if not schedule.is_cyclic[task.start + member]:
            continue
        state = neighbor = signed(schedule.states[task.start + member])
        if problem.opponent == PLAYER and not problem.has_initial_values:
            neighbor = _extrapolate_values(problem, state)
        if not _needs_all_columns(problem):
            add_all_edges(problem, task, member, workspace)
        if problem.is_zero_sum:
            is_known = neighbor != state or problem.has_initial_values
            slope = problem.slopes[neighbor] if is_known else _INITIAL_SLOPE
            workspace.edge_probability[PLAYER, member, 0] = slope


@inner
def _list_unchecked_members(problem: Problem, task: Any, workspace: Workspace) -> int:
    """Make the members of all _UNCHECKED components pending, and return their count."""
    schedule = problem.schedule
    count = 0
    for rank in range(task.start, task.stop):
        lane_rank = schedule.lane_order[rank]
        if workspace.status[schedule.component_start[lane_rank] - task.start] == _UNCHECKED:
            workspace.pending[count] = lane_rank - task.start
            count += 1
    return count


@inlined
def solve_components(problem: Problem, task_index: int, workspace: Workspace, width: Width) -> bool:
    """Solve the states of a task. Returns whether best responses cycle in one of its components,
    which is then marked in `is_cycling`."""
    task = problem.schedule.tasks[task_index]
    for member in range(task.stop - task.start):
        workspace.edge_count[member] = 0
        workspace.residual[member] = 0
        workspace.status[member] = _CHANGED
    is_optimizing = get_item(problem.policies, PLAYER).kind == OPTIMAL
    is_equilibrium = is_optimizing and problem.opponent == PLAYER
    max_iterations = _MAX_RESPONSE_ITERATIONS
    if is_equilibrium and problem.player_count > 1:
        max_iterations = _MAX_EQUILIBRIUM_ITERATIONS

    # The iterations below 0 apply the policies that are given. They share this loop because each
    # call of `_improve_policies` is compiled in place.
    count = 0
    for iteration in range(-1 - problem.opponent, max_iterations + 1):
        policy_index = max(PLAYER, -1 - iteration)
        if iteration == 0 and is_optimizing and not is_equilibrium:
            _copy_opponent_equations(problem, task, workspace)
        if iteration > 0 or (iteration == 0 and not is_equilibrium):
            _solve_changed_components(problem, task, workspace)
        if iteration == 0 and is_optimizing:
            _start_optimization(problem, task, workspace)
        if iteration < 0:
            count = _apply_distributions(problem, task, policy_index, workspace)
        else:
            count = _list_unchecked_members(problem, task, workspace) if is_optimizing else 0
            if not count or iteration == max_iterations:
                break
        has_equations = iteration > 0 or (iteration == 0 and not is_equilibrium)
        _improve_policies(problem, task, policy_index, count, has_equations, workspace, width)

    for index in range(count):
        problem.is_cycling[task.start + workspace.pending[index]] = True
    residual = 0.0
    for member in range(task.stop - task.start):
        residual = max(residual, workspace.residual[member])
    problem.task_residual[task_index] = residual
    return count > 0
