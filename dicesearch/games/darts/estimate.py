"""Estimates a thrower's sigma from the scores of darts aimed at the bull."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dicesearch.errors import InputError
from dicesearch.games.darts import board
from dicesearch.games.darts.throw_files import read_scores, score_of
from dicesearch.games.darts.thrower import LEAST_SIGMA, MOST_SIGMA
from dicesearch.kernels.arrays import Floats

THROWS = 100_000
Throws = str | os.PathLike[str] | Iterable[int | str]

_CHI_SQUARE_95 = 3.841458820694124


@dataclass(frozen=True)
class Estimate:
    """The most likely sigma and its 95% likelihood-ratio interval, to 0.1 mm."""

    sigma: float
    low: float
    high: float
    throws: int


def estimate_sigma(throws: Throws) -> Estimate:
    """Estimate sigma from darts aimed at the bull, given as a list or as the path of a text file.

    Each dart is its score or its region, such as 57 or "T19". Misses count too, as 0 or "miss".
    """
    counts = _count(throws)
    if not counts.any():
        raise InputError("There are no throws. Give the scores of 50 or so darts.")
    sigmas = np.arange(10 * LEAST_SIGMA, 10 * MOST_SIGMA + 1) / 10
    likelihood = counts[counts > 0] @ log_chances(sigmas)[counts > 0]
    best = likelihood.argmax()
    if counts[50] == counts.sum():
        raise InputError("Every dart hit the bull, so sigma has no estimate. Throw some more.")
    if best == len(sigmas) - 1:
        raise InputError(f"So many darts missed the board that sigma is over {MOST_SIGMA:g} mm.")
    plausible = sigmas[2 * (likelihood[best] - likelihood) <= _CHI_SQUARE_95].tolist()
    return Estimate(float(sigmas[best]), plausible[0], plausible[-1], int(counts.sum()))


def log_chances(sigmas: Floats) -> Floats:
    """Return the logarithm of each score's chance for each sigma, as [score, sigma].

    It is exact: a dart lands beyond radius r with chance exp(-r^2 / 2 sigma^2).
    """
    rate = -0.5 / sigmas**2
    logs = np.full((board.POINTS.max() + 1, len(sigmas)), -np.inf)
    logs[0] = rate * board.RADII[-1] ** 2
    for bed in board.BEDS:
        share = -np.expm1(rate * (bed.outer**2 - bed.inner**2)) * bed.width / math.tau
        score = board.POINTS[bed.region]
        logs[score] = np.logaddexp(logs[score], rate * bed.inner**2 + np.log(share))
    return logs


def _count(throws: Throws) -> np.ndarray:
    """Return how many darts made each score."""
    if isinstance(throws, str | os.PathLike):
        darts = read_scores(os.fspath(throws))
    else:
        darts = map(score_of, throws)
    if len(scores := list(islice(darts, THROWS + 1))) > THROWS:
        raise InputError(f"There are over {THROWS:,} throws. Keep the latest.")
    return np.bincount(scores, minlength=board.POINTS.max() + 1)
