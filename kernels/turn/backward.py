"""The backward kernel: dynamic programming over one turn, from the highest total down.

With terminal values B(t, s) for banking the total t in the turn state s, it solves

    V(t, s) = max(B(t, s), R(t, s))
    R(t, s) = max over throws of  sum over rolls of  P(roll) * max over moves of  V(t + gain, s')

where a move that ends the turn has its outcome's terminal value in place of V. A fixed stopping
rule with the roll probability p has V = p R + (1 - p) B instead. Ties between stopping and rolling
go to stopping, and other ties to the first throw or move.

A row is solved in one pass, unless it depends on itself: at the horizon, or where moves without
gain form a cycle. Value iteration then runs from a lower bound, until no value rises by more than
1e-19 of the range of the terminal values.

`kernels.turn.model` gives the shapes of the arrays.
"""

from typing import Any

import numpy as np

from dicesearch.kernels.arrays import Floats, signed
from dicesearch.kernels.jit import expanded, inner
from dicesearch.kernels.simd import above, choose, fma, load, maximum, splat, store, unless_above
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    MAX_TOTAL_ROW,
    MIN_BANK_ROW,
    OUTCOME_KIND_COUNT,
    STOP_TOTAL_ROW,
    TIE_TOLERANCE,
    ReducedTurnModel,
    TurnBatch,
    TurnGraph,
    TurnTable,
    Width,
)

MAX_ROW_ITERATIONS = 1_000_000
NEGLIGIBLE = 1e-19
MONOTONICITY_TOLERANCE = 2e-15
"""A terminal value that is lower than its predecessor by no more than this is rounding noise."""
_FORBIDDEN_VALUE = -1e300
_NEVER = 2**62


@expanded
def get_best_move_value(
    model: ReducedTurnModel, values: Floats, row: int, roll: int, width: Width
) -> Any:
    """Return the value of the best move of a roll. `row` is total * column_count."""
    first_move = signed(model.move_offsets[roll])
    targets = model.move_target
    best = load(values, (row + targets[np.uint64(first_move)]) * len(width), width)
    for move in range(first_move + 1, model.move_offsets[roll + 1]):
        best = maximum(load(values, (row + targets[np.uint64(move)]) * len(width), width), best)
    return best


@expanded
def compute_expected_value(
    model: ReducedTurnModel, values: Floats, row: int, throw: int, stop_roll: int, width: Width
) -> Any:
    """Return the sum of P(roll) * best move value, over a throw's rolls before `stop_roll`."""
    expected = splat(0.0, width)
    probability = model.roll_probability
    first_roll = model.roll_offsets[throw]
    first_choice_roll = model.first_choice_roll[throw]
    move_shift = np.uint64(model.move_offsets[first_roll] - first_roll)
    for roll in range(first_roll, first_choice_roll):
        value = load(values, (row + model.move_target[move_shift + roll]) * len(width), width)
        expected = fma(splat(probability[roll], width), value, expected)
    for roll in range(first_choice_roll, stop_roll):
        value = get_best_move_value(model, values, row, roll, width)
        expected = fma(splat(probability[roll], width), value, expected)
    return expected


@expanded
def get_tie_margin(value: Any, width: Width) -> Any:
    """Return by how much another value may differ from `value` and count as equal."""
    return splat(TIE_TOLERANCE, width) * maximum(value, splat(0.0, width) - value)


@inner
def find_best_throw(
    model: ReducedTurnModel, table: TurnTable, total: int, state: int, width: Width
) -> tuple[Any, Any]:
    """Return R(total, state) of a solved turn, and the index of the best throw within `state`."""
    row = total * model.column_count
    variant = table.variants[total]
    first_throw = signed(model.throw_offsets[variant, state])
    best_value = best_index = splat(0.0, width)
    for throw in range(first_throw, signed(model.throw_offsets[variant, state + 1])):
        stop_roll = model.roll_offsets[throw + 1]
        value = compute_expected_value(model, table.values, row, throw, stop_roll, width)
        is_better = above(value, best_value + get_tie_margin(best_value, width))
        if throw == first_throw:
            is_better = -1
        best_value = choose(is_better, value, best_value)
        best_index = choose(is_better, splat(float(throw - first_throw), width), best_index)
    return best_value, best_index


@inner
def _solve_self_loop(
    model: ReducedTurnModel,
    values: Floats,
    row: int,
    throw: int,
    roll_probability: Any,
    stop_value: Any,
    width: Width,
) -> Any:
    """Solve V = p R(V) + (1 - p) B by Newton's method, for a throw that can return to its node.

    In `values`, the node itself must have _FORBIDDEN_VALUE.
    """
    one = splat(1.0, width)
    first_roll = model.first_repeat_roll[throw]
    stop_roll = model.roll_offsets[throw + 1]
    certain_part = compute_expected_value(model, values, row, throw, first_roll, width)
    value = splat(_FORBIDDEN_VALUE / 2, width)
    previous_exit = splat(-1.0, width)
    for _ in range(stop_roll - first_roll + 3):
        reward = certain_part
        exit_probability = one
        for roll in range(first_roll, stop_roll):
            best = get_best_move_value(model, values, row, roll, width)
            probability = splat(model.roll_probability[roll], width)
            repeats = above(value, best)
            reward = choose(repeats, reward, fma(probability, best, reward))
            exit_probability = choose(repeats, exit_probability - probability, exit_probability)
        reward = roll_probability * reward + (one - roll_probability) * stop_value
        exit_probability = one - roll_probability + roll_probability * exit_probability
        value = choose(
            above(splat(1e-15, width), exit_probability), value, reward / exit_probability
        )
        if not above(exit_probability, previous_exit) | above(previous_exit, exit_probability):
            break
        previous_exit = exit_probability
    return value


@expanded
def get_roll_probability(
    batch: TurnBatch, stopping_rule: Floats, total: int, state: int, width: Width
) -> Any:
    """Return `stopping_rule[total, state]` in the lanes that are below their `stop_total`."""
    probability = stopping_rule[total, state] if total < len(stopping_rule) else 0.0
    stop_total = load(batch.limits, STOP_TOTAL_ROW * len(width), width)
    return unless_above(splat(total + 0.5, width), stop_total, splat(probability, width))


@expanded
def get_limit_masks(batch: TurnBatch, total: int, width: Width) -> tuple[int, int]:
    """Return the lanes in which `total` is below `min_bank`, and those above `max_total`."""
    totals = splat(float(total), width)
    is_below = above(load(batch.limits, MIN_BANK_ROW * len(width), width), totals)
    is_above = above(totals, load(batch.limits, MAX_TOTAL_ROW * len(width), width))
    return is_below, is_above


@inner
def copy_boundary_row(
    model: ReducedTurnModel, values: Floats, horizon: int, last_row: int, width: Width
) -> None:
    """Copy the row `horizon` to the rows above it, up to `last_row`."""
    row_size = model.column_count * len(width)
    for index in range(horizon * row_size, last_row * row_size, len(width)):
        store(values, index + row_size, load(values, index, width))


@inner
def _find_value_range(
    graph: TurnGraph, batch: TurnBatch, width: Width
) -> tuple[Any, Any, Any, int]:
    """Return the lowest and the highest terminal value, the highest value of a loss, and the total
    from which terminal values do not decrease."""
    zero = splat(0.0, width)
    max_loss = max_value = load(batch.terminal_values, 0, width)
    negated_min = zero - max_value
    previous = splat(_FORBIDDEN_VALUE, width)
    monotone_total = 0
    for outcome in range(graph.outcome_offsets[batch.horizon + 1]):
        value = load(batch.terminal_values, outcome * len(width), width)
        max_value = maximum(max_value, value)
        negated_min = maximum(negated_min, zero - value)
        if outcome < graph.outcome_offsets[0]:
            max_loss = max_value
            continue
        if above(previous, value + splat(MONOTONICITY_TOLERANCE, width)):
            monotone_total = signed(graph.outcome_total[outcome])
        previous = value
    return zero - negated_min, max_value, max_loss, monotone_total


@inner
def _find_stop_total(
    graph: TurnGraph, batch: TurnBatch, stop_total: int, sufficient_value: Any, width: Width
) -> int:
    """Lower `stop_total` past all outcomes that bank at least `sufficient_value`."""
    for outcome in range(graph.outcome_offsets[stop_total] - 1, graph.outcome_offsets[0] - 1, -1):
        total = signed(graph.outcome_total[outcome])
        value = load(batch.terminal_values, outcome * len(width), width)
        if above(sufficient_value, value) & ~get_limit_masks(batch, total, width)[1]:
            return total + 1
    return 0


@inner
def solve_turn(
    graph: TurnGraph, batch: TurnBatch, stopping_rule: Floats, table: TurnTable, width: Width
) -> int:
    """Fill in `table`, and return a total from which the player stops wherever that is allowed.

    `stopping_rule[total, turn_state]` is a fixed probability of rolling again, which is 0 past its
    last row. If it has no columns, the player stops optimally. Throws and moves are always optimal.
    `find_best_throw` then gives the value of opening the turn in any node.
    """
    model = graph.model
    lane_count = len(width)
    values = table.values
    horizon = batch.horizon
    is_fixed = stopping_rule.shape[1] > 0
    one = splat(1.0, width)
    baseline = load(batch.terminal_values, 0, width)
    min_value, max_value, max_loss, monotone_total = _find_value_range(graph, batch, width)

    max_min_bank = stop_total = 0
    min_max_total = _NEVER
    for lane in range(lane_count):
        max_min_bank = max(max_min_bank, signed(batch.limits[MIN_BANK_ROW * lane_count + lane]))
        min_max_total = min(min_max_total, signed(batch.limits[MAX_TOTAL_ROW * lane_count + lane]))
        stop_total = max(stop_total, signed(batch.limits[STOP_TOTAL_ROW * lane_count + lane]))
    stop_total = min(stop_total, horizon + 1)
    if is_fixed:
        stop_total = min(stop_total, len(stopping_rule))
    else:
        # From this value on, even the best outcome cannot repay the risk of one more throw.
        risk = splat(model.min_stoppable_loss_probability, width)
        sufficient_value = max_value - risk * (max_value - max_loss)
        stop_total = _find_stop_total(graph, batch, stop_total, sufficient_value, width)
    stop_total = max(stop_total, max_min_bank)
    if min_max_total < horizon or model.column_count > model.state_count + OUTCOME_KIND_COUNT:
        monotone_total = _NEVER
    elif monotone_total:
        monotone_total = max(monotone_total, max_min_bank)

    last_throw_total = horizon if model.has_forced_states else min(stop_total - 1, horizon)
    last_row = max(last_throw_total, min(batch.last_start_total, horizon)) + model.max_gain
    # A spare row holds an upper bound on R(total, state) for the current and all lower totals.
    bounds_row = (last_row + 1) * model.column_count
    tolerance = (max_value - min_value) * splat(NEGLIGIBLE, width)
    last_variant = len(model.throw_offsets) - 1
    first_total = min(last_row, horizon)

    for total in range(first_total, -1, -1):
        row = total * model.column_count
        for index in range(graph.terminal_offsets[total], graph.terminal_offsets[total + 1]):
            value = load(batch.terminal_values, graph.terminal_outcome[index] * lane_count, width)
            store(values, (row + graph.terminal_column[index]) * lane_count, value - baseline)
        if total == first_total or total == monotone_total - 1:
            for state in range(model.stoppable_count):
                risk = splat(model.min_loss_probability[state], width)
                bound = max_value - baseline - risk * (max_value - max_loss)
                store(values, (bounds_row + state) * lane_count, bound)
        is_monotone = monotone_total <= total < horizon
        variant = np.uint64(last_variant - is_fixed if is_monotone else ALL_MOVES)
        table.variants[np.uint64(total)] = variant
        must_roll = must_stop = 0
        if total < max_min_bank or total > min_max_total:
            must_roll, must_stop = get_limit_masks(batch, total, width)
        first_node = graph.node_ranges[total, 0]
        stop_node = graph.node_ranges[total, 1]
        is_iterated = total <= last_throw_total and (total == horizon or model.has_cycles)
        if is_iterated:
            for node in range(first_node, stop_node):
                store(values, (row + graph.node_state[node]) * lane_count, min_value - baseline)

        for _ in range(MAX_ROW_ITERATIONS):
            if is_iterated and total == horizon:
                copy_boundary_row(model, values, horizon, last_row, width)
            has_risen = 0
            for node in range(first_node, stop_node):
                state = graph.node_state[node]
                index = (row + state) * lane_count
                bank_index = (row + model.outcome_column[state] + BANK_COLUMN) * lane_count
                value = stop_value = load(values, bank_index, width)
                is_forced = must_roll if state < model.stoppable_count else -1
                may_roll = 0
                if total < stop_total and state < model.stoppable_count:
                    if is_fixed:
                        may_roll = total < len(stopping_rule) and stopping_rule[total, state] > 0
                    else:
                        bound = load(values, (bounds_row + state) * lane_count, width)
                        may_roll = above(bound, stop_value)
                previous = load(values, index, width) if is_iterated else value
                if is_forced or may_roll:
                    probability = one
                    if is_fixed and state < model.stoppable_count:
                        probability = get_roll_probability(
                            batch, stopping_rule, total, signed(state), width
                        )
                        probability = choose(is_forced, one, probability)
                    roll_value = _compute_roll_value(
                        model, values, row, variant, state, is_fixed, probability, stop_value, width
                    )
                    if is_fixed:
                        value = roll_value
                    else:
                        value = maximum(roll_value, stop_value)
                        if is_forced:
                            value = choose(is_forced, roll_value, value)
                        if is_monotone and not is_iterated:
                            store(values, (bounds_row + state) * lane_count, roll_value)
                    if model.last_variant[state] < last_variant and (
                        is_fixed or is_forced or above(roll_value, stop_value)
                    ):
                        last_variant = signed(model.last_variant[state])
                    if must_stop:
                        value = choose(must_stop, stop_value, value)
                if is_iterated:
                    has_risen |= above(value, previous + tolerance)
                store(values, index, value)
            if not has_risen:
                break
        if total == horizon:
            copy_boundary_row(model, values, horizon, last_row, width)
    return stop_total


@expanded
def _compute_roll_value(
    model: ReducedTurnModel,
    values: Floats,
    row: int,
    variant: Any,
    state: int,
    is_fixed: bool,
    probability: Any,
    stop_value: Any,
    width: Width,
) -> Any:
    """Return p R + (1 - p) B for the best throw of a node, where p is 1 unless `is_fixed`."""
    best = splat(_FORBIDDEN_VALUE, width)
    for throw in range(
        model.throw_offsets[variant, state], model.throw_offsets[variant, state + 1]
    ):
        stop_roll = model.roll_offsets[throw + 1]
        if model.first_repeat_roll[throw] < stop_roll:
            store(values, (row + state) * len(width), splat(_FORBIDDEN_VALUE, width))
            value = _solve_self_loop(model, values, row, throw, probability, stop_value, width)
        else:
            value = compute_expected_value(model, values, row, throw, stop_roll, width)
            if is_fixed:
                value = probability * value + (splat(1.0, width) - probability) * stop_value
        best = maximum(value, best)
    return best
