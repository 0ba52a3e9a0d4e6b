"""Format 5 runs open whole, even where their tables of offers or answers are shorter than now."""

import shutil
from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import text

ARCHIVE = Path(__file__).parents[1] / "fixtures" / "format-5" / "limited-totals.tar.xz"


@pytest.fixture(autouse=True)
def unpack_runs(in_scratch_folder):
    shutil.unpack_archive(ARCHIVE, filter="data")


@pytest.mark.parametrize("name", ["offers.h5", "offers-last-turn.h5", "settle.h5"])
def test_finished_run_opens_and_is_evaluated_as_it_plays(name):
    assert "converged" in text(f"resume {name}")
    result = ds.simulate(name, "STOP", games=4_000)
    assert abs(result.value - result.exact) < 4 * result.stderr


def test_unfinished_run_resumes_to_the_right_value():
    assert ds.resume("offers-midway.h5", iterations=100)["values"][0] == pytest.approx(
        0.617312902716, abs=1e-11
    )
