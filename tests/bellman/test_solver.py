import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from dicesearch.bellman import Action, Problem, methods, solve
from dicesearch.errors import InputError, SolverError
from tests.bellman.naive import brute_force, policy_values, random_table

seeds = st.integers(0, 10**6)
every_method = pytest.mark.parametrize("method", ["auto", "value", "policy", "lp"])
both_ways = pytest.mark.parametrize("decompose", [True, False])


def assert_optimal(table, maximise, methods):
    best = brute_force(table, maximise)
    problem = Problem.from_table(table, maximise=maximise)
    for method in methods:
        for decompose in (True, False):
            solution = solve(problem, method, decompose=decompose)
            assert solution.converged
            np.testing.assert_allclose(solution.values[:-2], best, atol=1e-9)
            choices = [solution.action(state) for state in range(len(best))]
            np.testing.assert_allclose(policy_values(table, choices), best, atol=1e-9)


@given(seeds, st.booleans())
def test_every_method_finds_the_best_of_all_policies(seed, maximise):
    assert_optimal(random_table(seed), lambda _: maximise, ["auto", "value", "policy", "lp"])


@given(seeds)
def test_loops_that_cost_nothing_do_not_pass_for_finishing(seed):
    table = random_table(seed, leak=False, rewards=(0, 2))
    assert_optimal(table, lambda _: False, ["auto", "value", "policy", "lp"])


@given(seeds)
def test_games_have_their_minimax_value(seed):
    assert_optimal(random_table(seed), lambda state: state in (0, 2), ["auto", "value", "policy"])


@given(seeds, st.booleans())
def test_the_duals_alone_give_a_best_policy(seed, maximise):
    table = random_table(seed)
    problem = Problem.from_table(table, maximise=maximise)
    part, _ = problem._model.part(np.arange(5), np.arange(7), problem._terminal_values)
    choices = [f"a{k}" for k in methods.dual_policy(part)[:-1] - part.first_action[:-2]]
    best = brute_force(table, lambda _: maximise)
    np.testing.assert_allclose(policy_values(table, choices), best, atol=1e-9)


@every_method
def test_quantecon_agrees_when_discounting_is_a_chance_to_stop(method):
    markov = pytest.importorskip("quantecon.markov")
    rng, states, actions, beta = np.random.default_rng(5), 30, 4, 0.95
    rewards = rng.normal(size=(states, actions))
    moves = rng.dirichlet(np.full(states, 0.1), (states, actions))
    theirs = markov.DiscreteDP(rewards, moves, beta).solve("policy_iteration")
    stops = np.full((states * actions, 1), 1 - beta)
    rows = csr_array(np.hstack([beta * moves.reshape(-1, states), stops]))
    first_action = np.append(np.arange(states + 1) * actions, states * actions)
    problem = Problem(
        first_action, rows.indptr, rows.indices, rows.data, rewards=rewards.ravel(), maximise=True
    )
    ours = solve(problem, method)
    np.testing.assert_allclose(ours.values[:-1], theirs.v, rtol=1e-10)
    assert ours.policy.tolist() == [*theirs.sigma, -1]


@pytest.mark.parametrize("method", ["auto", "value", "policy"])
def test_pig_to_20(method):
    def rules(state):
        first, mine, yours, total = state
        if mine + total >= 20:
            return float(first)
        bust = (not first, yours, mine, 0)
        rolls = [(first, mine, yours, total + face) for face in range(2, 7)]
        actions = {"roll": Action((after, 1 / 6) for after in [bust, *rolls])}
        if total:
            actions["hold"] = Action({(not first, yours, mine + total, 0): 1})
        return actions

    start = (True, 0, 0, 0)
    solution = solve(Problem.from_rules(rules, [start], maximise=lambda state: state[0]), method)
    assert solution.converged
    assert solution.value(start) == pytest.approx(0.615558549805, abs=2e-12)  # OpenSpiel: 0.615559


@every_method
def test_a_lone_loop_keeps_the_digits_of_a_tiny_chance(method):
    table = {"try": {"on": Action({"try": 1 - 1e-14, "done": 1e-14}, 1)}, "done": 0}
    solution = solve(Problem.from_table(table, maximise=False), method)
    assert solution.value("try") == pytest.approx(1e14, rel=1e-15)
    assert (solution.iterations, solution.action("done")) == (1, None)


def test_a_long_chain_takes_one_pass():
    n = 300_000
    first_action = np.append(np.arange(n + 1), n)
    chain = Problem(first_action, np.arange(n + 1), np.arange(n) + 1, 1, rewards=1, maximise=True)
    solution = solve(chain)
    assert (solution.value(0), solution.residual, solution.iterations) == (n, 0, 1)


def test_slow_sweeps_say_that_they_did_not_converge_and_auto_goes_on():
    table = {
        "a": {"on": Action({"b": 1 - 1e-13, "won": 1e-13})},
        "b": {"on": Action({"a": 1})},
        "won": 1,
    }
    problem = Problem.from_table(table, maximise=True)
    crawling = solve(problem, "value", max_iterations=1000)
    assert (crawling.converged, crawling.iterations) == (False, 1000)
    assert solve(problem).value("a") == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("method", ["value", "policy"])
def test_the_residual_of_an_unfinished_solve_is_the_true_one(method):
    table = random_table(3, 40)
    solution = solve(Problem.from_table(table, maximise=True), method, max_iterations=1)

    def gain(state, action):
        after = sum(chance * solution.value(target) for target, chance in action.outcomes)
        return action.reward + after - solution.value(state)

    best = max(gain(state, action) for state in range(40) for action in table[state].values())
    own = max(abs(gain(state, table[state][solution.action(state)])) for state in range(40))
    assert not solution.converged
    assert solution.residual == pytest.approx(max(best, own))


@both_ways
@pytest.mark.parametrize("pit", [{"pit": 1}, {"well": 1}, {"pit": 1, "end": 0}])
def test_states_that_never_finish_are_named(pit, decompose):
    table = {
        "start": {"safe": Action({"end": 1}), "jump": Action({"pit": 1})},
        "pit": {"climb": Action(pit)},
        "well": {"climb": Action({"pit": 1})},
        "end": 0,
    }
    with pytest.raises(InputError, match=r"never finish from states 'pit', 'well'\."):
        solve(Problem.from_table(table, maximise=True), decompose=decompose)


@every_method
@both_ways
@pytest.mark.parametrize("via", ["a", "b"])
def test_an_endless_gain_is_named(method, decompose, via):
    table = {
        "a": {"stop": Action({"end": 1}), "earn": Action({via: 1}, 1)},
        "b": {"back": Action({"a": 1})},
        "end": 0,
    }
    with pytest.raises(InputError, match=r"unbounded in states? 'a'"):
        solve(Problem.from_table(table, maximise=True), method, decompose=decompose)


def test_games_that_need_not_end_and_games_by_lp_are_refused():
    table = {
        "max": {"pass": Action({"min": 1}), "stop": Action({"end": 1})},
        "min": {"pass": Action({"max": 1}), "stop": Action({"end": 1})},
        "end": 0,
    }
    game = Problem.from_table(table, maximise=lambda state: state == "max")
    with pytest.raises(InputError, match="for ever from states 'max', 'min'"):
        solve(game)
    with pytest.raises(InputError, match="one decision maker"):
        solve(game, "lp")


@both_ways
def test_a_problem_may_be_over_before_it_starts(decompose):
    solution = solve(Problem.from_table({"end": 3}, maximise=True), decompose=decompose)
    assert (solution.value("end"), solution.converged) == (3, True)


def test_overflow_is_an_error():
    table = {"a": {"on": Action({"a": 0.9, "end": 0.1}, 1e308)}, "end": 0}
    with pytest.raises(SolverError, match="overflows in state 'a'"):
        solve(Problem.from_table(table, maximise=True))


@pytest.mark.parametrize("options", [{"method": "guess"}, {"tol": np.nan}, {"max_iterations": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        solve(Problem.from_table({"end": 0}, maximise=True), **options)
