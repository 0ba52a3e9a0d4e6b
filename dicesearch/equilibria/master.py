"""The equilibrium of a game restricted to a pool, by an interior-point method.

Weights x are an equilibrium if no reply earns more than v, and those in use earn v: with slacks
s = v - payoff(x), that is x s = 0. Newton's method follows x s = mu toward it. The same equations
serve any number of players and any rule for ties, where a linear programme serves only two with
ties split. And stopping short of the boundary gives steadier opponents than a vertex would, so
the double oracle needs fewer replies.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgWarning, lu_factor, lu_solve

from dicesearch.kernels.arrays import Floats

_NEWTON_STEPS = 50
_CORRECTIONS = 3


class Point(NamedTuple):
    """The weights x, the slacks s and the level v. Weights and slacks are positive."""

    weights: Floats
    slack: Floats
    level: float

    @classmethod
    def near(cls, weights: Floats, earned: Floats, target: float, cold: bool = False) -> Point:
        """A start from weights that earn so much. `cold` says that they are no guide."""
        level = earned.max() + np.ptp(earned) + target if cold else weights @ earned + target
        least = np.maximum(target, 0.1 * target / len(weights) / weights)
        return cls(weights, np.maximum(level - earned, least), float(level))


def restricted_equilibrium(
    payoffs: Callable[[Floats], Floats],
    slopes: Callable[[Floats], Floats],
    point: Point,
    target: float,
) -> Point | None:
    """From a start, a point on which no reply gains much over `target`; None if none was found.

    `payoffs(x)[i]` is what reply i earns against x, and `slopes(x)` is its Jacobian.
    """
    earned = payoffs(point.weights)
    for _ in range(_NEWTON_STEPS):
        if not (step := _newton_step(point, earned, slopes(point.weights), target)):
            return None
        (point, reach), earned = step, payoffs(step[0].weights)
        if earned.max() - point.weights @ earned <= 1.5 * target and reach > 0.5:
            return point._replace(weights=point.weights / point.weights.sum())
    return None


def _newton_step(
    point: Point, earned: Floats, slopes: Floats, target: float
) -> tuple[Point, float] | None:
    """The next point, and what share of the whole step kept it positive; None if there is none.

    A step that is cut short is corrected, by Gondzio's method, so that it may go further. That
    reuses the factorisation, which is nearly all the cost.
    """
    (weights, slack, level), count = point, len(point.weights)
    system = np.empty((count + 1, count + 1))
    np.negative(slopes, out=system[:count, :count])
    system[count], system[:, count] = 1, 1
    np.einsum("ii->i", system)[:] += np.append(slack / weights, -1)
    with warnings.catch_warnings(action="ignore", category=LinAlgWarning):
        factors = lu_factor(system.T, overwrite_a=True, check_finite=False)

    def toward(products: Floats) -> tuple[float, Floats, Floats, float]:
        wanted = np.append(products / weights - level + earned, 1 - weights.sum())
        move = lu_solve(factors, wanted, trans=1, check_finite=False)
        if not np.isfinite(move).all():
            return 0.0, weights, slack, level
        shift, easing = move[:count], (products - slack * move[:count]) / weights - slack
        reach = 0.95 / max(0.95, (-shift / weights).max(), (-easing / slack).max())
        return reach, shift, easing, move[count]

    centre = max(target, 0.1 * float(weights @ slack)) / count
    products = np.full(count, centre)
    reach, shift, easing, rise = toward(products)
    for _ in range(_CORRECTIONS):
        if reach in (0, 1):
            break
        further = min(1, 1.5 * reach + 0.3)
        there = (weights + further * shift) * (slack + further * easing)
        products = products + np.maximum(there.clip(centre / 10, 10 * centre) - there, -10 * centre)
        if (corrected := toward(products))[0] <= 1.01 * reach:
            break
        reach, shift, easing, rise = corrected
    after = Point(weights + reach * shift, slack + reach * easing, float(level + reach * rise))
    return (after, reach) if reach else None
