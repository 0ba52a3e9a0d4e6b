"""What a computer player sees in the position that its play leaves, with the other side to roll."""

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.backgammon.bearoff import RANKS
from dicesearch.kernels.backgammon.board import (
    BAR,
    FAR_HOME,
    HOME,
    OFF,
    POINTS,
    Side,
    blots,
    checkers,
    made,
    mirrored,
    occupied,
    pips,
    turned,
)
from dicesearch.kernels.bits import count_bits, highest_bit, lowest_bit
from dicesearch.kernels.jit import kernel

_PIPS_A_ROLL = 49 / 6
_ROLLS_A_CROSSOVER = 0.06
_PIPS_FOR_THE_ROLL = 4
_CLEAR_LEAD = 20
"""A lead counts from -1 to 1, and this many pips count half."""
_THEIR_BAR = 1


@kernel
def _span(first: int, last: int) -> int:
    return (2 << last) - (1 << first)


@kernel
def _ahead_of(theirs: Side) -> int:
    """The points that their rearmost checker has still to pass."""
    return -(2 << lowest_bit(occupied(theirs)))


@kernel
def shots(mine: Side, theirs: Side) -> tuple[int, int]:
    """Return how many of their 36 rolls can hit, and the pips that those rolls cost me in all."""
    targets, free = blots(mine), POINTS & ~made(mine)
    held, waiting = occupied(theirs), checkers(theirs, _THEIR_BAR)
    if not targets >> lowest_bit(held):
        return 0, 0
    first = _THEIR_BAR if waiting else held
    rolls = cost = 0
    for high in range(1, 7):
        by_high = (first << high) & free
        for low in range(1, high + 1):
            by_low = (first << low) & free
            reach = by_high | by_low
            if high == low:
                for _ in range(max(waiting, 1), 4 if reach else 0):
                    reach |= ((reach | held) << high) & free
            elif waiting < 2:
                reach |= ((by_high | held) << low if by_high else 0) & free
                reach |= ((by_low | held) << high if by_low else 0) & free
            ways = (1 if high == low else 2) if reach & targets else 0
            rolls += ways
            cost += ways * (BAR - lowest_bit(reach & targets))
    return rolls, cost


@kernel
def blocked_rolls(wall: int, point: int) -> int:
    """Return how many of 36 rolls a checker going up from the point cannot play in full."""
    free = ~wall >> (point + 1)
    playable = 0
    for die in range(1, 7):
        either = 63 if free >> (die - 1) & 1 else free & 63
        playable += count_bits((free >> die) & either)
    return 36 - playable


@kernel
def prime(mine: Side, theirs: Side) -> int:
    """Return the length of my longest run of made points ahead of their rearmost checker."""
    run = made(mine) & _ahead_of(theirs)
    length = 0
    while run:
        run &= run << 1
        length += 1
    return length


@kernel
def _attack(mine: Side, theirs: Side) -> tuple[float, ...]:
    waiting = checkers(theirs, _THEIR_BAR)
    in_range = (occupied(mine) & ~HOME) >> 1
    for _ in range(5):
        in_range |= in_range >> 1
    return (
        float(pips(turned(theirs))),
        float(min(waiting, 1)),
        float(max(waiting - 1, 0)),
        min(waiting, 2) * count_bits(made(mine) & HOME) ** 2 / 36,
        float(count_bits(in_range & blots(theirs))),
        float(checkers(mine, _span(3, 10)) * (lowest_bit(occupied(theirs)) < 7)),
    )


@kernel
def _risk(mine: Side, theirs: Side, lead: float) -> tuple[float, ...]:
    rolls, cost = shots(mine, theirs)
    chance, exposed = rolls / 36, count_bits(blots(mine) & _ahead_of(theirs))
    return (
        float(exposed),
        float(count_bits(blots(mine) & HOME)),
        chance,
        cost / 36,
        chance * count_bits(made(theirs) & FAR_HOME) ** 2 / 36,
        chance * exposed,
        chance * lead,
    )


@kernel
def _blocks(mine: Side, theirs: Side) -> tuple[float, ...]:
    wall, their_rear = made(mine), lowest_bit(occupied(theirs))
    return (
        float(count_bits(wall & HOME)),
        float(count_bits(wall & _span(4, 6))),
        float(count_bits(wall & _span(3, 3))),
        float(count_bits(wall & _span(7, 8) & _ahead_of(theirs))),
        float(count_bits(wall & _span(9, 11) & _ahead_of(theirs))),
        min(prime(mine, theirs), 6) ** 2 / 36,
        blocked_rolls(wall, their_rear) / 36,
        blocked_rolls(wall, their_rear + 3) / 36,
    )


@kernel
def _stragglers(mine: Side, theirs: Side) -> tuple[float, ...]:
    wall, stragglers = made(mine), checkers(mine, _span(19, BAR))
    return (
        float(stragglers),
        float(checkers(mine, _span(23, BAR))),
        1.0 if wall & FAR_HOME else 0.0,
        1.0 if wall & (_span(18, 18) | _span(20, 21)) else 0.0,
        blocked_rolls(mirrored(made(theirs)), BAR - highest_bit(occupied(mine))) / 36,
        float(count_bits(wall & _span(12, 17)) * (stragglers > 0)),
    )


@kernel
def _spares(mine: Side) -> tuple[float, ...]:
    four_or_more = (mine[2] | mine[3]) & POINTS
    three_or_more = (mine[0] & mine[1]) | four_or_more
    return (
        float(count_bits(three_or_more & _span(4, 10))),
        float(checkers(mine, _span(1, 2))),
        float(checkers(mine, four_or_more) - 3 * count_bits(four_or_more)),
    )


@kernel
def _race(mine: Side, theirs: Side, lead: float) -> tuple[float, ...]:
    my_rear, their_rear = highest_bit(occupied(mine)), lowest_bit(occupied(theirs))
    return (
        float(checkers(mine, 1 << OFF)),
        max(my_rear - their_rear, 0) / 24 * lead,
        (my_rear < their_rear) * lead,
        float(count_bits(occupied(mine) & _ahead_of(theirs)) * (my_rear < 19)),
        float(checkers(mine, 1 << my_rear) % 2 * (their_rear < my_rear < 13)),
    )


@kernel
def features(mine: Side, theirs: Side) -> tuple[float, ...]:
    """Return the position's features, in the order of the game's `styles.FEATURES`.

    docs/backgammon.md describes each.
    """
    ahead = pips(turned(theirs)) - pips(mine) - _PIPS_FOR_THE_ROLL
    lead = ahead / (abs(ahead) + _CLEAR_LEAD)
    return (
        _attack(mine, theirs)
        + _risk(mine, theirs, lead)
        + _blocks(mine, theirs)
        + _stragglers(mine, theirs)
        + _spares(mine)
        + _race(mine, theirs, lead)
    )


@kernel
def contact_score(mine: Side, theirs: Side, weights: Floats) -> float:
    """Return the weighted sum of the features, by which plays are ranked until the race."""
    seen = features(mine, theirs)
    score = 0.0
    for feature in range(len(seen)):
        score += weights[feature] * seen[feature]
    return score


@kernel
def race_rolls(mine: Side, bearoff: Floats) -> float:
    """The rolls needed to bear off: exact once all are home, and an estimate before that.

    A checker outside is taken to the 6-point, and pays a little for each quarter still to enter:
    double in their home board, where it risks a backgammon.
    """
    index = 0
    for point in range(6):
        index += RANKS[point, checkers(mine, _span(point + 1, BAR))]
    away = _span(7, BAR)
    outside = checkers(mine, away)
    way_home = pips((mine[0] & away, mine[1] & away, mine[2] & away, mine[3] & away)) - 6 * outside
    crossovers = outside + checkers(mine, _span(13, BAR)) + 2 * checkers(mine, _span(19, BAR))
    return bearoff[index] + way_home / _PIPS_A_ROLL + crossovers * _ROLLS_A_CROSSOVER
