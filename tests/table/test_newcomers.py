"""What `play` tells somebody who has never seen the game."""

import io
import re

import pytest

from tests.commands import text


@pytest.fixture
def play(monkeypatch):
    def typing(flags, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return text(f"play {flags} --seed 5")

    return typing


def test_the_rules_come_first_and_again_with_help(play):
    opening, _, rest = play("--game pig --goal 20", "help").partition("Round 1")
    assert "The rules" in opening
    assert "The rules" in rest
    assert "stop and bank it" in rest
    assert rest.count("[q]uit?") == 2


def test_a_hidden_rivals_rolls_are_shown_only_afterwards(play):
    shown = play("--rounds 2 --against 20 --seat 2", "s", "s")
    during, _, after = shown.partition("What was played unseen")
    assert during.count("rolled") == 2  # the person's own opening rolls
    assert after.count(": Computer.") == 2
    banked = sum(map(int, re.findall(r"stopped on (\d+)", after)))
    assert banked > 0
    assert f"Final scores: Computer {banked}," in after


def test_hog_asks_how_many_dice_and_reviews_the_choice(play):
    shown = play("--game hog --goal 20", "11", "h", "4")
    assert "Type a number from 1 to 10" in shown
    assert "Hint: 6 dice (you win 59.3% if you throw 6 dice;" in shown
    assert re.search(r"4 dice +6 dice +7.06%", shown)
