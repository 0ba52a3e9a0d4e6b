"""Races among blind players as dot products, so that a whole field meets in one matrix product.

A hero wins by reaching the goal on some turn, times the chance that the rivals have not by then.
The first factor is the hero's alone, and the second the rivals'. With a last turn between two, the
turn is told apart further by how far past the goal it ends.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import LAST_TURNS, Phase, Position, Seats
from dicesearch.runner.blas import one_blas_thread
from dicesearch.solve.blind.alone import overshoot, scores_by_turn
from dicesearch.solvers.game_solver import solve_game
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import named


class Factors(NamedTuple):
    """A row for each strategy. A hero's value among rivals, over all seats, is the product of the
    one's row `as_hero` and the other's `as_rival`. Rows go turn by turn, and end in zeros."""

    as_hero: Floats
    as_rival: Floats

    def values(self, rivals: Factors) -> Floats:
        """[hero, rival]"""
        size = min(_length(self.as_hero), _length(rivals.as_rival))
        with one_blas_thread():
            return self.as_hero[:, :size] @ rivals.as_rival[:, :size].T

    def take(self, rows: np.ndarray | slice) -> Factors:
        """Those of some of the strategies."""
        return Factors(self.as_hero[rows], self.as_rival[rows])


def _length(rows: Floats) -> int:
    return 1 + int(np.flatnonzero(rows.any(axis=0)).max(initial=0))


def has_factors(game: Game) -> bool:
    """Whether this is a race in which the values of blind players are such products."""
    is_plain = game.goal is not None and game.between.is_plain_race
    return is_plain and (game.players == 2 or not game.between.has_last_turns)


def factors_of(game: Game, players: list[Strategy]) -> Factors | Strategy:
    """The players' factors; or else the first of them who takes too many turns to follow."""
    found = _by_seat(game, players, game.ties, overshoot(game))
    if isinstance(found, Strategy):
        return found
    return Factors(*(each.reshape(len(players), -1) for each in (found[0], found[1:].mean(axis=0))))


def value(game: Game, hero: Strategy, rival: Strategy, ties: str, seats: Seats) -> float | None:
    """The hero's mean value in these seats; None if either takes too many turns to follow."""
    arrivals = (
        scores_by_turn(game, each, s)[1] for each in (hero, rival) for s in game.between.start
    )
    past = max(overshoot(game), *(each.shape[1] for each in arrivals))
    own, theirs = (_of_one(game, each, ties, past) for each in (hero, rival))
    if isinstance(own, Strategy) or isinstance(theirs, Strategy):
        return None
    turns = min(own.shape[2], theirs.shape[2])
    products = (np.vdot(own[0, 0, :turns], theirs[1 + seat, 0, :turns]) for seat in seats)
    with one_blas_thread():
        return float(sum(products)) / len(seats)


@lru_cache(maxsize=16)
def _of_one(game: Game, player: Strategy, ties: str, past: int) -> Floats | Strategy:
    return _by_seat(game, [player], ties, past)


def _by_seat(game: Game, players: list[Strategy], ties: str, past: int) -> Floats | Strategy:
    """[role, player, turn, ...]: each one's factor as the hero, and then as the rival of a hero in
    each seat. Or else the first who takes too many turns to follow.

    Seats that start on the same score share their columns.
    """
    starts = sorted(set(game.between.start))
    columns, parts = [starts.index(start) for start in game.between.start], []
    for player in players:
        by_start = [scores_by_turn(game, player, start) for start in starts]
        if not all(len(short) for short, _ in by_start):
            return player
        if game.between.has_last_turns:
            parts.append(_with_last_turns(game, by_start, columns, ties, past))
        else:
            parts += [np.einsum("ts->t", part) for both in by_start for part in both]
    turns = max(map(len, parts))
    joined = np.zeros((len(parts), turns + 1, *parts[0].shape[1:]))
    for row, part in zip(joined, parts, strict=True):
        row[: len(part)] = part
    if game.between.has_last_turns:
        return np.ascontiguousarray(np.moveaxis(joined, 2, 0))
    going, arriving = joined.reshape(len(players), len(starts), 2, -1).transpose(2, 1, 0, 3)[
        :, columns
    ]
    factors = np.zeros((1 + game.players, len(players), turns, len(starts)))
    for seat, column in enumerate(columns):
        earlier, later = going[:seat, :, 1:], going[seat + 1 :, :, :-1]
        factors[0, ..., column] = arriving[seat, :, 1:]
        factors[1 + seat, ..., column] = earlier.prod(axis=0) * later.prod(axis=0)
    return factors


def _with_last_turns(
    game: Game, by_start: list[tuple[Floats, Floats]], columns: list[int], ties: str, past: int
) -> Floats:
    """Between two: [turn, role, whether the rival leads, the leader's column, how far past the
    goal]."""
    turns = max(len(short) for short, _ in by_start)
    factors = np.zeros((turns, 3, 2, 2, past))
    hero, *rival = np.moveaxis(factors, 1, 0)
    for leader, column in enumerate(columns):
        arrivals = padded(by_start[column][1][1:], past)[:, :past]
        hero[: len(arrivals), 0, column] = rival[1 - leader][: len(arrivals), 1, leader] = arrivals
        chaser, (leading, chasing) = (
            by_start[columns[1 - leader]][0][leader:],
            _worths(game, ties, leader, past),
        )
        with one_blas_thread():
            rival[leader][: len(chaser), 0, column] = chaser @ leading
            hero[: len(chaser), 1, leader] = chaser @ chasing
    return factors


@lru_cache(maxsize=8)
def _worths(game: Game, ties: str, leader: int, past: int) -> Floats:
    """What it is worth to the leader and to the chaser, by [chaser's score, leader's - goal]."""
    values, goal = _last_turns(game, ties), game.goal_steps
    seats = leader, 1 - leader
    return np.array([values.race_rows(leader, seat, goal, goal + past) for seat in seats])


@lru_cache(maxsize=4)
def _last_turns(game: Game, ties: str) -> Values:
    blind = named("STOP", game.turn)
    at = Position(Phase(0, 0, LAST_TURNS, waiting=(1,)), (game.goal_steps, 0))
    return solve_game(game, blind, blind, (ties,), start=at).values
