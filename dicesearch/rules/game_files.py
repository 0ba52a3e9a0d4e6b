"""Game files, in TOML or Python: the built-in ones in `library/`, and a user's own."""

import ast
import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from dicesearch import limits
from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.rules.combination_names import parse_scoring_key
from dicesearch.rules.dice import Dice
from dicesearch.rules.explorer import TurnError
from dicesearch.rules.literals import get_syntax_hint, reject_grouped_numbers
from dicesearch.rules.own_words import paragraphs
from dicesearch.rules.scoring_tables import LineError, is_further, scoring_table
from dicesearch.rules.values import CHOICES, FLAG_RULES, changed, in_turn, scope_of, tidy_value
from dicesearch.textfiles import key, read_text

LIBRARY = Path(__file__).parents[1] / "library"
_RULES = (*FLAG_RULES, "scoring")


def built_in() -> dict[str, Path]:
    """The file of each built-in game, by name."""
    files = {
        path.stem: path for path in LIBRARY.glob("[a-z0-9]*") if path.suffix in (".toml", ".py")
    }
    return dict(sorted(files.items()))


@dataclass(frozen=True)
class GameFile:
    """A game's file, read but not yet executed or checked."""

    name: str
    """What `--game` takes for it: a built-in game's name, or the path as it was given."""
    path: Path
    text: str
    is_built_in: bool

    @classmethod
    def named(cls, name: str) -> GameFile:
        """The built-in game of this name, or else the file at this path."""
        games = built_in()
        if (plain := key(name).replace("_", "-")) in games:
            return cls(plain, games[plain], read_text(games[plain]), True)
        if not os.path.exists(name):  # Path.exists raises on a name that is too long
            raise InputError(
                f"There is no game or file {quoted(name)}.{suggestion(name, games)} "
                f"The games are {', '.join(games)}."
            )
        return cls(name, Path(name), read_text(Path(name), limits.GAME_FILE_BYTES), False)

    @property
    def is_python(self) -> bool:
        """Whether the file is code, and not TOML."""
        return self.path.suffix.lower() == ".py"

    @property
    def title(self) -> str:
        """The first line of a built-in game's file, or the name of a user's."""
        return self._opening[0] if self.is_built_in else self.path.name

    @property
    def about(self) -> list[str]:
        """The paragraphs with which the file begins, after any title."""
        return self._opening[self.is_built_in :]

    @property
    def _opening(self) -> list[str]:
        if self.is_python:
            words = ast.get_docstring(ast.parse(self.text)) or ""
        else:
            comment = takewhile(lambda line: line.startswith("#"), self.text.splitlines())
            words = "\n".join(line.lstrip("#").strip() for line in comment)
        return paragraphs(words)

    def rules(self, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """What the file states, as arguments for `Game`. A Python file is run to find out.

        It is compiled to serve the game with these `changes`, which are left to the caller.
        """
        try:
            return (self._python if self.is_python else self._on_its_base)(changes or {})
        except TurnError as fault:
            raise fault.in_file(self.name) from None

    def _python(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        from dicesearch.rules.python_file import compile_cached, compile_file

        def scope_for(stated: Mapping[str, Any]) -> Any:
            return scope_of(changed(self._checked(stated), changes))

        file = self.path, self.text, self.name
        settings = tidy_value("set", {"set": None, **changes})
        if not self.is_built_in:
            stated, turn = compile_file(*file, settings, scope_for)
        else:
            # The default parameters give the rules quickly. Only the scope that is really needed
            # is compiled with `settings`, so that its limits apply from the first memory on.
            stated, turn = compile_cached(*file, None)
            scope = scope_for(stated) if turn.lasting else None
            if settings or (turn.lasting and scope and not turn.lasting.serves(scope)):
                stated, turn = compile_cached(*file, settings, scope)
        if "set" in (rules := self._checked(stated)):
            raise TurnError("Its rules have no key set. Give those numbers in parameters.")
        return {**rules, "compiled": turn}

    def _on_its_base(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The rules of a TOML file, on top of those of any built-in `game` that it names."""
        stated = self._toml()
        if not (spellings := [each for each in stated if key(each) == "game"]):
            return self._checked(stated)
        with self._blaming(spellings[0]):
            if (name := key(str(stated.pop(spellings[0]))).replace("_", "-")) not in built_in():
                raise InputError(
                    f"game names a built-in game to build on, and {quoted(name)} is none."
                    f"{suggestion(name, built_in())} They are {', '.join(built_in())}."
                )
        base = GameFile.named(name)
        own = self._checked(stated, {} if base.is_python else base.rules())
        return changed(base.rules(in_turn(own, changes)), own)

    def _toml(self) -> dict[str, Any]:
        try:
            stated = tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            line_number = getattr(error, "lineno", 0)
            line = self.text.split("\n")[line_number - 1] if line_number else ""
            hint = 'Write lines such as: dice = "2d6"'
            if re.search(r"^def ", self.text, re.MULTILINE):
                hint = "A Python game's file name must end in .py."
            elif cause := get_syntax_hint(line):
                raise TurnError(cause, line_number) from None
            elif unquoted := re.match(r"\s*(\w+(?:,? +\w+)+) *=", line, re.ASCII):
                hint = f'A key that has spaces needs quotes: "{unquoted[1]}"'
            raise InputError(f"{self.name}: {error}. {hint}") from None
        if not stated:
            raise InputError(f"{self.name} holds no rules.")
        return stated

    def _checked(
        self, stated: Mapping[str, Any], base: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """The rules under their proper names, each in its one spelling.

        A scoring table is joined to that of the `base` game.
        """
        # Parameters may be fractions, and commas separate the scores of start.
        numeric_rules = {
            spelling: value
            for spelling, value in stated.items()
            if key(spelling) != "set" and not (key(spelling) == "start" and isinstance(value, str))
        }
        reject_grouped_numbers(numeric_rules, self.text)
        rules: dict[str, Any] = {}
        spellings = {}
        for spelling, value in stated.items():
            rule = key(spelling)
            value = value if rule == "set" else _as_meant(value)
            if rule in CHOICES and isinstance(value, str):
                value = key(value).replace("_", "-")
            if rule == "hidden" and isinstance(value, bool):
                rule, value = "visible", not value
            with self._blaming(spelling):
                if rule not in _RULES:
                    hint = suggestion(rule, _RULES) or f" The rules are {', '.join(_RULES)}."
                    raise InputError(f"there is no rule {quoted(spelling)}.{hint}")
                if rules.setdefault(rule, value) != value:
                    raise InputError(f"{rule} is given twice.")
            spellings[rule] = spelling
        for rule in filter(rules.__contains__, _RULES):  # The dice come first, the table last.
            known = {**(base or {}), **rules}
            if rule == "scoring":
                dice, lines = Dice.as_written(known.get("dice", "2d6")), rules[rule]
                self._check_keys(lines if isinstance(lines, dict) else {}, dice)
            with self._blaming(spellings[rule]):
                if rule == "scoring":
                    rules[rule] = scoring_table(lines, dice, (base or {}).get(rule) or ())
                else:
                    rules[rule] = tidy_value(rule, known)
        rules = {rule: value for rule, value in rules.items() if value is not None or base}
        with self._blaming(spellings.get("rounds", "")):
            whole = changed({}, rules)
        return rules if base is not None else whole

    def _check_keys(self, scores: Mapping[str, Any], dice: Dice) -> None:
        """A key that the file's own dice cannot throw is most likely a slip."""
        for spelling in (each for each in scores if not is_further(each)):
            with self._blaming(spelling):
                if key(spelling) in (*_RULES, "hidden", "game"):
                    raise InputError(f"{spelling} is not a scoring key. Move it above [scoring].")
                combination = parse_scoring_key(spelling, dice)
                if missing := sorted(set(combination.faces) - dice.numbers):
                    raise InputError(
                        f"The scoring key {quoted(spelling)} names the face {missing[0]}, "
                        f"which {dice} never shows."
                    )
            if len(combination) > len(dice.thrown):
                logging.getLogger("dicesearch").warning(
                    "%s: the scoring key %s needs more dice than its %s.",
                    *(self.name, quoted(spelling), dice),
                )

    @contextmanager
    def _blaming(self, spelling: str) -> Iterator[None]:
        """Give any fault the line on which this key stands."""
        try:
            yield
        except InputError as error:
            name = re.escape(error.key if isinstance(error, LineError) else spelling)
            pattern = (
                rf"""["']{name}["'] *:"""
                if self.is_python
                else rf"""^[\s["']*{name}["' \t]*[]=.]"""
            )
            lines = (
                n for n, line in enumerate(self.text.split("\n"), 1) if re.search(pattern, line)
            )
            raise TurnError(str(error), next(lines, None)) from None


def _as_meant(value: Any) -> Any:
    """A value without its letter case, and a number even if it was put in quotes."""
    if isinstance(value, dict):
        return {
            name: each if isinstance(each, dict) else _as_meant(each)
            for name, each in value.items()
        }
    if not isinstance(value, str):
        return value
    return int(value) if re.fullmatch(" *[0-9]{1,18} *", value) else value.strip().lower()
