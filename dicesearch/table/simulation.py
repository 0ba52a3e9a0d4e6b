"""Games really played, as a check on the exact values."""

import math
from dataclasses import dataclass, field

import numpy as np

from dicesearch import limits
from dicesearch.evaluate.playing import estimate, estimates_of, play_games, usual_games
from dicesearch.game import Game, GameLike
from dicesearch.kernels.threads import using_threads
from dicesearch.keywords import game_keywords
from dicesearch.reading.entries import TooManyPositions
from dicesearch.reading.entries.live import LiveEntry
from dicesearch.reading.parsing import StrategyLike, game_for, strategy
from dicesearch.runner.display import Displays
from dicesearch.solve import matchups
from dicesearch.strategies.base import Strategy, played_for

_LIVE_GAMES = 2_000
_CHECK_SECONDS = 60


@dataclass(frozen=True)
class Simulation(Displays):
    """`value` is `first`'s mean result, and `interval` its 95% confidence interval.

    `values` are its mean results in each seat, None for one that it never took. `stderrs` are their
    standard errors, and `exact_values` what they estimate. If there are too many positions,
    `exact` is None and `exact_values` is empty.

    `turns` is the mean length of a game, counting every player's turns, and `turns_stderr` its
    standard error. `lengths[n]` is the share of the games that took n turns.
    """

    first: str
    second: str
    game: Game
    games: int
    seed: int
    value: float
    stderr: float
    interval: tuple[float, float]
    exact: float | None
    values: list[float | None] = field(default_factory=list)
    stderrs: list[float | None] = field(default_factory=list)
    exact_values: list[float] = field(default_factory=list)
    turns: float | None = None
    turns_stderr: float | None = None
    lengths: list[float] = field(default_factory=list, repr=False)
    played_for: list[str] = field(default_factory=list)
    """What is decided for a strategy that cannot decide it, in sentences."""


@game_keywords
def simulate(
    first: StrategyLike,
    second: StrategyLike,
    game: GameLike = None,
    *,
    games: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Simulation:
    """Play `first`, in a random seat, against `second` in the others.

    By default a million games, or 200,000 in a race with moves to choose, or 20,000 if a strategy
    looks at its position, up to 10,000 with NEAR_OPTIMAL, or 2,000 if an entry must be asked as
    they go. The result depends on the
    seed and not on `jobs`.
    """
    game = game_for(game, first, second)
    matchups.require_rivals(game)
    seed = limits.require_seed(seed)
    own, rival = _player(first, game), _player(second, game)
    live = isinstance(own, LiveEntry) or isinstance(rival, LiveEntry)
    usual = _LIVE_GAMES if live else usual_games(game, own, rival)[0]
    games = limits.require_whole("--games", usual if games is None else games, 2, limits.GAMES)
    with using_threads(limits.require_jobs(jobs)):
        exact = [] if live else _exact_values(game, own, rival)
        results = play_games(game, own, rival, games, seed)
    (value, stderr), counts = results.estimate, results.lengths
    seats = [estimate(*seat) if seat[0] else (None, None) for seat in results.sums.tolist()]
    powers = np.arange(len(counts), dtype=float) ** np.arange(3)[:, None]
    turns, turns_stderr = estimate(*(counts * powers).sum(axis=1).tolist())
    return Simulation(
        *(own.name, rival.name, game, games, seed, value, stderr),
        interval=(value - 1.96 * stderr, value + 1.96 * stderr),
        exact=float(np.mean(exact)) if exact else None,
        values=[mean for mean, _ in seats],
        stderrs=[error for _, error in seats],
        exact_values=exact,
        turns=turns,
        turns_stderr=turns_stderr,
        lengths=(counts / games).tolist(),
        played_for=played_for(game, [own, rival]),
    )


def _player(spec: StrategyLike, game: Game) -> Strategy:
    try:
        return strategy(spec, game)
    except TooManyPositions as error:
        return error.live()


def _exact_values(game: Game, own: Strategy, rival: Strategy) -> list[float]:
    """Return each seat's exact value. The list is empty if the game cannot be solved, or if a
    player who was not solved for this game makes that slow."""
    is_unsolved = any(matchups.is_table(each) or estimates_of(each) for each in (own, rival))
    seconds = matchups.solving_seconds(game, own, rival)
    if math.isinf(seconds) or (is_unsolved and seconds > _CHECK_SECONDS):
        return []
    return matchups.seat_values(game, own, rival)
