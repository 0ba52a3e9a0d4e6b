"""Runs independent tasks through joblib: on threads, on processes, or on a Dask cluster."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from dicesearch.errors import InputError, SolverError, quoted
from dicesearch.kernels.threads import thread_count, using_threads
from dicesearch.runner.signals import in_background

_CONNECT_SECONDS = 5
_TASK_SECONDS = 120
_TRIES = 3


class Workers:
    """Where tasks run. A task is a pure function, so a lost one is simply run again."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.jobs, self._scheduler = jobs, scheduler
        self._client: Any = None

    def connect(self) -> None:
        """Connect to the Dask scheduler, if one was named, and wait until it has a worker."""
        if self._scheduler is None:
            return
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--scheduler needs Dask. In the dicesearch folder: pip install ".[cluster]"'
            ) from None
        try:
            self._client = Client(self._scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {quoted(self._scheduler)}. Start one with "
                "`dask scheduler`, or leave out --scheduler to run here."
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            self.close()
            raise InputError(
                f"The Dask scheduler has no workers. Start one: dask worker {self._scheduler}"
            ) from None

    def close(self) -> None:
        """Leave the Dask scheduler, without waiting long for one that is gone."""
        if self._client is not None:
            client, self._client = self._client, None
            wait([in_background(client.close)], _CONNECT_SECONDS)

    @property
    def count(self) -> int:
        """How many tasks can run at once."""
        if self._client is not None:
            return max(1, sum(self._client.nthreads().values()))
        return self.jobs or thread_count()

    def map[Answer](
        self, task: Callable[..., Answer], calls: Iterable[tuple], *, processes: bool = False
    ) -> list[Answer]:
        """Return `[task(*call) for call in calls]`. Use `processes` if tasks are mostly Python."""
        calls = iter(calls)
        first = list(islice(calls, 2))
        calls = chain(first, calls)
        if self._client is None and (len(first) <= 1 or self.count == 1):
            return [task(*call) for call in calls]
        from joblib import Parallel, delayed, parallel_config

        # Loose arrays would be scattered to Dask workers, and die with them; a tuple is sent anew.
        lazily = (delayed(_on_one_thread)(task, call) for call in calls)
        if self._client is None and not processes:
            return list(Parallel(self.count, backend="threading")(lazily))
        tasks = list(lazily)
        if self._client is not None:
            return self._on_cluster(tasks)
        for _ in range(_TRIES):
            try:
                with parallel_config("loky", initializer=_serve, initargs=(os.getpid(),)):
                    return list(Parallel(self.count, max_nbytes=None)(tasks))
            except BrokenExecutor:
                logging.getLogger(__name__).info("A worker died; running its tasks again.")
        raise SolverError("Workers keep dying, perhaps for lack of memory. Try fewer --jobs.")

    def _on_cluster(self, tasks: list[Any]) -> list[Any]:
        from joblib import Parallel, parallel_config

        def run() -> list[Any]:
            with parallel_config("dask", client=client):
                return list(Parallel(-1, batch_size=1, timeout=_TASK_SECONDS)(tasks))

        client = self._client
        answers = in_background(run)
        # joblib would wait out its whole timeout for a scheduler that is gone.
        while wait([answers], 0.1).not_done and client.status not in ("closing", "closed"):
            pass
        if answers.done() and isinstance(answers.exception(), InputError | SolverError | None):
            return answers.result()
        cause = repr(answers.exception()) if answers.done() else "the scheduler is gone"
        raise SolverError(f"The Dask cluster failed: {cause}. Check it, or resume without it.")


def _on_one_thread[Answer](task: Callable[..., Answer], arguments: tuple) -> Answer:
    with using_threads(1):
        return task(*arguments)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if sys.platform == "win32":  # There an orphan keeps its parent's number.
            import psutil

            with suppress(psutil.NoSuchProcess):
                psutil.Process(parent).wait()
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
