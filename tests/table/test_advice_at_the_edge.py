"""Advice is right at the position asked, also where the game's own tables do not reach."""

import io
import shutil
from functools import cache
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch import Game
from dicesearch.cli.person import Moment
from dicesearch.cli.terminal_game import TerminalGame
from dicesearch.rules.between_turns import Position
from tests import naive
from tests.commands import answer, text
from tests.naive import assert_close

PIG_ROUNDS = "--dice d6 --bust face:1 --rounds 2 --visible"


@pytest.mark.parametrize("against", ["", "--against run.h5"])
@pytest.mark.parametrize(
    ("rules", "scores", "roll", "stop", "tol"),
    [
        ("--bust-loses all", "60,55", 0.471763056, 0.462191358, 1e-9),
        ("--bust-loses all", "40,35", 0.471763056, 0.462191358, 1e-9),
        ("", "60,0", 0.9602, 0.9549, 1e-4),
    ],
)
def test_the_last_round_of_a_short_game(against, rules, scores, roll, stop, tol):
    text(f"equilibrium {PIG_ROUNDS} {rules} --out run.h5")
    position = f"--round 2 --seat 1 --scores {scores} --total 6"
    found = answer(f"advise {PIG_ROUNDS} {rules} {position} {against}")
    assert found["action"] == "roll"
    assert_close([found["roll_value"], found["stop_value"]], [roll, stop], tol)


@cache
def brute_force(game, turn, scores, total):
    return naive.roll_and_stop(
        game,
        36 if game.players == 2 and not (game.bust_loses == "all" and not game.one_turn) else 16,
        turn,
        scores,
        2,
        total,
    )


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("rules", "turn", "scores", "total"),
    [
        ({"rounds": 3}, 2, (17, 0), 2),
        ({"rounds": 3}, 3, (26, 1), 9),
        ({"rounds": 3}, 0, (0, 0), 21),
        ({"rounds": 3, "bust_loses": "all"}, 2, (22, 20), 3),
        ({"rounds": 3, "bust_loses": "all"}, 5, (40, 37), 2),
        ({"rounds": 2, "players": 3}, 3, (15, 13, 1), 4),
        ({"players": 3}, 1, (30, 0, 0), 31),
        ({"players": 3, "ties": "lose"}, 0, (0, 0, 0), 24),
    ],
    ids=str,
)
def test_far_positions_equal_brute_force(stored, rules, turn, scores, total):
    game = Game(dice="d3", bust="face:1", visible=True, **rules)
    number, seat = divmod(turn, game.players)
    against = ds.equilibrium(game) if stored else None
    found = ds.advise(
        game, total=total, round=number + 1, seat=seat + 1, scores=scores, against=against
    )
    wanted = brute_force(game, turn, scores, total)
    assert found.error <= 1e-6
    assert_close([found.roll_value, found.stop_value], wanted, found.error + 1e-12)


def test_far_positions_against_a_fixed_rival():
    game = Game(dice="d3", bust="face:1", visible=True, rounds=3)
    fixed = {1: naive.by_cutoffs(game, [9, 9])}
    for number, scores in ((1, (2, 40)), (2, (2, 40)), (1, (15, 0))):
        found = ds.advise(game, total=3, round=number + 1, seat=1, scores=scores, against="9")
        wanted = naive.roll_and_stop(game, 40, 2 * number, scores, 2, 3, fixed)
        assert_close([found.roll_value, found.stop_value], wanted, 1e-10)


def test_a_run_of_format_1_has_no_bounds_so_it_is_solved_onward():
    fixture = Path(__file__).parents[1] / "fixtures/format-1/games/visible-loses-all.h5"
    game = ds.load_run(shutil.copy(fixture, "old.h5")).game
    found = ds.advise(point=1, total=4, round=2, seat=1, scores=[18, 17], against="old.h5")
    wanted = naive.roll_and_stop(game, 40, 2, (18, 17), 1, 4)
    assert_close([found.roll_value, found.stop_value], wanted)


def test_the_last_round_of_a_game_too_large_to_solve_whole():
    small = Game(dice="d2", visible=True, rounds=60, players=4)
    found = ds.advise(small, point=1, total=3, round=60, seat=2, scores=[52, 47, 51, 49])
    wanted = naive.roll_and_stop(small, 12, 237, (52, 47, 51, 49), 1, 3)
    assert_close([found.roll_value, found.stop_value], wanted)
    flags = "advise --game notone --players 4 --point 7 --total 9 --scores 300,280,290,310"
    assert answer(f"{flags} --round 10 --seat 1")["action"] == "roll"
    assert_close(answer(f"{flags} --round 10 --seat 4")["stop_value"], 1)
    assert [answer(f"{flags} --round {n} --seat 3")["exact"] for n in (5, 10)] == [False, True]


def test_a_lead_that_nobody_can_make_up():
    found = answer("advise --game notone --point 7 --total 9 --round 9 --seat 1 --scores 9000,0")
    assert (found["action"], found["stop_value"]) == ("stop", pytest.approx(1, abs=1e-10))


def test_hints_and_the_computer_play_best_far_from_the_tables(monkeypatch, capsys):
    game = Game(dice="d6", bust="face:1", bust_loses="all", rounds=2, visible=True)
    table = TerminalGame(game, ds.equilibrium(game), 1, 1, True, 0)
    monkeypatch.setattr("sys.stdin", io.StringIO("s\n"))
    at = Position(game.between.phase(0, 1), (60, 55))
    assert not table.person.rolls_on(Moment("You", 2, at, 4, 6))
    assert "Hint: roll (you win 47.2% if you roll; 46.2% if you stop)" in capsys.readouterr().out
    assert table.person.mistakes[0][0] == pytest.approx(0.471763056 - 0.462191358, abs=1e-9)
    chasing = table.computers_play(Position(game.between.phase(1, 1), (90, 55)))
    assert [chasing.rolls(0, total) for total in (20, 34, 36)] == [1, 1, 0]
