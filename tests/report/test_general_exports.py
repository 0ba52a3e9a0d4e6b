"""What is exported from a game with a general turn reads back to the same play."""

import csv
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.reading.spreadsheets import read_field
from dicesearch.strategies.storing import to_tree
from tests.naive import assert_close
from tests.reading.turns import FARKLE, assert_same_play, many_situations, moods

GAME_FILE = """
rules = {"goal": 20}
start = "any"
def throws(at): return "d6"
def moves(at, roll): return [(2 * roll[0], "any"), (4, "bank")] if roll[0] > 1 else []
"""


def run_of(spec, game):
    """Return a run that found this strategy."""
    settings, detail = {"game": game.to_tree()}, {"strategy": to_tree(ds.strategy(spec, game))}
    return ds.Run(Path("run.h5"), "", "", 1, 0, 0, settings, {}, {}, {}, {"value": 0}, detail)


@pytest.mark.parametrize(
    ("spec", "game"),
    [
        ("EXP", FARKLE),
        ("STOP", ds.Game.named(FARKLE, entry=500)),
        (lambda dice, total: (total < 200 * dice or total == 1300) * 0.75, FARKLE),
        ("10,40,25", moods(entry=30)),
        ("EXP", moods(bust="over:40")),
        ("0.5*10+0.5*30", ds.Game.named("two-dice-pig")),
        ("0.5*10+0.5*30", ds.Game(least=15)),
        ("EXP", ds.Game.named("hog")),
    ],
)
def test_a_strategy_reads_back(spec, game):
    run = run_of(spec, game)
    assert ds.export(run, "out.csv").read_text().startswith("situation,total,roll_probability\n")
    assert_same_play("out.csv", spec, game)
    assert_same_play(ds.export(run, "out.json"), spec, game)


def test_labels_stay_text_and_totals_are_points():
    with ds.export(run_of(20, moods()), "out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["situation"] for row in rows} == {"'-", "'=calm, dry", "wild"}
    assert all((int(row["total"]) < 20) == int(row["roll_probability"]) for row in rows)


@pytest.mark.parametrize(("game", "cause"), [(FARKLE, "moves"), (ds.Game(entry=20), "--entry")])
def test_a_mixture_that_no_table_can_hold_is_refused(game, cause):
    with pytest.raises(ds.InputError, match=cause):
        ds.export(run_of("0.5*EXP+0.5*STOP", game), "out.csv")


@pytest.mark.parametrize(
    ("entrants", "game"),
    [
        (["EXP", 300], FARKLE),
        (["EXP", 20], moods()),
        ([4, 9], many_situations()),
        ([range(1, 41), 9], many_situations()),
        ([10, 20], ds.Game.named("big-pig", rounds=1)),
    ],
)
def test_standings_read_back_as_a_field(entrants, game):
    run = ds.tournament(entrants, game, random=2)
    names, steps = read_field(ds.export(run, "out.csv"), game.turn)
    assert names == [row["name"] for row in run["standings"]]
    assert steps.tolist() == run.settings["cutoffs"][run.detail["order"]].tolist()


def test_json_needs_no_game_file():
    Path("mine.py").write_text(GAME_FILE)
    run = ds.equilibrium("mine.py")
    written = ds.export(run, "best.json").read_text()
    Path("mine.py").unlink()
    assert written.count('"compiled"') == 1
    assert_close(ds.compare("best.json", 8).value, ds.compare(run, 8).value)


def test_a_policy_is_not_read_in_other_steps():
    def scoring(points):
        return ds.Game(dice="2d6", scoring={"1": points})

    ds.export(run_of(lambda dice, total: total < 200, scoring(100)), "out.json")
    with pytest.raises(ds.InputError, match="other rules"):
        ds.strategy("out.json", scoring(50))
