"""Applies the rules between turns to one block of states, for `solvers.transitions`.

`kernels.game.model` defines lines, setups, steps, afterstates and column maps.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.game.model import NO_COLUMN, NO_INDEX, SETUP, STEP
from dicesearch.positions.carried import CARRIED
from dicesearch.positions.spaces import LOST, Lines
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import (
    LOSSES,
    MAIN,
    OVER,
    TIE_BREAK,
    Phase,
    Scores,
    with_score,
)
from dicesearch.rules.written import BANK, BUST
from dicesearch.solvers.indexing import TableLayout
from dicesearch.turn.graph import OutcomeSpace

_MAX_BATCH_STEPS = 2**20


class Successors(NamedTuple):
    """The successors of a block's afterstates.

    `successor[line, row, score]` indexes the values, or is -1 - n for the n-th of the `payoffs`.
    `map_index` has the same shape, and selects one of the `column_maps`.
    """

    successor: Ints
    map_index: Ints
    column_maps: list[tuple[int, ...]]
    payoffs: Floats


class Setups(NamedTuple):
    """The setups of a block's states with one memory. `state_setup[line, score]` broadcasts."""

    records: np.ndarray
    steps: np.ndarray
    state_setup: Ints


@dataclass(frozen=True, eq=False)
class Block:
    """Some `lines` of a table. The rows of their afterstates end at the score `max_score`.

    `shapes` has the state spaces of all tables, and `table_starts` their indices in the values.
    """

    layout: TableLayout
    lines: Lines
    max_score: int
    shapes: Values
    table_starts: Mapping[str, int]

    @property
    def phase(self) -> Phase:
        """The phase of its states, with the first memory."""
        return self.lines.phase

    @cached_property
    def row_scores(self) -> Ints:
        """The mover's scores along a row."""
        rules = self.shapes.rules
        can_fall = rules.can_fall and self.phase.part == MAIN
        return np.arange(rules.floor if can_fall else self.lines.lowest.min(), self.max_score + 1)

    @cached_property
    def row_kinds(self) -> list[int]:
        """The outcome kinds that have rows of their own, since different phases follow them. Each
        has a row for each memory."""
        rules = self.shapes.rules
        is_same = rules.following(self.phase, BUST) == rules.following(self.phase, BANK)
        return [BANK] if is_same else [BANK, BUST]

    @property
    def rows_per_line(self) -> int:
        """How many rows each line has."""
        return len(self.row_kinds) * self.shapes.rules.memories

    @cached_property
    def afterstate_scores(self) -> Scores:
        """The scores by seat, which broadcast to [line, score]. If a turn can change the opponent's
        score, there is one more line, for the opponent on the goal."""
        rules = self.shapes.rules
        scores = self.lines.with_own(self.row_scores[None])
        if rules.lasting and rules.lasting.moves_rival:
            opponent = 1 - self.phase.seat
            scores = with_score(scores, opponent, np.vstack([scores[opponent], [[rules.goal]]]))
        return scores

    @cached_property
    def afterstate_shape(self) -> tuple[int, int, int]:
        """The counts of lines, of rows in a line, and of afterstates in a row."""
        line_count = max(len(self.lines.lengths), np.broadcast(*self.afterstate_scores).shape[0])
        return line_count, self.rows_per_line, len(self.row_scores)

    @cached_property
    def is_state(self) -> np.ndarray:
        """[line, score] Whether each of the scores `lines.own` belongs to each line."""
        offsets = self.lines.own - self.lines.lowest[:, None]
        return (offsets >= 0) & (offsets < self.lines.lengths[:, None])

    def select_states(self, array: Any) -> Any:
        """Return an array that broadcasts to [line, score] as a flat one over the states."""
        return np.broadcast_to(array, self.is_state.shape)[self.is_state]

    @property
    def state_scores(self) -> Scores:
        """The scores by seat, which broadcast to [line, score]."""
        return self.lines.with_own(self.lines.own[None])

    def list_states(self, memory: int) -> Ints:
        """Return the index of each of its states with this memory."""
        cells = self.layout.space.cells(self.phase, self.state_scores)
        return self.select_states(self._get_index(self.layout.name, cells, memory))

    def _get_index(self, name: str, cells: Any, memory: int) -> Any:
        if not memory:
            return self.table_starts[name] + cells
        later_memory_count = self.shapes.rules.memories - 1
        return self.table_starts[name + CARRIED] + cells * later_memory_count + memory - 1

    @cached_property
    def seat_columns(self) -> list[int]:
        """The column of each seat in its own table, or LOST. All its states have the same."""
        seats = range(self.shapes.game.players)
        roles = self.layout.space.roles(self.phase, self.state_scores, seats)
        return [int(np.ravel(role)[0]) for role in roles]

    def _arrange_columns(self, by_seat: Any, missing: Any) -> list[Any]:
        """Reorder items by seat into the columns of its own table, for one rule for ties."""
        columns = [missing] * len(self.seat_columns)
        for column, item in zip(self.seat_columns, by_seat, strict=True):
            if column != LOST:
                columns[column] = item
        return columns

    def build_successors(self) -> Successors:
        """Return where its afterstates lead."""
        shapes = self.shapes
        index = np.empty(self.afterstate_shape, np.int32)
        map_index = np.empty(self.afterstate_shape, np.uint16)
        player_count = shapes.game.players
        column_count = len(shapes.ties) * player_count + int(shapes.has_edge)
        column_maps = {tuple(range(column_count)): 0}
        payoffs = np.zeros((0, column_count))
        scores = self.afterstate_scores
        for rows, phase, mask in self._list_branches():
            maps: Any = 0
            if phase.part == OVER:
                new_payoffs, payoff_index = self._list_payoffs(phase)
                indices = [-1 - len(payoffs) - payoff_index] * len(rows)
                payoffs = np.vstack([payoffs, new_payoffs])
            else:
                name = shapes.name_of(phase)
                space = shapes.tables[name].space
                cells = space.cells(phase, scores)
                indices = [self._get_index(name, cells, memory) for memory in range(len(rows))]
                roles = space.roles(phase, scores, range(player_count))
                role_sets, role_index = _find_distinct(self._arrange_columns(roles, LOST))
                numbers = [
                    column_maps.setdefault(self._build_column_map(role_set), len(column_maps))
                    for role_set in role_sets.astype(int).tolist()
                ]
                maps = np.array(numbers, np.uint16)[role_index]
            for row, row_index in zip(rows, indices, strict=True):
                np.copyto(index[:, row], row_index, "unsafe", mask)
                np.copyto(map_index[:, row], maps, "unsafe", mask)
        return Successors(index, map_index, list(column_maps), payoffs)

    def _list_branches(self) -> Iterator[tuple[range, Phase, Any]]:
        """Yield the rows of one outcome kind, a phase that can follow, and where it does."""
        rules = self.shapes.rules
        for position, kind in enumerate(self.row_kinds):
            rows = range(position * rules.memories, (position + 1) * rules.memories)
            for phase, mask in rules.branches(self.phase, kind, self.afterstate_scores):
                yield rows, phase, mask

    def _build_column_map(self, roles: list[int]) -> tuple[int, ...]:
        column_map = [
            NO_COLUMN if role == LOST else first_column + role
            for first_column in range(0, len(self.shapes.ties) * len(roles), len(roles))
            for role in roles
        ]
        return (*column_map, len(column_map)) if self.shapes.has_edge else tuple(column_map)

    def _list_payoffs(self, phase: Phase) -> tuple[Floats, Ints]:
        """Return a finished game's distinct payoffs [payoff, column], and each afterstate's."""
        game = self.shapes.game
        columns: list[Any] = []
        for ties in self.shapes.ties:
            payoffs = game.between.payoffs(phase, self.afterstate_scores, range(game.players), ties)
            columns += self._arrange_columns(payoffs, 0.0) if game.rivals else [0.0]
        return _find_distinct([*columns, 0.0] if self.shapes.has_edge else columns)

    def build_setups(self, memory: int, space: OutcomeSpace) -> Setups:
        """Return the setups of its states with one memory, whose turns have this outcome space."""
        game = self.shapes.game
        rules = game.between
        phase = self.phase._replace(memory=memory)
        own = self.lines.own
        # The rules see at most the best opponent's score, so lines that share it share setups.
        line_class = example_lines = np.zeros(1, int)
        opponents = [score for seat, score in enumerate(self.lines.scores) if seat != phase.seat]
        if rules.lasting and (rules.lasting.moves_rival or rules.lasting.reads("their_score")):
            best = np.ravel(reduce(np.maximum, opponents, rules.floor))
            _, example_lines, line_class = np.unique(best, return_index=True, return_inverse=True)
        scores = [
            np.ravel(score)[example_lines % np.size(score), None] for score in self.lines.scores
        ]
        grid = np.broadcast_arrays(*with_score(scores, phase.seat, own[None]))
        flat_scores = np.array(grid).reshape(game.players, -1)
        flat_own = flat_scores[phase.seat]

        records = np.zeros(len(flat_own), SETUP)
        opening = rules.opening_at(phase, flat_scores, game.written_of(phase.seat).start)
        records["opening"] = space.numbering.get_opening(opening)
        records["min_bank"] = np.maximum(rules.least(flat_own), rules.least_bank)
        records["max_total"] = rules.highest(flat_own)
        records["score_index"] = flat_own - self.row_scores[0]

        step_rows: Ints = np.arange(len(records))
        examples = step_rows
        if not (rules.lasting and rules.lasting.reads_scores):
            loss_gains = [rules.settled(phase, loss, flat_own) - flat_own for loss in LOSSES]
            _, step_rows = _find_distinct([records["min_bank"], records["max_total"], *loss_gains])
            examples = np.unique(step_rows, return_index=True)[1]
        batch_count = 1 + len(examples) * space.outcome_count // _MAX_BATCH_STEPS
        steps, first_regular = zip(
            *(
                self._build_steps(phase, space, flat_scores[:, batch, None], records[batch, None])
                for batch in np.array_split(examples, batch_count)
            ),
            strict=True,
        )
        records["first_step"] = step_rows * space.outcome_count
        records["first_regular"] = np.concatenate(first_regular)[step_rows]
        index = line_class[:, None] * len(own) + np.arange(len(own))
        return Setups(records, np.concatenate(steps).ravel(), index)

    def _build_steps(
        self, phase: Phase, space: OutcomeSpace, scores: Ints, setups: np.ndarray
    ) -> tuple[np.ndarray, Ints]:
        """Return the steps [setup, outcome] from `scores[seat, setup, 1]`, and `first_regular`."""
        game = self.shapes.game
        rules = game.between
        outcomes = space.outcomes
        if not (game.written_of(phase.seat).follows == BANK).any():
            # Then no turn can end below `min_bank`, and such an outcome must add no dependency.
            is_impossible = (outcomes.ending == BANK) & (outcomes.total < setups["min_bank"])
            outcomes = outcomes._replace(ending=np.where(is_impossible, BUST, outcomes.ending))
        result = rules.left(phase, list(scores), outcomes)
        steps = np.zeros((len(setups), space.outcome_count), STEP)
        steps["gain"] = result.scores[phase.seat] - scores[phase.seat]
        steps["row"] = result.memory
        if BUST in self.row_kinds:
            steps["row"] += np.where(result.ending == BANK, 0, rules.memories)
        if rules.lasting and rules.lasting.moves_rival:
            opponent = 1 - phase.seat
            line_offset = np.minimum(result.scores[opponent], game.goal_steps) - scores[opponent]
            steps["row"] += line_offset * self.rows_per_line
        steps["offer_kind"] = result.offer.situation if result.offer else NO_INDEX
        steps["offer_total"] = result.offer.total if result.offer else 0

        totals = space.outcomes.total
        last_row = steps["row"][:, -1:]
        max_gain = len(self.row_scores) - 1 - setups["score_index"]
        if not (rules.lasting and rules.lasting.reads_scores):  # Other scores share the steps.
            max_gain = len(self.row_scores)
        is_regular = np.minimum(steps["gain"], max_gain) == np.minimum(totals, max_gain)
        is_regular &= (totals > 0) & (steps["offer_kind"] == NO_INDEX) & (phase.part != TIE_BREAK)
        is_regular &= (steps["row"] == last_row) & (last_row >= 0) & (last_row < self.rows_per_line)
        last_irregular_total = np.where(is_regular, 0, totals).max(axis=1)
        return steps, space.graph.outcome_offsets[last_irregular_total + 1]


def _find_distinct(columns: list[Any]) -> tuple[Floats, Ints]:
    """Return the distinct rows of some columns that broadcast, and the row of each element."""
    shape = np.broadcast_shapes(*map(np.shape, columns))
    index = np.zeros(shape, int)
    for column in columns:
        if np.ndim(column) and np.ptp(column):
            levels = np.unique(column)
            index = index * len(levels) + np.searchsorted(levels, column)
            index = np.searchsorted(np.unique(index), index)
    examples = np.zeros(index.max() + 1, int)
    examples[index.ravel()] = np.arange(index.size)
    rows = [np.broadcast_to(column, shape).flat[examples] for column in columns]
    return np.array(rows, float).T, index
