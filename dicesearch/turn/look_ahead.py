"""What one more throw can gain, from which the solver bounds the totals worth sweeping."""

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    OUTCOME_KIND_COUNT,
    ReducedTurnModel,
)

_MAX_ENTRIES = 200
"""In a larger turn, the bound costs more than the totals that it saves."""


def compute_gain_odds(model: ReducedTurnModel) -> Floats:
    """Return P(best gain) / P(loss) as [throw, gain], for the throws of the stoppable turn states.

    It has no throws if the bound does not hold or would cost too much: if a move can force another
    throw, if a throw has no risk, or if there are too many throws.
    """
    throw_count = int(model.throw_offsets[ALL_MOVES, model.stoppable_count])
    shape = throw_count, model.max_gain + 1
    has_bound = model.min_stoppable_loss_probability > 0 and not model.has_forced_states
    if not has_bound or not 0 < throw_count * shape[1] <= _MAX_ENTRIES:
        return np.zeros((0, shape[1]))
    roll_offsets = model.roll_offsets[: throw_count + 1].astype(int)
    move_offsets = model.move_offsets[: roll_offsets[-1] + 1].astype(int)
    gains, columns = np.divmod(
        model.move_target[: move_offsets[-1]].astype(int), model.column_count
    )
    is_loss = (columns >= model.state_count) & (
        (columns - model.state_count) % OUTCOME_KIND_COUNT != BANK_COLUMN
    )
    best_gains = np.maximum.reduceat(np.where(is_loss, -1, gains), move_offsets[:-1])
    throws = np.arange(throw_count).repeat(np.diff(roll_offsets))
    probabilities = np.zeros((throw_count, shape[1] + 1))  # The last column has the losses.
    np.add.at(probabilities, (throws, best_gains), model.roll_probability[: roll_offsets[-1]])
    return probabilities[:, :-1] / probabilities[:, -1:]
