"""Each test puts a plausible bug into the solver, and sees that it is not called converged."""

import numpy as np
import pytest

from dicesearch.bellman import Action, Problem, methods, solve, solver

TABLE = {
    "a": {"slow": Action({"b": 0.5, "end": 0.5}, 5), "quick": Action({"b": 0.5, "end": 0.5}, 1)},
    "b": {"back": Action({"a": 0.5, "end": 0.5}, 1)},
    "end": 3,
}
PROBLEM = Problem.from_table(TABLE, maximise=False)


def then(monkeypatch, name, spoil):
    """Let `spoil(values, policy)` change what one of the solver's kernels has filled in."""
    real = getattr(solver, name)

    def spoilt(*arguments):
        answer = real(*arguments)
        spoil(*arguments[7:9])
        return answer

    monkeypatch.setattr(solver, name, spoilt)


def test_without_a_bug_it_converges():
    solution = solve(PROBLEM)
    assert (solution.converged, solution.value("a")) == (True, pytest.approx(5))


def test_sweeps_that_stop_too_soon(monkeypatch):
    real = solver.sweep
    monkeypatch.setattr(solver, "sweep", lambda *arguments: (real(*arguments[:-1], 3)[0], True))
    assert not solve(PROBLEM, "value").converged


@pytest.mark.parametrize("method", ["policy", "lp"])
def test_a_method_that_never_looks_past_the_first_action(monkeypatch, method):
    monkeypatch.setattr(methods, "_best_actions", lambda part, worth: part.first_action[:-2])
    monkeypatch.setattr(methods.Model, "finishing_policy", lambda part: np.array([0, 2, -1]))
    solution = solve(PROBLEM, method, decompose=False)
    assert (solution.converged, solution.residual) == (False, pytest.approx(4))


@pytest.mark.parametrize("wrong", [0, 2], ids=["a worse action", "another state's action"])
def test_right_values_with_a_wrong_policy(monkeypatch, wrong):
    then(monkeypatch, "sweep", lambda values, policy: policy.put(0, wrong))
    assert not solve(PROBLEM).converged


def test_terminal_values_that_are_lost(monkeypatch):
    then(monkeypatch, "settle_lone_states", lambda values, policy: values.put(2, 0))
    solution = solve(PROBLEM)
    assert (solution.converged, solution.residual) == (False, pytest.approx(3))


def test_a_free_loop_that_passes_for_a_solution(monkeypatch):
    table = {
        "a": {"pass": Action({"b": 1}), "finish": Action({"end": 1}, 7)},
        "b": {"pass": Action({"a": 1})},
        "end": 0,
    }
    monkeypatch.setattr(solver, "_free_to_loop", lambda *_: None)
    solution = solve(Problem.from_table(table, maximise=False))
    assert (solution.value("a"), solution.residual, solution.converged) == (0, 0, False)
