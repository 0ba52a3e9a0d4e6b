"""Climbs on an entry's own numbers."""

from itertools import product
from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import answer, assert_same_run, refusal, text
from tests.naive import assert_close

PACE = """\
def play(my_score, their_score, turn_total, hold=20, pace=12, end=85):  # mine
    if max(my_score, their_score) >= end:
        return True
    return turn_total < hold + round((their_score - my_score) / pace)
"""
SMALL = "--game pig --dice d4 --goal 16"
GAME = ds.Game.named("pig", dice="d4", goal=16)


def pace(my_score, their_score, turn_total, hold=12, part=1):
    return turn_total < hold + (their_score - my_score) / part


def written(source, name="entry.py"):
    Path(name).write_text(source)
    return name


def test_keeping_pace_in_pig():
    found = answer(f"hillclimb --from {written(PACE)} --game pig --against OPTIMAL")
    assert found["parameters"] == {"hold": 21, "pace": 8, "end": 71}
    assert_close(found["value_vs_opponent"], 0.495343870309)
    assert_close(ds.load_run(found["run"]).history["value_vs_opponent"][0], 0.457318881971)
    text(f"export {found['run']} -o tuned.py")
    tuned = PACE.replace("hold=20, pace=12, end=85", "hold=21, pace=8, end=71")
    assert Path("tuned.py").read_text() == tuned


def test_a_function_ends_where_no_neighbour_is_better_and_one_that_raises_is_skipped():
    def value(hold, part):
        def play(my_score, their_score, turn_total):
            return pace(my_score, their_score, turn_total, hold, part)

        return ds.compare(play, "OPTIMAL", GAME).value

    run = ds.hillclimb(pace, GAME, against="OPTIMAL")  # Its first neighbours divide by 0.
    hold, part = run["parameters"].values()
    assert run.status == "local-optimum"
    assert_close(run["value_vs_opponent"], value(hold, part))
    for up, down in product((-1, 1), (0, 1)):
        other = hold + up * down, part + up * (1 - down)
        assert not other[1] or value(*other) <= run["value_vs_opponent"] + 1e-12


@pytest.mark.parametrize("objective", ["previous", "mean", "exploitability"])
def test_every_objective_finds_what_the_same_cutoff_does(objective):
    def hold(turn_total, at=3):
        return turn_total < at

    game = ds.Game.named("pig", dice="d4", rounds=1, visible=False)
    run, plain = (ds.hillclimb(start, game, objective=objective) for start in (hold, 3))
    assert run["parameters"]["at"] == plain["cutoffs"][0] or run.status == plain.status == "cycle"


def test_only_the_numbers_named_move_and_those_of_choose_are_among_them():
    written(
        "def play(total, bank=300):\n    return total < bank\n\n"
        "def choose(options, per_die=0):\n"
        "    return max(options, key=lambda move: move.gain + per_die * move.dice_left)\n"
    )
    climb = "hillclimb --from entry.py --game farkle-simple --dice 4d6 --goal 1000 --against EXP"
    found = answer(f"{climb} --tune bank")
    assert found["parameters"].keys() == {"bank"}
    assert found["parameters"]["bank"] % 50 == 0
    assert answer(f"{climb} --tune per_die")["value_vs_start"] > 0.5
    assert "It has bank and per_die" in refusal(f"{climb} --tune bnak")


def test_a_run_holds_no_code_and_goes_on_only_with_the_same_file():
    source = PACE.replace("20", "3").replace("85", "15")
    climb = f"hillclimb --from {written(source)} {SMALL} --against OPTIMAL --restarts 1 --kicks 1"
    whole = ds.load_run(answer(climb)["run"])
    text(f"{climb} --iterations 1 --out part.h5")
    assert b"turn_total <" not in Path("part.h5").read_bytes()
    written(source + "# changed\n")
    assert "has changed since" in refusal("resume part.h5 --iterations 99")
    Path("entry.py").unlink()
    assert "--from" in refusal("resume part.h5 --iterations 99")
    text("report part.h5")
    assert "hold" in Path("part.html").read_text()
    text(f"resume part.h5 --iterations 99 --from {written(source, 'moved.py')}")
    assert_same_run(ds.load_run("part.h5"), whole)


def test_a_function_is_given_again_to_resume():
    run = ds.hillclimb(pace, GAME, against="OPTIMAL", iterations=1, out="run.h5")
    with pytest.raises(ds.InputError, match="entry=pace"):
        ds.resume(run, iterations=99)
    assert ds.resume(run, iterations=99, entry=pace).status == "local-optimum"


def test_a_grid_enters_one_entry_many_times():
    written("def play(turn_total, hold=3):\n    return turn_total < hold\n")
    grid, plain = (
        answer(f"tournament {field} {SMALL}") for field in ("entry.py --vary hold=4..8:2", "4 6 8")
    )
    assert grid["winner"] == f"entry.py hold={plain['winner']}"
    assert_close(*([row["value"] for row in each["standings"]] for each in (grid, plain)))
