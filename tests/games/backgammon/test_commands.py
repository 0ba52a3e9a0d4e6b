import io
import json
import os
import queue
import re
from pathlib import Path
from subprocess import DEVNULL

import pexpect
import pytest

from dicesearch.games.backgammon import round_robin
from dicesearch.games.backgammon.command import backgammon, waiting
from tests.commands import PROGRAM, answer, refusal, spawn, text
from tests.games.backgammon import naive


@pytest.fixture
def play(monkeypatch):
    def typing(flags, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return text(f"backgammon play {flags}")

    return typing


@pytest.mark.parametrize("command", backgammon.commands)
def test_help_has_an_example(command):
    assert (
        f"  dicesearch backgammon {command} "
        in text(f"backgammon {command} --help").split("Example")[1]
    )


def test_moves():
    assert len(answer("backgammon moves 4HPwATDgc/ABMA 65")["moves"]) == 7
    ranked = answer("backgammon moves opening 3-1 --rank balanced")
    assert (ranked["moves"][0], ranked["behind"][0]) == ("8/5 6/5", 0)
    assert re.search(r"1 +8/5 6/5 +0.000", text("backgammon moves opening 31 --rank balanced"))
    stuck = naive.position({25: 1}, {6: 2}).id
    assert answer(f"backgammon moves {stuck} 66")["moves"] == []
    assert "no legal play" in text(f"backgammon moves {stuck} 66")
    assert "two dice" in refusal("backgammon moves opening 77")


def test_bearoff():
    assert answer("backgammon bearoff 2,2,2,3,3,3")["mean_rolls"] == pytest.approx(8.138923)
    assert "2.109611" in text("backgammon bearoff 0 0 0 0 0 2 --verbose")
    assert "takes 2.11 rolls on average, and 78.2%" in text("backgammon bearoff 0 0 0 0 0 2")


@pytest.mark.parametrize(
    "command", ["match --games 2", "tune --against blocking --iterations 1 --test-games 2"]
)
def test_the_smallest_searches_print_and_report(command):
    assert "unknown" in text(f"backgammon {command} --out run.h5")
    text("report run.h5")
    assert Path("run.html").read_text().count("<img") == (3 if "tune" in command else 2)
    assert answer("resume run.h5 --iterations 2")["iterations"] == 2


def test_equal_players_share_a_rank(monkeypatch):
    player = round_robin.find_player("balanced")
    monkeypatch.setattr(round_robin, "find_player", lambda name: player | {"name": name})
    command = "backgammon match first second --games 20"
    assert [row["rank"] for row in answer(command)["standings"]] == [1, 1]
    assert text(command).count("1=") == 2


def test_match_standings():
    standings = answer("backgammon match defensive balanced --games 400")["standings"]
    assert [(row["name"], row["wins"]) for row in standings] == [("balanced", 1), ("defensive", 0)]
    assert standings[0]["value"] == -standings[1]["value"]


def test_computers_play_a_whole_game(play):
    shown = play("--people 0 --player blocking --seed 4")
    assert re.search(r"X blocking: .*\n(.*\n)+[XO] wins .*point", shown)
    assert "15 off" in shown


def test_a_person_is_guided_through_a_turn(play):
    shown = play("--roll 65 --seed 1", "24/19", "hnt", "undo", "24/18", "hint", "undo", "13/2")
    for part in ("19 is blocked", "Did you mean hint", "nothing to undo", "X to play 5>"):
        assert part in shown
    assert re.search(r"1 +24/13", shown)
    assert "X rolls 6-5 and plays 13/2.\nO rolls" in shown
    assert shown.endswith("The game is left unfinished.\n")


def test_a_hint_is_chosen_by_its_number(play):
    assert "X rolls 6-5 and plays 24/18 13/8." in play("--roll 65 --seed 1", "hint", "2")
    assert "X rolls 6-5 and plays 24/13." in play("--roll 65 --seed 1", "24/18", "hint", "#1")


def test_a_number_that_may_be_a_point_moves_nothing(play):
    shown = play("--roll 65 --seed 1", "2", "hint", "13", "0", "13/8", "1")
    assert shown.count("type hint first") == 2  # before any list, and after the list is stale
    assert "There is no hint 13" in shown
    assert "There is no hint 0" in shown
    assert "X rolls" not in shown


def test_only_a_long_wait_is_announced(monkeypatch):
    said = queue.Queue()
    monkeypatch.setattr(waiting, "notice", said.put)
    with waiting.announcing_a_wait("Brief"):
        pass
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0.01)
    with waiting.announcing_a_wait("O is thinking"):
        assert said.get(timeout=30).startswith("O is thinking. Please wait")
    assert said.empty()


def test_two_people_each_see_their_own_numbers(play):
    boards = play("--people 2 --roll 65 --seed 1", "24/13").split("\n\n")[1:]
    assert [board.split()[0] for board in boards] == ["13", "12"]
    assert "O to play" in boards[1]


def test_a_pass_is_automatic(play):
    closed_out = naive.position({25: 1}, {**dict.fromkeys(range(1, 7), 2), 20: 3})
    assert "X rolls 6-5 and cannot move." in play(f"--position {closed_out.id} --roll 65 --seed 1")


def test_saving_and_continuing(play):
    Path("other.txt").write_text("precious")
    first = play(
        "--roll 65 --seed 3", "24/18", "save other.txt", "save my game.json", "save", "18/13"
    )
    assert "exists already" in first
    assert Path("other.txt").read_text() == "precious"
    second = play("--continue 'my game.json'", "18/13")
    assert first.partition("X rolls")[2] == second.partition("X rolls")[2] != ""
    assert "not a saved game" in refusal("backgammon play --continue other.txt")


def test_settings_are_kept_and_flags_override_them(play):
    play("--opponent blocking --position nackgammon --colours white,blue --save-settings")
    path = Path(os.environ["XDG_CONFIG_HOME"], "dicesearch", "backgammon.json")
    assert json.loads(path.read_text())["colours"] == "white,blue"
    assert "O blocking: 194 pips" in play("--roll 65")
    assert "O defensive: 194 pips" in play("--roll 65 --opponent defensive")
    path.write_text('{"opponent": "deleted.h5"}')
    assert f"{path} has a bad opponent" in refusal("backgammon play")
    assert "O balanced" in play("--roll 65 --opponent balanced")
    path.write_text('{"colors": "red,blue"}')
    assert "Did you mean colours" in refusal("backgammon play")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--colours red", "two colours"),
        ("--colours red,bleu --save-settings", "not a colour"),
        ("--opponent nobody --save-settings", "no player"),
        ("--people 2 --opponent balanced", "Two people"),
        ("--player balanced", "--people 0"),
        ("--continue game.json --seed 1", "leave out --seed"),
    ],
)
def test_bad_flags_are_refused_and_not_saved(flags, reason):
    assert reason in refusal(f"backgammon play {flags}")
    assert not Path(os.environ["XDG_CONFIG_HOME"]).exists()


def test_the_board_is_plain_in_an_ascii_terminal():
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    shown, _ = spawn("backgammon play --roll 65", stdin=DEVNULL, env=ascii_only).communicate()
    assert "|bar|" in shown


def test_a_whole_game_through_a_pseudo_terminal():
    plain = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    command = [*PROGRAM[1:], "backgammon", "play", "--seed", "2", "--colours", "green,magenta"]
    terminal = pexpect.spawn(
        PROGRAM[0], command, env={**plain, "TERM": "xterm"}, encoding="utf-8", timeout=120
    )
    terminal.delaybeforesend, turns = None, 0
    while terminal.expect([r"X to play [-\d]+> ", r" wins [^\r]*point"]) == 0:
        assert "\x1b[1;32m X" in terminal.before
        terminal.sendline("hint")
        terminal.expect(r"X to play [-\d]+> ")
        terminal.sendline(re.search(r"\n *1 +(\S.*?) +0\.000", terminal.before)[1])
        turns += 1
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 0
    assert turns > 10
