"""Games in which nobody watches the scores: a strategy acts through its final score alone.

Distributions and worths are indexed by the final score, in steps of the turn's unit.
"""

from dataclasses import dataclass

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn.points import fill_worth, reply_gains
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Cutoffs, Policy
from dicesearch.strategies.plan import Plan, best_rounds, played_out
from dicesearch.turn.flows import Flows, stacked
from dicesearch.turn.points import batches
from dicesearch.turn.points.turn import PointTurn, fast_path
from dicesearch.turn.stakes import Stakes, expected

NEGLIGIBLE = 1e-14
"""Outside a `quick_turn`, a best response does not aim past this top share of a rival's scores."""


def quick_turn(game: Game) -> PointTurn | None:
    """The turn, if the game is one turn on the fast path. Whole batches then have kernels."""
    return game.turn if game.one_turn and isinstance(game.turn, PointTurn) else None


def final_distribution(game: Game, strategy: Strategy) -> Floats:
    """The chance of each final score of a strategy that does not see its rivals."""
    return strategy.final_score(game).distribution


def final_distributions(game: Game, batch: Ints) -> Floats:
    """The same, as [vector, score], for each of a batch of cutoff vectors in steps."""
    if turn := quick_turn(game):
        return batches.distributions(turn, turn.for_each_situation(batch))
    return stacked([final_distribution(game, Cutoffs.of(game.turn, row)) for row in batch])


def mean(game: Game, distribution: Floats) -> float:
    """The mean score, in points."""
    return game.turn.unit * float(expected(distribution, np.arange(len(distribution), dtype=float)))


def highest_reach(game: Game) -> int:
    """More than play for the highest mean can ever score."""
    turn, entry = game.turn, game.between.entry
    if game.between.low_wins:
        return game.rounds * game.highest_total + 1
    most = max(turn.highest_mean_cutoffs) + turn.overrun + 2 * turn.longest
    return entry + game.rounds * (most + game.between.bust_pays)


def worth_against(game: Game, distribution: Floats, reach: int = 0) -> Floats:
    """What each final score is worth when every rival has this distribution.

    A win's worth is level past its end. A margin's is not, so it is listed as far as best play
    can go, and to `reach`.
    """
    if game.payoff == "margin":
        top = max(highest_reach(game), reach, len(distribution))
        return game.between.sign * (
            game.turn.unit * np.arange(top + 1.0) - mean(game, distribution)
        )
    if low_wins := game.between.low_wins:
        distribution = padded(distribution, highest_reach(game) + 1)[::-1]
    worth = np.empty(len(distribution) + 1)
    fill_worth(np.ascontiguousarray(distribution), game.rivals, game.ties == "split", worth)
    return worth[-2::-1].copy() if low_wins else worth


def value(game: Game, own: Floats, rival: Floats) -> float:
    """What a player with the distribution `own` gets, when every rival has the other."""
    return float(expected(own, worth_against(game, rival, len(own))))


@dataclass(frozen=True)
class Reply:
    """A best response: the best play for `worth`. No play at all is worth more than `value`."""

    value: float
    worth: Floats
    distribution: Floats
    bust: float


def best_reply(game: Game, rival: Floats, space: str = "any") -> Reply:
    """The best way to play against rivals with this final distribution.

    In one turn on the fast path, the `space` may be narrowed from `any` rule to `cutoffs`.
    """
    worth, left_out = worth_to_aim_at(game, rival)
    if quick_turn(game):
        flows = _best_flows(game, worth, space)
        scores = flows.distribution
        return Reply(float(expected(scores, worth)), worth, scores, flows.lost)
    rounds = best_rounds(game, worth)
    return Reply(float(rounds[0].values[0] + left_out), worth, *played_out(game, rounds))


def worth_to_aim_at(game: Game, rival: Floats) -> tuple[Floats, float]:
    """The worth of each score, cut where the rival's tail is negligible, and a bound on what the
    cut costs."""
    worth = worth_against(game, rival)
    if quick_turn(game) or game.payoff == "margin" or game.between.low_wins:
        return worth, 0.0
    size = max(2, int(np.searchsorted(worth, worth[-1] - NEGLIGIBLE)) + 1)
    return worth[:size], float(worth[-1] - worth[size - 1])


def _best_flows(game: Game, worth: Floats, space: str) -> Flows:
    turn, stakes = fast_path(game.turn, "--space cutoffs"), Stakes.of(worth)
    # Cutoffs are best for the margin, and unlike the sweep they settle its exact ties one way.
    if space == "cutoffs" or game.payoff == "margin":
        return Cutoffs.of(turn, batches.best_cutoffs(turn, stakes)).flows(turn)
    return turn.best_play(stakes).flows


def mixture(game: Game, weights: Floats, worths: Floats, space: str = "any") -> Strategy:
    """The strategy that mixes the best responses to these worths: a policy, where one says it."""
    if not (turn := quick_turn(game)):
        return Plan("", game, weights, worths)
    grain, sums = max(32, -(-len(weights) // 8)), dict[int, Flows]()

    def add_up(start: int, stop: int) -> None:
        flows = (_best_flows(game, worth, space) for worth in worths[start:stop])
        sums[start] = Flows.mixed(zip(weights[start:stop], flows, strict=True))

    in_parallel(add_up, len(weights), grain)
    whole = Flows.mixed((1.0, sums[start]) for start in sorted(sums))
    return Policy("", turn.points, turn.policy_of(whole))


def exploitability(game: Game, distribution: Floats, space: str = "any") -> float:
    """What the best response gains over playing the same strategy."""
    own = value(game, distribution, distribution)
    return max(0.0, best_reply(game, distribution, space).value - own)


def exploitabilities(game: Game, distributions: Floats) -> Floats:
    """The same for each row of `distributions`."""
    if not (turn := quick_turn(game)) or game.payoff == "margin":
        return np.array([exploitability(game, distribution) for distribution in distributions])
    size = distributions.shape[1] + 1
    room, split = turn.tables(2, size), game.ties == "split"
    return reply_gains(turn.odds, distributions, game.rivals, split, room, np.empty(size))
