"""Games of setting dice aside, stated by a table in TOML."""

from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicesearch as ds
from dicesearch import Game, InputError
from tests.commands import call, refusal
from tests.rules.plain import as_dicts

TABLE = 'dice = "3d6"\ngoal = 500\n\n[scoring]\n1 = 100\naaa = 250\n'


def test_mixed_and_loaded_dice_agree_with_throwing_every_face():
    kinds = [(1, 2, 3, 4), (1, 1, 2, 5)]
    turn = as_dicts(Game(dice="2d4+2d{1:2,2,5}", scoring={1: 10, "aa": 30}).written)
    assert list(turn) == ["0+1", "0+2", "1+0", "1+1", "1+2", "2+0", "2+1", "2+2"]
    for situation, throws in turn.items():
        first, second = map(int, situation.split("+"))
        chances = Counter()
        for fall in product(*[kinds[0]] * first, *[kinds[1]] * second):
            groups = (",".join(map(str, sorted(part))) for part in (fall[:first], fall[first:]))
            chances["+".join(filter(None, groups))] += 4.0 ** -len(fall)
        (rolls,) = throws.values()
        assert {roll: chance for roll, (chance, _) in rolls.items()} == chances
    assert sorted(turn["2+1"]["2d4+d{1,1,2,5}"]["1,3+1"][1]) == [
        (10, "1+1", "1"),
        (10, "2+0", "1"),
        (30, "1+0", "1,1"),
    ]


def test_a_die_with_many_copies_of_a_face_costs_no_more():
    turn = Game.named("farkle", dice="6d{1:995,2..6}").written
    assert len(turn.chance) == 923
    assert turn.chance[turn.find_roll(None, "111111")[1]] == pytest.approx(0.995**6)


def test_keys_have_one_spelling_and_long_faces_take_commas():
    assert Game(dice="4d6", scoring={"5 1": 5, "XYXY": 9}).scoring == (("15", 5), ("aabb", 9))
    game = Game(dice="2d12", scoring={"11,": 7, "1,1": 3})
    assert as_dicts(game.written)["2"]["2d12"]["1,11"][1] == [(7, "1", "11")]
    assert Game(**game.to_tree()) == game


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_as_windows_saves_it(encoding):
    Path("ours.toml").write_bytes(TABLE.upper().replace("\n", "\r\n").encode(encoding))
    assert Game.named("ours.toml") == Game(dice="3d6", goal=500, scoring={1: 100, "aaa": 250})


def test_numbers_may_be_in_quotes():
    Path("ours.toml").write_text(TABLE.replace("500", '"500"').replace("250", "'250'"))
    assert Game.named("ours.toml") == Game(dice="3d6", goal=500, scoring={1: 100, "aaa": 250})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("aaa", "three_of_a_sort", "ours.toml, line 6: Cannot read the scoring key 'three_of"),
        ("aaa", "pair", "line 6: Cannot read the scoring key 'pair'"),
        ("aaa", '"1?"', "line 6: Cannot read"),
        ("aaa", "777", "line 6: The scoring key '777' names the face 7"),
        ("aaa", "entry", "line 6: entry is not a scoring key. Move it above"),
        ("250", "-250", "line 6: The score of 'aaa' must be from 0"),
        ("250", "2.5", "whole number"),
        ("250", "9_999_999", "ours.toml: A move gains 9,999,999"),
        ("250", "250\nbbb = 300", "'bbb' is given twice"),
        ("1 = 100\naaa = 250\n", "", "number of scoring keys"),
        ("[scoring]\n1 = 100\naaa = 250\n", "scoring = 5", "must be a table"),
        ("1 = 100", "a = 100", "ours.toml: A turn may never end"),
        ("goal = 500", 'bust = "face:2"', "ours.toml: With a scoring table"),
        ("goal = 500", 'finish = "soon"', "line 2: --finish must be one of"),
        ("goal = 500", "def throws(situation):", "must end in .py"),
        ('3d6"\ngoal = 500\n\n[scoring]\n1', '3d12"\n[scoring]\n11', "one face or several"),
    ],
)
def test_a_bad_table_is_explained(old, new, cause):
    Path("ours.toml").write_text(TABLE.replace(old, new))
    assert cause in refusal("games ours.toml")


def test_a_key_for_more_dice_gets_a_notice():
    Path("ours.toml").write_text(TABLE + "1111 = 900\n")
    finished = call("games ours.toml")
    assert (finished.code, "'1111' needs more dice than its 3d6" in finished.err) == (0, True)


KEYS = st.sampled_from(
    ["dice", "bust", "wipe", "goal", "rounds", "start", "entry", "ties", "hidden", "scoring", "1"]
)
VALUES = st.sampled_from(
    [
        *("0", "2", "50", "-1", "1.5", "inf", "nan", "true", "[]", "[0, 2]", "[[1]]", "1987-01-01"),
        *('"2d4"', '"over:9"', '"repeat"', '""', '["face:1", 3]', "{}", "{1 = 5}", "{a = [1]}"),
    ]
)


@settings(max_examples=400)
@given(st.dictionaries(KEYS, VALUES, max_size=3), st.none() | st.text("12ab, _²", max_size=4))
def test_any_file_gives_a_game_or_our_error(rules, key):
    lines = [f"{rule} = {value}" for rule, value in rules.items()]
    Path("ours.toml").write_text("\n".join(lines + [f'[scoring]\n"{key}" = 5'] * (key is not None)))
    with suppress(InputError):
        game = Game.named("ours.toml")
        assert game.written.gain.max() > 0
        assert Game(**game.to_tree()) == game


def test_scoring_keyword_merges_as_in_toml():
    Path("ours.toml").write_text('game = "farkle"\n[scoring]\n111 = 1000\naaabbb = "none"\n')
    changes = {"111": 1000, "two triples": "none"}
    expected = dict(Game.named("farkle").scoring) | {"111": 1000}
    del expected["aaabbb"]
    for base in ("farkle", Game.named("farkle")):
        game = Game.named(base, scoring=changes)
        assert dict(game.scoring) == expected
        assert game == Game.named("ours.toml")
    assert dict(Game.named("ours.toml", scoring={5: 100}).scoring) == expected | {"5": 100}


def test_complete_scoring_table_replaces_that_of_the_base_game():
    table = Game.named("farkle-simple").scoring
    assert Game.named("farkle", scoring=table).scoring == table


def test_scoring_is_a_keyword_of_functions_and_is_restored_from_a_run():
    rules = {"dice": "2d6", "goal": 300, "scoring": {1: 50, 5: "none"}}
    expected = dict(Game.named("farkle-simple").scoring) | {"1": 50}
    del expected["5"]
    run = ds.equilibrium("farkle-simple", **rules, out="run.h5")
    assert dict(run.game.scoring) == dict(ds.load_run("run.h5").game.scoring) == expected
    assert ds.show(ds.export(run, "run.json")).game == run.game
    assert ds.show("EXP", dice="2d6", scoring={1: 10}).game.scoring == (("1", 10),)
