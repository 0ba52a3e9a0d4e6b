"""Reduces a turn as written to the arrays that the turn kernels read."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.turn.model import ALL_MOVES, OUTCOME_KIND_COUNT, ReducedTurnModel
from dicesearch.rules.written import BUST, WIPE, WrittenTurn

_MAX_STOPPING_VARIANTS = 7
_MAX_VARIANT_SIZE_RATIO = 0.8
"""A variant is kept if it has less than this fraction of the moves of the previous one."""


@dataclass(frozen=True, eq=False)
class StateNumbering:
    """The kernels' turn states: first those that allow stopping, and the default opening last.

    `source_state[turn_state]` is the index in the turn as written. `column` is the inverse, and
    ends with the columns of the outcome kinds, so that the successor of any move can index it.
    """

    source_state: Ints
    column: Ints
    stoppable_count: int

    @classmethod
    def build(cls, turn: WrittenTurn) -> StateNumbering:
        """The default opening has a second index if a move leads back to it."""
        source_count = len(turn.situations)
        is_entered = np.bincount(turn.follows[turn.follows >= 0], minlength=source_count) > 0
        is_stoppable = is_entered & turn.may_stop
        is_listed = is_entered | (np.arange(source_count) != turn.start)
        stoppable = np.flatnonzero(is_stoppable)
        forced = np.flatnonzero(is_listed & ~is_stoppable)
        source_state = np.concatenate([stoppable, forced, [turn.start]])
        state_count = len(source_state)
        column = np.full(source_count + OUTCOME_KIND_COUNT, state_count - 1)
        column[source_state[:-1]] = np.arange(state_count - 1)
        column[-OUTCOME_KIND_COUNT:] = state_count + np.arange(OUTCOME_KIND_COUNT)
        return cls(source_state, column, len(stoppable))

    def get_opening(self, source_state: Ints | int) -> Ints:
        """Return the turn state in which a turn opens, given its index in the turn as written."""
        is_default = np.equal(source_state, self.source_state[-1])
        return np.where(is_default, len(self.source_state) - 1, self.column[source_state])


class _Rolls(NamedTuple):
    """Rolls in the order of their throws, each with at least one move."""

    throw: Ints
    probability: Floats
    move_offsets: Ints
    move_target: Ints

    def select_rolls(self, rolls: Ints) -> _Rolls:
        move_counts = np.diff(self.move_offsets)[rolls]
        targets = self.move_target[expand_ranges(self.move_offsets[rolls], move_counts)]
        return _Rolls(self.throw[rolls], self.probability[rolls], get_offsets(move_counts), targets)

    def select_moves(self, moves: Ints | NDArray[np.bool_], targets: Ints) -> _Rolls:
        offsets = get_offsets(np.bincount(self.move_roll[moves]))
        return self._replace(move_offsets=offsets, move_target=targets[moves])

    @property
    def move_roll(self) -> Ints:
        return np.repeat(np.arange(len(self.probability)), np.diff(self.move_offsets))


def reduce_turn(
    turn: WrittenTurn, numbering: StateNumbering, unit: int, has_end_states: bool
) -> ReducedTurnModel:
    """Return the reduced model, with gains in steps of `unit` points.

    With `has_end_states`, each turn state has outcome columns of its own.
    """
    state_count = len(numbering.source_state)
    end_state = np.arange(state_count) if has_end_states else np.zeros(state_count, int)
    outcome_column = state_count + OUTCOME_KIND_COUNT * end_state
    column_count = int(outcome_column[-1]) + OUTCOME_KIND_COUNT
    throw_counts = np.diff(turn.first_throw)[numbering.source_state]
    throw_offsets = get_offsets(throw_counts)
    throws = expand_ranges(turn.first_throw[numbering.source_state], throw_counts)
    throw_state = np.repeat(np.arange(state_count), throw_counts)
    rolls = _merge_rolls(_list_rolls(turn, numbering, throws, unit, outcome_column[throw_state]))

    move_state = throw_state[rolls.throw[rolls.move_roll]]
    move_column = rolls.move_target % column_count
    move_kind = move_column - outcome_column[move_state] - OUTCOME_KIND_COUNT
    is_loss = (move_column >= state_count) & np.isin(move_kind, (BUST, WIPE))
    is_lost_roll = np.logical_and.reduceat(is_loss, rolls.move_offsets[:-1])
    loss_probability = np.bincount(rolls.throw, rolls.probability * is_lost_roll)
    min_loss_probability = np.minimum.reduceat(loss_probability, throw_offsets[:-1])

    has_no_gain = rolls.move_target < state_count
    sources = move_state[has_no_gain]
    targets = rolls.move_target[has_no_gain]
    order, has_cycles = _order_states(state_count, sources, targets)
    is_entered = np.bincount(move_column, minlength=column_count)[:state_count] > 0

    unsorted, last_variant = _build_variants(
        rolls, min_loss_probability, numbering.stoppable_count, column_count, has_end_states
    )
    variants, repeat_counts = zip(
        *(_move_repeat_rolls_last(variant, throw_state) for variant in unsorted),
        strict=True,
    )
    roll_offsets = _join_offsets([np.bincount(variant.throw) for variant in variants])
    single_move_counts = np.concatenate([*map(_count_single_move_rolls, variants)])
    first_repeat_roll = roll_offsets[1:] - np.concatenate(repeat_counts).astype(np.uint32)
    variant_indices = np.arange(max(2, len(variants))).clip(max=len(variants) - 1)
    return ReducedTurnModel(
        throw_offsets=(throw_offsets + len(throws) * variant_indices[:, None]).astype(np.uint32),
        roll_offsets=roll_offsets,
        first_choice_roll=np.minimum(
            roll_offsets[:-1] + single_move_counts.astype(np.uint32), first_repeat_roll
        ),
        first_repeat_roll=first_repeat_roll,
        roll_probability=np.concatenate([variant.probability for variant in variants]),
        move_offsets=_join_offsets([np.diff(variant.move_offsets) for variant in variants]),
        move_target=np.concatenate([variant.move_target for variant in variants]).astype(np.uint32),
        min_loss_probability=min_loss_probability,
        last_variant=last_variant,
        outcome_column=outcome_column.astype(np.uint32),
        order=order[is_entered[order]].astype(np.uint32),
        state_count=state_count,
        stoppable_count=numbering.stoppable_count,
        column_count=column_count,
        max_gain=int(rolls.move_target.max() // column_count),
        min_stoppable_loss_probability=float(
            min_loss_probability[: numbering.stoppable_count].min(initial=1)
        ),
        has_forced_states=bool(is_entered[numbering.stoppable_count :].any()),
        has_cycles=has_cycles,
        has_self_loops=bool((sources == targets).any()),
    )


def unmerge_rolls(
    model: ReducedTurnModel, turn: WrittenTurn, numbering: StateNumbering, unit: int
) -> ReducedTurnModel:
    """Return `model` with every roll and move of `turn`, in the order in which they are written.

    A roll with no move gets one that busts. The result serves only the forward kernel with explicit
    choices, since the backward kernel needs sorted rolls and moves.
    """
    throw_counts = np.diff(turn.first_throw)[numbering.source_state]
    throws = expand_ranges(turn.first_throw[numbering.source_state], throw_counts)
    roll_counts = np.diff(turn.first_roll)[throws]
    rolls = expand_ranges(turn.first_roll[throws], roll_counts)
    written_counts = np.diff(turn.first_move)[rolls]
    moves = expand_ranges(turn.first_move[rolls], written_counts)
    move_counts = np.maximum(written_counts, 1)
    is_written = (written_counts > 0).repeat(move_counts)
    successor = np.full(len(is_written), BUST)
    successor[is_written] = turn.follows[moves]
    stop_column = model.outcome_column.astype(int) + OUTCOME_KIND_COUNT
    stop_column = stop_column.repeat(throw_counts).repeat(roll_counts).repeat(move_counts)
    move_target = np.where(successor < 0, stop_column + successor, numbering.column[successor])
    move_target[is_written] += turn.gain[moves] // unit * model.column_count
    roll_offsets = _join_offsets([roll_counts])
    return replace(
        model,
        throw_offsets=model.throw_offsets[[ALL_MOVES]],
        roll_offsets=roll_offsets,
        first_choice_roll=roll_offsets[:-1],
        first_repeat_roll=roll_offsets[1:],
        roll_probability=turn.chance[rolls],
        move_offsets=_join_offsets([move_counts]),
        move_target=move_target.astype(np.uint32),
    )


def get_offsets(counts: Ints) -> Ints:
    """Return the CSR offsets of rows with these lengths."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def expand_ranges(starts: Ints, counts: Ints) -> Ints:
    """Return the concatenation of `range(start, start + count)` for each pair."""
    offsets = get_offsets(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])


def _join_offsets(counts: list[Ints]) -> Ints:
    return get_offsets(np.concatenate(counts)).astype(np.uint32)


def _list_rolls(
    turn: WrittenTurn, numbering: StateNumbering, throws: Ints, unit: int, outcome_column: Ints
) -> _Rolls:
    """Return each roll's distinct moves by descending gain. A roll with none gets one that busts.

    `outcome_column[throw]` is the first column of the throw's end state.
    """
    column_count = int(outcome_column.max()) + OUTCOME_KIND_COUNT
    max_gain = int(turn.gain.max()) // unit
    roll_counts = np.diff(turn.first_roll)[throws]
    rolls = expand_ranges(turn.first_roll[throws], roll_counts)
    move_counts = np.diff(turn.first_move)[rolls]
    moves = expand_ranges(turn.first_move[rolls], move_counts)
    stop_column = (outcome_column + OUTCOME_KIND_COUNT).repeat(roll_counts)
    successor = turn.follows[moves]
    column = np.where(
        successor < 0, stop_column.repeat(move_counts) + successor, numbering.column[successor]
    )
    # One integer key sorts the moves by roll, by descending gain and by column.
    keys_per_roll = (max_gain + 1) * column_count
    keys = np.repeat(np.arange(len(rolls)), move_counts) * keys_per_roll
    keys += (max_gain - turn.gain[moves] // unit) * column_count + column
    bust_rolls = np.flatnonzero(move_counts == 0)
    bust_keys = (bust_rolls + 1) * keys_per_roll - column_count + stop_column[bust_rolls] + BUST
    keys = np.sort(np.append(keys, bust_keys))
    roll, keys = np.divmod(keys[np.diff(keys, prepend=-1) > 0], keys_per_roll)
    gain_deficit, column = np.divmod(keys, column_count)
    return _Rolls(
        np.repeat(np.arange(len(throws)), roll_counts),
        turn.chance[rolls],
        get_offsets(np.bincount(roll)),
        (max_gain - gain_deficit) * column_count + column,
    )


def _hash_integers(numbers: Ints) -> Ints:
    """SplitMix64."""
    bits = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits ^ bits >> np.uint64(31)


def _merge_rolls(rolls: _Rolls) -> _Rolls:
    """Merge the rolls of a throw that offer the same moves, as told by a 64-bit hash.

    The result is sorted by move count within each throw, which helps branch prediction.
    """
    hashes = np.add.reduceat(_hash_integers(rolls.move_target), rolls.move_offsets[:-1])
    hashes += _hash_integers(~rolls.throw)
    _, kept, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    probability = np.zeros(len(hashes))
    probability[kept] = np.bincount(inverse, rolls.probability)
    kept = np.sort(kept)
    move_counts = np.diff(rolls.move_offsets)[kept]
    if move_counts.max() > 1:
        kept = kept[np.lexsort((move_counts, rolls.throw[kept]))]
    return rolls._replace(probability=probability).select_rolls(kept)


def _move_repeat_rolls_last(rolls: _Rolls, throw_state: Ints) -> tuple[_Rolls, Ints]:
    """Sort the rolls with a move back to their own node last, and count them for each throw."""
    is_self_loop = rolls.move_target == throw_state[rolls.throw[rolls.move_roll]]
    can_repeat = np.logical_or.reduceat(is_self_loop, rolls.move_offsets[:-1])
    repeat_counts = np.bincount(rolls.throw, can_repeat).astype(np.int64)
    return rolls.select_rolls(np.lexsort((can_repeat, rolls.throw))), repeat_counts


def _count_single_move_rolls(rolls: _Rolls) -> Ints:
    """Return how many of each throw's leading rolls have exactly one move."""
    roll_offsets = get_offsets(np.bincount(rolls.throw))
    choice_rolls = np.append(np.flatnonzero(np.diff(rolls.move_offsets) > 1), roll_offsets[-1])
    first_choice_roll = choice_rolls[np.searchsorted(choice_rolls, roll_offsets[:-1])]
    return np.minimum(first_choice_roll, roll_offsets[1:]) - roll_offsets[:-1]


def _remove_dominated_moves(rolls: _Rolls, column_count: int) -> _Rolls:
    """Keep only each roll's first move to each column, which has the highest gain."""
    keys = rolls.move_roll * column_count + rolls.move_target % column_count
    return rolls.select_moves(np.sort(np.unique(keys, return_index=True)[1]), rolls.move_target)


def _build_variants(
    rolls: _Rolls,
    loss_probability: Floats,
    stoppable_count: int,
    column_count: int,
    has_end_states: bool,
) -> tuple[list[_Rolls], Ints]:
    """Return the variants that `kernels.turn.model` describes, and each state's `last_variant`."""
    state_count = len(loss_probability)
    if len(rolls.move_target) == len(rolls.probability):
        return [rolls], np.ones(state_count, np.uint8)
    variants = [rolls, _merge_rolls(_remove_dominated_moves(rolls, column_count))]
    unassigned = 255
    last_variant = np.full(state_count, unassigned, np.uint8)
    thresholds = np.unique(loss_probability[: 0 if has_end_states else stoppable_count])[::-1]
    for threshold in thresholds[:: 1 + len(thresholds) // _MAX_STOPPING_VARIANTS]:
        stops = np.zeros(column_count, bool)
        stops[:stoppable_count] = loss_probability[:stoppable_count] >= threshold
        shorter = _merge_rolls(_bank_on_arrival(variants[1], stops, stoppable_count))
        if len(shorter.move_target) < _MAX_VARIANT_SIZE_RATIO * len(variants[-1].move_target):
            last_variant[stops[:state_count] & (last_variant == unassigned)] = len(variants) - 1
            variants += [_merge_rolls(_bank_on_arrival(rolls, stops, 0)), shorter]
    return variants, last_variant.clip(max=len(variants) - 1)


def _bank_on_arrival(rolls: _Rolls, stops: NDArray[np.bool_], stoppable_count: int) -> _Rolls:
    """Return the rolls of a player who banks after any gain that leads to a column that `stops`,
    and who may choose to bank in the first `stoppable_count` columns."""
    column_count = len(stops)
    bank_column = column_count - 1
    gain, column = np.divmod(rolls.move_target, column_count)
    column[stops[column] & (gain > 0)] = bank_column
    can_bank = (column < stoppable_count) | (column == bank_column)
    earlier_banks = can_bank.cumsum() - can_bank
    is_first_bank = earlier_banks == earlier_banks[rolls.move_offsets[rolls.move_roll]]
    is_kept = (column != bank_column) | is_first_bank
    return rolls.select_moves(is_kept, gain * column_count + column)


def _order_states(state_count: int, sources: Ints, targets: Ints) -> tuple[Ints, bool]:
    """Return the turn states with each edge's target before its source, as far as cycles allow,
    and whether there is a cycle of several states. `sources` must be sorted."""
    order = np.arange(state_count)
    if not (targets > sources).any():
        return order, False
    from dicesearch.kernels.bellman.sweeps import find_components

    edge_offsets = get_offsets(np.bincount(sources, minlength=state_count))
    component_offsets = np.arange(state_count + 1)
    count = find_components(edge_offsets, targets.astype(np.int64), order, component_offsets)
    return order, count < state_count
