"""Simulates the turns of many games at once, each played greedily for a value function."""

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.openings import get_outcome_space, get_turn_start
from dicesearch.positions.spaces import Lines
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import Offer, Phase
from dicesearch.turn.graph import OutcomeSpace
from dicesearch.turn.interface import Games
from dicesearch.turn.line_policies import build_line_batch
from dicesearch.turn.policy_batch import PolicyBatch
from dicesearch.turn.reduction import expand_ranges, get_offsets

_LINES_PER_BATCH = 512
_OUTCOMES_PER_BATCH = 2**19


def sample_greedy_turns(
    game: Game, values: Values, phase: Phase, games: Games, scores: Ints
) -> None:
    """Play a turn in `phase` in each of `games`, whose scores are `scores[seat, game]`."""
    if not len(games.which):
        return
    if space := get_outcome_space(game, phase):
        _sample_by_outcomes(game, values, phase, games, scores, space)
    else:
        _sample_by_lines(game, values, phase, games, scores)


def _sample_by_outcomes(
    game: Game, values: Values, phase: Phase, games: Games, scores: Ints, space: OutcomeSpace
) -> None:
    """Each game has terminal values of its own."""
    turn = game.general_turn_of(phase.seat)
    batch_size = 1 + _OUTCOMES_PER_BATCH // space.outcome_count
    for indices in np.array_split(games.which, -(-len(games.which) // batch_size)):
        offer = games.offer and Offer(*(field[indices] for field in games.offer))
        start = get_turn_start(game, phase._replace(offer=offer), scores[:, indices])
        terminal_values = values.worths(phase, scores[:, indices, None], space.outcomes, phase.seat)
        batch = PolicyBatch.for_outcomes(turn, start, terminal_values)
        batch.sample(games._replace(which=indices), np.arange(len(indices) + 1))


def _sample_by_lines(game: Game, values: Values, phase: Phase, games: Games, scores: Ints) -> None:
    """Games with the same opponents' scores share a line of terminal values, and games that also
    have the same player's score share a vector lane."""
    turn = game.general_turn_of(phase.seat)
    opponent_scores = np.delete(scores[:, games.which], phase.seat, axis=0)
    order = np.lexsort((games.banked[games.which], *opponent_scores))
    indices = games.which[order]
    begins_line = np.append(True, np.diff(opponent_scores[:, order]).any(axis=0))
    begins_turn = begins_line | np.append(True, np.diff(games.banked[indices]) != 0)
    game_offsets = np.append(np.flatnonzero(begins_turn), len(indices))
    turn_games = indices[game_offsets[:-1]]
    turn_scores = games.banked[turn_games].astype(int)
    turn_offsets = np.append(np.flatnonzero(begins_line[game_offsets[:-1]]), len(turn_games))
    min_scores = turn_scores[turn_offsets[:-1]]
    line_lengths = turn_scores[turn_offsets[1:] - 1] - min_scores + 1

    line_order = np.argsort(min_scores, kind="stable")
    for first in range(0, len(line_order), _LINES_PER_BATCH):
        lines = line_order[first : first + _LINES_PER_BATCH]
        line_scores = list(scores[:, turn_games[turn_offsets[lines]], None])
        stakes = values.guide(Lines(phase, line_scores, min_scores[lines], line_lengths[lines]))
        turn_counts = np.diff(turn_offsets)[lines]
        turns = expand_ranges(turn_offsets[lines], turn_counts)
        line_indices = np.arange(len(lines)).repeat(turn_counts)
        relative_scores = turn_scores[turns] - min_scores[lines][line_indices]
        # Lanes with similar horizons waste the least work.
        horizons = np.array([len(line.worth) for line in stakes])[line_indices] - relative_scores
        order = np.argsort(horizons, kind="stable")
        batch = build_line_batch(turn, stakes, line_indices[order], relative_scores[order])
        game_counts = np.diff(game_offsets)[turns[order]]
        batch_games = indices[expand_ranges(game_offsets[turns[order]], game_counts)]
        batch.sample(games._replace(which=batch_games), get_offsets(game_counts))
