"""Each test puts a plausible bug into the search, and sees the run fail instead of converging."""

from dataclasses import replace

import numpy as np
import pytest

from dicesearch.errors import SolverError
from dicesearch.games.darts import aims, checkout


def half_the_aims(chances, worth):
    return aims.best_aims(chances[: len(chances) // 2], worth)


def aims_off_by_one(chances, worth):
    best, least = aims.best_aims(chances, worth)
    return np.maximum(best - 1, 0), least


def advice_for_the_next_position(*arguments):
    solution, chosen = aims.solve_among(*arguments)
    return solution, np.roll(chosen, 1)


def values_slightly_off(*arguments):
    solution, chosen = aims.solve_among(*arguments)
    return replace(solution, values=solution.values * (1 + 1e-7)), chosen


@pytest.mark.parametrize("rule", ["dart", "visit"])
@pytest.mark.parametrize(
    ("name", "bug"),
    [
        ("best_aims", half_the_aims),
        ("best_aims", aims_off_by_one),
        ("solve_among", advice_for_the_next_position),
        ("solve_among", values_slightly_off),
    ],
)
def test_a_bug_is_caught(monkeypatch, name, bug, rule):
    monkeypatch.setattr(checkout, name, bug)
    with pytest.raises(SolverError, match="fail their check"):
        checkout.darts(15, score=20, rule=rule, grid=5, iterations=40)


def test_a_search_that_is_blind_to_the_same_aims_throughout_is_caught(monkeypatch):
    """Its own residual is then zero, so only the second check can tell."""
    first = checkout.Checkout._first_shortlist

    def blind_shortlist(search):
        whole = search.chances
        search.chances = whole[: len(whole) // 2]
        shortlist, search.chances = first(search), whole
        return shortlist

    monkeypatch.setattr(checkout, "best_aims", half_the_aims)
    monkeypatch.setattr(checkout.Checkout, "_first_shortlist", blind_shortlist)
    with pytest.raises(SolverError, match="fail their check"):
        checkout.darts(15, score=20, grid=5)
