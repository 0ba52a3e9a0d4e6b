"""Refuses a race that some given strategies may never finish.

The Bellman equation of such a race has many solutions, so a solver's values would mean nothing.
The probability of finishing the main part is the least solution of p(s) = sum P(s, s') p(s'), with
p = 1 from the goal on. Solving for it costs about as much as the race, so it is skipped wherever a
cheaper argument shows that p = 1. Tie-breaks are searched separately.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from dicesearch.errors import EndlessGameError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.hopeless import catches
from dicesearch.positions.values import Values, ValueTable
from dicesearch.rules.between_turns import (
    MAIN,
    OVER,
    TIE_BREAK,
    Ends,
    Phase,
    Position,
    Seats,
)
from dicesearch.rules.written import BUST
from dicesearch.runner.deadline import seconds_left
from dicesearch.solvers.default_last_turns import get_turn_policy
from dicesearch.solvers.game_solver import GameSolver
from dicesearch.strategies.base import Strategy, turn_table_of
from dicesearch.turn.flows import BANKED
from dicesearch.turn.transitions import list_transitions

_MAX_ENDLESS_PROBABILITY = 1e-7
_MIN_PROBABILITY = 1e-12
"""An outcome that is less likely than this is not counted as a way to finish."""
_MIN_VALUE_DIFFERENCE = 1e-9
_MAX_BUSTS = 64


def require_termination(
    game: Game,
    player: Strategy,
    opponent: Strategy,
    start: Position | None = None,
    seats: Seats = (),
) -> None:
    """Raise EndlessGameError if `player`, in one of the `seats` and with `opponent` in the others,
    may never finish the race from `start`. The defaults are every seat, and the first position."""
    if not (game.goal and game.rivals):
        return
    start = start or game.between.first
    if start.phase.part == MAIN and not _is_sure_to_finish(game, player, opponent):
        for seat in seats or range(game.players):
            probability = 1 - _compute_finish_probability(game, player, opponent, start, seat)
            if probability > _MAX_ENDLESS_PROBABILITY:
                raise EndlessGameError(
                    f"{_describe_matchup(game, player, opponent)} can go on for ever: "
                    f"{100 * probability:.3g}% of games never end. Change the strategies or the "
                    "rules, so that the goal is always reached."
                )
    require_finite_tie_breaks(game, player, opponent)


def require_first_score(game: Game, *players: Strategy) -> None:
    """Raise EndlessGameError if none of the `players` can score from the start of a race."""
    rules = game.between
    if not game.goal or game.bust_pays or rules.lasting or game.start or game.seat_dice:
        return
    if not any(player.play_at(game, rules.first).flows.scores[1:].any() for player in players):
        names = " and ".join(dict.fromkeys(player.name for player in players))
        raise EndlessGameError(
            f"With these dice {names} would never score, so the race has no end."
        )


def require_finite_tie_breaks(game: Game, player: Strategy, opponent: Strategy) -> None:
    """Raise EndlessGameError if a tie-break between these strategies is sure to be tied again."""
    if _has_endless_tie_break(game, player, opponent):
        raise EndlessGameError(
            f"{_describe_matchup(game, player, opponent)} can go on for ever: every tie-break "
            "ends in another tie. Give --ties split."
        )


def _describe_matchup(game: Game, player: Strategy, opponent: Strategy) -> str:
    names = (each.name or "best play" for each in dict.fromkeys((player, opponent)))
    return f"In {game}, {' against '.join(names)}"


def _is_sure_to_finish(game: Game, player: Strategy, opponent: Strategy) -> bool:
    """Whether a cheap argument shows that the main part ends, from every position."""
    if game.between.settles:
        return False
    if _always_scores(game, player) or _always_scores(game, opponent):
        return True
    return player is opponent and _always_changes_value(game, player)


def _always_scores(game: Game, player: Strategy) -> bool:
    """Whether a player can bank something in every turn, or can always get to the goal.

    No other player can lower its score, so a run of such turns ends the main part.
    """
    rules = game.between
    if rules.is_exact:
        return False
    if player.value_function:
        # Best play has a reason to hold back only if banking leaves something to the next player.
        # Even then it would rather try for the goal in one turn, if that wins at once.
        if not rules.has_exits:
            return True
        return not rules.has_last_turns and rules.over is None and bool(catches(game)[-1] > 0)
    turns = map(game.general_turn_of, range(game.players))
    if not (game.digest or game.over) and all(
        list_transitions(turn.model).min_loss_probability.max() < 1 - _MIN_PROBABILITY
        for turn in turns
    ):
        return True  # No throw is sure to be lost, so the dice can get to any total.
    if rules.has_exits:
        return False
    return bool(turn_table_of(game, player).ended[:, BANKED + 1 :].any(axis=1).all())


@lru_cache(maxsize=2)
def _always_changes_value(game: Game, player: Strategy) -> bool:
    """Whether best play for two changes its value within a few busts, from every position.

    Values are constant on a closed class of positions. If every throw can bust, such a class
    contains all the positions that a run of busts leads to.
    """
    rules, values = game.between, player.value_function
    is_zero_sum = game.players == 2 and rules.is_constant_sum(game.ties) and not rules.may_never_end
    if not (values and is_zero_sum and player.is_equilibrium(game)):
        return False
    turns = map(game.general_turn_of, range(game.players))
    if any(turn.can_wipe or not turn.model.min_loss_probability.all() for turn in turns):
        return False
    grid = np.indices((game.goal_steps - rules.floor,) * 2).reshape(2, -1) + rules.floor
    bust_counts = range(max(1, rules.penalty_busts))
    return not any(
        _can_keep_value(values, rules.phase(seat, 0, busts)._replace(memory=memory), grid)
        for seat, memory, *busts in product(range(2), range(rules.memories), *[bust_counts] * 2)
    )


def _can_keep_value(values: Values, phase: Phase, scores: Ints) -> bool:
    """Whether one of the positions `scores[seat, position]` keeps its value through many busts."""
    rules = values.rules
    for _ in range(_MAX_BUSTS):
        turn_values = 1 - values.read(phase, scores, [1 - phase.seat])[0]
        opening = rules.opening_at(phase, scores, values.game.written_of(phase.seat).start)
        for following, next_scores, mask in rules.outcomes(phase, scores, Ends(BUST, 0, opening)):
            if following.part == MAIN:
                bust_values = values.read(following, next_scores, [phase.seat])[0]
                is_kept = np.abs(turn_values[mask] - bust_values) < _MIN_VALUE_DIFFERENCE
                break
        else:
            return False
        if not is_kept.any():
            return False
        phase = following._replace(memory=following.memory[is_kept], offer=None)
        scores = np.array(next_scores)[:, is_kept]
    return True


def _compute_finish_probability(
    game: Game, player: Strategy, opponent: Strategy, start: Position, seat: int
) -> float:
    # For two, the tables cover the whole race. For more, they can begin at `start`.
    onward = start if game.players > 2 and start != game.between.first else None
    probabilities = _solve_finish_probabilities(game, player, opponent, onward)
    return float(probabilities.read(*start, [seat])[0]) if probabilities else 1.0


@lru_cache(maxsize=2)
def _solve_finish_probabilities(
    game: Game, player: Strategy, opponent: Strategy, onward: Position | None
) -> Values | None:
    """Return p for `player` in each seat. Return None if the iteration does not converge: the race
    is then merely long, and its own solve reports that."""
    race = GameSolver(game, player, opponent, start=onward)
    model = race.build_model(0, len(race.list_stages()) - 1)
    model = replace(model, payoffs=np.ones_like(model.payoffs))
    finished = {
        name: np.ones(1) for name, layout in model.layouts.items() if layout not in model.stage
    }
    tolerance = _MAX_ENDLESS_PROBABILITY / 100
    objective = replace(race.objective, starts_from_zero=True, tolerance=tolerance)
    solver = race.build_stage_solver(model, objective, finished)
    progress = solver.start(None)
    is_finished = False
    while not is_finished:
        seconds_left()
        progress, _, is_finished = solver.step(progress, sys.maxsize)
    if progress["residual"] > tolerance:
        return None
    tables = {
        layout.name: ValueTable(layout.space, solver.tables[layout.name]) for layout in model.stage
    }
    return Values(game, tables, (game.ties,))


def _has_endless_tie_break(game: Game, player: Strategy, opponent: Strategy) -> bool:
    rules = game.between
    if game.ties != "replay" or not rules.has_last_turns:
        return False
    # To tie every time, the second player needs a turn that is sure to score.
    if not math.isclose(catches(game)[0], 1, abs_tol=_MIN_PROBABILITY):
        return False
    pairs = dict.fromkeys(permutations((player, opponent, opponent)[: game.players], 2))
    scores = (game.goal_steps,) * 2 + (0,) * (game.players - 2)
    return not all(
        _can_finish(
            game, pair, Position(Phase(0, 0, TIE_BREAK, waiting=(1,), memory=memory), scores)
        )
        for pair, memory in product(pairs, range(rules.memories))
    )


def _can_finish(game: Game, players: tuple[Strategy, ...], opening: Position) -> bool:
    """Search the tie-break that begins at `opening` for a way to end the game."""
    pending, visited = [opening], {opening}
    while pending:
        position = pending.pop()
        for outcome in _list_outcomes(game, players[position.seat], position):
            successor = game.between.after(position, *outcome)
            if successor.phase.part == OVER:
                return True
            if successor.phase.opens_tie_break:
                successor = successor._replace(scores=opening.scores)
            if successor not in visited:
                visited.add(successor)
                pending.append(successor)
    return False


def _list_outcomes(game: Game, player: Strategy, position: Position) -> Iterator[tuple[int, ...]]:
    """Yield each (ending, total, situation) in which a player's turn can end."""
    outcomes, (probabilities,) = get_turn_policy(game, player, position).list_outcomes()
    yield from map(tuple, np.transpose(outcomes)[probabilities > _MIN_PROBABILITY].tolist())
