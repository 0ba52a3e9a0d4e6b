"""The turn of each seat and phase of a game, as the turn kernels take it."""

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.turn.model import ReducedTurnModel
from dicesearch.rules.between_turns import NO_LIMIT, Phase, with_score
from dicesearch.turn.graph import OutcomeSpace, build_dense_space, build_reachable_space
from dicesearch.turn.reduction import StateNumbering

_TABLE_BYTES_PER_CELL = 200
"""Three tables of 8-byte values in 8 lanes, and the graph."""


def get_reduced_model(game: Game, seat: int) -> tuple[ReducedTurnModel, StateNumbering]:
    """Return the reduced turn of a seat, and the numbering of its turn states."""
    turn = game.general_turn_of(seat)
    return turn.get_model(game.between.minds_situation), turn.numbering


def list_openings(game: Game, phase: Phase) -> list[int]:
    """Return the turn states in which a turn in `phase` can open, whatever the scores."""
    rules = game.between
    turn = game.general_turn_of(phase.seat)
    if not rules.lasting:
        return [turn.opening]
    scores = np.arange(rules.floor, game.goal_steps)
    all_scores = with_score([scores[:, None]] * game.players, phase.seat, scores)
    source_states = np.unique(rules.opening_at(phase, all_scores, turn.written.start))
    return list(turn.opening_of(source_states).tolist())


def get_reachable_space(game: Game, phase: Phase, horizon: int) -> OutcomeSpace:
    """Return all that a turn in `phase` can reach, whatever the scores.

    Seats and phases with the same turn get the same object.
    """
    rules = game.between
    model, numbering = get_reduced_model(game, phase.seat)
    _require_table_memory(model, horizon)
    return build_reachable_space(
        model,
        numbering,
        horizon,
        openings=tuple(list_openings(game, phase)),
        max_total=NO_LIMIT if rules.over is None else rules.over,
        has_limit=rules.is_exact or rules.over is not None,
        has_offers=rules.take_over,
    )


def get_dense_space(game: Game, seat: int, horizon: int) -> OutcomeSpace:
    """Return the space of a seat's turn with every total, for questions about any node."""
    rules = game.between
    model, numbering = get_reduced_model(game, seat)
    _require_table_memory(model, horizon)
    return build_dense_space(model, numbering, horizon, rules.is_exact or rules.over is not None)


def _require_table_memory(model: ReducedTurnModel, horizon: int) -> None:
    table_bytes = _TABLE_BYTES_PER_CELL * float(horizon + model.max_gain) * model.column_count
    limits.require_memory("This turn", table_bytes, "Lower --goal.")
