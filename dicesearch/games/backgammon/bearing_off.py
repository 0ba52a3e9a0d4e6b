"""Solves the bear-off exactly, for every position with no opponent in the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.backgammon.bearoff import COLUMNS, POSITIONS, RANKS, fill_bearoff
from dicesearch.kernels.backgammon.board import CHECKERS


@dataclass(frozen=True)
class Bearoff:
    """How long a bear-off takes, when it is played for the lowest mean.

    `distribution[n]` is the chance of needing exactly n rolls.
    """

    checkers: tuple[int, ...]
    mean_rolls: float
    distribution: tuple[float, ...]


def bearoff(checkers: str | Sequence[int]) -> Bearoff:
    """Return the rolls needed to bear off these numbers of checkers from points 1 to 6."""
    counts = _read(checkers)
    means, chances = table()
    row = index(counts)
    return Bearoff(counts, float(means[row]), tuple(np.trim_zeros(chances[row], "b").tolist()))


@cache
def table() -> tuple[Floats, Floats]:
    """Return every position's mean number of rolls and its distribution, in rows by `index`."""
    means, chances = np.zeros(POSITIONS), np.zeros((POSITIONS, COLUMNS))
    fill_bearoff(means, chances)
    return means, chances


def index(counts: Sequence[int]) -> int:
    """Return the row of `table` for these numbers of checkers on points 1 to 6."""
    return sum(int(RANKS[point, sum(counts[point:])]) for point in range(6))


def _read(checkers: str | Sequence[int]) -> tuple[int, ...]:
    if isinstance(checkers, str):
        words = re.split(r"\s*[,;]\s*|\s+", checkers.strip().strip("[]()").strip())
        if not all(re.fullmatch(r"\d{1,9}", word, re.ASCII) for word in words):
            raise InputError(
                f"{quoted(checkers)} is not a list of checkers on points 1 to 6, like 2,2,2,3,3,3."
            )
        checkers = [int(word) for word in words]
    if len(checkers) != 6:
        raise InputError(f"Give the checkers on each of points 1 to 6, not {len(checkers)} counts.")
    counts = tuple(limits.require_whole("A point's checkers", n, 0, CHECKERS) for n in checkers)
    if sum(counts) > CHECKERS:
        raise InputError(f"A side has at most {CHECKERS} checkers, not {sum(counts)}.")
    return counts
