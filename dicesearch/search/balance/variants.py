"""Reads `--vary`: which rules change, to which values, and the game that each variant is."""

import math
import re
from collections.abc import Iterable, Mapping, Sized
from itertools import islice, product
from numbers import Real
from typing import Any

from dicesearch.errors import InputError, quoted, require_choice, suggestion
from dicesearch.game import Game
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice
from dicesearch.rules.values import CHOICES, FLAG_RULES, SWITCHES, settings_of
from dicesearch.runner.run import Tree

MOST_RULES = 2
MOST_VARIANTS = 1_000

Vary = str | Iterable[str] | Mapping[str, str | Iterable[Any]]
"""Text such as `goal=50..150:10`, some such texts, or a mapping from rules to their values."""

_COUNTS, _POINTS = (
    ("rounds", "players"),
    ("goal", "entry", "least", "floor", "bust_pays", "nothing"),
)
_RANGE = re.compile(r"(\d{1,18})\s*\.\.\s*(\d{1,18})(?:\s*:\s*(\d{1,18}))?", re.ASCII)
_EXAMPLE = "as in goal=50..150:10 or dice=d6,d8"


def read_vary(game: Game, vary: Vary) -> list[Tree]:
    """For each rule that varies: its `name`, its scoring `key` if it has one, and its `values`."""
    given = _given(vary)
    if len(given) > MOST_RULES:
        raise InputError(f"--vary takes at most {MOST_RULES} rules, not {len(given)}.")
    axes = [_axis(game, str(name), values) for name, values in given]
    if len({axis["key"] or axis["name"] for axis in axes}) < len(axes):
        raise InputError(f"--vary names {axes[0]['name']} twice. List all its values at once.")
    _require_few(math.prod(len(axis["values"]) for axis in axes))
    return axes


def _given(vary: Vary) -> list[tuple[str, Any]]:
    if isinstance(vary, Mapping):
        return list(vary.items())
    return [_parted(text) for text in ([vary] if isinstance(vary, str) else vary)]


def grid_of(vary: Vary) -> list[dict[str, int]]:
    """Every combination of some whole numbers, by name: those of an entry."""
    axes: list[Tree] = []
    for name, given in ((name.strip(), given) for name, given in _given(vary)):
        listed = (
            _listed("", given, 1) if isinstance(given, str) else islice(given, MOST_VARIANTS + 1)
        )
        if not (values := [*dict.fromkeys(_number(name, each) for each in listed)]):
            raise InputError(f"--vary gives {name} no values. Write them as in hold=18..24:2.")
        if name in (axis["name"] for axis in axes):
            raise InputError(f"--vary names {name} twice. List all its values at once.")
        axes.append({"name": name, "values": values})
    _require_few(math.prod(len(axis["values"]) for axis in axes))
    return variants(axes) if axes else []


def variants(axes: list[Tree]) -> list[Tree]:
    """Every combination of the values, by the rules' names. The last rule changes fastest."""
    names = [axis["name"] for axis in axes]
    combinations = product(*(axis["values"] for axis in axes))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def game_with(game: Game, axes: list[Tree], variant: Tree) -> Game:
    """The game with a variant's values in place of its own."""
    changes = {axis["name"]: variant[axis["name"]] for axis in axes if not axis["key"]}
    if parameters := changes.keys() - FLAG_RULES:
        changes["set"] = {name.removeprefix("set."): changes.pop(name) for name in parameters}
    if entries := {axis["key"]: variant[axis["name"]] for axis in axes if axis["key"]}:
        table = dict(game.scoring or ()) | entries
        # A tuple of pairs replaces the table; a dict would be merged into it.
        changes["scoring"] = tuple((key, score) for key, score in table.items() if score != "none")
    return Game.named(game, **changes)


def _parted(text: str) -> tuple[str, Any]:
    name, equals, values = str(text).partition("=")
    if not equals:
        raise InputError(f"--vary takes a rule and its values, {_EXAMPLE}, not {quoted(text)}.")
    return name, values


def _require_few(count: int) -> None:
    if count > MOST_VARIANTS:
        raise InputError(
            f"--vary makes {count:,} variants; the limit is {MOST_VARIANTS:,}. Take longer steps."
        )


def _axis(game: Game, name: str, given: Any) -> Tree:
    parameter = name.strip().removeprefix("set.")
    if is_parameter := parameter in game.own_words.parameters and name.strip() not in FLAG_RULES:
        name = name.strip()
    else:
        name = name.strip().lower().removeprefix("--").replace("-", "_")
    key = None if is_parameter or name in FLAG_RULES else _scoring_key(game, name)
    if isinstance(given, str):
        given = _listed(name, given, 1 if is_parameter or name in (*_COUNTS, "wild") else game.unit)
    elif not isinstance(given, Iterable):
        given = [given]
    values = []
    _require_few(len(given) if isinstance(given, Sized) else 0)
    for count, value in enumerate(given, 1):
        _require_few(count)
        values.append(
            settings_of({name: value}, "--vary")[name] if is_parameter else _value(name, value)
        )
    if not values:
        raise InputError(f"--vary gives {name} no values. Write them {_EXAMPLE}.")
    return {"name": name, "key": key, "values": list({str(v): v for v in values}.values())}


def _scoring_key(game: Game, name: str) -> str:
    """The scoring table's own spelling of a key, which may be given as 111 or as scoring.111."""
    key = name.removeprefix("scoring.")
    if game.scoring and (key != name or re.fullmatch(r"[\d,\s]*[a-f,\s]*", key)):
        dice = Dice.as_written(game.dice)
        combination = Combination.parse(key, dice)
        if len(combination) > len(dice.thrown) or not dice.numbers.issuperset(combination.faces):
            raise InputError(
                f"--vary names the scoring key {quoted(key)}, which {dice} never shows."
            )
        return combination.spelled(dice)
    if key != name or key[:1].isdigit():
        raise InputError(
            f"--vary names the scoring key {quoted(key)}, but there is no scoring table."
        )
    keys = ", and scoring keys such as 111" * bool(game.scoring)
    if parameters := game.own_words.parameters:
        keys = f", and the parameters {', '.join(parameters)}"
    raise InputError(
        f"--vary knows no rule {quoted(name)}.{suggestion(name, [*FLAG_RULES, *parameters])} "
        f"The rules are {', '.join(FLAG_RULES)}{keys}."
    )


def _listed(name: str, text: str, unit: int) -> list[Any]:
    """Split a list, and spell out its ranges. A comma that belongs to a value does not split."""
    commas = {"start": "", "bust": r"|,(?=\s*[a-zA-Z])", "wipe": r"|,(?=\s*[a-zA-Z])"}
    items = [item.strip() for item in re.split(";" + commas.get(name, r"|,(?![^{}]*})"), text)]
    values: list[Any] = []
    for item in filter(None, items):
        if name == "start":
            seats = [_spelled_out(score.strip(), unit) for score in item.split(",")]
            _require_few(math.prod(map(len, seats)))
            values += product(*seats)
        else:
            values += _spelled_out(item, unit)
        _require_few(len(values))
    return values


def _spelled_out(item: str, unit: int) -> list[Any]:
    if not (found := _RANGE.fullmatch(item)):
        return [item]
    first, last, step = (int(part or unit) for part in found.groups())
    if not step or last < first:
        raise InputError(f"The range {item} must rise, in steps of 1 or more, as in 50..150:10.")
    _require_few((last - first) // step + 1)
    return list(range(first, last + 1, step))


def _value(name: str, value: Any) -> Any:
    """A value of the right type. Whether it makes a game is for each variant to find out."""
    if name == "start":
        scores = value.split(",") if isinstance(value, str) else value
        return [
            _number(name, each) for each in (scores if isinstance(scores, Iterable) else [value])
        ]
    word = str(value).strip().lower()
    if name in CHOICES:
        require_choice(f"Each value of {name}", word, CHOICES[name])
    elif name in ("visible", *SWITCHES):
        require_choice(f"Each value of {name}", word, ("true", "false"))
        return word == "true"
    elif name in (*_COUNTS, *_POINTS) or (name not in FLAG_RULES and word != "none"):
        return _number(name, value)
    return word


def _number(name: str, value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value.strip()):
        return int(value)
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and abs(value) < 10**18 and value == int(value):
        return int(value)
    raise InputError(
        f"Each value of {name} must be a whole number, with no commas in it, or a range such as "
        f"50..150:10; not {quoted(value)}."
    )
