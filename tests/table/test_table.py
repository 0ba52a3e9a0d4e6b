import pytest

import dicesearch as ds
from tests import naive
from tests.commands import answer, refusal, text
from tests.naive import assert_close
from tests.table.terminal import sit


def test_the_last_player_rolls_until_ahead():
    flags = "--game notone --round 10 --seat 2 --scores 300,280 --point 7"
    behind, ahead = answer(f"advise {flags} --total 19"), answer(f"advise {flags} --total 21")
    assert (behind["action"], behind["stop_value"], ahead["action"], ahead["stop_value"]) == (
        "roll",
        0,
        "stop",
        1,
    )
    assert_close([behind["roll_value"], ahead["roll_value"]], [5 / 6] * 2)


def test_advice_in_pig_is_the_solutions():
    game = ds.Game.named("pig", goal=12)
    values = [ds.advise(game, total=total) for total in range(2, 7)]
    first = naive.race(game)
    assert_close(first, sum(max(a.roll_value, a.stop_value) for a in values) / 6 + (1 - first) / 6)


def test_advice_against_a_hidden_opponent():
    game = ds.Game(dice="d{0,1,2}", rounds=2)
    best = [ds.advise(game, point=point, total=point, against="3") for point in range(3)]
    assert_close(
        sum(max(a.roll_value, a.stop_value) for a in best) / 3, ds.target("3", game)["best_value"]
    )
    assert "equally good" in text("advise --point 6 --total 34")
    assert answer("advise --payoff margin --point 7 --total 500")["action"] == "stop"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--total 20", "--point"),
        ("--point 13 --total 20", "--point must be"),
        ("--point 9 --total 5", "cannot be below"),
        ("--game notone --point 7 --total 9 --round 3 --scores 1,2", "--seat"),
        ("--game notone --point 7 --total 9 --round 11", "--round must be"),
        ("--game notone --point 7 --total 9 --round 3 --seat 1 --scores 1", "needs 2 scores"),
        ("--game notone --point 7 --total 9 --seat 1 --scores 40,0", "banked nothing yet"),
        ("--game pig --total 9 --scores 100,0", "from 0 to 99"),
    ],
)
def test_an_impossible_position_is_explained(flags, cause):
    assert cause in refusal(f"advise {flags}")


@pytest.mark.parametrize("against", ["", "--against EXP"])
def test_a_visible_margin_counts_the_rivals_scores(against):
    flags = f"advise --visible --payoff margin --point 9 --total 9 {against}"
    assert_close(answer(f"{flags} --seat 2 --scores 100,0")["stop_value"], -91)
    later = answer(f"{flags} --rounds 2 --round 2 --seat 1 --scores 8,200")["stop_value"]
    assert_close(later, 17 - 200 - ds.show("EXP").mean, 1e-10)


def test_before_the_opening_roll_the_advice_is_the_turns_value():
    found = answer("advise --game pig --total 0")
    assert (found["action"], found["roll_value"]) == ("roll", pytest.approx(0.530592725274))


def test_following_the_hints_makes_no_mistakes():
    shown = sit(
        "--game notone --rounds 3 --seed 4 --hints", lambda shown: shown.rpartition("Hint: ")[2][0]
    )
    assert "Final scores" in shown
    assert "no mistakes" in shown


def test_a_timid_game_is_reviewed_and_repeats_with_its_seed():
    def game():
        answers = iter(["what?", "h"])
        return sit(
            "--game pig --goal 30 --against 10 --people 1 --seat 2 --seed 1",
            lambda _: next(answers, "S"),
        )

    shown = game()
    assert all(words in shown for words in ("Type r, s", "Hint: roll", "choices, which cost"))
    assert shown.partition("Playing")[2] == game().partition("Playing")[2]


def test_hidden_scores_stay_hidden_until_the_end():
    shown = sit("--dice d4 --rounds 2 --players 3 --people 2 --against 5 --seed 2", lambda _: "s")
    assert "Computer. It plays unseen." in shown
    assert "Player 2 ?" in shown


def test_quitting_and_watching():
    assert "left unfinished" in sit("--seed 1", lambda _: "q")
    assert "Final scores" in text("play --people 0 --seed 3 --dice d3 --rounds 2")
