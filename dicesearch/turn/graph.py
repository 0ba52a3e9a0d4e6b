"""The nodes and the outcomes of a turn, up to a horizon."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    BUST_COLUMN,
    OUTCOME_KIND_COUNT,
    ReducedTurnModel,
    TurnGraph,
)
from dicesearch.kernels.turn.single_turn import mark_reachable
from dicesearch.rules.between_turns import NO_LIMIT, Ends
from dicesearch.rules.written import BANK
from dicesearch.turn.reduction import StateNumbering, get_offsets


@dataclass(frozen=True, eq=False)
class OutcomeSpace:
    """A `graph` for the kernels, and the meaning of its outcomes.

    `outcomes` has the kind, the total and the end state of each. An end state is the index of a
    turn state in the turn as written, and means nothing if the model has only one.
    """

    graph: TurnGraph
    numbering: StateNumbering
    outcomes: Ends
    outcome_index: Ints
    """[total, column - state_count]; -1 where the graph has no such outcome."""
    first_complete_total: int
    """The rows from this total on have the same nodes and outcomes, so any can be the horizon."""
    is_node: NDArray[np.bool_]
    """[total, turn_state]"""

    @property
    def outcome_count(self) -> int:
        """The number of outcomes."""
        return len(self.outcomes.total)

    def find_outcomes(self, outcomes: Ends) -> Ints:
        """Return the index of each outcome, or -1. Totals past the horizon share its outcomes."""
        model = self.graph.model
        totals = np.minimum(outcomes.total, self.graph.horizon)
        offsets = model.outcome_column.astype(int) - model.state_count + OUTCOME_KIND_COUNT
        # The default opening has two indices if a move leads back to it.
        entered, opened = (
            self.outcome_index[totals, offsets[state] + outcomes.ending]
            for state in (
                self.numbering.column[outcomes.situation],
                self.numbering.get_opening(outcomes.situation),
            )
        )
        return np.where(entered >= 0, entered, opened)

    def get_outcomes(self, horizon: int) -> Ends:
        """Return the outcomes with a total up to `horizon`."""
        outcome_count = self.graph.outcome_offsets[horizon + 1]
        return Ends(*(field[:outcome_count] for field in self.outcomes))


@lru_cache(maxsize=1024)
def build_reachable_space(
    model: ReducedTurnModel,
    numbering: StateNumbering,
    horizon: int,
    openings: tuple[int, ...],
    max_total: int = NO_LIMIT,
    has_limit: bool = False,
    has_offers: bool = False,
) -> OutcomeSpace:
    """Return the space of all that a turn can reach from the turn states `openings`.

    No throw is made above `max_total`. With `has_limit`, a total can be too high, which ends the
    turn even in a turn state that forbids stopping. With `has_offers`, a turn can also begin in
    every node that allows stopping.
    """
    is_reached = np.zeros((horizon + 1, model.column_count), bool)
    mark_reachable(model, np.array(openings, np.int64), has_offers, max_total, is_reached)
    return _build_space(model, numbering, is_reached, openings[0], has_limit)


def build_complete_space(
    model: ReducedTurnModel, numbering: StateNumbering, horizon: int
) -> OutcomeSpace:
    """Return the space with every node and outcome, for turns that may begin in any node.

    With one end state, its outcomes are a bust, a wipe, and banking each total from 0 up.
    """
    is_reached = np.ones((horizon + 1, model.column_count), bool)
    return _build_space(model, numbering, is_reached, model.state_count - 1, True)


@lru_cache(maxsize=64)
def build_dense_space(
    model: ReducedTurnModel, numbering: StateNumbering, horizon: int, has_limit: bool
) -> OutcomeSpace:
    """Return the space that has, for every total, each column that some move leads to.

    A turn may begin in any node, but outcomes that no move and no stop can produce are left out.
    """
    move_count = model.move_offsets[model.roll_offsets[model.throw_offsets[ALL_MOVES, -1]]]
    is_reached = np.zeros((horizon + 1, model.column_count), bool)
    is_reached[:, np.unique(model.move_target[:move_count] % model.column_count)] = True
    return _build_space(model, numbering, is_reached, model.state_count - 1, has_limit)


def _build_space(
    model: ReducedTurnModel,
    numbering: StateNumbering,
    is_reached: NDArray[np.bool_],
    opening: int,
    has_limit: bool,
) -> OutcomeSpace:
    """`is_reached[total, column]` marks the targets of moves."""
    state_count = model.state_count
    horizon = len(is_reached) - 1
    is_node = is_reached[:, model.order]
    if is_node.all():
        node_state = model.order
        node_ranges = np.tile([0, len(node_state)], (horizon + 1, 1))
    else:
        node_state = np.broadcast_to(model.order, is_node.shape)[is_node]
        node_offsets = get_offsets(is_node.sum(axis=1))
        node_ranges = np.column_stack([node_offsets[:-1], node_offsets[1:]])

    is_terminal = is_reached[:, state_count:].copy()
    can_end = has_limit | (model.order < model.stoppable_count)
    bank_columns = model.outcome_column[model.order[can_end]] - state_count + BANK_COLUMN
    if is_terminal.shape[1] > OUTCOME_KIND_COUNT:
        is_terminal[:, bank_columns] |= is_node[:, can_end]
    else:
        is_terminal[:, BANK_COLUMN] |= is_node[:, can_end].any(axis=1)

    is_bank_column = np.arange(is_terminal.shape[1]) % OUTCOME_KIND_COUNT == BANK_COLUMN
    first_bust_column = model.outcome_column[opening] - state_count + BUST_COLUMN
    loss_columns = np.flatnonzero(is_terminal.any(axis=0) & ~is_bank_column)
    loss_columns = np.append(first_bust_column, loss_columns[loss_columns != first_bust_column])
    bank_totals, bank_columns = np.nonzero(is_terminal & is_bank_column)
    outcome_index = np.full(is_terminal.shape, -1, np.int32)
    outcome_index[:, loss_columns] = np.arange(len(loss_columns))
    outcome_index[bank_totals, bank_columns] = len(loss_columns) + np.arange(len(bank_totals))

    end_state, kind = np.divmod(np.append(loss_columns, bank_columns), OUTCOME_KIND_COUNT)
    totals = np.append(np.zeros_like(loss_columns), bank_totals)
    terminal_totals, terminal_columns = np.nonzero(is_terminal)
    outcome_offsets = len(loss_columns) + np.searchsorted(bank_totals, np.arange(horizon + 2))
    graph = TurnGraph(
        model=model,
        node_ranges=node_ranges.astype(np.uint32),
        node_state=node_state,
        terminal_offsets=get_offsets(is_terminal.sum(axis=1)).astype(np.uint32),
        terminal_column=(state_count + terminal_columns).astype(np.uint32),
        terminal_outcome=outcome_index[terminal_totals, terminal_columns].astype(np.uint32),
        outcome_offsets=outcome_offsets.astype(np.int64),
        outcome_total=totals.astype(np.uint32),
        horizon=horizon,
    )
    outcomes = Ends(kind - BANK_COLUMN + BANK, totals, numbering.source_state[end_state])
    differs = (is_node != is_node[-1]).any(axis=1) | (is_terminal != is_terminal[-1]).any(axis=1)
    first_complete_total = int(np.flatnonzero(differs).max(initial=-1)) + 1
    return OutcomeSpace(
        graph, numbering, outcomes, outcome_index, first_complete_total, is_reached[:, :state_count]
    )
