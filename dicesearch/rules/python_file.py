"""Compile a Python game file in a child process, and cache the built-in games' arrays on disk."""

import hashlib
import logging
import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from dicesearch import limits
from dicesearch.child.process import Child, find_dumped_line
from dicesearch.disk import kept_whole, user_cache
from dicesearch.rules import python_host
from dicesearch.rules.explorer import Progress, TurnError
from dicesearch.rules.lasting import Scope
from dicesearch.rules.python_host import Compiled, packed, unpacked
from dicesearch.rules.values import scope_of, settings_of
from dicesearch.version import VERSION

_START_SECONDS = 20
"""Allowed on top of the limit for an answer, so that a busy machine is not taken for a hang."""
_COMPILER = (
    *("dice", "labels", "situations", "own_words", "written", "explorer", "python_host"),
    *("python_game", "lasting", "lasting_explorer", "reach", "overrides"),
)
ScopeFor = Callable[[dict[str, Any]], Scope]
"""Gives the scope of the game, from the rules that its file states."""


def compile_file(
    path: Path, source: str, name: str, settings: str | None, scope_for: ScopeFor
) -> Compiled:
    """Run the file's source, and return its rules and its turn. A fault raises TurnError.

    The `settings` change its parameters, as `Game.set` has them.
    """
    file = os.path.abspath(path)
    # With a fixed seed, sets have the same order on every run.
    with closing(Child(python_host.__name__, file, PYTHONHASHSEED="0")) as child:
        child.send(source, settings_of(settings), limits.GAME_ANSWER_SECONDS)
        return unpacked(_answer(child, file, Progress(name), scope_for))


def _answer(child: Child, file: str, progress: Progress, scope_for: ScopeFor) -> bytes:
    deadline = time.monotonic() + limits.GAME_SECONDS
    hangs = f"It hangs: no answer in {limits.GAME_ANSWER_SECONDS:g} s."
    while time.monotonic() < deadline:
        try:
            message = child.receive(limits.GAME_ANSWER_SECONDS + _START_SECONDS)
        except TimeoutError:
            raise TurnError(hangs) from None
        if message is None:
            raise TurnError("It ended its process before the turn was compiled.")
        if "fault" in message:
            raise TurnError(message["fault"], message.get("line"))
        if "data" in message:
            return bytes(message["data"])
        if "rules" in message:
            child.send(*scope_for(message["rules"]))
        if "size" in message:
            progress.tell(*message["size"])
        if "warning" in message:
            logging.getLogger("dicesearch").warning("%s: %s", progress.what, message["warning"])
        if line_number := find_dumped_line(message, file):
            raise TurnError(hangs, line_number)
    raise TurnError(
        f"Compiling it takes longer than the limit of {limits.time_text(limits.GAME_SECONDS)}. "
        "Are the situations endless?"
    )


@cache
def compile_cached(
    path: Path, source: str, name: str, settings: str | None, scope: Scope | None = None
) -> Compiled:
    """As `compile_file`, for a built-in game: it imports nothing that could change its turn.

    With no `scope`, it has that of its own rules.
    """
    digest = hashlib.sha256(f"{VERSION}\n{settings}\n{scope}\n{source}".encode())
    for module in _COMPILER:
        with suppress(OSError):
            digest.update(Path(__file__).with_name(f"{module}.py").read_bytes())
    folders = filter(None, [path.parent / "__pycache__", user_cache("games")])
    places = [folder / f"{path.stem}-{digest.hexdigest()[:20]}.npz" for folder in folders]
    for place in places:
        with suppress(Exception):  # However a copy is damaged, the cure is to compile afresh.
            return unpacked(place.read_bytes())
    compiled = compile_file(path, source, name, settings, lambda rules: scope or scope_of(rules))
    any(kept_whole(place, packed(*compiled)) for place in places)
    return compiled
