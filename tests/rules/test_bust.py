"""Several bust rules at once, constants in the dice, and flags given twice."""

from collections import Counter
from itertools import product
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch import Game
from tests.commands import answer, call, refusal

CASES = [
    ("2d6", 0, ["face:1", "sum:7"], lambda faces, point: 1 in faces or sum(faces) == 7),
    ("2d4", 0, ["repeat", "face:1"], lambda faces, point: 1 in faces or sum(faces) == point),
    ("2d4", 0, ["sum:3", "repeat", "sum:8"], lambda faces, point: sum(faces) in (3, 8, point)),
    ("2d6", 1, ["face:1"], lambda faces, point: 1 in faces),
    ("2d4", 2, ["repeat", "sum:4", "face:2"], lambda f, p: 2 in f or sum(f) + 2 in (4, p)),
]


@pytest.mark.parametrize(("dice", "plus", "rules", "busts"), CASES)
def test_every_rule_applies(dice, plus, rules, busts):
    game = Game(dice=f"{dice}+{plus}", bust=rules)
    turn, rolls = game.turn, list(product(range(1, int(dice[-1]) + 1), repeat=2))
    for point, ways in zip((None, *turn.points), (turn.openings, *turn.gains), strict=True):
        assert ways == Counter(sum(roll) + plus for roll in rolls if not busts(roll, point))
        for roll in product(*turn.dice.faces):
            assert turn.bust.hits(roll, point) == busts(roll[:2], point)
    played = ds.simulate("EXP", "STOP", game, games=200_000)
    assert abs(played.value - played.exact) < 4 * played.stderr


def test_several_rules_have_one_spelling_however_they_are_given():
    Path("ours.toml").write_text('bust = ["Face:1", "sum:7", "sum:4"]\n')
    game = Game.named("ours.toml")
    assert game.bust == "sum:4,7+face:1"
    assert game == Game(bust=game.bust) == Game(bust=("sum:7,4", "face:1"))
    assert game.flags() == "--bust sum:4,7 --bust face:1"
    assert answer(f"compare 9 12 {game.flags()}")["game"]["bust"] == game.bust


@pytest.mark.parametrize(
    ("notation", "tidy"), [("1 + 2D6 + 2", "2d6+3"), ("d6+0", "d6"), ("d%", "d100")]
)
def test_constants_and_percentile_dice(notation, tidy):
    assert Game(dice=notation).dice == tidy


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--dice 7", "Cannot read the dice"),
        ("--dice 2d6+7 --bust face:7", "never shows the face 7"),
        ("--bust face:1 --bust sum:13", "never shows the sum 13. Change"),
        ("--bust face:1 --bust seven", "bust rule 'seven'"),
    ],
)
def test_bad_rules_are_refused(flags, cause):
    assert cause in refusal(f"show 20 {flags}")


@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        ("--dice d8", "--dice d6", "--dice was given more than once; using the last, 'd6'."),
        ("--ties split", "--ties lose", "--ties was given more than once; using the last, 'lose'."),
        ("--visible", "--hidden", "were given; using the last, --hidden."),
    ],
)
def test_another_flag_given_twice_keeps_the_last_and_says_so(first, last, said):
    twice, alike = (call(f"compare 14 16 {flags} {last}") for flags in (first, last))
    assert twice.out == alike.out == call(f"compare 14 16 {last}").out
    assert said in twice.err
    assert "using the last" not in alike.err
