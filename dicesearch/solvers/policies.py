"""A strategy as the arrays of a `kernels.game.model.SeatPolicy`, for the states of one stage."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from dicesearch import limits
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.game.model import FIXED, GREEDY, NO_INDEX, OPTIMAL, SeatPolicy
from dicesearch.kernels.threads import map_in_parallel
from dicesearch.positions.carried import CARRIED, carrying, find_carried_layout
from dicesearch.positions.outcome_spaces import get_reachable_space
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, Ends, Offer, Phase, Position, from_seat
from dicesearch.rules.written import BANK, BUST
from dicesearch.solve.given import alike_turns
from dicesearch.solvers.afterstates import Block
from dicesearch.solvers.transitions import StageModel
from dicesearch.strategies.base import Strategy, turn_table_of
from dicesearch.turn.flows import list_indexed_outcomes
from dicesearch.turn.graph import OutcomeSpace
from dicesearch.turn.interface import Play
from dicesearch.turn.reduction import get_offsets

_OFFERS_PER_BATCH = 2**21
_MAX_UNLISTED_PROBABILITY = 1e-14
_NEGLIGIBLE_PROBABILITY = 1e-19
_BYTES_PER_ENTRY = 36.0
_FIXED_POLICIES: WeakKeyDictionary[Strategy, WeakKeyDictionary[StageModel, SeatPolicy]] = (
    WeakKeyDictionary()
)


class _Distributions:
    """Collects outcome distributions as the rows of a CSR matrix, and assigns them to states."""

    def __init__(self, model: StageModel, name: str) -> None:
        self.model = model
        self._name = name
        self._state_row = np.zeros(0, np.int32)
        self._entry_counts: list[Ints] = [np.zeros(0, int)]
        self._outcomes: list[Ints] = [np.zeros(0, np.int32)]
        self._probabilities = [np.zeros(0)]
        self._row_count = self._entry_count = 0

    def add_rows(
        self, space: OutcomeSpace, entry_counts: Ints, outcomes: Ends, probabilities: Floats
    ) -> int:
        """Append some rows, and return the index of the first."""
        indices = space.find_outcomes(outcomes)
        # A bank below the minimum is reported as banking 0, and one above the maximum as a bust.
        is_unlisted = indices == NO_INDEX
        is_short = is_unlisted & (outcomes.ending == BANK) & (outcomes.total == 0)
        is_unknown = is_unlisted & ~is_short & (outcomes.ending != BUST)
        assert probabilities[is_unknown].max(initial=0) <= _MAX_UNLISTED_PROBABILITY
        indices[is_unlisted] = 0
        indices[is_short] = space.graph.outcome_offsets[0]
        self._entry_counts.append(entry_counts)
        self._outcomes.append(indices)
        self._probabilities.append(probabilities)
        self._row_count += len(entry_counts)
        self._entry_count += len(indices)
        limits.require_memory(
            self._name, _BYTES_PER_ENTRY * self._entry_count, "Simulate it instead."
        )
        return self._row_count - len(entry_counts)

    def add_dense_rows(self, space: OutcomeSpace, distributions: Floats) -> int:
        """The same for rows with the columns of `Flows.ended`."""
        rows, columns = np.nonzero(distributions)
        outcomes = list_indexed_outcomes(columns)
        entry_counts = np.bincount(rows, minlength=len(distributions))
        return self.add_rows(space, entry_counts, outcomes, distributions[rows, columns])

    def add_turn_policy(self, phase: Phase, policy: Play, offer_total_count: int = 0) -> int:
        """The same for a turn policy, and then for its offers with so many totals."""
        game = self.model.game
        offers = None
        if offer_total_count:
            turn = game.general_turn_of(phase.seat)
            shape = offer_total_count, turn.numbering.stoppable_count
            totals, states = np.indices(shape).reshape(2, -1)
            offers = Offer(np.append(-1, turn.numbering.source_state[states]), np.append(0, totals))
        outcomes, probabilities = policy.list_outcomes(offers)
        rows, columns = np.nonzero(probabilities > _NEGLIGIBLE_PROBABILITY)
        return self.add_rows(
            get_reachable_space(game, phase, self.model.horizon),
            np.bincount(rows, minlength=len(probabilities)),
            Ends(*(field[columns] for field in outcomes)),
            probabilities[rows, columns],
        )

    def assign_rows(self, states: Ints | int, rows: Ints | int) -> None:
        if not len(self._state_row):
            self._state_row = np.full(len(self.model.state_level), NO_INDEX, np.int32)
        self._state_row[states] = rows

    def build_policy(
        self, kind: int, afterstate_values: Floats, offer_values: Floats
    ) -> SeatPolicy:
        row_count = sum(
            block.afterstate_shape[0] * block.rows_per_line for block in self.model.blocks
        )
        return SeatPolicy(
            kind=kind,
            afterstate_values=afterstate_values,
            offer_values=offer_values,
            scanned_count=np.zeros(row_count, np.int32),
            stop_bounds=np.zeros(len(afterstate_values)),
            state_distribution=self._state_row,
            distribution_offsets=get_offsets(np.concatenate(self._entry_counts)),
            distribution_outcome=np.concatenate(self._outcomes, dtype=np.int32),
            distribution_probability=np.concatenate(self._probabilities, dtype=float),
        )


def build_seat_policy(
    model: StageModel, strategy: Strategy | None, reference: Values | None
) -> SeatPolicy:
    """Return the policy of a strategy, which is greedy for its `reference` values if it has any.
    No strategy means optimal play."""
    if strategy is None:
        cache = np.zeros(len(model.transitions.successor))
        return _Distributions(model, "").build_policy(OPTIMAL, cache, np.zeros(0))
    if reference is not None:
        return _build_greedy_policy(model, strategy.name, reference)
    known = _FIXED_POLICIES.setdefault(strategy, WeakKeyDictionary())
    if model not in known:
        known[model] = _build_fixed_policy(model, strategy)
    return known[model]


def _list_phases(model: StageModel) -> Iterator[tuple[Block, Phase]]:
    for block in model.blocks:
        for memory in range(model.game.between.memories):
            yield block, block.phase._replace(memory=memory)


def _list_state_scores(block: Block) -> Ints:
    return np.array([block.select_states(score) for score in block.state_scores])


def _build_greedy_policy(model: StageModel, name: str, reference: Values) -> SeatPolicy:
    """The reference values come from the rules, and not from the successor arrays."""
    afterstate_values = np.empty(len(model.transitions.successor))
    offsets = get_offsets(np.array([np.prod(block.afterstate_shape) for block in model.blocks]))
    memories = range(model.game.between.memories)

    def read_block(index: int) -> None:
        block = model.blocks[index]
        values = afterstate_values[offsets[index] : offsets[index + 1]].reshape(
            block.afterstate_shape
        )
        row_phases = [(kind, memory) for kind in block.row_kinds for memory in memories]
        for row, (kind, memory) in enumerate(row_phases):
            phase = block.phase._replace(memory=memory)
            values[:, row] = reference.after(phase, kind, block.afterstate_scores, [phase.seat])[0]

    map_in_parallel(read_block, range(len(model.blocks)))
    distributions = _Distributions(model, name)
    for block, phase in _list_phases(model) if reference.mixtures else ():
        scores = _list_state_scores(block)
        is_mixed = reference.is_mixed(phase, scores)
        for state, state_scores in zip(
            block.list_states(phase.memory)[is_mixed], scores.T[is_mixed].tolist(), strict=True
        ):
            policy = reference.play(Position(phase, tuple(state_scores)))
            distributions.assign_rows(state, distributions.add_turn_policy(phase, policy))
    return distributions.build_policy(
        GREEDY, afterstate_values, _read_offer_values(model, reference)
    )


def _read_offer_values(model: StageModel, reference: Values) -> Floats:
    """Return each offer's value to the player who made it, at its index among the values."""
    game = model.game
    values = np.zeros((model.value_count if game.take_over else 0, 1))
    for name, offers in model.layouts.items():
        if not (game.take_over and offers.is_persistent and reference.has(offers.phase)):
            continue
        base = model.layouts[name.removesuffix(CARRIED)]
        table = model.get_table(values, name)
        own_name = reference.name_of(base.phase)
        own_tables = [reference.tables.get(own_name + suffix) for suffix in ("", CARRIED)]
        if [table and table.space for table in own_tables] == [base.space, offers.space]:
            table[:] = reference.tables[own_name + CARRIED].values[:, :1]
            continue
        phase, cell_scores = base.list_states(game)
        layout = find_carried_layout(game, base.phase, base.space, offers.space.size)
        for first in range(0, len(table), _OFFERS_PER_BATCH):
            indices = np.arange(first, min(first + _OFFERS_PER_BATCH, len(table)))
            cells, kinds, totals = layout.parts(indices)
            offered = carrying(game, phase, kinds, totals)
            last_seat = (phase.seat - 1) % game.players
            table[indices, 0] = reference.read(offered, cell_scores[:, cells], [last_seat])[0]
    return values.ravel()


def _build_fixed_policy(model: StageModel, strategy: Strategy) -> SeatPolicy:
    """Each distinct turn policy is followed once."""
    game = model.game
    rules = game.between
    distributions = _Distributions(model, strategy.name)
    first_rows: dict[tuple, int] = {}
    for block, phase in _list_phases(model):
        states = block.list_states(phase.memory)
        space = get_reachable_space(game, phase, model.horizon)
        is_race = bool(game.goal) and phase.part == MAIN
        if not (rules.has_exits or (is_race and (rules.penalty or rules.bust_pays))):
            if is_race:
                table = turn_table_of(game, strategy)
                own, *others = from_seat(block.state_scores, phase.seat)
                dense, rows = table.ended, table.rows_at(0, phase.seat, own, others)
            else:
                dense, rows = strategy.turns_along(game, block.lines)
            used_rows, rows = np.unique(block.select_states(rows), return_inverse=True)
            distributions.assign_rows(
                states, distributions.add_dense_rows(space, dense[used_rows]) + rows
            )
            continue
        scores = _list_state_scores(block)
        keys, examples, groups = alike_turns(game, strategy, phase, scores)
        total_counts = np.zeros(len(keys), int)
        if game.take_over:
            np.maximum.at(total_counts, groups, model.transitions.offer_total_count[states])
        group_rows = []
        for key, example, total_count in zip(
            keys.tolist(), examples, total_counts.tolist(), strict=True
        ):
            if (identity := (space, total_count, *key)) not in first_rows:
                policy = strategy.play_at(game, Position(phase, tuple(scores[:, example].tolist())))
                first_rows[identity] = distributions.add_turn_policy(phase, policy, total_count)
            group_rows.append(first_rows[identity])
        distributions.assign_rows(states, np.array(group_rows)[groups])
    return distributions.build_policy(FIXED, np.zeros(0), np.zeros(0))
