"""How a turn begins, and which totals it may bank."""

from typing import TYPE_CHECKING, Any, NamedTuple

from dicesearch.rules.between_turns import Offer

if TYPE_CHECKING:  # It loads numba, which merely naming a game should not.
    from dicesearch.turn.graph import OutcomeSpace


class TurnStart(NamedTuple):
    """The turn opens in the source state `state`, unless the player takes over the `offer`.

    The player must roll below `min_bank`, and busts above `max_total`. For a batch of turns, these
    are arrays that broadcast, and an offer's state is -1 where there is none.

    `space` lists the outcomes that the rules between turns tell apart. It is None if they read only
    the kind of outcome and the total. The horizon then follows from the terminal values.
    """

    state: Any
    min_bank: Any
    max_total: Any
    offer: Offer | None = None
    space: OutcomeSpace | None = None
