"""Solves that were stopped midway in formats 5 and 6 resume to the result of a new run.

Each archive has a run for every solver method and stage that wrote those formats, and a finished
race with a mixed strategy. `manifest.json` gives each run's command and `--iterations`. The
`rings-*` runs and `target-three-players` were written with a block size of 4, which the file
records, so that a small game stops with only some of its states solved.
"""

import json
import shutil
import tarfile
from functools import cache
from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import answer
from tests.naive import assert_close
from tests.runner.archives import unpack_archives

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"
ARCHIVES = {
    version: FIXTURE_DIRECTORY / f"format-{version}" / "stopped-solves.tar.xz" for version in "56"
}


def read_commands(*, is_finished):
    """Return the command of each finished or unfinished run, by `version/name`."""
    commands = {}
    for version, path in ARCHIVES.items():
        with tarfile.open(path) as archive:
            manifest = json.load(archive.extractfile("manifest.json"))
        for name, entry in manifest.items():
            if (entry["iterations"] is None) == is_finished:
                commands[f"{version}/{name}"] = entry["command"]
    return commands


STOPPED_COMMANDS = read_commands(is_finished=False)
MIXED_COMMANDS = read_commands(is_finished=True)


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    return unpack_archives(ARCHIVES, tmp_path_factory.mktemp("stopped-solves"))


@cache
def compute_expected_result(command):
    return answer(command)


@pytest.mark.parametrize("name", STOPPED_COMMANDS)
def test_stopped_solve_resumes_to_the_result_of_a_new_run(name, run_directory):
    path = shutil.copy(run_directory / f"{name}.h5", "run.h5")
    assert ds.load_run(path).status == "budget"

    run = ds.resume(path, iterations=10**6)

    expected = compute_expected_result(STOPPED_COMMANDS[name])
    # Three players can have several equilibria, with slightly different values.
    tolerance = 1e-8 if run.game.players > 2 else 1e-12
    assert run.status == "converged"
    if run.kind == "target":
        assert run.to_json()["cutoffs"] == expected["cutoffs"]
        assert_close(run["value"], expected["value"], tolerance)
        assert_close(run["best_values"], expected["best_values"], tolerance)
    else:
        assert_close(run["values"], expected["values"], tolerance)
        assert_close(run["exploitability"], expected["exploitability"], tolerance)


@pytest.mark.parametrize("name", MIXED_COMMANDS)
def test_stored_mixed_strategy_is_still_an_equilibrium(name, run_directory):
    run = ds.resume(shutil.copy(run_directory / f"{name}.h5", "run.h5"))
    assert run.status == "converged"
    assert_close(run["values"], compute_expected_result(MIXED_COMMANDS[name])["values"], 1e-8)

    self_play_values = ds.compare(run, run, run.game).values
    best_response_values = ds.target(run, run.game)["best_values"]

    assert_close(self_play_values, run["values"], 1e-12)
    assert_close(best_response_values, self_play_values, 1e-12)
