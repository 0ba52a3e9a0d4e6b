"""`auto` finds a way, `--time` is kept, and a run file names its own game."""

import pytest

import dicesearch as ds
from dicesearch import Game
from dicesearch.equilibria import programme
from dicesearch.errors import SolverError
from dicesearch.runner import deadline, driver
from tests.commands import answer, assert_same_run, call, refusal, text


@pytest.mark.parametrize("dice", ["d{1:999,2}", "d{1:99,2}", "d{1,2:300}", "d{0:50,1,9}"])
def test_lopsided_dice(dice):
    run = ds.equilibrium(Game(dice=dice))
    assert (run.status, run["exploitability"] < 1.1e-12) == ("converged", True)


@pytest.mark.parametrize("fault", ["raises", "is wrong"])
def test_auto_falls_back_by_itself(monkeypatch, fault):
    real = programme.solve

    def failing(turn, top, *rest):
        if fault == "raises":
            raise SolverError("no optimum")
        return real(turn, 7, *rest)

    monkeypatch.setattr(programme, "solve", failing)
    game = Game(dice="d6")
    run = ds.equilibrium(game)
    assert (run.status, run["method"]) == ("converged", "double-oracle")
    broken = ds.equilibrium(game, iterations=run.iterations - 2)
    assert_same_run(ds.resume(broken, iterations=10**6), run)


def test_time_bounds_a_forced_programme():
    found = answer("equilibrium --dice 3d6 --method lp --time 0 --out run.h5")
    assert (found["status"], found["iterations"], found["exploitability"]) == ("budget", 0, None)
    assert "resume run.h5" in text("resume run.h5")


def test_time_bounds_the_comparisons_of_a_visible_target(monkeypatch):
    command = "target 5 --dice d4 --rounds 3 --visible"
    whole = ds.load_run(answer(command)["run"])
    text(f"{command} --iterations {whole.iterations - 1} --out run.h5")
    with monkeypatch.context() as late:
        late.setattr(driver, "_GRACE_SECONDS", 0)
        stopped = call("resume run.h5 --time 0")
    assert "time ran out" in stopped.err
    assert ds.load_run("run.h5").status == "budget"
    assert_same_run(ds.resume("run.h5", time=1000), whole)


def test_there_is_no_deadline_outside_a_run():
    assert deadline.seconds_left() == float("inf")


def test_the_game_comes_from_the_file_when_no_flag_names_one():
    text("equilibrium --game pig --goal 20 --out pig.h5")
    text("export pig.h5 -o pig.json")
    flags = "--game pig --goal 20"
    for command in (
        "show pig.h5",
        "compare 10 pig.json",
        "simulate pig.h5 10 --games 100",
        "advise --against pig.h5 --total 8 --scores 3,9",
    ):
        assert answer(command) == answer(f"{command} {flags}")
    assert answer("target pig.h5")["best_value"] == pytest.approx(0.5)
    assert answer("tournament 10 pig.h5")["standings"][0]["name"] == "pig.h5"
    assert "first to 20" in text("play --against pig.h5 --people 0")
    assert "The game is that of pig.h5" in call("show pig.h5").err


def test_a_file_for_other_rules_names_the_flags_at_fault():
    text("equilibrium --game pig --goal 20 --out pig.h5")
    message = refusal("show pig.h5 --game pig --goal 20 --bust-loses all")
    assert "made for --bust-loses turn, not --bust-loses all" in message
    assert "made for --goal 20, not --goal 100" in refusal("show pig.h5 --game pig")
