"""The arrays on which the turn kernels work.

A turn is a Markov decision process whose nodes are pairs (turn_total, turn_state):

    turn_state --throw--> roll --move--> (gain, turn_state) | bank | bust | wipe

It ends in an *outcome* (kind, turn_total, end_state). Most games have one end state. If the rules
between turns read the turn state in which a turn ends, every turn state is its own end state.

The kernels solve one turn in each vector lane. Their tables are flat arrays
[turn_total, column, lane], with a column for each turn state and three for each end state.
"""

from dataclasses import dataclass
from typing import NamedTuple

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bundles import Bundle

Width = tuple[int, ...]
"""A tuple whose length is the lane count, so that numba compiles each count separately."""

OUTCOME_KIND_COUNT = 3
WIPE_COLUMN, BUST_COLUMN, BANK_COLUMN = range(OUTCOME_KIND_COUNT)
"""Offsets from the first column of an end state."""

MIN_BANK_ROW, MAX_TOTAL_ROW, STOP_TOTAL_ROW = range(3)
LIMIT_ROW_COUNT = 3

TIE_TOLERANCE = 1e-14
"""Throws or moves whose values differ by less than this relative amount are equally good."""

ALL_MOVES, UNDOMINATED_MOVES = 0, 1
"""The first two *variants* of the throws. The second omits a move if another one leads to the same
column with a higher gain, so it is valid only where terminal values do not decrease with the total.

Each later pair of variants assumes that the player stops in more of the riskiest turn states. A
move to such a state banks, and is omitted if another move banks more. Even variants derive from
ALL_MOVES and serve a fixed stopping rule. Odd ones derive from UNDOMINATED_MOVES."""


@dataclass(frozen=True, eq=False)
class ReducedTurnModel(Bundle):
    """A turn in CSR form, in which rolls that offer the same moves are merged.

    Gains are in scoring steps. A player may stop in the first `stoppable_count` turn states. The
    last turn state is the default opening, to which no move leads.
    """

    throw_offsets: Ints  # [variant, turn_state + 1]
    roll_offsets: Ints  # [throw + 1]
    first_choice_roll: Ints  # [throw] each earlier roll has exactly one move
    first_repeat_roll: Ints  # [throw] each roll from here on has a move back to the same node
    roll_probability: Floats  # [roll]
    move_offsets: Ints  # [roll + 1]; every roll has a move, and the highest gain is first
    move_target: Ints  # [move] gain * column_count + column
    min_loss_probability: Floats  # [turn_state] of a bust or a wipe, over its throws
    last_variant: Ints  # [turn_state] the last one that is valid below a node that rolls on
    outcome_column: Ints  # [turn_state] the first column of its end state
    order: Ints  # the turn states that moves lead to, each after its successors without gain
    state_count: int
    stoppable_count: int
    column_count: int
    max_gain: int
    min_stoppable_loss_probability: float
    has_forced_states: bool  # whether a move leads to a turn state that forbids stopping
    has_cycles: bool  # whether moves without gain form a cycle of several turn states
    has_self_loops: bool  # whether a move without gain returns to its own turn state


@dataclass(frozen=True, eq=False)
class TurnGraph(Bundle):
    """The nodes and the outcomes that the kernels visit, for each total up to `horizon`.

    The row `horizon` stands for all higher totals too. Outcome 0 is a bust. The other losses come
    next, and then the banks by ascending total.
    """

    model: ReducedTurnModel
    node_ranges: Ints  # [total, 2] a range of `node_state`
    node_state: Ints  # in the model's `order`
    terminal_offsets: Ints  # [total + 1] into the next two
    terminal_column: Ints
    terminal_outcome: Ints
    outcome_offsets: Ints  # [total + 1] the first outcome that banks at least this total
    outcome_total: Ints  # [outcome]
    horizon: int


class TurnBatch(NamedTuple):
    """The turns in the lanes. They share a `TurnGraph`.

    Attributes
    ----------
    terminal_values : [outcome, lane], flat
        The value of each outcome with a total up to `horizon`.
    limits : [LIMIT_ROW_COUNT, lane], flat
        The player must roll below `min_bank`, and the turn ends above `max_total`. The terminal
        values say what banking such totals is worth. From `stop_total` on the player stops
        wherever that is allowed.
    horizon
        The total from which terminal values are constant. It may be below the graph's only if the
        rows from there on are all alike, or if no throw can pass it.
    last_start_total
        The highest total from which the caller will evaluate or start a throw.
    """

    terminal_values: Floats
    limits: Floats
    horizon: int
    last_start_total: int


class TurnTable(NamedTuple):
    """The output of the backward kernel, in arrays that the caller allocates.

    `values[total, column, lane]` is relative to the value of outcome 0, and needs
    `horizon + max_gain + 2` rows. `variants[total]` is the variant that was used in each row.
    """

    values: Floats
    variants: Ints
