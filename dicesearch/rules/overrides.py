"""Runs a Python game's file with some of its `parameters` overridden."""

import dis
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from types import CodeType
from typing import Any

from dicesearch.child.channel import run_source

_MODULE_NAME = "dicesearch_game"
_MONITORING_TOOL_ID = 4
_MUTATING_OPCODES = {"STORE_NAME", "STORE_GLOBAL", "STORE_SUBSCR", "STORE_ATTR", "POP_TOP"}
"""These bind a global, assign an item, or end a call statement such as `parameters.update()`."""


class GameLoader:
    """Loads a game's source, and the local modules that it imports, afresh on each call.

    A file can bind or update `parameters` in any way, so no dict subclass or namespace hook sees
    every change. Instead the overrides are applied again after each instruction that may be one.
    """

    def __init__(self, source: str, path: str) -> None:
        self._source = source
        self._path = path
        self._preloaded_modules = set(sys.modules)
        self._aliases = {(_MODULE_NAME, "parameters")}
        """The module and the name of each global that is known to refer to `parameters`."""

    def load(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Run the source and return its globals."""
        if not overrides:
            return run_source(self._source, self._path, _MODULE_NAME)
        namespace = self._run_with_overrides(overrides)
        # The dict may have been read under another name before it was bound to `parameters`.
        if new_aliases := self._find_aliases(namespace.get("parameters")) - self._aliases:
            self._aliases |= new_aliases
            return self._run_with_overrides(overrides)
        return namespace

    def _run_with_overrides(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        for module_name in self._list_local_modules():
            del sys.modules[module_name]
        with self._enforce_overrides(overrides):
            return run_source(self._source, self._path, _MODULE_NAME)

    def _find_aliases(self, parameters: object) -> set[tuple[str, str]]:
        return {
            (module_name, name)
            for module_name in self._list_local_modules()
            for name, value in getattr(sys.modules[module_name], "__dict__", {}).items()
            if value is parameters and isinstance(value, dict)
        }

    def _list_local_modules(self) -> list[str]:
        return [name for name in list(sys.modules) if self._is_local_module(name)]

    def _is_local_module(self, module_name: str) -> bool:
        """Return whether this is the game's module, or one imported from the game's directory."""
        package = module_name.partition(".")[0]
        if not package or package in self._preloaded_modules:
            return False
        path = Path(self._path).parent / package
        return package == _MODULE_NAME or path.is_dir() or Path(f"{path}.py").is_file()

    @contextmanager
    def _enforce_overrides(self, overrides: Mapping[str, Any]) -> Iterator[None]:
        monitoring = sys.monitoring
        watched_offsets: dict[CodeType, set[int]] = {}

        def watch_code(code: CodeType, offset: int) -> object:
            if self._is_local_module(str(sys._getframe(1).f_globals.get("__name__", ""))):
                watched_offsets[code] = {
                    following.offset
                    for instruction, following in pairwise(dis.get_instructions(code))
                    if instruction.opname in _MUTATING_OPCODES
                }
                monitoring.set_local_events(
                    _MONITORING_TOOL_ID, code, monitoring.events.INSTRUCTION
                )
            return monitoring.DISABLE

        def apply_overrides(code: CodeType, offset: int) -> object:
            if offset not in watched_offsets.get(code, ()):
                return monitoring.DISABLE
            for module_name, name in self._aliases:
                parameters = getattr(sys.modules.get(module_name), "__dict__", {}).get(name)
                if isinstance(parameters, dict):
                    for key in overrides.keys() & parameters.keys():
                        parameters[key] = overrides[key]
            return None

        events = monitoring.events
        monitoring.use_tool_id(_MONITORING_TOOL_ID, "dicesearch")
        monitoring.register_callback(_MONITORING_TOOL_ID, events.PY_START, watch_code)
        monitoring.register_callback(_MONITORING_TOOL_ID, events.INSTRUCTION, apply_overrides)
        monitoring.set_events(_MONITORING_TOOL_ID, events.PY_START)
        try:
            yield
        finally:
            monitoring.free_tool_id(_MONITORING_TOOL_ID)
