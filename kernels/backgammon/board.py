"""One side's checkers in four integers, so that a whole position lives in registers.

Bit p of integer k is bit k of the number of checkers on point p. Points are numbered for the
mover, who goes from the bar (25) down to off (0); the other side goes up, from 0 to 25.
"""

from dicesearch.kernels.bits import count_bits, highest_bit, lowest_bit, reverse_bits
from dicesearch.kernels.jit import kernel

Side = tuple[int, int, int, int]

OFF, BAR, CHECKERS = 0, 25, 15
POINTS = (1 << 25) - 2
HOME = (1 << 7) - 2
FAR_HOME = HOME << 18


@kernel
def occupied(side: Side) -> int:
    """Return the places that hold a checker, as a set of bits."""
    return side[0] | side[1] | side[2] | side[3]


@kernel
def made(side: Side) -> int:
    """Return the points that hold two checkers or more, as a set of bits."""
    return (side[1] | side[2] | side[3]) & POINTS


@kernel
def blots(side: Side) -> int:
    """Return the points that hold a lone checker, as a set of bits."""
    return side[0] & POINTS & ~made(side)


@kernel
def checkers(side: Side, points: int) -> int:
    """Return how many checkers stand on a set of points."""
    return (
        count_bits(side[0] & points)
        + 2 * count_bits(side[1] & points)
        + 4 * count_bits(side[2] & points)
        + 8 * count_bits(side[3] & points)
    )


@kernel
def pips(side: Side) -> int:
    """Return the mover's pip count. Mask k holds the points whose number has bit k set."""
    return (
        checkers(side, 0x2AAAAAA)
        + 2 * checkers(side, 0x0CCCCCC)
        + 4 * checkers(side, 0x0F0F0F0)
        + 8 * checkers(side, 0x300FF00)
        + 16 * checkers(side, 0x3FF0000)
    )


@kernel
def added(side: Side, points: int) -> Side:
    """Return the side with one more checker on each of the points, by binary addition."""
    a, b, c, d = side
    return a ^ points, b ^ (points & a), c ^ (points & a & b), d ^ (points & a & b & c)


@kernel
def removed(side: Side, points: int) -> Side:
    """Return the side with one checker fewer on each of the points, by binary subtraction."""
    a, b, c, d = side
    return a ^ points, b ^ (points & ~a), c ^ (points & ~(a | b)), d ^ (points & ~(a | b | c))


@kernel
def after_hits(theirs: Side, hits: int) -> Side:
    """Return the other side, with its blots on the points `hits` sent to its bar."""
    theirs = removed(theirs, hits)
    for _ in range(count_bits(hits)):
        theirs = added(theirs, 1)
    return theirs


@kernel
def mirrored(points: int) -> int:
    """Return a set of points as the other side numbers them."""
    return reverse_bits(points << 38)


@kernel
def turned(side: Side) -> Side:
    """Return a side's checkers as the other side numbers their points."""
    return mirrored(side[0]), mirrored(side[1]), mirrored(side[2]), mirrored(side[3])


@kernel
def in_contact(mine: Side, theirs: Side) -> bool:
    """Say whether some checker has still to pass one of the other side's."""
    return highest_bit(occupied(mine)) > lowest_bit(occupied(theirs))


@kernel
def points_won(mine: Side, theirs: Side) -> int:
    """Return 0 until the mover is off; then 1, 2 for a gammon, or 3 for a backgammon."""
    if occupied(mine) != 1 << OFF:
        return 0
    if occupied(theirs) >> 25:
        return 1
    return 3 if occupied(theirs) & (HOME | 1) else 2
