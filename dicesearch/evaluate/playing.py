"""Really plays many games between two strategies, and adds up the results."""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn.sampling import first_states
from dicesearch.positions.greedy_turns import sample_greedy_turns
from dicesearch.positions.large_table import Estimates
from dicesearch.positions.openings import get_outcome_space
from dicesearch.positions.referee import Referee
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, Phase, Position
from dicesearch.runner.progress import watched
from dicesearch.solve.given import alike_turns
from dicesearch.solvers.default_last_turns import get_reference_values, get_turn_policy
from dicesearch.strategies.base import Strategy, draw_ways
from dicesearch.turn.flows import stacked, trimmed
from dicesearch.turn.interface import NO_GOAL, Games, Play

Met = Counter[Position]
_KEPT_BYTES = 300 * 2**20
_MANY_MOVES = 100_000


class Results(NamedTuple):
    """`sums[seat]` has the count of the first player's games there, and the sum of its results and
    of their squares. `lengths[n]` counts the games that took n turns."""

    sums: Floats
    lengths: Ints

    @property
    def estimate(self) -> tuple[float, float]:
        """The first player's mean result, and its standard error."""
        return estimate(*self.sums.sum(axis=0).tolist())


def estimates_of(player: Strategy) -> Estimates | None:
    """Return the estimates that a strategy plays by, if it does."""
    return values if isinstance(values := player.value_function, Estimates) else None


def usual_games(game: Game, own: Strategy, rival: Strategy) -> tuple[int, int]:
    """Return how many games are quick to play, and how many to play side by side."""
    if estimates_of(own) or estimates_of(rival):
        is_quick = game.turn.work < _MANY_MOVES and not game.between.has_exits
        return (10_000, 2_500) if is_quick else (500, 250)
    if game.between.has_exits:
        return (2_000, 1_000) if own.value_function or rival.value_function else (20_000, 10_000)
    if own.looks_at or rival.looks_at:
        return 20_000, 2**19
    if game.goal and game.turn.has_choices:  # each score then has a play of its own
        return 200_000, 100_000
    return 1_000_000, 2**15


def play_games(
    game: Game, own: Strategy, rival: Strategy, games: int, seed: int, met: Met | None = None
) -> Results:
    """Play `own`, in a random seat, against `rival` in the others.

    The positions at which `own` is to play are counted in `met`, if that is given.
    """
    batch, players = usual_games(game, own, rival)[1], (_Player(game, own), _Player(game, rival))
    sums = np.zeros((-(-games // batch), game.players, 3))
    counts, counting = np.zeros(0, int), threading.Lock()

    def play(start: int, stop: int) -> None:
        nonlocal counts
        batch_met = None if met is None else Met()
        results, by_length = _results(game, *players, seed, start, stop - start, batch_met)
        sums[start // batch] = [(len(r), r.sum(), np.square(r).sum()) for r in results]
        with counting:
            if met is not None:
                met.update(batch_met)
            counts = padded(counts, len(by_length)) + padded(by_length, len(counts))
        tell("games", int(counts.sum()), games, {})

    with watched() as tell:
        in_parallel(play, games, batch)
    return Results(sums.sum(axis=0), counts)


def estimate(count: float, total: float, squares: float) -> tuple[float, float]:
    """The mean of some results, and its standard error."""
    mean = total / count
    return mean, math.sqrt(max(0, squares / count - mean**2) / max(1, count - 1))


class _Player:
    """A strategy, and the plays that it has worked out, since positions recur."""

    def __init__(self, game: Game, strategy: Strategy) -> None:
        self.game, self.strategy = game, strategy
        self._plays: dict[tuple[Position, int], Play] = {}
        self._examples: dict[tuple, Position] = {}
        self._bytes = 0
        self._goes_by_gaps = not strategy.own_last_turns(game)

    def play_at(self, at: Position, drawn: int) -> Play:
        if (play := self._plays.get((at, drawn))) is None:
            if self._bytes > _KEPT_BYTES:
                self._plays, self._bytes = {}, 0
            play = self._plays[at, drawn] = get_turn_policy(self.game, self.strategy, at, drawn)
            self._bytes += play.nbytes
        return play

    def sample(self, phase: Phase, games: Games, scores: Ints, drawn: Ints) -> None:
        """Really play this turn in each of the games."""
        if self.strategy.sample(self.game, phase, games, scores):
            return
        indices = games.which
        if values := self._get_batch_values(phase):
            is_mixed = values.is_mixed(phase, scores[:, indices])
            if games.offer:
                is_mixed &= games.offer.situation[indices] < 0
            pure_games = games._replace(which=indices[~is_mixed])
            sample_greedy_turns(self.game, values, phase, pure_games, scores)
            indices = indices[is_mixed]
        for play, group in self._groups(phase, indices, scores, drawn) if len(indices) else ():
            play.sample(games._replace(which=group))

    def _get_batch_values(self, phase: Phase) -> Values | None:
        """Return the values by which the turn is played, if too many game states differ in them
        to keep a policy for each."""
        game, strategy = self.game, self.strategy
        if phase.part == MAIN:  # In rounds a solved strategy goes by gaps, which are few.
            return strategy.value_function if game.goal or estimates_of(strategy) else None
        has_estimates = estimates_of(strategy) and strategy.decides_last_turns(game)
        if get_outcome_space(game, phase) is None and not has_estimates:
            return None  # So do these last turns.
        return get_reference_values(game, strategy, phase)

    def _group_by_keys(
        self, phase: Phase, games: Ints, scores: Ints
    ) -> Iterator[tuple[Play, Ints]]:
        """Yield each policy that a strategy with `play_keys` has in these games, and its games."""
        keys, examples, groups = alike_turns(self.game, self.strategy, phase, scores[:, games])
        order = np.argsort(groups.astype(np.min_scalar_type(len(keys))), kind="stable")
        members = np.split(games[order], np.bincount(groups).cumsum()[:-1])
        for key, example, group in zip(keys.tolist(), games[examples], members, strict=True):
            position = Position(phase, tuple(scores[:, example].tolist()))
            yield self.play_at(self._examples.setdefault((phase, *key), position), 0), group

    def _groups(
        self, phase: Phase, games: Ints, scores: Ints, drawn: Ints
    ) -> Iterator[tuple[Play, Ints]]:
        """Of these games, those in which this turn is played alike, and how."""
        seen = self.strategy.view(self.game, phase.seat, scores, games)
        strategy = self.strategy
        if phase.part == MAIN:
            has_keys = self.game.goal is not None and seen is not None
        else:
            has_keys = strategy.decides_last_turns(self.game)
        if has_keys and not strategy.value_function and len(strategy.ways) == 1:
            yield from self._group_by_keys(phase, games, scores)
            return
        if phase.part != MAIN:
            seen = scores[:, games]
            if not self.strategy.sees_rivals:  # A blind player minds only the gap to the leader.
                seen = np.where(np.arange(len(seen))[:, None] == phase.seat, seen, seen.max(axis=0))
            if self._goes_by_gaps and get_outcome_space(self.game, phase) is None:
                seen = seen - seen.min(axis=0) + self.game.goal_steps
        if seen is None:
            yield (
                self.play_at(Position(self.game.between.first.phase, (0,) * len(scores)), 0),
                games,
            )
            return
        keys = np.vstack([seen, drawn[games]])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-(2**30)).any(axis=0))
        groups = np.split(games[order], starts[1:])
        for (*alike, way), these in zip(keys[:, order[starts]].T.tolist(), groups, strict=False):
            yield self.play_at(Position(phase, tuple(alike)), way), these


def _results(
    game: Game, own: _Player, rival: _Player, seed: int, first: int, size: int, met: Met | None
) -> tuple[list[Floats], Ints]:
    """What `own` takes from each of the games from number `first` on, by its seat; and how many
    of those games took each number of turns."""
    chance, states = np.random.default_rng([seed, first]), first_states(seed, first, size)
    seats = chance.multinomial(size, [1 / game.players] * game.players)
    results, lengths = [], []
    for seat, these in enumerate(np.split(states, np.cumsum(seats)[:-1])):
        players = [own if place == seat else rival for place in range(game.players)]
        drawn = [draw_ways(player.strategy, chance, len(these)) for player in players]
        referee = Referee(game, len(these))
        for phase, games in referee.turns():
            player, banked = players[phase.seat], referee.scores[phase.seat]
            stops = game.goal and phase.part == MAIN and not player.strategy.decides_past_goal(game)
            goal = game.goal_steps if stops else NO_GOAL
            if met is not None and player is own:
                met.update(referee.positions(phase, games))
            turns = Games(
                games, banked, these, referee.ended, referee.ended_in, goal, referee.offer
            )
            player.sample(phase, turns, referee.scores, drawn[phase.seat])
        results.append(referee.payoffs(seat))
        lengths.append(np.array(referee.lengths))
    return results, trimmed(stacked(lengths).sum(axis=0)).astype(int)
