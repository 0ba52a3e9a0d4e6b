"""Nothing is lost: signals, kills, rival writers, dead workers and closed pipes."""

import logging
import multiprocessing
import os
import pty
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil
import pytest

import dicesearch as ds
from tests import faults
from tests.commands import answer, assert_same_run, refusal, spawn, text

ENDLESS = "equilibrium --method fictitious --tol 0 --checkpoint-every 0.05 --out run.h5"
CLIMBS = "hillclimb --from EXP --objective exploitability --restarts 3 --kicks 150"


def until(ready, process):
    deadline = time.monotonic() + 120
    while not (found := ready()):
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def under_way(process, iterations=1):
    until(
        lambda: Path("run.h5").exists() and ds.load_run("run.h5").iterations >= iterations, process
    )


@pytest.fixture(scope="module")
def fault_executor(tmp_path_factory):
    """One process for all kinds, so that numba and each kernel are loaded once. The pytest process
    itself is unsafe to fork, because earlier tests leave threads in it."""
    with ProcessPoolExecutor(
        max_workers=1,
        mp_context=multiprocessing.get_context("spawn"),
        initializer=faults.set_cache_directory,
        initargs=[tmp_path_factory.mktemp("cache")],
    ) as executor:
        yield executor


@pytest.mark.parametrize("kind", faults.RUNS)
def test_a_slice_of_the_fault_suite(kind, fault_executor):
    fault_counts = fault_executor.submit(faults.suffer, kind, 2).result()
    assert fault_counts == {"kills": 2, "damaged": 2, "refused_writes": 3}


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_resumes_to_the_unbroken_one(number, code):
    process = spawn(ENDLESS)
    under_way(process)
    assert "in use" in refusal("resume run.h5")
    assert answer("runs .")["runs"][0]["status"] == "running"
    process.send_signal(number)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (code, "")
    assert code < 0 or "dicesearch resume run.h5" in err
    assert answer("runs .")["runs"][0]["status"] == "interrupted"
    total = ds.load_run("run.h5").iterations + 1000
    assert_same_run(
        ds.resume("run.h5", iterations=total),
        ds.equilibrium(method="fictitious", tol=0, iterations=total),
    )


def workers_of(process):
    return [
        child
        for child in psutil.Process(process.pid).children()
        if "LokyProcess" in " ".join(child.cmdline())
    ]


@pytest.mark.parametrize(
    "victim",
    ["worker", *(pytest.param(each, marks=pytest.mark.slow_fault) for each in ("parent", "group"))],
)
def test_restarts_survive_a_death(victim):
    process = spawn(f"{CLIMBS} --jobs 2 --checkpoint-every 0 --out run.h5", start_new_session=True)
    under_way(process, 4)
    workers = until(lambda: workers_of(process), process)
    if victim == "group":
        os.killpg(process.pid, signal.SIGINT)
    else:
        (workers[0] if victim == "worker" else process).kill()
    err = process.communicate(timeout=120)[1]  # returns only once no worker holds the pipes
    assert process.returncode == {"worker": 0, "parent": -9, "group": 130}[victim]
    assert victim == "parent" or "Traceback" not in err
    assert victim != "group" or "Warning" not in err
    text(f"{CLIMBS} --jobs 1 --out whole.h5")
    assert_same_run(ds.resume("run.h5", jobs=1), ds.load_run("whole.h5"))


def test_a_closed_pipe_is_no_error_message_and_the_run_is_saved():
    process = spawn("tournament --random 3000 --json --out run.h5")
    process.stdout.close()
    err = process.stderr.read()
    process.wait()
    assert "Error" not in err
    assert ds.load_run("run.h5").status == "converged"


def test_progress_shows_on_a_terminal_only():
    ours, theirs = pty.openpty()
    process = spawn(
        "equilibrium --method fictitious --time 1.5",
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    shown = b""
    while b"best reply gains" not in shown:
        shown += os.read(ours, 4096)
    assert "\x1b" not in process.communicate()[0]
    assert b"iterations" in shown


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster():
    """A real scheduler and two worker processes, all on loopback."""
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    dask = [sys.executable, "-m", "dask"]
    processes = [subprocess.Popen([*dask, "scheduler", "--port", str(port), *local], **quiet)]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]
    processes += [subprocess.Popen(worker, **quiet) for _ in range(2)]
    try:
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed(cluster):
    address, _, worker, _ = cluster
    assert_loggers_are_left_alone(address)
    for command in (
        faults.RUNS["tournament-large"],
        "equilibrium --dice d3 --rounds 7 --players 3 --visible",
        faults.RUNS["backgammon-match"],
        faults.RUNS["tournament-race"],
        "equilibrium --game pig --players 3 --goal 66",
        "hillclimb --from EXP --objective exploitability --restarts 3 --kicks 10",
    ):
        process = spawn(f"{command} --scheduler {address} --checkpoint-every 0 --out run.h5")
        if "--visible" in command:
            under_way(process, 5)
            worker.kill()
        err = process.communicate(timeout=200)[1]
        assert process.returncode == 0, err
        assert_same_run(*map(faults.comparable, ("run.h5", answer(f"{command} --jobs 1")["run"])))
        Path("run.h5").unlink()


def assert_loggers_are_left_alone(address):
    loggers = [
        logging.getLogger(name) for name in ("asyncio", "tornado.application", "distributed")
    ]
    for logger in loggers:
        logger.setLevel(logging.WARNING)
    ds.tournament(["EXP", "STOP"], scheduler=address)
    assert {logger.level for logger in loggers} == {logging.WARNING}


@pytest.mark.slow_fault
def test_a_lost_scheduler_gets_a_message_and_the_checkpoint_stays_good(cluster):
    address, scheduler, *_ = cluster
    process = spawn(f"{CLIMBS} --scheduler {address} --checkpoint-every 0 --out run.h5")
    under_way(process, 4)
    scheduler.kill()
    err = process.communicate(timeout=200)[1]
    assert (process.returncode, "Traceback" in err, "Dask" in err) == (1, False, True), err
    before = Path("run.h5").read_bytes()
    assert "Cannot reach" in refusal(f"resume run.h5 --scheduler {address}")
    assert Path("run.h5").read_bytes() == before
    assert ds.resume("run.h5", jobs=1).status == "local-optimum"
