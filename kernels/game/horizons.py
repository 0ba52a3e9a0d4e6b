"""Finds the total from which a state's terminal values are constant, before the state is solved.

`kernels.game.model` defines the terms and gives the shapes.
"""

from typing import Any

from dicesearch.kernels.arrays import Ints, signed
from dicesearch.kernels.bundles import get_item
from dicesearch.kernels.game.model import GREEDY, NO_INDEX, Problem
from dicesearch.kernels.game.successors import (
    find_afterstate,
    find_successor,
    get_line,
    get_setup,
    read_reference_value,
    read_value,
)
from dicesearch.kernels.jit import inner, kernel

_TOLERANCE = 1e-15


@inner
def _are_equivalent(problem: Problem, line: Any, setup: Any, outcome: int, other: int) -> bool:
    """Whether two outcomes have the same successor, or known successors with equal values; and
    whether greedy players value them equally too."""
    transitions = problem.transitions
    afterstate = find_afterstate(transitions, line, setup, outcome)
    other_afterstate = find_afterstate(transitions, line, setup, other)
    successor = find_successor(transitions, setup, outcome, afterstate)
    other_successor = find_successor(transitions, setup, other, other_afterstate)
    first_state = min(transitions.successor[afterstate], transitions.successor[other_afterstate])
    if successor != other_successor and first_state < len(transitions.state_line):
        return False
    column_map = transitions.column_maps[transitions.successor_map[afterstate]]
    other_map = transitions.column_maps[transitions.successor_map[other_afterstate]]
    for column in range(len(column_map)):
        value = read_value(problem, successor, NO_INDEX, signed(column_map[column]))
        value -= read_value(problem, other_successor, NO_INDEX, signed(other_map[column]))
        if abs(value) > _TOLERANCE:
            return False
    for index in range(problem.opponent + 1):
        policy = get_item(problem.policies, index)
        if policy.kind == GREEDY:
            value = read_reference_value(transitions, policy, line, setup, outcome)
            value -= read_reference_value(transitions, policy, line, setup, other)
            if abs(value) > _TOLERANCE:
                return False
    return True


@kernel
def find_horizons(
    start: int, stop: int, problem: Problem, min_horizons: Ints, horizons: Ints
) -> None:
    """Fill in `horizons[state]` for a range of ranks. None is below its graph's `min_horizons`,
    from which all rows of that graph have the same outcomes."""
    for rank in range(start, stop):
        state = signed(problem.schedule.states[rank])
        line = get_line(problem.transitions, state)
        setup = get_setup(problem.transitions, state)
        graph = get_item(problem.transitions.graphs, setup.graph)
        offsets = graph.outcome_offsets
        min_horizon = max(min_horizons[setup.graph], setup.min_bank, 1)
        if setup.max_total < graph.horizon:
            min_horizon = max(min_horizon, setup.max_total + 1)
        horizon = graph.horizon
        is_constant = True
        while is_constant and horizon > min_horizon:
            for outcome in range(offsets[horizon - 1], offsets[horizon]):
                last = outcome - offsets[horizon - 1] + offsets[graph.horizon]
                is_constant = is_constant and _are_equivalent(problem, line, setup, outcome, last)
            if is_constant:
                horizon -= 1
        horizons[state] = horizon
