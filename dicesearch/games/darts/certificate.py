"""A second check of a solved leg, before it is called converged.

It shares the hit chances and the table of positions with the search, and none of the code that
solves a leg or picks an aim. It recomputes the chosen aim at every position, and every aim at a
sample of positions and at the one asked about.
"""

import numpy as np

from dicesearch.games.darts.rules import Leg
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.blas import one_blas_thread

AUDITED_POSITIONS = 64
_AIMS_AT_ONCE = 4096


def residual(leg: Leg, chances: Floats, values: Floats, chosen: Ints, asked: int) -> float:
    """Return the most by which a value differs from one dart at its chosen aim, or at the best.

    The chosen aims are checked at every position. The search has tried every other aim everywhere;
    that is done again here at the position `asked` and at others spread evenly through the leg.
    """
    worth, needed = values[leg.after], values - leg.costs
    as_aimed = np.einsum("pr,pr->p", chances[chosen], worth)
    audited = np.append(np.linspace(1, len(values) - 1, AUDITED_POSITIONS).astype(int), asked)
    with one_blas_thread():
        pieces = np.split(chances, range(_AIMS_AT_ONCE, len(chances), _AIMS_AT_ONCE))
        least = np.min([(piece @ worth[audited].T).min(axis=0) for piece in pieces], axis=0)
    return float(np.max([abs(needed - as_aimed).max(), abs(needed[audited] - least).max()]))
