"""Run a kernel on several cores.

Kernels release the GIL, so plain threads do. Unlike numba's `prange` they cost no compile time,
survive a fork, and can be entered from several threads at once, as on a Dask worker.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import Any

_allowed: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """Return how many threads a kernel may use here: as `using_threads` says, or every core."""
    return _allowed.get() or _cores()


@cache
def _cores() -> int:
    """The cores that numba is told of, or else those that a container's limit lets us use."""
    from joblib import cpu_count
    from numba import config

    return int(config.NUMBA_NUM_THREADS if "NUMBA_NUM_THREADS" in os.environ else cpu_count())


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Limit kernels to this many threads inside the block. None means every core."""
    token = _allowed.set(count)
    try:
        yield
    finally:
        _allowed.reset(token)


def in_parallel(kernel: Callable[..., None], count: int, grain: int, *arguments: Any) -> None:
    """Call `kernel(start, stop, *arguments)` for each `grain` items of `range(count)`.

    The pieces do not depend on the number of threads, so neither does the result.
    """
    if 0 < count <= grain:
        kernel(0, count, *arguments)
        return
    starts = iter(range(0, count, grain))
    starts_lock = Lock()

    def get_next_start() -> int | None:
        with starts_lock:  # Without the GIL, an iterator can give two threads the same item.
            return next(starts, None)

    def work() -> None:
        while (start := get_next_start()) is not None:
            kernel(start, min(start + grain, count), *arguments)

    helpers = min(thread_count(), -(-count // grain)) - 1
    pending = [_pool(os.getpid()).submit(work) for _ in range(helpers)]
    work()
    for helper in pending:
        helper.result()


def map_in_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Return `[function(item) for item in items]`, for a function that mostly releases the GIL."""
    results: list[Any] = [None] * len(items)

    def compute_result(index: int, _: int) -> None:
        results[index] = function(items[index])

    in_parallel(compute_result, len(items), 1)
    return results


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits no threads."""
    return ThreadPoolExecutor(256, "dicesearch-kernel")
