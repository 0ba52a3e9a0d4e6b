"""The child's end: run the user's file, take requests, and answer."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from traceback import walk_stack
from types import FrameType, ModuleType
from typing import Any

Frames = Iterable[tuple[FrameType, int]]
"""Frames with their lines, the outermost first."""


class Channel:
    """Keeps the two pipes to itself: what the user's file prints is no answer, and it reads
    nothing. That file may import the modules beside it."""

    def __init__(self, file: str) -> None:
        self._requests, self.answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        sys.path.insert(0, str(Path(file).parent))

    def requests(self) -> Iterator[list[Any]]:
        """Yield what the parent sends, until it has gone."""
        return map(json.loads, self._requests)

    def say(self, data: bytes = b"", **message: Any) -> None:
        """Send a message, and any bytes after it. Any thread may."""
        line = json.dumps(message | ({"length": len(data)} if data else {})).encode()
        try:
            with self._lock:
                self.answers.write(line + b"\n" + data)
                self.answers.flush()
        except OSError:  # The parent has gone.
            os._exit(1)


def run_source(source: str, file: str, name: str) -> dict[str, Any]:
    """Run a file's source as a module of this name, and return the names that it defines."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return vars(module)


def running_frames() -> Frames:
    """Return what the main thread is doing now, for a thread that watches it."""
    return list(walk_stack(sys._current_frames()[threading.main_thread().ident or 0]))[::-1]


def line_in(file: str, frames: Frames) -> int | None:
    """Return the line of the innermost frame that runs this file."""
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return lines[-1] if lines else None


def last_line(function: Callable[..., Any], arguments: Iterable[Any], file: str) -> int | None:
    """Call a function again, and return the last line of this file that it runs."""
    last, tracing = None, sys.gettrace()

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal last
        if event == "line" and frame.f_code.co_filename == file:
            last = frame.f_lineno
        return trace

    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(tracing)
    return last
