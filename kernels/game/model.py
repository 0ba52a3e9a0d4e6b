"""The arrays on which the game solver works. They contain no rule of the game.

`values[index, column]` holds every value that a solve reads or writes. Its first `state_count`
rows are the states to solve, and the others are known states, final payoffs and offers. A column
is one player's value, and a *column map* says which column of a successor belongs to that player.

The successor of an outcome is stored in two factors, since states times outcomes would be too
many. An *afterstate* is what a turn leaves behind. Afterstates form *rows*, along which only the
mover's score differs. A state has a *line*, which locates the rows for its opponents' scores, and a
*setup*, whose *steps* say for each outcome which of those rows it leads to, and how far along it.
"""

from dataclasses import dataclass

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bundles import Bundle, BundleArray

NO_COLUMN = -1
"""In a column map: the player can no longer win, so the value is 0."""
NO_INDEX = -1

LINE = np.dtype(
    [
        ("first_afterstate", np.int64),
        ("first_row", np.int32),
        ("row_length", np.int32),  # A row's last afterstate stands for all higher scores.
        ("mover_column", np.int32),
        ("neighbor_offset", np.int32),  # to the state with 1 more for an opponent, or 0
    ]
)
SETUP = np.dtype(
    [
        ("first_step", np.int64),
        ("graph", np.int32),
        ("opening", np.int32),
        ("min_bank", np.int32),
        ("max_total", np.int32),
        ("score_index", np.int32),  # the mover's score, as an index into a row
        ("first_regular", np.int32),
        ("neighbor_offset", np.int32),  # to the state with 1 more for the mover, or 0
        ("padding", np.int32),
    ]
)
"""The outcomes from `first_regular` on are *regular*: they lead along one row by exactly their
total, to states that are solved earlier, and leave no offer."""
STEP = np.dtype([(name, np.int32) for name in ("row", "gain", "offer_kind", "offer_total")])
"""`offer_kind` is NO_INDEX if the outcome leaves no offer."""

SOLVE_STATES, FILL_OFFERS = range(2)
TASK = np.dtype(
    [
        ("kind", np.int32),
        ("sublevel", np.int32),
        ("start", np.int32),  # a range of ranks
        ("stop", np.int32),
        ("first_peer", np.int32),  # the range of tasks that may run beside it, after all earlier
        ("stop_peer", np.int32),
    ]
)

OPTIMAL, GREEDY, FIXED = range(3)
PLAYER = 0


@dataclass(frozen=True, eq=False)
class Transitions(Bundle):
    """Where each outcome of each state leads."""

    graphs: BundleArray  # of TurnGraph
    state_line: Ints  # [state]
    state_setup: Ints  # [state]; NO_INDEX for a cell of a table that is no state
    lines: np.ndarray
    setups: np.ndarray
    steps: np.ndarray  # [setup's first_step + outcome]
    successor: Ints  # [afterstate] an index into the values
    successor_map: Ints  # [afterstate] a row of `column_maps`
    column_maps: Ints  # [map, column]
    first_offer: Ints  # [index] that of its offers [total, kind]; empty if there are none
    offer_total_count: Ints  # [index]; the last total stands for higher ones
    offer_kind: Ints  # [stoppable turn_state]
    offer_kind_count: int
    gain_odds: Floats  # [graph, throw, gain] P(best gain) / P(loss); it may have no throws


@dataclass(frozen=True, eq=False)
class Schedule(Bundle):
    """The order of a solve. A state's *rank* is its index in that order.

    A *sublevel* is a set of strongly connected components that do not depend on each other. An edge
    to a later one reads a *guess*, which is relative to the value of an anchor if it has one.
    """

    states: Ints  # [rank]; the members of a component are contiguous
    state_rank: Ints  # [state]
    lane_order: Ints  # [rank] each task's ranks, with similar turns adjacent
    component_start: Ints  # [rank] the first rank of its component
    is_cyclic: np.ndarray  # [rank]
    tasks: np.ndarray
    guess_index: Ints  # [index] or NO_INDEX; empty if no edge leads to a later sublevel
    guess_sublevel: Ints  # [guess] the first sublevel that reads the solved value instead
    guess_anchor: Ints  # [guess] an index into the values, or NO_INDEX


@dataclass(frozen=True, eq=False)
class SeatPolicy(Bundle):
    """How the player in a seat plays each turn.

    An OPTIMAL policy maximizes the values that are being solved, and a GREEDY one maximizes some
    reference values. A FIXED one has an outcome distribution for every state. So has a GREEDY one
    for the states in which it mixes.
    """

    kind: int
    afterstate_values: Floats  # [afterstate] the mover's; a cache, if the policy is OPTIMAL
    offer_values: Floats  # [index] the reference values of the offers
    scanned_count: Ints  # [row] how many of its last afterstates have been scanned
    stop_bounds: Floats  # [afterstate] the highest value of a loss at which to stop from there on
    state_distribution: Ints  # [state] a row of the CSR matrix below or NO_INDEX; may be empty
    distribution_offsets: Ints  # A FIXED state's row is followed by those of its offers.
    distribution_outcome: Ints
    distribution_probability: Floats


@dataclass(frozen=True, eq=False)
class Problem(Bundle):
    """All that the threads of one solve share.

    A column holds the value of a player who follows `policies[PLAYER]`, while all others follow
    `policies[opponent]`. The columns repeat with the period `player_count`, except for the
    `bound_column`, which takes the higher of the two policies' values.
    """

    transitions: Transitions
    schedule: Schedule
    policies: BundleArray  # of SeatPolicy
    opponent: int
    values: Floats  # [index, column]
    guesses: Floats  # [guess, column]
    player_count: int
    bound_column: int  # or NO_COLUMN
    turn_reward: float
    endless_value: float  # that of a state from which play never ends
    is_zero_sum: bool  # whether two optimal players' values add up to 1
    has_initial_values: bool  # whether `values` already holds estimates for the states
    state_horizon: Ints  # [state] its terminal values are constant from there; may be empty
    slopes: Floats  # [state] the last estimate of its edge's probability; empty unless zero-sum
    is_cycling: np.ndarray  # [rank] set where best responses do not converge
    task_residual: Floats  # [task] the largest residual of its linear systems


@dataclass(frozen=True, eq=False)
class Workspace(Bundle):
    """The scratch arrays of one thread. A *member* is a rank minus the start of its task.

    The equation of a member under a policy is
    value[column] = reward[column] + sum of edge_probability * value[edge_target, mapped column].
    """

    lane_members: Ints  # [lane]
    lane_values: Floats  # [lane]
    gather_indices: Ints  # [2, lane], flat
    limits: Floats
    terminal_values: Floats
    distribution: Floats
    table: Floats
    variants: Ints
    mass: Floats
    evaluation: Floats
    no_stopping_rule: Floats
    no_occupancy: Floats
    outcomes: Ints  # [outcome] those with a positive probability in some lane
    probabilities: Floats  # [outcome] theirs, in one lane
    pending: Ints  # [member]
    status: Ints  # [member] that of the component that it starts
    residual: Floats  # [member] the same
    last_point: Floats  # [member, 2] its edge's value in the last sweep, and the turn's value
    reward: Floats  # [policy, member, column]
    new_reward: Floats  # [column]
    exit_probability: Floats  # [policy, member] that of leaving the component
    edge_count: Ints  # [member]
    edge_target: Ints  # [member, edge] a member
    edge_map: Ints  # [member, edge]
    edge_probability: Floats  # [policy, member, edge]
    path_depth: Ints  # [member, column]
    path_nodes: Ints  # [depth, 2] a member and a column
    path_terms: Floats  # [depth, 3] a reward, an edge's probability and the exit probability
