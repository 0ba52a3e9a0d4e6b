"""Computer players choosing plays, and whole games between them."""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.backgammon.board import (
    Side,
    after_hits,
    in_contact,
    points_won,
    turned,
)
from dicesearch.kernels.backgammon.features import contact_score, prime, race_rolls, shots
from dicesearch.kernels.backgammon.moves import HITS, SHAPE, fill_plays, side_after
from dicesearch.kernels.bits import count_bits
from dicesearch.kernels.chance import stream, throw
from dicesearch.kernels.jit import kernel

TALLIES = ("wins", "gammons", "backgammons", "contact_turns", "hits", "shots", "prime")
_WINS, _GAMMONS, _BACKGAMMONS, _CONTACT_TURNS, _HITS, _SHOTS, _PRIME = range(len(TALLIES))
_WINNING = 1e12
"""Added for a play that ends the game: more than any weights can give."""


@kernel
def play_scores(mine: Side, theirs: Side, plays: Ints, weights: Floats, bearoff: Floats) -> Floats:
    """Return the score that a player gives to each play from a position. Higher is better."""
    scores = np.empty(len(plays))
    racing = not in_contact(mine, theirs)
    for row in range(len(plays)):
        moved = side_after(plays, row)
        if racing:
            scores[row] = -race_rolls(moved, bearoff)
        else:
            scores[row] = contact_score(moved, after_hits(theirs, plays[row, HITS]), weights)
            scores[row] += _WINNING * points_won(moved, theirs)
    return scores


@kernel
def _play_game(
    opening: Side,
    dice: np.uint64,
    seat: int,
    weights: tuple[Floats, Floats],
    bearoff: Floats,
    plays: Ints,
    tallies: Ints,
) -> int:
    """Return the points for seat 0. `seat` moves first, and the first roll is never a double."""
    mine, theirs = opening, turned(opening)
    begun = False
    while True:
        dice, one = throw(dice, 6)
        dice, other = throw(dice, 6)
        if one == other and not begun:
            continue
        begun = True
        row, stop = fill_plays(mine, theirs, max(one, other), min(one, other), plays)
        if stop > row + 1:
            row += int(play_scores(mine, theirs, plays[row:stop], weights[seat], bearoff).argmax())
        mine, theirs = side_after(plays, row), after_hits(theirs, plays[row, HITS])
        tallies[seat, _HITS] += count_bits(plays[row, HITS])
        won = points_won(mine, theirs)
        if won > 0:
            tallies[seat, _WINS] += 1
            tallies[seat, _GAMMONS] += won == 2
            tallies[seat, _BACKGAMMONS] += won == 3
            return -won if seat else won
        if in_contact(mine, theirs):
            tallies[seat, _CONTACT_TURNS] += 1
            tallies[seat, _SHOTS] += shots(mine, theirs)[0]
            tallies[seat, _PRIME] += prime(mine, theirs)
        mine, theirs, seat = turned(theirs), turned(mine), 1 - seat


@kernel
def play_pairs(
    opening: Side,
    first: Floats,
    second: Floats,
    bearoff: Floats,
    seed: int,
    deal: int,
    points: Ints,
    tallies: Ints,
) -> None:
    """Play deals from `deal` on, each twice: the same dice, with the players changing seats.

    A player is rows of weights, one of which is drawn for each game. `points` gets the first
    player's total for each deal, and both players' TALLIES are added to `tallies`.
    """
    plays = np.empty(SHAPE, np.int64)
    for pair in range(len(points)):
        dice, lots = stream(seed, 2 * (deal + pair)), stream(seed, 2 * (deal + pair) + 1)
        points[pair] = 0
        for seat in range(2):
            lots, one = throw(lots, len(first))
            lots, other = throw(lots, len(second))
            weights = first[one - 1], second[other - 1]
            points[pair] += _play_game(opening, dice, seat, weights, bearoff, plays, tallies)
