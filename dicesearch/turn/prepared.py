"""A turn as written, with the arrays that the kernels read for it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.turn.model import ALL_MOVES, ReducedTurnModel, TurnGraph, Width
from dicesearch.kernels.turn.sampler import SamplerModel
from dicesearch.kernels.turn.written import Rules
from dicesearch.rules.between_turns import NO_LIMIT
from dicesearch.rules.written import WrittenTurn
from dicesearch.turn.graph import OutcomeSpace, build_complete_space
from dicesearch.turn.interface import Label, Turn
from dicesearch.turn.reduction import StateNumbering, reduce_turn, unmerge_rolls
from dicesearch.turn.solution import TurnSolution
from dicesearch.turn.stakes import Stakes
from dicesearch.turn.start import TurnStart

NEGLIGIBLE_PROBABILITY = 1e-18
WIPE_PENALTY = -1e-9
"""The value of a wipe to a policy that maximizes the mean total, so that it prefers a bust."""
_MAX_STATES_FOR_16_LANES = 100
"""With more turn states, a table of 16 lanes outgrows the processor's caches."""
_MIN_GRAPH_HORIZON = 63
_NO_PLAIN_LIMIT = 2**40


class MeanObjective(NamedTuple):
    """The mean total, in which a bust counts `bust_pays`. If low wins, `max_low_total` is the
    highest possible total, and the mean is minimized."""

    bust_pays: int = 0
    max_low_total: int | None = None

    def build_stakes(self, max_counted_total: int, wipe_value: float = 0.0) -> Stakes:
        """Return the terminal values, in which no total counts more than `max_counted_total`."""
        if self.max_low_total is not None:
            return Stakes(-np.arange(self.max_low_total + 2.0), -self.bust_pays, wipe_value)
        return Stakes(np.arange(max(max_counted_total, 0) + 1.0), self.bust_pays, wipe_value)


@dataclass(frozen=True, eq=False)
class PreparedTurn(Turn):
    """Nobody may bank less than `least` steps.

    With a seat's own dice, stopping rules still have a column for each of the `shared_labels`.
    """

    written: WrittenTurn
    unit: int
    least: int
    mean_objective: MeanObjective
    shared_labels: tuple[Label, ...] | None

    @cached_property
    def numbering(self) -> StateNumbering:
        """The numbering of the turn states in the kernels."""
        return StateNumbering.build(self.written)

    @cached_property
    def model(self) -> ReducedTurnModel:
        """The reduced model with one end state."""
        return reduce_turn(self.written, self.numbering, self.unit, False)

    @cached_property
    def _end_state_model(self) -> ReducedTurnModel:
        return reduce_turn(self.written, self.numbering, self.unit, True)

    def get_model(self, has_end_states: bool) -> ReducedTurnModel:
        """Return the reduced model, in which each turn state may be an end state of its own."""
        return self._end_state_model if has_end_states else self.model

    @lru_cache(maxsize=48)  # noqa: B019  (`general_turn` keeps the instances anyway)
    def _get_unmerged_model(self, model: ReducedTurnModel) -> ReducedTurnModel:
        return unmerge_rolls(model, self.written, self.numbering, self.unit)

    @lru_cache(maxsize=1024)  # noqa: B019
    def get_unmerged_graph(self, graph: TurnGraph) -> TurnGraph:
        """Return the same graph with every roll and move as written, for explicit choices."""
        return replace(graph, model=self._get_unmerged_model(graph.model))

    @cached_property
    def _complete_spaces(self) -> dict[int, OutcomeSpace]:
        return {}

    def get_complete_space(self, min_horizon: int) -> OutcomeSpace:
        """Return a complete space with one end state, whose horizon is at least `min_horizon`."""
        table_bytes = 24.0 * self.model.column_count * (min_horizon + self.longest)
        limits.require_memory("This turn", table_bytes, "Use lower totals.")
        horizon = 2 ** int(max(min_horizon, _MIN_GRAPH_HORIZON)).bit_length() - 1
        if horizon not in self._complete_spaces:
            self._complete_spaces[horizon] = build_complete_space(
                self.model, self.numbering, horizon
            )
        return self._complete_spaces[horizon]

    @cached_property
    def max_total(self) -> int:
        """The highest total that does not bust, by the turn's own rules."""
        return NO_LIMIT if self.written.over is None else self.written.over // self.unit

    def get_default_start(self, min_bank: int) -> TurnStart:
        """Return the start of a turn that nothing but `min_bank` sets apart."""
        return TurnStart(self.written.start, max(self.least, min_bank), self.max_total)

    @cached_property
    def max_forced_gain(self) -> int:
        """A gain that a player who stops wherever allowed reaches with negligible probability."""
        forced_states = np.arange(self.model.stoppable_count, self.model.state_count - 1)
        if not len(forced_states):
            return 0
        gain = max(8, 2 * self.longest)
        while True:
            graph = self.get_complete_space(gain).graph
            terminal_values = np.zeros(graph.outcome_offsets[gain + 1])
            terminal_values[-1] = float(gain <= self.max_total)
            solution = TurnSolution(
                graph, terminal_values, np.zeros((0, 1)), max_total=self.max_total, horizon=gain
            )
            probabilities = solution.compute_roll_values(0 * forced_states, forced_states)
            if probabilities.max() < NEGLIGIBLE_PROBABILITY:
                return gain
            gain = self._double_horizon(gain)

    @property
    def horizon_padding(self) -> int:
        """No turn passes a total from which the player stops by this much, except negligibly."""
        return self.max_forced_gain + self.longest + 1

    def _double_horizon(self, horizon: int) -> int:
        if horizon >= limits.CUTOFF:
            raise InputError(
                f"In this game good play rolls on past {limits.CUTOFF * self.unit:,} points, which "
                "is the limit. Make a bust more likely."
            )
        return min(2 * horizon, limits.CUTOFF)

    @cached_property
    def rules(self) -> Rules:
        """The turn as written, for the sampler and the plain scalar sweeps."""
        turn = self.written
        entered = self.numbering.source_state[self.model.order]
        order = np.append(entered, np.setdiff1d(np.arange(len(turn.situations)), entered))
        return Rules(
            start=turn.start,
            may_stop=turn.may_stop,
            first_throw=turn.first_throw,
            first_roll=turn.first_roll,
            chance=turn.chance,
            first_move=turn.first_move,
            gain=(turn.gain // self.unit).astype(np.int32),
            follows=turn.follows,
            over=_NO_PLAIN_LIMIT if turn.over is None else self.max_total,
            overrun=self.max_forced_gain,
            order=order,
        )

    @cached_property
    def sampler_model(self) -> SamplerModel:
        """The arrays with which the sampler throws the dice."""
        throws = np.split(self.written.chance, self.written.first_roll[1:-1])
        cumulative_probability = np.concatenate([throw.cumsum() for throw in throws])
        numbering = self.numbering
        return SamplerModel(
            self.rules, cumulative_probability, numbering.column, numbering.source_state
        )

    def select_own_columns(self, stopping_rule: Floats) -> Floats:
        """Return a stopping rule with a column for each of this turn's own stoppable states."""
        if self.shared_labels is None:
            return stopping_rule
        return stopping_rule[:, self._shared_columns]

    def own_situation(self, shared: int) -> int | None:
        if self.shared_labels is None:
            return shared
        return self._shared_columns.index(shared) if shared in self._shared_columns else None

    @cached_property
    def _shared_columns(self) -> list[int]:
        """A turn state maps to the shared one with its label, or else with as many dice."""
        shared_labels = [*map(str, self.shared_labels or ())]
        columns = []
        for label in map(str, self.situations):
            counted = re.sub(r"^\d+(\+\d+)+", lambda m: str(sum(map(int, m[0].split("+")))), label)
            if label not in shared_labels and counted not in shared_labels:
                raise InputError(
                    f"With a seat's own dice there is a {self.situation_word} {label}, for which a "
                    "strategy for the shared --dice has no rule. Let those have it too."
                )
            columns.append(shared_labels.index(label if label in shared_labels else counted))
        return columns

    @property
    def width(self) -> Width:
        """The vector lanes for a batch of turns."""
        return (0,) * (16 if self.model.state_count < _MAX_STATES_FOR_16_LANES else 8)

    @property
    def opening(self) -> int:
        return len(self.numbering.source_state) - 1

    def opening_of(self, written: Any) -> Any:
        return self.numbering.get_opening(written)

    def situation_for(self, written: int, total: int) -> int:
        return int(self.numbering.column[written])

    @property
    def longest(self) -> int:
        return self.model.max_gain

    @property
    def work(self) -> int:
        model = self.model
        return int(model.move_offsets[model.roll_offsets[model.throw_offsets[ALL_MOVES, -1]]])
