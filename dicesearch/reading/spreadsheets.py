"""Reads strategies from tables: a policy, one vector of cutoffs, or a field of named vectors.

Cutoffs may run across a row or down a column. Where a header names the situations, it alone says
which cutoff is for which. Their order counts only where nothing names them. A table is in the
game's own points.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.kernels.arrays import Ints
from dicesearch.reading.headings import CUTOFF, TOTAL, Headings, unguarded
from dicesearch.reading.policy_tables import read_policy
from dicesearch.reading.race_sheets import race_header
from dicesearch.strategies import built_in as named
from dicesearch.strategies.blind import Cutoffs, TurnStrategy
from dicesearch.textfiles import SUMMARY, Row, Sheet, is_number, key, label, only_column
from dicesearch.turn.interface import Turn

# Regular expressions for the `label` of a column.
_NAME = r"(\w+_)?names?|name_of_\w+"
_ENTRANT = r"entrant|entry|strategy|player|team|student|author"
_NOT_A_CUTOFF = (
    r"(\w+_)?(rolls?|throws|counts?|frequency|probability|prob|chance|weight|mean|average|bust"
    r"|wins?|rank|age|year|id|date|exploitability|total)(_\w+)?"
)
_BACKWARDS = re.compile(
    r"(?i)\d (dice )?down to \d|\b[2-9] (dice )?to 1\b|descending|reversed?\b"
    r"|(highest|most) (point |dice )?first"
)
_SUMMARY = re.compile(SUMMARY)


@dataclass(frozen=True)
class _Layout:
    """Where a field's data is, when each row is an entrant.

    `columns` holds the cutoffs, in the situations' order; None means all but the name's column.
    `description` and `first_line` are for the notice.
    """

    name: int | None
    columns: list[int] | None
    rows: Iterator[Row]
    description: str
    first_line: int


def read_strategy(source: Sheet | Path, turn: Turn, least: int = 0) -> TurnStrategy:
    """Return the policy or the one vector of cutoffs that a table holds.

    The rules may make a player roll on below `least` steps.
    """
    sheet, heads = source if isinstance(source, Sheet) else Sheet(source), Headings(turn)
    path = sheet.path
    if policy := read_policy(sheet, heads, least):
        return policy
    names, batch = _down_columns(sheet, heads) or _unlabelled(sheet, heads) or _across(sheet, heads)
    if len(names) > 1:
        raise InputError(f"{path} holds {len(names)} strategies; a tournament takes it by --file.")
    return Cutoffs.of(turn, _in_steps(batch, turn)[0], str(path))


def read_field(path: Path, turn: Turn) -> tuple[list[str], Ints]:
    """Return the names of a table's entrants, and their cutoffs in steps as [entrant, situation].

    Each entrant has a row, or else a column beside one that lists the situations. If a turn has
    many situations and the table gives one cutoff for them all, the array has just one column.
    """
    sheet, heads = Sheet(path), Headings(turn)
    if race_header(sheet):
        raise InputError(f"{path} is one strategy for a race. Give it without --file.")
    if sheet.text.count("\n") > limits.ENTRANTS + len(sheet.head):
        raise InputError(f"{path} has more lines than the limit of {limits.ENTRANTS:,}.")
    names, batch = _down_columns(sheet, heads) or _across(sheet, heads, is_field=True)
    return names, _in_steps(batch, turn)


def _in_steps(points: Ints, turn: Turn) -> Ints:
    """Round cutoffs up to steps, and raise each to the least that means the same."""
    shared = points.shape[1] == 1 and not turn.few_situations
    lowest = min(turn.lowest_cutoffs) if shared else turn.lowest_cutoffs
    return np.maximum((-(-points // turn.unit)).astype(np.int32), lowest, dtype=np.int32)


def _cutoffs_in(sheet: Sheet, row: Row, columns: list[int], turn: Turn) -> list[int]:
    """Return the cutoffs in some cells of a row, in points."""
    numbers = [row.whole(column) for column in columns]
    for column in columns if turn.unit > 1 and sheet.separator in ", " else ():
        for first in range(max(0, column - 1), column + 1):
            high, low = row.text(first), row.text(first + 1)
            if re.fullmatch(r"[1-9]\d{0,2} \d{3}", f"{high} {low}") and (
                low[0] == "0" or (first == column and int(high) < min(turn.unit, 100))
            ):
                raise row.error(
                    f"{quoted(high + sheet.separator + low)} may be one number or two. Write "
                    "thousands with digits only, and 0 for a cutoff that always stops."
                )
    highest = limits.CUTOFF * turn.unit
    if numbers and not 0 <= min(numbers) <= max(numbers) <= highest:
        _checked([next(n for n in numbers if not 0 <= n <= highest)], row, turn)
    return numbers


def _checked(numbers: list[int], row: Row, turn: Turn) -> list[int]:
    """Return a cutoff for each situation, from as many numbers as the command line would take."""
    try:
        return list(named.cutoffs("", numbers, turn).cutoffs)
    except InputError as error:
        raise row.error(str(error)) from None


def _longest_list(heads: Headings) -> int:
    """Return how many rows to read of a table that should have one for each situation."""
    return 2 * max(limits.HIGHEST_SUM, len(heads.labels))


def _first_data(sheet: Sheet, heads: Headings) -> tuple[Row | None, Row]:
    """Return the row above the data, if any, and the first row in which half is numbers."""
    above = None
    for row in sheet.data():
        if 2 * sum(map(is_number, row.cells)) >= sum(map(bool, row.cells)):
            if above and _BACKWARDS.search(" ".join(above.cells)):
                raise above.error(
                    f"cutoffs go {heads.order}, unless a header names each {heads.noun}."
                )
            return above, row
        above = row
    raise InputError(
        f"{sheet.path} holds no strategy. Expected the header {heads.policy_header}, or cutoffs."
    )


def _require_cutoffs(header: Row, columns: Iterable[int], heads: Headings) -> None:
    """Refuse columns whose header says that they hold something other than cutoffs."""
    others = set(header.columns(_NOT_A_CUTOFF))
    others -= set(header.columns(r"(\w+_)?(cut_?offs?|thresholds?)(_\w+)?"))
    if wrong := [c for c in columns if c in others and heads.find(header.text(c)) is None]:
        raise header.error(
            f"{header.listing(wrong[:1])} is not a column of cutoffs. Head cutoffs with `cutoff` "
            f"or their {heads.noun}s; a policy needs the header {heads.policy_header}."
        )


def _down_columns(sheet: Sheet, heads: Headings) -> tuple[list[str], Ints] | None:
    """Read a table whose header has a column of situations, and a column for each vector."""
    for header in sheet.head:
        is_data = sum(map(is_number, header.cells)) >= max(len(heads.labels), 2)
        if is_data or heads.numbered(header) or heads.labelled(header):
            return None
        if listing := header.columns(heads.pattern):
            break
    else:
        return None
    listed = only_column(header, heads.noun, listing)
    rows = list(islice(sheet.under(header, [listed]), _longest_list(heads)))
    if len({row.text(listed) for row in rows}) < len(rows) or not header.columns(r"cut_?offs?"):
        _require_cutoffs(header, header.columns(TOTAL), heads)  # these would be a policy's rows
    if not (columns := header.columns(CUTOFF)):
        filled = (c for c, cell in enumerate(header.cells) if cell and c != listed)
        columns = [c for c in filled if any(is_number(row.text(c)) for row in rows)]
        _require_cutoffs(header, columns, heads)
    if not columns:
        raise InputError(f"{sheet.path} lists {heads.noun}s, but has no column of cutoffs.")
    batch = _by_situation(sheet, rows, listed, columns, heads)
    what = f"the {heads.noun}s from {header.listing([listed])}"
    sheet.announce(f"{what} and cutoffs from {header.listing(columns)}", header.line)
    return [_entrant_name(header, column) for column in columns], batch


def _by_situation(
    sheet: Sheet, rows: list[Row], listed: int, columns: list[int], heads: Headings
) -> Ints:
    """Return [column, situation] from rows that name their situation in the column `listed`."""
    found: dict[int, list[int]] = {}
    for row in rows:
        if (j := heads.place(row, listed)) in found:
            raise row.error(f"{heads.name(j)} has a cutoff above already.")
        found[j] = _cutoffs_in(sheet, row, columns, heads.turn)
    if missing := [j for j in range(len(heads.labels)) if j not in found]:
        raise InputError(f"{sheet.path} has no cutoff for {heads.name(missing[0])}.")
    return np.column_stack([found[j] for j in sorted(found)])


def _unlabelled(sheet: Sheet, heads: Headings) -> tuple[list[str], Ints] | None:
    """Read a vector down a column, alone or beside its situations, under no known header."""
    if _header_of_situations(sheet, heads):
        return None
    turn, (above, first) = heads.turn, _first_data(sheet, heads)
    data = list(islice(sheet.data(first.line), _longest_list(heads)))
    header = above if above and len(above.cells) == len(first.cells) else None
    pairs = (len(row.cells) == 2 and heads.looks_like_one(row.cells[0]) for row in data)
    if len(data) > 1 and all(pairs):
        if header and header.columns(CUTOFF) == [0]:
            raise header.error(
                f"cannot tell which of {header.listing([0, 1])} lists the {heads.noun}s. Head "
                f"that column `{heads.noun}`."
            )
        if header:
            _require_cutoffs(header, [1], heads)
        batch = _by_situation(sheet, data, 0, [1], heads)
        what = f"the {heads.noun}s from column 1 and cutoffs from column 2"
    elif len(data) > 1 and all(len(row.cells) == 1 for row in data):
        if header and "_" not in label(header.cells[0]):  # several words may be a title
            _require_cutoffs(header, [0], heads)
        numbers = [row.whole(0) for row in data]
        _require_no_header(numbers, first, heads)
        batch = np.array([_checked(numbers, data[-1], turn)])
        what = f"one column of cutoffs, {heads.order}"
    elif len(first.cells) == 3 != len(heads.labels) and all(map(is_number, first.cells)):
        raise first.error(f"a policy needs the header {heads.policy_header} above it.")
    else:
        return None
    sheet.announce(what, first.line)
    return [str(sheet.path)], batch


def _require_no_header(numbers: list[int], row: Row, heads: Headings) -> None:
    """Refuse cutoffs such as Farkle's 1 to 6, which can only be a header out of its place."""
    if heads.below_a_step and sorted(numbers) == heads.numbers:
        raise row.error(f"these are the {heads.noun}s, {heads.span}, where cutoffs should be.")


def _across(sheet: Sheet, heads: Headings, is_field: bool = False) -> tuple[list[str], Ints]:
    """Read a table with a row for each entrant."""
    layout = _layout_by_header(sheet, heads, is_field) or _layout_by_position(sheet, heads)
    turn, names, width, batch = heads.turn, list[str](), 0, array("q")
    could_be_header = heads.below_a_step
    for row in layout.rows:
        if len(names) == limits.ENTRANTS:
            raise row.error(f"there are more entrants than the limit of {limits.ENTRANTS:,}.")
        own = layout.columns or [c for c in range(len(row.cells)) if c != layout.name]
        numbers = _cutoffs_in(sheet, row, own, turn)
        if len(numbers) != (width := width if names else len(numbers)):
            raise row.error(f"this entrant has {len(numbers)} cutoffs, and those above {width}.")
        if could_be_header:
            _require_no_header(numbers, row, heads)
        batch.extend(numbers if width in (1, len(heads.labels)) else _checked(numbers, row, turn))
        name = _entrant_name(row, layout.name)
        if names and _SUMMARY.fullmatch(key(name).rstrip(":")):
            raise row.error(f"{quoted(name)} looks like a summary. Remove the row, or rename it.")
        names.append(name)
    if not names:
        raise InputError(f"{sheet.path} holds no entrants. Each row needs a name and its cutoffs.")
    sheet.announce(layout.description, layout.first_line)
    return names, np.asarray(batch).reshape(len(names), -1)


def _header_of_situations(sheet: Sheet, heads: Headings, is_field: bool = False) -> Row | None:
    """Return the row that heads a column for each situation, or that tries to.

    Bare numbers above one strategy are a header. In a field, or after a name, they may be cutoffs.
    """
    seen_data, count = False, len(heads.labels)
    for row in sheet.head:
        if len(row.cells) > 1 and heads.labelled(row):
            return row
        found = heads.numbered(row) if len(row.cells) > 1 else []
        in_words = 2 * sum(not is_number(row.cells[column]) for column, _ in found) > len(found)
        if found and (in_words or row.columns(f"{_NAME}|{_ENTRANT}|{heads.pattern}")):
            return row
        if found and (not row.cells[0] or (heads.below_a_step and count > 2)):
            return row
        # The bare numbers are a header too, even with one typed twice, unless they are the cutoffs
        # of the entrant STOP.
        given = sorted(number for _, number in found)
        slipped = len(given) > 5 and len({*given}) + 1 == len(given) == count
        bare = found and (given in (heads.numbers, heads.possible) or slipped)
        if bare and not seen_data and not row.columns("stop") and row is not sheet.head[-1]:
            if is_field or len(found) < len(row.cells):
                raise row.error(
                    f"this may be an entrant with these cutoffs, or a header of the {heads.noun}s. "
                    f"For an entrant, put a header above it, such as {heads.field_header}. For a "
                    f"header, write `{heads.noun}` before each number."
                )
            return row
        if (numbers := sum(map(is_number, row.cells))) >= count:
            break
        seen_data = seen_data or 2 * numbers >= len(row.cells)
    return None


def _layout_by_header(sheet: Sheet, heads: Headings, is_field: bool) -> _Layout | None:
    """Return the layout of a table whose header names the situations, or None if it does not."""
    if not (header := _header_of_situations(sheet, heads, is_field)):
        return None
    numbered, count = dict(heads.numbered(header)), len(heads.labels)
    found = {c: heads.find(str(n)) for c, n in numbered.items()} or dict(heads.labelled(header))
    numbers, columns = list(numbered.values()), list(found)
    others = [column for column in range(len(header.cells)) if column not in found]
    _require_cutoffs(header, columns, heads)
    counting = (list(range(first, first + count)) for first in (0, 1))
    says_what = rf"(\w+_)?({heads.pattern}|p)_\w+|\w+_({heads.pattern})"
    if (
        numbers in counting
        and numbers != heads.numbers
        and not found.keys() & header.columns(says_what)
    ):
        # Headers such as V1 to V11 only count the columns.
        return _headed(sheet, header, columns, others, f", {heads.order}")
    places = defaultdict(list)
    for column, situation in found.items():
        places[situation].append(column)
    if missing := [j for j in range(count) if j not in places]:
        raise header.error(f"there is no column for {heads.name(missing[0])} of {heads.rules}.")
    if strays := [c for c in places[None] if numbered[c] not in heads.possible]:
        raise header.error(f"{header.listing(strays[:1])} is not a {heads.noun} of {heads.rules}.")
    columns = [only_column(header, heads.name(j), places[j]) for j in range(count)]
    return _headed(sheet, header, columns, others)


def _headed(
    sheet: Sheet, header: Row, columns: list[int], others: list[int], order: str = ""
) -> _Layout:
    """Return the layout under a header, with the names in one of the `others` of its columns."""
    below = [row for row in sheet.head if row.line > header.line and not sheet.is_comment(row)]
    texts = [c for c in others if any(row.text(c) and not is_number(row.text(c)) for row in below)]
    choices = header.columns("names?") or header.columns(_NAME) or header.columns(_ENTRANT) or texts
    choices = [c for c in choices if c in others] or (others if len(others) == 1 else [])
    name = only_column(header, "name", choices) if choices else None
    what = f"cutoffs from {header.listing(columns)}{order}"
    if name is not None:
        what = f"names from {header.listing([name])} and {what}"
    what += f", by the header in line {header.line}"
    return _Layout(name, columns, sheet.under(header, columns), what, header.line)


def _layout_by_position(sheet: Sheet, heads: Headings) -> _Layout:
    """Return the layout of a table in which no header names the situations."""
    for header in sheet.head:
        if any(map(is_number, header.cells)):
            continue
        cutoff = header.columns(CUTOFF)
        is_standings = header.columns("wins") and header.columns(f"{_NAME}|{_ENTRANT}")
        if is_standings and len(cutoff) != 1:
            raise InputError(
                f"{sheet.path} holds standings without a cutoff for each {heads.noun} "
                "of these dice."
            )
        widest = max(len(row.cells) for row in sheet.head if row.line >= header.line)
        if len(cutoff) == 1 and 1 < widest == len(header.cells):
            _require_entrants(sheet, header.line + 1, header, heads)
            return _headed(sheet, header, cutoff, sorted({*range(widest)} - {*cutoff}))
    above, first = _first_data(sheet, heads)
    _require_entrants(sheet, first.line, above, heads)
    texts = [c for c, cell in enumerate(first.cells) if not is_number(cell)]
    named_by_number = not texts and len(first.cells) == len(heads.labels) + 1
    name = texts[0] if texts else 0 if named_by_number else None
    if above and _is_spoilt_entrant(sheet, above, heads):
        raise above.error("this looks like an entrant, but not all its cutoffs are numbers.")
    if above and len(above.cells) == len(first.cells) > 1:
        if not texts and (by_header := above.columns(f"{_NAME}|{_ENTRANT}")):
            name = by_header[0]
        own = [column for column in range(len(first.cells)) if column != name]
        _require_cutoffs(above, own, heads)
        numbered = above.columns(rf"({heads.pattern})_\d+")
        if numbered or any(re.match(r"\d", above.text(c)) for c in own):
            raise above.error(
                "this is neither an entrant with whole numbers for cutoffs, nor a header with "
                f"each {heads.noun} from {heads.span}."
            )
    what = f"cutoffs by position, {heads.order}"
    if name is not None:
        what = f"names from column {name + 1} and {what}"
    return _Layout(name, None, sheet.data(first.line), what, first.line)


def _require_entrants(sheet: Sheet, line: int, header: Row | None, heads: Headings) -> None:
    """Refuse rows from a line on that may each be a situation, as well as an entrant."""
    if heads.is_classic or (header and 0 in header.columns(f"{_NAME}|{_ENTRANT}")):
        return
    rows = list(islice(sheet.data(line), len(heads.labels) + 1))
    places = {heads.find(row.cells[0]) for row in rows if len(row.cells) > 1} - {None}
    if 2 < len(rows) == len(places) == len(heads.labels):
        raise rows[0].error(
            f"column 1 may list the {heads.noun}s or name entrants. Head it with `{heads.noun}` "
            "or with `name`."
        )


def _is_spoilt_entrant(sheet: Sheet, row: Row, heads: Headings) -> bool:
    """Say whether a row above the data ends in a cutoff, or has them all in one quoted cell."""
    if len(re.findall(r"\d+", row.cells[-1])) == len(heads.labels) > 5:
        return True
    return len(row.cells) > 2 and is_number(row.cells[-1]) and sheet.separator != " "


def _entrant_name(row: Row, column: int | None) -> str:
    """Return the name in a cell, or the row's line if there is none."""
    name = row.text(column) if column is not None else ""
    if len(name) > limits.NAME:
        raise row.error(f"the name {quoted(name)} is longer than {limits.NAME} characters.")
    return unguarded(name) or f"line {row.line}"
