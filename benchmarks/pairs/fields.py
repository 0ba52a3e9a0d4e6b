"""Large fields of cutoff vectors in one hidden round of NOTONE."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import dicesearch as ds
from benchmarks.harness import Pair
from benchmarks.pairs.common import alone_at_tenfold, close, pick, threads
from benchmarks.peers import field
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.workers import Workers
from dicesearch.search.tournament.entrants import gather
from dicesearch.search.tournament.large import Large
from dicesearch.solve.dice_search import settings_for

_BOTH = (2, 2)


def _vectors(count: int, top: int, seed: int = 0) -> Ints:
    return np.random.default_rng(seed).integers(20, top + 1, (count, 11), np.int32)


def pairwise(size: str) -> Iterator[Pair]:
    """Finds the value of each of one batch against each of another."""
    count = pick(size, 200, 10_000, 31_616)
    for top in (250, 120):
        batches = _vectors(count, top), _vectors(count, top, 1)
        work = f"{count:,} x {count:,} values, 20..{top}"
        ours, theirs = partial(ds.pairwise_values, *batches), partial(field.pairwise, *batches)
        yield alone_at_tenfold(size, Pair(work, ours, "BLAS", theirs, close, _BOTH))
        if top == 250 and size != "tenfold":
            fill = partial(field.fill, count, count)
            yield Pair(work, ours, "only filling the output (a bound)", fill, cores=_BOTH)
            yield threads(work, ours)


def standings(size: str) -> Iterator[Pair]:
    """Plays a round robin. Our side also finds every entrant's losses and exploitability."""
    game, count = ds.Game(), pick(size, 1_500, 100_000, 1_000_000)
    settings = settings_for(
        game, matrix=False, rank="value", **gather(game, [], None, count, 0).to_tree()
    )

    def ours() -> tuple[Floats, Ints]:
        search, workers = Large(settings, 0), Workers()
        state = {**search.begin(), "iterations": 0}
        while state["iterations"] < search.length(state) - 1:
            state = search.step(state, 50, workers)
        tally = search.tally(state)
        return tally["value"], tally["wins"]

    work, theirs = f"standings of {count:,}", partial(field.standings, settings["cutoffs"])
    yield alone_at_tenfold(size, Pair(work, ours, "blocked BLAS", theirs, close, _BOTH))
    if size != "tenfold":
        yield threads(work, ours)


def distributions(size: str) -> Iterator[Pair]:
    """Finds each vector's chance of each score."""
    batch = _vectors(pick(size, 1_000, 1_000_000, 10_000_000), 250)
    work = f"distributions of {len(batch):,}"

    def in_blocks() -> None:  # Ten million at once would take 21 GB.
        for part in np.array_split(batch, 10):
            ds.distributions(part)

    if size == "tenfold":
        yield Pair(work, in_blocks, cores=_BOTH)
    else:
        ours, theirs = partial(ds.distributions, batch), partial(field.distributions, batch)
        yield Pair(work, ours, "plain compiled look-ups", theirs, close, _BOTH)
