from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesearch.errors import InputError
from dicesearch.games.backgammon import Position, moves
from tests.games.backgammon import naive

OPENING = {24: 2, 13: 5, 8: 3, 6: 5}
BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


@pytest.mark.parametrize(
    "text",
    [
        " Opening",
        "4HPwATDgc/ABMA",
        "4HPwATDgc/ABMA:cAkPAAAAAAAE",
        "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10",
        "-b----E-C---eE---c-e----B-",
        "GNUID=4HPwATDgc/ABMA:cAkAAAAAAAAA",
        "GNUBGID 4HPwATDgc/ABMA:cAkAAAAAAAAA",
        "GNUbg ID: 4HPwATDgc/ABMA:cAkAAAAAAAAA",
        "GNU Backgammon ID: 4HPwATDgc/ABMA cAkAAAAAAAAA",
        "bgID=4HPwATDgc/ABMA:cAkAAAAAAAAA",
        "PositionID=4HPwATDgc/ABMA==",
        "Position ID: 4HPwATDgc/ABMA Match ID: cAkAAAAAAAAA",
        " GNU Backgammon  Position ID: 4HPwATDgc/ABMA\r\n    Match ID   : cAkAAAAAAAAA\r\n +13-14",
        '"xgid: -b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10"',
        "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10\n\nX:Player 1   O:Player 2\n",
    ],
)
def test_the_opening_position_in_every_form(text):
    position = Position.parse(text)
    assert position == naive.position(OPENING, OPENING)
    assert (position.id, position.pips) == ("4HPwATDgc/ABMA", (167, 167))


def test_nackgammon():
    side = {24: 2, 23: 2, 13: 4, 8: 3, 6: 4}
    assert Position.parse("nackgammon") == naive.position(side, side)


@pytest.mark.parametrize(
    ("xgid", "position_id"),  # as GNU Backgammon 1.07 converts them
    [
        ("XGID=-a-B--E-B-a-dDB--b-bcb----:0:0:1:63:0:0:0:0:10", "2M3gCSCMz+ANAA"),
        ("XGID=aa-B--E-B-a-cDA--b-bcb---A:0:0:-1:63:0:0:0:0:10", "jM/gBUDYzeAEUA"),
    ],
)
def test_an_xgid_is_seen_from_the_side_on_roll(xgid, position_id):
    assert Position.parse(xgid).id == position_id


def test_ids_round_trip():
    for position, _ in naive.sample(5) + naive.scattered(300):
        assert Position.parse(position.id) == position


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("XGID=-b----F-C---eE---c-e----B-", "side on roll has 16 checkers"),
        ("XGID=-c----E-C---eE---c-e----B-", "other side has 16 checkers"),
        ("XGID=A-----E-C---eE---c-e----A-", "wrong side's bar"),
        ("XGID=aBBBBBB------------bbbbbbA", "closed boards"),
        ("XGID=-b----E-C---eE---c-e----B-:0:0:2", "not an XGID"),
        ("AAAAAAAAAAAAAA", "neither side"),
        ("AQAAAAAAAgAAAA", "both sides have checkers on point 24"),
        ("AQAAAAAAAAAAAA", "game is over"),
        ("4HPwATDgc/ABMB", "31 checkers"),
        ("AQAABAAAAAAAgA", "beyond the last point"),
        ("4HPwATDgc/ABM", "14-character"),
        ("Match ID: cAkAAAAAAAAA", "14-character"),
        ("4HPwATDgc/ABMA\n4Dl4ADbgOXgANg", "more than one ID"),
        ("openning", "Did you mean opening"),
    ],
)
def test_impossible_positions_are_refused_with_the_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        moves(text, 65)


@settings(max_examples=300)
@given(
    st.text()
    | st.text(BASE64, min_size=14, max_size=14)
    | st.text("AAAAAAAABCEIQg", min_size=14, max_size=14)
    | st.lists(st.sampled_from("------------aAbBcZ"), min_size=26, max_size=26).map("".join)
)
def test_any_text_gives_a_position_or_our_error(text):
    with suppress(InputError):
        position = Position.parse(text)
        assert Position.parse(position.id) == position
        assert {play.position for play in moves(position, 21)} == naive.plays(position, (2, 1))
