"""Time two ways of doing the same work, turn about, and check that they agree."""

import gc
import re
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from dicesearch.kernels.threads import using_threads


@dataclass(frozen=True)
class Pair:
    """One piece of work, done our way and, if it has one, a peer's.

    `agree(ours, theirs)` raises if the answers differ. `cores` is the most threads that our side
    and theirs may use.
    """

    work: str
    ours: Callable[[], Any]
    peer: str = ""
    theirs: Callable[[], Any] | None = None
    agree: Callable[[Any, Any], None] | None = None
    cores: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Timing:
    """The median; the spread, as half the range over the median; and the memory added at peak."""

    seconds: float
    spread: float
    peak_bytes: float


def _memory(field: str) -> float:
    with suppress(OSError):
        if found := re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text()):
            return 1024.0 * int(found[1])
    return float("nan")


def _once(work: Callable[[], Any], cores: int) -> tuple[Any, float, float]:
    """Returns the answer, the seconds that it took, and the bytes that it added at its peak."""
    gc.collect()
    with using_threads(cores), threadpool_limits(cores):
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")  # Linux: start the peak afresh
        before, began = _memory("VmRSS"), time.perf_counter()
        answer = work()
        return answer, time.perf_counter() - began, _memory("VmHWM") - before


def measure(pair: Pair, repeats: int, budget: float) -> list[Timing]:
    """Times our side, and the peer's if there is one, after a first call that is checked.

    A side is repeated less, though at least twice, once it has spent `budget` seconds. A first call
    that takes over twice that stands alone.
    """
    sides = [side for side in zip((pair.ours, pair.theirs), pair.cores, strict=True) if side[0]]
    firsts = [_once(*side) for side in sides]
    if pair.theirs and pair.agree:
        pair.agree(*(answer for answer, *_ in firsts))
    samples = [[first[1:]] * (first[1] > 2 * budget) for first in firsts]
    alone = [bool(own) for own in samples]
    del firsts
    for _ in range(repeats):
        for side, own, done in zip(sides, samples, alone, strict=True):
            if not done and (len(own) < 2 or sum(seconds for seconds, _ in own) < budget):
                own.append(_once(*side)[1:])
    return [_summary(own) for own in samples]


def _summary(samples: list[tuple[float, float]]) -> Timing:
    seconds, peaks = zip(*samples, strict=True)
    median = statistics.median(seconds)
    return Timing(median, (max(seconds) - min(seconds)) / 2 / median, max(peaks))
