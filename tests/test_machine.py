"""The program keeps within the cores and the memory that it says."""

import joblib
import pytest

import dicesearch as ds
from dicesearch import limits
from dicesearch.kernels import threads
from dicesearch.runner.workers import Workers
from dicesearch.solvers.game_solver import GameSolver


def test_the_workers_are_as_many_as_the_container_allows(monkeypatch):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 37)
    monkeypatch.setattr(threads, "_cores", threads._cores.__wrapped__)
    assert Workers().count == 37


@pytest.mark.parametrize(("players", "goal"), [(3, 504), (4, 104), (5, 40)])
def test_the_largest_races_are_those_that_the_limits_list(players, goal):
    def needs(goal):
        game = ds.Game.named("pig", players=players, goal=goal)
        return GameSolver(game, None, None).estimate_cost()[0]

    assert needs(goal) <= limits.SOLVE_MEMORY_BYTES < needs(goal + 1)
