"""Many cutoff vectors at once, in one turn. A batch is an integer array [vector, point]."""

import math
from functools import lru_cache

import numpy as np

from dicesearch import limits
from dicesearch.kernels.arrays import Floats, Ints, aligned_zeros, round_up
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn import cutoffs as kernels
from dicesearch.kernels.turn.odds import POINT_LANES
from dicesearch.kernels.turn.points import horizon, sweep_forward
from dicesearch.turn.points.odds import PointOdds
from dicesearch.turn.stakes import Stakes


def passing(turn: PointOdds, top: int) -> Floats:
    """The chance of standing on each [total, point] when always rolling, up to at least `top`."""
    return _passing(turn, _rows(top))


def endings(turn: PointOdds, top: int) -> tuple[Floats, Floats]:
    """How each (point, cutoff) ends: stops[point, cutoff, score - cutoff], busts[point, cutoff]."""
    return _endings(turn, _rows(top))


def _rows(top: int) -> int:
    return max(512, 1 << int(top).bit_length())


@lru_cache(maxsize=4)
def _passing(turn: PointOdds, rows: int) -> Floats:
    roll, rolled, stopped = turn.tables(3, rows)
    roll[:] = 1
    sweep_forward(turn.odds, roll, rows, rolled, stopped, np.empty(len(roll)))
    return rolled


@lru_cache(maxsize=2)
def _endings(turn: PointOdds, rows: int) -> tuple[Floats, Floats]:
    shape = (len(turn.points), rows, round_up(turn.longest, POINT_LANES))
    limits.require_memory("A table of these cutoffs", 8 * math.prod(shape), "Use lower cutoffs.")
    stops, busts = aligned_zeros(shape), np.zeros(shape[:2])
    kernels.fill_endings(turn.odds, _passing(turn, rows), stops, busts)
    return stops, busts


def distributions(turn: PointOdds, batch: Ints) -> Floats:
    """The chance of each [vector, score]."""
    batch, top = np.ascontiguousarray(batch, np.int32), int(batch.max(initial=0))
    out = np.empty((len(batch), top + turn.longest))
    tables = endings(turn, top)
    in_parallel(kernels.fill_distributions, len(batch), 4096, turn.odds, *tables, batch, out)
    return out


def cutoff_gains(turn: PointOdds, stakes: Stakes, top: int) -> Floats:
    """What each [cutoff, point] adds to a bust's worth: a vector's value is a sum of these."""
    gains = turn.tables(1, top)[0]
    kernels.fill_gains(turn.odds, passing(turn, top), stakes.worth, stakes.bust, top, gains)
    return gains[: top + 1, : len(turn.points)]


def values(turn: PointOdds, batch: Ints, stakes: Stakes) -> Floats:
    """What each vector earns for these stakes."""
    gains = cutoff_gains(turn, stakes, int(batch.max(initial=0)))
    return stakes.bust + gains[batch, np.arange(len(turn.points))].sum(axis=1)


def best_cutoffs(turn: PointOdds, stakes: Stakes, shared: bool = False) -> Ints:
    """The best of all cutoff vectors: the lowest among those that only rounding tells apart.

    If `shared`, it is the best of those that have one cutoff for all points.
    """
    gains = cutoff_gains(turn, stakes, horizon(turn.odds, stakes.worth, stakes.bust))
    gains = gains.sum(axis=1, keepdims=True) if shared else gains
    as_good = gains >= gains.max(axis=0) - 2e-15 * np.abs(gains).max(axis=0)
    return np.maximum(as_good.argmax(axis=0), turn.points)
