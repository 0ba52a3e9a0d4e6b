"""How the score of a player who ignores the others rises through a race."""

from functools import lru_cache

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.race.alone import follow_scores
from dicesearch.rules.between_turns import LOSSES
from dicesearch.rules.written import BUST
from dicesearch.strategies.base import Strategy

MOST_TURNS = 4_000
_TAIL = 1e-16


def overshoot(game: Game) -> int:
    """Return how many totals a turn can end on, from the one that it aims for."""
    return game.turn.longest + game.turn.overrun + 1


@lru_cache(maxsize=64)
def scores_by_turn(game: Game, player: Strategy, start: int) -> tuple[Floats, Floats]:
    """Return the chance of each [turns played, score - floor] short of the goal, and that of
    arriving on each [turns played, score - goal]. There are no rows if it takes too many turns."""
    table, floor = player.turn_table(game), game.between.floor
    scores, lands, counts = _losses(game)
    ended = table.ended.take(table.rows[0, 0, :, 0].take(scores - floor, mode="clip"), axis=0)
    found = follow_scores(ended, lands, counts, start - floor, MOST_TURNS, _TAIL)
    return found[:, : len(scores)], found[:, len(scores) :]


@lru_cache(maxsize=8)
def _losses(game: Game) -> tuple[Ints, Ints, Ints]:
    """Return the scores short of the goal, and the `lands` and `counts` of `follow_scores`."""
    rules = game.between
    scores = np.arange(rules.floor, game.goal_steps)
    phases = [rules.phase(0, 0, [busts]) for busts in range(max(1, rules.penalty_busts))]
    lands = np.array([[rules.settled(each, loss, scores) for loss in LOSSES] for each in phases])
    counts = np.array([sum(rules.following(each, BUST).busts) for each in phases])
    return scores, lands - rules.floor, counts
