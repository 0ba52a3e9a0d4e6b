"""The outcome distributions of turns that a card plays, with one plan in each vector lane.

It is the recursion of `kernels.turn.forward`, with the card's decisions:

    m(t + gain, s') += m(t, s) * P(roll)     if t < threshold(s), or if s forbids stopping
    P(bank t in s)  += m(t, s)               otherwise

Lanes may begin in different nodes, and choose different throws. A row with moves that gain nothing
is repeated until less than 1e-19 is left in it. `mass` and `priorities` are flat arrays
[total, column, lane]. `kernels.turn.card_model` describes the plans, and how moves are ranked.
"""

from typing import Any, NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.jit import inner, kernel
from dicesearch.kernels.simd import above, choose, load, maximum, scratch, splat, store
from dicesearch.kernels.turn.backward import MAX_ROW_ITERATIONS, NEGLIGIBLE
from dicesearch.kernels.turn.card_model import (
    BONUS_DENOMINATOR,
    FIRST_THRESHOLD,
    MAX_TOTAL,
    MIN_BANK,
    SMALL_THROW_PENALTY,
    START_STATE,
    START_TOTAL,
    TARGET_TOTAL,
    CardModel,
)
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    BUST_COLUMN,
    OUTCOME_KIND_COUNT,
    UNDOMINATED_MOVES,
    WIPE_COLUMN,
)

LANE_COUNT = 16
_WIDTH = (0,) * LANE_COUNT
_ALL_LANES = (1 << LANE_COUNT) - 1
_BUST_PRIORITY = -(2.0**52)
_FINISHING_PRIORITY = 2.0**52


class PlanValues(NamedTuple):
    """Asks for the expected terminal value of each plan, at the game states that use it."""

    state_offsets: Ints  # [plan + 1] into `states`
    states: Ints
    terminal_values: Floats  # [game state, outcome]
    values: Floats  # [game state], the output


@inner
def _fill_priorities(card: CardModel, plans: Floats, row_count: int, priorities: Floats) -> None:
    """Encode the rank of a move to each [total, column] as one number."""
    model = card.model
    rank_count = model.state_count + 1.0
    for total in range(row_count):
        row = total * model.column_count
        totals = splat(float(total), _WIDTH)
        is_too_high = above(totals, load(plans, MAX_TOTAL * LANE_COUNT, _WIDTH))
        is_short = above(load(plans, TARGET_TOTAL * LANE_COUNT, _WIDTH), totals)
        base = splat(card.sign * rank_count * total * (BONUS_DENOMINATOR * row_count + 1), _WIDTH)
        bank = choose(is_short, base, splat(_FINISHING_PRIORITY + total * rank_count, _WIDTH))
        bust = splat(_BUST_PRIORITY + total * rank_count, _WIDTH)
        for state in range(model.state_count):
            kind = signed(card.kind[state])
            bonus = card.bonus[kind] - card.bonus_slope[kind] * total
            priority = base + splat(card.sign * rank_count * row_count * bonus, _WIDTH)
            if state < model.stoppable_count:
                thresholds = load(plans, (FIRST_THRESHOLD + kind) * LANE_COUNT, _WIDTH)
                priority = choose(above(thresholds, totals), priority, bank)
            priority = choose(is_too_high, bust, priority) + splat(float(card.rank[state]), _WIDTH)
            store(priorities, (row + state) * LANE_COUNT, priority)
        wipe = bust + splat(_BUST_PRIORITY / 2, _WIDTH)
        for column in range(row + model.state_count, row + model.column_count, OUTCOME_KIND_COUNT):
            store(priorities, (column + WIPE_COLUMN) * LANE_COUNT, wipe)
            store(priorities, (column + BUST_COLUMN) * LANE_COUNT, bust)
            store(priorities, (column + BANK_COLUMN) * LANE_COUNT, choose(is_too_high, bust, bank))


@inner
def _choose_throws(card: CardModel, plans: Floats, total: int, state: int) -> Any:
    """Return the index of each lane's throw."""
    first_throw = signed(card.model.throw_offsets[ALL_MOVES, state])
    zero = chosen = splat(0.0, _WIDTH)
    preferred_size = splat(card.preferred_size[card.kind[state]], _WIDTH)
    if card.steps_per_die:
        thresholds = load(plans, (FIRST_THRESHOLD + card.kind[state]) * LANE_COUNT, _WIDTH)
        preferred_size = thresholds - splat(float(total), _WIDTH)
    min_error = splat(np.inf, _WIDTH)
    for throw in range(first_throw, signed(card.model.throw_offsets[ALL_MOVES, state + 1])):
        error = splat(card.throw_size[throw] * (card.steps_per_die or 1.0), _WIDTH) - preferred_size
        error = choose(above(zero, error), splat(SMALL_THROW_PENALTY, _WIDTH) - error, error)
        is_better = above(min_error, error)
        chosen = choose(is_better, splat(float(throw - first_throw), _WIDTH), chosen)
        min_error = choose(is_better, error, min_error)
    return chosen


@inner
def _scatter_throw(
    card: CardModel,
    plans: Floats,
    priorities: Floats,
    mass: Floats,
    is_reached: np.ndarray,
    node: tuple[int, int, int],
    thrown: Any,
) -> None:
    """Throw the mass `thrown` from a `node`: a total, a turn state and a variant."""
    model = card.model
    targets = model.move_target
    total, state, variant = node
    row = total * model.column_count
    first_throw = signed(model.throw_offsets[variant, state])
    stop_throw = signed(model.throw_offsets[variant, state + 1])
    zero = chosen = splat(0.0, _WIDTH)
    if stop_throw - first_throw > 1:
        chosen = _choose_throws(card, plans, total, state)
    for throw in range(first_throw, stop_throw):
        indices = splat(float(throw - first_throw), _WIDTH)
        share = choose(above(chosen, indices) | above(indices, chosen), zero, thrown)
        if not above(share, zero):
            continue
        for roll in range(model.roll_offsets[throw], model.roll_offsets[throw + 1]):
            remaining = share * splat(model.roll_probability[roll], _WIDTH)
            first_move = signed(model.move_offsets[roll])
            stop_move = signed(model.move_offsets[roll + 1])
            has_choice = stop_move - first_move > 1
            best = splat(-np.inf, _WIDTH)
            if has_choice:
                for move in range(first_move, stop_move):
                    index = (row + targets[np.uint64(move)]) * LANE_COUNT
                    best = maximum(load(priorities, index, _WIDTH), best)
            for move in range(first_move, stop_move):
                cell = np.uint64(row + targets[np.uint64(move)])
                index = signed(cell) * LANE_COUNT
                is_worse = above(best, load(priorities, index, _WIDTH)) if has_choice else 0
                if is_worse != _ALL_LANES:
                    taken = choose(is_worse, zero, remaining)
                    store(mass, index, load(mass, index, _WIDTH) + taken)
                    is_reached[cell] = True
                    remaining = choose(is_worse, remaining, zero)
                if not is_worse:
                    break


@inner
def _propagate_plans(
    card: CardModel,
    plans: Floats,
    outcome_index: Ints,
    variants: Ints,
    priorities: Floats,
    mass: Floats,
    is_reached: np.ndarray,
    distribution: Floats,
) -> None:
    """Add to `distribution[outcome, lane]`. No throw is made past the totals that have `variants`.

    `mass` and `is_reached` are 0 before and after.
    """
    model = card.model
    zero = splat(0.0, _WIDTH)
    row_count = len(variants) + model.max_gain + 1
    if card.has_move_choices:
        _fill_priorities(card, plans, row_count, priorities)
    unstarted = _ALL_LANES
    for lane in range(LANE_COUNT):  # Lanes that begin in the same node throw together.
        if not unstarted >> lane & 1:
            continue
        lanes = unstarted
        for column in range(START_STATE, START_TOTAL + 1):
            expected = splat(plans[column * LANE_COUNT + lane], _WIDTH)
            actual = load(plans, column * LANE_COUNT, _WIDTH)
            lanes &= ~(above(expected, actual) | above(actual, expected))
        unstarted &= ~lanes
        total = int(plans[START_TOTAL * LANE_COUNT + lane])
        node = total, int(plans[START_STATE * LANE_COUNT + lane]), variants[total]
        thrown = choose(lanes, splat(1.0, _WIDTH), zero)
        _scatter_throw(card, plans, priorities, mass, is_reached, node, thrown)

    for total in range(row_count):
        row = total * model.column_count
        totals = splat(float(total), _WIDTH)
        must_stop = -1
        if total < len(variants):
            must_stop = above(totals, load(plans, MAX_TOTAL * LANE_COUNT, _WIDTH))
        for iteration in range(MAX_ROW_ITERATIONS):
            has_thrown = False
            for rank in range(len(model.order) - 1, -1, -1):
                state = signed(model.order[np.uint64(rank)])
                if not is_reached[np.uint64(row + state)]:
                    continue
                is_reached[row + state] = False
                arrived = load(mass, (row + state) * LANE_COUNT, _WIDTH)
                store(mass, (row + state) * LANE_COUNT, zero)
                stops = must_stop
                if state < model.stoppable_count:
                    index = (FIRST_THRESHOLD + card.kind[state]) * LANE_COUNT
                    stops |= ~above(load(plans, index, _WIDTH), totals)
                bank_cell = row + model.outcome_column[state] + BANK_COLUMN
                index = bank_cell * LANE_COUNT
                store(mass, index, load(mass, index, _WIDTH) + choose(stops, arrived, zero))
                is_reached[bank_cell] = True
                thrown = choose(stops, zero, arrived)
                if above(thrown, splat(NEGLIGIBLE if iteration else 0.0, _WIDTH)):
                    node = total, state, variants[total]
                    _scatter_throw(card, plans, priorities, mass, is_reached, node, thrown)
                    has_thrown = True
                    if is_reached[row + state]:  # One more throw stands for the geometric series.
                        returned = load(mass, (row + state) * LANE_COUNT, _WIDTH)
                        later = returned * thrown / (thrown - returned)
                        later = choose(above(thrown, returned), later, zero)
                        _scatter_throw(card, plans, priorities, mass, is_reached, node, later)
                        is_reached[row + state] = False
                        store(mass, (row + state) * LANE_COUNT, zero)
            if not (has_thrown and model.has_cycles):
                break
        is_short = above(load(plans, MIN_BANK * LANE_COUNT, _WIDTH), totals)
        for column in range(model.column_count):
            if not is_reached[np.uint64(row + column)]:
                continue
            is_reached[row + column] = False
            arrived = load(mass, (row + column) * LANE_COUNT, _WIDTH)
            store(mass, (row + column) * LANE_COUNT, zero)
            if column < model.state_count:  # What a cycle has left is negligible.
                continue
            # A total below `MIN_BANK` has the outcome of the total 0.
            for counted, lanes in ((min(total, len(outcome_index) - 1), ~is_short), (0, is_short)):
                outcome = outcome_index[counted, column - model.state_count]
                if outcome >= 0:
                    index = outcome * LANE_COUNT
                    added = choose(lanes, arrived, zero)
                    store(distribution, index, load(distribution, index, _WIDTH) + added)


@kernel
def evaluate_plans(
    start: int,
    stop: int,
    card: CardModel,
    plans: Ints,
    outcome_index: Ints,
    max_forced_gain: int,
    mass: Floats,
    distributions: Floats,
    requests: PlanValues,
) -> None:
    """Fill in `distributions[plan, outcome]` for `plans[start:stop]`, or the values of `requests`
    if `distributions` has no rows.

    `outcome_index[total, column - state_count]` is -1 for an outcome that cannot occur. Its last
    row stands for all higher totals. `mass` must be 0, and is 0 again afterwards.
    """
    model = card.model
    outcome_count = distributions.shape[1]
    is_reached = np.zeros(len(mass) // LANE_COUNT, np.bool_)
    priorities = scratch(len(mass) if card.has_move_choices else 0)
    lane_plans = scratch(plans.shape[1] * LANE_COUNT)
    variants = np.empty(len(is_reached) // model.column_count, np.int64)
    distribution = scratch(outcome_count * LANE_COUNT)
    distribution[:] = 0
    for first in range(start, stop, LANE_COUNT):
        plan_count = min(LANE_COUNT, stop - first)
        max_threshold = 0
        for column in range(plans.shape[1]):
            for lane in range(LANE_COUNT):  # Spare lanes repeat the last plan.
                value = plans[first + min(lane, plan_count - 1), column]
                lane_plans[column * LANE_COUNT + lane] = value
                if column >= START_TOTAL:
                    max_threshold = max(max_threshold, value)
        variants[:] = card.last_variant
        if card.last_variant > UNDOMINATED_MOVES:
            for state in range(model.stoppable_count):
                threshold = 0
                for plan in range(first, first + plan_count):
                    threshold = max(threshold, plans[plan, FIRST_THRESHOLD + card.kind[state]])
                for total in range(threshold):
                    variants[total] = min(variants[total], model.last_variant[state])
        used_variants = variants[: max_threshold + max_forced_gain + 1]
        _propagate_plans(
            card,
            lane_plans,
            outcome_index,
            used_variants,
            priorities,
            mass,
            is_reached,
            distribution,
        )
        used_count = outcome_count
        while used_count and not above(
            load(distribution, (used_count - 1) * LANE_COUNT, _WIDTH), splat(0.0, _WIDTH)
        ):
            used_count -= 1
        for lane in range(plan_count):
            plan = first + lane
            if len(distributions):
                for outcome in range(used_count):
                    distributions[plan, outcome] = distribution[outcome * LANE_COUNT + lane]
                continue
            for request in range(requests.state_offsets[plan], requests.state_offsets[plan + 1]):
                terminal_values = requests.terminal_values[requests.states[request]]
                expected = 0.0
                for outcome in range(np.uint64(used_count)):
                    index = outcome * np.uint64(LANE_COUNT) + np.uint64(lane)
                    expected += distribution[index] * terminal_values[outcome]
                requests.values[requests.states[request]] = expected
        distribution[: used_count * LANE_COUNT] = 0
