"""How a table names the situations of a turn, in its headers and in its cells."""

import re
from collections import defaultdict
from functools import cached_property

from dicesearch.errors import quoted
from dicesearch.phrases import NUMBER_WORDS
from dicesearch.rules.labels import words_in
from dicesearch.textfiles import Row, is_number, label
from dicesearch.turn.interface import Label, Turn

# Regular expressions for the `label` of a column.
TOTAL = r"(turn_)?total"
CUTOFF = r"cut_?offs?|thresholds?|(stop|hold)(_at|_from)?"
_DICE = r"(dice|die)(_left|_to_(throw|roll))?"

_FILLERS = {"cutoff", "threshold", "situation", "for"}
_THOUSANDS = re.compile(r"\d{1,3}[.,]\d{3}", re.ASCII)


def noun_for(turn: Turn) -> str:
    """Return what a message calls one of the turn's situations."""
    return "point" if turn.situation_word == "point" else "situation"


def unguarded(cell: str) -> str:
    """Return a text without the quote that `export` puts before one that looks like a formula."""
    return cell[cell[:1] == "'" and cell[1:2] in tuple("=+-@'") :]


class Headings:
    """The words for one turn's situations.

    `numbers` holds their labels if all are numbers, and is otherwise empty. `pattern` matches the
    header of a column that lists them.
    """

    def __init__(self, turn: Turn) -> None:
        self.turn, self.labels, self.word = turn, turn.situations, turn.situation_word
        numbers = [each for each in self.labels if isinstance(each, int)]
        self.numbers = numbers if len(numbers) == len(self.labels) else []
        self._places = {str(each): j for j, each in enumerate(self.labels)}
        # Outside the games that have a point, a column of `points` holds scores.
        own = "points?" if self.word == "point" else f"point|{_DICE}|{label(self.word)}"
        self.pattern = f"situations?|{own}"
        self.noun = noun_for(turn)
        self.order = "lowest point first" if self.word == "point" else f"from {self.span}"
        self.is_classic, self.possible = bool(turn.sums), turn.sums or self.numbers
        self.rules = turn.in_short or f"this game, which has {self.span}"

    @property
    def span(self) -> str:
        """The first and the last situation, in words."""
        ends = dict.fromkeys(map(_shown, (self.labels[0], self.labels[-1])))
        return " to ".join(ends) + f" {self.word}" * (self.word != self.noun)

    @property
    def policy_header(self) -> str:
        """The header that a policy's table needs."""
        return f"{self.noun},total,roll_probability"

    @property
    def field_header(self) -> str:
        """A header for a table with a row for each entrant."""
        return ",".join(["name", *map(str, self.labels)])

    @property
    def below_a_step(self) -> bool:
        """Whether the situations' numbers are too small for anyone to give them as cutoffs."""
        return bool(self.numbers) and max(self.numbers) < self.turn.unit > 1

    def name(self, situation: int) -> str:
        """Return a situation as a message names it."""
        return f"{self.noun} {_shown(self.labels[situation])}"

    def find(self, cell: str) -> int | None:
        """Return the situation that a cell such as `6`, `6 dice` or `Point 6` names, if any."""
        if (exact := self._places.get(unguarded(cell))) is not None:
            return exact
        if self.numbers:
            return self._places.get(self._number_in(cell))
        alike = self._by_words.get(_words(cell), ())
        return alike[0] if len(alike) == 1 else None

    def looks_like_one(self, cell: str) -> bool:
        """Say whether a cell is written as a situation is, though it may name none of these."""
        if self.numbers:
            return is_number(cell) or bool(self._number_in(cell))
        return self.find(cell) is not None

    def place(self, row: Row, column: int) -> int:
        """Return the situation that a cell must name."""
        cell = row.text(column)
        if self.numbers and (is_number(cell) or not cell):
            cell = str(row.whole(column))
        if (found := self.find(cell)) is None:
            shown = cell if cell.isdigit() else quoted(cell, 100)
            raise row.error(f"{shown} is not a {self.noun} of {self.rules}.")
        return found

    def numbered(self, row: Row) -> list[tuple[int, int]]:
        """Return (column, number) for the cells of a row that name situations, if they name most.

        Cells belong together when they have the same words around their number, so a `Week 3`
        beside `Point 2`, `Point 3` and so on is left out.
        """
        groups: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for column, cell in enumerate(row.cells if self.numbers else ()):
            words = [] if _THOUSANDS.fullmatch(cell) else _in_digits(cell)
            if len(numbers := [word for word in words if word.isascii() and word.isdigit()]) == 1:
                around = ("dice" if w == "die" else w for w in words if w != numbers[0])
                groups["_".join(around)].append((column, int(numbers[0])))
        wanted = set(self.numbers)

        def has_most(cells: list[tuple[int, int]]) -> bool:
            return 2 * len(wanted.intersection(number for _, number in cells)) > len(wanted)

        fitting = {words: group for words, group in groups.items() if has_most(group)}
        cutoffs = [group for words, group in fitting.items() if re.search(CUTOFF, words)]
        found = [cell for group in cutoffs or fitting.values() for cell in group]
        # A header may spell some situations in another way, as in `Point 2,3,4`.
        lacking = wanted - {number for _, number in found}
        found += [cell for group in groups.values() for cell in group if cell[1] in lacking]
        return sorted(found) if has_most(found) else []

    def labelled(self, row: Row) -> list[tuple[int, int]]:
        """Return (column, situation) for a header that names situations which are not numbers."""
        found = []
        for column, cell in enumerate(() if self.numbers else row.cells):
            if (situation := self.find(cell)) is not None:
                found.append((column, situation))
            elif is_number(cell):
                return []
        return [] if all(row.cells[column].isdigit() for column, _ in found) else found

    def _number_in(self, cell: str) -> str:
        either = f"(?:{self.pattern}|p)"
        form = rf"{either}_(?P<after>\d+)|(?P<before>\d+)_{either}"
        found = re.fullmatch(form, "_".join(_in_digits(cell)))
        return found["after"] or found["before"] if found else ""

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[int]]:
        places = defaultdict(list)
        for j, each in enumerate(self.labels):
            places[_words(str(each))].append(j)
        return places


def _shown(situation: Label) -> str:
    return str(situation) if isinstance(situation, int) else quoted(situation, 100)


def _words(text: str) -> tuple[str, ...]:
    words = words_in(text)
    return tuple([word for word in words if word not in _FILLERS] or words)


def _in_digits(cell: str) -> list[str]:
    """Return the words of a cell, with `six` as `6`."""
    return [str(NUMBER_WORDS.index(w)) if w in NUMBER_WORDS else w for w in label(cell).split("_")]
