"""Reads text files and tables, however a spreadsheet or a person saved them.

A `Sheet` is a file that has been decoded and can be split into rows. `read_table` finds named
columns in it, and `Listing` reads a list of values such as dice or darts. Every reader follows two
rules: a header outranks the position of a column, and a notice says what was read.
"""

import csv
import io
import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

import charset_normalizer

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.phrases import NUMBER_WORDS, plural

TITLE_ROWS = 50
"""A header is looked for in this many rows."""
SUMMARY = r"(grand_)?(totals?|sum|mean|average|avg)"
"""The labels of a row or a column that sums up the others."""
COUNT = (
    r"(observed_)?(counts?|freq|frequency|frequencies)|observed|obs|tally|occurrences|how_often"
    r"|((number|no|num)_(of_)?)?times(_rolled|_thrown|_seen|_hit)?"
    r"|(number|no|num|n)_(of_)?(rolls|throws|darts|hits)"
)
"""The labels of a column that says how often each value came up."""

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?\s?%?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_SUMMARY_CELL = re.compile(rf"(?i){SUMMARY}:?".replace("_", " "))
_SPOILT_VALUE = re.compile(
    rf"(?i)\d\d?\S?|\S\d|\d[-+/ ]\d|#\S+|\?+|-|n/?a|nan|null|{'|'.join(NUMBER_WORDS)}"
)
_PROSE = re.compile(r"(?i)\b(dice (rolls|throws)|darts? scores|my|our|the|of|at|on|from)\b")
"""Where spaces separate cells, these words tell a title from a header."""
_CELLS_LISTED = 24
_SHORTEST_NUMBERING = 5


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a file: its cells, stripped, and without the empty ones at its end."""

    path: Path
    line: int
    cells: tuple[str, ...]

    def error(self, cause: str) -> InputError:
        """Return an error that names the file and this line."""
        return InputError(f"{self.path}, line {self.line}: {cause}")

    def text(self, column: int) -> str:
        """Return a cell as it is written. A cell past the end of the row is empty."""
        return self.cells[column] if column < len(self.cells) else ""

    def number(self, column: int) -> float:
        """Return the number in a cell, which may be written as 0.25, 0,25 or 25%."""
        cell = self.text(column)
        if not is_number(cell):
            found = quoted(cell) if cell else "nothing"
            raise self.error(f"expected a number in column {column + 1}, found {found}.")
        value = float(cell.replace(",", ".").rstrip("%"))
        return value / 100 if cell.endswith("%") else value

    def whole(self, column: int) -> int:
        """Return the whole number in a cell. 1.000 is refused, since it may be a thousand."""
        cell = self.text(column)
        if len(cell) < 16 and cell.isascii() and cell.isdigit():
            return int(cell)
        value = self.number(column)
        if _THOUSANDS.fullmatch(cell):
            raise self.error(f"{quoted(cell)} may be thousands or decimals; write digits only.")
        if cell.endswith("%") or not value.is_integer():
            raise self.error(f"expected a whole number in column {column + 1}, not {quoted(cell)}.")
        return int(value)

    def columns(self, pattern: str) -> list[int]:
        """Return the columns of a header whose `label` matches a regular expression."""
        return [c for c, cell in enumerate(self.cells) if re.fullmatch(pattern, label(cell))]

    def listing(self, columns: Iterable[int]) -> str:
        """Return the cells in some columns, quoted and joined for a message."""
        shown = [quoted(self.text(column), 30) for column in columns]
        return ", ".join(shown[:_CELLS_LISTED]) + ", ..." * (len(shown) > _CELLS_LISTED)


def is_number(cell: str) -> bool:
    """Say whether `Row.number` can read a cell."""
    return len(cell) < 100 and _NUMBER.fullmatch(cell) is not None


def key(cell: str) -> str:
    """Return a name in lower case, with an underscore for each run of spaces or dashes."""
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def label(cell: str) -> str:
    """Return the words and numbers of a column's header, in lower case and joined by underscores.

    `Die 1`, `Die.1`, `die#1` and `Die1` are all `die_1`. `PlayerName` is `player_name`, and `Die #`
    is `die_no`. A unit in brackets is left out: `Score (pts)` is `score`.
    """
    text = re.sub(r"(?<=\w)\s*[(\[](%|pts|points|\d+ ?(-|to) ?\d+)[)\]]$", "", cell[:200])
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)[.,]0+$", " ", re.sub(r"#$", " no", text))
    return "_".join(re.findall(r"[0-9]+|[^\W\d_]+", text.lower()))


def read_text(path: Path | str, most: int = limits.TEXT_BYTES) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252, with plain line ends."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > most:
        raise InputError(f"{path} is larger than the limit of {limits.size_text(most)}.")
    text = _decode(data)
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV or plain text, in UTF-8.")
    for odd, plain in (
        ("\r\n", "\n"),
        ("\r", "\n"),
        ("\xa0", " "),
        ("\u202f", " "),
        ("\ufeff", ""),
    ):
        text = text.replace(odd, plain)
    return text.rstrip("\x1a")


def _decode(data: bytes) -> str | None:
    """Samples of one byte keep the library from guessing by the look of the text, by which it takes
    some short UTF-8 for Windows-1252."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    found = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=encodings,
        preemptive_behaviour=False,
    ).best()
    return None if found is None else str(found)


class Sheet:
    """A text file as rows of cells. It is opened and decoded once, so a pipe will do.

    `is_value` says which cells are data, if not only numbers are. It helps to choose the separator
    and to tell data from titles.
    """

    def __init__(self, path: Path | str, is_value: Callable[[str], bool] = is_number) -> None:
        self.path, self.is_value = Path(path), is_value
        self.text = read_text(path)
        if declared := re.match(r'"?sep=([^"\n])"?\n', self.text, re.IGNORECASE):
            self.text, self.separator = "\n" + self.text[declared.end() :], declared[1]
        else:
            self.separator = self._likeliest_separator()

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, among which a header must be."""
        return list(islice(self.rows(), TITLE_ROWS))

    def rows(self, first_line: int = 1) -> Iterator[Row]:
        """Yield the rows from a line on, except blank ones and the fences around pasted text."""
        reader = csv.reader(io.StringIO(self.text), delimiter=self.separator, skipinitialspace=True)
        line = 0
        try:
            for raw in reader:
                if reader.line_num > line + 1:
                    self._require_closed(raw, line + 1)
                cells, line = [cell.strip() for cell in raw], reader.line_num
                while cells and not cells[-1]:
                    cells.pop()
                if cells and self.separator == " " and not self.is_value(cells[0]):
                    cells = self._rejoined(cells)
                if cells and reader.line_num >= first_line and not cells[0].startswith("```"):
                    yield Row(self.path, reader.line_num, tuple(cells))
        except csv.Error as error:
            raise InputError(f"{self.path}, line {reader.line_num}: {error}.") from None

    def _require_closed(self, cells: list[str], line: int) -> None:
        """Refuse a cell of several lines that holds values: its quote may have swallowed rows."""
        for cell in filter(lambda cell: "\n" in cell, cells):
            parts = re.split(f"[\n{re.escape(self.separator)}]", cell)[1:]
            if any(self.is_value(part.strip(' "')) for part in parts):
                raise InputError(
                    f"{self.path}, line {line}: a quote is not closed on this line. What follows "
                    "may be more rows, or the rest of one cell. Close the quote, or put the cell "
                    "on one line."
                )

    def data(self, first_line: int = 1) -> Iterator[Row]:
        """Yield the rows from a line on, without comments."""
        return (row for row in self.rows(first_line) if not self.is_comment(row))

    def under(self, header: Row, columns: Collection[int]) -> Iterator[Row]:
        """Yield the rows below a header, without comments or repeats of the header.

        `columns` are those that hold values. A row above the header with a value in each of them
        is data that sorting has moved there, and is refused.
        """
        for row in self.head:
            fits = len(row.cells) > 1 and all(self.is_value(row.text(c)) for c in columns)
            if row.line < header.line and fits and len(row.cells) == len(header.cells):
                raise row.error(f"this looks like data, above the header in line {header.line}.")
        for row in self.data(header.line + 1):
            if len(row.cells) > len(header.cells):
                raise row.error("there are more cells than the header has. Is a comma unquoted?")
            if row.cells != header.cells:
                yield row

    def is_comment(self, row: Row) -> bool:
        """Say whether a row is a remark after a #. `#N/A` and `#1,3,4` are not."""
        first = row.cells[0]
        if not first.startswith("#") or re.fullmatch(r"#[A-Z][A-Z/0]*[!?]?|#{3,}|#\d+", first):
            return False
        return self.separator == " " or not any(map(self.is_value, row.cells[1:]))

    def announce(self, what: str, first_line: int) -> None:
        """Give notice of what was read, and of the titles that were skipped above a line."""
        skipped = ""
        if titles := [row for row in self.head if row.line < first_line]:
            more = f" So were {len(titles) - 1} more above it." * (len(titles) > 1)
            text = quoted(self.separator.join(titles[-1].cells), 40)
            skipped = f" Line {titles[-1].line}, {text}, was skipped as a title.{more}"
        logging.getLogger(__name__).info(f"{self.path}: read {what}.{skipped}")

    def _rejoined(self, cells: list[str]) -> list[str]:
        """Mend a header such as `Roll Die 1 Die 2`, which splitting at spaces has cut too fine."""
        numbered = [word for word, after in pairwise(cells) if after.isdigit()]
        if len(numbered) < 2 or len(set(numbered)) > 1 or self.is_value(numbered[0]):
            return cells
        return re.findall(rf"{re.escape(numbered[0])} \d+(?!\S)|\S+", " ".join(cells))

    def _likeliest_separator(self) -> str:
        """Return the separator that lays the most values bare."""
        sample = self.text[:20_000]

        def values(separator: str) -> int:
            rows = csv.reader(sample.split("\n"), delimiter=separator, skipinitialspace=True)
            counts = ((sum(self.is_value(cell.strip()) for cell in row), len(row)) for row in rows)
            return sum(found for found, cells in counts if separator != " " or 2 * found > cells)

        # Spaces and colons are common in titles, so they separate only where that finds values.
        present = [separator for separator in "\t;," if separator in sample] or [","]
        return max([*present, "|", ":", " "], key=values)


def only_column(header: Row, name: str, columns: Sequence[int]) -> int:
    """Return the one column that could hold `name`, or refuse a header that offers several."""
    if len(columns) > 1:
        raise header.error(
            f"more than one column could be the {name}: {header.listing(columns)}. Keep one."
        )
    return columns[0]


def read_table(
    source: Sheet | Path | str, names: Mapping[str, Collection[str]]
) -> tuple[dict[str, int], Iterator[Row]] | None:
    """Return each name's column and the rows of data, or None if no header has all the names.

    `names` gives regular expressions for the `label` of each name's column. Once the last row has
    been taken, a notice says which columns were read.
    """
    sheet = source if isinstance(source, Sheet) else Sheet(source)

    def rows(header: Row, columns: Collection[int]) -> Iterator[Row]:
        yield from sheet.under(header, columns)
        sheet.announce(f"the columns {header.listing(columns)}", header.line)

    for row in sheet.head:
        found = {name: row.columns("|".join(spellings)) for name, spellings in names.items()}
        if all(found.values()):
            columns = {name: only_column(row, name, choices) for name, choices in found.items()}
            return columns, rows(row, columns.values())
    return None


class Listing:
    """A list of values in a sheet, one or several to a row, below any titles and header.

    `knows` says whether a row is a header in words that the caller understands. Failing that,
    `header` is the row of words directly above the data, if it has as many cells; or else None.
    """

    def __init__(self, sheet: Sheet, knows: Callable[[Row], bool]) -> None:
        self.sheet = sheet
        self.header = self._known_header(knows)
        if self.header:
            self.first_line = self.header.line + 1
            return
        above = None
        for row in sheet.data():
            fits = above is not None and len(above.cells) == len(row.cells)
            if self._is_data(row) or (fits and any(map(sheet.is_value, row.cells))):
                self.header, self.first_line = above if fits else None, row.line
                return
            if _SPOILT_VALUE.fullmatch(row.cells[0]) and len(row.cells) == 1:
                raise row.error(f"expected a number, found {quoted(row.cells[0])}.")
            above = None if self._is_prose(row) else row
        raise InputError(f"{sheet.path} holds no numbers.")

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows of data, by which a column can be judged."""
        rows = islice(self.sheet.data(self.first_line), 10 * TITLE_ROWS)
        return [row for row in rows if not self.header or row.cells != self.header.cells]

    def values(self, column: int) -> list[str]:
        """Return the values that the sample has in a column."""
        return [row.text(column) for row in self.sample if self.sheet.is_value(row.text(column))]

    def numbers(self, column: int) -> list[float]:
        """Return the numbers that the sample has in a column."""
        return [row.number(column) for row in self.sample if is_number(row.text(column))]

    def numbers_the_rows(self, column: int) -> bool:
        """Say whether a column counts up by ones from 0 or 1, as a row number does."""
        found = self.numbers(column)
        if len(found) < max(2, len(self.values(column))) or found[0] not in (0, 1):
            return False
        return all(after == before + 1 for before, after in pairwise(found))

    def require_only_values(self, cure: str) -> None:
        """Refuse to read every cell if a header or a column of row numbers speaks against it."""
        header = self.header
        if header and (len(header.cells) > 1 or header.columns(f"{SUMMARY}|{COUNT}")):
            names = header.listing(range(len(header.cells)))
            raise header.error(f"cannot tell which columns to read among {names}. {cure}")
        width = max((len(row.cells) for row in self.sample), default=0)
        for column in range(width if 1 < width < TITLE_ROWS else 0):
            if len(self.values(column)) >= _SHORTEST_NUMBERING and self.numbers_the_rows(column):
                raise InputError(
                    f"{self.sheet.path}: column {column + 1} counts up as if it numbered the rows, "
                    f"and no header says what it is. {cure}"
                )

    def read(self, columns: Sequence[int] | None) -> Iterator[tuple[Row, Sequence[int]]]:
        """Yield each row of data with the columns to read in it: those given, or else all.

        Once the last row has been taken, a notice says what was read.
        """
        sheet, header, row = self.sheet, self.header, None
        if header and columns:
            rows, top = sheet.under(header, columns), header.line
            what = f"the {plural('column', len(columns))} {header.listing(columns)}"
        else:
            rows, top = sheet.data(self.first_line), self.first_line
            places = ", ".join(str(column + 1) for column in columns or ())
            what = f"column {places}" if columns else "every column, in order"
        for row in rows:
            if columns and _SUMMARY_CELL.fullmatch(row.cells[0]):
                raise row.error(f"{quoted(row.cells[0])} looks like a summary. Remove the row.")
            yield row, columns or range(len(row.cells))
        if row is None:
            raise InputError(f"{sheet.path} holds no numbers.")
        sheet.announce(what, top)

    def _is_data(self, row: Row) -> bool:
        values = [self.sheet.is_value(cell) for cell in row.cells if cell]
        return values[0] or 2 * sum(values) > len(values)

    def _is_prose(self, row: Row) -> bool:
        return self.sheet.separator == " " and bool(_PROSE.search(" ".join(row.cells)))

    def _known_header(self, knows: Callable[[Row], bool]) -> Row | None:
        """Return the last known header above the data: a title may use the same words."""
        header = None
        for row in self.sheet.head:
            remark = self.sheet.is_comment(row)
            if self._is_prose(row) or (remark and (header or self.sheet.separator == " ")):
                continue
            if not any(map(is_number, row.cells)) and knows(row):
                # `#,Die 1,Die 2` is a header, and `# dice` is not.
                header = header if remark and len(row.cells) == 1 else row
            elif self._is_data(row) or (header and len(row.cells) <= len(header.cells)):
                break
            else:
                header = None
        return header
