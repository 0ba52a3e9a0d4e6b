"""Where best responses cycle, the solver mixes, whatever the rules."""

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.positions import mixtures
from tests.naive import assert_close

WEIGHTS = {0: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1}
"""Pig's die. The face 0 busts."""


def build_python_pig(rules, **hooks):
    def list_moves(situation, roll):
        return [(roll, situation)] if roll else []

    return ds.Game.from_functions("any", WEIGHTS, list_moves, rules=rules, **hooks)


def build_limited_pig(limit, **rules):
    return ds.Game.named("pig", players=3, bust=["face:1", f"over:{limit}"], **rules)


def solve_and_replay(game):
    """Return the stored mixtures, after checking that the stored strategy has the solved values."""
    run = ds.equilibrium(game)
    strategy = ds.strategy(run.path, game)
    assert run.status == "converged"
    assert_close(ds.compare(strategy, strategy, game).values, run["values"], 1e-12)
    return np.vstack([*strategy.values.mixtures.values()])


@pytest.mark.parametrize(
    "rules",
    [
        {"goal": 6, "finish": "last-turn", "seat_dice": "1=d8"},
        {"goal": 9, "finish": "last-turn", "entry": 4},
        {"goal": 14, "take_over": True},
    ],
    ids=str,
)
def test_a_stored_mixture_is_an_equilibrium(rules):
    rows = solve_and_replay(build_limited_pig(7, **rules))
    assert (np.abs(rows[:, mixtures.PROBABILITY] - 0.5) < 0.49).any()


def test_best_responses_that_cycle_among_states_with_a_memory():
    game = build_python_pig(
        {"players": 3, "goal": 60}, memory=0, remember=lambda ending: int(ending == "bust")
    )
    assert solve_and_replay(game)[:, mixtures.MEMORY].any()
