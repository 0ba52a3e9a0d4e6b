"""Stop promptly on Ctrl-C or SIGTERM, even in the middle of a kernel or a compilation."""

import contextvars
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

SIGNAL_GRACE = 0.5
_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")]
"""The last is Ctrl-Break, on Windows."""


def in_background[Answer](work: Callable[[], Answer]) -> Future[Answer]:
    """Start some work on a thread that, unlike an executor's, does not hold up the exit."""
    answer: Future[Answer] = Future()

    def attempt() -> None:
        try:
            answer.set_result(work())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True).start()
    return answer


class Signals:
    """Takes note of Ctrl-C or SIGTERM in `caught`.

    The handler raises nothing, since an exception inside a kernel would be garbled.
    """

    def __init__(self) -> None:
        self.caught: int | None = None

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Catch the signals inside the block, and restore the old handlers after it."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = {n: signal.signal(n, self._note) for n in _STOPS}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _note(self, number: int, frame: object) -> None:
        self.caught = self.caught or number

    def wait_for[Answer](
        self, work: Callable[[], Answer], grace: float = SIGNAL_GRACE
    ) -> Answer | None:
        """Do the work on another thread; after a signal, give it `grace` seconds more."""
        answer = in_background(work)
        while self.caught is None and wait([answer], 0.05).not_done:
            pass
        if wait([answer], grace).not_done:
            return None
        # A signal to the process group may have killed the workers that this work needed.
        return None if self.caught and answer.exception() else answer.result()
