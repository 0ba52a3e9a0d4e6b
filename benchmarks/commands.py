"""Whole commands, as processes: cold, with nothing compiled, and warm."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from dicesearch.limits import size_text

_ADVICE = "advise --game farkle --against farkle.h5 --scores 6000,8500 --total 350 --roll 2,2,2,5,6"
_RUN_FIRST = {_ADVICE: "equilibrium --game farkle --out farkle.h5"}
"""What a command needs to have been run before it. That is not timed, and warms nothing."""

_ENTRY = """
def play(my_score, their_score, turn_total):
    if max(my_score, their_score) >= {end}:
        return True
    return turn_total < {hold} + (their_score - my_score) / {pace}
"""

COMMANDS = [
    "--help",
    "hillclimb --from EXP",
    "equilibrium",
    "equilibrium --game pig",
    "equilibrium --game farkle",
    "equilibrium --game zombie",
    _ADVICE,
    "hillclimb --from EXP --game farkle --jobs 1",
    "hillclimb --from 300 --game farkle --players 5",
    "simulate OPTIMAL EXP --game farkle --games 100000",
    "tournament class --game pig",
]
LONG_COMMANDS = [
    "equilibrium --game farkle-penalty --tol 1e-9",
    "equilibrium --game farkle-simple --players 3",
]
_HERE = Path(__file__).parent


def _run(command: str, folder: str, cache: Path) -> tuple[float, float]:
    """Returns the command's seconds and its peak bytes. Compiled kernels are kept in `cache`."""
    stopwatch = [sys.executable, "-I", str(_HERE / "stopwatch.py")]
    finished = subprocess.run(
        [*stopwatch, sys.executable, "-m", "dicesearch", *command.split()],
        cwd=folder,
        env=os.environ
        | {
            "NUMBA_CACHE_DIR": str(cache),
            "DICESEARCH_CACHE": "off",
            "PYTHONPATH": str(_HERE.parent),
        },
        capture_output=True,
        text=True,
    )
    if finished.returncode:
        raise RuntimeError(f"dicesearch {command} failed: {finished.stderr}")
    seconds, peak = map(float, finished.stdout.split())
    return seconds, peak


def _hand_in(folder: Path) -> None:
    """Writes thirty different entries for Pig that watch the scores."""
    folder.mkdir()
    for number in range(30):
        entry = _ENTRY.format(end=60 + number, hold=15 + number % 13, pace=4 + number % 11)
        (folder / f"student{number}.py").write_text(entry)


def _row(command: str, repeats: int) -> list[str]:
    """Runs a command cold, and `repeats` times warm. The memory is the last run's."""
    with tempfile.TemporaryDirectory() as folder:
        _hand_in(Path(folder, "class"))
        if command in _RUN_FIRST:
            _run(_RUN_FIRST[command], folder, Path(folder, "other-cache"))
        runs = [_run(command, folder, Path(folder, "cache")) for _ in range(1 + repeats)]
    (cold, *warm), peaks = zip(*runs, strict=True)
    times = [cold, statistics.median(warm)] if warm else [cold]
    return [f"`{command}`", *(f"{seconds:.2f} s" for seconds in times), size_text(peaks[-1])]


def rows(size: str) -> Iterator[list[str]]:
    """Yields a row for each command of this size. A long command is run only once."""
    commands, repeats = {
        "toy": (COMMANDS[:1], 1),
        "usual": (COMMANDS, 3),
        "tenfold": (LONG_COMMANDS, 0),
    }[size]
    for command in commands:
        yield _row(command, repeats)
