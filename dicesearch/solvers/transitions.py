"""Builds the successor arrays of a stage. The solver learns the rules from these alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bundles import BundleArray
from dicesearch.kernels.game.model import LINE, NO_INDEX, Transitions
from dicesearch.kernels.threads import map_in_parallel
from dicesearch.kernels.turn.model import ReducedTurnModel
from dicesearch.positions.carried import CARRIED, find_carried_layout, kinds_of
from dicesearch.positions.hopeless import catches, level_total
from dicesearch.positions.outcome_spaces import get_reachable_space
from dicesearch.positions.spaces import Lines
from dicesearch.positions.values import Values, ValueTable
from dicesearch.rules.between_turns import MAIN, OVER, from_seat
from dicesearch.solvers.afterstates import Block, Setups, Successors
from dicesearch.solvers.indexing import Stage, TableLayout
from dicesearch.turn.graph import OutcomeSpace
from dicesearch.turn.look_ahead import compute_gain_odds

_AFTERSTATES_PER_BLOCK = 2**18
_STATES_PER_LEVEL = 2**14
"""Where states do not depend on each other, levels only set the interval between checkpoints."""


@dataclass(frozen=True, eq=False)
class StageModel:
    """A stage as a stochastic game whose states are indices into one array of values.

    That array holds the stage's states, the known states, the `payoffs` and then the offers.
    """

    game: Game
    stage: Stage
    layouts: Mapping[str, TableLayout]
    """Those of the stage, and of the known tables that it leads to."""
    table_starts: Mapping[str, int]
    first_payoff: int
    payoffs: Floats
    value_count: int
    transitions: Transitions
    spaces: list[OutcomeSpace]
    """In the order of the transitions' graphs."""
    state_level: Ints
    """An order in which nearly every edge leads to the same or an earlier level; NO_INDEX for a
    cell that is no state."""
    blocks: list[Block]
    horizon: int

    def get_table(self, values: Floats, name: str) -> Floats:
        """Return a table as a view of `values[index, column]`."""
        space = self.layouts[name].space
        return values[self.table_starts[name] :][: space.size].reshape(*space.shape, -1)


def list_line_groups(game: Game, stage: Stage) -> list[tuple[TableLayout, Lines]]:
    """Return all lines of a stage, in groups that are small enough for one block."""
    groups = []
    for layout in (layout for layout in stage if not layout.is_persistent):
        line_count = layout.space.line_count
        group_size = max(1, _AFTERSTATES_PER_BLOCK // max(layout.space.shape))
        if game.between.lasting:  # Each block asks the hooks about every score again.
            group_size = line_count
        for first in range(0, line_count, group_size):
            indices = np.arange(first, min(first + group_size, line_count))
            groups += [(layout, lines) for lines in layout.list_lines(game, indices)]
    return groups


def build_table_shapes(game: Game, layouts: Stage, ties: tuple[str, ...]) -> Values:
    """Return a value function that has the state spaces of these tables, but no values."""
    tables = {layout.name: ValueTable(layout.space, np.zeros(0)) for layout in layouts}
    return Values(game, tables, ties, has_edge=not game.goal)


@lru_cache(maxsize=4)
def build_stage_model(
    game: Game, stage: Stage, known: Stage, ties: tuple[str, ...], row_extension: int
) -> StageModel:
    """Return the model of a stage, given the `known` tables of the later stages.

    Rows of afterstates end `row_extension` past the score from which the values are constant.
    """
    rules = game.between
    shapes = build_table_shapes(game, (*stage, *known), ties)
    groups = list_line_groups(game, stage)
    phases = {phase for _, lines in groups for phase in rules.successors(lines.phase)}
    needed_names = {shapes.name_of(phase) for phase in phases if phase.part != OVER}
    known = tuple(layout for layout in known if layout.name.removesuffix(CARRIED) in needed_names)
    layouts = {layout.name: layout for layout in (*stage, *known)}
    offer_names = [name for name in layouts if rules.take_over and layouts[name].is_persistent]

    table_starts: dict[str, int] = {}
    value_count = state_count = 0
    for name in (name for name in layouts if name not in offer_names):
        table_starts[name] = value_count
        value_count += layouts[name].space.size
        state_count = value_count if layouts[name] in stage else state_count
    blocks = [
        Block(layout, lines, int(shapes.tops(lines).max()) + row_extension, shapes, table_starts)
        for layout, lines in groups
    ]
    horizon = _find_horizon(game, blocks)
    block_spaces = [
        [
            get_reachable_space(game, block.phase._replace(memory=memory), horizon)
            for memory in range(rules.memories)
        ]
        for block in blocks
    ]
    spaces = list(dict.fromkeys(space for by_memory in block_spaces for space in by_memory))

    def apply_rules(index: int) -> tuple[Successors, list[Setups]]:
        setups = [blocks[index].build_setups(*pair) for pair in enumerate(block_spaces[index])]
        for record, space in zip(setups, block_spaces[index], strict=True):
            record.records["graph"] = spaces.index(space)
        return blocks[index].build_successors(), setups

    successors, setups = zip(*map_in_parallel(apply_rules, range(len(blocks))), strict=True)
    first_payoff = value_count
    payoffs = np.vstack([block.payoffs for block in successors])
    value_count += len(payoffs)

    first_offer = np.zeros(value_count if rules.take_over else 0, np.int64)
    offer_total_count = np.zeros(len(first_offer), np.int32)
    for name in offer_names:
        base = layouts[name.removesuffix(CARRIED)]
        offers = find_carried_layout(game, base.phase, base.space, layouts[name].space.size)
        cells = slice(table_starts[base.name], table_starts[base.name] + base.space.size)
        table_starts[name] = value_count
        first_offer[cells] = value_count + offers.firsts
        offer_total_count[cells] = offers.counts
        value_count += offers.size

    states = _StateArrays(state_count)
    for block, block_setups in zip(blocks, setups, strict=True):
        states.add_block(block, block_setups)
    successor, successor_map, column_maps = _join_successors(list(successors), first_payoff)
    numbering = spaces[0].numbering
    transitions = Transitions(
        graphs=BundleArray.build([space.graph for space in spaces]),
        state_line=states.line,
        state_setup=states.setup,
        lines=np.concatenate(states.line_records),
        setups=np.concatenate(states.setup_records),
        steps=np.concatenate(states.step_records),
        successor=successor,
        successor_map=successor_map,
        column_maps=column_maps,
        first_offer=first_offer,
        offer_total_count=offer_total_count,
        offer_kind=numbering.source_state[: numbering.stoppable_count].astype(np.int64),
        offer_kind_count=kinds_of(game),
        gain_odds=_stack_gain_odds([space.graph.model for space in spaces]),
    )
    return StageModel(
        game,
        stage,
        layouts,
        table_starts,
        first_payoff,
        payoffs,
        value_count,
        transitions,
        spaces,
        states.level,
        blocks,
        horizon,
    )


def _find_horizon(game: Game, blocks: list[Block]) -> int:
    """Return a total from which more points change the value of no outcome."""
    rules = game.between
    if rules.take_over or rules.lasting:
        return level_total(game, blocks[0].phase.part == MAIN)
    horizon = max(block.max_score - int(block.lines.lowest.min()) for block in blocks)
    horizon = max(horizon, game.first_least) + 1
    if rules.over is not None:  # A player who may not stop can pass the limit from any total.
        horizon = max(horizon, min(rules.over + 1, horizon + len(catches(game))))
    return horizon


def _stack_gain_odds(models: list[ReducedTurnModel]) -> Floats:
    """Return `Transitions.gain_odds`. It has no throws if a turn has no look-ahead bound."""
    odds = {model: compute_gain_odds(model) for model in dict.fromkeys(models)}
    shape = np.max([array.shape for array in odds.values()], axis=0)
    stacked = np.zeros((len(models), *shape))
    if not all(map(len, odds.values())):
        return stacked[:, :0].copy()
    for padded, model in zip(stacked, models, strict=True):
        padded[: len(odds[model]), : model.max_gain + 1] = odds[model]
    return stacked


class _StateArrays:
    """Collects the lines, the setups and the levels of the states, block by block."""

    def __init__(self, state_count: int) -> None:
        self.line = np.zeros(state_count, np.int32)
        self.setup = np.full(state_count, NO_INDEX, np.int32)
        self.level = np.full(state_count, NO_INDEX, np.int32)
        self.line_records: list[np.ndarray] = []
        self.setup_records: list[np.ndarray] = []
        self.step_records: list[np.ndarray] = []
        self._line_count = self._setup_count = self._step_count = 0
        self._row_count = self._afterstate_count = self._level_count = 0

    def add_block(self, block: Block, setups_by_memory: list[Setups]) -> None:
        game = block.shapes.game
        is_race = bool(game.goal) and block.phase.part == MAIN
        line_indices = np.arange(len(block.lines.lengths))
        line_count, rows_per_line, row_length = block.afterstate_shape
        if is_race:
            max_sum = game.players * (game.goal_steps - 1)
            levels = block.select_states(max_sum - sum(block.state_scores))
        else:
            levels = self._level_count + np.arange(block.is_state.sum()) // _STATES_PER_LEVEL
            self._level_count = int(levels[-1]) + 1

        for memory, setups in enumerate(setups_by_memory):
            lines = np.zeros(len(line_indices), LINE)
            lines["first_row"] = self._row_count + line_indices * rows_per_line
            lines["first_afterstate"] = (
                self._afterstate_count + line_indices * rows_per_line * row_length
            )
            lines["row_length"] = row_length
            lines["mover_column"] = block.seat_columns[block.phase.seat]
            if is_race:
                _set_neighbor_offsets(block, memory, lines, setups.records)
            setups.records["first_step"] += self._step_count
            states = block.list_states(memory)
            self.line[states] = block.select_states(self._line_count + line_indices[:, None])
            self.setup[states] = block.select_states(self._setup_count + setups.state_setup)
            self.level[states] = levels
            self.line_records.append(lines)
            self.setup_records.append(setups.records)
            self.step_records.append(setups.steps)
            self._line_count += len(lines)
            self._setup_count += len(setups.records)
            self._step_count += len(setups.steps)
        self._row_count += line_count * rows_per_line
        self._afterstate_count += line_count * rows_per_line * row_length


def _set_neighbor_offsets(block: Block, memory: int, lines: np.ndarray, setups: np.ndarray) -> None:
    """In a race's main part, whose tables have an axis for each score from the mover's on."""
    game = block.shapes.game
    shape = block.layout.space.shape
    cell_size = game.between.memories - 1 if memory else 1
    strides = [cell_size * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
    scores = from_seat(block.lines.scores, block.phase.seat)
    for stride, score in zip(strides[1:], scores[1:], strict=True):
        lines["neighbor_offset"][np.ravel(score) + 1 < game.goal_steps] = stride
    has_neighbor = block.row_scores[setups["score_index"]] + 1 < game.goal_steps
    setups["neighbor_offset"][has_neighbor] = strides[0]


def _join_successors(blocks: list[Successors], first_payoff: int) -> tuple[Ints, Ints, Ints]:
    """Return `successor`, `successor_map` and `column_maps` for all blocks together."""
    map_numbers: dict[tuple[int, ...], int] = {}
    for block in blocks:
        np.subtract(
            first_payoff - 1, block.successor, out=block.successor, where=block.successor < 0
        )
        first_payoff += len(block.payoffs)
        numbers = [map_numbers.setdefault(entry, len(map_numbers)) for entry in block.column_maps]
        if numbers != list(range(len(numbers))):
            block.map_index[...] = np.array(numbers, np.uint16)[block.map_index]
    successor = np.concatenate([block.successor.ravel() for block in blocks])
    successor_map = np.concatenate([block.map_index.ravel() for block in blocks])
    return successor, successor_map, np.array(list(map_numbers), np.int32)


def find_anchors(model: StageModel, indices: Ints, rises: Ints, max_share: float) -> Ints:
    """Return for each state of a race the one whose scores are higher by `rises` in all, spread
    evenly; or NO_INDEX if there is none, or if the rise exceeds `max_share` of the score range."""
    anchors = np.full(len(indices), NO_INDEX)
    for layout in model.stage:
        if layout.is_persistent or layout.phase.part != MAIN:
            continue
        start = model.table_starts[layout.name]
        shape = layout.space.shape
        selected = np.flatnonzero((indices >= start) & (indices < start + layout.space.size))
        coordinates = list(np.unravel_index(indices[selected] - start, shape))
        remaining = rises[selected]
        is_short = remaining <= max_share * shape[0]
        axes = range(len(shape))
        shares = [*((axis, len(shape) - axis) for axis in axes), *((axis, 1) for axis in axes)]
        for axis, divisor in shares:
            rise = np.minimum(remaining // divisor, shape[axis] - 1 - coordinates[axis])
            coordinates[axis] = coordinates[axis] + rise
            remaining = remaining - rise
        candidates = start + np.ravel_multi_index(coordinates, shape)
        anchors[selected] = np.where(is_short & (remaining == 0), candidates, NO_INDEX)
    return anchors


def count_levels(game: Game, stage: Stage) -> int:
    """Return the number of levels of a stage, without building its model."""
    if game.goal and stage[0].phase.part == MAIN:
        shape = stage[0].space.shape
        return sum(shape) - len(shape) + 1
    groups = list_line_groups(game, stage)
    return sum(-(-int(lines.lengths.sum()) // _STATES_PER_LEVEL) for _, lines in groups)
