"""The linear equations of the states of a component, once each state's turn policy is given.

A policy's outcome distribution makes a state into a row of a Markov chain:

    value[state, column] = reward[state, column] + sum of P(edge) * value[target, column']

The reward is what the outcomes that leave the component contribute, and column' is the same
player's column in the target. `kernels.game.model` gives the shapes.
"""

from typing import Any

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.game.model import NO_COLUMN, NO_INDEX, PLAYER, Problem, Workspace
from dicesearch.kernels.game.successors import (
    find_afterstate,
    find_guess,
    find_successor,
    get_line,
    get_setup,
    read_value,
)
from dicesearch.kernels.jit import expanded, inner

_MAX_ITERATIONS = 20_000
_TOLERANCE = 1e-17
_ROUNDING = 1e-15
_MIN_SECANT_STEP = 1e-12
_MAX_SECANT_SLOPE = 1 - 1e-12
_UNVISITED, _SOLVED = -1, -2


@expanded
def get_column_policy(problem: Problem, mover_column: int, column: int) -> int:
    """Return the index of the policy that the mover follows, for the value in `column`."""
    while column > mover_column:
        column -= problem.player_count
    return PLAYER if column == mover_column else problem.opponent


@expanded
def _add_edge(
    workspace: Workspace, policy: int, member: int, target: int, column_map: int, probability: float
) -> None:
    edge = 0
    while edge < workspace.edge_count[member] and (
        workspace.edge_target[member, edge] != target
        or workspace.edge_map[member, edge] != column_map
    ):
        edge += 1
    if edge == workspace.edge_count[member]:
        workspace.edge_count[member] += 1
        workspace.edge_target[member, edge] = target
        workspace.edge_map[member, edge] = column_map
        workspace.edge_probability[0, member, edge] = 0
        workspace.edge_probability[1, member, edge] = 0
    workspace.edge_probability[policy, member, edge] += probability


@expanded
def _find_member(problem: Problem, task: Any, successor: int) -> int:
    """Return a successor's number among the members of the task, or NO_INDEX."""
    state_rank = problem.schedule.state_rank
    rank = state_rank[successor] if successor < len(state_rank) else NO_INDEX
    return signed(rank - task.start) if task.start <= rank < task.stop else NO_INDEX


@inner
def add_all_edges(problem: Problem, task: Any, member: int, workspace: Workspace) -> None:
    """List every edge that some policy gives a member. New ones have the probability 0."""
    transitions = problem.transitions
    state = signed(problem.schedule.states[task.start + member])
    line = get_line(transitions, state)
    setup = get_setup(transitions, state)
    for outcome in range(setup.first_regular):
        afterstate = find_afterstate(transitions, line, setup, outcome)
        target = _find_member(
            problem, task, find_successor(transitions, setup, outcome, afterstate)
        )
        if target != NO_INDEX:
            column_map = signed(transitions.successor_map[afterstate])
            _add_edge(workspace, signed(PLAYER), member, target, column_map, 0.0)


@inner
def build_equation(
    problem: Problem,
    task: Any,
    policy: int,
    member: int,
    outcomes: Ints,
    probabilities: Floats,
    start: int,
    stop: int,
    workspace: Workspace,
) -> bool:
    """Set a member's equation from the entries `start:stop` of a sparse outcome distribution.

    Returns whether it differs from the previous equation by more than rounding.
    """
    transitions = problem.transitions
    schedule = problem.schedule
    line = get_line(transitions, schedule.states[task.start + member])
    setup = get_setup(transitions, schedule.states[task.start + member])
    reward = workspace.new_reward
    for column in range(len(reward)):
        reward[column] = 0
    for edge in range(workspace.edge_count[member]):
        workspace.edge_probability[policy, member, edge] = 0
    exit_probability = probability_sum = 0.0
    for entry in range(np.uint64(start), np.uint64(stop)):
        probability = probabilities[entry]
        if not probability:
            continue
        probability_sum += probability
        outcome = signed(outcomes[entry])
        afterstate = np.uint64(find_afterstate(transitions, line, setup, outcome))
        column_map = signed(transitions.successor_map[afterstate])
        successor = signed(transitions.successor[afterstate])
        guess = NO_INDEX
        if outcome < setup.first_regular:
            successor = find_successor(transitions, setup, outcome, signed(afterstate))
            guess = find_guess(problem, successor, task.sublevel)
            target = _find_member(problem, task, successor)
            if target != NO_INDEX:
                _add_edge(workspace, policy, member, target, column_map, probability)
                continue
        exit_probability += probability
        for column in range(np.uint64(len(reward))):
            mapped_column = transitions.column_maps[column_map, column]
            reward[column] += probability * read_value(problem, successor, guess, mapped_column)

    # Over hundreds of throws, rounding moves the sum of the probabilities away from 1.
    scale = 1 / probability_sum
    exit_probability *= scale
    for edge in range(workspace.edge_count[member]):
        workspace.edge_probability[policy, member, edge] *= scale
    has_changed = abs(exit_probability - workspace.exit_probability[policy, member]) > _ROUNDING
    workspace.exit_probability[policy, member] = exit_probability
    for column in range(len(reward)):
        reward[column] = problem.turn_reward + scale * reward[column]
        change = abs(reward[column] - workspace.reward[policy, member, column])
        has_changed |= change > _ROUNDING * abs(reward[column])
        workspace.reward[policy, member, column] = reward[column]
    return bool(has_changed)


@inner
def build_secant_equation(
    problem: Problem, task: Any, member: int, turn_value: float, workspace: Workspace
) -> None:
    """Set the mover's equation of a member with at most one edge, from its optimal turn's value.

    That value is convex and piecewise linear in the value of the edge's target, and its slope is
    the edge's probability. The secant through the last two sweeps estimates that slope, which saves
    the forward pass. In a zero-sum game the other column is the complement.
    """
    state = signed(problem.schedule.states[task.start + member])
    column = get_line(problem.transitions, state).mover_column
    probability = edge_value = 0.0
    if workspace.edge_count[member]:
        target = problem.schedule.states[task.start + workspace.edge_target[member, 0]]
        mapped_column = problem.transitions.column_maps[workspace.edge_map[member, 0], column]
        edge_value = problem.values[target, mapped_column]
        probability = workspace.edge_probability[PLAYER, member, 0]
        step = edge_value - workspace.last_point[member, 0]
        if abs(step) > _MIN_SECANT_STEP:  # It is NaN before the second sweep.
            probability = (turn_value - workspace.last_point[member, 1]) / step
        probability = min(max(probability, 0.0), _MAX_SECANT_SLOPE)
        workspace.edge_probability[PLAYER, member, 0] = probability
        workspace.last_point[member, 0] = edge_value
        workspace.last_point[member, 1] = turn_value
    reward = turn_value - probability * edge_value
    workspace.exit_probability[PLAYER, member] = 1 - probability
    workspace.reward[PLAYER, member, column] = reward
    if problem.is_zero_sum:
        workspace.reward[PLAYER, member, 1 - column] = 1 - probability - reward
        problem.slopes[state] = probability


@inner
def solve_equations(
    problem: Problem, task: Any, first_member: int, stop_member: int, workspace: Workspace
) -> float:
    """Solve the equations of a component's members, write the values, and return the residual.

    Each unknown's likeliest edge is followed until the path closes, and that cycle is solved
    exactly. Where no member has a second edge, that is the whole solution. Otherwise the other
    edges read the latest values, and this is repeated from 0 until no value changes by more than
    1e-17 * max(1, |value|), or 20,000 times.

    Exit probabilities are summed, since 1 - P(edge) would lose their digits.
    """
    transitions = problem.transitions
    states = problem.schedule.states
    values = problem.values
    column_count = values.shape[1]
    is_exact = True
    for member in range(first_member, stop_member):
        is_exact &= workspace.edge_count[member] <= 1
    for member in range(first_member, first_member if is_exact else stop_member):
        for column in range(column_count):
            values[states[task.start + member], column] = 0

    residual = 0.0
    for _ in range(_MAX_ITERATIONS):
        residual = 0.0
        for member in range(first_member, stop_member):
            for column in range(column_count):
                workspace.path_depth[member, column] = _UNVISITED
        for first_unknown in range(first_member * column_count, stop_member * column_count):
            member = signed(np.uint32(first_unknown) // np.uint32(column_count))
            column = first_unknown - member * column_count
            depth = 0
            while column != NO_COLUMN and workspace.path_depth[member, column] == _UNVISITED:
                workspace.path_depth[member, column] = depth
                workspace.path_nodes[depth, 0] = member
                workspace.path_nodes[depth, 1] = column
                line = transitions.lines[transitions.state_line[states[task.start + member]]]
                policy = get_column_policy(problem, line.mover_column, column)
                reward = workspace.reward[policy, member, column]
                if column == problem.bound_column:
                    reward = max(
                        workspace.reward[PLAYER, member, column],
                        workspace.reward[problem.opponent, member, column],
                    )
                exit_probability = workspace.exit_probability[policy, member]
                probabilities = workspace.edge_probability
                likeliest = 0
                for edge in range(1, workspace.edge_count[member]):
                    if (
                        probabilities[policy, member, edge]
                        > probabilities[policy, member, likeliest]
                    ):
                        likeliest = edge
                next_member = member
                next_column = NO_COLUMN
                next_probability = 0.0
                for edge in range(workspace.edge_count[member]):
                    probability = probabilities[policy, member, edge]
                    target = signed(workspace.edge_target[member, edge])
                    mapped_column = transitions.column_maps[
                        workspace.edge_map[member, edge], column
                    ]
                    if edge == likeliest:
                        next_member = target
                        next_column = signed(mapped_column)
                        next_probability = probability
                    else:
                        exit_probability += probability
                        successor = states[task.start + target]
                        reward += probability * read_value(
                            problem, successor, NO_INDEX, mapped_column
                        )
                workspace.path_terms[depth, 0] = reward
                workspace.path_terms[depth, 1] = next_probability
                workspace.path_terms[depth, 2] = exit_probability
                depth += 1
                member = next_member
                column = next_column

            value = 0.0
            if column != NO_COLUMN and workspace.path_depth[member, column] == _SOLVED:
                value = values[states[task.start + member], column]
            elif column != NO_COLUMN:
                exit_probability = 0.0
                for index in range(depth - 1, workspace.path_depth[member, column] - 1, -1):
                    probability = workspace.path_terms[index, 1]
                    value = workspace.path_terms[index, 0] + probability * value
                    exit_probability = (
                        workspace.path_terms[index, 2] + probability * exit_probability
                    )
                value = value / exit_probability if exit_probability else problem.endless_value
            for index in range(depth - 1, -1, -1):
                value = workspace.path_terms[index, 0] + workspace.path_terms[index, 1] * value
                member = signed(workspace.path_nodes[index, 0])
                column = signed(workspace.path_nodes[index, 1])
                state = states[task.start + member]
                residual = max(residual, abs(value - values[state, column]) / max(1.0, abs(value)))
                values[state, column] = value
                workspace.path_depth[member, column] = _SOLVED
        if is_exact or residual <= _TOLERANCE:
            return 0.0
    return residual
