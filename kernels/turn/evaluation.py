"""Policy evaluation within a turn: the value of a solved policy under other terminal values.

It is the backward recursion of `kernels.turn.backward`, with every maximum replaced by the choice
that the solved table makes. One pass values the turn from all nodes, which a forward pass cannot.
Rows that depend on themselves are iterated from 0, until no value changes by more than 1e-17.
"""

from typing import Any

from dicesearch.kernels.arrays import Floats, signed
from dicesearch.kernels.jit import inner
from dicesearch.kernels.simd import above, choose, fma, load, maximum, splat, store
from dicesearch.kernels.turn.backward import (
    MAX_ROW_ITERATIONS,
    copy_boundary_row,
    find_best_throw,
    get_best_move_value,
    get_limit_masks,
    get_tie_margin,
)
from dicesearch.kernels.turn.model import (
    BANK_COLUMN,
    ReducedTurnModel,
    TurnBatch,
    TurnGraph,
    TurnTable,
    Width,
)

_TOLERANCE = 1e-17


@inner
def evaluate_throw(
    model: ReducedTurnModel, policy: TurnTable, values: Floats, total: int, state: int, width: Width
) -> Any:
    """Return the mean of `values` after the throw and the moves that `policy` chooses in a node."""
    lane_count = len(width)
    row = total * model.column_count
    first_throw = signed(model.throw_offsets[policy.variants[total], state])
    throw_count = signed(model.throw_offsets[policy.variants[total], state + 1]) - first_throw
    result = chosen = splat(0.0, width)
    if throw_count > 1:
        chosen = find_best_throw(model, policy, total, state, width)[1]
    for throw in range(first_throw, first_throw + throw_count):
        is_reached = above(chosen, splat(throw - first_throw - 0.5, width))
        if not is_reached:
            break
        expected = splat(0.0, width)
        for roll in range(model.roll_offsets[throw], model.roll_offsets[throw + 1]):
            first_move = signed(model.move_offsets[roll])
            last_move = signed(model.move_offsets[roll + 1]) - 1
            taken = load(values, (row + model.move_target[last_move]) * lane_count, width)
            if last_move > first_move:
                threshold = get_best_move_value(model, policy.values, row, roll, width)
                threshold -= get_tie_margin(threshold, width)
                for move in range(last_move - 1, first_move - 1, -1):
                    index = (row + model.move_target[move]) * lane_count
                    is_worse = above(threshold, load(policy.values, index, width))
                    taken = choose(is_worse, taken, load(values, index, width))
            expected = fma(splat(model.roll_probability[roll], width), taken, expected)
        result = choose(is_reached, expected, result)
    return result


@inner
def evaluate_turn(
    graph: TurnGraph, batch: TurnBatch, policy: TurnTable, values: Floats, width: Width
) -> None:
    """Fill in `values[total, column, lane]` for the terminal values of `batch`.

    `policy` must have been solved with optimal stopping, for all totals up to the horizon.
    """
    model = graph.model
    lane_count = len(width)
    horizon = batch.horizon
    for total in range(horizon, -1, -1):
        row = total * model.column_count
        for terminal in range(graph.terminal_offsets[total], graph.terminal_offsets[total + 1]):
            value = load(
                batch.terminal_values, graph.terminal_outcome[terminal] * lane_count, width
            )
            store(values, (row + graph.terminal_column[terminal]) * lane_count, value)
        must_roll, must_stop = get_limit_masks(batch, total, width)
        nodes = range(graph.node_ranges[total, 0], graph.node_ranges[total, 1])
        for node in nodes:
            store(values, (row + graph.node_state[node]) * lane_count, splat(0.0, width))
        for _ in range(MAX_ROW_ITERATIONS):
            if total == horizon:
                copy_boundary_row(model, values, horizon, horizon + model.max_gain, width)
            has_changed = 0
            for node in nodes:
                state = signed(graph.node_state[node])
                index = (row + state) * lane_count
                bank_index = (row + model.outcome_column[state] + BANK_COLUMN) * lane_count
                rolls = must_roll if state < model.stoppable_count else -1
                stop_value = load(policy.values, bank_index, width)
                rolls = (rolls | above(load(policy.values, index, width), stop_value)) & ~must_stop
                value = load(values, bank_index, width)
                if rolls:
                    roll_value = evaluate_throw(model, policy, values, total, state, width)
                    value = choose(rolls, roll_value, value)
                if total == horizon or model.has_cycles or model.has_self_loops:
                    change = value - load(values, index, width)
                    change = maximum(change, splat(0.0, width) - change)
                    has_changed |= above(change, splat(_TOLERANCE, width))
                store(values, index, value)
            if not has_changed:
                break
