"""The turn kernels as Python calls them for many turns, with one turn in each vector lane.

Each kernel takes the turns from `start` to `stop`, a block of lanes at a time. It solves the block
with `solve_turn`, and then reads values, distributions, samples or decisions from its table.
"""

from dataclasses import dataclass

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.bundles import Bundle
from dicesearch.kernels.jit import inner, kernel
from dicesearch.kernels.simd import above, choose, gather, load, splat, store
from dicesearch.kernels.turn.backward import find_best_throw, solve_turn
from dicesearch.kernels.turn.forward import compute_outcome_distribution, start_throw
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    LIMIT_ROW_COUNT,
    MAX_TOTAL_ROW,
    MIN_BANK_ROW,
    STOP_TOTAL_ROW,
    TurnBatch,
    TurnGraph,
    TurnTable,
    Width,
)
from dicesearch.kernels.turn.sampler import (
    UNKNOWN_THROW,
    GreedyPolicy,
    SampledGames,
    SamplerModel,
    TurnLimits,
    sample_turn,
)

NO_OFFER = -1


@dataclass(frozen=True, eq=False)
class TurnSet(Bundle):
    """Turns that share a graph and a stopping rule. Their terminal values may overlap in memory.

    The k-th outcome that banks is worth `bank_values[min(first_bank + k, last_bank)]`. With
    `applies_limits`, the graph must be complete and have one end state, so that k is the total.
    A total below `min_bank` is then worth as much as 0, and one above `max_total` as a bust.
    """

    graph: TurnGraph
    stopping_rule: Floats  # as `solve_turn` takes it
    loss_values: Floats  # [turn, outcome that is a loss]
    bank_values: Floats
    first_bank: Ints  # [turn]
    last_bank: Ints  # [turn]
    limits: Ints  # [LIMIT_ROW_COUNT, turn]
    horizons: Ints  # [turn]
    opening_state: Ints  # [turn]
    offer_state: Ints  # [turn], or NO_OFFER
    offer_total: Ints  # [turn]
    applies_limits: bool


@dataclass(frozen=True, eq=False)
class Workspace(Bundle):
    """One thread's flat arrays, for a block of lanes. They must be 0 at first."""

    terminal_values: Floats  # [outcome, lane]
    limits: Floats  # [LIMIT_ROW_COUNT, lane]
    values: Floats  # [total, column, lane]
    variants: Ints  # [total]
    mass: Floats  # [total, column, lane]
    distribution: Floats  # [outcome, lane]
    best_throws: Floats  # [total, turn_state, lane]
    bank_ranges: Ints  # [2, lane]
    starts: Ints  # [lane, 2] the total and the turn state of the first throw
    start_values: Floats  # [lane] relative to outcome 0
    lane_buffer: Floats  # [lane]


@inner
def _load_terminal_values(turns: TurnSet, workspace: Workspace, horizon: int, width: Width) -> None:
    """Gather the values of the outcomes that bank, for the lanes' `bank_ranges` and `limits`."""
    lane_count = len(width)
    loss_count = turns.graph.outcome_offsets[0]
    terminal_values = workspace.terminal_values
    first = load(workspace.bank_ranges, 0, width)
    last = load(workspace.bank_ranges, lane_count, width)
    min_length = max_length = workspace.bank_ranges[lane_count] - workspace.bank_ranges[0]
    for lane in range(1, lane_count):
        length = workspace.bank_ranges[lane_count + lane] - workspace.bank_ranges[lane]
        min_length = min(min_length, length)
        max_length = max(max_length, length)
    min_bank = load(workspace.limits, MIN_BANK_ROW * lane_count, width)
    max_total = load(workspace.limits, MAX_TOTAL_ROW * lane_count, width)
    bust_value = load(terminal_values, 0, width)
    scoreless_value = gathered = gather(turns.bank_values, first, 0)
    for bank in range(turns.graph.outcome_offsets[horizon + 1] - loss_count):
        if bank <= min_length:
            gathered = gather(turns.bank_values, first, bank)
        elif bank <= max_length:
            indices = first + splat(bank, width)
            gathered = gather(turns.bank_values, choose(above(last, indices), indices, last), 0)
        value = gathered
        if turns.applies_limits:
            totals = splat(float(bank), width)
            value = choose(above(min_bank, totals), scoreless_value, value)
            value = choose(above(totals, max_total), bust_value, value)
        store(terminal_values, (loss_count + bank) * lane_count, value)


@inner
def _solve_block(
    turns: TurnSet, workspace: Workspace, first: int, stop: int, width: Width
) -> tuple[int, int, int]:
    """Solve the turns from `first` on, and fill in the workspace's `starts` and `start_values`.

    Returns the block's horizon, its last start total, and the total from which all lanes stop.
    """
    lane_count = len(width)
    horizon = last_start_total = 0
    for lane in range(lane_count):
        turn = min(first + lane, stop - 1)  # Spare lanes repeat the last turn.
        horizon = max(horizon, turns.horizons[turn])
        last_start_total = max(last_start_total, turns.offer_total[turn])
        for row in range(LIMIT_ROW_COUNT):
            workspace.limits[row * lane_count + lane] = turns.limits[row, turn]
        for loss in range(turns.loss_values.shape[1]):
            workspace.terminal_values[loss * lane_count + lane] = turns.loss_values[turn, loss]
        workspace.bank_ranges[lane] = turns.first_bank[turn]
        workspace.bank_ranges[lane_count + lane] = turns.last_bank[turn]
    _load_terminal_values(turns, workspace, horizon, width)
    batch = TurnBatch(workspace.terminal_values, workspace.limits, horizon, last_start_total)
    table = TurnTable(workspace.values, workspace.variants)
    stop_total = solve_turn(turns.graph, batch, turns.stopping_rule, table, width)

    for is_offer in range(2):  # A tie goes to the opening.
        buffered_node = (-1, -1)
        for lane in range(lane_count):
            turn = min(first + lane, stop - 1)
            total = turns.offer_total[turn] if is_offer else 0
            state = turns.offer_state[turn] if is_offer else turns.opening_state[turn]
            if state == NO_OFFER:
                continue
            row = min(total, horizon)
            if (row, state) != buffered_node:
                buffered_node = (row, state)
                values = find_best_throw(turns.graph.model, table, row, state, width)[0]
                store(workspace.lane_buffer, 0, values)
            if not is_offer or workspace.lane_buffer[lane] > workspace.start_values[lane]:
                workspace.start_values[lane] = workspace.lane_buffer[lane]
                workspace.starts[lane, 0] = total
                workspace.starts[lane, 1] = state
    return horizon, last_start_total, stop_total


@kernel
def compute_turn_values(
    start: int, stop: int, turns: TurnSet, workspace: Workspace, values: Floats, width: Width
) -> None:
    """Fill in `values[turn]`."""
    for first in range(start, stop, len(width)):
        _solve_block(turns, workspace, first, stop, width)
        for lane in range(min(len(width), stop - first)):
            values[first + lane] = workspace.start_values[lane] + turns.loss_values[first + lane, 0]


@kernel
def compute_turn_distributions(
    start: int, stop: int, turns: TurnSet, workspace: Workspace, distributions: Floats, width: Width
) -> int:
    """Fill in `distributions[turn - start, outcome]`, and return the count of outcomes written."""
    lane_count = len(width)
    table = TurnTable(workspace.values, workspace.variants)
    mass = workspace.mass
    no_occupancy = np.empty((2, 0, 0))
    max_outcome_count = 0
    for first in range(start, stop, lane_count):
        horizon, last_start_total, _ = _solve_block(turns, workspace, first, stop, width)
        turn_count = min(lane_count, stop - first)
        started_lanes = 0
        for lane in range(turn_count):  # Lanes that begin in the same node throw together.
            if started_lanes >> lane & 1:
                continue
            total = workspace.starts[lane, 0]
            state = workspace.starts[lane, 1]
            lanes = 0
            for other in range(lane, turn_count):
                if workspace.starts[other, 0] == total and workspace.starts[other, 1] == state:
                    lanes |= 1 << other
            started_lanes |= lanes
            thrown = choose(lanes, splat(1.0, width), splat(0.0, width))
            row = min(total, horizon)
            start_throw(turns.graph.model, table, mass, row, state, thrown, -1, width)
        outcome_count = compute_outcome_distribution(
            turns.graph,
            TurnBatch(workspace.terminal_values, workspace.limits, horizon, last_start_total),
            turns.stopping_rule,
            table,
            mass,
            workspace.distribution,
            no_occupancy,
            width,
        )
        max_outcome_count = max(max_outcome_count, outcome_count)
        for lane in range(turn_count):
            distribution = distributions[first - start + lane]
            for outcome in range(outcome_count):
                distribution[outcome] = workspace.distribution[outcome * lane_count + lane]
    return max_outcome_count


@kernel
def sample_turns(
    start: int,
    stop: int,
    turns: TurnSet,
    workspace: Workspace,
    sampler: SamplerModel,
    games: SampledGames,
    game_offsets: Ints,
    indices: Ints,
    width: Width,
) -> None:
    """Play each turn in its games: `indices[game_offsets[turn] : game_offsets[turn + 1]]`."""
    model = turns.graph.model
    table = TurnTable(workspace.values, workspace.variants)
    has_throw_choices = model.throw_offsets[ALL_MOVES, model.state_count] > model.state_count
    for first in range(start, stop, len(width)):
        horizon, last_start_total, stop_total = _solve_block(turns, workspace, first, stop, width)
        if has_throw_choices:
            last_throw_total = horizon
            if not model.has_forced_states:
                last_throw_total = min(horizon, max(stop_total, last_start_total))
            for index in range((last_throw_total + 1) * model.state_count):
                workspace.best_throws[index * len(width)] = UNKNOWN_THROW
        for lane in range(min(len(width), stop - first)):
            turn = first + lane
            policy = GreedyPolicy(model, table, workspace.best_throws, horizon, lane)
            node = workspace.starts[lane, 0], workspace.starts[lane, 1]
            min_bank = turns.limits[MIN_BANK_ROW, turn]
            max_total = turns.limits[MAX_TOTAL_ROW, turn]
            limits = TurnLimits(min_bank, max_total, turns.limits[STOP_TOTAL_ROW, turn])
            for index in range(game_offsets[turn], game_offsets[turn + 1]):
                game = signed(indices[index])
                sample_turn(
                    sampler,
                    games,
                    game,
                    node,
                    limits,
                    turns.stopping_rule,
                    policy,
                    None,
                    None,
                    width,
                )


@kernel
def list_decisions(
    start: int,
    stop: int,
    turns: TurnSet,
    workspace: Workspace,
    values: Floats,
    first_throws: Ints,
    rolls_on: np.ndarray,
    width: Width,
) -> None:
    """Fill in each turn's value and first throw, and mark `rolls_on[turn, total, turn_state]`.

    The graph must be complete, and all turns must begin in the default opening.
    """
    model = turns.graph.model
    lane_count = len(width)
    table = TurnTable(workspace.values, workspace.variants)
    for first in range(start, stop, lane_count):
        stop_total = _solve_block(turns, workspace, first, stop, width)[2]
        turn_count = min(lane_count, stop - first)
        best_throws = find_best_throw(model, table, signed(0), model.state_count - 1, width)[1]
        store(workspace.lane_buffer, 0, best_throws)
        for lane in range(turn_count):
            turn = first + lane
            values[turn] = workspace.start_values[lane] + turns.loss_values[turn, 0]
            first_throws[turn] = int(workspace.lane_buffer[lane])
            rolls_on[turn, : turns.limits[MIN_BANK_ROW, turn]] = True
        for total in range(min(stop_total, rolls_on.shape[1])):
            row = total * model.column_count
            for state in range(model.stoppable_count):
                bank_index = (row + model.outcome_column[state] + BANK_COLUMN) * lane_count
                value = load(table.values, (row + state) * lane_count, width)
                lanes = above(value, load(table.values, bank_index, width))
                if lanes:
                    for lane in range(turn_count):
                        if lanes >> lane & 1:
                            rolls_on[first + lane, total, state] = True
