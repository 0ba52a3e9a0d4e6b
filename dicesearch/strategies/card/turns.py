"""Many turns at once, each played by a card."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, aligned_zeros
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn.card_model import (
    BONUS_DENOMINATOR,
    FIRST_THRESHOLD,
    START_STATE,
    START_TOTAL,
    CardModel,
)
from dicesearch.kernels.turn.cards import LANE_COUNT, PlanValues, evaluate_plans
from dicesearch.kernels.turn.model import (
    ALL_MOVES,
    BANK_COLUMN,
    OUTCOME_KIND_COUNT,
    UNDOMINATED_MOVES,
    WIPE_COLUMN,
)
from dicesearch.kernels.turn.sampler import SampledGames, sample_card_turns
from dicesearch.positions.openings import get_turn_start
from dicesearch.rules.between_turns import NO_LIMIT, Phase, Scores
from dicesearch.rules.dice_names import dice_in
from dicesearch.strategies.card.groups import groups_of
from dicesearch.strategies.card.rule import Moments, Rule, least_of, more_is_better
from dicesearch.turn.flows import BANKED
from dicesearch.turn.general_turn import GeneralTurn
from dicesearch.turn.graph import OutcomeSpace
from dicesearch.turn.interface import Games

_MOVES_PER_TASK = 1_000_000
_THREAD_DATA = threading.local()
_NO_REQUESTS = PlanValues(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 0)), np.zeros(0))


@lru_cache(maxsize=32)
def get_state_ranks(game: Game, seat: int) -> Ints:
    """Return a rank from 1 up for each source state: by its number, or else by its label."""
    labels = game.written_of(seat).situations
    are_numbers = all(label.isascii() and label.isdigit() for label in labels)
    order = sorted(range(len(labels)), key=lambda n: int(labels[n]) if are_numbers else labels[n])
    return 1 + np.argsort(order)


@lru_cache(maxsize=32)
def get_throw_sizes(game: Game, seat: int) -> Floats:
    """Return `CardModel.throw_size` for each throw as written."""
    written = game.written_of(seat)
    if groups_of(game).counts_dice:
        dice_counts = [dice_in(written.labels[label]) or 0 for label in written.throw_label]
        return np.array(dice_counts, float)
    first_throws = written.first_throw[:-1].repeat(np.diff(written.first_throw))
    return np.arange(len(first_throws)) - first_throws.astype(float)


@dataclass(frozen=True, eq=False)
class CardTurns:
    """Some turns of one seat's dice.

    Their outcomes are those of `space`, or those of `Flows.ended` if it is None.
    """

    game: Game
    seat: int
    space: OutcomeSpace | None
    moments: Moments
    starts: Ints
    """[turn, 3] the source state of the opening, that of the offer or -1, and the offer's total."""

    @classmethod
    def from_scores(cls, game: Game, phase: Phase, scores: Scores) -> CardTurns:
        """Return the turns at some game states, whose scores are numbers or flat arrays."""
        moments = Moments.at(game, phase, scores)
        start = get_turn_start(game, phase, scores)
        columns = np.broadcast_arrays(start.state, *(phase.offer or (-1, 0)), moments.own)[:-1]
        seat = phase.seat if game.between.own_dice else 0
        return cls(game, seat, start.space, moments, np.array(columns, int).T)

    @classmethod
    def concatenate(cls, parts: list[CardTurns]) -> CardTurns:
        """Return the turns of `parts`, which must have the same seat and space."""
        moments = Moments(*np.hstack([part.moments for part in parts]))
        return replace(parts[0], moments=moments, starts=np.vstack([part.starts for part in parts]))

    @property
    def _turn(self) -> GeneralTurn:
        return self.game.general_turn_of(self.seat)

    def _get_kinds(self, rule: Rule) -> Ints:
        """Return the kind of each of this seat's source states."""
        return rule.kinds.of_written[rule.groups.shared_with(self.seat)]

    @cached_property
    def _plan_prefixes(self) -> Ints:
        """The columns of the plans before the thresholds, if nothing is taken over."""
        scores = self.moments.own
        zeros = np.zeros_like(scores)
        # The outcomes of a space keep a total below the minimum bank, for the rules to judge.
        min_bank = zeros if self.space else least_of(self.game, scores)
        max_total = np.minimum(self.game.between.highest(scores), NO_LIMIT)
        opening = self._turn.opening_of(self.starts[:, 0])
        return np.column_stack(
            [min_bank, max_total, self.moments.enough(self.game), opening, zeros]
        )

    def build_plans(self, rule: Rule, thresholds: Ints | None = None) -> Ints:
        """Return each turn's plan, as `kernels.turn.card_model` describes them."""
        if thresholds is None:
            thresholds = rule.marks(self.moments)
        plans = np.hstack([self._plan_prefixes, thresholds])
        if "take" in rule.numbers:
            _, offer_state, offer_total = self.starts.T
            offer_kind = self._get_kinds(rule)[offer_state]
            min_total = rule.least_taken(self.moments)[np.arange(len(plans)), offer_kind]
            is_taken = (offer_state >= 0) & (offer_total >= min_total)
            plans[is_taken, START_STATE] = self._turn.numbering.column[offer_state[is_taken]]
            plans[is_taken, START_TOTAL] = offer_total[is_taken]
        return plans

    def _build_card_model(self, rule: Rule, may_break_ties: bool = False) -> CardModel:
        game = self.game
        source_state = self._turn.numbering.source_state
        model = self.space.graph.model if self.space else self._turn.model
        last_variant = ALL_MOVES
        if more_is_better(game):
            last_variant = len(model.throw_offsets) - 1 if may_break_ties else UNDOMINATED_MOVES
        bonus, bonus_slope = rule.bonuses(BONUS_DENOMINATOR)
        return CardModel(
            model=model,
            kind=self._get_kinds(rule)[source_state],
            rank=get_state_ranks(game, self.seat)[source_state],
            bonus=bonus.astype(float),
            bonus_slope=bonus_slope.astype(float),
            sign=game.between.sign,
            throw_size=_get_reduced_throw_sizes(game, self.seat),
            preferred_size=rule.by_kind("throw", 1).astype(float),
            steps_per_die=float(rule.only_steps("per die")),
            has_move_choices=rule.groups.chooses_moves,
            last_variant=last_variant,
        )

    def compute_distributions(self, rule: Rule) -> tuple[Floats, Ints]:
        """Return the probability of each [distinct plan, outcome], and each turn's plan."""
        turn = self._turn
        plans, plan_indices = find_distinct_plans(self.build_plans(rule))
        last_throw_total = int(plans[:, START_TOTAL:].max()) + turn.max_forced_gain
        outcome_count = BANKED + last_throw_total + turn.longest + 2
        if self.space:
            outcome_count = self.space.outcome_count
        size = 8.0 * len(plans) * outcome_count
        limits.require_memory("This card's turns", size, "Simulate it instead.")
        distributions = np.zeros((len(plans), outcome_count))
        task_size = LANE_COUNT * (1 + _MOVES_PER_TASK // (turn.work * last_throw_total + 1))
        arguments = self._build_card_model(rule), plans, distributions, _NO_REQUESTS
        in_parallel(self._evaluate_plans, len(plans), task_size, *arguments)
        return distributions, plan_indices

    def compute_values(
        self, rule: Rule, plans: Ints, turns: Ints, terminal_values: Floats, values: Floats
    ) -> None:
        """Fill in `values[turns]`, for `plans[turn]` and `terminal_values[turn, outcome]`.

        Of two moves with equal priority it may take either, which is much faster.
        """
        plans, plan_indices = find_distinct_plans(plans[turns])
        offsets = np.append(0, np.bincount(plan_indices).cumsum())
        states = turns[np.argsort(plan_indices, kind="stable")]
        requests = PlanValues(offsets, states, terminal_values, values)
        card = self._build_card_model(rule, may_break_ties=True)
        no_distributions = np.zeros((0, terminal_values.shape[1]))
        self._evaluate_plans(0, len(plans), card, plans, no_distributions, requests)

    def _evaluate_plans(
        self,
        start: int,
        stop: int,
        card: CardModel,
        plans: Ints,
        distributions: Floats,
        requests: PlanValues,
    ) -> None:
        """Each thread keeps its `mass`, which takes longer to clear than to use."""
        turn = self._turn
        row_count = plans[start:stop, START_TOTAL:].max() + turn.horizon_padding + 1
        size = int(row_count) * card.model.column_count * LANE_COUNT
        if len(getattr(_THREAD_DATA, "mass", ())) < size:
            _THREAD_DATA.mass = aligned_zeros(size)
        if self.space:
            outcome_index = self.space.outcome_index
        else:
            outcome_index = _build_outcome_index(turn.max_total, distributions.shape[1])
        arguments = outcome_index, turn.max_forced_gain, _THREAD_DATA.mass[:size]
        evaluate_plans(start, stop, card, plans, *arguments, distributions, requests)

    def sample(self, rule: Rule, games: Games) -> None:
        """Play each turn with real dice, in the corresponding one of `games.which`."""
        sample_card_turns(
            self._turn.sampler_model,
            SampledGames(games.states, games.ended, games.ended_in),
            games.which,
            self._build_card_model(rule),
            self.build_plans(rule),
            least_of(self.game, self.moments.own),
        )


def find_distinct_plans(plans: Ints) -> tuple[Ints, Ints]:
    """Return the distinct plans, sorted so that similar ones are close, and each plan's index."""
    if len(plans) <= LANE_COUNT:
        return plans, np.arange(len(plans))
    hashes = plans.view(np.uint64) @ _get_hash_factors(plans.shape[1])
    _, examples, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    thresholds = plans[examples, FIRST_THRESHOLD:]
    order = np.lexsort((thresholds.sum(axis=1), thresholds.max(axis=1) // 8))
    return plans[examples[order]], np.argsort(order)[inverse]


@lru_cache(maxsize=32)
def _get_hash_factors(size: int) -> np.ndarray:
    """Return random odd numbers, by which a row is hashed to 64 bits."""
    return np.random.default_rng(0).integers(2**63, size=size, dtype=np.uint64) | np.uint64(1)


@lru_cache(maxsize=8)
def _build_outcome_index(max_total: int, outcome_count: int) -> Ints:
    """Return the index in `Flows.ended` of each [total, kind of outcome].

    The last of the `outcome_count` stands for all higher totals, unless they are above `max_total`.
    """
    totals = np.arange(max(outcome_count - BANKED, max_total + 2 if max_total < NO_LIMIT else 0))
    outcome_index = np.zeros((len(totals), OUTCOME_KIND_COUNT), np.int32)
    outcome_index[:, WIPE_COLUMN] = 1
    bank_outcomes = np.minimum(BANKED + totals, outcome_count - 1)
    outcome_index[:, BANK_COLUMN] = np.where(totals <= max_total, bank_outcomes, 0)
    return outcome_index


@lru_cache(maxsize=32)
def _get_reduced_throw_sizes(game: Game, seat: int) -> Floats:
    turn = game.general_turn_of(seat)
    sizes = np.split(get_throw_sizes(game, seat), turn.written.first_throw[1:-1])
    return np.concatenate([sizes[state] for state in turn.numbering.source_state])
