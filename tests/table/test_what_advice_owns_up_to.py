"""Advice has the right value, or says how far off it may be."""

import pytest

import dicesearch as ds
from dicesearch.solvers import anderson
from tests.commands import answer, text

WIPES = "--game two-dice-pig --players 3 --goal 12"
WHERE = "--scores 0,1,0 --total 5"


def test_every_user_of_a_solve_that_stalls_carries_its_bound(monkeypatch, tmp_path):
    right = answer(f"advise {WIPES} {WHERE}")
    assert right["error"] < 1e-9
    monkeypatch.setenv("DICESEARCH_CACHE", str(tmp_path / "another"))
    monkeypatch.setattr(anderson, "_MAX_PASSES", 2)
    for _ in ("solved", "from the cache"):
        told = answer(f"advise {WIPES} {WHERE}")
        assert 1e-6 < abs(told["stop_value"] - right["stop_value"]) <= told["error"]
    assert answer(f"equilibrium {WIPES} --out run.h5")["status"] == "stalled"
    assert answer(f"advise --against run.h5 {WHERE}")["error"] == pytest.approx(told["error"])
    text("coach run.h5 -o page.html")
    for said in (
        text(f"advise {WIPES} {WHERE}"),
        text(f"balance {WIPES}"),
        text("resume run.h5"),
        (tmp_path / "page.html").read_text("utf-8"),
    ):
        assert "could not be solved exactly" in " ".join(said.split())


@pytest.mark.parametrize(("game", "lead"), [("farkle-simple", 50), ("pig", 7)])
def test_a_visible_margin_in_the_last_turn_is_the_best_mean_less_the_lead(game, lead):
    mean = ds.show("EXP", game=game, rounds=1).mean
    rules = f"--game {game} --rounds 1 --payoff margin --visible"
    told = answer(f"advise {rules} --seat 2 --scores {lead},0 --total 0")
    assert told["roll_value"] == pytest.approx(mean - lead)
    assert game == "pig" or told["roll_value"] == pytest.approx(396.57, abs=0.005)


def test_the_entry_holds_in_a_last_turn():
    game = ds.Game.named("pig", goal=20, entry=10, finish="last-turn")
    assert not ds.advise(game, seat=2, scores=[20, 0], total=4).may_stop
