"""The forward pass over game states, when every seat's policy is given.

With P[x, y] the probability that the turn from the state x leads to y, the distribution before the
n-th turn is d[n + 1] = d[n] P. It is iterated until at most a given `tail` of the games go on.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from dicesearch.errors import SolverError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.positions.carried import CARRIED, Carried, carrying, find_carried_layout, kind_in
from dicesearch.positions.openings import get_outcome_space
from dicesearch.positions.values import Values, table_name
from dicesearch.rules.between_turns import OVER, Ends, Phase, Position, from_seat, with_score
from dicesearch.rules.written import BANK
from dicesearch.runner.deadline import seconds_left
from dicesearch.solve.state_batches import (
    NEGLIGIBLE_PROBABILITY,
    StateBatch,
    compute_outcomes,
    list_line_batches,
    list_space_batches,
)
from dicesearch.solvers.indexing import TableLayout
from dicesearch.strategies.base import Strategy
from dicesearch.turn.flows import BANKED, list_indexed_outcomes

MAX_STATES = 20_000_000
MAX_TRANSITIONS = 120_000_000
MAX_TURNS = 100_000
_MAX_OUTCOMES = 5e8
_MAX_WORK = 3e11
"""The number of turns times the number of transitions."""

StateDistribution = dict[str, Floats]
"""For each table that play may be in, the probability of each of its states."""


class GameChain:
    """The states of some tables, as a Markov chain.

    They are numbered one table after another. `terminal_index` stands for all other states.
    """

    def __init__(self, game: Game, layouts: list[TableLayout]) -> None:
        self.game = game
        self.layouts = {layout.name: layout for layout in layouts}
        sizes = [layout.space.size for layout in layouts]
        if (sum(sizes) if game.goal else max(sizes)) > MAX_STATES:
            raise SolverError(f"This game has over {MAX_STATES:,} positions to follow.")
        spaces = (get_outcome_space(game, layout.phase) for layout in layouts)
        outcome_counts = [space.outcome_count if space else 0 for space in spaces]
        if np.dot(sizes, outcome_counts) > _MAX_OUTCOMES:
            raise SolverError(
                f"This race has over {_MAX_OUTCOMES:,.0f} endings of turns to follow."
            )
        *offsets, self.terminal_index = np.cumsum([0, *sizes]).tolist()
        self._offsets = dict(zip(self.layouts, offsets, strict=True))
        self._transition_count = 0

    # States

    def find_layout(self, phase: Phase) -> TableLayout | None:
        """Return the table that serves a plain phase, if there is one."""
        names = () if phase.part == OVER else (table_name(phase, each) for each in (False, True))
        return next((self.layouts[name] for name in names if name in self.layouts), None)

    def build_point_mass(self, state: Position) -> StateDistribution:
        """Return the distribution in which play is certain to be in `state`."""
        layout = self.find_layout(state.phase)
        assert layout
        return {layout.name: np.eye(1, layout.space.size, int(layout.space.cells(*state)))[0]}

    def _get_base(self, layout: TableLayout) -> TableLayout:
        return self.layouts[layout.name.removesuffix(CARRIED)]

    def _get_persistent_layout(self, layout: TableLayout) -> Carried:
        base = self._get_base(layout)
        size = self.layouts[base.name + CARRIED].space.size
        return find_carried_layout(self.game, base.phase, base.space, size)

    def list_scores(self, layout: TableLayout) -> Ints:
        """Return `scores[seat, state]`, for a table of a race's main part."""
        _, scores = self._get_base(layout).list_states(self.game)
        if not layout.is_persistent:
            return scores
        cells, _, _ = self._get_persistent_layout(layout).parts(np.arange(layout.space.size))
        return scores[:, cells]

    def get_state(self, layout: TableLayout, index: int) -> Position:
        """Return one state of a table whose axes are scores."""
        base = self._get_base(layout)
        phase = base.phase
        if layout.is_persistent:
            parts = self._get_persistent_layout(layout).parts(np.array([index]))
            index, kind, total = (int(part[0]) for part in parts)
            phase = carrying(self.game, phase, kind, total)
        coordinates = np.unravel_index(index, base.space.shape)
        scores = [axis[each] for axis, each in zip(base.space.axes, coordinates, strict=True)]
        return Position(phase, from_seat(scores, -phase.seat))

    def _list_batches(self, layout: TableLayout) -> Iterator[StateBatch]:
        if get_outcome_space(self.game, layout.phase) is None:
            return list_line_batches(self.game, layout)
        persistent = self._get_persistent_layout(layout) if layout.is_persistent else None
        return list_space_batches(self.game, self._get_base(layout), persistent)

    # Transitions

    def _find_successors(self, phase: Phase, scores: Ints, outcomes: Ends) -> Ints:
        """Return the index in the chain of the state after each outcome from `scores[seat, :]`."""
        successors = np.full(scores.shape[1], self.terminal_index, np.int32)
        phase = phase._replace(offer=None)
        for following, new_scores, mask in self.game.between.outcomes(phase, scores, outcomes):
            if not (layout := self.find_layout(following.plain)):
                continue
            cells = layout.space.cells(following, new_scores)
            indices = self._offsets[layout.name] + cells
            if layout.name + CARRIED in self.layouts and np.any(kind_in(following)):
                persistent = self._get_persistent_layout(layout).places(cells, following)
                persistent_indices = self._offsets[layout.name + CARRIED] + persistent
                indices = np.where(persistent < 0, indices, persistent_indices)
            successors[mask] = indices
        return successors

    def build_transitions(self, layout: TableLayout, player: Values | Strategy) -> csr_array:
        """Return the rows of P for one table, in which `player` moves."""
        entries = []
        for batch in self._list_batches(layout):
            states, outcomes, probabilities = compute_outcomes(self.game, batch, player)
            self._transition_count += len(states)
            if self._transition_count > MAX_TRANSITIONS:
                raise SolverError(
                    f"This race has over {MAX_TRANSITIONS:,} ways from one position to the next."
                )
            successors = self._find_successors(batch.phase, batch.scores[:, states], outcomes)
            entries.append((probabilities, batch.indices[states].astype(np.int32), successors))
        probabilities, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        shape = layout.space.size, self.terminal_index + 1
        return csr_array((probabilities, (rows, columns)), shape)

    def compute_turn_values(
        self, layout: TableLayout, player: Values | Strategy, values: Values
    ) -> Floats:
        """Return the mover's expected `values` after the turn from each state of a table."""
        turn_values = np.zeros(layout.space.size)
        for batch in self._list_batches(layout):
            states, outcomes, probabilities = compute_outcomes(self.game, batch, player)
            phase = batch.phase._replace(offer=None)
            terms = probabilities * values.worths(
                phase, batch.scores[:, states], outcomes, phase.seat
            )
            turn_values[batch.indices] = np.bincount(states, terms, len(batch.indices))
        return turn_values

    def propagate_turn(
        self, layout: TableLayout, values: Values, probabilities: Floats
    ) -> StateDistribution:
        """Return the distribution after a greedy turn of a game of rounds, without building P."""
        game = self.game
        following = self.find_layout(game.between.following(layout.phase, BANK))
        assert following
        result = np.zeros(following.space.size)
        for indices, phase, scores, lines in list_line_batches(game, layout):
            assert lines
            turn = game.turn_of(phase.seat)
            firsts = lines.lengths.cumsum() - lines.lengths
            for stakes, first, length in zip(
                values.guide(lines), firsts, lines.lengths, strict=True
            ):
                line_probabilities = probabilities[indices[first : first + length]]
                if line_probabilities.max() <= NEGLIGIBLE_PROBABILITY:
                    continue
                banked, lost = turn.best_plays(stakes).spread(line_probabilities)
                # Banking up to some score has the same successor as banking 0 from that score.
                counts = [length, length, len(banked)]
                outcomes = list_indexed_outcomes(np.arange(BANKED + 1).repeat(counts))
                gains = np.concatenate([*map(np.arange, counts)])
                player_scores = scores[phase.seat, first] + gains
                line_scores = with_score(scores[:, first], phase.seat, player_scores)
                successors = self._find_successors(
                    phase, np.array(np.broadcast_arrays(*line_scores)), outcomes
                )
                np.add.at(
                    result, successors - self._offsets[following.name], np.append(lost, banked)
                )
        return {following.name: result}

    def iterate_turns(
        self,
        distribution: StateDistribution,
        get_transitions: Callable[[TableLayout], csr_array],
        tail: float,
    ) -> Iterator[StateDistribution]:
        """Yield the distribution before each turn, until at most `tail` of the games go on."""
        max_turns = MAX_TURNS
        boundaries = [*list(self._offsets.values())[1:], self.terminal_index]
        for turn_count in range(MAX_TURNS):
            if sum(part.sum() for part in distribution.values()) <= tail:
                return
            if turn_count > max_turns:
                break
            seconds_left()
            yield distribution
            successors = sum(
                part @ get_transitions(self.layouts[name]) for name, part in distribution.items()
            )
            parts = zip(self.layouts, np.split(successors, boundaries), strict=False)
            distribution = {name: part for name, part in parts if part.sum() > tail * 1e-9}
            max_turns = min(max_turns, int(_MAX_WORK / max(1, self._transition_count)))
        raise SolverError(f"With this play, a game can go on for over {max_turns:,} turns.")
