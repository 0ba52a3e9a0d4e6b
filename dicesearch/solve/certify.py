"""Second opinions on games with hidden scores, by kernels that the searches do not use.

A search may be wrong in any way. What it reports comes from here, and from the finished strategy
alone. The plain sweep is a scalar loop over the rules as written, with no move merged or dropped.

    the answer              is found by                  and checked by            the two share
    one round, fast path    a lane for each point        the plain sweep           the rules; worths
    cutoff responses        a kernel                     every cutoff, in NumPy    the same
    rounds, fast path       a lane for each score        a lane for each point     the odds; worths
    a general turn          sweeps of the merged rules   the plain sweep           the rules; worths

One round on the fast path needs no truncation: past some total, even a certain win cannot repay the
risk of a roll.
"""

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.solve import hidden
from dicesearch.strategies.plan import stakes_by_score
from dicesearch.turn.points.turn import fast_path
from dicesearch.turn.stakes import Stakes

_ROUNDING = 2e-14


def holds(error: float, tol: float, scale: float = 1.0) -> bool:
    """Whether a certified error is within the tolerance, but for the rounding of `scale`."""
    return bool(error <= tol + _ROUNDING * max(1.0, abs(scale)))


def best_value_for(game: Game, worth: Floats) -> float:
    """The most that any play can make of this worth of each final score."""
    if hidden.quick_turn(game):
        return game.general_turn.check_best_play(Stakes.of(worth))
    for played in reversed(range(game.rounds)):
        worth = game.turn.check_best_plays(
            stakes_by_score(game, worth, len(worth) if played else 1), 1
        )
    return float(worth[0])


def best_value(game: Game, rival: Floats) -> float:
    """A bound on what any play gets against rivals with this final distribution."""
    worth, left_out = hidden.worth_to_aim_at(game, rival)
    return best_value_for(game, worth) + left_out


def exploitability(game: Game, distribution: Floats) -> float:
    """What the best response gains on this distribution, over making the same.

    It cannot be negative, so a negative figure means a fault, and is reported by its size.
    """
    return abs(best_value(game, distribution) - hidden.value(game, distribution, distribution))


def best_cutoff_value(game: Game, rival: Floats, shared: bool = False) -> float:
    """What the best cutoff vector gets in one turn: in NumPy, from the dice's whole-number ways.

    Every cutoff is tried: for each point by itself, or one that is `shared` by all.
    """
    turn, worth = fast_path(game.turn, "--space cutoffs"), hidden.worth_against(game, rival)
    size, count = len(worth) + turn.longest, len(turn.points)
    gain = worth.take(np.arange(size + turn.longest + 1), mode="clip") - worth[0]
    step, reached = np.zeros((turn.longest + 1, count)), np.zeros((len(gain), count))
    for j, (point, ways) in enumerate(zip(turn.points, turn.gains, strict=True)):
        reached[point, j] = turn.openings[point] / turn.outcomes
        for total in filter(None, ways):
            step[total, j] = ways[total] / (turn.outcomes - ways.get(0, 0))
    earned = [np.einsum("t,tj->j", gain, reached)]
    for total in range(size):  # raise every cutoff past this total
        here = slice(total, total + turn.longest + 1)
        reached[here] += step * reached[total]
        reached[total] = 0
        ahead = slice(total, total + 2 * turn.longest + 1)
        earned.append(np.einsum("t,tj->j", gain[ahead], reached[ahead]))
    best = np.sum(earned, axis=1).max() if shared else np.max(earned, axis=0).sum()
    return float(worth[0] + best)


def cutoff_exploitability(game: Game, distribution: Floats) -> float:
    """What the best cutoff vector gains on this distribution, over making the same."""
    own = hidden.value(game, distribution, distribution)
    return max(0.0, best_cutoff_value(game, distribution) - own)


def guarantee(game: Game, distribution: Floats) -> float:
    """The chance of an outright win in a duel, against the rival who most wants to prevent it."""
    return 1 - best_value_for(game, np.cumsum(distribution))
