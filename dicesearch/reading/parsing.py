"""From the ways that people name a strategy to the strategy."""

import json
import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from numbers import Real
from os.path import isfile  # unlike Path.is_file, it takes any text
from pathlib import Path
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.game import Game, GameLike
from dicesearch.keywords import game_keywords
from dicesearch.reading.headings import Headings
from dicesearch.runner import runfile
from dicesearch.runner.migrations import upgrade_exported
from dicesearch.runner.run import Run
from dicesearch.strategies import built_in
from dicesearch.strategies.base import Strategy, other_game
from dicesearch.strategies.blind import Mixture, TurnStrategy
from dicesearch.strategies.near_optimal import NEAR_OPTIMAL
from dicesearch.strategies.storing import from_tree
from dicesearch.textfiles import Sheet, key, read_text
from dicesearch.turn.interface import Turn

StrategyLike = Strategy | Run | str | os.PathLike[str] | int | Sequence[int] | Callable[..., Any]

_WEIGHT = r"\s*(\d{1,20}/\d{1,20}|(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:[eE]-\d\d?)?%?)\s*\*"
_ENTRY = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE | re.DOTALL)


@game_keywords
def strategy(spec: StrategyLike, game: GameLike = None) -> Strategy:
    """A strategy for the game, from any form that the command line takes.

    Also from a run, a sequence of cutoffs, or a function `play(situation, total)`.
    """
    found = read_quietly(spec, Game.named(game))
    for note in () if found is spec else found.notes:
        logging.getLogger(__name__).warning(f"{found.name}: {note}")
    return found


def read_quietly(spec: StrategyLike, game: Game) -> Strategy:
    """Return the same strategy, for a caller who passes on its `notes` in a way of its own."""
    found = _read(spec, game)
    found.require_fit(game)
    return found


def game_for(game: GameLike, *specs: StrategyLike | None) -> Game:
    """The game that is named; or else that of the first run or export among the strategies."""
    for spec in specs if game is None else ():
        if made := _game_in(spec):
            if made != Game():
                where = spec.path if isinstance(spec, Run) else spec
                logging.getLogger(__name__).info(f"The game is that of {where}: {made}.")
            return made
    return Game.named(game)


def _game_in(spec: StrategyLike | None) -> Game | None:
    if isinstance(spec, Run):
        return spec.game
    if not isinstance(spec, str | os.PathLike) or not isfile(spec):
        return None
    if runfile.is_run(path := Path(spec)):
        return _loaded(path).game
    if path.suffix.lower() == ".json" and isinstance(rules := _json(path).get("game"), dict):
        try:
            return Game(**upgrade_exported(rules, {}))
        except (TypeError, ValueError, KeyError) as error:
            raise InputError(f"{path} holds no game as `export` writes one ({error}).") from None
    return None


def _loaded(path: Path) -> Run:
    """A large run is needed twice, for its game and for its strategy, and is read once."""
    found = path.stat()
    return _load(path, path.resolve(), found.st_ino, found.st_mtime_ns, found.st_size)


@lru_cache(maxsize=1)
def _load(path: Path, *identity: object) -> Run:
    return runfile.load_run(path)


def _read(spec: StrategyLike, game: Game) -> Strategy:
    turn = game.turn
    if isinstance(spec, Strategy):
        return spec
    if isinstance(spec, Run):
        return _of_run(spec, game)
    if isinstance(spec, str | os.PathLike):
        return _parse(os.fspath(spec).strip(), game)
    if callable(spec):
        from dicesearch.reading.entries import from_function

        return from_function(spec, game)
    if not isinstance(spec, Sequence | np.ndarray | Real):
        raise InputError(
            f"A strategy is a name, cutoffs, a file, a run or a function, not {quoted(spec)}."
        )
    numbers = np.array(spec, object).ravel().tolist()
    return built_in.cutoffs(",".join(map(str, numbers)), numbers, turn)


def _parse(text: str, game: Game) -> Strategy:
    turn = game.turn
    if (name := key(text).upper()) in (*built_in.ABOUT, *built_in.UNPUBLISHED):
        return built_in.named(name, turn)
    if name in (*built_in.OPTIMAL, NEAR_OPTIMAL) and not isfile(text):
        from dicesearch.equilibria.solved import near_optimal, optimal  # It loads the solvers.

        return near_optimal(game) if name == NEAR_OPTIMAL else optimal(game, built_in.OPTIMAL[0])
    if re.fullmatch(r"[\[({]?[-\d\s,;:.]*\d[-\d\s,;:.]*[])}]?", text[:5000]) and not isfile(text):
        return _cutoffs(text, turn)
    if rolls := re.fullmatch(r"rolls\s*:(.*)", text, re.IGNORECASE | re.DOTALL):
        return built_in.roll_counts(text, _numbers(rolls[1]), turn)
    if entry := entry_file(text):
        from dicesearch.reading.entries import from_file

        return from_file(text, *entry, game)
    if isfile(text):
        return _of_file(Path(text), game)
    if _names_situations(text, turn):
        return _paired(text, turn)
    if "*" in text or re.fullmatch(r"\w+ *\+ *\w[\w+ ]*", text):
        return _mixture(text, game)
    if re.search(r"[/\\]|\.[A-Za-z]\w*(:\w+)?$", text):
        raise InputError(f"There is no file {quoted(text, 200)}.")
    known = [*built_in.names_for(turn), built_in.OPTIMAL[0], NEAR_OPTIMAL]
    raise InputError(
        f"There is no strategy {quoted(text)}.{suggestion(name, known)} "
        "`dicesearch strategies` lists the names; cutoffs, files and mixtures work too."
    )


def entry_file(text: str) -> tuple[Path, str] | None:
    """Return the file and the function that a text such as `pace.py:play` names, if it does."""
    entry = _ENTRY.fullmatch(text)
    return (Path(entry[1]), entry[2] or "play") if entry and isfile(entry[1]) else None


def _numbers(text: str) -> list[int]:
    words = re.split(r"\s*[,;]\s*|\s+", text.strip().strip("[](){}").strip().rstrip(",;"))
    for word in words:
        if not re.fullmatch(r"-?\d{1,100}", word, re.ASCII):
            found = quoted(word) if word else "an empty place"
            raise InputError(f"Expected whole numbers in {quoted(text)}, found {found}.")
    return [int(word) for word in words]


def _cutoffs(text: str, turn: Turn) -> Strategy:
    if ":" in text and not Headings(turn).numbers:
        return _paired(text, turn)
    if turn.unit > 1 and (split := re.search(r"\b[1-9]\d{0,2}[, ]0\d\d\b", text)):
        raise InputError(f"{quoted(split[0])} may be one number or two. Write digits only.")
    numbers = _numbers(text.replace(":", " "))
    if ":" in text:  # pasted as `point : cutoff`
        if len(numbers) != 2 * text.count(":"):
            raise _unpaired(Headings(turn))
        return _of_pairs(list(zip(map(str, numbers[::2]), numbers[1::2], strict=True)), turn)
    return built_in.cutoffs(",".join(map(str, numbers)), numbers, turn)


def _names_situations(text: str, turn: Turn) -> bool:
    """Say whether a text begins as `6 dice : 300` does."""
    first, colon, _ = text.partition(":")
    return bool(colon) and Headings(turn).find(first.strip().lstrip("{")) is not None


def _paired(text: str, turn: Turn) -> Strategy:
    """Return the cutoffs of `situation : cutoff` pairs. A label may have commas in it."""
    text = text.removeprefix("{").removesuffix("}")
    *pieces, rest = re.split(r":\s*(\d{1,100})(?:\s*[,;]\s*|\s+|$)", text, flags=re.ASCII)
    if rest:
        raise _unpaired(Headings(turn))
    return _of_pairs(list(zip(pieces[::2], map(int, pieces[1::2]), strict=True)), turn)


def _of_pairs(pairs: list[tuple[str, int]], turn: Turn) -> Strategy:
    heads = Headings(turn)
    found = {heads.find(situation.strip()): cutoff for situation, cutoff in pairs}
    if None in found or not len(found) == len(pairs) == len(heads.labels):
        raise _unpaired(heads)
    numbers = [found[j] for j in range(len(found))]
    return built_in.cutoffs(",".join(map(str, numbers)), numbers, turn)


def _unpaired(heads: Headings) -> InputError:
    listed = heads.labels if heads.is_classic else heads.span
    return InputError(
        f"Expected `{heads.noun} : cutoff` once for each of the {heads.noun}s {listed}."
    )


def _mixture(text: str, game: Game) -> Mixture:
    turn = game.turn
    lead, *pieces = re.split(rf"(?:^|\+){_WEIGHT}", text, flags=re.ASCII)
    if lead or any("*" in piece for piece in pieces):
        raise InputError(f"Cannot read the mixture {quoted(text)}. Write 0.3*EXP+0.7*WARRIOR.")
    try:
        weights = [Fraction(w.rstrip("%")) / (100 if "%" in w else 1) for w in pieces[::2]]
    except ZeroDivisionError:
        raise InputError(f"A weight in {quoted(text)} divides by zero.") from None
    if abs((whole := sum(weights, Fraction())) - 1) > 1e-9:
        raise InputError(f"A mixture's weights must sum to 1, not {float(whole):g}.")
    parts = []
    for weight, piece in zip(weights, pieces[1::2], strict=True):
        part = _parse(piece.strip(), game)
        if not isinstance(part, TurnStrategy) or part.points != turn.situations:
            raise InputError(f"{part.name} is not a strategy for one turn of these dice to mix.")
        parts.append((weight / whole, part))
    return Mixture(text, turn.situations, tuple(parts))


def _of_file(path: Path, game: Game) -> Strategy:
    if path.suffix.lower() == ".json":
        return _of_export(path, game)
    if runfile.is_run(path):
        return _of_run(_loaded(path), game)
    from dicesearch.reading.race_sheets import race_header, read_race
    from dicesearch.reading.spreadsheets import read_strategy

    if header := race_header(sheet := Sheet(path)):
        return read_race(sheet, header, game)
    return read_strategy(sheet, game.turn, game.first_least)


def _of_export(path: Path, game: Game) -> Strategy:
    export = _json(path)
    tree, rules = export.get("strategy"), export.get("game")
    own = tree.get("game") if isinstance(tree, dict) else None
    if isinstance(tree, dict) and isinstance(own, dict) and isinstance(rules, dict):
        # The arrays of a Python game are written once, for the export and its strategy alike.
        tree = {**tree, "game": {"compiled": rules.get("compiled"), **own}}
    found = _of_tree(path, tree, export)
    if isinstance(found, TurnStrategy) and found.points == game.turn.situations:
        _require_same_steps(found, _game_in(path), game)
    return found


def _require_same_steps(found: Strategy, made: Game | None, game: Game) -> None:
    """Refuse a policy whose rows count in other steps. Cutoffs are in points, and so they fit."""
    if made and not found.as_cutoffs and made.unit != game.unit:
        raise other_game(found.name, made, game)


def _json(path: Path) -> dict[str, Any]:
    return _decoded(path, read_text(path, limits.TEXT_BYTES))


@lru_cache(maxsize=1)
def _decoded(path: Path, text: str) -> dict[str, Any]:
    """A large export is needed for its game and for its strategy, and is decoded once."""
    try:
        tree = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    return tree if isinstance(tree, dict) else {}


def _of_run(run: Run, game: Game) -> Strategy:
    if "strategy" not in run.detail:
        cure = " yet; resume it first" if run.status in ("running", "interrupted", "budget") else ""
        raise InputError(f"The {run.kind} run {run.path} holds no dice strategy{cure}.")
    if (made := run.game) and made.turn.situations != game.turn.situations:
        raise other_game(str(run.path), made, game)
    found = _of_tree(run.path, run.detail["strategy"])
    _require_same_steps(found, made, game)
    return found


def _of_tree(path: Path, tree: Any, export: Any = None) -> Strategy:
    try:
        return replace(
            from_tree(upgrade_exported(tree, export) if export else tree), name=str(path)
        )
    except (KeyError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path} holds no strategy as `export` writes one ({error}).") from None
