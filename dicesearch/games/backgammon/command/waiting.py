"""Tells a player at the terminal why the game has paused."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dicesearch.cli.output import notice

PATIENCE_SECONDS = 1.0


@contextmanager
def announcing_a_wait(doing: str) -> Iterator[None]:
    """Say what is being done, if the block takes long enough for the player to wonder."""
    message = f"{doing}. Please wait: the first game after installing is slow to start."
    timer = threading.Timer(PATIENCE_SECONDS, notice, [message])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
