"""Reads the successors of a state's outcomes, and their values.

`kernels.game.model` defines the terms and gives the shapes.
"""

from typing import Any

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.atomics import load_atomic, store_atomic
from dicesearch.kernels.bundles import get_item
from dicesearch.kernels.game.model import (
    NO_COLUMN,
    NO_INDEX,
    OPTIMAL,
    Problem,
    SeatPolicy,
    Transitions,
    Workspace,
)
from dicesearch.kernels.jit import expanded, inner, kernel
from dicesearch.kernels.simd import above, choose, gather, load, splat, store
from dicesearch.kernels.turn.backward import MONOTONICITY_TOLERANCE
from dicesearch.kernels.turn.model import (
    MAX_TOTAL_ROW,
    MIN_BANK_ROW,
    STOP_TOTAL_ROW,
    TurnGraph,
    Width,
)


@expanded
def get_line(transitions: Transitions, state: int) -> Any:
    """Return the LINE record of a state."""
    return transitions.lines[np.uint32(transitions.state_line[np.uint64(state)])]


@expanded
def get_setup(transitions: Transitions, state: int) -> Any:
    """Return the SETUP record of a state."""
    return transitions.setups[np.uint32(transitions.state_setup[np.uint64(state)])]


@expanded
def find_afterstate(transitions: Transitions, line: Any, setup: Any, outcome: int) -> int:
    """Return the afterstate of an outcome."""
    step = transitions.steps[np.uint64(setup.first_step + outcome)]
    score_index = min(setup.score_index + step.gain, line.row_length - 1)
    return line.first_afterstate + step.row * line.row_length + score_index


@expanded
def find_successor(transitions: Transitions, setup: Any, outcome: int, afterstate: int) -> int:
    """Return the index of an outcome's successor, which is an offer if the outcome leaves one."""
    successor = signed(transitions.successor[np.uint64(afterstate)])
    step = transitions.steps[np.uint64(setup.first_step + outcome)]
    if step.offer_kind == NO_INDEX or not transitions.offer_total_count[successor]:
        return successor
    total = min(step.offer_total, transitions.offer_total_count[successor] - 1)
    return (
        transitions.first_offer[successor] + total * transitions.offer_kind_count + step.offer_kind
    )


@expanded
def find_guess(problem: Problem, successor: int, sublevel: int) -> int:
    """Return the guess that `sublevel` reads in place of a successor's value, or NO_INDEX."""
    schedule = problem.schedule
    guess = signed(schedule.guess_index[successor]) if len(schedule.guess_index) else NO_INDEX
    return guess if guess != NO_INDEX and schedule.guess_sublevel[guess] > sublevel else NO_INDEX


@expanded
def read_value(problem: Problem, successor: int, guess: int, column: int) -> float:
    """Return one column of a successor's values, or of its `guess`."""
    if column == NO_COLUMN:
        return 0.0
    if guess == NO_INDEX:
        return float(problem.values[np.uint64(successor), np.uint64(column)])
    anchor = problem.schedule.guess_anchor[guess]
    anchor_value = 0.0 if anchor == NO_INDEX else problem.values[anchor, column]
    return float(problem.guesses[guess, column] + anchor_value)


@expanded
def read_reference_value(
    transitions: Transitions, policy: SeatPolicy, line: Any, setup: Any, outcome: int
) -> float:
    """Return the value of an outcome to a GREEDY mover."""
    afterstate = find_afterstate(transitions, line, setup, outcome)
    successor = find_successor(transitions, setup, outcome, afterstate)
    if successor != transitions.successor[afterstate]:
        return float(policy.offer_values[successor])
    return float(policy.afterstate_values[afterstate])


@inner
def gather_column(
    problem: Problem,
    sublevel: int,
    state: int,
    column: int,
    outcome_count: int,
    destination: Floats,
    lane: int,
    width: Width,
) -> None:
    """Fill in one lane of `destination[outcome, lane]` with a column of the successors' values."""
    transitions = problem.transitions
    line = get_line(transitions, state)
    setup = get_setup(transitions, state)
    for outcome in range(outcome_count):
        afterstate = find_afterstate(transitions, line, setup, outcome)
        successor = find_successor(transitions, setup, outcome, afterstate)
        guess = find_guess(problem, successor, sublevel)
        mapped_column = transitions.column_maps[transitions.successor_map[afterstate], column]
        value = read_value(problem, successor, guess, mapped_column)
        destination[np.uint64(outcome * len(width) + lane)] = value


@inner
def _scan_row(
    problem: Problem, policy: SeatPolicy, line: Any, graph_index: int, row: int, start: int
) -> None:
    """Extend the scan of one of a line's rows down to the index `start`. It caches the mover's
    values v, and their stop bounds. Threads that scan the same row write the same numbers.

    Where v does not decrease any more, stopping is optimal from an afterstate on if a loss is worth
    so little that even the row's last value cannot repay its risk. It is also optimal if one more
    throw never beats stopping, since then no number of throws does.
    """
    transitions = problem.transitions
    values = policy.afterstate_values
    odds = transitions.gain_odds
    risk = get_item(transitions.graphs, graph_index).model.min_stoppable_loss_probability
    first = line.first_afterstate + row * line.row_length
    last = first + line.row_length - 1
    unscanned_count = line.row_length - load_atomic(policy.scanned_count, line.first_row + row)
    for afterstate in range(first + unscanned_count - 1, first + start - 1, -1):
        if policy.kind == OPTIMAL:
            successor = signed(transitions.successor[afterstate])
            column = transitions.column_maps[
                transitions.successor_map[afterstate], line.mover_column
            ]
            values[afterstate] = read_value(problem, successor, NO_INDEX, signed(column))
        value = bound = values[afterstate]
        if value < values[last]:
            bound = values[last] - (values[last] - value) / risk
        throw_bound = value if odds.shape[1] else bound
        for throw in range(odds.shape[1]):
            expected_rise = 0.0
            for gain in range(1, odds.shape[2]):
                rise = values[np.uint64(min(afterstate + gain, last))] - value
                expected_rise += odds[graph_index, throw, np.uint64(gain)] * rise
            throw_bound = min(throw_bound, value - expected_rise)
        bound = max(bound, throw_bound)
        if afterstate < last:
            bound = min(bound, policy.stop_bounds[afterstate + 1])
            if value > values[afterstate + 1] + MONOTONICITY_TOLERANCE:
                bound = -np.inf
        policy.stop_bounds[afterstate] = bound
    if start < unscanned_count:
        store_atomic(policy.scanned_count, line.first_row + row, line.row_length - start)


@expanded
def get_block_horizon(
    problem: Problem, graph: TurnGraph, task: Any, workspace: Workspace, width: Width
) -> int:
    """Return a total from which the terminal values of all `lane_members` are constant."""
    horizon = 0 if len(problem.state_horizon) else graph.horizon
    for lane in range(len(width) if len(problem.state_horizon) else 0):
        state = problem.schedule.states[task.start + workspace.lane_members[lane]]
        horizon = max(horizon, problem.state_horizon[state])
    return horizon


@inner
def gather_terminal_values(
    problem: Problem,
    policy: SeatPolicy,
    graph: TurnGraph,
    task: Any,
    may_truncate: bool,
    workspace: Workspace,
    width: Width,
) -> int:
    """Fill in the terminal values that `policy` maximizes and the limits, for the `lane_members`.

    Returns the horizon up to which they are filled. With `may_truncate`, it ends just past a total
    from which stopping is optimal.
    """
    transitions = problem.transitions
    lane_count = len(width)
    terminal_values = workspace.terminal_values
    states = problem.schedule.states
    horizon = get_block_horizon(problem, graph, task, workspace, width)
    first_regular = stop_total = 0
    for lane in range(lane_count):
        state = signed(states[task.start + workspace.lane_members[lane]])
        setup = get_setup(transitions, state)
        first_regular = max(first_regular, setup.first_regular)
        stop_total = max(stop_total, setup.min_bank)
        workspace.limits[MIN_BANK_ROW * lane_count + lane] = setup.min_bank
        workspace.limits[MAX_TOTAL_ROW * lane_count + lane] = setup.max_total
    first_regular = min(first_regular, graph.outcome_offsets[horizon + 1])
    has_regular = first_regular < graph.outcome_offsets[horizon + 1]
    first_total = signed(graph.outcome_total[first_regular]) if has_regular else horizon + 1
    stop_total = max(stop_total, first_total)

    for lane in range(lane_count):
        state = signed(states[task.start + workspace.lane_members[lane]])
        line = get_line(transitions, state)
        setup = get_setup(transitions, state)
        if policy.kind == OPTIMAL:
            column = signed(line.mover_column)
            sublevel = signed(task.sublevel)
            gather_column(
                problem, sublevel, state, column, first_regular, terminal_values, lane, width
            )
        else:
            for outcome in range(first_regular):
                value = read_reference_value(transitions, policy, line, setup, outcome)
                terminal_values[outcome * lane_count + lane] = value
        if not has_regular:
            continue
        row = transitions.steps[setup.first_step + first_regular].row
        first_afterstate = line.first_afterstate + row * line.row_length
        start = min(setup.score_index + first_total, line.row_length - 1)
        _scan_row(problem, policy, line, signed(setup.graph), signed(row), start)
        first_index = first_afterstate + setup.score_index
        last_index = first_afterstate + line.row_length - 1
        workspace.gather_indices[lane] = first_index
        workspace.gather_indices[lane_count + lane] = last_index

        max_loss = terminal_values[lane]
        for outcome in range(1, graph.outcome_offsets[0]):
            max_loss = max(max_loss, terminal_values[outcome * lane_count + lane])
        while stop_total <= horizon:
            index = np.uint64(min(first_index + stop_total, last_index))
            if policy.stop_bounds[index] >= max_loss:
                break
            stop_total += 1

    store(workspace.limits, STOP_TOTAL_ROW * lane_count, splat(float(stop_total), width))
    if may_truncate and not graph.model.has_forced_states:
        horizon = min(horizon, stop_total + graph.model.max_gain)
    first_indices = load(workspace.gather_indices, 0, width)
    last_indices = load(workspace.gather_indices, lane_count, width)
    shortest_distance = horizon
    for lane in range(lane_count):
        distance = workspace.gather_indices[lane_count + lane] - workspace.gather_indices[lane]
        shortest_distance = min(shortest_distance, distance)
    for outcome in range(first_regular, graph.outcome_offsets[horizon + 1]):
        total = signed(graph.outcome_total[np.uint64(outcome)])
        if total <= shortest_distance:
            values = gather(policy.afterstate_values, first_indices, total)
        else:
            indices = first_indices + splat(total, width)
            indices = choose(above(last_indices, indices), indices, last_indices)
            values = gather(policy.afterstate_values, indices, 0)
        store(terminal_values, outcome * lane_count, values)
    return horizon


@kernel
def list_dependencies(
    transitions: Transitions, states: Ints, state_level: Ints, edges: Ints
) -> int:
    """List the edges from `states` to states that are not of an earlier level, without repeats.

    A row of `edges` receives an index into `states`, the successor's state, the successor's index
    (which differs for an offer), and its column map. Returns the count of edges, or -1 if `edges`
    is too short.
    """
    count = 0
    for source in range(len(states)):
        line = get_line(transitions, states[source])
        setup = get_setup(transitions, states[source])
        first_edge = count
        for outcome in range(setup.first_regular):
            afterstate = find_afterstate(transitions, line, setup, outcome)
            target = transitions.successor[afterstate]
            if target >= len(state_level) or state_level[target] < state_level[states[source]]:
                continue
            successor = find_successor(transitions, setup, outcome, afterstate)
            column_map = transitions.successor_map[afterstate]
            is_new = True
            for edge in range(first_edge, count):
                is_new &= edges[edge, 2] != successor or edges[edge, 3] != column_map
            if is_new:
                if count == len(edges):
                    return -1
                edges[count, 0] = source
                edges[count, 1] = target
                edges[count, 2] = successor
                edges[count, 3] = column_map
                count += 1
    return count
