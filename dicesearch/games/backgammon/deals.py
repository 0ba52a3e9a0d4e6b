"""Plays games on paired dice, which cancels much of the luck.

A deal is one sequence of rolls, played twice with the players changing seats.
"""

import math

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.games.backgammon.bearing_off import table
from dicesearch.games.backgammon.position import Position, packed
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.backgammon.games import TALLIES, play_pairs

_OPENING = packed(Position.parse("opening"))[0]


def play_deals(first: Floats, second: Floats, seed: int, deals: range) -> tuple[Ints, Ints]:
    """Return the first player's points from each deal's two games, and both players' TALLIES."""
    points, tallies = np.zeros(len(deals), np.int64), np.zeros((2, len(TALLIES)), np.int64)
    play_pairs(_OPENING, first, second, table()[0], seed, deals.start, points, tallies)
    return points, tallies


def deals_for(flag: str, games: int, most: int) -> int:
    """Return how many deals make this many games. `flag` names the number in a message."""
    if (games := limits.require_whole(flag, games, 2, most)) % 2:
        raise InputError(f"Games are played in pairs, so {flag} must be even, not {games}.")
    return int(games) // 2


def estimate(total: int, squares: int, deals: int, games_a_deal: int = 2) -> dict[str, float]:
    """Points a game, from the sum of the deals' points and of their squares, with a 95% interval.

    Deals are independent; the games within one are not. One deal gives no interval (NaN).
    """
    from scipy.special import stdtrit

    total, squares = int(total), int(squares)
    value, stderr = total / deals / games_a_deal, math.nan
    if deals > 1:
        stderr = math.sqrt((deals * squares - total**2) / (deals - 1)) / deals / games_a_deal
    margin = float(stdtrit(deals - 1, 0.975)) * stderr
    return {"value": value, "stderr": stderr, "low": value - margin, "high": value + margin}
