"""Reads a file of thrown dice: the faces in the order thrown, or a tally of them.

A header says which columns hold the dice. Where it leaves that in doubt, the file is refused, and
the user can name the columns.
"""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.kernels.arrays import Ints
from dicesearch.shell import quote
from dicesearch.textfiles import COUNT, SUMMARY, Listing, Row, Sheet, is_number, label

MOST_COUNT = 10**15
MOST_SIDES = 100

# Regular expressions for the `label` of a column.
_WHICH = (
    r"red|blue|green|yellow|white|black|orange|purple|pink|brown|gr[ae]y"
    r"|first|second|third|fourth|fifth|sixth"
)
_DIE = r"die|dice"
_ROLL = r"(roll|throw)s?"
_ONE_OF_SEVERAL = (
    rf"({_DIE}|{_ROLL})_(\d\d?|[a-z]|{_WHICH})|({_WHICH})(_die|_dice)?|(\w+_)?d_\d{{1,3}}"
)
_FACE = r"faces?"
_RESULT = r"(result|value)s?"
_KIND = rf"{_DIE}|sides"
_BOOKKEEPING = (
    rf"{SUMMARY}|{_KIND}|{_ROLL}|{_RESULT}|no|id|date|day|time|game|turn|round|player|trial|"
    r"|number_of_dice|\w+_(no|number|id)"
)
"""What may stand beside the dice, and is not read."""
_KNOWN = f"{_ONE_OF_SEVERAL}|{_FACE}|{_RESULT}|{_DIE}|{_ROLL}|{COUNT}"


@dataclass(frozen=True)
class Throws:
    """What a file holds.

    `counts[f - 1]` is how often face f came up. `rolls` has a row of faces for each whole roll, or
    is None for a tally. `columns` names the columns that were read, if anything names them.
    """

    counts: Ints
    rolls: Ints | None
    columns: tuple[str, ...]


def read_throws(path: Path, sides: int | None, per_roll: int, names: Sequence[str] = ()) -> Throws:
    """Read the dice in a file, from the columns with these `names` or else by its header.

    The dice have `sides` faces; failing that, as many as the file says; failing that, six.
    """
    sheet = Sheet(path)
    if not names and (across := _tally_across(sheet, sides)):
        return across
    wanted = {label(name) for name in names}
    listing = Listing(
        sheet, lambda row: bool(wanted & set(map(label, row.cells)) or row.columns(_KNOWN))
    )
    header = listing.header
    if not listing.sample:
        raise InputError(f"{path} holds no numbers.")
    chosen = [_column_named(listing, name) for name in names]
    if len(set(chosen)) < len(chosen):
        raise InputError("--columns names the same column twice.")
    if header and (tally := _tally_columns(listing, header, chosen)):
        counts = _read_tally(sheet, header, *tally, _sides(listing, tally, sides))
        return Throws(counts, None, tuple(map(header.text, tally)))
    columns = chosen or (_dice_columns(listing, header, sides or 6) if header else [])
    if not columns:
        listing.require_only_values(_cure(listing))
    sides = _sides(listing, columns, sides)
    faces, rolls = _read_faces(listing, columns, sides, per_roll)
    read = tuple((header and header.text(column)) or str(column + 1) for column in columns)
    return Throws(np.bincount(faces, minlength=sides + 1)[1:], rolls, read)


def _column_named(listing: Listing, name: str) -> int:
    """Return the column that has this header, or else this number, counting from 1."""
    cells = listing.header.cells if listing.header else ()
    found = [c for c, cell in enumerate(cells) if cell == name] or [
        c for c, cell in enumerate(cells) if label(cell) == label(name)
    ]
    if len(found) == 1:
        return found[0]
    width = max(len(cells), *(len(row.cells) for row in listing.sample))
    if re.fullmatch(r"\d{1,9}", name, re.ASCII) and 1 <= int(name) <= width:
        return int(name) - 1
    fault = f"{listing.sheet.path} has {'more than one' if found else 'no'} column {quoted(name)}."
    known = f"one of {listing.header.listing(range(len(cells)))}, or " if listing.header else ""
    offer = "" if found else suggestion(name, cells)
    raise InputError(f"{fault}{offer} Give --columns {known}a column's number from 1 to {width}.")


def _cure(listing: Listing) -> str:
    """Return advice to name the columns, with those that could be dice as the example."""
    header = listing.header
    if header and len(header.cells) == 2 and _lists_faces(listing, 0, 4):
        return "To say which it is, head a tally with face,count; or one die a row with roll,die."
    width = min(max(len(row.cells) for row in listing.sample), 4 * limits.DICE)
    likely = [c for c in range(width) if listing.values(c) and not listing.numbers_the_rows(c)]
    if header:
        likely = [c for c in likely if c not in header.columns(_BOOKKEEPING)] or likely
    names = [header.text(c) if header and "," not in header.text(c) else str(c + 1) for c in likely]
    flag = f"--columns {quote(','.join(names[:6]) or 'A,B')}"
    return f"Name those that hold single dice, as in {flag}; or head a tally with face,count."


def _dice_columns(listing: Listing, header: Row, sides: int) -> list[int]:
    """Return the columns that hold dice, by the clearest kind of header that there is.

    Beside `result`, a `die` says which die was thrown. Beside `die 1`, a `result` is the sum. No
    columns are returned if any other might hold dice too, or counts.
    """

    def filled(pattern: str) -> list[int]:
        return [column for column in header.columns(pattern) if listing.values(column)]

    if not filled(".*"):
        return header.columns(_KNOWN)
    found = filled(_ONE_OF_SEVERAL)
    if found and "." in header.text(found[0]):  # Programs number a repeated `Die` as `Die.1`.
        found = sorted({*found, *filled(label(header.text(found[0])).removesuffix("_1"))})
    if not found:
        found = filled(_FACE) or filled(_RESULT) or _die_or_roll(listing, header, sides)
        may_be_tallied = found and len(filled(".*")) > 1 and _lists_faces(listing, found[0], 4)
        if may_be_tallied or len({label(header.text(column)) for column in found}) > 1:
            return []
    unknown = set(filled(".*")) - {*found, *header.columns(_BOOKKEEPING)}
    return found if all(map(listing.numbers_the_rows, unknown)) else []


def _die_or_roll(listing: Listing, header: Row, sides: int) -> list[int]:
    """Either header may only number the dice or the rolls, so their contents must decide."""
    found = [column for column in header.columns(f"{_DIE}|{_ROLL}") if listing.values(column)]
    if len({label(header.text(column)) for column in found}) < 2:
        return found
    left = [column for column in found if not _cannot_be_dice(listing, column, sides)]
    # A column that never changes may only say which die was thrown.
    if len(left) != 1 or (len(listing.sample) > 2 and len({*listing.numbers(left[0])}) < 2):
        either = " or in ".join(header.listing([column]) for column in found)
        flags = " or ".join(f"--columns {quote(header.text(c))}" for c in found)
        raise header.error(f"the faces may be in {either}. Say which, with {flags}.")
    return left


def _lists_faces(listing: Listing, column: int, fewest: int) -> bool:
    """Say whether a column has each number from 1 up just once, as a tally's faces do."""
    found = sorted(listing.numbers(column))
    return len(found) >= fewest and found == list(range(1, len(found) + 1))


def _cannot_be_dice(listing: Listing, column: int, sides: int) -> bool:
    """Say whether a column only counts: the rows, round and round, or up past the last face."""
    found = listing.numbers(column)
    rising = {after - before for before, after in pairwise(found)} <= {0, 1} and found[0] in (0, 1)
    laps = 1 < max(found) < len(found) / 4
    goes_round = laps and found == [1 + place % max(found) for place in range(len(found))]
    return listing.numbers_the_rows(column) or goes_round or (rising and found[-1] > sides)


def _sides(listing: Listing, columns: Sequence[int], given: int | None) -> int:
    """Return the dice's number of sides, which a header or a cell such as `d20` may state."""
    stated: set[int] = set()
    if header := listing.header:
        if sums := [c for c in header.columns(r"([2-9]|\d\d)_d_\d+") if c in columns]:
            raise header.error(f"{header.listing(sums)} holds sums. List each die by itself.")
        sizes = [_size_in(cell) for cell in header.cells]
        if 1 not in sizes:  # d1, d2, d3 only number the dice
            stated = {size for c, size in enumerate(sizes) if size and c in columns}
        if len(stated) > 1:
            raise header.error(
                f"the columns {header.listing(columns)} are dice of different sizes. Test each "
                f"by itself, as in --columns {quote(header.text(columns[0]))}."
            )
        for column in set(header.columns(_KIND)) - set(columns):
            prefix = "d" * (label(header.text(column)) == "sides")
            cells = {row.text(column) for row in listing.sheet.data(listing.first_line)}
            if 1 not in (kinds := {size for cell in cells if (size := _size_in(prefix + cell))}):
                stated |= kinds
    kinds_text = " and ".join(f"d{size}" for size in sorted(stated)[:6])
    if len(stated) > 1:
        raise InputError(f"{listing.sheet.path} mixes {kinds_text}. Put each in a file of its own.")
    if stated and given not in (None, *stated):
        raise InputError(f"{listing.sheet.path} says {kinds_text}, but --sides is {given}.")
    sides = given or min(stated, default=6)
    return limits.require_whole("The number of sides", sides, 2, MOST_SIDES)


def _size_in(cell: str) -> int | None:
    """Return 20 for a cell such as `d20`, `1d20` or `red d20`."""
    found = re.search(r"(?:^|_)d_(\d+)(?:_|$)", label(cell))
    return int(found[1]) if found else None


def _read_faces(
    listing: Listing, columns: Sequence[int], sides: int, per_roll: int
) -> tuple[Ints, Ints]:
    """Return every face, and the whole rolls among them as rows of `per_roll` faces."""
    thrown, row_lengths = array("b"), array("i")
    for row, own in listing.read(columns):
        found = [_face(row, column, sides) for column in own if row.text(column)]
        thrown.extend(found)
        row_lengths.append(len(found))
    faces, is_a_roll = np.array(thrown), np.array(row_lengths) == per_roll
    # With a roll to a row, a missing die must not shift the later ones into the wrong rolls.
    if is_a_roll.mean() > 0.5:
        return faces, faces[np.repeat(is_a_roll, row_lengths)].reshape(-1, per_roll)
    return faces, faces[: len(faces) - len(faces) % per_roll].reshape(-1, per_roll)


def _face(row: Row, column: int, sides: int) -> int:
    if not 1 <= (number := row.whole(column)) <= sides:
        raise row.error(
            f"{number:.15g} is not a face from 1 to {sides}. List each die by itself; leave out "
            "sums and row numbers with --columns; for other dice, give --sides."
        )
    return number


def _tally_columns(listing: Listing, header: Row, chosen: list[int]) -> tuple[int, int] | None:
    """Return the columns of the faces and of their counts, if the table is a tally."""
    read = chosen or [c for c in range(len(header.cells)) if listing.values(c)]
    counts = [c for c in header.columns(COUNT) if c in (chosen or [c])]
    faces = [c for c in header.columns(_FACE) if c in read]
    faces = faces or [c for c in header.columns(_RESULT) if c in chosen[:1] and len(chosen) == 2]
    if faces and len(set(found := listing.numbers(faces[0]))) == len(found):
        beside = [c for c in chosen if c not in faces] if chosen else header.columns("rolls")
        counts = counts or beside
    if counts and not faces:
        faces = [c for c in read if c not in counts and _lists_faces(listing, c, 2)]
    if not faces or not counts:
        return None
    if len(faces) > 1 or len(counts) > 1:
        raise header.error(
            f"more than one column could be the {'face' if len(faces) > 1 else 'count'}. Name the "
            f"face's and the count's, as in --columns {faces[0] + 1},{counts[0] + 1}."
        )
    return faces[0], counts[0]


def _read_tally(sheet: Sheet, header: Row, face_at: int, count_at: int, sides: int) -> Ints:
    counts: dict[int, int] = {}
    for row in sheet.under(header, [face_at, count_at]):
        if face_at in row.columns(SUMMARY):
            continue
        if (face := _face(row, face_at, sides)) in counts:
            raise row.error(f"face {face} is counted twice; keep one row for each face.")
        counts[face] = _count(row, count_at)
    for face in range(1, sides + 1):
        if face not in counts:
            raise InputError(f"{sheet.path} has no count for face {face}. Add it, or give --sides.")
    sheet.announce(f"a tally from the columns {header.listing([face_at, count_at])}", header.line)
    return np.array([counts[face] for face in sorted(counts)])


def _tally_across(sheet: Sheet, sides: int | None) -> Throws | None:
    """Read a tally that is only two rows: each face in order, over its count."""
    if len(sheet.head) < 2:
        return None
    *titles, header, row = sheet.head
    columns = header.columns(r"((face|side)_)?\d+(_s)?")
    faces = [re.sub(r"\D", "", label(header.text(column))) for column in columns]
    if faces != [str(face + 1) for face in range(sides or 6)]:
        return None
    if any(is_number(title.cells[0]) for title in titles) or len(row.cells) > len(header.cells):
        return None
    counts = np.array([_count(row, column) for column in columns])
    sheet.announce(f"a tally from the columns {header.listing(columns)}", header.line)
    return Throws(counts, None, tuple(map(header.text, columns)))


def _count(row: Row, column: int) -> int:
    if not 0 <= (count := row.whole(column)) <= MOST_COUNT:
        raise row.error(f"a count must be from 0 to {MOST_COUNT:,}.")
    return count
