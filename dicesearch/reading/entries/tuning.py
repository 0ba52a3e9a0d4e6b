"""An entry's own numbers: the parameters that have whole numbers for defaults.

A file is tried with other numbers by writing them into its text, so what is measured is just what
is exported. A function is given them as arguments.
"""

import ast
import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.game import Game
from dicesearch.phrases import listed
from dicesearch.reading.entries.hosts import Here, Host, Process, source_in
from dicesearch.reading.entries.reading import Entry
from dicesearch.reading.entry_host.parameters import code_of, get_signature
from dicesearch.reading.headings import noun_for
from dicesearch.reading.parsing import entry_file
from dicesearch.runner.run import Tree
from dicesearch.strategies.base import Strategy

_HELPERS = "choose", "take_over"


class _Kept(Process):
    """A process that stays for the next numbers, unless the entry fails."""

    def __exit__(self, *error: object) -> None:
        pass


@dataclass(frozen=True, eq=False)
class Tunable:
    """The entry `function` in the `source` of a `file`; or else the function `play`."""

    game: Game
    name: str
    function: str = "play"
    file: Path | None = None
    source: str = ""
    play: Callable[..., Any] | None = None
    _hosts: threading.local = field(default_factory=threading.local, repr=False)

    @classmethod
    def of(cls, spec: Any, game: Game) -> Tunable | None:
        """Return the entry that names a strategy, if it is one."""
        if callable(spec):
            return cls(game, getattr(spec, "__name__", "play"), play=spec)
        if not (
            named := isinstance(spec, str | os.PathLike) and entry_file(os.fspath(spec).strip())
        ):
            return None
        return cls(
            game, os.fspath(spec).strip(), named[1], named[0], source_in(str(spec), named[0])
        )

    @classmethod
    def stored(cls, tree: Tree, game: Game, given: Any = None) -> Tunable:
        """Return the entry of a run, which may be `given`. One that has changed is refused."""
        if tree["file"] is not None:
            return cls(game, tree["name"], tree["function"], *stored_file(tree, given))
        if not callable(given):
            raise InputError(
                f"This climb is on the function {tree['name']}, which a run cannot hold. From "
                f"Python, call dicesearch.resume(run, entry={tree['name']})."
            )
        if (found := cls(game, tree["name"], play=given)).to_tree()["digest"] != tree["digest"]:
            raise InputError(f"The function {tree['name']} has changed since this climb began.")
        return found

    def __reduce__(self) -> tuple:
        return Tunable, (self.game, self.name, self.function, self.file, self.source, self.play)

    def to_tree(self) -> Tree:
        """Return what tells it from any other entry. That holds none of its code."""
        text = self.source
        if self.play:
            functions = filter(
                callable, (self.play, *(getattr(self.play, n, None) for n in _HELPERS))
            )
            text = repr([(_spelled(code_of(each)), _format_signature(each)) for each in functions])
        file = self.file and str(self.file)
        return {"name": self.name, "function": self.function, "file": file, "digest": _digest(text)}

    def _entry(self, numbers: Mapping[str, int], confirmed: bool) -> Entry:
        noun, file = noun_for(self.game.turn), self.file
        if self.play or not file:
            play = _given(self.play, numbers)
            return Entry(self.game, lambda: Here(self.name, noun, play), "play", confirmed)
        source = with_defaults(self.source, self.function, numbers) if numbers else self.source

        def kept() -> Host:
            if (host := getattr(self._hosts, "host", None)) and host.is_open:
                host.allow(float("inf"))
                host.call("read", source)
            else:
                self._hosts.host = _Kept(self.name, noun, file, source)
            return self._hosts.host

        fresh = partial(Process, self.name, noun, file, source)
        return Entry(self.game, fresh if confirmed else kept, self.function, confirmed)

    @cached_property
    def defaults(self) -> dict[str, int]:
        """Its numbers, by name."""
        host, found = self._entry({}, True).loaded()
        host.close()
        numbers = dict(found["numbers"])
        for name, number in found["numbers"]:
            if numbers[name] != number:
                raise InputError(
                    f"In {self.name}, two functions give {name} different defaults. Rename one."
                )
        written = (
            numbers if self.play else {name for name, _ in _defaults(self.source, self.function)}
        )
        return {name: number for name, number in numbers.items() if name in written}

    def picked(self, names: Iterable[str] | None) -> dict[str, int]:
        """Return the numbers that have these names, or all of them. There must be some."""
        if not self.defaults:
            raise InputError(
                f"{self.name} has no numbers of its own. Give its function parameters with whole "
                "numbers for defaults, as in play(turn_total, hold=20)."
            )
        for name in (names := [*(names or self.defaults)]):
            if name not in self.defaults:
                raise InputError(
                    f"{self.name} has no number {quoted(name)}.{suggestion(name, self.defaults)} "
                    f"It has {listed([*self.defaults])}."
                )
        return {name: self.defaults[name] for name in names}

    def strategy(self, numbers: Mapping[str, int], confirmed: bool = True) -> Strategy:
        """Return how it plays with these numbers. Unless `confirmed`, it is asked only once."""
        return replace(self._entry(numbers, confirmed).read(), name=self.name)


def _given(play: Any, numbers: Mapping[str, int]) -> Callable[..., Any]:
    """Return the function, and its helpers, with those of the numbers that each takes."""

    def one(function: Callable[..., Any]) -> Any:
        parameters = get_signature(function).parameters
        return partial(function, **{k: n for k, n in numbers.items() if k in parameters})

    if not numbers:
        return play
    found = one(play)
    vars(found).update(
        {n: one(getattr(play, n)) for n in _HELPERS if callable(getattr(play, n, None))}
    )
    return found


def _format_signature(function: Callable[..., Any]) -> str:
    return get_signature(function).format(quote_annotation_strings=False)


def _spelled(code: Any) -> Any:
    """Return a function's code as plain data, without its file and its lines."""
    if isinstance(code, frozenset):
        return sorted(map(repr, code))
    if not hasattr(code, "co_code"):
        return repr(code)
    return code.co_code.hex(), code.co_names, [*map(_spelled, code.co_consts)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def stored_file(tree: Tree, given: Any = None) -> tuple[Path, str]:
    """Return the file of a run's entry and its text, without running it."""
    if tree["file"] is None:
        raise InputError(
            f"This climb is on the function {tree['name']}, which has no file. Its numbers are "
            "the run's `parameters`."
        )
    if not isinstance(given, str | os.PathLike | None):
        raise InputError(
            f"This climb is on the file {tree['file']}. Give that, and not a function."
        )
    named = entry_file(os.fspath(given or tree["file"]))
    if not named:
        raise InputError(
            f"This climb needs its entry, and there is no file "
            f"{quoted(given or tree['file'], 200)}. Say where it is with --from."
        )
    if _digest(source := source_in(tree["name"], named[0])) != tree["digest"]:
        raise InputError(
            f"{named[0]} has changed since this climb began. Put it back as it was, or start a new "
            "climb from it."
        )
    return named[0], source


def _defaults(source: str, function: str) -> list[tuple[str, ast.expr]]:
    """Return each default of an entry's functions, with its parameter's name."""
    found: dict[str, ast.arguments] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = node.args
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            found |= {getattr(target, "id", ""): node.value.args for target in node.targets}
        elif isinstance(node, ast.AnnAssign) and isinstance(node.value, ast.Lambda):
            found[getattr(node.target, "id", "")] = node.value.args
    pairs: list[tuple[ast.arg, Any]] = []
    for own in (found[name] for name in {function, *_HELPERS} & found.keys()):
        pairs += zip([*own.posonlyargs, *own.args][::-1], own.defaults[::-1], strict=False)
        pairs += zip(own.kwonlyargs, own.kw_defaults, strict=True)
    return [(parameter.arg, default) for parameter, default in pairs if default]


def with_defaults(source: str, function: str, numbers: Mapping[str, int]) -> str:
    """Return an entry's text with these numbers for defaults, and nothing else changed."""
    text = source.encode()
    starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    edits = (
        (
            starts[node.lineno - 1] + node.col_offset,
            starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0),
            name,
        )
        for name, node in _defaults(source, function)
        if name in numbers
    )
    for start, stop, name in sorted(edits, reverse=True):
        text = text[:start] + b"%d" % numbers[name] + text[stop:]
    return text.decode()
