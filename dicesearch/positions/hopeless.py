"""How far any play can get in a turn, and so which gaps are hopeless and need no table."""

from functools import lru_cache

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.rules.reach import HOPELESS, Levels, chances_to_gain
from dicesearch.turn.flows import stacked
from dicesearch.turn.interface import Turn
from dicesearch.turn.stakes import LineStakes


@lru_cache(maxsize=8)
def catches(game: Game) -> Floats:
    """Return the best chance of gaining each total or more, from 1 to one that is hopeless."""
    if game.between.lasting:
        max_total = game.between.lasting.scope.max_total
        found = [
            chances_to_gain(Levels.of(game.written), game.unit, max(0, max_total) // game.unit)
        ]
    else:
        found = [_catches(turn) for turn in {game.turn_of(seat) for seat in range(game.players)}]
    if pays := game.between.bust_pays:
        found.append(np.append(np.ones(pays), 0))
    return stacked(found).max(axis=0)


@lru_cache(maxsize=8)
def _catches(turn: Turn) -> Floats:
    widest = 64
    while True:
        worth, nothing = np.eye(1, widest + 1, widest)[0], np.zeros(widest)
        chances = turn.best_plays(LineStakes(worth, nothing, nothing, nothing)).values[::-1]
        if chances[-1] <= HOPELESS or widest >= limits.CUTOFF:
            return chances[: (chances > HOPELESS).sum() + 1]
        widest *= 2


def bound_tied_scores(game: Game, negligible: float, max_steps: int) -> Floats:
    """Bound the probability that two players tie at least x steps above `goal - 1`, for each x.

    The result ends before the first `negligible` entry, or after `max_steps`. Every replayed tie
    raises the score by some gain g of the first player, which the second must match exactly. With
    the best probability m(g) of that, a rise by d or more has the bound h(d) = E[m(g) h(d - g)],
    over the gains of a turn that scores. A round in which neither scores is taken to be repeated
    with the same gains.
    """
    tail = catches(game)
    gains = np.arange(1, len(tail) + 1)
    gain_probabilities = -np.diff(tail, append=0) / tail[0]
    exact_hit = np.eye(1, len(tail) + 2, len(tail))[0]
    stakes = LineStakes(exact_hit, *np.zeros((3, len(tail))))
    turns = {game.turn_of(seat) for seat in range(game.players)}
    match_probabilities = np.max([turn.best_plays(stakes).values[::-1] for turn in turns], axis=0)
    match_probabilities[gains == game.between.bust_pays] = 1
    rises = np.ones(max_steps + 1)
    ties = np.ones(max_steps + 1)
    for step in range(1, max_steps + 1):
        remaining = rises[np.maximum(step - gains, 0)]
        # A player may aim lower than it could, hence the running maximum.
        rises[step] = gain_probabilities @ np.maximum.accumulate(match_probabilities * remaining)
        ties[step] = gain_probabilities @ np.maximum.accumulate(tail * remaining)
        if ties[step] < negligible:
            return ties[:step]
    return ties


def bound_unasked_total(game: Game, total: int) -> float:
    """Bound the probability that a turn on `total` goes on to one about which a Python game's
    `remember` and `settle` were not asked."""
    lasting = game.between.lasting
    if not (lasting and lasting.reads_total):
        return 0.0
    tail, gain = catches(game), lasting.most_total - total
    if not tail[-1]:  # Every total that a turn can reach was asked about.
        return 0.0
    return 1.0 if gain < 0 else float(tail[gain:].max(initial=0))


def widest_lead(game: Game) -> int:
    """Return the lead that is taken to be a sure win, for one who has reached a race's goal.

    A total that can be taken over may be as high as the whole race, and so may the lead before it.
    """
    if not (rules := game.between).has_last_turns:
        return 1
    return len(catches(game)) + 2 * (game.goal_steps - rules.floor) * rules.take_over


def level_total(game: Game, is_main: bool) -> int:
    """Return a total from which on more points change nothing in a turn of a race."""
    rules, span = game.between, game.goal_steps - game.between.floor
    if not is_main:
        beyond = widest_lead(game) + 1
    elif rules.has_last_turns or rules.over is not None:
        # With a limit on the total, a player who must throw again can still bust past the goal.
        beyond = span + len(catches(game))
    else:
        beyond = span + max(game.turn_of(seat).longest for seat in range(game.players))
    asked = rules.lasting.most_total if rules.lasting and rules.settles else 0
    return max(beyond, asked, game.first_least) + 1


def truncation(game: Game) -> float:
    """Return the chance that some rival makes up that lead, which bounds every value's error."""
    return game.rivals * float(catches(game)[-1]) if game.between.has_last_turns else 0.0


def tails(game: Game, turns: int, negligible: float) -> list[Floats]:
    """Return, for each number of turns up to so many, a bound on the chance that any play gains
    each total or more. Each ends where that chance is negligible."""
    one = -np.diff(np.append(1, catches(game)), append=0).clip(max=0)
    chances, found = np.ones(1), [np.ones(1)]
    for _ in range(turns):
        chances = np.convolve(chances, one)
        tail = np.cumsum(chances[::-1])[::-1]
        found.append(tail[tail >= negligible])
        chances = chances[tail >= negligible * 1e-4]
    return found
