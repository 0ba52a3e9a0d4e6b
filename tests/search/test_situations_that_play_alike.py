"""Where the opening roll cannot matter, as in Pig, searches find and show one rule."""

import numpy as np
import pytest

import dicesearch as ds
from tests.commands import answer, text
from tests.naive import assert_close

ONE_TURN = "--dice d6 --bust face:1"


@pytest.mark.parametrize(
    "command",
    [
        "hillclimb --from EXP --game pig --goal 30",
        "hillclimb --from 5,6,7,8,9 --game pig --goal 30 --objective mean --restarts 2 --jobs 1",
        f"hillclimb --from STOP {ONE_TURN} --objective exploitability",
        "hillclimb --from 9 --dice 2d6 --bust sum:7 --rounds 2",
        "equilibrium --game pig --goal 30",
        f"equilibrium {ONE_TURN}",
        f"equilibrium {ONE_TURN} --space pure",
        f"equilibrium {ONE_TURN} --space cutoffs",
        f"equilibrium {ONE_TURN} --method fictitious --tol 1e-3",
        f"equilibrium {ONE_TURN} --players 3",
        f"target 9 {ONE_TURN}",
        "target STOP --game pig --goal 30",
        "tournament --random 3 --game pig --goal 30",
    ],
)
def test_one_rule_is_found_and_shown(command):
    assert "point" not in text(f"{command} --out run.h5 --verbose")
    run = ds.load_run("run.h5")
    assert run.status != "stalled"
    if cutoffs := run.get("cutoffs"):
        assert ds.show(cutoffs[0], run.game).cutoffs == tuple(cutoffs)
    assert "Wrote" in text("report run.h5")


def test_the_single_cutoffs_are_the_best_of_all_single_cutoffs():
    game, tried = ds.Game(dice="d6", bust="face:1"), range(2, 80)
    gains = [ds.show(cutoff, game).exploitability for cutoff in tried]
    pure = answer(f"equilibrium {ONE_TURN} --space pure")
    assert_close([pure["exploitability"], pure["lower_bound"]], [min(gains)] * 2, 2e-12)
    values = [ds.compare(cutoff, 9, game).value for cutoff in tried]
    assert_close(answer(f"target 9 {ONE_TURN}")["value"], max(values))


def test_cutoffs_that_differ_by_point_are_still_played_and_shown_as_written():
    profile = ds.show("2,20,4,20,6", dice="d6", bust="face:1")
    assert_close(np.take(profile.distribution, [2, 3, 4]), [1 / 6, 0, 1 / 6])
    assert "point" in text(f"show 2,20,4,20,6 {ONE_TURN}")
