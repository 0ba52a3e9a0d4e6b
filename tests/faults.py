"""Things that go wrong, done to real processes.

The tests run a slice of this; `make faults` runs all of it:

    python -m tests.faults [KILLS] [KIND]...
"""

import os
import random
import shlex
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import dicesearch as ds
from dicesearch.cli import main
from dicesearch.runner import catalog
from tests.commands import assert_same_run, call

CLASS = shlex.quote(str(Path(__file__).parent / "fixtures" / "class"))
ENTRY = shlex.quote(str(Path(__file__).parent / "fixtures" / "pace.py"))
RUNS = {
    "hillclimb": (
        "hillclimb --from 9 --dice d4 --objective exploitability --restarts 2 --kicks 3 --jobs 1"
    ),
    "target": "target 5 --dice d4 --rounds 3 --visible",
    "tournament": "tournament EXP rolls:3 --random 70 --matrix",
    "tournament-large": "tournament rolls:9 --random 2001 --dice d3",
    "tournament-race": "tournament --game pig --dice d3 --goal 9 --random 260",
    "tournament-simulated": "tournament 3 5 --game pig --goal 9 --simulate 50",
    "equilibrium-fictitious": "equilibrium --method fictitious --tol 3e-2",
    "equilibrium-fictitious-pool": (
        "equilibrium --method fictitious --dice d3 --rounds 2 --iterations 12"
    ),
    "equilibrium-double-oracle": "equilibrium --dice d3 --rounds 2 --players 3 --tol 1e-3",
    "equilibrium-lp": "equilibrium --dice 2d4",
    "equilibrium-pure": "equilibrium --space pure --dice d4",
    "equilibrium-induction": "equilibrium --dice d3 --rounds 2 --players 3 --visible",
    "balance": "balance --game pig --dice d3 --goal 8 --finish last-turn --ties replay",
    "balance-sweep": "balance --game pig --dice d3 --vary goal=0,4,6 --jobs 1",
    "card": "card --game pig --dice d3 --goal 9 --numbers 3",
    "darts": "darts --sigma 20 --score 12 --grid 5 --rule visit",
    "scoring": "scoring --stones 200",
    "backgammon-match": "backgammon match balanced blocking --games 200",
    "backgammon-tune": "backgammon tune --against balanced --iterations 2 --test-games 20",
}
assert RUNS.keys() == catalog.KINDS.keys()
RUNS |= {
    "class-contest": f"tournament {CLASS} STOP --game pig --goal 9 --jobs 1",
    "entry-climb": f"hillclimb --from {ENTRY} --game pig --dice d3 --goal 9 --against OPTIMAL",
    "race": "equilibrium --game farkle --goal 500",
    "race-with-wipes": "equilibrium --game two-dice-pig --goal 5 --dice 2d3",
    "race-in-python": "equilibrium --game hog --goal 4 --finish even-turns --ties lose",
    "race-of-three": "equilibrium --game pig --dice d3 --goal 6 --players 3 --finish even-turns",
    "race-taken-over": "equilibrium --game pig --dice d3 --goal 6 --take-over --penalty 2:2",
    "race-with-memory": "equilibrium --game red-light --goal 4 --set green=3 --set red=2",
    "race-target": "target 300 --game farkle-simple --dice 3d6 --goal 500",
    "race-climb": "hillclimb --from 100 --game farkle-simple --dice 3d6 --goal 1000",
    "general-hidden": "equilibrium --game farkle --dice 3d6 --rounds 1 --hidden --tol 1e-3",
}


def forked(command, prepare=lambda: None):
    """The command in a child process. A fork skips loading numba, so kills land in the search."""
    sys.stdout.flush()
    if child := os.fork():
        return child
    code = 70
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        prepare()
        sys.argv = ["dicesearch", *shlex.split(command)]
        main()
    except SystemExit as stop:
        code = stop.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def succeed(command):
    finished = call(command)
    assert finished.code == 0, finished.err


def kills(kind, count, chance):
    """Kill the run, and its resumptions, until `count` kills have landed. Each must end as one."""
    command = f"{RUNS[kind]} --checkpoint-every 0"
    assert exit_code(forked(f"{command} --out whole.h5")) == 0
    began = time.monotonic()
    assert exit_code(forked(f"{command} --out whole.h5 --force")) == 0
    seconds, whole, landed = time.monotonic() - began, comparable("whole.h5"), 0
    while landed < count:
        Path("broken.h5").unlink(missing_ok=True)
        while True:
            child = forked(
                "resume broken.h5" if Path("broken.h5").exists() else f"{command} --out broken.h5"
            )
            if landed < count:
                time.sleep(chance.uniform(0, seconds))
                os.kill(child, signal.SIGKILL)
            if (code := exit_code(child)) == 0:
                break
            assert code == -signal.SIGKILL, f"{kind}: exit {code} after a kill"
            landed += 1
        assert_same_run(comparable("broken.h5"), whole)
        assert sorted(os.listdir()) == ["broken.h5", "whole.h5"]
    return landed


def comparable(path):
    run = ds.load_run(path)
    for part in (run.result, run.state.get("result", {})):
        if hasattr(part.get("standings"), "tobytes"):  # they may hold NaN
            part["standings"] = part["standings"].tobytes()
    if "matrix" in run.detail and hasattr(run.detail["matrix"], "bands"):
        run.detail["matrix"] = list(run.detail["matrix"].bands())
    return run


def damage(count, chance):
    """Flipped bits and cuts in `whole.h5` are always refused, and the file is left as it is."""
    whole = Path("whole.h5").read_bytes()
    for _ in range(count):
        at = chance.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        for data in (flipped, whole[:at]):
            Path("damaged.h5").write_bytes(data)
            refused = call("resume damaged.h5")
            assert (refused.code, Path("damaged.h5").read_bytes()) == (2, data), refused
    Path("damaged.h5").unlink()
    return 2 * count


def _no_room(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def _no_rights():
    """Root may write anywhere, so it gives that power up, and keeps only that of reading."""
    if os.geteuid() == 0:
        import ctypes

        header = (ctypes.c_uint32 * 2)(0x20080522, 0)
        read_anything = 1 << 2
        sets = (ctypes.c_uint32 * 6)(read_anything, read_anything)
        assert ctypes.CDLL(None).capset(header, sets) == 0


def refused_writes(kind):
    """With no room, or no right to write, a run ends with exit 2 and the old file stands."""
    before = Path("whole.h5").read_bytes()
    command = f"{RUNS[kind]} --out whole.h5 --force"
    assert exit_code(forked(command, lambda: _no_room(1000))) == 2
    Path().chmod(0o555)
    try:
        assert exit_code(forked(command, _no_rights)) == 2
    finally:
        Path().chmod(0o755)
    assert Path("whole.h5").read_bytes() == before
    # The disk fills up midway: whatever was saved before resumes to the same end.
    code = exit_code(
        forked(
            f"{RUNS[kind]} --checkpoint-every 0 --out full.h5", lambda: _no_room(len(before) - 600)
        )
    )
    assert code == 2
    if Path("full.h5").exists():
        assert exit_code(forked("resume full.h5")) == 0
        assert_same_run(comparable("full.h5"), comparable("whole.h5"))
    assert not list(Path().glob(".*"))
    return 3


def set_cache_directory(directory):
    os.environ["DICESEARCH_CACHE"] = str(directory)


def suffer(kind, count):
    chance = random.Random(kind)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        succeed(f"{RUNS[kind]} --out warm.h5")
        for name in os.listdir():
            os.unlink(name)
        return Counter(
            kills=kills(kind, count, chance),
            damaged=damage(count // 2, chance),
            refused_writes=refused_writes(kind),
        )


if __name__ == "__main__":
    for kind in sys.argv[2:] or RUNS:
        print(kind, dict(suffer(kind, int(sys.argv[1]) if sys.argv[1:] else 200)), flush=True)
