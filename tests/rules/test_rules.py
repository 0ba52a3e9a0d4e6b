from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesearch import Game, InputError
from dicesearch.rules.dice import Dice
from tests import naive
from tests.commands import answer, refusal


@pytest.mark.parametrize(
    ("notation", "tidy"),
    [
        ("D6 + d6", "2d6"),
        ("d8+d6", "d6+d8"),
        ("2d{3, 1,1,2}", "2d{1,1,2,3}"),
        ("d{1..2,5:2}", "d{1,2,5,5}"),
    ],
)
def test_dice_have_one_spelling(notation, tidy):
    assert str(Dice.parse(notation)) == tidy


@given(naive.any_rules)
def test_weights_agree_with_throwing_every_face(game):
    turn = game.turn
    for point, ways in zip((None, *turn.points), (turn.openings, *turn.gains), strict=True):
        assert ways == {s: p * turn.outcomes for s, p in naive.throws(game, point).items()}


@settings(max_examples=400)
@given(
    st.text("0123456789d{},.:+- ²", max_size=14) | st.sampled_from(["2d6", "d{0,1}"]),
    st.builds(
        "".join, st.lists(st.sampled_from(["repeat", "sum", "face", *":,0127 -"]), max_size=5)
    ),
)
def test_any_text_gives_a_game_or_our_error(dice, bust):
    for rules in ({"dice": dice}, {"dice": dice, "bust": bust}):
        with suppress(InputError):
            assert Game(**rules).turn.odds.safest > 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--bust sum:13", "no finite answer"),
        ("--dice d6 --bust face:7", "no finite answer"),
        ("--dice d2 --bust face:1,2", "no turn can score"),
        ("--dice d{-1,1}", "from 0 up"),
        ("--dice 0d6", "number of dice"),
        ("--dice 999999999d6", "number of dice"),
        ("--dice d999999999", "number of faces"),
        ("--dice 10d6", "limit is 20,000"),
        ("--rounds 0", "--rounds must be"),
        ("--rounds 3 --goal 50", "only one"),
        ("--players 1", "needs a --goal"),
        ("--players 1000", "--players must be"),
        ("--game pig --hidden", "--visible"),
        ("--game pig --payoff margin", "no --payoff margin"),
        ("--game notnoe", "Did you mean notone?"),
    ],
)
def test_rules_with_no_answer_are_refused(flags, cause):
    assert cause in refusal(f"show 20 {flags}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_game_file_and_flags_over_it(encoding):
    text = '# ours\r\nDice = "3D4"\r\nbust-loses = "All"\r\nrounds = 2\r\nhidden = true\r\n'
    Path("ours.toml").write_bytes(text.encode(encoding))
    assert Game.named("ours.toml") == Game(dice="3d4", bust_loses="all", rounds=2)
    assert answer("compare 9 12 --game ours.toml --rounds 3")["game"]["rounds"] == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("round = 3", "Did you mean rounds?"),
        ("dice = 2d6", "line 1"),
        ('visible = "no"', "true or false"),
        ("rounds = 2.5", "whole number"),
        ("", "no rules"),
    ],
)
def test_a_bad_game_file_is_explained(text, cause):
    Path("ours.toml").write_text(text + "\n")
    assert cause in refusal("show 20 --game ours.toml")


def test_a_length_replaces_the_presets():
    assert Game.named("pig", rounds=5).goal is None
    assert Game.named("notone", goal=50).rounds == 1
