"""The turn kernels as Python calls them, for one turn at a time."""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.simd import splat, store
from dicesearch.kernels.turn.backward import compute_expected_value, find_best_throw, solve_turn
from dicesearch.kernels.turn.choices import ExplicitChoices
from dicesearch.kernels.turn.forward import (
    compute_outcome_distribution,
    start_chosen_throw,
    start_throw,
)
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    ReducedTurnModel,
    TurnBatch,
    TurnGraph,
    TurnTable,
)

ONE_LANE = (0,)


@kernel
def solve_single_turn(
    graph: TurnGraph, batch: TurnBatch, stopping_rule: Floats, table: TurnTable
) -> int:
    """Call `solve_turn` with one lane."""
    return solve_turn(graph, batch, stopping_rule, table, ONE_LANE)


@kernel
def compute_throw_values(
    model: ReducedTurnModel, values: Floats, total: int, state: int, throw_values: Floats
) -> None:
    """Fill in the value of each throw of a node, relative to outcome 0."""
    for index in range(len(throw_values)):
        throw = signed(model.throw_offsets[ALL_MOVES, state]) + index
        stop_roll = model.roll_offsets[throw + 1]
        row = total * model.column_count
        value = compute_expected_value(model, values, row, throw, stop_roll, ONE_LANE)
        store(throw_values, index, value)


@kernel
def compute_roll_values(
    model: ReducedTurnModel, table: TurnTable, totals: Ints, states: Ints, roll_values: Floats
) -> None:
    """Fill in R(total, state) for each node, relative to outcome 0."""
    for index in range(len(roll_values)):
        value = find_best_throw(model, table, totals[index], states[index], ONE_LANE)[0]
        store(roll_values, index, value)


@kernel
def compute_single_distributions(
    graph: TurnGraph,
    batch: TurnBatch,
    stopping_rule: Floats,
    table: TurnTable,
    starts: Ints,
    mass: Floats,
    distributions: Floats,
    occupancy: Floats,
    choices: ExplicitChoices | None,
) -> None:
    """Fill in `distributions[start, outcome]`, which must be 0, for each of the `starts`.

    A row of `starts` is a total, a turn state, and the index of the first throw or -1 for the best.
    With `choices`, that index is not read.
    """
    for index in range(len(starts)):
        total = min(starts[index, 0], batch.horizon)
        thrown = splat(1.0, ONE_LANE)
        state = starts[index, 1]
        if choices is None:
            start_throw(graph.model, table, mass, total, state, thrown, starts[index, 2], ONE_LANE)
        else:
            start_chosen_throw(graph.model, choices, mass, total, state, thrown, ONE_LANE)
        started = TurnBatch(batch.terminal_values, batch.limits, batch.horizon, total)
        distribution = distributions[index]
        compute_outcome_distribution(
            graph, started, stopping_rule, table, mass, distribution, occupancy, ONE_LANE, choices
        )


@kernel
def mark_reachable(
    model: ReducedTurnModel,
    openings: Ints,
    has_offers: bool,
    max_total: int,
    is_reached: np.ndarray,
) -> None:
    """Mark each [total, column] that moves lead to, after a throw from one of the `openings`.

    With `has_offers`, a turn can also begin in every node that allows stopping. The last row stands
    for all higher totals. No throw is made above `max_total`.
    """
    horizon = len(is_reached) - 1
    is_expanded = np.zeros(model.state_count, np.bool_)
    is_opening = np.zeros(model.state_count, np.bool_)
    for state in openings:
        is_opening[state] = True
    for total in range(min(horizon, max_total) + 1):
        for state in range(model.state_count):
            is_expanded[state] = False
        has_grown = True
        while has_grown:
            has_grown = False
            for rank in range(model.state_count + len(model.order) - 1, -1, -1):
                if rank >= len(model.order):
                    state = rank - len(model.order)
                    is_thrown = total == 0 and is_opening[state]
                    is_thrown |= has_offers and state < model.stoppable_count
                else:
                    state = signed(model.order[rank])
                    is_thrown = is_reached[total, state]
                if is_expanded[state] or not is_thrown:
                    continue
                is_expanded[state] = has_grown = True
                first_roll = model.roll_offsets[model.throw_offsets[ALL_MOVES, state]]
                stop_roll = model.roll_offsets[model.throw_offsets[ALL_MOVES, state + 1]]
                for move in range(model.move_offsets[first_roll], model.move_offsets[stop_roll]):
                    gain, column = divmod(signed(model.move_target[move]), model.column_count)
                    is_reached[min(total + gain, horizon), column] = True
