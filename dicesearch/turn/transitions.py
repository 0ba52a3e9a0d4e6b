"""The moves of a turn as a flat list, without the rolls that change nothing."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.turn.model import ALL_MOVES, BANK_COLUMN, ReducedTurnModel


class Transitions(NamedTuple):
    """The first four have an entry for each move, in the order of their turn states.

    A roll is *idle* if its only move returns to the same node. Probabilities are conditional on a
    roll that is not idle.
    """

    state: Ints
    gain: Ints
    column: Ints
    probability: Floats
    """Of the move, for a player who picks throws and moves uniformly at random."""
    min_loss_probability: Floats
    """[turn_state] of a bust or a wipe, over its throws."""


@lru_cache(maxsize=24)
def list_transitions(model: ReducedTurnModel) -> Transitions:
    """Return the transitions of a model with one end state."""
    throw_offsets = model.throw_offsets[ALL_MOVES].astype(int)
    roll_offsets = model.roll_offsets[: throw_offsets[-1] + 1].astype(int)
    move_offsets = model.move_offsets[: roll_offsets[-1] + 1].astype(int)
    throw_counts = np.diff(throw_offsets)
    move_counts = np.diff(move_offsets)
    roll_throw = np.arange(throw_offsets[-1]).repeat(np.diff(roll_offsets))
    roll_state = np.arange(model.state_count).repeat(throw_counts)[roll_throw]
    gain, column = np.divmod(model.move_target[: move_offsets[-1]].astype(int), model.column_count)

    is_idle = (move_counts == 1) & (model.move_target[move_offsets[:-1]] == roll_state)
    probability = np.where(is_idle, 0, model.roll_probability[: roll_offsets[-1]])
    probability /= np.bincount(roll_throw, probability)[roll_throw]
    is_loss = (column >= model.state_count) & (column != model.state_count + BANK_COLUMN)
    is_lost_roll = np.logical_and.reduceat(is_loss, move_offsets[:-1])
    loss_probability = np.bincount(roll_throw, np.where(is_lost_roll, probability, 0))

    is_kept = ~is_idle.repeat(move_counts)
    move_probability = probability / throw_counts[roll_state] / move_counts
    return Transitions(
        roll_state.repeat(move_counts)[is_kept],
        gain[is_kept],
        column[is_kept],
        move_probability.repeat(move_counts)[is_kept],
        np.minimum.reduceat(loss_probability, throw_offsets[:-1]),
    )
