"""Every kind of run, strategy and export that formats 2 and later have still opens, whole.

Each format's archive holds each run at its end and, if it takes more than a step, half-way; its
exports; and in `expected.json` the command that made it and the figures that its own code gave.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.runner import catalog
from dicesearch.strategies.base import KINDS
from tests.commands import text
from tests.naive import assert_close
from tests.runner.archives import unpack_archives

ARCHIVES = {
    version: Path(__file__).parents[1] / "fixtures" / f"format-{version}" / "every-kind.tar.xz"
    for version in "234567"
}
EXPECTED = {}
for version, path in ARCHIVES.items():
    with tarfile.open(path) as archive:
        listed = json.load(archive.extractfile("expected.json"))
        EXPECTED |= {f"{version}/{name}": each for name, each in listed.items()}
# These keys count steps, which another solver may cut differently, or hold only rounding errors.
FREE = {"run", "iterations", "strategy", "game", "check", "exploitability", "truncation"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return unpack_archives(ARCHIVES, tmp_path_factory.mktemp("stored"))


def assert_holds(found, wanted):
    """All that was stored is still there, with the same figures."""
    if isinstance(wanted, dict):
        for key in wanted.keys() - FREE:
            assert_holds(found[key], wanted[key])
    elif isinstance(wanted, list):
        for pair in zip(found, wanted, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(wanted, abs=1e-7) if isinstance(wanted, float) else wanted)


def kinds_in(tree):
    if isinstance(tree, dict):
        return {tree.get("kind"), *(kind for each in tree.values() for kind in kinds_in(each))}
    return {kind for each in tree for kind in kinds_in(each)} if isinstance(tree, list) else set()


def test_no_kind_is_left_out(stored):
    """From format 4 on, a format's own files are those whose contents it changed."""
    runs = [ds.load_run(stored / f"{name}.h5") for name in EXPECTED if name[0] in "345"]
    assert {run.kind for run in runs} == catalog.KINDS.keys()
    assert kinds_in([[run.settings, run.detail] for run in runs]) >= KINDS.keys()


@pytest.mark.parametrize("name", EXPECTED)
def test_a_finished_run_and_its_exports_say_and_play_what_they_did(name, stored):
    run, export = ds.load_run(shutil.copy(stored / f"{name}.h5", "run.h5")), f"{name}.json"
    assert EXPECTED[name]["status"] in text("resume run.h5 --verbose")
    wanted = json.loads((stored / export).read_text())
    assert_holds(json.loads(ds.export(run, "run.json").read_text()), wanted)
    if (value := EXPECTED[name].get("against_stop")) is not None:
        tables = [] if "standings" in run else stored.glob(f"{name}.csv")
        for strategy in (run, stored / export, *tables):
            assert_close(ds.compare(strategy, "STOP", run.game).value, value, 1e-10)
    for matrix in stored.glob(f"{name}.nfg"):
        assert len(ds.export(run, "run.nfg").read_text().split()) == len(matrix.read_text().split())


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name]["midway"]])
def test_a_run_stopped_midway_comes_to_the_same_end(name, stored):
    wanted = json.loads((stored / f"{name}.json").read_text())
    most = wanted["iterations"] if wanted["status"] == "budget" else 10**6
    run = ds.resume(shutil.copy(stored / f"{name}-midway.h5", "run.h5"), iterations=most)
    for review in wanted.get("reviews", []):
        del review["mistakes"]  # Those past the goal and in last turns are listed now too.
    if wanted["kind"] == "card":  # These two are sample frequencies, which depend on the sampler.
        for mistake in wanted.get("mistakes") or []:
            del mistake["times"], mistake["loss"]
    wanted.pop("history", None)  # Only an export has it.
    wanted.pop("shared_cutoff", None)  # It is now also true where situations play alike.
    assert_holds(run.to_json(), wanted)
    if (value := EXPECTED[name].get("against_stop")) is not None:
        assert_close(ds.compare(run, "STOP", run.game).value, value, 1e-7)


def test_stored_standings_are_a_field_again(stored):
    run = ds.load_run(stored / "2/pig-field.h5")
    again = ds.tournament(file=stored / "2/pig-field.csv", game=run.game)
    assert_holds(again["standings"], run["standings"])
