"""The last turns of a strategy that has no rule for them. They are played optimally, as if the
leader were the only opponent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.positions.spaces import ByScores, Lines
from dicesearch.positions.values import Values, ValueTable, table_name
from dicesearch.rules.between_turns import (
    LAST_TURNS,
    MAIN,
    TIE_BREAK,
    Ends,
    Phase,
    Position,
    Scores,
)
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.near_optimal import duel_of
from dicesearch.turn.interface import BestPlay, Play
from dicesearch.turn.stakes import LineStakes

_TIE_BREAK_OPENING = Phase(0, 0, TIE_BREAK, waiting=(1,))


@dataclass(frozen=True, eq=False)
class _LeaderOnlyValues(Values):
    """The last turns of a race of two, read for the mover of a `larger_game` and its leader."""

    larger_game: Game = field(kw_only=True)

    def best_play(self, at: Position, game: Game | None = None) -> BestPlay:
        return super().best_play(at, self.larger_game)

    @staticmethod
    def _reduce_to_two(phase: Phase, scores: Scores) -> tuple[Phase, Scores]:
        opponent_scores = [scores[seat] for seat in phase.played or phase.waiting]
        best_score = np.max(np.broadcast_arrays(*opponent_scores), axis=0)
        reduced = (
            _TIE_BREAK_OPENING if phase.opens_tie_break else Phase(0, 0, phase.part, played=(1,))
        )
        return reduced._replace(memory=phase.memory), [scores[phase.seat], best_score]

    def after(self, phase: Phase, ending: int, scores: Scores, seats: Sequence[int]) -> Floats:
        if len(scores) > 2:
            phase, scores = self._reduce_to_two(phase, scores)
        return super().after(phase, ending, scores, [0])

    def tops(self, lines: Lines) -> Ints:
        if len(lines.scores) > 2:
            phase, scores = self._reduce_to_two(lines.phase, lines.scores)
            lines = lines._replace(phase=phase, scores=scores)
        return super().tops(lines)

    def along(self, lines: Lines, seats: Sequence[int]) -> list[LineStakes]:
        phase, scores = self._reduce_to_two(lines.phase, lines.scores)
        return super().along(lines._replace(phase=phase, scores=scores), [0])

    def worths(self, phase: Phase, scores: Scores, ends: Ends, seat: int) -> Floats:
        return super().worths(*self._reduce_to_two(phase, scores), ends, 0)


def _solve_tables(game: Game, start: Position) -> dict[str, ValueTable]:
    from dicesearch.solvers.game_solver import GameSolver

    solver = GameSolver(game, None, None, start=start, is_checked=False)
    return solver.build_value_function(solver.solve()).tables


@lru_cache(maxsize=8)
def get_default_last_turns(game: Game) -> Values:
    """Return the values for which such a last turn is greedy."""
    two_player_game = game if game.players == 2 else duel_of(game)
    tables: dict[str, ValueTable] = {}
    for seat in range(1 if two_player_game.between.turns_alike else 2):
        phase = Phase(seat, 0, TIE_BREAK, played=(1 - seat,))
        tables |= _solve_tables(two_player_game, Position(phase, (game.goal_steps,) * 2))
    if game.players == 2:
        return Values(game, tables, (game.ties,))
    return _LeaderOnlyValues(two_player_game, tables, (two_player_game.ties,), larger_game=game)


def get_reference_values(game: Game, strategy: Strategy, phase: Phase) -> Values | None:
    """Return the values for which a strategy's turn in this phase is greedy, if there are any."""
    if phase.part != MAIN and not strategy.decides_last_turns(game):
        return get_default_last_turns(game)
    return strategy.value_function


def get_turn_policy(game: Game, strategy: Strategy, state: Position, drawn: int = 0) -> Play:
    """Return how a strategy's turn is played: by itself, unless it has no rule for a last turn."""
    if state.phase.part == MAIN or strategy.decides_last_turns(game):
        return strategy.play_at(game, state, drawn)
    return get_default_last_turns(game).play(state)


def add_optimal_last_turns(game: Game, seat_values: list[Floats]) -> Values:
    """Return the values of a race of two, given each seat's value of ending its turn on each
    [opponent's score, own score] below the goal. One table serves seats that are alike."""
    start = Position(Phase(0, 0, LAST_TURNS, waiting=(1,)), (game.goal_steps, 0))
    tables = _solve_tables(game, start) if game.between.has_last_turns else {}
    space = ByScores((range(game.goal_steps),) * 2)
    for seat, values in enumerate(seat_values):
        name = table_name(game.between.phase(1 - seat), len(seat_values) == 1)
        tables[name] = ValueTable(space, np.ascontiguousarray(values)[..., None])
    return Values(game, tables, (game.ties,))
