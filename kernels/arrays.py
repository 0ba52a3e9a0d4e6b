"""Names for the arrays that kernels take, and allocation that suits vector loads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]

signed: Any = np.int64
"""A cast for kernels. numba compiles a callee once for each kind of integer that it is given."""


def aligned_zeros(shape: int | tuple[int, ...]) -> Floats:
    """Return zeros that start on a cache line: a vector that straddles two loads at half speed."""
    return _aligned(np.zeros, shape)


def aligned_empty(shape: int | tuple[int, ...]) -> Floats:
    """Return an array that starts on a cache line, without filling it."""
    return _aligned(np.empty, shape)


def _aligned(allocate: Callable[[int], Floats], shape: int | tuple[int, ...]) -> Floats:
    size = shape if isinstance(shape, int) else math.prod(shape)
    room = allocate(size + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + size].reshape(shape)


def round_up(number: int, multiple: int) -> int:
    """Return the least multiple of `multiple` that is at least `number`."""
    return -(-number // multiple) * multiple


def padded(array: NDArray[Any], length: int, axis: int = -1) -> NDArray[Any]:
    """Return the array with zeros added, if needed, to make one axis at least this long."""
    if array.shape[axis] >= length:
        return array
    shape = list(array.shape)
    shape[axis] = length
    longer = np.zeros(shape, array.dtype)
    longer[tuple(map(slice, array.shape))] = array
    return longer
