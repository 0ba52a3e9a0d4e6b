"""How a given strategy's turn ends at each position."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints


def place_of(shape: tuple[int, ...], floor: int, number: Any, seat: Any, *scores: Any) -> tuple:
    """Return the index of positions in a table [stage, seat, own score, *other scores].

    The stage is as `Phase.stage` gives it. Scores count from the `floor`. The others' are in the
    order of play; with one axis for them, it is that of the best. An index past the end of an axis
    stands for the last, so an axis of length 1 makes no difference.
    """
    own, *others = (score - floor for score in scores)
    others = others if len(shape) > 4 else [reduce(np.maximum, others, 0)]
    places = zip((number, seat, own, *others), shape, strict=True)
    return tuple(np.minimum(place, size - 1) for place, size in places)


class TurnTable(NamedTuple):
    """`ended[row]` is how a turn ends, as `Flows.ended` says. `rows` has the row of each position,
    laid out as `place_of` says."""

    ended: Floats
    rows: Ints
    floor: int = 0

    def rows_at(self, number: Any, seat: Any, own: Any, others: Sequence[Any] | Ints) -> Ints:
        """Return the rows of some positions, whose parts are numbers or arrays that broadcast."""
        return self.rows[place_of(self.rows.shape, self.floor, number, seat, own, *others)]
