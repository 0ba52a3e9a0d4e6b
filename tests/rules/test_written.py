"""The arrays of a turn that flags state; finding a roll in them; storing them."""

from collections import Counter
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicesearch as ds
from dicesearch import Game, InputError
from dicesearch.rules.explorer import explore
from dicesearch.rules.playable import can_bank, endless_situation
from dicesearch.rules.written import WrittenTurn
from tests import naive
from tests.rules.plain import as_dicts, highest_mean


@given(naive.any_rules)
def test_a_classic_game_is_written_as_its_fast_path_plays_it(game):
    turn = game.written
    for situation, throws in as_dicts(turn).items():
        (rolls,), gains = throws.values(), Counter()
        for chance, moves in rolls.values():
            gains.update({gain: chance for gain, _, _ in moves})
        point = int(situation) if situation.isdigit() else None
        assert gains == pytest.approx(naive.float_throws(game, point))
        assert turn.may_stop[turn.find_situation(situation)] == (situation != "opening")


def test_the_contest_has_a_situation_for_each_point_and_the_same_highest_mean():
    turn = Game().written
    assert turn.situations == (*map(str, range(2, 13)), "opening")
    assert (turn.situations[turn.start], turn.situation_word) == ("opening", "point")
    assert highest_mean(turn, 300) == pytest.approx(ds.show("EXP").mean, abs=1e-10)


def test_many_dice_are_told_apart_by_sums_and_fatal_faces():
    game = Game(dice="4d12+1", bust=["face:1", "sum:20"], wipe=["face:12", "sum:10"])
    expected, found = Counter(), Counter()
    for faces in product(range(1, 13), repeat=4):
        total = sum(faces) + 1
        ending = "bust" if 1 in faces or total == 20 else total
        expected["wipe" if 12 in faces or total == 10 else ending] += 12.0**-4
    for chance, moves in as_dicts(game.written)["any"]["4d12+1"].values():
        found[(moves[0][0] or moves[0][1]) if moves else "bust"] += chance
    assert found == pytest.approx(expected)
    assert game.written.gain[game.written.first_move[game.written.find_roll(None, "21")[1]]] == 21


def test_a_total_that_is_too_high():
    busting = Game(dice="d2", bust="over:3").written
    assert (busting.over, busting.situations) == (3, ("any",))
    assert highest_mean(busting, 4) == (2.5 + 2) / 2
    wiping = as_dicts(Game(dice="d2", bust="none", wipe="over:3").written)
    assert wiping["total 2"]["d2"] == {
        "1": (0.5, [(1, "total 3", None)]),
        "2": (0.5, [(0, "wipe", None)]),
    }


def found(turn, situation, roll):
    at, index = turn.find_roll(situation and turn.find_situation(situation), roll)
    return turn.situations[at], turn.labels[turn.roll_label[index]]


@pytest.mark.parametrize(
    "roll", ["5,1,1", " [1, 5, 1] ", "1 1 5", "511", (5, 1, 1), np.array([1, 5, 1])]
)
def test_a_roll_is_found_however_it_is_typed(roll):
    turn = Game.named("farkle").written
    assert found(turn, None, roll) == found(turn, " (3) ", roll) == ("3", "1,1,5")
    assert (turn.faces("1,1,5"), turn.faces("3d6"), turn.faces(-1)) == ([1, 1, 5], None, None)


def test_mixed_dice_take_their_faces_in_the_order_written():
    turn = Game.named("farkle", dice="2d8+2d6").written
    assert found(turn, None, "5,1,3,2") == ("2+2", "1,5+2,3")
    assert found(turn, None, "3,2,5,1") == ("2+2", "2,3+1,5")
    assert found(turn, None, "2,3,8,7") == ("2+2", "7,8+2,3")
    assert found(turn, None, "5+2,1") == found(turn, "1 + 2", "5,2,1") == ("1+2", "5+1,2")
    with pytest.raises(InputError, match=r"is ambiguous. It may be '1,8\+2,3', "):
        found(turn, None, "1,2,3,8")


def test_a_roll_whose_order_matters_is_not_sorted():
    turn = explore(0, lambda _: {(2, 1): 1, (0, 3): 1}, lambda _, roll: [(roll[0], "bank")])
    assert found(turn, None, "2 1") == ("0", "2,1")
    with pytest.raises(InputError, match="cannot occur"):
        found(turn, None, "3,0")


@pytest.mark.parametrize(
    ("game", "situation", "roll", "cause"),
    [
        ("farkle", None, "1,7", "'1,7' cannot occur in this game"),
        (
            "farkle",
            "3",
            "1,5",
            r"cannot occur in situation '3' \(dice to throw\). The rolls are '1,1,1'",
        ),
        ("farkle", "7", "1", "no situation '7'"),
        ("contest", "7", "12", "cannot occur"),
        ("contest", None, "3,4", "more than one situation. Give --situation"),
    ],
)
def test_a_roll_that_cannot_be_placed_is_explained(game, situation, roll, cause):
    with pytest.raises(InputError, match=cause):
        found(Game.named(game).written, situation, roll)


@settings(max_examples=200)
@given(st.text("1256,+ []a=-²", max_size=8))
def test_any_text_gives_a_roll_with_those_faces_or_our_error(typed):
    turn = Game.named("farkle", dice="2d6+d8").written
    with suppress(InputError):
        assert turn.situations[turn.find_situation(typed)][0] in typed
    with suppress(InputError):
        faces = turn.faces(found(turn, None, typed)[1])
        assert sorted(faces) == sorted(int(c) for c in typed if c.isdigit())


TREE = Game().written.to_tree()


@pytest.mark.parametrize("name", sorted(TREE.keys() - {"values", "words"}))  # Old ones lack these.
def test_a_damaged_tree_is_refused(name):
    assert WrittenTurn.from_tree(TREE) == Game().written
    damaged = [{key: value for key, value in TREE.items() if key != name}]
    if isinstance(TREE[name], np.ndarray):
        values = TREE[name].tolist()
        damaged += [TREE | {name: bad} for bad in ([], [values], None, "text")]
        damaged += [TREE | {name: [bad, *values[1:]]} for bad in (-4, 2**32, 0.5, np.nan, 10**30)]
    elif name != "situation_word":
        damaged += [TREE | {name: bad} for bad in (-1, 0.5)]
    for tree in damaged:
        with pytest.raises(ValueError, match="its turn"):
            WrittenTurn.from_tree(tree)


MOVES = st.lists(
    st.tuples(st.integers(0, 3), st.sampled_from([0, 1, 2, 3, "bank"])) | st.just((0, "bust")),
    max_size=2,
)
THROWS = st.lists(st.lists(MOVES.map(tuple), min_size=1, max_size=2), min_size=1, max_size=2)


@settings(max_examples=300)
@given(st.lists(THROWS, min_size=4, max_size=4), st.sampled_from([None, 4]), st.integers(0, 5))
def test_endless_and_scoreless_turns_are_those_that_a_plain_search_finds(rules, over, least):
    turn = explore(
        0, lambda s: [dict.fromkeys(rolls, 1) for rolls in rules[s]], lambda _, roll: roll, bool
    )
    turn = WrittenTurn.from_tree(turn.to_tree() | {"over": over})
    safe = set(map(int, turn.situations))
    for _ in range(4):
        safe = {
            s
            for s in safe
            for rolls in rules[s]
            if all(any(to in safe and not (over and n) for n, to in roll) for roll in rolls)
        }
    assert (endless_situation(turn) is not None) == bool(safe)
    states, banked = {(0, 0)}, set()
    for _ in range(30):
        for s, total in list(states):
            for gain, to in (move for rolls in rules[s] for roll in rolls for move in roll):
                if to != "bust" and total + gain <= (over or 99):
                    banked |= {total + gain} if to else set()
                    states |= set() if to == "bank" else {(to, min(total + gain, 6))}
    assert can_bank(turn, least) == any(total >= max(1, least) for total in banked)


@pytest.mark.parametrize(
    "words", ["[", "[]", '{"about": "x"}', '{"situations": ["x"]}', '{"pictures": {"a": 1}}']
)
def test_damaged_words_are_refused(words):
    with pytest.raises(ValueError, match="its turn"):
        WrittenTurn.from_tree(TREE | {"words": list(words.encode())})
