"""The rules of a turn, as kernels see them."""

from typing import NamedTuple

from dicesearch.kernels.arrays import Floats, Ints

POINT_LANES = 16
"""Tables indexed [total, point] have their points padded to a multiple of this."""


class Odds(NamedTuple):
    """For P points, padded to L lanes, and sums from `shortest` to `longest`.

    A roll that adds nothing is left out: the chances are those of the next roll that counts.
    """

    points: Ints  # [P] the opening sums that do not bust
    opening: Floats  # [longest + 1, L] the chance of opening on a total, in its point's lane
    step: Floats  # [longest + 1, L] the chance of adding a sum without a bust
    bust: Floats  # [L] the chance that a further roll busts
    opening_bust: float
    safest: float  # the least of `bust`
    shortest: int
    longest: int
