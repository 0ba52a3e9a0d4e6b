"""Compiles a Python game file, in a child process.

It takes one request. It then says a few times each second how far it is, and at last sends either a
fault or the compiled game. For functions between turns, it first sends the file's rules, and is
told the scope.
"""

import faulthandler
import io
import json
import os
import threading
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from dicesearch.child.channel import Channel, line_in, running_frames
from dicesearch.errors import quoted
from dicesearch.rules.explorer import Explorer, TurnError, raised
from dicesearch.rules.lasting import Scope
from dicesearch.rules.literals import get_syntax_hint
from dicesearch.rules.overrides import GameLoader
from dicesearch.rules.python_game import (
    check_settings_used,
    compiled,
    explorer_of,
    probe_settings,
    require_parameters,
    require_unchanged,
)
from dicesearch.rules.written import WrittenTurn

Compiled = tuple[dict[str, Any], WrittenTurn]
"""The `rules` of a Python file, not yet checked, and its turn."""


def packed(rules: Mapping[str, Any], turn: WrittenTurn) -> bytes:
    """A compiled game as an archive of plain arrays, for the pipe and for the cache."""
    tree, archive = turn.to_tree(), io.BytesIO()
    arrays: Any = {
        name: tree.pop(name) for name in list(tree) if isinstance(tree[name], np.ndarray)
    }
    np.savez(archive, rest=np.frombuffer(json.dumps([rules, tree]).encode(), np.uint8), **arrays)
    return archive.getvalue()


def unpacked(data: bytes) -> Compiled:
    """The game that `packed` stored. Nothing in it is executed."""
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        rules, tree = json.loads(archive["rest"].tobytes())
        return rules, WrittenTurn.from_tree({**archive, **tree})


class _Compiler:
    def __init__(self, channel: Channel, path: str, patience: float) -> None:
        self.channel, self.path, self.patience = channel, path, patience
        self.explorer: Explorer | None = None
        self.scope: Scope | None = None
        self.load_count = 0

    def watch(self) -> None:
        """Report progress, and report a hang once there has been none for too long."""
        last, since = None, time.monotonic()
        while True:
            explorer = self.explorer
            # Code that never lets this thread run, such as 9**9**9, is located by faulthandler.
            faulthandler.dump_traceback_later(self.patience, file=self.channel.answers)
            if explorer and not explorer.asking:  # The file has answered everything.
                faulthandler.cancel_dump_traceback_later()
                since = time.monotonic()
            else:
                activity = explorer and (explorer.calls, explorer.size, explorer.asking)
                if (now := (self.load_count, activity)) != last:
                    last, since = now, time.monotonic()
            if time.monotonic() - since > self.patience:
                who, where = (explorer.asking, explorer.where) if explorer else ("Loading it", "")
                cause = f"{who} hangs: no answer in {self.patience:g} s{where}."
                self.channel.say(fault=cause, line=line_in(self.path, running_frames()))
            self.channel.say(size=explorer.size if explorer else (0, 0))
            time.sleep(0.2)

    def load(self, loader: GameLoader, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Run the file, and return the names that it defines."""
        self.explorer = None
        self.load_count += 1
        try:
            return loader.load(overrides)
        except BaseException as error:
            if isinstance(error, SyntaxError) and error.filename == self.path:
                hint = get_syntax_hint(error.text or "") or ""
                cause = f"This is not valid Python: {error.msg}. {hint}".rstrip()
                raise TurnError(cause, error.lineno) from None
            raise raised("Loading it", error, self.path) from None

    def explore(self, names: Mapping[str, Any]) -> Compiled:
        """Compile the game that these module globals define."""
        explorer, rules = explorer_of(names, self.path), _rules(names.get("rules", {}))

        def get_scope() -> Scope:
            if self.scope is None:
                self.channel.say(rules=rules)
                self.scope = Scope(*next(self.channel.requests()))
            return self.scope

        self.explorer = explorer
        return rules, compiled(names, explorer, get_scope)

    def compile(self, source: str, settings: Mapping[str, float]) -> bytes:
        loader = GameLoader(source, self.path)
        names = self.load(loader, settings)
        require_parameters(names.get("parameters"), settings)
        result = self.explore(names)
        require_unchanged(names.get("parameters"), settings)
        probe_results = probe_settings(
            settings, lambda overrides: self.explore(self.load(loader, overrides))
        )
        if warning := check_settings_used(settings, probe_results, result):
            self.channel.say(warning=warning)
        return packed(*result)


def _rules(rules: Any) -> dict[str, Any]:
    try:
        return dict(json.loads(json.dumps({**rules}, default=np.generic.item)))
    except TypeError, ValueError:
        raise TurnError(
            f'rules must be a dict of plain values, such as {{"goal": 100}}, not {quoted(rules)}.'
        ) from None


def main(file: str) -> None:
    """Take one game's source from the parent, compile it, and send back the arrays."""
    channel = Channel(file)
    source, settings, patience = next(channel.requests())
    compiler = _Compiler(channel, file, patience)
    threading.Thread(target=compiler.watch, daemon=True).start()
    try:
        channel.say(compiler.compile(source, settings))
    except TurnError as fault:
        channel.say(fault=str(fault), line=fault.line)
    except BaseException as error:
        other = raised("It", error, file, compiler.explorer.where if compiler.explorer else "")
        channel.say(fault=str(other), line=other.line)
    os._exit(0)
