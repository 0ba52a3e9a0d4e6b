"""The forward kernel: the outcome distribution of a turn that `solve_turn` has solved.

With m(t, s) the probability mass that arrives in a node and p(t, s) the probability of rolling,

    m(t + gain, s') += m(t, s) * p(t, s) * P(roll)      for the chosen move of each roll
    P(bank t in s)  += m(t, s) * (1 - p(t, s))

from the lowest total up. Mass that passes the horizon returns to its row. A row that depends on
itself is repeated until less than 1e-19 is left in it.

`mass` has the shape of the value table. It must be 0 before the first `start_throw`, and is 0 again
after `compute_outcome_distribution`.
"""

from typing import Any

from dicesearch.kernels.arrays import Floats, signed
from dicesearch.kernels.jit import expanded, inner
from dicesearch.kernels.simd import above, choose, fma, load, splat, store, unless_above
from dicesearch.kernels.turn.backward import (
    MAX_ROW_ITERATIONS,
    NEGLIGIBLE,
    find_best_throw,
    get_best_move_value,
    get_limit_masks,
    get_roll_probability,
    get_tie_margin,
)
from dicesearch.kernels.turn.choices import (
    FIRST_ROLL_POSITION,
    THROW_POSITION,
    ExplicitChoices,
    get_choice,
)
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    ReducedTurnModel,
    TurnBatch,
    TurnGraph,
    TurnTable,
    Width,
)


@expanded
def _add_vector(array: Floats, index: int, vector: Any, width: Width) -> None:
    store(array, index, load(array, index, width) + vector)


@expanded
def _scatter_rolls(
    model: ReducedTurnModel,
    values: Floats,
    mass: Floats,
    row: int,
    throw: int,
    thrown: Any,
    width: Width,
) -> None:
    """Add `thrown` * P(roll) to the target of the first best move of each roll of `throw`."""
    lane_count = len(width)
    targets = model.move_target
    for roll in range(model.roll_offsets[throw], model.roll_offsets[throw + 1]):
        move = model.move_offsets[roll]
        stop_move = model.move_offsets[roll + 1]
        probability = splat(model.roll_probability[roll], width)
        index = (row + targets[move]) * lane_count
        if stop_move - move > 1:
            threshold = get_best_move_value(model, values, row, roll, width)
            threshold -= get_tie_margin(threshold, width)
            is_worse = above(threshold, load(values, index, width))
            while is_worse == (1 << lane_count) - 1:
                move += 1
                index = (row + targets[move]) * lane_count
                is_worse = above(threshold, load(values, index, width))
            if is_worse:  # The lanes choose different moves, which is rare.
                remaining = probability * thrown
                # With unsigned bounds, Python 3.14 leads numba to make `candidate` a float.
                for candidate in range(signed(move), signed(stop_move)):
                    index = (row + targets[candidate]) * lane_count
                    taken = unless_above(threshold, load(values, index, width), remaining)
                    _add_vector(mass, index, taken, width)
                    remaining -= taken
                continue
        store(mass, index, fma(probability, thrown, load(mass, index, width)))


@inner
def start_throw(
    model: ReducedTurnModel,
    table: TurnTable,
    mass: Floats,
    total: int,
    state: int,
    thrown: Any,
    throw_index: int,
    width: Width,
) -> None:
    """Throw the mass `thrown` from a node, with the throw `throw_index` of its turn state, or with
    the best throw if that is -1."""
    variant = table.variants[total]
    first_throw = signed(model.throw_offsets[variant, state])
    throw_count = signed(model.throw_offsets[variant, state + 1]) - first_throw
    chosen = splat(float(max(throw_index, 0)), width)
    if throw_count > 1 and throw_index < 0:
        chosen = find_best_throw(model, table, total, state, width)[1]
    for index in range(throw_count):
        share = thrown
        if throw_count > 1:
            indices = splat(float(index), width)
            share = unless_above(chosen, indices, unless_above(indices, chosen, thrown))
            if not above(share, splat(0.0, width)):
                continue
        row = total * model.column_count
        _scatter_rolls(model, table.values, mass, row, first_throw + index, share, width)


@inner
def start_chosen_throw(
    model: ReducedTurnModel,
    choices: ExplicitChoices,
    mass: Floats,
    total: int,
    state: int,
    thrown: Any,
    width: Width,
) -> None:
    """Throw the mass `thrown` from a node, as `choices` say. `model` must be unmerged."""
    throw = signed(model.throw_offsets[ALL_MOVES, state])
    throw_count = signed(model.throw_offsets[ALL_MOVES, state + 1]) - throw
    throw += get_choice(choices, total, state, signed(THROW_POSITION), throw_count)
    first_roll = signed(model.roll_offsets[throw])
    for roll in range(first_roll, signed(model.roll_offsets[throw + 1])):
        move = signed(model.move_offsets[roll])
        move_count = signed(model.move_offsets[roll + 1]) - move
        position = FIRST_ROLL_POSITION + roll - first_roll
        move += get_choice(choices, total, state, position, move_count)
        index = (total * model.column_count + model.move_target[move]) * len(width)
        _add_vector(mass, index, splat(model.roll_probability[roll], width) * thrown, width)


@inner
def _fold_into_boundary_row(
    model: ReducedTurnModel, mass: Floats, horizon: int, width: Width
) -> None:
    row_size = model.column_count * len(width)
    first_index = horizon * row_size
    for index in range(
        first_index + model.max_gain * row_size - len(width), first_index - 1, -len(width)
    ):
        _add_vector(mass, index, load(mass, index + row_size, width), width)
        store(mass, index + row_size, splat(0.0, width))


@inner
def compute_outcome_distribution(
    graph: TurnGraph,
    batch: TurnBatch,
    stopping_rule: Floats,
    table: TurnTable,
    mass: Floats,
    distribution: Floats,
    occupancy: Floats,
    width: Width,
    choices: ExplicitChoices | None = None,
) -> int:
    """Propagate the `mass` that `start_throw` has placed, and return the count of outcomes written.

    Parameters
    ----------
    distribution : [outcome, lane], flat
        Receives the probability of each outcome. Those past the returned count have probability 0.
    occupancy : [2, total, stoppable turn_state * lane]
        The expected counts of rolling on and of stopping are added to it. It may have no totals.
        Otherwise the table's variants must be below 2, since later ones skip nodes that stop.
    choices
        They replace the best throws and moves, so that `table` is not read. They need a fixed
        `stopping_rule`, and a graph whose model is unmerged.
    """
    model = graph.model
    lane_count = len(width)
    horizon = batch.horizon
    is_fixed = stopping_rule.shape[1] > 0
    zero = splat(0.0, width)
    one = splat(1.0, width)
    for outcome in range(graph.outcome_offsets[0]):
        store(distribution, outcome * lane_count, zero)
    last_total = min(batch.last_start_total, horizon) + model.max_gain
    total = 0
    while total <= min(last_total, horizon):
        row = total * model.column_count
        must_roll, must_stop = get_limit_masks(batch, total, width)
        for iteration in range(MAX_ROW_ITERATIONS):
            if total == horizon < last_total:
                _fold_into_boundary_row(model, mass, horizon, width)
            has_thrown = False
            first_node = signed(graph.node_ranges[total, 0])
            for node in range(signed(graph.node_ranges[total, 1]) - 1, first_node - 1, -1):
                state = signed(graph.node_state[node])
                index = (row + state) * lane_count
                arrived = load(mass, index, width)
                if not above(arrived, zero):
                    continue
                store(mass, index, zero)
                bank_index = (row + model.outcome_column[state] + BANK_COLUMN) * lane_count
                if state >= model.stoppable_count:
                    probability = one
                elif is_fixed:
                    probability = get_roll_probability(batch, stopping_rule, total, state, width)
                else:
                    stop_value = load(table.values, bank_index, width)
                    probability = choose(
                        above(load(table.values, index, width), stop_value), one, zero
                    )
                if must_roll | must_stop:
                    probability = choose(must_stop, zero, choose(must_roll, one, probability))
                if iteration:  # Negligible mass is dropped, so that the iteration ends.
                    arrived = unless_above(splat(NEGLIGIBLE, width), arrived, arrived)
                visits = arrived
                if above(arrived * probability, zero):
                    has_thrown = True
                    last_total = max(last_total, total + model.max_gain)
                    thrown = arrived * probability
                    if choices is None:
                        start_throw(model, table, mass, total, state, thrown, -1, width)
                    else:
                        start_chosen_throw(model, choices, mass, total, state, thrown, width)
                    returned = load(mass, index, width)
                    if above(returned, zero):  # One more throw stands for the geometric series.
                        later = returned * arrived / (arrived - returned)
                        later = choose(above(arrived, returned), later, zero)
                        thrown = later * probability
                        if choices is None:
                            start_throw(model, table, mass, total, state, thrown, -1, width)
                        else:
                            start_chosen_throw(model, choices, mass, total, state, thrown, width)
                        store(mass, index, zero)
                        visits += later
                stopped = visits - visits * probability
                _add_vector(mass, bank_index, stopped, width)
                if total < occupancy.shape[1] and state < model.stoppable_count:
                    index = total * occupancy.shape[2] + state * lane_count
                    _add_vector(occupancy, index, choose(must_stop, zero, visits - stopped), width)
                    index += occupancy.size // 2
                    _add_vector(occupancy, index, choose(must_stop, zero, stopped), width)
            if not (has_thrown and (total == horizon or model.has_cycles)):
                break
        for outcome in range(graph.outcome_offsets[total], graph.outcome_offsets[total + 1]):
            store(distribution, outcome * lane_count, zero)
        for terminal in range(graph.terminal_offsets[total], graph.terminal_offsets[total + 1]):
            index = (row + graph.terminal_column[terminal]) * lane_count
            outcome = graph.terminal_outcome[terminal]
            _add_vector(distribution, outcome * lane_count, load(mass, index, width), width)
            store(mass, index, zero)
        total += 1
    return signed(graph.outcome_offsets[total])
