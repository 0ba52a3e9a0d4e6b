from pathlib import Path

import numpy as np
import pytest

from dicesearch.games.darts import board, thrower
from dicesearch.games.darts.checkout import darts
from dicesearch.runner.driver import resume
from tests.commands import answer, assert_same_run, refusal, text

METHODS = ["value", "policy", "lp"]


def expected(run):
    return np.array([row["expected"] for row in run["checkouts"]])


def chances_of(sigma):
    return thrower.hit_chances(np.eye(2) * sigma**2, thrower.aim_grid(5, 170))


def throw(score, region):
    """What a dart leaves, or None for a bust."""
    left = score - board.POINTS[region]
    return left if left >= 2 or (left == 0 and board.IS_DOUBLE[region]) else None


# Computed independently, with another way to integrate the board: good to 0.3%.
@pytest.mark.parametrize(
    ("sigma", "aim", "points", "from_2_40_501"),
    [
        (5, [0, 103], 43.0, [1.735, 1.752, 13.03]),
        (15, [-2, 105], 21.76, [5.179, 5.572, 27.28]),
        (40, [-53, -69], 13.57, [25.84, 28.34, 62.97]),
    ],
)
def test_the_dart_rule_has_the_reference_values(sigma, aim, points, from_2_40_501):
    run = answer(f"darts --sigma {sigma}")
    assert (run["status"], run["best_for_points"]["aim"]) == ("converged", aim)
    assert run["best_for_points"]["points"] == pytest.approx(points, rel=1e-3)
    np.testing.assert_allclose(expected(run)[[0, 38, 499]], from_2_40_501, rtol=1e-3)
    assert run["expected"] == expected(run)[499]
    assert run["region"] == board.REGIONS[board.region_at(*run["aim"])]
    assert run["residual"] < 1e-10


def test_the_visit_rule_has_the_reference_value():
    assert darts(20, rule="visit", grid=4)["expected"] == pytest.approx(12.50, abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_matches_the_closed_form_over_every_aim(method):
    chances, values = chances_of(20), {0: 0.0}
    for score in range(2, 131):
        after = [throw(score, region) for region in range(len(board.REGIONS))]
        moves = np.array([left not in (None, score) for left in after])
        worth = [values[left] if moved else 0 for left, moved in zip(after, moves, strict=True)]
        with np.errstate(divide="ignore"):
            values[score] = ((1 + chances @ worth) / (chances @ moves)).min()
    run = darts(20, score=130, method=method, grid=5)
    np.testing.assert_allclose(expected(run), list(values.values())[1:], rtol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_visits_satisfy_the_rules_written_out(method):
    run = darts(12, score=25, rule="visit", method=method, grid=5)
    chances, values = chances_of(12), {0: 0.0} | dict(enumerate(expected(run), 2))
    for began in (2, 3, 16, 25):
        worth = values
        for _ in range(3):
            worth = worth | {None: values[began]}
            worth = {0: 0.0} | {
                score: (chances @ [worth[throw(score, r)] for r in range(len(board.REGIONS))]).min()
                for score in range(2, began + 1)
            }
        assert 1 + worth[began] == pytest.approx(values[began], rel=1e-10)


def test_lp_copes_with_a_thrower_who_hardly_misses():
    run = darts(1, method="lp", grid=2)
    assert run["expected"] == pytest.approx(9, abs=0.01)  # the nine-dart finish


def test_the_last_dart_of_a_visit_on_2():
    run = answer("darts --sigma 12 --score 2 --rule visit --thrown 'miss, 0' --grid 5")
    chances, fresh = chances_of(12), run["checkouts"][0]["expected"]
    assert run["expected"] == pytest.approx(1 + (1 - chances[:, 21].max()) * fresh)
    assert run["route"] == ["D1"]


def test_aiming_outside_the_board_avoids_busts():
    inside, outside = (darts(20, score=2, rule="visit", grid=4, reach=r) for r in (170, 200))
    assert outside["expected"] < inside["expected"] - 0.2
    assert "outside D1," in text(f"resume {outside.path}")


def test_a_covariance_may_be_round_or_not():
    found = [
        answer(f"darts {thrower} --score 40 --grid 5")["expected"]
        for thrower in ("--sigma 15", "--covariance 225 0 225", "--covariance 900 0 25")
    ]
    assert found[0] == found[1] != found[2]


def test_a_resumed_run_equals_an_unbroken_one():
    settings = {"sigma": 10, "score": 30, "rule": "visit", "grid": 2}
    broken = darts(**settings, iterations=1, jobs=1)
    assert (broken.status, broken["residual"]) == ("budget", None)
    assert "not converged" in text(f"resume {broken.path}")
    assert_same_run(resume(broken, iterations=99), darts(**settings))


@pytest.mark.parametrize(("rule", "row"), [("dart", "40 D20"), ("visit", "39 S7 D16 2.")])
def test_the_table_and_the_report(rule, row):
    printed = " ".join(
        text(f"darts --sigma 12 --score 40 --grid 5 --rule {rule} --out r.h5").split()
    )
    assert row in printed
    assert "exact aim D20, " in printed
    text("report r.h5")
    assert Path("r.html").read_text().count("<img") == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "one of --sigma"),
        ("--sigma 9 --covariance 9 0 9", "one of --sigma"),
        *((f"--sigma {bad}", "from 1 to 300 mm") for bad in (0, -5, 0.01, 1e300, "nan", "inf")),
        ("--covariance 100 200 100", "XY squared"),
        ("--covariance 0.1 0 100", "square mm"),
        ("--throws none.csv", "Cannot read"),
        ("--sigma 9 --score 1", "must be a double"),
        ("--sigma 9 --score 0", "from 2 to 1,001"),
        ("--sigma 9 --score 1000000000", "from 2 to 1,001"),
        ("--sigma 9 --grid 0", "--grid must"),
        ("--sigma 9 --reach 9999", "--reach must"),
        ("--sigma 9 --thrown T20", "needs --rule visit"),
        ("--sigma 9 --rule visit --score 40 --thrown D20", "finishes the leg"),
        ("--sigma 9 --rule visit --score 40 --thrown 1,T20", "--score 40"),
        ("--sigma 9 --rule visit --score 40 --thrown 1,1,1", "--score 37"),
    ],
)
def test_bad_input_leaves_no_run(flags, message):
    assert message in refusal(f"darts {flags}")
    assert not Path("runs").exists()
