"""A card as the kernels read it, and its single decisions, for the sampler.

A *plan* is what a card decides as a turn begins: a row with the columns below, and then a threshold
for each kind of turn state. The player rolls on while the total is below the threshold.

Moves are ranked as follows. Last come wipes, and before them busts. First come the moves that stop
on `TARGET_TOTAL` or more. Within these three classes the higher total wins. All other moves go by
their total plus the bonus for rolling on, and then by their total alone. `rank` breaks ties.
"""

from dataclasses import dataclass

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.bundles import Bundle
from dicesearch.kernels.jit import expanded, inner
from dicesearch.kernels.turn.model import ALL_MOVES, ReducedTurnModel
from dicesearch.kernels.turn.written import BUST, WIPE, Rules

MIN_BANK, MAX_TOTAL, TARGET_TOTAL, START_STATE, START_TOTAL, FIRST_THRESHOLD = range(6)
BONUS_DENOMINATOR = 600
"""Bonuses are integer multiples of 1 / this of a step, so that equal moves are exactly equal."""
SMALL_THROW_PENALTY = 2.0**40
"""It is added to the error of a throw that is smaller than the preferred size."""
_WIPE_CLASS, _BUST_CLASS, _DEFAULT_CLASS, _FINISHING_CLASS = range(4)


@dataclass(frozen=True, eq=False)
class CardModel(Bundle):
    """A turn, and the decisions of a card that are the same in every plan."""

    model: ReducedTurnModel
    kind: Ints  # [turn_state]
    rank: Ints  # [turn_state] from 1 up
    bonus: Floats  # [kind] for a move to a total of 0 from which the player rolls on
    bonus_slope: Floats  # [kind] by which each step of the total lowers that
    sign: int  # -1 if the move that counts least is taken
    throw_size: Floats  # [throw] its number of dice, or its index within its turn state
    preferred_size: Floats  # [kind] unless there are `steps_per_die`
    steps_per_die: float  # one die is thrown for each so many steps below the threshold
    has_move_choices: bool
    last_variant: int  # above ALL_MOVES, the card never takes a dominated move


@expanded
def get_threshold(card: CardModel, plan: Ints, state: int) -> int:
    """Return the total from which the plan stops in a turn state."""
    return signed(plan[FIRST_THRESHOLD + card.kind[state]])


@inner
def choose_card_throw(card: CardModel, plan: Ints, total: int, state: int) -> int:
    """Return the index of the smallest throw that has the preferred size, or of the largest."""
    first_throw = signed(card.model.throw_offsets[ALL_MOVES, state])
    preferred_size = card.preferred_size[card.kind[state]]
    scale = 1.0
    if card.steps_per_die:
        preferred_size = float(get_threshold(card, plan, state) - total)
        scale = card.steps_per_die
    best_index = 0
    min_error = np.inf
    for index in range(signed(card.model.throw_offsets[ALL_MOVES, state + 1]) - first_throw):
        error = card.throw_size[first_throw + index] * scale - preferred_size
        if error < 0:
            error = SMALL_THROW_PENALTY - error
        if error < min_error:
            best_index = index
            min_error = error
    return best_index


@inner
def _get_move_priority(
    card: CardModel, plan: Ints, total: int, successor: int, state: int
) -> tuple[int, float, int, int]:
    """Return the sort key of a move to `total` and `successor`, which is `state` if it is >= 0."""
    rank = signed(card.rank[state]) if successor >= 0 else 0
    if successor == WIPE:
        return signed(_WIPE_CLASS), 0.0, total, rank
    if successor == BUST or total > plan[MAX_TOTAL]:
        return signed(_BUST_CLASS), 0.0, total, rank
    score = float(BONUS_DENOMINATOR * total)
    if successor >= 0 and (
        state >= card.model.stoppable_count or total < get_threshold(card, plan, state)
    ):
        score += card.bonus[card.kind[state]] - card.bonus_slope[card.kind[state]] * total
    elif total >= plan[TARGET_TOTAL]:
        return signed(_FINISHING_CLASS), 0.0, total, rank
    return signed(_DEFAULT_CLASS), card.sign * score, card.sign * total, rank


@inner
def choose_card_move(
    card: CardModel, plan: Ints, rules: Rules, column: Ints, total: int, roll: int
) -> int:
    """Return the move that the card takes with a roll of the turn as written."""
    moves = range(signed(rules.first_move[roll]), signed(rules.first_move[roll + 1]))
    best_move = -1
    best_priority = (-1, 0.0, 0, 0)
    for move in moves:
        successor = signed(rules.follows[move])
        state = signed(column[successor])
        priority = _get_move_priority(card, plan, total + rules.gain[move], successor, state)
        if priority <= best_priority:
            continue
        is_dominated = False
        if card.last_variant > ALL_MOVES:
            for other in moves:
                if rules.follows[other] == successor and rules.gain[other] > rules.gain[move]:
                    is_dominated = True
        if not is_dominated:
            best_move = move
            best_priority = priority
    return best_move
