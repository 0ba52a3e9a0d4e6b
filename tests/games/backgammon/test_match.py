import numpy as np
import pytest
from scipy import stats

from dicesearch.errors import InputError
from dicesearch.games.backgammon import match
from dicesearch.games.backgammon.deals import play_deals
from dicesearch.games.backgammon.players import find_player
from dicesearch.games.backgammon.styles import STYLES
from dicesearch.runner import driver
from tests.commands import assert_same_run

PLAYERS = ["balanced", "defensive", "random"]


def test_the_styles_differ_as_named():
    rows = {row["name"]: row for row in match(list(STYLES), games=1000)["standings"]}

    def ratios(figure, style):
        return np.array([rows[style][figure] / rows[s][figure] for s in STYLES if s != style])

    assert (ratios("hits", "aggressive") > 1.2).all()
    assert (ratios("risk", "defensive") < 0.8).all()
    assert (ratios("prime", "blocking") > 1.05).all()
    assert rows["balanced"]["low"] > 0


def test_standings_and_intervals_follow_from_the_deals():
    run = match(PLAYERS, games=120, seed=5)
    weights = {name: find_player(name)["weights"] for name in PLAYERS}
    points = {}
    for place, one in enumerate(PLAYERS):
        for other in PLAYERS[place + 1 :]:
            points[one, other] = play_deals(weights[one], weights[other], 5, range(60))[0] / 2
            points[other, one] = -points[one, other]

    def assert_estimates(row, samples):
        assert (row["value"], row["stderr"]) == pytest.approx((samples.mean(), stats.sem(samples)))
        interval = stats.ttest_1samp(samples, 0).confidence_interval()
        assert (row["low"], row["high"]) == pytest.approx(tuple(interval))

    for row in run["pairings"]:
        assert_estimates(row, points[row["first"], row["second"]])
    for row in run["standings"]:
        against = np.array([found for pair, found in points.items() if pair[0] == row["name"]])
        assert_estimates(row, against.mean(axis=0))
        assert row["wins"] == (against.sum(axis=1) > 0).sum()
    values = [row["value"] for row in run["standings"]]
    assert values == sorted(values, reverse=True)


def test_the_result_depends_on_the_seed_and_not_on_jobs_or_stops():
    whole = match(PLAYERS, games=80, jobs=1)
    assert_same_run(driver.resume(match(PLAYERS, games=26, jobs=3), iterations=40, jobs=2), whole)
    assert match(PLAYERS, games=80, seed=1)["standings"] != whole["standings"]


@pytest.mark.parametrize(
    ("players", "options", "reason"),
    [
        (["balanced"], {}, "from 2 to 16"),
        (["balanced"] * 17, {}, "from 2 to 16"),
        (["balanced", "BALANCED"], {}, "named twice"),
        (["balanced", "agressive"], {}, "Did you mean aggressive"),
        (["balanced", "missing.h5"], {}, "Cannot read"),
        (PLAYERS, {"games": 11}, "must be even"),
        (PLAYERS, {"games": 10, "iterations": 5}, "not both"),
    ],
)
def test_bad_matches_are_refused(players, options, reason):
    with pytest.raises(InputError, match=reason):
        match(players, **options)
