"""A run's history ends where the run does, and other programs can read it."""

import csv
import json
from pathlib import Path

import h5py
import pytest

import dicesearch as ds
from tests.commands import answer, assert_same_run, refusal

SEARCH = "equilibrium --method fictitious"


def test_the_history_ends_on_the_last_iteration_wherever_the_run_was_stopped():
    answer(f"{SEARCH} --iterations 301 --out whole.h5")
    answer(f"{SEARCH} --iterations 131 --out parts.h5")
    assert ds.load_run("parts.h5").history["iteration"][-1] == 131
    assert ds.resume("parts.h5", iterations=301).history["iteration"][-1] == 301
    assert_same_run(ds.load_run("whole.h5"), ds.load_run("parts.h5"))


def test_the_history_is_exported_and_its_arrays_have_named_axes():
    found = answer(f"{SEARCH} --iterations 131 --out run.h5")
    answer("export run.h5 --history -o history.csv")
    answer("export run.h5 -o run.json")
    rows = list(csv.DictReader(Path("history.csv").read_text().splitlines()))
    assert float(rows[-1]["exploitability"]) == pytest.approx(found["exploitability"])
    stored = json.loads(Path("run.json").read_text())["history"]
    assert [int(row["iteration"]) for row in rows] == stored["iteration"]
    with h5py.File("run.h5") as file:
        (axis,) = file["history/exploitability"].dims
        assert axis.label == "iteration" and axis[0][-1] == 131
        assert [each.label for each in file["detail/strategy/roll"].dims] == ["total", "situation"]
    answer("target EXP --out target.h5")
    assert "no history" in refusal("export target.h5 --history -o target.csv")
