"""How every kernel is compiled and cached."""

from collections.abc import Callable
from typing import Any, cast

import numba

from dicesearch.kernels import waiting
from dicesearch.kernels.callees import compile_callee
from dicesearch.kernels.disk_cache import KernelCache

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and keep the result on disk. The GIL is released while it runs."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function, getattr(compiled, "_cache", None))
    return cast(Function, compiled)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call, and that allocates nothing and returns no array.

    Without a wrapper for Python and without reference counts, it compiles and runs faster.
    """
    return cast(Function, compile_callee(function, **_OPTIONS))


def expanded[Function: Callable[..., Any]](function: Function) -> Function:
    """An `inner` function that is the heart of a loop, and so must not cost a call."""
    return cast(Function, compile_callee(function, forceinline=True, **_OPTIONS))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel, compiled as if written in place. A call would be compiled twice."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


waiting.announce_compiling()
