"""Reads a file of darts that were aimed at the bull: their scores, or the regions that they hit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat

from dicesearch.errors import InputError, quoted
from dicesearch.games.darts import board
from dicesearch.textfiles import COUNT, Listing, Row, Sheet, is_number, label, only_column

# Regular expressions for the `label` of a column, from the clearest to the vaguest. Beside
# `dart 1`, a `score` is the visit's sum; beside `score`, a `dart` is the row's number.
_HEADERS = (
    r"(dart|throw|score)_(no_)?\d+(_score)?|(first|second|third|1_st|2_nd|3_rd)(_dart|_throw)?",
    r"(dart_)?(scores?|points)",
    r"region|hit",
)
_KNOWN = "|".join(_HEADERS)
_AIM = r"aim(ed)?(_at)?|target"
_DART_IN_WORDS = re.compile(
    r"(s|d|t|single|double|treble|triple)_\d+|(outer|inner|single|double)(_bull)?|bull_?s?_?eye"
    r"|[sdoi]b|m|x|miss(ed)?|out|off|wire|wall|floor|bounce\w*"
)
_POSSIBLE = frozenset(board.POINTS.tolist())
_CURE = "Head the darts with `score`, or with `dart 1`, `dart 2` and `dart 3`."


def score_of(dart: int | str) -> int:
    """Return the points of a dart that is given by its score or its region, as in 57 or T19."""
    if isinstance(dart, str):
        return int(board.POINTS[board.region_named(dart)])
    if dart not in _POSSIBLE:
        raise InputError(f"no dart scores {quoted(dart)}. Give each dart's own score.")
    return int(dart)


def read_scores(path: str) -> Iterator[int]:
    """Yield the score of each dart in a file."""
    sheet = Sheet(path, _is_dart)
    listing = Listing(sheet, lambda row: bool(row.columns(_KNOWN) or _lettered(row, sheet)))
    header = listing.header
    columns = _dart_columns(listing, header) if header else []
    if not columns:
        for title in sheet.head:
            if title.line < listing.first_line and _DART_IN_WORDS.fullmatch(label(title.cells[0])):
                _score_in(title, 0)  # a dart in other words is refused, not skipped as a title
        listing.require_only_values(_CURE)
    counts = header.columns(COUNT) if header and len(columns) == 1 else []
    count = only_column(header, "count", counts) if header and counts else None
    aims = header.columns(_AIM) if header else []
    short = None
    for row, every in listing.read(columns + counts):
        own = columns or [column for column in every if row.text(column)]
        filled = [column for column in own if row.text(column)]
        # An empty cell may be a miss, and misses say the most about sigma. Only the last visit
        # may be unfinished.
        if short or not filled or filled != own[: len(filled)]:
            raise (short or row).error("there is no score. Write 0 for a miss, or delete the row.")
        short = row if len(filled) < len(own) else None
        for aim in aims:
            if not re.fullmatch(r"(bull\w*|cent(re|er)|50|25|db)?", label(row.text(aim))):
                raise row.error(f"keep only darts aimed at the bull, not {quoted(row.text(aim))}.")
        times = 1 if count is None else row.whole(count)
        if not 0 <= times < 2**31:
            raise row.error(f"{quoted(row.text(counts[0]))} is not a number of darts.")
        for column in filled:
            yield from repeat(_score_in(row, column), times)


def _is_dart(cell: str) -> bool:
    if is_number(cell):
        return True
    with suppress(InputError):
        return board.region_named(cell) >= 0
    return False


def _score_in(row: Row, column: int) -> int:
    dart = row.whole(column) if is_number(row.text(column)) else row.text(column)
    try:
        return score_of(dart)
    except InputError as error:
        raise row.error(str(error)) from None


def _lettered(row: Row, sheet: Sheet) -> list[int]:
    """Return the columns of a header D1,D2,D3: three darts, though they read like doubles."""
    columns = row.columns(r"[dt]_\d")
    names = "".join(row.text(column) for column in columns).lower()
    return columns if names in ("d1d2d3", "t1t2t3") and row is not sheet.head[-1] else []


def _dart_columns(listing: Listing, header: Row) -> list[int]:
    """Return the columns that hold darts, by the clearest kind of header that there is."""
    each_dart, *one_column = map(header.columns, _HEADERS)
    if several := each_dart or _lettered(header, listing.sheet):
        return several
    found = next(filter(None, one_column), [])
    if len({label(header.text(column)) for column in found}) > 1:
        only_column(header, "score", found)
    if found != one_column[0] and (rings := header.columns(r"multiplier|mult|ring")):
        raise header.error(
            f"{header.listing(rings)} is not read. Write each dart whole, as T20 or 60."
        )
    return found
