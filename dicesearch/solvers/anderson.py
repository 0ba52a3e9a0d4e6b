"""Anderson acceleration of the fixed-point iteration guess -> pass(guess).

The next guess is the combination of the latest results whose residuals pass(guess) - guess have the
least squared norm. Iteration stops when the largest residual is below tolerance / 20 or below
1e-14 * max(1, |value|), when it has not fallen for 35 passes, or after 400.
"""

from typing import NamedTuple, TypedDict

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.runner.blas import one_blas_thread

_MIN_TOLERANCE = 1e-14
_TOLERANCE_DIVISOR = 20
_MAX_PASSES = 400
_MAX_STAGNANT_PASSES = 35
_PLAIN_PASSES = range(10, 20)
"""Anderson's method can stagnate where the optimal policy changes. These stagnant passes are plain
value iteration, after which it restarts."""
_HISTORY_BYTES = 2**20
"""A guess is made from the latest 12 passes, or from up to 60 if they fit in this."""


class AndersonHistory(TypedDict):
    """The latest guesses, the residual of each but the last, and every pass's largest residual."""

    guesses: list[Floats]
    residuals: list[Floats]
    residual_norms: list[float]


class AndersonStep(NamedTuple):
    """The last guess of `history` is the next one to try, or the result if `is_finished`."""

    history: AndersonHistory
    is_finished: bool


def start_history(guess: Floats) -> AndersonHistory:
    """Return the history before the first pass."""
    return {"guesses": [guess], "residuals": [], "residual_norms": []}


def advance_history(
    history: AndersonHistory, result: Floats, tolerance: float, are_probabilities: bool
) -> AndersonStep:
    """Return the history after a pass has mapped its last guess to `result`."""
    residual = result - history["guesses"][-1]
    norms = [*history["residual_norms"], float(np.abs(residual).max(initial=0))]
    restarted: AndersonHistory = {"guesses": [result], "residuals": [], "residual_norms": norms}
    scale = np.abs(result).max(initial=1)
    stagnant_count = len(norms) - int(np.argmin(norms))
    has_converged = norms[-1] <= max(_MIN_TOLERANCE * scale, tolerance / _TOLERANCE_DIVISOR)
    if has_converged or stagnant_count > _MAX_STAGNANT_PASSES or len(norms) >= _MAX_PASSES:
        return AndersonStep(restarted, True)
    if stagnant_count in _PLAIN_PASSES:
        return AndersonStep(restarted, False)

    length = min(result.size + 1, 60, max(12, _HISTORY_BYTES // result.nbytes))
    guesses = history["guesses"][-length:]
    residuals = [*history["residuals"], residual][-length:]
    guess_changes = np.diff(guesses, axis=0)
    residual_changes = np.diff(residuals, axis=0)
    with one_blas_thread():
        weights = np.linalg.lstsq(residual_changes.T, residual, rcond=1e-13)[0]
        guess = result - weights @ (guess_changes + residual_changes)
    if np.sum((guess - guesses[-1]) * residual) < 0:
        guess = result  # The extrapolation points away from the fixed point.
    if are_probabilities:
        guess = guess.clip(0, 1)
    history = {"guesses": [*guesses, guess], "residuals": residuals, "residual_norms": norms}
    return AndersonStep(history, False)
