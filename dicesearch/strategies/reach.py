"""Where the moves of a turn can lead, whichever of them a player takes.

A stopping rule must be known at all these places, and not only at those that it visits, since its
moves are chosen by what it would do after each.
"""

from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.turn.interface import NO_GOAL, Turn
from dicesearch.turn.points.turn import PointTurn

if TYPE_CHECKING:
    from dicesearch.turn.general_turn import GeneralTurn


class Links(NamedTuple):
    """The moves that keep a turn going, in the order of the situations that they are made in.

    Each has a `source`, a `gain` in steps, a `target`, and its `chance` for a player who picks
    throws and moves at random.
    """

    source: Ints
    gain: Ints
    target: Ints
    chance: Floats
    banks: NDArray[np.bool_]
    """For each situation, this says whether a move from it can end the turn with a score."""
    order: Ints
    """Moves without gain lead forwards in this order of the situations, unless they go round."""
    stoppable: int
    """A player may stop in the situations below this number."""
    over: int
    """This is the highest total that does not bust."""


def links_of(turn: Turn) -> Links:
    """Return the moves of a turn, other than those that end it or change nothing."""
    if isinstance(turn, PointTurn):
        count = len(turn.points)
        ways = np.vstack([turn.odds.step[:, :count].T, turn.odds.opening.sum(axis=1)])
        source, gain = np.nonzero(ways)
        target = np.where(source == count, np.searchsorted(turn.points, gain), source)
        banks, order = np.zeros(count + 1, bool), np.arange(count, -1, -1)
        return Links(source, gain, target, ways[source, gain], banks, order, count, NO_GOAL)
    from dicesearch.turn.transitions import list_transitions  # it loads numba

    general = cast("GeneralTurn", turn)
    model = general.model
    moves = list_transitions(model)
    shape = model.state_count, model.max_gain + 1, model.column_count
    keys, inverse = np.unique(np.ravel_multi_index(moves[:3], shape), return_inverse=True)
    source, gain, target = np.unravel_index(keys, shape)
    probability = np.bincount(inverse, moves.probability).astype(float)
    banks = np.bincount(source[target == model.column_count - 1], minlength=model.state_count) > 0
    order = np.append(model.order, np.setdiff1d(np.arange(model.state_count), model.order))[::-1]
    continues = target < model.state_count
    links = source[continues], gain[continues], target[continues], probability[continues]
    return Links(*links, banks, order, model.stoppable_count, general.max_total)


def reached(turn: Turn, roll: Floats, least: int = 0) -> NDArray[np.bool_]:
    """Return whether some moves lead to each [total, situation] while a policy rolls.

    It rolls where `roll` gives it a chance to, and below `least` steps.
    """
    links, width = links_of(turn), len(turn.situations)
    top = min(max(len(roll), least, 1) + turn.overrun, links.over + 1)
    found = np.zeros((top + turn.longest, len(links.banks)), bool)
    found[0, turn.opening] = True
    for total in range(top):
        waiting = np.ones(len(links.banks), bool)
        if total >= least:
            waiting[: links.stoppable] = total < len(roll) and roll[total, : links.stoppable] > 0
        while (going := found[total] & waiting).any():
            waiting &= ~going
            taken = going[links.source]
            found[total + links.gain[taken], links.target[taken]] = True
    return found[: links.over + 1, :width] & (links.stoppable > 0)
