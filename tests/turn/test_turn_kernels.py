"""The backward and the forward kernel and the sampler, against naive references.

The terminal values are random, so they differ by end state and need not rise with the total.
"""

from typing import NamedTuple

import numpy as np
import pytest

from dicesearch.errors import InputError
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.simd import store
from dicesearch.kernels.turn.evaluation import evaluate_throw, evaluate_turn
from dicesearch.kernels.turn.sampling import first_states
from dicesearch.kernels.turn.single_turn import ONE_LANE
from dicesearch.rules.between_turns import NO_LIMIT, Offer
from dicesearch.rules.written import BANK, BUST, WIPE
from dicesearch.turn.graph import build_dense_space, build_reachable_space
from dicesearch.turn.interface import Games
from dicesearch.turn.policy import TurnPolicy
from dicesearch.turn.policy_batch import PolicyBatch
from dicesearch.turn.solution import BEST_THROW, TurnSolution
from dicesearch.turn.start import TurnStart
from tests import naive_general
from tests.naive import assert_close
from tests.turn.naive_turns import NaiveTurn

TOLERANCE = 1e-11
HORIZON = 9
LIMITS = [(0, NO_LIMIT), (3, NO_LIMIT), (0, 5), (4, 7)]
TURN_NAMES = [name for name, turn in naive_general.HAND_MADE.items() if turn.over is None]


class Case(NamedTuple):
    """A turn and a space of it."""

    turn: object
    space: object
    has_end_states: bool

    @property
    def source_count(self):
        return len(self.turn.written.situations)

    def build_reference(self, rng, min_bank=0, max_total=NO_LIMIT, **options):
        """Losses are worth the same on every total. A total past a limit banks 0 or busts."""
        values = rng.random((HORIZON + 1, self.source_count, 3))
        if not self.has_end_states:
            values[:] = values[:, :1]
        if rng.random() < 0.5:
            values = np.sort(values, axis=0)
        values[..., [WIPE, BUST]] = values[0][:, [WIPE, BUST]] / 2
        values[:min_bank, :, BANK] = values[0, :, BANK]
        values[max_total + 1 :, :, BANK] = values[0, :, BUST]
        return NaiveTurn(self.turn.written, values, min_bank, max_total, **options)

    def get_terminal_values(self, reference, outcomes=None):
        kinds, totals, states = outcomes or self.space.outcomes
        return reference.terminal_values[totals, states, kinds]

    def get_start(self, reference, offer=None):
        state = self.turn.written.start
        return TurnStart(state, reference.min_bank, reference.max_total, offer, self.space)

    def build_policy(self, reference, offer=None):
        start = self.get_start(reference, offer)
        return TurnPolicy(self.turn, start, lambda ends: self.get_terminal_values(reference, ends))

    def list_nodes(self):
        """Return the total, the turn state and the source state of every node."""
        totals, states = np.indices((HORIZON + 1, self.turn.model.state_count)).reshape(2, -1)
        return totals, states, self.turn.numbering.source_state[states]

    def draw_offers(self, rng, count):
        """Some have the source state -1, which is no offer."""
        stoppable = self.turn.numbering.source_state[: self.turn.model.stoppable_count]
        return Offer(rng.choice([-1, *stoppable], count), rng.integers(1, 5, count))

    def draw_stopping_rule(self, rng):
        """Return the same rule with a column for each turn state, and for each source state."""
        rule = rng.choice([0, 0.3, 0.8, 1], (HORIZON - 2, len(self.turn.situations)))
        by_source = np.zeros((len(rule), self.source_count))
        by_source[:, self.turn.numbering.source_state[: rule.shape[1]]] = rule
        return rule, by_source


@pytest.fixture(params=[False, True], ids=["one end state", "end states"])
def case(request, name):
    turn = naive_general.HAND_MADE[name].game().general_turn
    space = build_dense_space(turn.get_model(request.param), turn.numbering, HORIZON, True)
    return Case(turn, space, request.param)


@pytest.fixture(params=TURN_NAMES)
def name(request):
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def check_solution(case, reference, solution):
    """Both passes must give the reference's value of throwing from every node."""
    totals, states, source_states = case.list_nodes()
    expected = reference.solve()[totals, source_states]
    terminal_values = case.get_terminal_values(reference)
    values = solution.compute_roll_values(totals, states) + terminal_values[0]
    assert_close(values, expected, TOLERANCE)
    starts = np.column_stack([totals, states, np.full(len(totals), BEST_THROW)])
    distributions = solution.compute_distributions(starts)
    assert_close(distributions.sum(axis=1), np.ones(len(starts)), TOLERANCE)
    assert_close(distributions @ terminal_values, expected, TOLERANCE)


def solve(case, reference, *stopping_rule):
    return TurnSolution(
        case.space.graph,
        case.get_terminal_values(reference),
        *stopping_rule,
        min_bank=reference.min_bank,
        max_total=reference.max_total,
        stop_total=reference.stop_total,
        last_start_total=HORIZON,
    )


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_optimal_stopping(case, rng, limits):
    for stop_total in (NO_LIMIT, NO_LIMIT, NO_LIMIT, 5):
        reference = case.build_reference(rng, *limits, stop_total=stop_total)
        check_solution(case, reference, solve(case, reference))


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_fixed_stopping(case, rng, limits):
    for stop_total in (NO_LIMIT, NO_LIMIT, 5):
        rule, by_source = case.draw_stopping_rule(rng)
        reference = case.build_reference(
            rng, *limits, stop_total=stop_total, stopping_rule=by_source
        )
        check_solution(case, reference, solve(case, reference, rule))


@pytest.mark.parametrize("has_offers", [False, True])
def test_a_reachable_space_gives_the_same_values(case, rng, has_offers):
    turn = case.turn
    for opening in range(turn.model.state_count):
        model = case.space.graph.model
        space = build_reachable_space(
            model, turn.numbering, HORIZON, (opening,), 6, has_limit=True, has_offers=has_offers
        )
        reference = case.build_reference(rng, 2, 6)
        roll_values = reference.solve()
        source_state = turn.numbering.source_state[opening]
        offer = Offer(turn.numbering.source_state[0], 3)
        if not (has_offers and model.stoppable_count):
            offer = None
        if turn.opening_of(source_state) != opening:  # It is the default opening's second index.
            continue
        start = TurnStart(source_state, 2, 6, offer, space)
        terminal_values = case.get_terminal_values(reference, space.outcomes)
        policy = TurnPolicy(turn, start, lambda outcomes, values=terminal_values: values)
        expected = roll_values[0, source_state]
        if offer:
            expected = max(expected, roll_values[offer.total, offer.situation])
        outcomes, (probabilities,) = policy.list_outcomes()
        earned = probabilities @ terminal_values[space.find_outcomes(outcomes)]
        assert_close([policy.value, earned], [expected] * 2, TOLERANCE)


def build_batch(case, rng, count):
    """Return turns whose terminal values, limits and offers all differ, in a batch and alone."""
    references = [case.build_reference(rng, *LIMITS[rng.integers(4)]) for _ in range(count)]
    offers = case.draw_offers(rng, count)
    min_bank, max_total = np.array([(each.min_bank, each.max_total) for each in references]).T
    start = TurnStart(case.turn.written.start, min_bank, max_total, offers, case.space)
    terminal_values = np.array([case.get_terminal_values(each) for each in references])
    policies = [
        case.build_policy(reference, Offer(state, total) if state >= 0 else None)
        for reference, state, total in zip(references, *offers, strict=True)
    ]
    return PolicyBatch.for_outcomes(case.turn, start, terminal_values), policies, offers


def compute_distribution(case, policy):
    outcomes, (probabilities,) = policy.list_outcomes()
    return np.bincount(case.space.find_outcomes(outcomes), probabilities, case.space.outcome_count)


def test_many_lanes_agree_with_one(case, rng):
    batch, policies, _ = build_batch(case, rng, 37)
    assert_close(batch.compute_values(), [policy.value for policy in policies], TOLERANCE)
    distributions = batch.compute_distributions(case.space.outcome_count)
    indices = case.space.find_outcomes(case.space.outcomes)
    for distribution, policy in zip(distributions, policies, strict=True):
        terminal_values = policy.objective(case.space.outcomes)
        assert_close(distribution @ terminal_values, policy.value, TOLERANCE)
        assert_close(np.bincount(indices, distribution), compute_distribution(case, policy), 1e-9)


def build_games(count, offer=None):
    results, end_states, scores = np.zeros((3, count), np.int32)
    rng_states = first_states(0, 0, count)
    return Games(np.arange(count), scores, rng_states, results, end_states, offer=offer)


def test_many_lanes_throw_the_same_dice_as_one(case, rng):
    batch, policies, offers = build_batch(case, rng, 37)
    offers = Offer(*(field.repeat(20) for field in offers))
    together, alone = build_games(37 * 20, offers), build_games(37 * 20, offers)
    game_offsets = 20 * np.arange(38)
    batch.sample(together, game_offsets)
    for first, policy in zip(game_offsets, policies, strict=False):
        policy.sample(alone._replace(which=np.arange(first, first + 20)))
    assert together.ended.tolist() == alone.ended.tolist()
    assert together.ended_in.tolist() == alone.ended_in.tolist()


def check_samples(case, policy, expected, count=10_000):
    """The frequency of each [total, source state, kind] must be within five standard deviations."""
    offer = policy.start.offer and Offer(*(np.full(count, field) for field in policy.start.offer))
    games = build_games(count, offer)
    policy.sample(games)
    counts = np.zeros(expected.shape)
    np.add.at(counts, (games.ended.clip(0, HORIZON), games.ended_in, games.ended.clip(max=BANK)), 1)
    expected = count * expected
    min_bank, max_total = policy.start.min_bank, policy.start.max_total
    expected[0, :, BUST] += expected[max_total + 1 :, :, BANK].sum(axis=0)
    expected[0, :, BANK] += expected[1:min_bank, :, BANK].sum(axis=0)
    expected[max_total + 1 :, :, BANK] = expected[1:min_bank, :, BANK] = 0
    if not case.has_end_states:
        counts, expected = counts.sum(axis=1), expected.sum(axis=1)
    assert (np.abs(counts - expected) <= 5 * np.abs(expected) ** 0.5 + 2).all()


def spread_distribution(case, policy):
    """Return the probability of each [total, source state, kind]."""
    (kinds, totals, states), (probabilities,) = policy.list_outcomes()
    distribution = np.zeros((HORIZON + 1, case.source_count, 3))
    np.add.at(distribution, (totals, states, kinds), probabilities)
    return distribution


def test_samples_of_a_greedy_policy(case, rng):
    for policy in build_batch(case, rng, 4)[1]:
        check_samples(case, policy, spread_distribution(case, policy))


def draw_choices(case, rng, reference):
    """Return the offsets and the records of random throws and moves."""
    record_offsets = np.zeros((HORIZON + 1, case.source_count), np.int32)
    records = [0]
    for total, state in np.ndindex(record_offsets.shape):
        record_offsets[total, state] = len(records)
        throws = reference.list_throws(state)
        throw = rng.integers(len(throws))
        records += [throw, *(rng.integers(len(moves)) for _, moves in throws[throw])]
    return record_offsets, np.array(records, np.int32)


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_explicit_choices(case, rng, limits):
    rule, by_source = case.draw_stopping_rule(rng)
    reference = case.build_reference(rng, *limits, stopping_rule=by_source)
    record_offsets, records = draw_choices(case, rng, reference)
    offer, start_node = None, (0, case.turn.written.start)
    if case.turn.model.stoppable_count and rng.random() < 0.5:
        offer = Offer(case.turn.numbering.source_state[0], 4)
        start_node = offer.total, offer.situation
    policy = case.turn.follow_choices(rule, record_offsets, records, reference.min_bank)
    policy = policy.with_start(case.get_start(reference, offer), np.ones((1, rule.shape[1])))
    expected = reference.compute_distribution(
        start_node,
        lambda total, state: records[record_offsets[total, state]],
        lambda total, state, roll: records[record_offsets[total, state] + 1 + roll],
    )
    distribution = spread_distribution(case, policy)
    if case.has_end_states:
        assert_close(distribution.ravel(), expected.ravel(), TOLERANCE)
    assert_close(distribution.sum(axis=1).ravel(), expected.sum(axis=1).ravel(), TOLERANCE)
    check_samples(case, policy, expected)


def test_a_choice_that_does_not_exist_is_refused():
    turn = naive_general.CHOOSY.game().general_turn
    record_offsets = np.ones((1, len(turn.written.situations)), np.int32)
    rule = np.ones((3, len(turn.situations)))
    policy = turn.follow_choices(rule, record_offsets, np.full(99, 50), 0)
    for use_policy in (lambda: policy.flows, lambda: policy.sample(build_games(9))):
        with pytest.raises(InputError, match="for other rules"):
            use_policy()


@kernel
def evaluate_nodes(graph, batch, table, values, totals, states, node_values):
    evaluate_turn(graph, batch, table, values, ONE_LANE)
    for index in range(len(totals)):
        value = evaluate_throw(graph.model, table, values, totals[index], states[index], ONE_LANE)
        store(node_values, index, value)


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_policy_evaluation_agrees_with_the_forward_kernel(case, rng, limits):
    solution = solve(case, case.build_reference(rng, *limits))
    other_values = rng.random(case.space.outcome_count)
    totals, states, _ = case.list_nodes()
    node_values = np.empty(len(totals))
    batch = solution.batch._replace(terminal_values=other_values)
    values = np.zeros(solution.values.size)
    evaluate_nodes(case.space.graph, batch, solution.table, values, totals, states, node_values)
    starts = np.column_stack([totals, states, np.full(len(totals), BEST_THROW)])
    assert_close(node_values, solution.compute_distributions(starts) @ other_values, TOLERANCE)
