"""A bundle gives a kernel just the arrays and numbers that Python sees in it."""

import copy
from dataclasses import dataclass

import numba
import numpy as np

from dicesearch.kernels.bundles import Bundle


@dataclass(frozen=True, eq=False)
class Inner(Bundle):
    table: np.ndarray
    factor: float


@dataclass(frozen=True, eq=False)
class Outer(Bundle):
    row: int
    inner: Inner
    found: np.ndarray


def fill(outer):
    for column in range(outer.inner.table.shape[1]):
        outer.found[column] = outer.inner.table[outer.row, column] * outer.inner.factor


def test_a_kernel_does_what_python_does_and_a_copy_has_arrays_of_its_own():
    plain = Outer(-1, Inner(np.arange(6, dtype=np.int16).reshape(2, 3), -0.5), np.zeros(3))
    kernel, first = numba.njit(fill), copy.deepcopy(plain)
    fill(plain)
    kernel(first)
    second = copy.deepcopy(first)
    second.inner.table[:] = 0
    kernel(second)
    assert first.found.tolist() == plain.found.tolist() == [-1.5, -2, -2.5]
    assert not second.found.any()
