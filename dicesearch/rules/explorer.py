"""From the functions that state a turn to its arrays, by visiting every situation that it reaches.

Flags, scoring tables and Python files all come through here. docs/own-games.md describes the
functions `throws`, `moves` and `may_stop`.
"""

import json
import logging
import math
import time
import traceback
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.rules.dice import Dice
from dicesearch.rules.labels import label_of, natural, told_apart
from dicesearch.rules.own_words import OwnWords
from dicesearch.rules.reach import Levels
from dicesearch.rules.situations import as_data
from dicesearch.rules.written import BANK, BUST, ENDING_WORDS, WIPE, Indices, WrittenTurn

_ENDINGS: dict[Hashable, int] = {word: ending for ending, word in ENDING_WORDS.items()}
_ASKED_TWICE = 500
_NOTHING: Any = object()


class TurnError(InputError):
    """A fault in the rules of a turn. Whoever knows the game's file puts its name in front."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def in_file(self, name: str) -> InputError:
        """The same fault, with the file's name and any line."""
        return InputError(f"{name}{f', line {self.line}' * bool(self.line)}: {self}")


@dataclass(frozen=True)
class Throw:
    """A mapping from rolls to weights that has a label of its own."""

    label: str
    weights: Mapping[Any, Any]


class Progress:
    """Says now and then how far a slow compilation has come."""

    def __init__(self, what: str) -> None:
        self.what, self.due = what, time.monotonic() + 2

    def tell(self, situations: int, rolls: int) -> None:
        """Say how much has been found so far, at most once in five seconds."""
        if time.monotonic() >= self.due:
            self.due = time.monotonic() + 5
            logging.getLogger("dicesearch").info(
                "Compiling %s: %s situations and %s rolls so far.",
                *(self.what, f"{situations:,}", f"{rolls:,}"),
            )


def explore(
    start: Hashable,
    throws: Callable[[Any], Any],
    moves: Callable[[Any, Any], Any],
    may_stop: Callable[[Any], Any] | None = None,
    *,
    situation_word: str = "situation",
    describe: Callable[[Any], Any] | None = None,
    words: OwnWords | None = None,
) -> WrittenTurn:
    """The turn that these functions state. They run in this process, where a hang is not caught."""
    return Explorer(start, throws, moves, may_stop, describe).run(situation_word, words)


def raised(who: str, error: BaseException, file: str | None, where: str = "") -> TurnError:
    """An exception in the user's code, as a fault at the last line of their file that ran."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    what = type(error).__name__ + f": {quoted(error, 200)}" * bool(str(error))
    return TurnError(f"{who} raised {what}{where}.", lines[-1] if lines else None)


class Explorer:
    """One exploration. Another thread may read `calls`, `size` and `where` while it runs."""

    def __init__(
        self,
        start: Hashable,
        throws: Callable[[Any], Any],
        moves: Callable[[Any, Any], Any],
        may_stop: Callable[[Any], Any] | None = None,
        describe: Callable[[Any], Any] | None = None,
        file: str | None = None,
    ) -> None:
        self.start, self._throws, self._moves, self._may_stop = start, throws, moves, may_stop
        self._describe, self.file = describe, file
        self._descriptions: list[str] = []
        self.asking, self._label, self._roll = "start", "", _NOTHING
        self.arguments: Mapping[str, Any] | None = None
        """Those of a function between turns, while it is the one that is being asked."""
        self.calls, self._progress = 0, Progress("the game")
        self._levels: Levels | None = None
        self.situations: list[Any] = []
        self._situation_labels: list[str] = []
        self._numbers = dict(_ENDINGS)
        self._labels: dict[str, int] = {}
        self._label_numbers: dict[Any, int] = {}
        self._notations: dict[str, tuple[list[Any], list[float], list[int]]] = {}
        self._answers: list[tuple[Any, Any, list[Any]]] = []
        self._stops: list[bool] = []
        self._first_throw, self._first_roll, self._first_move = (array("i", [0]) for _ in range(3))
        self._throw_label, self._roll_label = array("i"), array("i")
        self._follows, self._keep_label = array("i"), array("i")
        self._chance, self._gain = array("d"), array("q")

    @property
    def size(self) -> tuple[int, int]:
        """How many situations and rolls have been found so far."""
        return len(self.situations), len(self._chance)

    @property
    def where(self) -> str:
        """The situation and the roll that are being asked about, to end a sentence with."""
        if (arguments := self.arguments) is not None:
            given = (f"{name}={value!r:.100}" for name, value in arguments.items())
            return f", with {', '.join(given)}" * bool(arguments)
        roll = self._roll
        with_roll = "" if roll is _NOTHING else f" with the roll {quoted(label_of(roll), 100)}"
        return f", in situation {quoted(self._label, 100)}{with_roll}" if self._label else ""

    def run(self, situation_word: str = "situation", words: OwnWords | None = None) -> WrittenTurn:
        """Ask about every situation and roll. A fault raises TurnError."""
        with self.blaming():
            self.explore_from(self.start)
        return self.finish(situation_word, words)[0]

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Turn an exception in the game's code into a fault of the question that is being put."""
        try:
            yield
        except TurnError, MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise raised(self.asking, error, self.file, self.where) from error

    def note(self, asking: str, arguments: Mapping[str, Any]) -> None:
        """Note a question to another of the game's functions."""
        self.asking, self.arguments = asking, arguments
        self.calls += 1

    def explore_from(self, opening: Hashable) -> int:
        """Visit all that can follow an opening, and return its number in the order of discovery."""
        if (number := self._number(opening)) < 0:
            raise self._fault(f"is {quoted(opening)}, which ends a turn", "Rename it.")
        while (visited := len(self._stops)) < len(self.situations):
            self._label, self.arguments = self._situation_labels[visited], None
            self._visit(self.situations[visited])
            self._progress.tell(*self.size)
        return number

    @property
    def levels(self) -> Levels:
        """The turn so far, with its situations in the order of discovery."""
        if self._levels is None or len(self._levels.may_stop) < len(self._stops):
            parts = self._stops, self._first_throw, self._first_roll, self._chance
            self._levels = Levels(
                *map(np.array, (*parts, self._first_move, self._gain, self._follows))
            )
        return self._levels

    def finish(
        self, situation_word: str = "situation", words: OwnWords | None = None
    ) -> tuple[WrittenTurn, Indices]:
        """Return the turn, which starts in the first opening; and each situation's number in it."""
        self.arguments = None
        with self.blaming():
            self._ask_again()
        return self._sorted(situation_word, words or OwnWords())

    def _fault(self, cause: str, cure: str = "") -> TurnError:
        return TurnError(f"{self.asking} {cause}{self.where}. {cure}".strip())

    def _visit(self, situation: Any) -> None:
        self.asking, self._roll = "may_stop()", _NOTHING
        stops = True if self._may_stop is None else self._may_stop(situation)
        if stops is None:
            raise self._fault("returned None", "Return True or False.")
        self._stops.append(bool(stops))
        if self._describe:
            self.asking = "describe_situation()"
            text = self._describe(situation)
            if not isinstance(text, str) or len(text) > limits.LABEL:
                cure = f"Return text, of at most {limits.LABEL:,} characters."
                raise self._fault(f"returned {quoted(text)}", cure)
            self._descriptions.append(label_of(" ".join(text.split())) if text.strip() else "")
        self.asking = "throws()"
        offered = self._throws(situation)
        single = isinstance(offered, str | Mapping | Throw) or not isinstance(offered, Iterable)
        throws = [offered] if single else self._listed(offered)
        if not throws:
            raise self._fault("offers no throw", 'To end the turn, let a move lead to "bank".')
        for number, throw in enumerate(throws, 1):
            self.asking, self._roll = "throws()", _NOTHING
            label, rolls, chances, labels = self._read(throw, "throw" + f" {number}" * (not single))
            if len(self._chance) + len(rolls) > limits.TURN_ROLLS:
                raise self._too_many(f"{limits.TURN_ROLLS:,} rolls")
            self._throw_label.append(self._labels.setdefault(label, len(self._labels)))
            self._chance.extend(chances)
            self._roll_label.extend(labels)
            self._first_roll.append(len(self._chance))
            self._add_moves(situation, rolls)
        self._first_throw.append(len(self._throw_label))

    def _read(self, throw: Any, label: str) -> tuple[str, list[Any], list[float], list[int]]:
        """A throw's label, and its rolls with their chances and the indices of their labels."""
        if isinstance(throw, str):
            if throw not in self._notations:
                self._notations[throw] = self._weighed(self._dice(throw).rolls())
            return label_of(throw.strip()), *self._notations[throw]
        if isinstance(throw, tuple) and len(throw) == 2 and isinstance(throw[0], str):
            return self._short_label(throw[0]), *self._read(throw[1], label)[1:]
        if isinstance(throw, Throw):
            return throw.label, *self._weighed(throw.weights)
        if isinstance(throw, Mapping):
            return label, *self._weighed(throw)
        raise self._fault(
            f"returned {quoted(throw)}",
            'Return dice such as "3d6", a mapping from rolls to weights, or a list of these. '
            "In the list, a pair (name, throw) names one.",
        )

    def _dice(self, notation: str) -> Dice:
        try:
            dice = Dice.as_written(notation)
        except InputError as error:
            raise self._fault(f"returned {quoted(notation)}", str(error)) from None
        if dice.plus:
            cure = "A roll holds only faces, so add the constant in moves()."
            raise self._fault(f"returned {quoted(notation)}", cure)
        if dice.roll_count > limits.NOTATION_ROLLS:
            raise self._fault(
                f"returned {quoted(notation)}, which has {dice.roll_count:,} rolls",
                f"The limit is {limits.NOTATION_ROLLS:,}. Return a mapping of only what matters.",
            )
        return dice

    def _weighed(self, weights: Mapping[Any, Any]) -> tuple[list[Any], list[float], list[int]]:
        if len(weights) > limits.TURN_ROLLS:
            raise self._too_many(f"{limits.TURN_ROLLS:,} rolls")
        rolls: list[Any] = []
        kept: list[Any] = []
        for self._roll, weight in weights.items():
            self.calls += 1
            if type(weight) is not int or weight < 0:
                weight = self._weight(weight)
            if weight:
                rolls.append(self._roll)
                kept.append(weight)
        self._roll = _NOTHING
        total = sum(kept)
        if not 0 < total < math.inf:
            raise self._fault(f"gave weights that add up to {total}", "Some roll must come up.")
        return rolls, [weight / total for weight in kept], list(map(self._labelled, rolls))

    def _weight(self, weight: Any) -> float:
        if isinstance(weight, Real | Decimal) and 0 <= float(weight) < math.inf:
            return float(weight)
        cure = "A weight is a finite number, and never negative."
        raise self._fault(f"gave the weight {quoted(weight)}", cure)

    def _labelled(self, value: Any) -> int:
        """The index of the label of a roll, or of the faces that a move keeps."""
        number = self._label_numbers.get(value)
        if number is None:
            self.calls += 1
            number = self._labels.setdefault(self._short_label(value), len(self._labels))
            self._label_numbers[value] = number
        return number

    def _add_moves(self, situation: Any, rolls: list[Any]) -> None:
        """The inner loop, so the usual move is checked on the spot."""
        self.asking = "moves()"
        gains, follows, keeps = self._gain, self._follows, self._keep_label
        for self._roll in rolls:
            self.calls += 1
            moves = self._moves(situation, self._roll)
            if type(moves) is not list:
                moves = self._listed(moves)
            if len(self._answers) < _ASKED_TWICE:
                self._answers.append((situation, self._roll, list(moves)))
            for move in moves:
                usual = type(move) is tuple and 2 <= len(move) <= 3 and type(move[0]) is int
                if not (usual and 0 <= move[0] <= limits.GAIN):
                    move = self._checked(move)
                after = self._number(move[1])
                if move[0] and after < BANK:
                    raise self._gain_on_a_loss(*move[:2])
                gains.append(move[0])
                follows.append(after)
                keeps.append(self._kept(move[2]) if len(move) > 2 else -1)
            if len(gains) > limits.TURN_MOVES:
                raise self._too_many(f"{limits.TURN_MOVES:,} moves")
            self._first_move.append(len(gains))

    def _listed(self, choices: Any) -> list[Any]:
        if choices is None:
            return []
        if isinstance(choices, str | Mapping) or not isinstance(choices, Iterable):
            raise self._not_a_move(choices)
        listed = list(islice(choices, limits.CHOICES + 1))
        if len(listed) > limits.CHOICES:
            raise self._fault(f"offers more than the limit of {limits.CHOICES:,} choices")
        return listed

    def _not_a_move(self, found: Any) -> TurnError:
        return self._fault(
            f"gave {quoted(found)} in place of its moves",
            'Return a list of (gain, what follows), such as [(5, "bank")], or [] for a bust.',
        )

    def _gain_on_a_loss(self, gain: int, ending: str) -> TurnError:
        return self._fault(
            f"gave the gain {gain} on a move to {quoted(ending)}",
            f'Such a turn scores nothing: write (0, "{ending}"). To keep the total and add to it, '
            f'write ({gain}, "bank").',
        )

    def _checked(self, move: Any) -> tuple[Any, ...]:
        if not isinstance(move, tuple | list) or not 2 <= len(move) <= 3:
            raise self._not_a_move(move)
        gain: Any = move[0].item() if isinstance(move[0], np.generic) else move[0]
        if not (isinstance(gain, Real) and 0 <= float(gain) <= limits.GAIN and gain % 1 == 0):
            cure = f"A gain is a whole number from 0 to {limits.GAIN:,}, never negative."
            raise self._fault(f"gave the gain {quoted(gain)}", cure)
        return int(float(gain)), *move[1:]

    def _kept(self, faces: Any) -> int:
        return (
            -1 if faces is None else self._labelled(tuple(faces) if type(faces) is list else faces)
        )

    def _number(self, situation: Any) -> int:
        """The index of a situation in the order of discovery, or the code of an ending."""
        try:
            return self._numbers[situation]
        except KeyError:
            pass
        except TypeError:
            cure = "A situation must be hashable: use a tuple in place of a list."
            raise self._fault(f"gave the situation {quoted(situation)}", cure) from None
        if isinstance(situation, str) and situation.strip().lower() in _ENDINGS:
            cure = f'To end the turn, write "{situation.strip().lower()}".'
            raise self._fault(f"gave the situation {quoted(situation)}", cure)
        if len(self.situations) >= limits.SITUATIONS:
            raise self._too_many(f"{limits.SITUATIONS:,} situations")
        self._situation_labels.append(self._short_label(situation))
        self._numbers[situation] = len(self.situations)
        self.situations.append(situation)
        return len(self.situations) - 1

    def _short_label(self, value: Any) -> str:
        label = label_of(value)
        if len(label) > limits.LABEL:
            raise self._fault(
                f"gave {quoted(label)}, which is over {limits.LABEL:,} characters long",
                "Are the situations endless? Keep in one only what the rest of the turn needs.",
            )
        return label

    def _too_many(self, what: str) -> TurnError:
        return TurnError(
            f"The turn passes the limit of {what}{self.where}. Are the situations endless? "
            "Keep in one only what the rest of the turn needs, and leave out the total."
        )

    def _ask_again(self) -> None:
        """Rules that throw their own dice, or remember, would be taken for some other game."""
        self.asking = "moves()"
        for situation, roll, answer in reversed(self._answers):
            self._label, self._roll = self._situation_labels[self._numbers[situation]], roll
            self.calls += 1
            again = self._listed(self._moves(situation, self._roll))
            if len(again) != len(answer) or (
                again != answer and any(m not in again for m in answer)
            ):
                raise self._fault(
                    "changed its answer when asked again",
                    "It may depend only on its arguments: leave all chance to throws().",
                )

    def _sorted(self, situation_word: str, words: OwnWords) -> tuple[WrittenTurn, Indices]:
        """The arrays, with the situations in natural order and no label used for two."""
        self.asking, self._label, self._roll = "", "", _NOTHING
        labels = list(told_apart(self._situation_labels))
        order = np.array(sorted(range(len(labels)), key=lambda index: natural(labels[index])))
        # The endings are negative, so they index the end of this table and stay as they are.
        renumbered = np.array([*np.argsort(order), WIPE, BUST, BANK], np.int32)
        first_throw, throws = _gathered(self._first_throw, order)
        first_roll, rolls = _gathered(self._first_roll, throws)
        first_move, moves = _gathered(self._first_move, rolls)
        described = [self._descriptions[index] for index in order] if self._describe else []
        turn = WrittenTurn(
            situations=tuple(labels[index] for index in order),
            start=int(renumbered[0]),
            may_stop=np.array(self._stops)[order],
            first_throw=first_throw,
            throw_label=np.asarray(self._throw_label)[throws],
            first_roll=first_roll,
            chance=np.asarray(self._chance)[rolls],
            roll_label=np.asarray(self._roll_label)[rolls],
            first_move=first_move,
            gain=np.asarray(self._gain, np.int64)[moves],
            follows=renumbered[np.asarray(self._follows)[moves]],
            keep_label=np.asarray(self._keep_label)[moves],
            labels=tuple(self._labels),
            situation_word=situation_word,
            words=replace(words, situations=described),
            values=json.dumps([as_data(self.situations[index]) for index in order]).encode(),
        )
        return turn, renumbered


def _gathered(offsets: array[int], order: Any) -> tuple[Indices, Indices]:
    """Put groups in this order: their new offsets, and the old index of each of their items."""
    old = np.asarray(offsets)
    sizes = np.diff(old)[order]
    first = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    return first, np.repeat(old[order] - first[:-1], sizes) + np.arange(first[-1], dtype=np.int32)
