"""Lets the inside of a long step notice that the run's `--time` is spent."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The step is abandoned. The driver keeps the state from before it."""


@contextmanager
def ending_at(deadline: float) -> Iterator[None]:
    """Within this block, time is up at this reading of the monotonic clock."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """The time that is left, which may be infinite. Raises OutOfTime if there is none."""
    if (left := _deadline.get() - monotonic()) <= 0:
        raise OutOfTime
    return left
