"""The optimal policies of turns that differ only in the player's banked score."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.turn.flows import BANKED
from dicesearch.turn.interface import BestPlays
from dicesearch.turn.policy import TurnPolicy
from dicesearch.turn.policy_batch import PolicyBatch
from dicesearch.turn.prepared import PreparedTurn
from dicesearch.turn.reduction import get_offsets
from dicesearch.turn.stakes import LineStakes, Stakes


def build_line_batch(
    turn: PreparedTurn, lines: Sequence[LineStakes], line_indices: Ints, scores: Ints
) -> PolicyBatch:
    """Return the turns from `scores[turn]` on `lines[line_indices[turn]]`.

    As in `LineStakes.at`, a score past the end of a line has the line's last values.
    """
    bank_values, bust_values, wipe_values, min_banks = map(np.concatenate, zip(*lines, strict=True))
    bank_offsets = get_offsets(np.array([len(line.worth) for line in lines]))
    last_bank = bank_offsets[line_indices + 1] - 1
    first_bank = np.minimum(bank_offsets[line_indices] + scores, last_bank)
    turn_offsets = get_offsets(np.array([len(line.least) for line in lines]))
    turns = np.minimum(turn_offsets[line_indices] + scores, turn_offsets[line_indices + 1] - 1)
    loss_values = np.column_stack([bust_values[turns], wipe_values[turns]])
    bank_ranges = first_bank, last_bank
    return PolicyBatch.for_totals(turn, loss_values, bank_values, bank_ranges, min_banks[turns])


class LinePolicies(BestPlays):
    """It keeps only the terminal values, and solves the turns again for each question."""

    def __init__(self, turn: PreparedTurn, stakes: LineStakes) -> None:
        self.turn = turn
        self.stakes = stakes
        self.count = len(stakes.least)

    def _build_batch(self, count: int) -> PolicyBatch:
        return build_line_batch(self.turn, [self.stakes], np.zeros(count, int), np.arange(count))

    @cached_property
    def values(self) -> Floats:
        turn = self.turn
        last = self.count - 1
        if not last:
            return np.array([self.play(0).value])
        bank_values, bust, wipe, min_banks = self.stakes
        has_limits = turn.written.over is not None or turn.least or min_banks[:last].any()
        if has_limits or np.ptp(bust[:last]) or np.ptp(wipe[:last]):
            return self._build_batch(self.count).compute_values()
        # All turns but the last risk the same, so each is the rest of the turn that begins on 0.
        stakes = Stakes(bank_values, float(bust[0]), float(wipe[0]))
        policy = TurnPolicy(turn, turn.get_default_start(0), stakes)
        values = policy.compute_roll_values(np.arange(last), np.full(last, turn.opening))
        return np.append(values, self.play(last).value)

    def play(self, banked: int) -> TurnPolicy:
        stakes = self.stakes.at(banked)
        return TurnPolicy(self.turn, self.turn.get_default_start(stakes.least), stakes)

    def _compute_distribution_blocks(self, count: int) -> list[tuple[slice, Floats]]:
        if count == 1:
            return [(slice(0, 1), self.play(0).flows.ended[None])]
        return self._build_batch(count).compute_distribution_blocks()

    def compute_distributions(self) -> Floats:
        """Return the probability of each [banked score, outcome], as `Flows.ended` orders them."""
        blocks = [block for _, block in self._compute_distribution_blocks(self.count)]
        outcome_count = max(block.shape[1] for block in blocks)
        return np.vstack([padded(block, outcome_count) for block in blocks])

    def values_for(self, stakes: LineStakes) -> Floats:
        values = np.empty((len(stakes.worth), self.count))
        for turns, block in self._compute_distribution_blocks(self.count):
            bank_values = stakes.worth.take(_list_final_scores(turns, block), axis=1, mode="clip")
            values[:, turns] = np.einsum("xt,lxt->lx", block[:, BANKED:], bank_values)
            values[:, turns] += block[:, 0] * stakes.bust[:, turns]
            values[:, turns] += block[:, 1] * stakes.wipe[:, turns]
        return values

    def spread(self, chances: Floats) -> tuple[Floats, Floats]:
        banked = np.zeros(len(chances))
        lost = np.zeros((BANKED, len(chances)))
        for turns, block in self._compute_distribution_blocks(len(chances)):
            block = block * chances[turns, None]
            scores = _list_final_scores(turns, block)
            banked = padded(banked, int(scores.max()) + 1)
            banked += np.bincount(scores.ravel(), block[:, BANKED:].ravel(), len(banked))
            lost[:, turns] = block[:, :BANKED].T
        return banked, lost


def _list_final_scores(turns: slice, distributions: Floats) -> Ints:
    """Return the score after banking each [turn, total]."""
    return np.arange(turns.start, turns.stop)[:, None] + np.arange(distributions.shape[1] - BANKED)
