"""Shows how far a long call has come, when its caller gave no `progress` of its own.

In a notebook the bar is plain HTML that is updated in place, so it needs no widgets. The command
line puts its own bar here. Anywhere else nothing is shown.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from html import escape
from time import monotonic

Progress = Callable[[str, int, int | None, dict[str, float]], None]
"""Called with the unit, how many are done, how many there will be, and the gauges."""
Bar = Callable[[], AbstractContextManager[Progress | None]]
"""Opens a bar and gives the function that moves it, or None if there is nowhere to show one."""

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.2
_GAUGES = {
    "exploitability": "best reply gains",
    "least_exploitability": "at best, a reply gains",
    "lower_bound": "proved floor",
}


def progress_text(unit: str, done: int, gauges: dict[str, float]) -> str:
    """Return the words that stand beside a bar."""
    figures = "".join(
        f"; {_GAUGES.get(name, name.replace('_', ' '))} {x:.4g}" for name, x in gauges.items()
    )
    return f"{done:,} {unit}{figures}"


@contextmanager
def _notebook_bar() -> Iterator[Progress | None]:
    ipython = sys.modules.get("IPython")  # If nobody has imported it, this is no notebook.
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        yield None
        return
    nothing = {"text/plain": "", "text/html": ""}
    shown = ipython.display.display(nothing, raw=True, display_id=True)

    def update(unit: str, done: int, total: int | None, gauges: dict[str, float]) -> None:
        text, share = progress_text(unit, done, gauges), f' value="{done}" max="{total}"'
        bar = f"<progress{share * bool(total)}></progress> {escape(text)}"
        shown.update({"text/plain": text, "text/html": bar}, raw=True)

    try:
        yield update
    finally:
        shown.update(nothing, raw=True)


BAR: ContextVar[Bar | None] = ContextVar("bar", default=_notebook_bar)
"""The kind of bar to show. It is None inside a call that has one already."""


@contextmanager
def watched(own: Progress | None = None) -> Iterator[Progress]:
    """Yield the function to tell of progress: `own`, or one that shows a bar after a second."""
    bar = BAR.get() if threading.current_thread() is threading.main_thread() else None
    due, opened = monotonic() + _QUIET_SECONDS, list[Progress | None]()
    lock = threading.Lock()

    def tell(unit: str, done: int, total: int | None, gauges: dict[str, float]) -> None:
        nonlocal due
        with lock:  # Worker threads report progress too.
            if bar is None or monotonic() < due:
                return
            if not opened:
                opened.append(stack.enter_context(bar()))
            if update := opened[0]:
                update(unit, done, total, gauges)
            due = monotonic() + _REFRESH_SECONDS

    with ExitStack() as stack:
        stack.callback(BAR.reset, BAR.set(None))
        yield own or tell
