from importlib import import_module

import pytest

from dicesearch.errors import InputError
from dicesearch.games.backgammon import match, moves, tune
from dicesearch.games.backgammon.deals import play_deals
from dicesearch.runner import driver
from tests.commands import assert_same_run

MODULE = import_module("dicesearch.games.backgammon.tuning")


@pytest.fixture
def small_iterations(monkeypatch):
    monkeypatch.setattr(MODULE, "_DEALS_A_PROBE", 1)


def test_a_weak_style_gains_on_its_target_and_can_then_play():
    run = tune("defensive", against="aggressive", iterations=15, test_games=4000)
    assert run["gain"]["low"] > 0
    assert run["gain"]["value"] == pytest.approx(run["value"] - run["start"]["value"])
    rematch = match([str(run.path), "aggressive"], games=4000)
    assert {row["name"]: row["value"] for row in rematch["standings"]}[str(run.path)] == run[
        "value"
    ]
    assert len(moves("opening", 65, run)) == 7


def test_no_deal_is_used_for_both_tuning_and_testing(small_iterations, monkeypatch):
    played = []

    def noting(first, second, seed, deals):
        played.append(deals)
        return play_deals(first, second, seed, deals)

    monkeypatch.setattr(MODULE, "play_deals", noting)
    run = tune(iterations=2, test_games=40, jobs=1)
    deals = [deal for some in played for deal in some]
    tuning, testing = deals[:-40], deals[-40:]
    assert (2 * len(tuning), 2 * len(set(testing))) == (run["tuning_games"], run["test_games"])
    assert not set(tuning) & set(testing)
    assert len(set(tuning)) == len(tuning) // 2  # a probe and its mirror image


def test_the_result_depends_on_the_seed_and_not_on_jobs_or_stops(small_iterations):
    whole = tune(iterations=4, test_games=20, jobs=1)
    broken = tune(iterations=1, test_games=20, jobs=2)
    assert_same_run(driver.resume(broken, iterations=4, jobs=3), whole)
    assert tune(iterations=4, test_games=20, seed=1)["weights"] != whole["weights"]


def test_bad_climbs_are_refused():
    with pytest.raises(InputError, match="one style"):
        tune("random")
    with pytest.raises(InputError, match="--test-games"):
        tune(test_games=10**9)
    with pytest.raises(InputError, match="is a backgammon-match run"):
        tune(match(games=2))
