"""Searches for a card, and writes it out."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from dicesearch.errors import InputError
from dicesearch.game import GameLike
from dicesearch.keywords import game_keywords
from dicesearch.report.exports import CARD_FORMS, export
from dicesearch.runner import driver
from dicesearch.runner.files import claimed
from dicesearch.runner.run import Run
from dicesearch.search.card.search import search_for_card


@game_keywords
def card(
    game: GameLike = None,
    *,
    numbers: int | None = None,
    file: str | os.PathLike[str] | None = None,
    **options: Unpack[driver.RunOptions],
) -> Run:
    """The best rule that the search finds with at most so many `numbers`: 30 by default.

    It is for a race or for visible rounds, and makes every choice. A `file` that ends in .pdf or
    .html gets the sheet, and one in .py the same rule as an entry; `export` writes more of those.
    An `out` with such an ending means the same. Any other names the run file, as in every search.
    """
    if Path(options.get("out") or "").suffix.lower() in CARD_FORMS and file is None:
        file = options.pop("out")
    if file is not None:
        if Path(file).suffix.lower() not in CARD_FORMS:
            raise InputError(f"{file} must end in .pdf, .html or .py; or, for the run, in .h5.")
        with claimed(Path(file), replace=options.get("force", False)):
            pass  # What cannot be written is refused before the search, and not after it.
    run = search_for_card(game, numbers, **options)
    if file is None or run.result.get("value") is None:
        return run
    path = export(run, file, force=options.get("force", False))
    return replace(run, result=run.result | {"file": str(path)})
