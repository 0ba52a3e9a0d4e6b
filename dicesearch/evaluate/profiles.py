"""Exact figures about given strategies: the commands `strategies`, `show` and `compare`."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from dicesearch.evaluate import exact as rational
from dicesearch.game import Game, GameLike
from dicesearch.kernels.arrays import Floats
from dicesearch.keywords import game_keywords
from dicesearch.ratios import as_text
from dicesearch.reading.parsing import StrategyLike, game_for, strategy
from dicesearch.runner.display import Displays
from dicesearch.runner.run import NOT_JSON
from dicesearch.solve import hidden, matchups
from dicesearch.strategies import built_in
from dicesearch.strategies.base import Strategy, played_for
from dicesearch.turn.flows import Flows
from dicesearch.turn.points.turn import fast_path
from dicesearch.turn.stakes import expected


@dataclass(frozen=True)
class Profile(Displays):
    """`mean` and `distribution` are of the final score; in a race, of one turn.

    `bust` is of a turn. What does not apply to the strategy or the game is None.
    """

    name: str
    kind: str
    game: Game
    exploitability: float | None
    mean: float | None = None
    bust: float | None = None
    distribution: Floats | None = field(default=None, repr=False)
    cutoffs: tuple[int, ...] | None = None
    roll_counts: tuple[int, ...] | None = None
    points: list[dict[str, float]] | None = field(default=None, repr=False)
    expected_turns: float | None = None
    exact_mean: str | None = field(default=None, repr=False)
    exact_bust: str | None = field(default=None, repr=False)
    exact_exploitability: str | None = field(default=None, repr=False)
    exact_distribution: list[str] | None = field(default=None, repr=False)
    situations: tuple[int | str, ...] = field(default=(), repr=False)
    """What each of the `cutoffs` is for, in order."""
    strategy: Strategy | None = field(default=None, repr=False, compare=False, metadata=NOT_JSON)


@dataclass(frozen=True)
class Comparison(Displays):
    """`first` against `second` in every other seat. A tie is a shared first place.

    `values` has one for each seat that `first` may take; the other figures are means over them.
    """

    first: str
    second: str
    game: Game
    win: float
    tie: float
    loss: float
    value: float
    values: list[float]
    played_for: list[str] = field(default_factory=list)
    """What is decided for a strategy that cannot decide it, in sentences."""
    exact_value: str | None = field(default=None, repr=False)
    exact_win: str | None = field(default=None, repr=False)
    exact_tie: str | None = field(default=None, repr=False)


@game_keywords
def named_strategies(game: GameLike = None) -> list[Profile]:
    """The built-in strategies that fit the game."""
    game = Game.named(game)
    return [
        _profile(game, built_in.named(name, game.turn), 2) for name in built_in.names_for(game.turn)
    ]


@game_keywords
def show(spec: StrategyLike, game: GameLike = None, *, exact: bool = False) -> Profile:
    """What a strategy scores, and how far it can be exploited. `exact` adds fractions, as "p/q"."""
    game = game_for(game, spec)
    player = strategy(spec, game)
    fractions: dict[str, Any] = {}
    if exact:
        scores = rational.scores(game, player)
        fractions = {
            "exact_mean": as_text(scores.mean),
            "exact_bust": as_text(scores.bust),
            "exact_exploitability": as_text(rational.exploitability(game, scores)),
            "exact_distribution": [as_text(chance) for chance in scores.distribution],
        }
    return _profile(game, player, 30, **fractions)


def _profile(game: Game, player: Strategy, patience: float, **figures: Any) -> Profile:
    if game.rivals:
        exploitability = matchups.exploitability(game, player, patience)
    else:
        exploitability = None
        figures["expected_turns"] = matchups.expected_turns(game, player)
    if not player.sees_rivals:
        final, figures["bust"] = player.final_score(game)
        figures.update(mean=hidden.mean(game, final), distribution=game.turn.by_points(final))
    if game.classic and not player.looks_at:
        figures["points"] = _by_point(game, player.usual_play(game).flows)
    figures.update(cutoffs=player.as_cutoffs, roll_counts=player.as_roll_counts)
    figures["situations"] = game.turn.situations
    return Profile(player.name, player.kind, game, exploitability, strategy=player, **figures)


def _by_point(game: Game, flows: Flows) -> list[dict[str, float]]:
    """Given each opening roll: the turn's mean, its survival, and the value in self-play."""
    turn, rows = fast_path(game.turn, "A table by point"), []
    worth = hidden.worth_against(game, flows.distribution)
    for (point, ways), stopped in zip(turn.openings.items(), flows.stopped.T, strict=True):
        chance = ways / turn.outcomes
        scores = stopped / chance
        row = {"point": point, "chance": chance, "mean": hidden.mean(game, scores)}
        row["survival"] = float(np.sum(scores))
        if game.one_turn:
            row["value"] = float(worth[0] + expected(scores, worth - worth[0]))
        rows.append(row)
    return rows


@game_keywords
def compare(
    first: StrategyLike, second: StrategyLike, game: GameLike = None, *, exact: bool = False
) -> Comparison:
    """The exact chances of one strategy against another. `exact` adds fractions, as "p/q"."""
    game = game_for(game, first, second)
    own, rival = strategy(first, game), strategy(second, game)
    fractions: dict[str, Any] = {}
    if exact:
        pair = rational.scores(game, own), rational.scores(game, rival)
        win, top = (rational.value(game, *pair, measure) for measure in ("lose", "top"))
        parts = {"value": rational.value(game, *pair), "win": win, "tie": top - win}
        fractions = {f"exact_{name}": as_text(number) for name, number in parts.items()}
    found = asdict(matchups.meet(game, own, rival))
    said = played_for(game, [own, rival])
    return Comparison(own.name, rival.name, game, **found, played_for=said, **fractions)
