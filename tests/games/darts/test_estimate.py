from pathlib import Path

import numpy as np
import pytest

from dicesearch.errors import InputError
from dicesearch.games.darts import board, estimate, thrower
from dicesearch.games.darts.estimate import estimate_sigma
from tests.commands import answer, text

SCORES = [25, 1, 17, 13, 50, 8, 0, 48, 20, 25, 6, 19]
LINES = [str(score) for score in SCORES]


def test_the_closed_form_matches_the_board():
    by_region = thrower.hit_chances(np.eye(2) * 60**2, np.zeros((1, 2), int))[0]
    exact = np.exp(estimate.log_chances(np.array([60.0])))[:, 0]
    np.testing.assert_allclose(exact, np.bincount(board.POINTS, by_region), atol=1e-6)


@pytest.mark.parametrize("sigma", [6, 25, 90])
def test_simulated_throws_give_back_their_sigma(sigma):
    places = np.random.default_rng(0).normal(0, sigma, (2000, 2)).tolist()
    found = estimate_sigma(board.POINTS[board.region_at(*place)] for place in places)
    assert 0.9 * sigma < found.low < sigma < found.high < 1.1 * sigma
    assert found.throws == 2000


@pytest.mark.parametrize(
    "data",
    [
        " ".join(LINES).encode(),
        "\r\n".join(["At the bull", "", "Score", *LINES]).encode("utf-16"),
        "\n".join(["Nº;Points;", *(f"{n};{s},0;" for n, s in enumerate(LINES))]).encode("cp1252"),
        "\n".join(
            ["visit\tdart 1\tdart 2", *(f"{n}\t{LINES[n]}\t{LINES[n + 6]}" for n in range(6))]
        ).encode("utf-8-sig"),
    ],
)
def test_files_as_people_save_them(data):
    Path("throws.csv").write_bytes(data)
    assert estimate_sigma("throws.csv") == estimate_sigma(SCORES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("20\n5\n23\n", "line 3: no dart scores '23'"),
        ("20\n140\n", "line 2: no dart scores"),
        ("20\n-5\n", "line 2: no dart scores"),
        ("20\nT21\n", "line 2: 'T21' is not on the board"),
        ("T21\n20\n", "line 1: 'T21' is not on the board"),
        ("outer bull\n20\n", "line 1: 'outer bull' is not on the board"),
        ("Missed\n20\n", "line 1: 'Missed' is not on the board"),
        ("dart 1,dart 2,dart 3\n20,,5\n1,1,1\n", "line 2: there is no score"),
        ("dart 1,dart 2,dart 3\n20,5,\n1,1,1\n", "line 2: there is no score"),
        ("Score,Points\n20,60\n", "more than one column"),
        ("Region,Multiplier\n20,3\n", "'Multiplier' is not read"),
        ("Target,Score\nbull,25\nT20,60\n", "line 3: keep only darts aimed at the bull"),
        ("n,score\n1,20\n2,5\nTotal,25\n", "line 4: 'Total' looks like a summary"),
        ("Segment,Multiplier\n20,3\n", "among 'Segment', 'Multiplier'. Head the darts"),
        ("Total\n26\n45\n", "cannot tell which columns"),
        ("1,20\n2,5\n3,1\n4,25\n5,7\n", "column 1 counts up"),
        ("n,score\n1,20\n2,\n", "line 3: there is no score"),
        ("50 50 50", "Every dart hit the bull"),
        ("0 0 0", "sigma is over 300"),
    ],
)
def test_bad_files(content, message):
    Path("throws.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        estimate_sigma("throws.csv")


@pytest.mark.parametrize(
    "content",
    [
        "miss\nbull\nT20\n5\n5\n25\n",
        "miss bull T20 S5 5 25",
        "At the bull\nMISS,Bull,t20\n5,5,25\n",
        "Dart,Region\n1,miss\n2,bull\n3,T20\n4,S5\n5,S5\n6,25\n",
        "Dart 1,Dart 2,Dart 3,Score\nmiss,bull,T20,110\n5,5,25,35\n",
        "First,Second,Third,Score\n0,50,5,55\n60,5,25,90\n",
        "D1,D2,D3\n0,50,60\n5,5,25\n",
        "Score,Count\n0,1\n5,2\n20,0\n25,1\n50,1\n60,1\n",
        "Score,Score left\n0,501\n50,451\n60,391\n5,386\n5,381\n25,356\n",
    ],
)
def test_every_dart_is_read_and_nothing_else(content):
    Path("throws.csv").write_text(content)
    assert estimate_sigma("throws.csv") == estimate_sigma([0, 50, 60, 5, 5, 25])


def test_a_list_may_name_regions():
    assert estimate_sigma(["miss", "bull", "T20", 5]) == estimate_sigma([0, 50, 60, 5])


def test_too_few_and_too_many_throws():
    with pytest.raises(InputError, match="no throws"):
        estimate_sigma([])
    with pytest.raises(InputError, match="over 100,000"):
        estimate_sigma(iter(lambda: 20, None))


def test_the_command_solves_for_the_estimate():
    Path("throws.txt").write_text("\n".join(LINES))
    sigma = estimate_sigma(SCORES).sigma
    assert "from 12 throws" in text("darts --throws throws.txt --score 2 --grid 5 --out run.h5")
    Path("throws.txt").unlink()
    direct = answer(f"darts --sigma {sigma} --score 2 --grid 5")
    assert answer("resume run.h5")["expected"] == direct["expected"]
