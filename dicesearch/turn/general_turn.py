"""Any turn that can be written down, behind the turn interface."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from dicesearch import limits
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn.choices import ExplicitChoices
from dicesearch.kernels.turn.single_turn import mark_reachable
from dicesearch.kernels.turn.written import plain_values
from dicesearch.rules.between_turns import NO_LIMIT
from dicesearch.rules.written import WIPE, WrittenTurn
from dicesearch.turn.flows import BANKED, Flows, stacked, trimmed
from dicesearch.turn.interface import Label, Roll, roll_at
from dicesearch.turn.line_policies import LinePolicies
from dicesearch.turn.policy import MeanTotal, TurnPolicy
from dicesearch.turn.policy_batch import PolicyBatch
from dicesearch.turn.prepared import (
    NEGLIGIBLE_PROBABILITY,
    WIPE_PENALTY,
    MeanObjective,
    PreparedTurn,
)
from dicesearch.turn.stakes import LineStakes, Stakes

_MAX_SEARCHED_STATES = 32


class GeneralTurn(PreparedTurn):
    """`general_turn` makes one."""

    @cached_property
    def situations(self) -> tuple[Label, ...]:
        """A turn with no stoppable state lists one anyway, so that a cutoff vector has a length."""
        source_states = self.numbering.source_state[: max(1, self.numbering.stoppable_count)]
        labels = (self.written.situations[state] for state in source_states)
        return tuple(
            int(label)
            if label.isascii() and label.isdigit() and label == str(int(label))
            else label
            for label in labels
        )

    @property
    def situation_word(self) -> str:
        return self.written.situation_word

    @property
    def situation_matters(self) -> bool:
        return self.numbering.stoppable_count > 1

    @property
    def few_situations(self) -> bool:
        return self.numbering.stoppable_count <= _MAX_SEARCHED_STATES

    @cached_property
    def can_wipe(self) -> bool:
        return bool(self.written.follows.min() == WIPE)

    @cached_property
    def has_choices(self) -> bool:
        offset_arrays = self.written.first_throw, self.written.first_move
        return any(np.diff(offsets).max() > 1 for offsets in offset_arrays)

    def seconds(self, totals: int) -> float:
        return self.sweep_seconds(min(totals, 2 * self.scale))

    def sweep_seconds(self, totals: int) -> float:
        """Estimate one lane's share of a backward pass that rolls at `totals` totals."""
        return (self.work + 20) * totals * 1e-9 / len(self.width)

    @cached_property
    def _best_mean(self) -> tuple[TurnPolicy, Stakes]:
        """The policy with the best mean total, and terminal values whose end it does not reach."""
        objective = self.mean_objective
        horizon = max(64, 2 * self.longest, 2 * self.least, 2 * objective.bust_pays)
        if self.max_total < NO_LIMIT:
            horizon = self.max_total + 1
        while True:
            stakes = objective.build_stakes(horizon + self.max_forced_gain + self.longest)
            policy = self.best_play(stakes)
            if (
                objective.max_low_total is not None
                or not policy.roll[horizon - 1 :].any()
                or policy.flows.scores[horizon:].sum() < NEGLIGIBLE_PROBABILITY
            ):
                return policy, stakes
            horizon = self._double_horizon(horizon)

    @cached_property
    def highest_mean_cutoffs(self) -> tuple[int, ...]:
        policy, _ = self._best_mean
        rolls = padded(policy.advantage > 1e-12 * abs(policy.value), 1, axis=0)  # A tie stops.
        cutoffs = np.where(rolls.any(axis=0), len(rolls) - rolls[::-1].argmax(axis=0), 1)
        return tuple(np.clip(cutoffs, max(1, self.least), limits.CUTOFF).tolist())

    @cached_property
    def highest_mean_rule(self) -> Floats | None:
        if self.max_total == NO_LIMIT and self.mean_objective.max_low_total is None:
            return None  # A higher total then only makes rolling worse.
        policy, stakes = self._best_mean
        cutoffs = np.array(self.highest_mean_cutoffs)
        flows = self.follow((np.arange(cutoffs.max())[:, None] < cutoffs).astype(float)).flows
        if stakes.earned(flows) >= policy.value - 1e-12 * abs(policy.value):
            return None
        return policy.roll

    @cached_property
    def scale(self) -> int:
        """The total that the policy with the best mean banks once in a thousand turns."""
        return int((np.cumsum(self._best_mean[0].flows.scores[::-1]) > 1e-3).sum()) + 1

    @property
    def usual_gain(self) -> int:
        return max(2, round(abs(self._best_mean[0].value)))

    @property
    def overrun(self) -> int:
        return self.max_forced_gain + self.least

    @cached_property
    def lowest_cutoffs(self) -> tuple[int, ...]:
        return (max(1, self.least),) * len(self.situations)

    def reachable(self, top: int) -> NDArray[np.bool_]:
        if len(vars(self).get("_is_reachable", ())) < max(1, top):
            vars(self)["_is_reachable"] = self._find_reachable_nodes(max(1, top))
        return vars(self)["_is_reachable"][:top].copy()

    def _find_reachable_nodes(self, total_count: int) -> NDArray[np.bool_]:
        is_reached = np.zeros((total_count + 1, self.model.column_count), bool)
        openings = self.opening_of(np.array(self.written.openings)).astype(np.int64)
        mark_reachable(self.model, openings, False, self.max_total, is_reached)
        is_reached[0, openings] = True
        is_reached[self.max_total + 1 :] = False
        return is_reached[:total_count, : len(self.situations)] & (self.model.stoppable_count > 0)

    def best_play(self, stakes: Stakes) -> TurnPolicy:
        return TurnPolicy(self, self.get_default_start(stakes.least), stakes)

    def best_plays(self, stakes: LineStakes) -> LinePolicies:
        return LinePolicies(self, stakes)

    def follow(self, roll: Floats, least: int = 0, need: int | None = None) -> TurnPolicy:
        stopping_rule = self.select_own_columns(roll[:need])
        return TurnPolicy(self, self.get_default_start(least), MeanTotal(need), stopping_rule)

    def follow_choices(
        self,
        stopping_rule: Floats,
        record_offsets: Ints,
        records: Ints,
        min_bank: int,
        target_total: int | None = None,
    ) -> TurnPolicy:
        """Return the policy with explicit throws and moves, as `ExplicitChoices` lays them out.

        `stopping_rule` has this turn's own columns. Where taking over is decided for the player, no
        total counts more than `target_total`.
        """
        choices = ExplicitChoices(
            np.ascontiguousarray(record_offsets, np.int32),
            np.ascontiguousarray(records, np.int32),
            self.numbering.source_state,
        )
        start = self.get_default_start(min_bank)
        return TurnPolicy(self, start, MeanTotal(target_total), stopping_rule, choices)

    def follow_to_goal(self, roll: Floats, leasts: Ints) -> Floats:
        """Far from the goal all turns with one minimum bank are equal, and so share a lane."""
        goal = len(leasts)
        if self.mean_objective.bust_pays:
            policies = (
                self.follow(roll, min_bank, goal - score)
                for score, min_bank in enumerate(leasts.tolist())
            )
            return stacked([policy.flows.ended for policy in policies])
        min_banks = np.maximum(leasts, self.least)
        max_distance = np.maximum(len(roll), min_banks) + self.horizon_padding
        keys = np.minimum(goal - np.arange(goal), max_distance) + (goal + 1) * min_banks
        keys, inverse = np.unique(keys, return_inverse=True)
        min_banks, distances = np.divmod(keys, goal + 1)
        batch = PolicyBatch.for_totals(
            self,
            np.tile([0, WIPE_PENALTY], (len(keys), 1)),
            np.arange(distances.max() + 1.0),
            (0 * distances, distances),
            min_banks,
            self.select_own_columns(roll),
        )
        distributions = batch.compute_distributions()
        return distributions[
            inverse, : BANKED + len(trimmed(distributions[:, BANKED:].max(axis=0)))
        ]

    def check_best_play(self, stakes: Stakes) -> float:
        line = LineStakes(stakes.worth, *np.array([[stakes.bust], [stakes.wipe], [stakes.least]]))
        return float(self.check_best_plays(line, 1)[0])

    def check_best_plays(self, stakes: LineStakes, stride: int) -> Floats:
        count = len(stakes.least)
        rows = stakes.bust[:count], stakes.wipe[:count], np.maximum(self.least, stakes.least)
        bank_values = np.ascontiguousarray(stakes.worth, float)
        values = np.empty(len(stakes.least[::stride]))
        arguments = self.rules, bank_values, np.array(rows, float), stride, values
        in_parallel(plain_values, len(values), 1 if len(values) < 8 else 16, *arguments)
        return values

    def policy_of(self, flows: Flows) -> Floats:
        return flows.rolling_share.clip(0, 1)

    def throws(self, situation: int) -> list[str]:
        source_state = self.numbering.source_state[situation]
        first_throw, stop_throw = self.written.first_throw[source_state : source_state + 2]
        labels = self.written.throw_label[first_throw:stop_throw]
        return [self.written.labels[label] for label in labels]

    def throw(self, situation: int, throw: int, dice: np.random.Generator) -> Roll:
        turn = self.written
        throw += turn.first_throw[self.numbering.source_state[situation]]
        first_roll, stop_roll = turn.first_roll[throw : throw + 2]
        cumulative_probability = turn.chance[first_roll : stop_roll - 1].cumsum()
        roll = first_roll + np.searchsorted(cumulative_probability, dice.random(), "right")
        return roll_at(self, turn, int(roll), 0)

    def label(self, situation: int) -> str:
        return self.written.situations[self.numbering.source_state[situation]]

    def may_stop(self, situation: int, total: int) -> bool:
        return situation < self.numbering.stoppable_count and total >= self.least

    def __reduce__(self) -> tuple:
        """A worker keeps one turn, and the arrays prepared for it, across all its tasks."""
        fields = self.written, self.unit, self.least, self.mean_objective, self.shared_labels
        return general_turn, fields


@lru_cache(maxsize=24)
def general_turn(
    written: WrittenTurn,
    unit: int,
    least: int,
    mean_objective: MeanObjective,
    shared_labels: tuple[Label, ...] | None,
) -> GeneralTurn:
    """Return the turn with these rules, which counts in steps of `unit` points."""
    return GeneralTurn(written, unit, least, mean_objective, shared_labels)
