"""The parent's end: start a child, talk to it, and end it."""

import json
import os
import re
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

Message = dict[str, Any]
_DUMPED_PATH_LENGTH = 500


class Child:
    """A new process that calls `main(file)` of one of our modules, with more in its environment.

    It looks for modules where this process does, so it runs this very dicesearch. It ends when
    this is closed or forgotten.
    """

    def __init__(self, module: str, file: str, **environment: str) -> None:
        boot = (
            "import sys; file, *sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
            f"from {module} import main; main(file)"
        )
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-P", "-c", boot, file, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment},
        )
        self.close = weakref.finalize(self, _end, self._process)
        self._messages: SimpleQueue[Message | None] = SimpleQueue()
        pipes = self._process.stdout, self._messages
        threading.Thread(target=_read, args=pipes, daemon=True).start()

    def send(self, *request: Any) -> None:
        """Send some JSON values. If the child has ended, `receive` says so."""
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Message | None:
        """Return the next message, or None if the child has ended. Silence is a TimeoutError.

        Any bytes are the message's `data`. A line that is not JSON, as faulthandler writes them,
        comes as a `dump`.
        """
        try:
            return self._messages.get(timeout=seconds)
        except Empty:
            raise TimeoutError from None


def find_dumped_line(message: Message, file: str) -> int | None:
    """Return the line number, if `message` is faulthandler's dump of a frame in `file`.

    faulthandler truncates a long path, and escapes its non-ASCII characters.
    """
    path = file[:_DUMPED_PATH_LENGTH].encode("ascii", "backslashreplace").decode()
    match = re.search(rf'"{re.escape(path)}(?:\.\.\.)?", line (\d+)', message.get("dump", ""))
    return int(match[1]) if match else None


def _read(pipe: IO[bytes], messages: SimpleQueue[Message | None]) -> None:
    with pipe:
        for line in pipe:
            try:
                message = dict(json.loads(line))
            except ValueError, TypeError:
                message = {"dump": line.decode(errors="replace")}
            if "length" in message:
                message["data"] = pipe.read(message["length"])
                if len(message["data"]) < message["length"]:
                    break
            messages.put(message)
    messages.put(None)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        assert process.stdin
        process.stdin.close()
