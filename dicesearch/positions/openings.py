"""How the turn at a game state begins, and which of its outcomes the rules tell apart."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.hopeless import level_total
from dicesearch.rules.between_turns import MAIN, Phase, Position, Scores
from dicesearch.turn.interface import Play
from dicesearch.turn.start import TurnStart

if TYPE_CHECKING:  # It loads numba, which merely naming a strategy should not.
    from dicesearch.turn.graph import OutcomeSpace


def get_outcome_space(game: Game, phase: Phase) -> OutcomeSpace | None:
    """Return the outcomes of a turn in `phase`, whatever the scores.

    It is None if the value of an outcome depends only on its kind and on the score that it leaves.
    """
    if not game.between.has_exits:
        return None
    return _get_cached_space(game, phase.seat, int(phase.memory), phase.part == MAIN)


@lru_cache(maxsize=1024)
def _get_cached_space(game: Game, seat: int, memory: int, is_main: bool) -> OutcomeSpace:
    from dicesearch.positions.outcome_spaces import get_dense_space, get_reachable_space

    horizon = level_total(game, is_main)
    if game.between.lasting:  # Its functions were asked only about what a turn can reach.
        return get_reachable_space(game, Phase(seat, memory=memory), horizon)
    return get_dense_space(game, seat, horizon)


def find_possible_nodes(game: Game, phase: Phase) -> NDArray[np.bool_]:
    """In a game with functions between turns: mark each [total, turn_state] in which a turn can
    stand. The last row stands for all higher totals, and has every state that a move leads to."""
    from dicesearch.positions.outcome_spaces import list_openings

    space = get_outcome_space(game, phase)
    assert space
    is_possible = space.is_node.copy()
    is_possible[-1] = is_possible.any(axis=0)
    is_possible[0, list_openings(game, Phase(phase.seat, memory=phase.memory))] = True
    return is_possible


def get_turn_start(game: Game, phase: Phase, scores: Scores) -> TurnStart:
    """Return how the turns at some game states begin. They must have the same memory."""
    rules = game.between
    score = scores[phase.seat]
    return TurnStart(
        state=rules.opening_at(phase, scores, game.written_of(phase.seat).start),
        min_bank=np.maximum(rules.least(score), rules.least_bank),
        max_total=rules.highest(score),
        offer=phase.offer,
        space=get_outcome_space(game, phase),
    )


def start_policy(
    game: Game, position: Position, policy: Play, take_over_rule: Floats | None = None
) -> Play:
    """Return a fixed policy, made for the default start, as it plays at `position`."""
    if get_outcome_space(game, position.phase) is None:
        return policy
    return policy.with_start(get_turn_start(game, *position), take_over_rule)


def first_situation(game: Game, at: Position) -> int:
    """Return the turn state in which the player's turn opens, if nothing is taken over."""
    turn = game.turn_of(at.seat)
    if not game.between.lasting:
        return turn.opening
    return int(turn.opening_of(game.between.opening_at(*at, game.written_of(at.seat).start)))
