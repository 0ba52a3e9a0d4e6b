"""State that threads share stays correct without the GIL. Sleeps force the interleavings."""

import time
from contextlib import contextmanager

from dicesearch.kernels import threads
from dicesearch.runner import progress


class NonAtomicIterator:
    """Reads its index and advances it in two steps, as a free-threaded range iterator does."""

    def __init__(self, items):
        self.items = items
        self.index = 0

    def __iter__(self):
        return self

    def __next__(self):
        index = self.index
        if index >= len(self.items):
            raise StopIteration
        time.sleep(0.002)
        self.index = index + 1
        return self.items[index]


def test_in_parallel_runs_each_chunk_once(monkeypatch):
    monkeypatch.setattr(threads, "iter", NonAtomicIterator, raising=False)
    chunks = []
    with threads.using_threads(4):
        threads.in_parallel(lambda start, stop: chunks.append((start, stop)), 39, 2)
    assert sorted(chunks) == [(start, min(start + 2, 39)) for start in range(0, 39, 2)]


def test_threads_open_one_progress_bar(monkeypatch):
    opened_bars = []

    @contextmanager
    def open_bar():
        time.sleep(0.05)
        opened_bars.append("bar")
        yield None

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    with progress.BAR.set(open_bar), progress.watched() as report, threads.using_threads(4):
        threads.in_parallel(lambda start, stop: report("games", stop, 4, {}), 4, 1)
    assert opened_bars == ["bar"]
