"""Where an entry runs: in a process of its own if it is a file, and here if it is a function."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any, Self

from dicesearch import limits
from dicesearch.child.process import Child, find_dumped_line
from dicesearch.errors import InputError
from dicesearch.reading.entry_host import faults, serving
from dicesearch.reading.entry_host.parameters import code_of
from dicesearch.reading.entry_host.session import Session
from dicesearch.textfiles import read_text

_SILENT_SECONDS = serving.LOAD_SECONDS + 2
"""The process reports a hang by itself, unless it is in another file and holds the GIL."""


class EntryError(InputError):
    """An entry misbehaved. A tournament disqualifies it for this `reason`, and goes on."""

    def __init__(self, name: str, reason: str, line: int | None = None) -> None:
        self.name, self.line = name, line
        self.reason = f"line {line}: {reason}" if line else reason
        super().__init__(f"The entry {name} failed: {self.reason}.")


def source_in(name: str, path: Path) -> str:
    """Return the text of an entry's file."""
    try:
        return read_text(path, limits.TEXT_BYTES)
    except InputError as error:
        raise EntryError(name, str(error).removesuffix(".")) from None


class Host(ABC):
    """Calls the methods of an entry's `Session`. `noun` is what this game calls a situation."""

    def __init__(self, name: str, noun: str) -> None:
        self.name, self.noun = name, noun

    @abstractmethod
    def call(self, method: str, *arguments: Any) -> Any:
        """Return the session's answer, or raise an EntryError."""

    def allow(self, seconds: float) -> None:  # noqa: B027  (a function here cannot be stopped)
        """Give the entry so long for all its answers from now on."""

    def close(self) -> None:  # noqa: B027
        """Let the entry go."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def error(self, fault: str, line: int | None = None, at: Any = None) -> EntryError:
        """Return the error for a fault, `at` the place that `Session.place` gave."""
        place = ""
        if at and at["facts"] == ["situation", "total"]:
            place = f"at ({self.noun}, total) = ({', '.join(at['values'])}) "
        elif at:
            told = zip(at["facts"], at["names"], at["values"], strict=True)
            facts = [f"{name}={value:.60}" for fact, name, value in told if fact != "options"]
            place = f"with {', '.join(facts)} " * bool(facts)
        return EntryError(self.name, f"{place}it {fault}", line)


class Here(Host):
    """A function in this process, as in a notebook. Nothing guards against its hanging."""

    def __init__(self, name: str, noun: str, play: Callable[..., Any]) -> None:
        super().__init__(name, noun)
        file = getattr(code_of(play), "co_filename", "")
        functions = {"play": play} | {
            each: getattr(play, each, None) for each in ("choose", "take_over")
        }
        self._session = Session(file, {"choose": play} if name == "choose" else functions)

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self._session, method)(*arguments)
        except Exception as error:
            fault = faults.as_fault(error, self._session.file)
            cause = None if isinstance(error, faults.Fault) else error
            raise self.error(
                str(fault), fault.line or self._session.line, self._session.place()
            ) from cause


class Process(Host):
    """A file, in a new process. It ends when this is closed or forgotten, or the entry fails."""

    def __init__(self, name: str, noun: str, path: Path, source: str) -> None:
        super().__init__(name, noun)
        self._file = str(path.resolve())
        self._child = Child(serving.__name__, self._file)
        self.allow(math.inf)
        self.call("read", source)

    def allow(self, seconds: float) -> None:
        self._seconds, self._deadline = seconds, monotonic() + seconds

    def close(self) -> None:
        self._child.close()

    @property
    def is_open(self) -> bool:
        """Whether it still runs."""
        return self._child.close.alive

    def call(self, method: str, *arguments: Any) -> Any:
        self._child.send(method, *arguments)
        message: dict[str, Any] = {}
        while "answer" not in message:
            message = self._next(message)
            if "fault" in message:
                self.close()
                raise self.error(**message)
        return message["answer"]

    def _next(self, last: dict[str, Any]) -> dict[str, Any]:
        at = last.get("at")
        if monotonic() > self._deadline:
            return {"fault": f"ran out of time: {self._seconds} s for all its answers", "at": at}
        try:
            message = self._child.receive(_SILENT_SECONDS)
        except TimeoutError:
            return {"fault": f"hangs: no answer in {_SILENT_SECONDS} s", "at": at}
        if message and "dump" in message:
            if line_number := find_dumped_line(message, self._file):
                fault = f"hangs: no answer in {serving.LOAD_SECONDS} s"
                return {"fault": fault, "line": line_number, "at": at}
            return last
        return message or {"fault": "ended its process", "at": at if last.get("sure") else None}
