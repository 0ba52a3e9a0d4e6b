"""Choosing aims: among a few by the Bellman solver, and among all by one matrix product."""

import numpy as np
from threadpoolctl import threadpool_limits

from dicesearch import bellman
from dicesearch.bellman.model import offsets
from dicesearch.games.darts.rules import FINISHED, Leg
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.threads import in_parallel

_POSITIONS_A_BLOCK, _AIMS_A_BLOCK = 128, 1024  # a block's products fit the second-level cache


def solve_among(
    leg: Leg, chances: Floats, shortlist: Ints, method: str, decompose: bool
) -> tuple[bellman.Solution, Ints]:
    """Solve the leg when position p may aim only at `shortlist[p]`.

    Returns the solution, and the aim that it chooses at each position.
    """
    shortlist = np.sort(shortlist, axis=1)
    distinct = np.diff(shortlist, axis=1, prepend=-1) > 0
    distinct[FINISHED] = False
    positions, aims = np.nonzero(distinct)[0], shortlist[distinct]
    first_action = offsets(distinct.sum(axis=1))
    problem = bellman.Problem(
        first_action,
        np.arange(len(aims) + 1) * chances.shape[1],
        leg.after[positions].ravel(),
        chances[aims].ravel(),
        rewards=leg.costs[positions],
        maximise=False,
    )
    solution = bellman.solve(problem, method, decompose=decompose)
    return solution, aims[first_action[:-1] + np.maximum(solution.policy, 0)]


def best_aims(chances: Floats, worth: Floats) -> tuple[Ints, Floats]:
    """Return each position's aim of least expected worth, and that least.

    `chances` is [aim, region]. `worth` is [position, region]: what is still needed after a dart
    lands there.
    """
    aims, least = np.zeros(len(worth), np.int64), np.full(len(worth), np.inf)

    def search(start: int, stop: int) -> None:
        rows = np.arange(stop - start)
        for first in range(0, len(chances), _AIMS_A_BLOCK):
            expected = worth[start:stop] @ chances[first : first + _AIMS_A_BLOCK].T
            best = expected.argmin(axis=1)
            better = expected[rows, best] < least[start:stop]
            aims[start:stop][better] = first + best[better]
            least[start:stop][better] = expected[rows, best][better]

    with threadpool_limits(1, "blas"):  # its own threads could change the order of a sum
        in_parallel(search, len(worth), _POSITIONS_A_BLOCK)
    return aims, least
