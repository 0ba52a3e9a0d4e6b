"""Holds BLAS to one thread while we use it.

BLAS rounds differently on different numbers of threads, and our results must not. In most builds
the setting is the whole process's, so the first of our threads to come in makes it, and the last to
leave puts it back. In others it is each thread's own.

threadpoolctl cannot limit Apple's Accelerate, so with it this does nothing, and results may differ
in their last bits unless VECLIB_MAXIMUM_THREADS=1 is set before the process starts.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limited: set[Any] = set()
_restoring = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use one thread inside the block."""
    global _users
    libraries = _libraries("scipy.linalg" in sys.modules)

    def limit() -> Any:
        return libraries.limit(limits=1, user_api="blas")

    with _lock:
        if libraries not in _limited:
            _aside(lambda: _restoring.callback(limit().restore_original_limits))
            _limited.add(libraries)
        _users += 1
    try:
        with limit():
            yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _aside(_restoring.close)
                _limited.clear()


def _aside(change: Callable[[], object]) -> None:
    """Make a change on a thread that ends at once.

    threadpoolctl ignores other threads for as long as the one that changed OpenBLAS lives.
    """
    thread = threading.Thread(target=change)
    thread.start()
    thread.join()


@cache
def _libraries(scipy_loaded: bool) -> Any:
    """Looking for the libraries is slow. SciPy brings one of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
