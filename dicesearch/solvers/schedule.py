"""Orders the states of a stage: by level, then by strongly connected component, in tasks.

The stage's model proposes levels. The edges within one of them are found from the successor arrays,
and split it into sublevels whose components do not depend on each other. An edge to a later level,
or to an offer of the same level, reads a guess. `kernels.game.model` gives the shapes.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.bellman.sweeps import find_components
from dicesearch.kernels.game.model import FILL_OFFERS, NO_INDEX, SOLVE_STATES, TASK, Schedule
from dicesearch.kernels.game.successors import list_dependencies
from dicesearch.kernels.threads import map_in_parallel
from dicesearch.kernels.turn.model import Width
from dicesearch.solvers.transitions import StageModel, find_anchors
from dicesearch.turn.reduction import expand_ranges, get_offsets

_STATES_PER_CHUNK = 2**15
_TASKS_PER_SUBLEVEL = 16
"""Enough for as many cores, where a sublevel has the components."""
_MAX_BLOCKS_PER_TASK = 8
_MAX_STATES_FOR_WIDE_LANES = 100
"""With more turn states, the tables of 16 lanes would outgrow the processor's caches."""
_MIN_HEAVY_MOVES = 100_000
"""A turn with so many moves is worth a task for each block of lanes."""
_MIN_ANCHORED_GUESSES = 10_000
_MAX_ANCHOR_SHARE = 1 / 8
_SCHEDULES: WeakKeyDictionary[StageModel, StageSchedule] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class StageSchedule:
    """The kernels' `arrays`, and what the solver needs beside them."""

    arrays: Schedule
    level_offsets: Ints
    """[level + 1] The first task of each of the model's levels that has states."""
    guess_targets: Ints
    """[guess] The index of the value that it estimates."""
    max_task_size: int
    max_edge_count: int
    width: Width


class _Chunk(NamedTuple):
    """The schedule of some whole levels. Ranks and sublevels count from the chunk's first."""

    states: Ints
    lane_order: Ints
    component_start: Ints
    is_cyclic: np.ndarray
    task_starts: Ints
    task_sublevels: Ints
    back_edges: Ints
    """[edge, 3] The successor's state and index, and by how many levels it is late."""
    max_edge_count: int


def get_schedule(model: StageModel) -> StageSchedule:
    """Return the schedule of a model, which is kept as long as the model is."""
    if model not in _SCHEDULES:
        _SCHEDULES[model] = _build_schedule(model)
    return _SCHEDULES[model]


def _build_schedule(model: StageModel) -> StageSchedule:
    levels = model.state_level
    is_wide = model.spaces[0].graph.model.state_count < _MAX_STATES_FOR_WIDE_LANES
    width = (0,) * (16 if is_wide else 8)
    narrow_levels = levels.astype(np.min_scalar_type(-1 - int(levels.max())))  # for a radix sort
    by_level = np.argsort(narrow_levels, kind="stable")[np.count_nonzero(levels == NO_INDEX) :]
    state_rank = np.full(len(levels), NO_INDEX, np.int32)
    state_rank[by_level] = np.arange(len(by_level))
    level_starts = get_offsets(np.bincount(levels + 1)[1:])
    is_chunk_start = np.diff(level_starts // _STATES_PER_CHUNK, prepend=-1) > 0
    chunk_starts = np.unique([*level_starts[is_chunk_start], len(by_level)]).tolist()
    chunks = map_in_parallel(
        lambda bounds: _order_chunk(model, by_level[slice(*bounds)], state_rank, len(width)),
        list(pairwise(chunk_starts)),
    )

    def join_ranks(arrays: list[Ints]) -> Ints:
        shifted = [array + start for array, start in zip(arrays, chunk_starts, strict=False)]
        return np.concatenate(shifted, dtype=np.int32)

    states = np.concatenate([chunk.states for chunk in chunks], dtype=np.int32)
    state_rank[states] = np.arange(len(states))
    task_starts = join_ranks([chunk.task_starts for chunk in chunks])
    first_sublevels = get_offsets(np.array([chunk.task_sublevels[-1] + 1 for chunk in chunks]))
    task_sublevels = np.concatenate(
        [
            chunk.task_sublevels + first
            for chunk, first in zip(chunks, first_sublevels, strict=False)
        ]
    )
    has_offers = bool(model.transitions.offer_total_count[: len(levels)].any())
    tasks = _build_tasks(np.append(task_starts, len(states)), task_sublevels, has_offers)
    task_levels = levels[states[tasks["start"]]]

    back_edges = np.vstack([chunk.back_edges for chunk in chunks])
    targets, first_edges, edge_guess = np.unique(
        back_edges[:, 1], return_index=True, return_inverse=True
    )
    target_states = back_edges[first_edges, 0]
    target_tasks = np.searchsorted(task_starts, state_rank[target_states], "right") - 1
    guess_index = np.full(model.value_count if len(targets) else 0, NO_INDEX, np.int32)
    guess_index[targets] = np.arange(len(targets))
    anchors = np.full(len(targets), NO_INDEX)
    if len(targets) >= _MIN_ANCHORED_GUESSES:
        # Relative to a state that is solved before it is read, a guess follows each pass at once.
        lateness = np.zeros(len(targets), int)
        np.maximum.at(lateness, edge_guess, back_edges[:, 2])
        anchors = find_anchors(model, targets, lateness + 1, _MAX_ANCHOR_SHARE)
    arrays = Schedule(
        states=states,
        state_rank=state_rank,
        lane_order=join_ranks([chunk.lane_order for chunk in chunks]),
        component_start=join_ranks([chunk.component_start for chunk in chunks]),
        is_cyclic=np.concatenate([chunk.is_cyclic for chunk in chunks]),
        tasks=tasks,
        guess_index=guess_index,
        guess_sublevel=(task_sublevels[target_tasks] + (targets != target_states)).astype(np.int32),
        guess_anchor=anchors.astype(np.int32),
    )
    return StageSchedule(
        arrays,
        level_offsets=np.flatnonzero(np.diff(task_levels, prepend=-1, append=-1)),
        guess_targets=targets,
        max_task_size=int((tasks["stop"] - tasks["start"]).max()),
        max_edge_count=max(chunk.max_edge_count for chunk in chunks),
        width=width,
    )


def _build_tasks(offsets: Ints, sublevels: Ints, has_offers: bool) -> np.ndarray:
    """Return the tasks. With offers, each sublevel's are repeated to fill those in."""
    tasks = np.zeros(len(sublevels), TASK)
    tasks["kind"] = SOLVE_STATES
    tasks["sublevel"] = sublevels
    tasks["start"] = offsets[:-1]
    tasks["stop"] = offsets[1:]
    if has_offers:
        tasks = np.concatenate([tasks, tasks])
        tasks["kind"][len(sublevels) :] = FILL_OFFERS
        tasks = tasks[np.argsort(tasks["sublevel"], kind="stable")]
    peer_group = 2 * tasks["sublevel"] + tasks["kind"]
    tasks["first_peer"] = np.searchsorted(peer_group, peer_group)
    tasks["stop_peer"] = np.searchsorted(peer_group, peer_group, "right")
    return tasks


def _list_edges(model: StageModel, states: Ints) -> Ints:
    """Return the rows that `list_dependencies` describes."""
    edges = np.empty((2 * len(states), 4), np.int64)
    while (count := list_dependencies(model.transitions, states, model.state_level, edges)) < 0:
        edges = np.empty((4 * len(edges), 4), np.int64)
    return edges[:count]


def _order_chunk(model: StageModel, states: Ints, state_rank: Ints, lane_count: int) -> _Chunk:
    """`state_rank` numbers the `states` consecutively."""
    levels = model.state_level[states]
    sources, targets, successors, _ = _list_edges(model, states).T
    lateness = model.state_level[targets] - levels[sources]
    is_back = (lateness > 0) | (successors != targets)
    back_edges = np.column_stack([targets[is_back], successors[is_back], lateness[is_back]])
    sources = sources[~is_back]
    targets = (state_rank[targets[~is_back]] - state_rank[states[0]]).astype(np.int64)

    edge_counts = np.bincount(sources, minlength=len(states))
    members = np.arange(len(states))
    member_offsets = np.arange(len(states) + 1)
    component_count = find_components(get_offsets(edge_counts), targets, members, member_offsets)
    starts: Ints = member_offsets[:component_count]
    sizes = np.diff(member_offsets[: component_count + 1])
    component = np.empty(len(states), int)
    component[members] = np.arange(component_count).repeat(sizes)
    is_internal = component[sources] == component[targets]
    is_cyclic = np.zeros(component_count, bool)
    is_cyclic[component[sources[is_internal]]] = True
    depths = _compute_depths(
        component_count, component[sources[~is_internal]], component[targets[~is_internal]]
    )

    # Lanes with the same graph and a similar score have similar horizons, and so waste least.
    setups = model.transitions.setups
    state_setups = model.transitions.state_setup[states]
    score_indices = setups["score_index"][state_setups].astype(int)
    score_span = int(score_indices.max()) + 1
    turn_keys = setups["graph"][state_setups] * score_span + score_indices
    key_span = int(turn_keys.max()) + 1
    sublevel_keys = levels[members[starts]].astype(int) * (int(depths.max()) + 1) + depths
    component_keys = np.maximum.reduceat(turn_keys[members], starts)
    order = np.argsort((2 * sublevel_keys + is_cyclic) * key_span + component_keys, kind="stable")
    sizes = sizes[order]
    members = members[expand_ranges(starts[order], sizes)]
    starts = get_offsets(sizes)[:-1]

    sublevel_offsets = np.flatnonzero(np.diff(sublevel_keys[order], prepend=-1, append=-1))
    component_counts = np.diff(sublevel_offsets)
    granularity = lane_count
    if len(model.spaces[0].graph.model.move_target) >= _MIN_HEAVY_MOVES and len(model.spaces) == 1:
        granularity = max(1, lane_count // int(sizes.max()))
    block_counts = -(-component_counts // (granularity * _TASKS_PER_SUBLEVEL))
    task_sizes = granularity * np.minimum(block_counts, _MAX_BLOCKS_PER_TASK)
    sublevels = np.arange(len(component_counts)).repeat(component_counts)
    is_task_start = (np.arange(len(order)) - sublevel_offsets[sublevels]) % task_sizes[
        sublevels
    ] == 0
    member_tasks = is_task_start.cumsum().repeat(sizes)
    return _Chunk(
        states=states[members],
        lane_order=np.argsort(member_tasks * key_span + turn_keys[members], kind="stable"),
        component_start=starts.repeat(sizes),
        is_cyclic=is_cyclic[order].repeat(sizes),
        task_starts=starts[is_task_start],
        task_sublevels=sublevels[is_task_start],
        back_edges=back_edges,
        max_edge_count=int(edge_counts.max()),
    )


def _compute_depths(node_count: int, sources: Ints, targets: Ints) -> Ints:
    """Return the length of the longest path from each node of an acyclic graph."""
    depths = np.zeros(node_count, int)
    while (is_too_low := depths[sources] <= depths[targets]).any():
        np.maximum.at(depths, sources[is_too_low], depths[targets[is_too_low]] + 1)
    return depths
