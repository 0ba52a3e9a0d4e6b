import math

import pytest

from dicesearch.errors import InputError
from dicesearch.games.darts import board


@pytest.mark.parametrize(
    ("x", "y", "name", "points"),
    [
        (0, 0, "bull", 50),
        (0, -10, "25", 25),
        (0, 103, "T20", 60),
        (20, 60, "S1", 1),
        (166, 0, "D6", 12),
        (0, -130, "S3", 3),
        (-103, 0, "T11", 33),
        (0, 170, "D20", 40),
        (0, 171, "miss", 0),
    ],
)
def test_landmarks(x, y, name, points):
    region = board.region_at(x, y)
    assert (board.REGIONS[region], board.POINTS[region]) == (name, points)


def test_the_beds_cover_the_board():
    area = sum(bed.width * (bed.outer**2 - bed.inner**2) / 2 for bed in board.BEDS)
    assert area == pytest.approx(math.pi * 170**2)
    assert board.IS_DOUBLE.sum() == 21


def test_names_as_players_write_them():
    names = [board.REGIONS[board.region_named(name)] for name in ("t20", "5", "50", "0", "BULL")]
    assert names == ["T20", "S5", "bull", "miss", "bull"]
    with pytest.raises(InputError, match="'T21' is not on the board"):
        board.region_named("T21")
