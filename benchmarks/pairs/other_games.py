"""Simulation, backgammon and darts."""

import logging
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dicesearch as ds
from benchmarks import gnubg
from benchmarks.harness import Pair
from benchmarks.pairs.common import close, pick
from dicesearch.games.backgammon import match
from dicesearch.games.darts.checkout import darts
from dicesearch.kernels.arrays import Floats


def bearoff(size: str) -> Iterator[Pair]:
    """Builds the one-sided bear-off table, which has only one size."""

    def agree(ours: Floats, theirs: Floats) -> None:
        close(ours, theirs[gnubg.gnubg_rows()], gnubg.MEAN_ROLLS_TOLERANCE)

    if size == "tenfold":
        return
    theirs = gnubg.makebearoff if size == "usual" and gnubg.program("makebearoff") else None
    if size == "usual" and not theirs:
        logging.warning("GNU Backgammon is not installed, so the bear-off has no peer.")
    yield Pair("bear-off table", gnubg.our_bearoff, "makebearoff (a process)", theirs, agree)


def games(size: str) -> Iterator[Pair]:
    """Times the work that has no peer."""
    count = pick(size, 1_000, 10**7, 10**8)
    work = partial(ds.simulate, "EXP", "WARRIOR", games=count, jobs=2)
    yield Pair(f"{count:,} simulated games", work, cores=(2, 2))
    with tempfile.TemporaryDirectory() as folder:
        saved = {"out": Path(folder, "run.h5"), "force": True}
        count = pick(size, 20, 10_000, 100_000)
        work = partial(match, ["balanced", "aggressive"], games=count, jobs=1, **saved)
        yield Pair(f"{count:,} backgammon games", work)
        if size != "tenfold":
            score, grid = pick(size, (20, 5), (501, 1), None)
            work = partial(darts, 15, score=score, grid=grid, jobs=2, **saved)
            yield Pair(f"darts from {score}", work, cores=(2, 2))
