"""Batches of the game states of one table, and how the turn ends in each of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.positions.carried import Carried, carrying
from dicesearch.positions.openings import get_outcome_space, get_turn_start
from dicesearch.positions.spaces import Lines
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import Ends, Phase, Position, with_score
from dicesearch.runner.deadline import seconds_left
from dicesearch.solve.given import alike_turns
from dicesearch.solvers.indexing import TableLayout
from dicesearch.strategies.base import Strategy
from dicesearch.turn.flows import list_indexed_outcomes, stacked
from dicesearch.turn.graph import OutcomeSpace
from dicesearch.turn.interface import Play
from dicesearch.turn.line_policies import build_line_batch
from dicesearch.turn.policy_batch import PolicyBatch
from dicesearch.turn.reduction import expand_ranges

NEGLIGIBLE_PROBABILITY = 1e-20
_CELLS_PER_BATCH = 2**18
_OUTCOMES_PER_BATCH = 2**20


class StateBatch(NamedTuple):
    """Some states with one memory. `phase` has each one's offer, if there are offers.

    `lines` are the same states, unless the turn has an `OutcomeSpace`.
    """

    indices: Ints
    """[state] within the table"""
    phase: Phase
    scores: Ints
    """[seat, state]"""
    lines: Lines | None = None


class SparseOutcomes(NamedTuple):
    """The entries of a sparse matrix of the probability of each [state of a batch, outcome]."""

    states: Ints
    outcomes: Ends
    probabilities: Floats


def list_line_batches(game: Game, layout: TableLayout) -> Iterator[StateBatch]:
    """Yield the states of a table, some whole lines at a time."""
    line_count = layout.space.line_count
    batch_size = max(1, _CELLS_PER_BATCH // max(layout.space.shape) ** 2)
    for first in range(0, line_count, batch_size):
        seconds_left()
        for lines in layout.list_lines(game, np.arange(first, min(first + batch_size, line_count))):
            line_indices = _list_line_indices(lines)
            scores = [score[line_indices, 0] if np.ndim(score) else score for score in lines.scores]
            player_scores = expand_ranges(lines.lowest, lines.lengths)
            stacked_scores = np.array(
                np.broadcast_arrays(*with_score(scores, lines.phase.seat, player_scores))
            )
            cells = layout.space.cells(lines.phase, stacked_scores)
            indices = np.broadcast_to(cells, player_scores.shape)
            yield StateBatch(indices, lines.phase, stacked_scores, lines)


def list_space_batches(
    game: Game, base: TableLayout, persistent: Carried | None
) -> Iterator[StateBatch]:
    """Yield the states of the table `base`, or those of its `persistent` table."""
    phase, scores = base.list_states(game)
    indices = np.arange(persistent.size if persistent else base.space.size)
    zeros = np.zeros_like(indices)
    cells, kinds, totals = persistent.parts(indices) if persistent else (indices, zeros, zeros)
    if game.take_over:  # Only a turn state that allows stopping can be on offer.
        numbering = game.general_turn.numbering
        offered = numbering.source_state[: numbering.stoppable_count]
        groups = [(phase, indices[np.isin(kinds - 1, [-1, *offered])])]
    else:
        memories = np.unique(kinds).tolist()
        groups = [(phase._replace(memory=memory), indices[kinds == memory]) for memory in memories]
    for phase, group in groups:
        outcome_count = _require_space(game, phase).outcome_count
        for batch in np.array_split(group, 1 + len(group) * outcome_count // _OUTCOMES_PER_BATCH):
            seconds_left()
            if game.take_over:
                phase = carrying(game, phase, kinds[batch], totals[batch])
            yield StateBatch(batch, phase, scores[:, cells[batch]])


def compute_outcomes(game: Game, batch: StateBatch, player: Values | Strategy) -> SparseOutcomes:
    """Return how the turns end, for a player who is greedy for some values or follows a strategy.

    A strategy must be offered nothing.
    """
    if isinstance(player, Strategy):
        return _sparsify(*_follow_strategy(game, batch, player))
    outcomes, distributions = _follow_greedy_policy(game, batch, player)
    phase = batch.phase._replace(offer=None)
    is_mixed = player.is_mixed(phase, batch.scores)
    if batch.phase.offer:
        is_mixed &= batch.phase.offer.situation < 0
    distributions[is_mixed] = 0
    parts = [_sparsify(outcomes, distributions)]
    for state in np.flatnonzero(is_mixed):
        policy = player.play(Position(phase, tuple(batch.scores[:, state].tolist())))
        part = _sparsify(*policy.list_outcomes())
        parts.append(part._replace(states=part.states + state))
    if len(parts) == 1:
        return parts[0]
    states, outcome_parts, probabilities = map(np.hstack, zip(*parts, strict=True))
    return SparseOutcomes(states, Ends(*outcome_parts), probabilities)


def _follow_greedy_policy(game: Game, batch: StateBatch, values: Values) -> tuple[Ends, Floats]:
    phase, lines = batch.phase, batch.lines
    turn = game.general_turn_of(phase.seat)
    if lines:
        line_indices = _list_line_indices(lines)
        relative_scores = batch.scores[phase.seat] - lines.lowest[line_indices]
        policies = build_line_batch(turn, values.guide(lines), line_indices, relative_scores)
        distributions = policies.compute_distributions()
        return list_indexed_outcomes(np.arange(distributions.shape[1])), distributions
    space = _require_space(game, phase)
    terminal_values = values.worths(
        phase._replace(offer=None), batch.scores[..., None], space.outcomes, phase.seat
    )
    start = get_turn_start(game, phase, batch.scores)
    policies = PolicyBatch.for_outcomes(turn, start, terminal_values)
    return space.outcomes, policies.compute_distributions(space.outcome_count)


def _follow_strategy(game: Game, batch: StateBatch, strategy: Strategy) -> tuple[Ends, Floats]:
    phase, lines = batch.phase, batch.lines
    if lines:
        distributions, rows = strategy.turns_along(game, lines)
        rows = np.broadcast_to(rows, (len(lines.lengths), len(lines.own)))
        rows = rows[_list_line_indices(lines), batch.scores[phase.seat] - lines.lowest.min()]
        return list_indexed_outcomes(np.arange(distributions.shape[1])), distributions[rows]
    space = _require_space(game, phase)

    def compute_distribution(policy: Play) -> Floats:
        outcomes, (probabilities,) = policy.list_outcomes()
        return np.bincount(space.find_outcomes(outcomes), probabilities).astype(float)

    _, examples, groups = alike_turns(game, strategy, phase, batch.scores)
    states = (Position(phase, tuple(scores)) for scores in batch.scores[:, examples].T.tolist())
    distributions = stacked([compute_distribution(strategy.play_at(game, each)) for each in states])
    return space.outcomes, distributions[groups]


def _sparsify(outcomes: Ends, distributions: Floats) -> SparseOutcomes:
    states, columns = np.nonzero(distributions > NEGLIGIBLE_PROBABILITY)
    selected = Ends(*(field[columns] for field in outcomes))
    return SparseOutcomes(states, selected, distributions[states, columns])


def _list_line_indices(lines: Lines) -> Ints:
    """Return the line of each state."""
    return np.arange(len(lines.lengths)).repeat(lines.lengths)


def _require_space(game: Game, phase: Phase) -> OutcomeSpace:
    space = get_outcome_space(game, phase)
    assert space
    return space
