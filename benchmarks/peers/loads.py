"""Nothing but vector loads and maxima: the most that a sweep could do with its moves."""

import numba

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.simd import lane_sum, load, maximum

_LANES = 32


@numba.njit(cache=True)
def highest(table: Floats, count: int) -> float:
    """Loads `count` numbers, going round and round the table."""
    best = load(table, 0, _LANES)
    for _ in range(count // len(table)):
        for at in range(0, len(table), _LANES):
            best = maximum(load(table, at, _LANES), best)
    return lane_sum(best)
