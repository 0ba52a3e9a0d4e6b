"""Fields of NOTONE cutoff vectors, by a plain compiled loop and by BLAS, on several cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peers.notone import CHANCE
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.threads import thread_count


def _on_all_cores(work: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, pieces))


@numba.njit(cache=True)
def _endings(top: int) -> Floats:
    """Returns [point - 2, cutoff, k]: the chance of the point and of stopping k past the cutoff,
    or for k = 12 of a bust. No cutoff may be below its point."""
    table = np.zeros((11, top + 1, 13))
    for point in range(2, 13):
        mass, busted = np.zeros(top + 13), 0.0
        mass[point] = CHANCE[point]
        for cutoff in range(point, top + 1):
            table[point - 2, cutoff, :12] = mass[cutoff : cutoff + 12]
            table[point - 2, cutoff, 12] = busted
            busted += mass[cutoff] * CHANCE[point]
            for d in range(2, 13):
                mass[cutoff + d] += mass[cutoff] * CHANCE[d] * (d != point)
    return table


@numba.njit(cache=True, nogil=True)
def _fill(table: Floats, batch: Ints, out: Floats) -> None:
    for row in range(len(batch)):
        out[row] = 0.0
        for j in range(11):
            cutoff = np.uint64(batch[row, j])
            for k in range(12):
                out[row, cutoff + np.uint64(k)] += table[j, cutoff, k]
            out[row, 0] += table[j, cutoff, 12]


def distributions(batch: Ints) -> Floats:
    """Returns the chance of each [vector, score], as a sum of one looked-up ending a point."""
    top, size = int(batch.max()), 4096
    table, out = _endings(top), np.empty((len(batch), top + 12))
    _on_all_cores(
        lambda at: _fill(table, batch[at : at + size], out[at : at + size]),
        range(0, len(batch), size),
    )
    return out


def _factors(batch: Ints) -> tuple[Floats, Floats]:
    """Returns distributions and worths, without the scores that nobody makes."""
    chances = distributions(batch)
    chances = np.ascontiguousarray(chances[:, chances.any(axis=0)])
    return chances, np.cumsum(chances, axis=1) - chances / 2


def pairwise(rows: Ints, columns: Ints) -> Floats:
    """Returns each row's value against each column, by one matrix product."""
    chances, worths = _factors(np.vstack([rows, columns]))
    return chances[: len(rows)] @ worths[len(rows) :].T


def fill(rows: int, columns: int) -> Floats:
    """Writes a constant to a fresh matrix, which no way of computing one can beat."""
    out = np.empty((rows, columns))
    _on_all_cores(lambda part: part.fill(0.5), np.array_split(out, thread_count()))
    return out


def standings(batch: Ints) -> tuple[Floats, Ints]:
    """Returns mean values, from the mean worth, and wins, from blocks of one triangle."""
    (chances, worths), count, size = _factors(batch), len(batch), 512

    def band(start: int) -> Ints:
        wins = np.zeros(count, np.int32)
        for other in range(0, start + 1, size):
            values = chances[start : start + size] @ worths[other : other + size].T
            wins[start : start + size] += (values > 0.5 + 1e-12).sum(axis=1, dtype=np.int32)
            if other < start:
                wins[other : other + size] += (values < 0.5 - 1e-12).sum(axis=0, dtype=np.int32)
        return wins

    with threadpool_limits(1):
        wins = np.sum(_on_all_cores(band, range(0, count, size)), axis=0)
    return (chances @ worths.sum(axis=0) - 0.5) / (count - 1), wins
