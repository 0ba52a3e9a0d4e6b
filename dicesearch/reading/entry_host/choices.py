"""Asks an entry's `choose` which throw it makes, and which move it takes with each roll."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NamedTuple

from dicesearch.child.channel import last_line
from dicesearch.reading.entry_host.faults import Fault
from dicesearch.reading.entry_host.parameters import Bound
from dicesearch.rules.dice_names import dice_in

Picks = tuple[tuple[int, ...], ...]
"""For each total and each situation as written, where its row begins in `Chooser.rows`.

There is just one total if the entry's choices do not depend on it."""


class _Pair(NamedTuple):
    gain: int
    follows: Any


class Move(_Pair):
    """A move as an entry sees it: the pair of its `gain` and what `follows`.

    That is a situation, or "bank", "bust" or "wipe". `keep` has the faces set aside, if any.
    """

    keep: Any = None

    @property
    def situation(self) -> Any:
        """Another name for `follows`."""
        return self.follows

    dice_left = situation


def _move(gain: int, follows: Any, keep: Any) -> Move:
    move = Move(gain, follows)
    move.keep = _frozen(keep)
    return move


def _place_of(chosen: Any, options: list[Any]) -> int | None:
    """Return which option an answer names. A whole number names the throw of so many dice."""
    for place, option in enumerate(options):
        if option is chosen:
            return place
    if isinstance(chosen, str | tuple):
        return options.index(chosen) if chosen in options else None
    if not isinstance(chosen, Real) or isinstance(chosen, bool) or isinstance(options[0], Move):
        return None
    counts = list(map(dice_in, options))
    return counts.index(chosen) if counts.count(chosen) == 1 else None  # type: ignore[arg-type]


def _frozen(faces: Any) -> Any:
    return tuple(faces) if isinstance(faces, list) else faces


class Chooser:
    """Collects `rows` of choices, one after another: a throw, then a move for each of its rolls.

    `menu` has [column, throws] for each of the `situations`, where the column is None if the player
    must throw there. A throw is [label, rolls], with no rolls if none leaves a choice; a roll is
    [faces, moves], and a move [gain, what follows, the faces kept]. What follows is a situation's
    number, or an ending's name. The first row takes the first of everything.

    In a game with no stop to decide, the entry's `play` is its `thrower`.
    """

    def __init__(
        self,
        choose: Bound | None,
        thrower: Bound | None,
        situations: list[Any],
        menu: list[Any],
        file: str,
        note: Callable[[Bound, list[Any]], None],
    ) -> None:
        self.choose, self.thrower, self.file, self.note = choose, thrower, file, note
        self.situations = situations
        self.menu = [
            (column, [(name, self._offers(rolls)) for name, rolls in throws])
            for column, throws in menu
        ]
        self.rows = [0]
        self._starts: dict[tuple[int, ...], int] = {}
        self._hashes = {0: 0}
        self._known: dict[tuple[int, int], int] = {}
        self._facts = [fact for each in (choose, thrower) if each for fact in each.facts]
        self._watching = [fact for fact in self._facts if fact not in _OF_THE_TURN]
        self._seen: list[Any] = []
        self._names = [tuple(name for name, _ in throws) for _, throws in self.menu]
        self._thrown: dict[tuple[Any, ...], int] = {}
        self._offering = {
            id(rolls): [(at, *offer) for at, offer in enumerate(rolls, 1) if len(offer[1]) > 1]
            for _, throws in self.menu
            for _, rolls in throws
        }
        self._one_choice = (
            not any(self._offering.values())
            and len({*self._names}) == 1
            and not {"total", "situation"} & {*self._facts}
        )
        """Whether all that it chooses is one throw, which is the same in every situation."""

    def _offers(self, rolls: list[Any]) -> list[tuple[Any, list[Move]]]:
        def move(gain: int, follows: int | str, keep: Any) -> Move:
            named = follows if isinstance(follows, str) else self.situations[follows]
            return _move(gain, named, keep)

        return [(_frozen(faces), [move(*each) for each in moves]) for faces, moves in rolls]

    def picks(
        self, known: dict[str, Any], totals: Sequence[int], throws: Callable[[int, int], bool]
    ) -> tuple[Picks, int]:
        """Return its choices wherever it `throws`, and how many questions they took."""
        if (seen := [known[fact] for fact in self._watching]) != self._seen:
            self._seen, self._known, self._thrown = seen, {}, {}
        by_total, picks, asked = "total" in self._facts, [], 0
        if self._one_choice:
            throw = self._row({**known, "total": 0}, 0)[0]
            return ((self._start_of((throw,)),) * len(self.menu),), 1
        for step, total in enumerate(totals if by_total else [0]):
            starts = []
            for number, (column, _) in enumerate(self.menu):
                if by_total and column is not None and not throws(step, column):
                    starts.append(0)
                    continue
                if (step, number) not in self._known:
                    row = self._row({**known, "total": total}, number)
                    self._known[step, number], asked = self._start_of(row), asked + len(row)
                starts.append(self._known[step, number])
            picks.append(tuple(starts))
        return tuple(picks), asked

    def fingerprint(self, picks: Picks) -> int:
        """Return a number for some choices that does not depend on where their rows lie."""
        return hash(tuple(self._hashes[start] for starts in picks for start in starts))

    def _start_of(self, row: tuple[int, ...]) -> int:
        if row not in self._starts:
            self._starts[row], self._hashes[len(self.rows)] = len(self.rows), hash(row)
            self.rows += row
        return self._starts[row]

    def _row(self, known: dict[str, Any], situation: int) -> tuple[int, ...]:
        """The throw, and then the move for each of its rolls."""
        known["situation"], throws = self.situations[situation], self.menu[situation][1]
        question = (
            self._names[situation],
            known["total"],
            "situation" in self._facts and situation + 1,
        )
        if len(throws) > 1 and question not in self._thrown:
            self._thrown[question] = self._throw(list(question[0]), known)
        throw = self._thrown.get(question, 0)
        row = [throw] + [0] * len(rolls := throws[throw][1])
        for place, faces, moves in self._offering[id(rolls)]:
            row[place] = self._pick(moves, faces, known)
        return tuple(row)

    def throw_in(self, situation: int, known: dict[str, Any]) -> int:
        """Return which throw it makes, if it is asked just about this one."""
        names = self._names[situation]
        return self._throw(list(names), known) if len(names) > 1 else 0

    def move_with(self, situation: int, throw: int, roll: int, known: dict[str, Any]) -> int:
        """The same for the move that it takes with a roll that leaves a choice."""
        faces, moves = self.menu[situation][1][throw][1][roll]
        return self._pick(moves, faces, known)

    def _throw(self, names: list[str], known: dict[str, Any]) -> int:
        if not self.thrower:
            return self._pick(names, None, known)
        self.note(self.thrower, arguments := [known[fact] for fact in self.thrower.facts])
        chosen = self.thrower.call(*arguments)
        if self.choose and isinstance(chosen, bool | None):  # It has nothing to say of the throw.
            return self._pick(names, None, known)
        if (place := _place_of(chosen, names)) is None:
            cure = f"Here nobody decides when to stop. Return {_some_throws(names)}"
            raise self._fault(f"returned {_said(chosen)}. {cure}", self.thrower, arguments)
        if self.choose and not any(self._offering.values()):
            text = "names its throw in play, so its choose is never asked. Keep one of the two"
            raise self._fault(text, self.thrower, arguments)
        return place

    def _pick(self, options: list[Any], roll: Any, known: dict[str, Any]) -> int:
        assert self.choose
        known["options"], known["roll"] = list(options), roll
        self.note(self.choose, arguments := [known[fact] for fact in self.choose.facts])
        chosen = self.choose.call(*arguments)
        if (place := _place_of(chosen, options)) is None:
            known["options"][:] = options
            cure = f"one of the options, such as {options[0]!r}"
            cure = cure if isinstance(options[0], Move) else _some_throws(options)
            text = f"returned {_said(chosen)} from choose. Return {cure}"
            raise self._fault(text, self.choose, arguments)
        return place

    def _fault(self, text: str, function: Bound, arguments: list[Any]) -> Fault:
        return Fault(text, last_line(function.call, arguments, self.file))


def _said(answer: Any) -> str:
    return "nothing" if answer is None else f"{answer!r:.60}"


def _some_throws(names: list[str]) -> str:
    counts = [dice_in(name) for name in names]
    if None in counts or len(set(counts)) < len(counts):
        return f"the name of a throw, such as {names[0]!r}"
    return f"the number of dice to throw: one of {', '.join(map(str, counts))}"


_OF_THE_TURN = "options", "roll", "total", "situation"
