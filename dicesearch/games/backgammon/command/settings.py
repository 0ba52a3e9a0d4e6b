"""The saved defaults of `backgammon play`, which apply when no flag says otherwise."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import click

from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.games.backgammon.players import NAMES, find_player
from dicesearch.games.backgammon.position import unfinished
from dicesearch.games.backgammon.report.board import read_colours
from dicesearch.runner.files import write_file
from dicesearch.textfiles import read_text

_MOST_BYTES = 2**16
_READERS: dict[str, Callable[[str], object]] = {
    "colours": read_colours,
    "opponent": find_player,
    "position": unfinished,
}
_CURE = "Correct the file, or delete it."


@dataclass(frozen=True)
class Settings:
    """The checkers' colours, the computer opponent and the starting position."""

    colours: str = "bright_cyan,bright_red"
    opponent: str = "balanced"
    position: str = "opening"

    @classmethod
    def load(cls, **flags: str | None) -> Self:
        """Return the saved settings, overridden by the flags that were given."""
        path = _path()
        given = {name: value for name, value in flags.items() if value is not None}
        saved = {name: value for name, value in _read(path).items() if name not in given}
        for name, value in saved.items():
            if name not in _READERS:
                offer = suggestion(name, _READERS)
                raise InputError(f"{path} has an unknown setting, {quoted(name)}.{offer} {_CURE}")
            try:
                _READERS[name](value)
            except InputError as error:
                raise InputError(f"{path} has a bad {name}. {error} {_CURE}") from None
        return cls(**saved, **given)

    def save(self) -> Path:
        """Write the settings to the user's configuration folder, and return the file's path."""
        saved = asdict(self)
        if self.opponent.strip().lower() not in NAMES:  # a run, to be found from any folder
            saved["opponent"] = str(Path(self.opponent).absolute())
        write_file(_path(), json.dumps(saved, indent=2).encode() + b"\n", replace=True)
        return _path()


def _path() -> Path:
    return Path(click.get_app_dir("dicesearch"), "backgammon.json")


def _read(path: Path) -> dict[str, str]:
    text = read_text(path, _MOST_BYTES) if os.path.exists(path) else "{}"
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. {_CURE}") from None
    if not isinstance(saved, dict) or not all(isinstance(v, str) for v in saved.values()):
        raise InputError(f"{path} must give each setting as text. {_CURE}")
    return saved
