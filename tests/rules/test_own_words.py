from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice
from tests.commands import refusal, text

GAME = """rules, start = {"goal": 4}, 0
def throws(at): return {"up": 1, "down": 1}
def moves(at, roll): return [(2, 1 - at)] * (roll == "up")
"""


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("5", "one 5"),
        ("111", "three 1s"),
        ("23456", "a straight, 2 to 6"),
        ("aabbcc", "three pairs"),
        ("aaabb", "a full house"),
        ("aaaabb", "four of a kind and a pair"),
        ("11aa", "two 1s and a pair"),
        ("abc", "three different faces"),
    ],
)
def test_a_scoring_key_in_words(key, words):
    assert Combination.parse(key, Dice.as_written("6d6")).in_words() == words


def test_words_are_stored_and_do_not_change_the_rules():
    Path("plain.py").write_text(GAME)
    Path("said.py").write_text(
        f'"""Flip."""\n{GAME}def describe_situation(at): return f"side {{at}}"'
    )
    said = ds.Game.named("said.py")
    assert said == ds.Game.named("plain.py")
    words = ds.load_run(ds.equilibrium(game=said).path).game.own_words
    assert (words.about, words.situations) == (["Flip."], ["side 0", "side 1"])
    assert "(side 1)" in text("play --game said.py --people 0 --seed 1")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("def describe_situation(at): return at", "describe_situation() returned '0'"),
        ("def describe_situation(at): return 1 / 0", "line 4: describe_situation() raised"),
        ("describe_situation = 'x'", "as a function"),
        ("face_pictures = ['x']", "must be a dict"),
    ],
)
def test_faults_in_the_words(line, cause):
    Path("bad.py").write_text(GAME + line)
    assert cause in refusal("games bad.py")
