"""`advise`, `simulate` and `play` in games whose situation changes."""

import io
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch import Game
from tests.commands import answer, call, refusal, text
from tests.naive import assert_close
from tests.table.terminal import sit

SHORT = "--game farkle --goal 1500"


def test_every_choice_with_farkles_first_throw():
    wanted = {
        (1,): (100, 0.525691836, 0.479464788),
        (5,): (50, 0.519518809, 0.471239772),
        (1, 1): (200, 0.518284656, 0.495997812),
        (1, 5): (150, 0.512210043, 0.487718643),
        (1, 1, 5): (250, 0.510552517, 0.504298793),
    }
    found = answer("advise --game farkle-simple --roll 1,1,5,2,3,4")
    options = found["options"]
    assert (len(options), found["action"], options[0]["keep"]) == (10, "roll", [1])
    assert [o["value"] for o in options] == sorted((o["value"] for o in options), reverse=True)
    for option in options:
        gain, roll, stop = wanted[tuple(option["keep"])]
        assert option["gain"] == gain
        assert_close(option["value"], roll if option["then"] == "roll" else stop, 6e-10)


def test_between_throws_agrees_with_the_options_that_lead_there():
    text(f"equilibrium {SHORT} --out run.h5")
    position = "advise --against run.h5 --scores 600,850"
    for option in answer(f"{position} --total 350 --roll 6,2,2,5,2")["options"]:
        later = answer(f"{position} --total {350 + option['gain']} --situation {option['follows']}")
        assert option["value"] == later[f"{option['then']}_value"]
    assert "Keep 2 2 2 5 for 250, then stop." in text(f"{position} --total 350 --roll 2,2,2,5,6")


def test_the_options_of_every_roll_average_to_the_value_of_throwing():
    game = Game.named("farkle", goal=1500)
    run, at = ds.equilibrium(game), {"scores": [500, 900], "total": 400}
    after = [ds.advise(roll=[a, b], against=run, **at) for a in range(1, 7) for b in range(1, 7)]
    mean = sum(a.options[0].value if a.options else a.stop_value for a in after) / 36
    assert_close(mean, ds.advise(situation=2, against=run, **at).roll_value)
    assert sum(a.action == "bust" for a in after) == 16


def test_the_entry_forbids_stopping_only_with_no_score():
    first, later = (
        answer(f"advise {SHORT} --scores {s} --roll 1,1,2,3,4,6") for s in ("0,0", "500,0")
    )
    assert {option["then"] for option in first["options"]} == {"roll"}
    assert {option["then"] for option in later["options"]} == {"roll", "stop"}
    assert "not allowed" in text(f"advise {SHORT} --total 450 --situation 1")


def test_a_last_turn_and_a_tie_break():
    chasing = f"advise {SHORT} --scores 1000,1600 --situation 1"
    behind, level, ahead = (answer(f"{chasing} --total {total}") for total in (550, 600, 650))
    assert [found["stop_value"] for found in (behind, level, ahead)] == [0, 0.5, 1]
    assert (level["action"], level["roll_value"]) == ("stop", pytest.approx(1 / 3))
    flags = "--game hog --goal 10 --finish even-turns --ties replay --total 0 --scores 12,12"
    first, second = (answer(f"advise {flags} --seat {seat}")["roll_value"] for seat in (1, 2))
    assert 0.3 < first < 0.5 < second


def test_a_choice_of_throws():
    found = answer("advise --game hog --total 0")
    assert len(found["throws"]) == 10
    assert_close(max(found["throws"].values()), 0.530664924549)
    assert text("advise --game hog --total 0 --scores 98,0").startswith("Throw 1d6.")


def test_a_roll_in_the_classic_games():
    assert answer("advise --game pig --total 18 --roll 1")["action"] == "bust"
    after = answer("advise --game pig --total 18 --roll 4")
    assert after["roll_value"] == answer("advise --game pig --total 22")["roll_value"]
    assert answer("advise --point 7 --total 20 --roll 3,4")["action"] == "bust"
    assert answer("advise --roll 1,1")["options"][0]["follows"] == "2"
    assert (
        answer("advise --game two-dice-pig --goal 20 --scores 9,3 --roll 1,1")["action"] == "wipe"
    )


def test_a_run_advises_without_its_python_file():
    Path("mine.py").write_text(text("games big-pig --file").replace("100", "30"))
    wanted = answer("advise --game mine.py --total 8 --roll 3,3")["options"]
    text("equilibrium --game mine.py --out run.h5")
    Path("mine.py").unlink()
    assert answer("advise --against run.h5 --total 8 --roll 3,3")["options"] == wanted


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "Give --total"),
        ("--total 300", "Give --situation (the dice to throw)"),
        ("--total 325 --situation 3", "multiple of 50"),
        ("--total 300 --situation 7", "no situation '7'"),
        ("--roll 1,2,3,4,5,7", "cannot occur"),
        ("--total 300 --situation 3 --roll 1,5", "cannot occur"),
        ("--total 0 --scores 1600,1000", "no turn left"),
        ("--total 50 --point 5 --situation 5", "only one"),
        ("--total 0 --scores 500,0 --finish even-turns", "Give --seat"),
    ],
)
def test_an_impossible_question_is_explained(flags, cause):
    assert cause in refusal(f"advise {SHORT} {flags}")


@pytest.mark.parametrize(
    "flags",
    [
        SHORT,
        f"{SHORT} --least 300 --ties replay --start 0,500",
        "--game farkle-doubling --goal 1000 --bust over:700 --finish even-turns --ties first",
        "--game hog --goal 15 --finish last-turn --ties lose",
        "--game hog --goal 15 --finish even-turns --ties replay",
        "--game two-dice-pig --goal 25 --entry 10",
        "--game pig --goal 12 --finish last-turn --bust-loses all",
        "--game two-dice-pig --rounds 2 --dice 2d3",
        "--game farkle --dice 3d6 --rounds 2 --hidden --entry 200",
        "--game hog --rounds 1 --hidden --players 3",
    ],
)
def test_games_really_played_agree_with_the_exact_values(flags):
    text(f"equilibrium {flags} --tol 1e-6 --out run.h5")
    for pair, games in (("EXP 0.5*STOP+0.5*400", 100_000), ("run.h5 EXP", 10_000)):
        found = answer(f"simulate {pair} {flags} --games {games}")
        assert abs(found["value"] - found["exact"]) < 4 * found["stderr"]


def test_zombie_dice_really_played():
    found = answer("simulate 3 2 --game zombie --games 100000")
    assert abs(found["value"] - found["exact"]) < 4 * found["stderr"]


def following_the_hint(shown):
    choice = shown.rpartition("Hint: ")[2].partition(" (")[0]
    return {"either": "s"}.get(choice, choice.removeprefix("keep ").replace(",", " "))


@pytest.mark.parametrize("flags", [SHORT, "--game hog --goal 25"])
def test_following_the_hints_makes_no_mistakes(flags):
    shown = sit(f"{flags} --seed 3 --hints", following_the_hint)
    assert "Final scores" in shown
    assert "no mistakes" in shown


def test_a_person_chooses_what_to_keep(monkeypatch):
    def played(*answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers)))
        return call("play --game farkle-simple --goal 1000 --seed 2").out

    offers = played().partition("You may: ")[2].splitlines()[0].split("; ")
    faces, gain = offers[0].removeprefix("keep ").split(" for ")
    shown = played("7 7", faces.replace(",", ""), "s")
    assert len(offers) > 1
    assert "Type faces such as" in shown
    assert f"stopped on {gain}" in shown
    assert "which cost" in shown


def test_the_computer_plays_a_last_turn():
    shown = text(f"play {SHORT} --people 0 --against 300 --seed 1")
    assert all(words in shown for words in ("kept", "must roll on, until 500", "Last turn", "wins"))
