"""The policies of many turns, which the kernels solve side by side in vector lanes."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicesearch.kernels.arrays import Floats, Ints, aligned_zeros, padded
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn import batches as kernels
from dicesearch.kernels.turn.model import LIMIT_ROW_COUNT
from dicesearch.kernels.turn.sampler import SampledGames
from dicesearch.rules.between_turns import NO_LIMIT
from dicesearch.turn.interface import Games
from dicesearch.turn.prepared import PreparedTurn
from dicesearch.turn.solution import OPTIMAL_STOPPING
from dicesearch.turn.start import TurnStart

_MIN_MOVES_PER_TASK = 400_000
"""Less work in each lane does not repay waking another thread."""
_MAX_BLOCKS_PER_TASK = 16


@dataclass(frozen=True, eq=False)
class PolicyBatch:
    """Turns whose throws and moves are optimal, each for its own terminal values."""

    turn: PreparedTurn
    turns: kernels.TurnSet
    _thread_data: threading.local = field(default_factory=threading.local)

    @classmethod
    def for_totals(
        cls,
        turn: PreparedTurn,
        loss_values: Floats,
        bank_values: Floats,
        bank_ranges: tuple[Ints, Ints],
        min_bank: Ints,
        stopping_rule: Floats = OPTIMAL_STOPPING,
    ) -> PolicyBatch:
        """Return turns that open by default, and whose terminal values ignore the end state.

        `loss_values[turn]` has the value of a bust and of a wipe. With the `bank_ranges` (first,
        last), banking t is worth `bank_values[first + t]`. The player stops on reaching `last`.
        """
        first_bank, last_bank = bank_ranges
        min_bank = np.maximum(min_bank, turn.least)
        stop_total = last_bank - first_bank
        last_throw_total = stop_total
        if stopping_rule.shape[1]:
            last_throw_total = np.minimum(stop_total, len(stopping_rule))
        horizons = np.maximum(last_throw_total, min_bank).clip(1) + turn.horizon_padding
        count = len(horizons)
        turns = kernels.TurnSet(
            graph=turn.get_complete_space(int(horizons.max())).graph,
            stopping_rule=np.ascontiguousarray(stopping_rule, float),
            loss_values=np.ascontiguousarray(loss_values, float),
            bank_values=np.ascontiguousarray(bank_values, float),
            first_bank=_broadcast(first_bank, count),
            last_bank=_broadcast(last_bank, count),
            limits=np.array(
                [_broadcast(row, count) for row in (min_bank, turn.max_total, stop_total)]
            ),
            horizons=_broadcast(horizons, count),
            opening_state=_broadcast(turn.opening, count),
            offer_state=_broadcast(kernels.NO_OFFER, count),
            offer_total=_broadcast(0, count),
            applies_limits=True,
        )
        return cls(turn, turns)

    @classmethod
    def for_outcomes(
        cls, turn: PreparedTurn, start: TurnStart, terminal_values: Floats
    ) -> PolicyBatch:
        """Return turns with `terminal_values[turn, outcome]`, for the outcomes of `start.space`."""
        assert start.space
        graph = start.space.graph
        count, outcome_count = terminal_values.shape
        loss_count = graph.outcome_offsets[0]
        first_outcome = outcome_count * np.arange(count)
        offer_state, offer_total = start.offer or (-1, 0)
        offer_state = np.where(
            offer_state < 0, kernels.NO_OFFER, turn.numbering.column[offer_state]
        )
        limits = start.min_bank, start.max_total, NO_LIMIT
        turns = kernels.TurnSet(
            graph=graph,
            stopping_rule=OPTIMAL_STOPPING,
            loss_values=np.ascontiguousarray(terminal_values[:, :loss_count], float),
            bank_values=np.ascontiguousarray(terminal_values, float).ravel(),
            # In a turn that can never bank, the range is the last loss, which is not read.
            first_bank=first_outcome + min(loss_count, outcome_count - 1),
            last_bank=first_outcome + outcome_count - 1,
            limits=np.array([_broadcast(row, count) for row in limits]),
            horizons=_broadcast(graph.horizon, count),
            opening_state=_broadcast(turn.opening_of(start.state), count),
            offer_state=_broadcast(offer_state, count),
            offer_total=_broadcast(offer_total, count),
            applies_limits=False,
        )
        return cls(turn, turns)

    def __len__(self) -> int:
        return len(self.turns.horizons)

    def _get_workspace(self) -> kernels.Workspace:
        """Return the calling thread's workspace."""
        if not hasattr(self._thread_data, "workspace"):
            model = self.turns.graph.model
            lane_count = len(self.turn.width)
            horizon = int(self.turns.horizons.max())
            outcome_size = int(self.turns.graph.outcome_offsets[horizon + 1]) * lane_count
            table_size = (horizon + model.max_gain + 2) * model.column_count * lane_count
            self._thread_data.workspace = kernels.Workspace(
                terminal_values=aligned_zeros(outcome_size),
                limits=np.zeros(LIMIT_ROW_COUNT * lane_count),
                values=aligned_zeros(table_size),
                variants=np.zeros(horizon + 1, np.uint8),
                mass=aligned_zeros(table_size),
                distribution=aligned_zeros(outcome_size),
                best_throws=np.zeros((horizon + 1) * model.state_count * lane_count),
                bank_ranges=np.zeros(2 * lane_count, np.int64),
                starts=np.zeros((lane_count, 2), np.int64),
                start_values=np.zeros(lane_count),
                lane_buffer=np.zeros(lane_count),
            )
        workspace: kernels.Workspace = self._thread_data.workspace
        return workspace

    @property
    def _task_size(self) -> int:
        block_count = 1 + _MIN_MOVES_PER_TASK // (self.turn.work * int(self.turns.horizons.max()))
        return len(self.turn.width) * min(block_count, _MAX_BLOCKS_PER_TASK)

    def _run_kernel(self, kernel: Any, *arguments: Any) -> None:
        def run_task(start: int, stop: int) -> None:
            kernel(start, stop, self.turns, self._get_workspace(), *arguments, self.turn.width)

        task_size = max(self._task_size, min(len(self) // 64, 256) // 16 * 16)
        in_parallel(run_task, len(self), task_size)

    def compute_values(self) -> Floats:
        """Return the value of each turn."""
        values = np.empty(len(self))
        self._run_kernel(kernels.compute_turn_values, values)
        return values

    def compute_distribution_blocks(self) -> list[tuple[slice, Floats]]:
        """Return slices of the turns, each with the probability of each [turn, outcome].

        A block omits the last outcomes if none of its turns can reach them. For turns from
        `for_totals`, the outcomes are those of `Flows.ended`.
        """
        blocks = {}

        def run_task(start: int, stop: int) -> None:
            horizon = self.turns.horizons[start:stop].max()
            block = np.zeros((stop - start, self.turns.graph.outcome_offsets[horizon + 1]))
            outcome_count = kernels.compute_turn_distributions(
                start, stop, self.turns, self._get_workspace(), block, self.turn.width
            )
            block = np.ascontiguousarray(block[:, :outcome_count])
            if self.turns.applies_limits:
                self._apply_limits(block, self.turns.limits[0, start:stop])
            blocks[start] = slice(start, stop), block

        in_parallel(run_task, len(self), self._task_size)
        return [blocks[start] for start in sorted(blocks)]

    def _apply_limits(self, distributions: Floats, min_banks: Ints) -> None:
        """Count a total above `max_total` as a bust, and one below `min_bank` as 0."""
        banks = distributions[:, self.turns.graph.outcome_offsets[0] :]
        if self.turn.max_total < banks.shape[1] - 1:
            distributions[:, 0] += banks[:, self.turn.max_total + 1 :].sum(axis=1)
            banks[:, self.turn.max_total + 1 :] = 0
        for turn in np.flatnonzero(min_banks > 1):
            banks[turn, 0] = banks[turn, : min_banks[turn]].sum()
            banks[turn, 1 : min_banks[turn]] = 0

    def compute_distributions(self, min_outcome_count: int = 0) -> Floats:
        """Return the probability of each [turn, outcome]."""
        blocks = [block for _, block in self.compute_distribution_blocks()]
        outcome_count = max(min_outcome_count, *(block.shape[1] for block in blocks))
        return np.vstack([padded(block, outcome_count) for block in blocks])

    def sample(self, games: Games, game_offsets: Ints) -> None:
        """Play each turn in its games, which `game_offsets` delimit within `games.which`."""
        sampled = SampledGames(games.states, games.ended, games.ended_in)
        arguments = self.turn.sampler_model, sampled, game_offsets, games.which
        self._run_kernel(kernels.sample_turns, *arguments)

    def list_decisions(self, total_count: int) -> tuple[Floats, Ints, NDArray[np.bool_]]:
        """Return each turn's value, the index of its first throw, and whether it rolls on at each
        [turn, total, stoppable turn_state]."""
        values = np.empty(len(self))
        first_throws = np.empty(len(self), np.int32)
        rolls_on = np.zeros((len(self), total_count, len(self.turn.situations)), bool)
        self._run_kernel(kernels.list_decisions, values, first_throws, rolls_on)
        return values, first_throws, rolls_on


def _broadcast(numbers: Any, count: int) -> Ints:
    array = np.empty(count, np.int64)
    array[:] = numbers
    return array
