"""Values and exploitabilities of one hidden round, in rational arithmetic."""

from fractions import Fraction

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import TurnStrategy
from dicesearch.turn.points.exact import Scores, best_value
from dicesearch.turn.points.turn import fast_path


def scores(game: Game, strategy: Strategy) -> Scores:
    """The strategy's scores; a refusal for any game in which fractions are not offered."""
    if not game.one_turn or game.seats_matter or not isinstance(strategy, TurnStrategy):
        raise InputError("--exact works for one round with hidden scores only.")
    return strategy.exact_scores(fast_path(game.turn, "--exact"))


def _worth(game: Game, rival: Scores, size: int, measure: str) -> tuple[list[int], int]:
    """The worth of each score below `size`, and its unit."""
    if measure == "margin":
        mean = rival.mean
        return [s * mean.denominator - mean.numerator for s in range(size)], mean.denominator
    n, below, worth = game.rivals, 0, []
    for weight in [*rival.weights, *[0] * size][:size]:
        upto = below + weight
        if measure == "split":
            worth.append(sum(below**k * upto ** (n - k) for k in range(n + 1)))
        else:
            worth.append((n + 1) * (upto if measure == "top" else below) ** n)
        below = upto
    return worth, (n + 1) * rival.unit**n


def _measure(game: Game) -> str:
    return "margin" if game.payoff == "margin" else game.ties


def value(game: Game, own: Scores, rival: Scores, measure: str | None = None) -> Fraction:
    """By the game's payoff; or the chance to win outright (`lose`), or not to lose (`top`)."""
    worth, unit = _worth(game, rival, len(own.stops), measure or _measure(game))
    return Fraction(sum(w * p for w, p in zip(worth, own.weights, strict=True)), unit * own.unit)


def exploitability(game: Game, rival: Scores) -> Fraction:
    """What the best response gains on rivals with these scores, over making the same."""
    turn = fast_path(game.turn, "--exact")
    # From `top` on, rolling is no use: every rival is beaten, or it lowers the mean.
    top = turn.scale if game.payoff == "margin" else len(rival.stops)
    worth, unit = _worth(game, rival, top + turn.longest + 1, _measure(game))
    return best_value(turn, worth, top) / unit - value(game, rival, rival)
