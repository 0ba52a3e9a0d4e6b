import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

from dicesearch.errors import InputError
from dicesearch.runner import catalog, driver, runfile
from dicesearch.runner.search import Outcome, Search
from tests.commands import assert_same_run


class Counting(Search):
    kind = "counting"
    release = threading.Event()

    def step(self, state, limit, workers):
        if state["iterations"] == self.settings.get("hang_at"):
            os.kill(os.getpid(), signal.SIGTERM)
            self.release.wait(30)
        return {"iterations": state["iterations"] + limit}

    def status(self, state):
        return "converged" if self.gauges(state)["error"] <= self.settings["tol"] else None

    def gauges(self, state):
        return {"error": 1 / (1 + state["iterations"])}

    def outcome(self, state):
        return Outcome(self.gauges(state))


@pytest.fixture(autouse=True)
def known(monkeypatch):
    monkeypatch.setattr(catalog, "algorithm", lambda kind: Counting)


def test_history_stays_small_over_a_hundred_million_iterations():
    run = driver.start(Counting, {"tol": 0}, iterations=10**8)
    assert (run.status, run.iterations) == ("budget", 10**8)
    assert 500 < len(run.history["iteration"]) < 800
    assert (np.diff(run.history["iteration"]) > 0).all()
    assert run.path.stat().st_size < 30_000


def test_an_extended_run_equals_an_unbroken_one():
    broken = driver.start(Counting, {"tol": 0}, iterations=777)
    assert driver.resume(broken).iterations == 777
    assert_same_run(
        driver.resume(broken, iterations=5000), driver.start(Counting, {"tol": 0}, iterations=5000)
    )
    with pytest.raises(InputError, match="new total"):
        driver.resume(broken, iterations=10)


def test_a_lower_tolerance_extends_a_converged_run():
    run = driver.start(Counting, {"tol": 0.1})
    assert (run.status, driver.resume(run, tol=0.02).iterations) == ("converged", 49)


def test_a_signal_abandons_a_stuck_step_and_saves_the_state_before_it():
    with pytest.raises(driver.Interrupted) as stop:
        driver.start(Counting, {"tol": 0, "hang_at": 5}, out="run.h5")
    Counting.release.set()
    saved = runfile.load_run("run.h5")
    assert (stop.value.signal, saved.status, saved.iterations) == (signal.SIGTERM, "interrupted", 5)


def test_a_signal_during_a_certificate_keeps_the_last_one(monkeypatch):
    stuck = threading.Event()

    def outcome(self, state):
        if state["iterations"] >= 5:
            os.kill(os.getpid(), signal.SIGTERM)
            stuck.wait(30)
        return Outcome({"certified_at": state["iterations"]})

    monkeypatch.setattr(Counting, "outcome", outcome)
    with pytest.raises(driver.Interrupted):
        driver.start(Counting, {"tol": 0}, out="run.h5", checkpoint_every=0)
    stuck.set()
    assert runfile.load_run("run.h5").result == {"certified_at": 4}


def test_an_existing_file_needs_force():
    driver.start(Counting, {"tol": 0.5}, out="run.h5")
    with pytest.raises(InputError, match="--force"):
        driver.start(Counting, {"tol": 0.1}, out="run.h5")
    assert driver.start(Counting, {"tol": 0.1}, out="run.h5", force=True).iterations == 9


def test_options_can_be_refused_before_a_search_starts():
    Path("old.h5").write_text("old")
    driver.check_start({"out": "old.h5", "force": True})
    with pytest.raises(InputError, match="exists already"):
        driver.check_start({"out": "old.h5"})
    with pytest.raises(InputError, match="--time"):
        driver.check_start({"time": -1})
    assert Path("old.h5").read_text() == "old"


def test_the_stride_does_not_run_away_from_steps_that_take_less():
    class OneAtATime(Counting):
        keeps_history = False

        def step(self, state, limit, workers):
            assert limit <= 2
            return super().step(state, 1, workers)

    assert driver.start(OneAtATime, {"tol": 1 / 40}).iterations == 39
