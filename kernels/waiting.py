"""Says how long the wait for the compiler will be."""

import logging
import timeit
from functools import cache
from time import monotonic
from typing import Any

from numba.core import event

_SECONDS_A_KERNEL, _SECONDS_A_BYTE = 0.04, 2.1e-4
"""For each function that is compiled, and for its bytecode, where the probe takes a millisecond."""
_PROBE = "dict(zip(range(99), range(99)))"
_UNANNOUNCED_SECONDS = 1.5
_promised: float | None = None


def seconds_for(kernel: Any) -> float:
    """Return about how long a kernel takes to compile here, with all that it calls."""
    sizes, waiting = {}, [kernel]
    while waiting:
        function = waiting.pop().py_func
        sizes[function] = len(function.__code__.co_code)
        callees = map(function.__globals__.get, function.__code__.co_names)
        waiting += [each for each in callees if getattr(each, "py_func", function) not in sizes]
    return _slowness() * (_SECONDS_A_KERNEL * len(sizes) + _SECONDS_A_BYTE * sum(sizes.values()))


@cache
def _slowness() -> float:
    return 1000 * min(timeit.repeat(_PROBE, number=200, repeat=5))


def announce(seconds: float) -> None:
    """Tell of a wait from now on, unless the last notice covers nearly all of it."""
    global _promised
    if (
        _promised is None
        or monotonic() + seconds > max(_promised, monotonic()) + _UNANNOUNCED_SECONDS
    ):
        what = "kernels on first use" if _promised is None else "more"
        logging.getLogger(__name__).info(f"Compiling {what}: about {max(1, round(seconds))} s.")
        _promised = monotonic() + seconds


class _Announcer(event.Listener):
    depth = 0

    def on_start(self, compiling: Any) -> None:
        kernel, self.depth = compiling.data["dispatcher"], self.depth + 1
        # This listener sees the whole process's functions, whose __module__ may be None.
        if self.depth == 1 and str(kernel.py_func.__module__).startswith(f"{__package__}."):
            announce(seconds_for(kernel))

    def on_end(self, compiling: Any) -> None:
        self.depth -= 1


def announce_compiling() -> None:
    """From now on, give notice when one of our kernels is compiled."""
    event.register("numba:compile", _Announcer())
