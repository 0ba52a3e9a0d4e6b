"""Checks sampled states of a solved table, without the solver's arrays or kernels.

A sampled state's value must satisfy the Bellman equation. Its successors come from the rules
between turns, and its turn is solved by a scalar sweep over the unreduced turn. So an error in the
successor arrays, in the reduced turn or in a kernel shows as a residual. The rules themselves are
checked in the tests, against solvers that have rules of their own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.threads import map_in_parallel
from dicesearch.kernels.turn.written import plain_exit_values
from dicesearch.positions.carried import carrying
from dicesearch.positions.hopeless import level_total, widest_lead
from dicesearch.positions.outcome_spaces import get_reduced_model
from dicesearch.positions.spaces import Lines
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, Ends, Position
from dicesearch.rules.written import BANK, BUST, WIPE
from dicesearch.solvers.indexing import TableLayout
from dicesearch.turn.stakes import LineStakes

_MAX_MOVES = 1e8
"""The work of checking one table."""
_MAX_LINES = 400
_MAX_RACE_STATES = 1_000
_MAX_SINGLE_STATES = 40
_MIN_STATES = 3
_CELLS_PER_BATCH = 2**15


def compile_check_kernels(game: Game) -> None:
    """Compile the kernels that check a solve and report on it, while the solver's own compiles."""
    terminal_values = LineStakes(np.arange(2.0), np.zeros(1), np.zeros(1), np.zeros(1, int))
    game.turn.check_best_plays(terminal_values, 1)
    assert game.turn.best_play(terminal_values.at(0)).flows and game.turn.reachable(1).size


@dataclass(frozen=True)
class StateChecker:
    """`values` has every player's column, and `policy_values` is what the strategy keeps of it.

    The mover is optimal. In an equilibrium, so is everybody else.
    """

    values: Values
    policy_values: Values
    is_equilibrium: bool

    @property
    def _values_sum_to_one(self) -> bool:
        rules = self.values.rules
        is_constant_sum = rules.is_constant_sum(self.values.ties[0]) and not rules.may_never_end
        return self.is_equilibrium and is_constant_sum

    def measure_error(self, layout: TableLayout) -> float:
        """Return the largest error in a table, over all its states or an even sample.

        The mover's value must be that of the best turn, the kept values must be the solved ones,
        and in a constant-sum equilibrium the players' values must add up to 1.
        """
        game = self.values.game
        rules = game.between
        if rules.take_over or rules.lasting or rules.is_exact:
            return max(map_in_parallel(self._measure_state_error, [*self._sample_states(layout)]))
        # Otherwise only the mover's score tells outcomes apart, so a line is checked at once.
        line_indices, stride = self._sample_lines(layout)
        batch_size = max(32, _CELLS_PER_BATCH // max(layout.space.shape))
        errors = (
            self._measure_line_error(lines, stride)
            for first in range(0, len(line_indices), batch_size)
            for lines in layout.list_lines(game, line_indices[first:][:batch_size])
        )
        return max(errors, default=0.0)

    def _sample_lines(self, layout: TableLayout) -> tuple[Ints, int]:
        """Return the lines to check and the stride along each, about equally sparse on all axes."""
        game = self.values.game
        space = layout.space
        is_main = layout.phase.part == MAIN
        total_count = max(space.shape) + (widest_lead(game) if is_main and game.goal else 0)
        move_count = _MAX_MOVES / (1 if is_main else 10) / max(1, game.between.penalty_busts)
        state_count = move_count / (game.turn.work * total_count)
        if is_main and game.goal and game.rivals:  # A best response checks every state too.
            state_count = min(state_count / 4, _MAX_RACE_STATES)
        state_count = min(space.size, max(_MIN_STATES, state_count))
        line_length = space.size / space.line_count
        sparsity = (space.size / state_count) ** (1 / game.players)
        stride = max(1, round(min(line_length / _MIN_STATES, sparsity)))
        line_count = math.ceil(state_count / math.ceil(line_length / stride))
        line_count = min(space.line_count, _MAX_LINES, line_count)
        stride = max(stride, math.ceil(line_length * line_count / state_count / 2))
        if is_main:
            indices = (np.arange(line_count) + 0.5) * space.line_count / line_count
        else:  # In last turns, the narrowest leads matter most.
            indices = np.geomspace(1, space.line_count, line_count).round() - 1
        return np.unique(indices.astype(int)), stride

    def _measure_line_error(self, lines: Lines, stride: int) -> float:
        game = self.values.game
        rules = game.between
        phase = lines.phase
        scores = lines.with_own(lines.own[None])
        claimed = self.values.read(phase, scores, range(game.players))[: game.players]
        allowance = self.policy_values.errors(phase, scores)
        allowance = np.broadcast_to(0 if allowance is None else allowance, claimed.shape[1:])
        expected = claimed[phase.seat] + rules.turn_cost
        errors = []
        pairs = zip(self.values.guide(lines), self.policy_values.guide(lines), strict=True)
        for line, (solved, kept) in enumerate(pairs):
            length = int(lines.lengths[line])
            first = int(lines.lowest[line] - lines.own[0])
            states = slice(first, first + length)
            # The sample ends on the last state, in which a last turn has the least to make up.
            skipped_count = (length - 1) % stride
            sample = LineStakes(*(part[skipped_count:] for part in solved))
            optimal = game.turn_of(phase.seat).check_best_plays(sample, stride)
            residuals = np.abs(optimal - expected[line, states][skipped_count::stride])
            if not (rules.goal or rules.low_wins):
                # Past a table's boundary, a loss can look better than any total. Whether to roll on
                # there is undefined, and the truncation counts the play that gets so far.
                max_loss = np.maximum(sample.bust, sample.wipe)[::stride]
                residuals[max_loss > sample.worth[-1] + 1e-12] = 0
            errors.append(residuals)
            difference = np.abs(kept.worth[:length] - solved.worth[:length])
            errors.append(difference - allowance[line, states])
            if self._values_sum_to_one:
                errors.append(np.abs(claimed[:, line, states].sum(axis=0) - 1))
        is_last_turn_of_two = game.players == 2 and phase.part != MAIN
        if self.is_equilibrium and is_last_turn_of_two and not self._values_sum_to_one:
            errors.append(self._measure_leader_errors(lines, claimed[1 - phase.seat, 0]))
        return float(np.concatenate(errors).max())

    def _measure_leader_errors(self, lines: Lines, claimed: Floats) -> Floats:
        """Where ties lose, the leader's value is no complement, so some last turns are followed."""
        seat = lines.phase.seat
        turn = self.values.game.turn_of(seat)
        terminal_values = self.values.along(lines, [seat, 1 - seat])[0]
        indices = len(claimed) - np.unique(np.geomspace(1, len(claimed), 8).astype(int))
        expected = [
            terminal_values.layer(1)
            .at(index)
            .earned(turn.best_play(terminal_values.layer(0).at(index)).flows)
            for index in indices
        ]
        return np.abs(claimed[indices] - expected)

    def _sample_states(self, layout: TableLayout) -> Iterator[Position]:
        """Yield random states of a table, half of them with an offer or a memory."""
        game = self.values.game
        written = game.written
        persistent = self.values.get_carried_layout(layout.phase)
        move_count = len(written.gain) + 50 * len(written.situations)
        move_count *= level_total(game, layout.phase.part == MAIN)
        state_count = _MAX_MOVES / move_count / max(1, game.between.penalty_busts) ** 2 / 2
        _, numbering = get_reduced_model(game, 0)
        kinds: Ints = 1 + np.arange(persistent.kinds)
        if game.take_over:
            kinds = 1 + numbering.source_state[: numbering.stoppable_count]
        rng = np.random.default_rng(0)
        for index in range(int(np.clip(state_count, 2, _MAX_SINGLE_STATES))):
            (lines,) = layout.list_lines(game, rng.integers(layout.space.line_count, size=1))
            scores = [int(np.ravel(score)[0]) for score in lines.with_own(rng.choice(lines.own))]
            phase = lines.phase
            total_count = persistent.counts[layout.space.cells(phase, scores)]
            if index % 2 and total_count:
                phase = carrying(
                    game, phase, int(rng.choice(kinds)), int(rng.integers(total_count))
                )
            yield Position(phase, tuple(scores))

    def _measure_state_error(self, state: Position) -> float:
        """The sweep takes every total and every turn state, whether or not the turn reaches it."""
        game = self.values.game
        rules = game.between
        turn = game.general_turn_of(state.seat).rules
        horizon = level_total(game, state.phase.part == MAIN)
        shape = horizon + 1, len(turn.may_stop), 3
        end_states = np.arange(shape[1] if rules.minds_situation else 1)
        outcomes = Ends(
            np.array([WIPE, BUST, BANK]), np.arange(shape[0])[:, None, None], end_states[:, None]
        )
        terminal_values = self.policy_values.worths(*state, outcomes, state.seat)
        min_bank = int(max(rules.least(state.own), rules.least_bank))
        throw_values = plain_exit_values(
            turn,
            np.broadcast_to(terminal_values, shape).copy(),
            min_bank,
            int(rules.highest(state.own)),
        )
        optimal = throw_values[0, rules.opening_at(*state, turn.start)]
        if offer := state.phase.offer:
            optimal = max(optimal, throw_values[min(offer.total, horizon), offer.situation])
        claimed = self.values.read(*state, range(game.players))
        error = abs(optimal - rules.turn_cost - claimed[state.seat])
        return float(max(error, abs(claimed.sum() - 1)) if self._values_sum_to_one else error)
