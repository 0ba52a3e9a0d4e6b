"""The policy of one turn, under any rules."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dicesearch.errors import InputError
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.turn.choices import (
    FIRST_ROLL_POSITION,
    THROW_POSITION,
    ExplicitChoices,
)
from dicesearch.kernels.turn.model import BANK_COLUMN, OUTCOME_KIND_COUNT, TIE_TOLERANCE
from dicesearch.kernels.turn.sampler import (
    UNKNOWN_THROW,
    SampledGames,
    SolvedTurn,
    TurnLimits,
    sample_policy_turns,
)
from dicesearch.rules.between_turns import NO_LIMIT, Ends, Offer
from dicesearch.rules.written import BANK, BUST, WIPE
from dicesearch.turn.flows import Flows, trimmed
from dicesearch.turn.graph import OutcomeSpace
from dicesearch.turn.interface import BestPlay, Games, Move, Play, Roll
from dicesearch.turn.prepared import WIPE_PENALTY, PreparedTurn
from dicesearch.turn.solution import (
    BEST_THROW,
    NO_OCCUPANCY,
    OPTIMAL_STOPPING,
    TurnSolution,
    compute_chosen_distributions,
)
from dicesearch.turn.stakes import Stakes
from dicesearch.turn.start import TurnStart

_MISMATCH_MESSAGE = "This strategy's choices are for other rules."


class MeanTotal(NamedTuple):
    """The turn's `mean_objective`, in which no total counts more than `target_total`."""

    target_total: int | None


Objective = Stakes | MeanTotal | Callable[[Ends], Floats]
"""A function must give the value of each outcome, with the turn's limits applied."""


class TurnPolicy(BestPlay):
    """Every decision that is not given maximizes the expected value of the `objective`.

    Parameters
    ----------
    objective
        If it is a function, `start` must have a `space`.
    stopping_rule : [total, stoppable turn_state]
        The probability of rolling again, and 0 past the last row.
    choices
        The throws and the moves. They need a `stopping_rule`.
    take_over_rule : [total, stoppable turn_state]
        It takes over an offer where this is positive. The last row stands for all higher totals.
    """

    def __init__(
        self,
        turn: PreparedTurn,
        start: TurnStart,
        objective: Objective,
        stopping_rule: Floats = OPTIMAL_STOPPING,
        choices: ExplicitChoices | None = None,
        take_over_rule: Floats | None = None,
    ) -> None:
        if choices and choices.record_offsets.shape[1] != len(turn.written.situations):
            raise InputError(_MISMATCH_MESSAGE)
        self.turn = turn
        self.start = start
        self.objective = objective
        self.least = int(start.min_bank)
        self._max_total = int(start.max_total)
        self._stopping_rule = np.ascontiguousarray(stopping_rule, float)
        self._is_stopping_fixed = stopping_rule.shape[1] > 0
        self._choices = choices
        self._take_over_rule = take_over_rule
        self._solution: TurnSolution | None = None
        is_default = start.state == turn.written.start
        self._opening = turn.opening if is_default else int(turn.numbering.column[start.state])

    def with_start(self, start: TurnStart, take_over_rule: Floats | None = None) -> Play:
        return TurnPolicy(
            self.turn, start, self.objective, self._stopping_rule, self._choices, take_over_rule
        )

    # The backward pass

    @cached_property
    def _objective(self) -> Stakes | Callable[[Ends], Floats]:
        if not isinstance(self.objective, MeanTotal):
            return self.objective
        if self.start.space:
            max_counted_total = self.start.space.graph.horizon
        else:
            stop_total = max(len(self._stopping_rule), self.least)
            max_counted_total = stop_total + self.turn.overrun + self.turn.longest
        max_counted_total = min(max_counted_total, self.objective.target_total or NO_LIMIT)
        return self.turn.mean_objective.build_stakes(max_counted_total, WIPE_PENALTY)

    @property
    def _max_stop_total(self) -> int:
        """A total from which the player stops wherever that is allowed."""
        if self._is_stopping_fixed:
            return len(self._stopping_rule)
        if isinstance(self._objective, Stakes):
            return len(self._objective.worth) - 1
        return NO_LIMIT

    def _get_space(self, last_start_total: int) -> tuple[OutcomeSpace, int]:
        """Return the space and the horizon for throws from totals up to `last_start_total`."""
        if self.start.space:
            return self.start.space, self.start.space.graph.horizon
        stop_total = max(self._max_stop_total, self.least, last_start_total + 1)
        horizon = stop_total + self.turn.horizon_padding
        return self.turn.get_complete_space(horizon), horizon

    def _compute_terminal_values(self, outcomes: Ends) -> Floats:
        stakes = self._objective
        if not isinstance(stakes, Stakes):
            return stakes(outcomes)
        # By the definition of `Stakes`, the last value applies to all higher totals.
        totals = np.where(outcomes.total < self.least, 0, outcomes.total)
        values = stakes.worth.take(totals, mode="clip").astype(float, copy=False)
        values[(outcomes.ending == BUST) | (outcomes.total > self._max_total)] = stakes.bust
        values[outcomes.ending == WIPE] = stakes.wipe
        return values

    def _get_solution(self, total: int = 0) -> TurnSolution:
        """Return a solution in which throws can be made from all totals up to `total`."""
        solution = self._solution
        if solution and (
            self.start.space or total <= max(solution.stop_total - 1, solution.last_start_total)
        ):
            return solution
        space, horizon = self._get_space(total)
        self._solution = solution = TurnSolution(
            space.graph,
            self._compute_terminal_values(space.get_outcomes(horizon)),
            self._stopping_rule,
            min_bank=self.least,
            max_total=self._max_total,
            stop_total=self._max_stop_total,
            horizon=horizon,
            last_start_total=horizon if self.start.space else total,
        )
        return solution

    def compute_roll_values(self, totals: Ints, states: Ints) -> Floats:
        """Return the value of the best throw from each of some nodes."""
        solution = self._get_solution(int(totals.max()))
        return solution.compute_roll_values(totals, states) + solution.batch.terminal_values[0]

    @cached_property
    def value(self) -> float:  # type: ignore[override]
        total, state = self._first_node
        return max(self.throw_values(state, total))

    def throw_values(self, situation: int, total: int) -> list[float]:
        return list(self._get_solution(total).get_throw_values(total, situation).tolist())

    def ending_value(self, ending: int, total: int, situation: int) -> float:
        source_state = self.turn.numbering.source_state[situation]
        outcome = Ends(*np.array([[ending], [total if ending == BANK else 0], [source_state]]))
        if self.start.space and self._solution:
            (index,) = self.start.space.find_outcomes(outcome)
            if index >= 0:
                return float(self._solution.batch.terminal_values[index])
        return float(self._compute_terminal_values(outcome)[0])

    @property
    def advantage(self) -> Floats:
        """By how much playing on beats stopping, at each [total, stoppable turn_state] below the
        total from which the player always stops."""
        solution = self._get_solution()
        model = solution.graph.model
        if not model.stoppable_count:
            return np.zeros((0, 1))
        row_count = min(max(solution.stop_total, 1), self._max_total + 1, solution.horizon + 1)
        values = solution.values[:row_count]
        bank_columns = model.outcome_column[: model.stoppable_count] + BANK_COLUMN
        advantage = values[:, : model.stoppable_count] - values[:, bank_columns]
        if self.start.space:
            advantage[~self.start.space.is_node[:row_count, : model.stoppable_count]] = 0
        return advantage

    # Single decisions

    @cached_property
    def roll(self) -> Floats:
        if self._is_stopping_fixed:
            return self._stopping_rule
        stopping_rule = (self.advantage > 0).astype(float)
        stopping_rule[: self.least] = 1
        return stopping_rule

    def rolls(self, situation: int, total: int) -> float:
        if self.start.space and not self._is_stopping_fixed:
            total = min(total, self.start.space.graph.horizon)
        return super().rolls(situation, total)

    def _get_choice(self, total: int, source_state: int, position: int, option_count: int) -> int:
        assert self._choices
        record_offsets, records = self._choices.record_offsets, self._choices.records
        offset = record_offsets[min(total, len(record_offsets) - 1), source_state]
        if option_count == 1 or not offset:
            return 0
        if offset + position >= len(records) or records[offset + position] >= option_count:
            raise InputError(_MISMATCH_MESSAGE)
        return int(records[offset + position])

    def pick_throw(self, situation: int, total: int) -> int:
        source_state = self.turn.numbering.source_state[situation]
        first_throw = self.turn.written.first_throw
        throw_count = first_throw[source_state + 1] - first_throw[source_state]
        if self._choices:
            return self._get_choice(total, source_state, THROW_POSITION, throw_count)
        solution = self._get_solution(total)
        return int(_find_maxima(solution.get_relative_throw_values(total, situation))[0])

    def pick_move(self, total: int, roll: Roll) -> Move:
        written = self.turn.written
        if self._choices:
            first_roll = written.first_roll[written.throw_of(roll.number)]
            position = FIRST_ROLL_POSITION + roll.number - first_roll
            source_state = written.situation_of(roll.number)
            return roll.moves[self._get_choice(total, source_state, position, len(roll.moves))]
        solution = self._get_solution(total)
        model = solution.graph.model
        state = self._opening
        if self.start.space:
            state = int(self.turn.numbering.column[written.situation_of(roll.number)])
            if not (total or self.start.offer or self.start.space.is_node[0, state]):
                state = self._opening
        gains, successors = np.array([move[:2] for move in roll.moves]).T
        stop_column = int(model.outcome_column[state]) + OUTCOME_KIND_COUNT
        columns = np.where(successors < 0, stop_column + successors, successors)
        values = solution.values[np.minimum(total + gains, solution.horizon), columns]
        return roll.moves[min(_find_maxima(values), key=lambda move: (-gains[move], columns[move]))]

    def _list_first_nodes(self, offers: Offer | None) -> Ints:
        """Return the total and the turn state of the first throw, for each offer or for none.

        If taking over is no better, the player opens a turn of their own.
        """
        if offers is None:
            return np.array([[0, self._opening]])
        source_states, totals = np.broadcast_arrays(*np.atleast_1d(*offers))
        nodes = np.tile([0, self._opening], (len(totals), 1))
        (offered,) = np.nonzero(source_states >= 0)
        totals = totals[offered]
        states = self.turn.numbering.column[source_states[offered]]
        if (rule := self._take_over_rule) is not None:
            is_taken = rule[np.minimum(totals, len(rule) - 1), states] > 0
        else:
            solution = self._get_solution()
            keys = np.append(totals, 0) * self.turn.model.state_count
            keys, inverse = np.unique(keys + np.append(states, self._opening), return_inverse=True)
            values = solution.compute_roll_values(*np.divmod(keys, self.turn.model.state_count))
            is_taken = values[inverse[:-1]] > values[inverse[-1]]
        nodes[offered[is_taken]] = np.column_stack([totals, states])[is_taken]
        return nodes

    @cached_property
    def _first_node(self) -> tuple[int, int]:
        if self.start.offer is None:
            return 0, self._opening
        total, state = self._list_first_nodes(self.start.offer)[0].tolist()
        return total, state

    @property
    def takes_over(self) -> bool:
        return self._first_node != (0, self._opening)

    # The forward pass

    def _compute_distributions(
        self, starts: Any, occupancy: Floats = NO_OCCUPANCY
    ) -> tuple[Ends, Floats]:
        """Return some outcomes, and the probability of each [start, outcome].

        A row of `starts` is a total, a turn state and a throw.
        """
        starts = np.array(starts, np.int64).reshape(-1, 3)
        last_start_total = int(starts[:, 0].max())
        if self._choices:
            space, horizon = self._get_space(last_start_total)
            try:
                distributions = compute_chosen_distributions(
                    self.turn.get_unmerged_graph(space.graph),
                    self._choices,
                    self._stopping_rule,
                    starts,
                    occupancy,
                    min_bank=self.least,
                    max_total=self._max_total,
                    horizon=horizon,
                )
            except IndexError:
                raise InputError(_MISMATCH_MESSAGE) from None
        else:
            solution = self._get_solution(last_start_total)
            horizon = solution.horizon
            space = self.start.space or self.turn.get_complete_space(horizon)
            distributions = solution.compute_distributions(starts, occupancy)
        return space.get_outcomes(horizon), distributions

    def list_outcomes(self, offers: Offer | None = None) -> tuple[Ends, Floats]:
        nodes = np.array([self._first_node]) if offers is None else self._list_first_nodes(offers)
        nodes, inverse = np.unique(nodes, axis=0, return_inverse=True)
        starts = np.column_stack([nodes, np.full(len(nodes), BEST_THROW)])
        outcomes, distributions = self._compute_distributions(starts)
        is_possible = distributions.any(axis=0)
        outcomes = Ends(*(field[is_possible] for field in outcomes))
        return outcomes, distributions[:, is_possible][inverse.ravel()]

    def _compute_flows(self, start: tuple[int, int, int], occupancy: Floats) -> Flows:
        (kinds, totals, _), (distribution,) = self._compute_distributions(start, occupancy)
        is_banked = (kinds == BANK) & (totals <= self._max_total)
        is_wiped = kinds == WIPE
        scores = np.bincount(np.where(totals < self.least, 0, totals), distribution * is_banked)
        bust = float(distribution[~(is_banked | is_wiped)].sum())
        return Flows(trimmed(scores), bust, float(distribution[is_wiped].sum()), *occupancy)

    @cached_property
    def flows(self) -> Flows:
        total, state = self._first_node
        if self.start.space:
            row_count = self.start.space.graph.horizon + 1
        else:
            stop_total = self._max_stop_total
            if not self._is_stopping_fixed:
                stop_total = self._get_solution().stop_total
            row_count = max(stop_total, self.least, 1) + self.turn.horizon_padding
        occupancy = np.zeros((2, row_count, len(self.turn.situations)))
        return self._compute_flows((total, state, BEST_THROW), occupancy)

    def totals_after(self, situation: int, total: int) -> Floats:
        return self.totals_after_throw(situation, total, BEST_THROW)

    def totals_after_throw(self, situation: int, total: int, throw: int) -> Floats:
        return self._compute_flows((total, situation, throw), NO_OCCUPANCY).scores

    # Sampling

    @cached_property
    def _solved_turn(self) -> SolvedTurn | None:
        if self._choices:
            return None
        solution = self._get_solution()
        model = solution.graph.model
        has_throw_choices = len(self.turn.written.throw_label) > len(self.turn.written.situations)
        size = (solution.horizon + 1) * model.state_count if has_throw_choices else 0
        best_throws = np.full(size, UNKNOWN_THROW)
        return SolvedTurn(model, *solution.table, best_throws, solution.horizon)

    def sample(self, games: Games) -> None:
        offers = games.offer and Offer(*(field[games.which] for field in games.offer))
        try:
            sample_policy_turns(
                self.turn.sampler_model,
                SampledGames(games.states, games.ended, games.ended_in),
                games.which,
                self._list_first_nodes(offers),
                TurnLimits(self.least, self._max_total, int(games.goal)),
                games.banked,
                self._stopping_rule,
                self._solved_turn,
                self._choices,
            )
        except IndexError:
            raise InputError(_MISMATCH_MESSAGE) from None

    @property
    def nbytes(self) -> int:
        table_bytes = 0 if self._choices else 2 * self._get_solution().values.nbytes
        return 4_000 + table_bytes + self._stopping_rule.nbytes


def _find_maxima(values: Floats) -> Ints:
    """Return the indices of the highest value, and of all that differ from it only by rounding."""
    return np.flatnonzero(values >= values.max() - TIE_TOLERANCE * abs(values.max()))
