"""A run's result for other programs: CSV, JSON, and Gambit's .nfg; and a rule for people."""

import csv
import io
import json
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints, padded
from dicesearch.report import runs
from dicesearch.report.blocks import printable
from dicesearch.report.gambit import nfg
from dicesearch.report.policy_arrays import race_table
from dicesearch.report.strategy import game_of
from dicesearch.runner import runfile
from dicesearch.runner.files import write_file
from dicesearch.runner.run import Run, plain
from dicesearch.strategies.blind import Mixture, TurnStrategy
from dicesearch.strategies.playbook import Playbook
from dicesearch.strategies.race_policy import is_race_of_two
from dicesearch.strategies.storing import from_tree
from dicesearch.turn.interface import Label

CARD_FORMS = ".pdf", ".html", ".py"


def export(
    run: Run | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    force: bool = False,
    excel: bool = False,
    history: bool = False,
    entry: str | os.PathLike[str] | None = None,
) -> Path:
    """Write a .csv, .json or .nfg file. A strategy reads back from either of the first two.

    With `excel`, a CSV begins with the byte-order mark by which Excel knows that it is UTF-8.
    With `history`, it holds the path of the search in place of its result. JSON always has both.

    A card is also written as its sheet, in a .pdf or .html file, and as an entry, in a .py file. So
    is the entry that a climb has tuned: its file must be unchanged, or be given as `entry`.
    """
    path, writers = Path(out), {".csv": _csv, ".json": _json, ".nfg": nfg}
    if path.suffix.lower() not in (*writers, *CARD_FORMS):
        raise InputError(f"{path} must end in .csv, .json or .nfg; or .py, .pdf or .html.")
    if excel and path.suffix.lower() != ".csv":
        raise InputError(f"--excel is for a .csv file, not {path}.")
    if history and path.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"--history is for a .csv or .json file, not {path}.")
    run = run if isinstance(run, Run) else runfile.load_run(run)
    if history and not run.history:
        raise InputError(f"{run.path} has no history: a run of {run.kind} keeps none.")
    writers[".csv"] = _history if history else _csv
    if (
        not run.result
        or run.result.get("standings", 0) is None
        or run.result.get("values", 0) is None
        or (run.kind == "card" and run.result["value"] is None)
    ):
        raise InputError(f"{run.path} has no result yet. Resume it first.")
    if path.suffix.lower() in CARD_FORMS:
        write_file(path, _rule(run, path.suffix.lower(), entry), replace=force)
        return path
    text = writers[path.suffix.lower()](run)
    write_file(path, text.encode("utf-8-sig" if excel else "utf-8"), replace=force)
    if not (excel or text.isascii()):
        logging.getLogger(__name__).info(
            "Some names have letters that Excel would garble. For Excel, add --excel."
        )
    return path


def _rule(run: Run, form: str, entry: str | os.PathLike[str] | None) -> bytes:
    """Return a card or a tuned entry, in one of the `CARD_FORMS`."""
    if run.kind == "card":
        from dicesearch.report import card, card_pages
        from dicesearch.strategies.card.entry import source_of

        if form == ".py":
            return source_of(card.rule_of(run)).encode()
        return card_pages.as_pdf(run) if form == ".pdf" else card_pages.as_html(run)
    if form == ".py" and (stored := run.settings.get("entry")):
        from dicesearch.reading.entries.tuning import stored_file, with_defaults

        source = stored_file(stored, entry)[1]
        return with_defaults(source, stored["function"], run.result["parameters"]).encode()
    what = "a card, or a climb on an entry's numbers" if form == ".py" else "a card"
    page = f" For a page of this run, use {runs.reporting(run.path).command}" * (form != ".py")
    raise InputError(f"Only {what} is exported as {form}.{page}")


def _json(run: Run) -> str:
    keys = run.to_json() | ({"history": plain(run.history)} if run.history else {})
    if not (strategy := run.detail.get("strategy")):
        return json.dumps(keys, allow_nan=False) + "\n"
    arrays = [*strategy.get("tables", ()), strategy.get("worths", ())]
    _require_readable(22 * sum(map(np.size, arrays)), "JSON", run)
    game = run.settings["game"]
    if game.get("digest") and strategy.get("game", {}).get("digest") == game["digest"]:
        # The arrays of a Python game are large, and the reader finds them under `game`.
        rules = {name: rule for name, rule in strategy["game"].items() if name != "compiled"}
        strategy = {**strategy, "game": rules}
    keys.update(game=plain(game), strategy=plain(strategy))
    text = json.dumps(keys, allow_nan=False) + "\n"
    if "standings" not in keys:  # Those are of use even in a file too large to read back.
        _require_readable(len(text), "JSON", run)
    return text


def _require_readable(size: int, form: str, run: Run) -> None:
    if size > limits.TEXT_BYTES:
        raise InputError(f"This strategy is too large for {form}. Use {run.path} itself.")


def _history(run: Run) -> str:
    """A column for each gauge, and for a vector one for each of its numbers."""
    columns: dict[str, Any] = {}
    for name, rows in run.history.items():
        if rows.ndim == 1:
            columns[name] = rows
            continue
        situations = run.game.turn.situations if run.game else ()
        labels = situations if len(situations) == rows.shape[1] else range(1, rows.shape[1] + 1)
        columns |= {f"{name}_{label}": each for label, each in zip(labels, rows.T, strict=True)}
    return _table([map(_as_text, columns), *zip(*map(plain, columns.values()), strict=True)])


def _csv(run: Run) -> str:
    if own := runs.csv_rows(run):
        return _table(map(_as_text, row) for row in (own[0], *own[1]))
    if "standings" in run.result:
        return _table(_standings(run))
    strategy = run.detail.get("strategy") and from_tree(run.detail["strategy"])
    if isinstance(strategy, Playbook) and is_race_of_two(strategy.game):
        text = _table(map(_as_text, row) for row in race_table(strategy.game, strategy))
        _require_readable(len(text.encode()), "CSV", run)
        return text
    if not strategy or strategy.looks_at:
        raise InputError(
            "CSV holds standings, the policy of a race of two with no house rule between turns, "
            "or a strategy that plays every turn alike. Use .json."
        )
    if not (game := game_of(run)).classic:
        text = _table(_policy(strategy, game))
        _require_readable(len(text.encode()), "CSV", run)
        return text
    turn, play = game.turn, strategy.usual_play(game)
    reached = play.flows.reached
    roll = padded(play.roll, len(reached), axis=0)
    listed = np.argwhere((reached > 0).T).tolist()
    rows = [(turn.situations[j], total, _chance(roll[total, j])) for j, total in listed]
    return _table([("point", "total", "roll_probability"), *rows])


def _policy(strategy: TurnStrategy, game: Game) -> Iterable[Iterable[Any]]:
    """Yield each situation's totals, up to the first from which the strategy always stops.

    Totals that it never visits are listed too, since its answers there decide its moves.
    """
    turn = game.turn
    if isinstance(strategy, Mixture) and (turn.has_choices or game.entry):
        lost = "which throws and moves it takes" if turn.has_choices else "its play below --entry"
        raise InputError(
            f"A table of when to stop cannot hold a mixture in this game: {lost} would depend on "
            "the part that it has drawn. Use .json."
        )
    roll = strategy.stopping_rule(turn)
    top = max(len(roll), turn.steps(game.entry)) + turn.overrun + turn.longest + 1
    roll, reachable = padded(roll, top, axis=0), turn.reachable(top)
    yield "situation", "total", "roll_probability"
    for j, situation in enumerate(turn.situations):
        totals = np.flatnonzero(reachable[:, j])
        last = np.flatnonzero(roll[totals, j]).max(initial=-1)
        for total in totals[: last + 2].tolist():
            yield _as_text(situation), total * turn.unit, _chance(roll[total, j])


def _chance(roll: float) -> str:
    return repr(float(roll)).removesuffix(".0")


def _standings(run: Run) -> Iterable[Iterable[Any]]:
    """With the cutoffs, if every entrant has them, so that `tournament --file` reads it."""
    standings = run["standings"]
    keys = [key for key in standings[0] if key not in ("cutoffs", "interval")]
    heads, vectors = _cutoff_columns(run, len(standings))
    yield [*keys, *map(_as_text, heads)]
    for row, cutoffs in zip(standings, vectors, strict=True):
        yield [*(_as_text(row[key]) for key in keys), *cutoffs.tolist()]


def _cutoff_columns(run: Run, entrants: int) -> tuple[Sequence[Label], Ints]:
    """Return the headers of the cutoffs, and the cutoffs in points by place in the standings."""
    if not run.kind.startswith("tournament") or run.settings.get("others", True):
        return (), np.zeros((entrants, 0), int)
    from dicesearch.search.tournament.standings import cutoffs_in_points, field_of

    field = field_of(run.settings)
    vectors, situations = cutoffs_in_points(field)[run.detail["order"]], field.game.turn.situations
    is_shared = vectors.shape[1] == 1 and not field.game.classic
    return ["cutoff"] if is_shared else situations, vectors


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that begins like a formula, unless a quote comes first."""
    if not isinstance(cell, str):
        return cell
    return "'" + printable(cell) if cell[:1] in tuple("=+-@'") else printable(cell)


def _table(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
