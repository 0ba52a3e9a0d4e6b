"""What must work on every system, in real processes. `make test-windows` runs this under Wine."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import dicesearch as ds
from dicesearch.shell import quote
from tests.commands import PROGRAM, answer, assert_same_run, refusal, spawn, text

ENDLESS = "equilibrium --method fictitious --tol 0 --checkpoint-every 0.05"
CLIMBS = "hillclimb --from EXP --objective exploitability --restarts 3 --kicks 5000 --jobs 2"


def until(ready, process):
    deadline = time.monotonic() + 300
    while not (found := ready()):
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def under_way(process, path, iterations=1):
    until(lambda: os.path.exists(path) and ds.load_run(path).iterations >= iterations, process)


def test_the_main_job():
    assert "chance of winning" in text("hillclimb --from EXP")
    found = answer("target META_PROBABILITY_2")
    assert found["value"] == pytest.approx(0.538690127, abs=1e-9)
    assert answer("equilibrium --out best.h5")["exploitability"] < 1e-12
    for command in ("report best.h5", "export best.h5 -o best.csv", "show best.csv", "runs"):
        assert text(command)


def test_farkle_and_a_game_in_python():
    assert answer("equilibrium --game farkle --goal 2000")["values"][0] == pytest.approx(
        0.555404635206, abs=1e-11
    )
    Path("own.py").write_text(text("games hog --file"), "utf-8")
    assert Path(answer("coach --game own.py --goal 10")["file"]).stat().st_size > 10_000


# Windows sends Ctrl-C only through a console, so the process raises it in itself when told to.
PRESSING = """
import os, signal, threading, time
from dicesearch.cli import main
def press():
    while not os.path.exists("stop"):
        time.sleep(0.02)
    os.rmdir("stop")
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
main()
"""


@pytest.mark.parametrize("gently", [False, True])
def test_a_stopped_run_resumes_to_the_unbroken_one(gently):
    command = [sys.executable, "-c", PRESSING, *ENDLESS.split(), "--out", "my run.h5"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    under_way(process, "my run.h5", 1000)  # It is replaced many times while we read it.
    assert "in use" in refusal("resume 'my run.h5'")
    assert answer("runs .")["runs"][0]["status"] == "running"
    if gently:
        os.mkdir("stop")
    else:
        process.kill()
    said = process.communicate(timeout=60)[1]
    assert not gently or process.returncode == 130
    assert not gently or f"dicesearch resume {quote('my run.h5')}" in said
    total = ds.load_run("my run.h5").iterations + 1000
    resumed = ds.resume("my run.h5", iterations=total)
    assert os.listdir() == ["my run.h5"]
    assert_same_run(resumed, ds.equilibrium(method="fictitious", tol=0, iterations=total))


def test_workers_do_not_outlive_a_killed_search():
    process = spawn(f"{CLIMBS} --checkpoint-every 0 --out run.h5")
    under_way(process, "run.h5", 4)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    assert len(workers) >= 2
    alive = psutil.wait_procs(workers, timeout=3)[1]
    process.communicate(timeout=60)  # It returns only once no worker holds the pipes.
    assert not [each for each in alive if each.is_running() and each.status() != "zombie"]


def test_entries_and_names_in_any_alphabet():
    entries = {
        "José": "print('¡李!')\nplay = lambda my_score, total: total < 9 - my_score / 4",
        "李": "play = lambda total: total < 8",
        "stuck": "def play(total):\n    while True:\n        pass",
    }
    for name, code in entries.items():
        Path("class", name).mkdir(parents=True)
        Path("class", name, "entry.py").write_text(code, "utf-8")
    command = [*PROGRAM, "tournament", "class", "--game", "pig", "--goal", "20", "--out", "t.h5"]
    said = subprocess.run(command, capture_output=True, check=True).stdout.decode("utf-8")
    assert all(word in said for word in ("José", "李", "it hangs"))
    assert json.loads(text("resume t.h5 --json"))["entrants"] == 2


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("runs\\a.h5", "runs\\a.h5"),
        ("my run.h5", '"my run.h5"'),
        ("sum:2,12", '"sum:2,12"'),
        ("it's", '"it\'s"'),
        ('a "b"', '"a \\"b\\""'),
        ("a b\\", '"a b\\\\"'),
    ],
)
def test_quoting_for_windows(word, typed):
    assert quote(word, windows=True) == typed
