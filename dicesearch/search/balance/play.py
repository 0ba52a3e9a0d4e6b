"""The figures that come from following best play: length, fairest start, and the half-way lead."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dicesearch.errors import InputError, SolverError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.rules.between_turns import Position
from dicesearch.runner.run import Tree
from dicesearch.search.balance.course import PlayedRace, leader_of_rounds_loses
from dicesearch.strategies.base import Strategy

ALONE = "One player alone has no rival."
_QUANTILES = {"turns_5": 0.05, "turns_median": 0.5, "turns_95": 0.95}


class NoFigure(Exception):
    """A figure has no meaning in this game. The message says why."""


def attempt(key: str, find: Callable[..., Tree], *arguments: Any) -> Tree:
    """The figures that `find` gives; or else, under `missing`, why there is no `key`."""
    try:
        return find(*arguments)
    except (NoFigure, InputError, SolverError) as reason:
        return {"missing": {key: str(reason)}}


def play_figures(game: Game, best: Strategy, values: list[float]) -> list[Tree]:
    """The figures, in parts. `values` are the seats' values as the solver found them."""
    if game.goal is None:
        return [
            _lengths(np.eye(1, 1 + game.rounds * game.players, game.rounds * game.players)[0]),
            attempt("fair_start", _fair_rounds, game, best, values),
            attempt("leader_loses", _leader_of_rounds, game, best),
        ]
    try:
        race = PlayedRace(game, best)
    except SolverError as reason:
        return [{"missing": dict.fromkeys(("turns", "fair_start", "leader_loses"), str(reason))}]
    course = attempt("turns", _course, race, values)
    return [
        course,
        attempt("fair_start", _fair_race, race),
        attempt("leader_loses", _leader_of_race, race, course.get("turns")),
    ]


def _lengths(lengths: Floats) -> Tree:
    upto = lengths.cumsum()
    return {
        "turns": float((np.arange(len(lengths)) * lengths).sum()),
        **{key: int(np.searchsorted(upto, share - 1e-12)) for key, share in _QUANTILES.items()},
        "lengths": lengths,
    }


def _course(race: PlayedRace, values: list[float]) -> Tree:
    """The lengths; and as a `check`, how far the strategy as played is from the solver's values."""
    found, game = _lengths(race.lengths()), race.game
    again = race.values_by_start[game.between.start] if game.rivals else found["turns"]
    off = [*np.abs(again - np.array(values)), abs(1 - found["lengths"].sum())]
    return {**found, "check": float(max(off))}


def _fair_race(race: PlayedRace) -> Tree:
    """Of the starts that leave somebody on 0, the one with the least gap between the chances."""
    game = race.game
    if not game.rivals:
        raise NoFigure(ALONE)
    if game.goal and game.entry > game.goal and game.finish != "at-once":
        raise NoFigure("With --entry above the goal, this game takes no --start.")
    values = race.values_by_start
    gaps = np.ptp(values, axis=-1).round(12)
    gaps[(slice(1, None),) * game.players] = np.inf
    start = np.unravel_index(gaps.argmin(), gaps.shape)
    return {
        "fair_start": [int(steps) * game.unit for steps in start],
        "fair_values": values[start].tolist(),
    }


def _fair_rounds(game: Game, best: Strategy, values: list[float]) -> Tree:
    """The second of two can ignore what they see, so only the first can need a head start."""
    if not game.seats_matter:
        return {"fair_start": [0] * game.players, "fair_values": values}
    if game.players > 2 or game.ties == "lose" or game.wins == "low" or game.seat_dice:
        raise NoFigure(
            "In a game of visible rounds, a head start is solved only for two who share their dice "
            "and ties, and play for the highest score."
        )
    layout, firsts = best.value_function, [values[0]]
    assert layout
    while firsts[-1] < 0.5 - 1e-12:
        at = Position(game.between.first.phase, (len(firsts), 0))
        play = layout.best_play(at)
        if (layout.error(at, play.flows.scores) or 0) > 1e-4:
            raise NoFigure("The fairest head start lies beyond the scores that were solved.")
        firsts.append(play.value)
    steps = int(np.abs(np.array(firsts) - 0.5).round(12).argmin())
    return {"fair_start": [steps * game.unit, 0], "fair_values": [firsts[steps], 1 - firsts[steps]]}


def _leader_of_race(race: PlayedRace, turns: float | None) -> Tree:
    """Half-way is the end of the round that is nearest to half the mean length."""
    if not race.game.rivals:
        raise NoFigure(ALONE)
    if turns is None:
        raise NoFigure("Without a length there is no half-way.")
    half_way = max(1, round(turns / race.game.players / 2))
    return {"leader_loses": race.leader_loses(half_way), "half_way": half_way}


def _leader_of_rounds(game: Game, best: Strategy) -> Tree:
    if game.rounds == 1:
        raise NoFigure("A game of one round has no half-way.")
    return {"leader_loses": leader_of_rounds_loses(game, best), "half_way": game.rounds // 2}
