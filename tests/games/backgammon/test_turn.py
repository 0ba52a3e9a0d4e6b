from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesearch.errors import InputError
from dicesearch.games.backgammon import Position, moves
from dicesearch.games.backgammon.turn import Turn
from tests.games.backgammon import naive

OPENING = Position.parse("opening")


def test_every_play_is_read_back_as_it_was_written():
    for position, roll in naive.sample(2) + naive.scattered(600):
        for play in moves(position, roll)[:25]:
            turn = Turn(position, roll).moved(play.notation)
            assert turn.over, (position, roll, play)
            assert turn.position.turned() == play.position, (position, roll, play)


def typed_ends(turn):
    """Where a person can get to, trying every checker with every die."""
    if turn.over:
        yield turn.position.turned()
    for source in (point for point in range(1, 26) if turn.position.mine[point]):
        for landing in {max(source - die, 0) for die in turn.dice}:
            with suppress(InputError):
                yield from typed_ends(turn.moved(f"{source}/{landing}"))


def test_die_by_die_reaches_the_legal_plays_and_no_others():
    for position, roll in naive.scattered(300):
        legal = naive.plays(position, roll) or {position.turned()}
        assert set(typed_ends(Turn(position, roll))) == legal, (position, roll)
        assert {end.turned() for end in Turn(position, roll).ends()} == legal


@pytest.mark.parametrize(
    "text", ["24/18 24/18 13/7 13/7", "13/7(2), 24/18 (2)", "24-18(2) 13 / 7(2)"]
)
def test_spellings(text):
    end = Turn(OPENING, (6, 6)).moved(text).position
    assert end.mine == naive.position({18: 2, 13: 3, 8: 3, 7: 2, 6: 5}, {1: 1}).mine


def test_steps_may_be_typed_in_any_order():
    turn = Turn(naive.position({25: 1, 8: 1}, {1: 1}), (3, 2))
    assert turn.moved("8/6 BAR/22").position == turn.moved("25/22").moved("8/6").position
    assert Turn(naive.position({8: 1, 7: 1}, {1: 1}), (4, 4)).moved("8/off 7/off").over


def test_an_open_route_avoids_a_hit_unless_it_must():
    assert Turn(naive.position({24: 1}, {7: 1}), (6, 5)).moved("24/13").position.theirs[25] == 0
    forced = Turn(naive.position({24: 1}, {7: 1, 6: 2}), (6, 5))
    assert forced.moved("24/13").position.theirs[25] == 1


@pytest.mark.parametrize(
    ("mine", "theirs", "text", "reason"),
    [
        ({24: 2}, {6: 2}, "24/19", "Point 19 is blocked"),
        ({24: 2}, {6: 2, 7: 3}, "24/13", "Point 18 is blocked"),
        ({24: 2}, {1: 0, 2: 1}, "13/8", "no checker on 13"),
        ({24: 2}, {2: 1}, "24/20", "4 pips, but you have 6-5"),
        ({24: 2}, {2: 1}, "24/18(2)", "6 pips, but you have 5"),
        ({24: 3}, {2: 1}, "24/18 24/19 18/12", "no die left"),
        ({24: 2}, {2: 1}, "24/18*", "no blot"),
        ({18: 2}, {2: 1}, "18/24", "does not go forward"),
        ({24: 2}, {2: 1}, "30/24", "no point 30"),
        ({24: 2}, {2: 1}, "24 18", "Cannot read '24'"),
        ({25: 1, 13: 1}, {2: 1}, "13/7", "enter from the bar"),
        ({13: 1, 6: 1}, {2: 1}, "6/off", "cannot bear off until"),
        ({6: 2, 3: 1}, {2: 1}, "3/off", "higher point"),
        ({24: 1}, {12: 2}, "24/19", "must be the larger, as in 24/18"),
        ({24: 1, 6: 1}, {12: 2}, "24/19", "play both when you can, as in 24/18 6/1"),
        ({24: 1}, {6: 1, 7: 1}, "24/13", r"Say which: 24/18\*/13 or 24/19\*/13"),
    ],
)
def test_an_illegal_move_is_explained(mine, theirs, text, reason):
    with pytest.raises(InputError, match=reason):
        Turn(naive.position(mine, theirs), (6, 5)).moved(text)


PIECES = ["24", "18", "13", "8", "7", "6", "2", "0", "bar", "off", *"////-* ,", "(2)", "(9)", "٣"]


@settings(max_examples=300)
@given(
    st.text()
    | st.lists(st.sampled_from(PIECES)).map("".join)
    | st.lists(st.from_regex(r"(24|18|13|8|6)/(18|13|8|7|2|off)\*?", fullmatch=True)).map(" ".join),
    st.sampled_from([(6, 5), (6, 6)]),
)
def test_any_text_gives_a_legal_move_or_our_error(text, roll):
    with suppress(InputError):
        turn = Turn(OPENING, roll).moved(text)
        assert turn.steps
        assert turn.ends()
