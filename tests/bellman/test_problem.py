from fractions import Fraction

import numpy as np
import pytest

from dicesearch import bellman
from dicesearch.bellman import Action, Problem, problem, solve
from dicesearch.errors import InputError

COIN = {
    "first_action": [0, 1, 1],
    "first_outcome": [0, 2],
    "successors": [0, 1],
    "probabilities": [0.5, 0.5],
    "rewards": [1],
    "maximise": False,
}


def test_the_public_names():
    assert bellman.__all__ == ["Action", "Problem", "Solution", "solve"]


def test_arrays_are_copied():
    arrays = {name: np.array(given) for name, given in COIN.items()}
    coin = Problem(**arrays, terminal_values=[np.nan, 10])
    for given in arrays.values():
        given[...] = 0
    assert solve(coin).values.tolist() == [12, 10]


def test_fractions_and_repeated_outcomes():
    sixth = Fraction(1, 6)
    roll = Action([("six" if face == 6 else "roll", sixth) for face in range(1, 7)], reward=1)
    solution = solve(Problem.from_table({"roll": {"go": roll}, "six": 0}, maximise=False))
    assert (solution.value("roll"), solution.action("roll")) == (pytest.approx(6), "go")
    with pytest.raises(InputError, match="no state 'seven'"):
        solution.value("seven")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"probabilities": [0.5, 0.4]}, "state '0', action '0' has probabilities that sum to 0.9,"),
        ({"probabilities": [1.5, -0.5]}, "negative"),
        ({"probabilities": [np.nan, 1]}, "not a number"),
        ({"probabilities": [np.inf, 1]}, "sum to inf"),
        ({"probabilities": [1, 0, 0]}, "one value for each outcome: 2"),
        ({"successors": [0, 2]}, "outside the states 0 to 1"),
        ({"successors": [0, -1]}, "outside"),
        ({"successors": [0, 2**32 + 1]}, "outside"),
        ({"successors": [0.0, 1.0]}, "whole numbers"),
        ({"first_action": [0, 2, 1]}, "first_action must rise"),
        ({"first_outcome": []}, "first_outcome must rise"),
        ({"rewards": np.inf}, "reward that is not finite"),
        ({"terminal_values": np.nan}, "Check state '1'"),
        ({"successors": np.broadcast_to(0, 10**10)}, "memory"),
    ],
)
def test_bad_arrays(change, message):
    with pytest.raises(InputError, match=message):
        Problem(**COIN | change)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "at least one state"),
        ({"a": {}}, "State 'a' needs"),
        ({"a": {"go": {"a": 1}}}, "State 'a' needs"),
        ({"a": {"go": Action({"b": 1})}}, "'b', which is not in the table"),
        ({"a": {"go": Action({})}}, "sum to 0,"),
        ({n: {"go": Action({0: 0.5})} for n in range(8)}, "'3', '4' and 3 more"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(InputError, match=message):
        Problem.from_table(table, maximise=True)


@pytest.mark.parametrize("limit", ["NAMED_STATES", "NAMED_OUTCOMES"])
def test_rules_without_an_end_meet_a_limit(monkeypatch, limit):
    monkeypatch.setattr(problem, limit, 100)
    with pytest.raises(InputError, match="over 100"):
        Problem.from_rules(lambda n: {"up": Action({n + 1: 1})}, [0], maximise=True)
