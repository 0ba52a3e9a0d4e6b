"""Serves a `Session` in a child process, with a message for each request and answer."""

import builtins
import faulthandler
import os
import threading
import time
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from dicesearch.child.channel import Channel, line_in, running_frames
from dicesearch.reading.entry_host import faults
from dicesearch.reading.entry_host.faults import Fault
from dicesearch.reading.entry_host.session import Session

LOAD_SECONDS, CALL_SECONDS = 10, 3
_BEAT_SECONDS = 0.25
_ANNOUNCED = 1_000


class Server:
    """Passes the parent's requests to the session of the entry in this file."""

    def __init__(self, file: str) -> None:
        self.session, self._channel = Session(file), Channel(file)
        self._busy, self._questions = False, 0
        self.session.on_question = self._announce
        builtins.input = _no_input

    def serve(self) -> None:
        """Answer requests until there are no more, or the entry is at fault."""
        threading.Thread(target=self._watch, daemon=True).start()
        for method, *arguments in self._channel.requests():
            self._busy = True
            try:
                answer = self._answer(method, arguments)
            except BaseException as error:
                self._fail(faults.as_fault(error, self.session.file))
            self._busy = False
            self._channel.say(answer=answer)
        os._exit(0)  # The entry may have left threads running.

    def _answer(self, method: str, arguments: list[Any]) -> Any:
        """An entry that loads a file from its own folder is given that as its working folder."""
        folder = Path(self.session.file).parent
        try:
            return getattr(self.session, method)(*arguments)
        except FileNotFoundError as error:
            if method != "load" or not (folder / str(error.filename)).exists():
                raise
        os.chdir(folder)
        return self.session.load(*arguments)

    def _announce(self) -> None:
        """Tell of the first questions beforehand, so that a crash can be traced to one."""
        self._questions += 1
        if self._questions <= _ANNOUNCED:
            self._channel.say(at=self.session.place(), sure=self._questions < _ANNOUNCED)

    def _fail(self, fault: Fault) -> NoReturn:
        self._channel.say(
            fault=str(fault), line=fault.line or self.session.line, at=self.session.place()
        )
        os._exit(0)

    def _watch(self) -> None:
        """Give signs of life, and end the process if one call of the entry goes on too long."""
        call: FrameType | None = None
        since, file = time.monotonic(), self.session.file
        while True:
            # faulthandler locates code that never releases the GIL, such as 9**9**9.
            faulthandler.dump_traceback_later(LOAD_SECONDS, file=self._channel.answers)
            time.sleep(_BEAT_SECONDS)
            if self._busy:
                self._channel.say(at=self.session.place())
            frames = running_frames()
            now = next((frame for frame, _ in frames if frame.f_code.co_filename == file), None)
            if now is None or now is not call:
                call, since = now, time.monotonic()
                continue
            patience = LOAD_SECONDS if now.f_code.co_name == "<module>" else CALL_SECONDS
            if time.monotonic() - since > patience:
                text = f"hangs: no answer in {patience} s. It decides one throw, and needs no loop"
                self._fail(Fault(text, line_in(file, frames)))


def _no_input(*prompt: object) -> NoReturn:
    raise Fault(faults.WAITS)


def main(file: str) -> None:
    """Serve the entry in this file."""
    Server(file).serve()
