"""A turn by the rules as written, in arrays, with nothing merged or dropped.

    situation --choose a throw--> roll, by chance --choose a move--> gain, and what follows

Each level lists the next by offsets: the throws of situation `s` are those from `first_throw[s]`
up to `first_throw[s + 1]`, and likewise a throw's rolls and a roll's moves.
"""

import hashlib
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.rules.labels import faces_in, label_of, matching_rolls, words_in
from dicesearch.rules.lasting import Lasting
from dicesearch.rules.own_words import OwnWords

BANK, BUST, WIPE = -1, -2, -3
"""What may follow a move besides a situation: the turn scores, is lost, or loses the score too."""

ENDING_WORDS = {BANK: "bank", BUST: "bust", WIPE: "wipe"}
Indices = NDArray[np.int32]
_ARRAYS: dict[str, type] = {
    "may_stop": np.bool_,
    "first_throw": np.int32,
    "throw_label": np.int32,
    "first_roll": np.int32,
    "chance": np.float64,
    "roll_label": np.int32,
    "first_move": np.int32,
    "gain": np.int64,
    "follows": np.int32,
    "keep_label": np.int32,
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WrittenTurn:
    """Every situation, throw, roll and move of a turn. Two are equal if their digests are."""

    situations: tuple[str, ...]
    """The labels of the situations that a turn can reach, in the order that people list them."""
    start: int
    """The situation in which a turn begins, unless `lasting` says. The player must throw there."""
    may_stop: NDArray[np.bool_]
    """[situation] Whether a player may stop on arriving there after a move."""
    first_throw: Indices
    """[situations + 1]"""
    throw_label: Indices
    """[throw] An index into `labels`, of a text such as 3d6."""
    first_roll: Indices
    """[throws + 1]"""
    chance: NDArray[np.float64]
    """[roll] The chances of a throw's rolls sum to 1."""
    roll_label: Indices
    """[roll] An index into `labels`, of a text such as 1,1,5."""
    first_move: Indices
    """[rolls + 1] A roll with no move busts."""
    gain: NDArray[np.int64]
    """[move] What the move adds to the turn's total, in the game's own points."""
    follows: Indices
    """[move] A situation, or BANK, BUST or WIPE."""
    keep_label: Indices
    """[move] An index into `labels`, of the faces set aside; -1 where the game names none."""
    labels: Sequence[str]
    over: int | None = None
    """A turn's total above this busts. The arrays do not apply it."""
    situation_word: str = "situation"
    """What a situation is, for the head of a column: "dice to throw", "point" or "situation"."""
    values: bytes = b""
    """JSON: each situation as `situations.as_data` gives it, where Python functions state the turn.
    Only entries see these, so the digest leaves them out."""
    words: OwnWords = field(default_factory=OwnWords)
    """Only people see these, so the digest leaves them out too."""
    lasting: Lasting | None = None
    """What the same Python game says of the time between turns, if it says anything."""

    @property
    def openings(self) -> list[int]:
        """Every situation in which a turn can begin."""
        begin = self.lasting and self.lasting.functions.get("begin")
        return np.unique(np.append(begin.answers, self.start)).tolist() if begin else [self.start]

    @cached_property
    def unit(self) -> int:
        """The greatest common factor of the gains, and so of every total and score."""
        return int(np.gcd.reduce(self.gain[self.gain > 0])) or 1

    @cached_property
    def digest(self) -> str:
        """A hash of all the contents, labels included."""
        sizes = [len(getattr(self, name)) for name in _ARRAYS]
        texts = "\n".join([self.situation_word, *self.situations, *self.labels])
        digest = hashlib.sha256(f"{self.start} {self.over} {sizes} {texts}".encode())
        for name, kind in _ARRAYS.items():
            little_endian = np.dtype(kind).newbyteorder("<")
            digest.update(np.ascontiguousarray(getattr(self, name), little_endian).data)
        digest.update(self.lasting.digest.encode() if self.lasting else b"")
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WrittenTurn) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return (
            f"<WrittenTurn: {len(self.situations):,} situations, "
            f"{len(self.chance):,} rolls, {len(self.gain):,} moves>"
        )

    def faces(self, label: int | str) -> list[int] | None:
        """The faces in a label, given as text or as an index. None if it does not list numbers."""
        if isinstance(label, str):
            return faces_in(label)
        return faces_in(self.labels[label]) if label >= 0 else None

    def find_situation(self, text: object) -> int:
        """The index of the situation that a person names, in any case and with any spacing."""
        return find_label(text, self.situations, "situation", self._meaning)

    def find_roll(self, situation: int | None, roll: object) -> tuple[int, int]:
        """The indices of the situation and of the roll that a person gives, as text or as faces.

        With no situation, it is the only one in which this roll can occur.
        """
        typed = label_of(roll.tolist() if isinstance(roll, np.ndarray) else roll).strip()
        starts = self.first_roll[self.first_throw]
        low, high = starts[[0, -1] if situation is None else [situation, situation + 1]]
        used = np.flatnonzero(np.bincount(self.roll_label[low:high])).tolist()
        possible = {index: self.labels[index] for index in used}
        if situation is not None and typed in possible.values():  # No other can be meant.
            possible = {index: label for index, label in possible.items() if label == typed}
        # A lone number may be a sum. One too long for that may be faces with nothing between them.
        readings = [typed]
        if typed.isdigit():
            readings += [f"sum {typed}"] + [",".join(typed)] * (len(typed) > 2)
        labels = next(filter(None, (matching_rolls(each, possible) for each in readings)), [])
        rolls = low + np.flatnonzero(np.isin(self.roll_label[low:high], labels))
        places = np.unique(np.searchsorted(starts, rolls, "right") - 1)
        if not len(rolls):
            place = "this game" if situation is None else self.place(situation)
            raise InputError(
                f"The roll {quoted(typed)} cannot occur in {place}. "
                f"The rolls are {_some(possible.values())}."
            )
        if len(places) > 1:
            raise InputError(
                f"The roll {quoted(typed)} can occur in more than one situation. "
                f"Give --situation: {_some(self.situations[place] for place in places)}."
            )
        if len(labels) > 1:
            rolls = rolls[[possible[label] == typed for label in self.roll_label[rolls].tolist()]]
        if not len(rolls):
            options = _some(possible[label] for label in labels)
            raise InputError(f"The roll {quoted(typed)} is ambiguous. It may be {options}.")
        return int(places[0]), int(rolls[0])

    def throw_of(self, roll: int) -> int:
        """The index of the throw that a roll comes of."""
        return int(np.searchsorted(self.first_roll, roll, "right")) - 1

    def situation_of(self, roll: int) -> int:
        """The index of the situation in which that throw is made."""
        return int(np.searchsorted(self.first_throw, self.throw_of(roll), "right")) - 1

    def place(self, situation: int) -> str:
        """A situation as a message names it."""
        return f"situation {quoted(self.situations[situation], 100)}{self._meaning}"

    @property
    def _meaning(self) -> str:
        return f" ({self.situation_word})" * (self.situation_word != "situation")

    def to_tree(self) -> dict[str, Any]:
        """The turn as JSON values and numeric arrays, each of the smallest type that holds it."""
        tree: dict[str, Any] = {"start": self.start, "over": self.over}
        tree["situation_word"] = self.situation_word
        for name in ("situations", "labels"):
            tree[name] = np.frombuffer("\n".join(getattr(self, name)).encode(), np.uint8)
        for name, data in (("values", self.values), ("words", self.words.packed())):
            tree[name] = np.frombuffer(data, np.uint8)
        for name in _ARRAYS:
            array = getattr(self, name)
            if name != "chance":
                array = array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))
            tree[name] = array
        return tree | (self.lasting.to_tree() if self.lasting else {})

    @classmethod
    def from_tree(cls, tree: Mapping[str, Any]) -> WrittenTurn:
        """The turn that `to_tree` stored, also if JSON made lists of its arrays.

        Kernels check no bounds, so every index and chance is checked here. A fault raises
        ValueError.
        """
        try:
            situations = _texts(tree, "situations")
            values, words = (_array(tree, name, np.uint8).tobytes() for name in ("values", "words"))
            turn = cls(
                situations=situations,
                labels=_texts(tree, "labels"),
                values=values,
                words=OwnWords.unpacked(words, len(situations)),
                lasting=Lasting.from_tree(tree, len(situations)) if "lasting" in tree else None,
                start=operator.index(tree["start"]),
                over=None if tree["over"] is None else operator.index(tree["over"]),
                situation_word=label_of(tree["situation_word"]),
                **{name: _array(tree, name, kind) for name, kind in _ARRAYS.items()},
            )
        except (KeyError, TypeError, IndexError, OverflowError, AttributeError) as error:
            raise ValueError(f"its turn is incomplete or malformed ({error})") from None
        turn._require_sound()
        return turn

    def _require_sound(self) -> None:
        situations, labels = len(self.situations), len(self.labels)
        throws, rolls, moves = len(self.throw_label), len(self.chance), len(self.gain)
        _require("start", 0 <= self.start < situations)
        _require("over", self.over is None or self.over >= 0)
        _require("may_stop", len(self.may_stop) == situations)
        for name, count, items, fewest in (
            ("first_throw", situations, throws, 1),
            ("first_roll", throws, rolls, 1),
            ("first_move", rolls, moves, 0),
        ):
            first = getattr(self, name)
            _require(name, len(first) == count + 1 and first[0] == 0 and first[-1] == items)
            _require(name, first.min() == 0 and (np.diff(first) >= fewest).all())
        for name, count, lowest, highest in (
            ("throw_label", throws, 0, labels - 1),
            ("roll_label", rolls, 0, labels - 1),
            ("keep_label", moves, -1, labels - 1),
            ("follows", moves, WIPE, situations - 1),
            ("gain", moves, 0, limits.GAIN),
            ("chance", rolls, 0, 1),
        ):
            array = getattr(self, name)
            within = lowest <= array.min(initial=lowest) and array.max(initial=0) <= highest
            _require(name, len(array) == count and within)
        sums = np.add.reduceat(self.chance, self.first_roll[:-1])
        _require("chance", (np.abs(sums - 1) < 1e-9).all())


def find_label(text: object, labels: Sequence[str], noun: str, meaning: str = "") -> int:
    """The index of the label that a person names, in any case and with any spacing."""
    typed = label_of(text)
    if typed in labels:
        return labels.index(typed)
    words = words_in(typed)
    letters = set("".join(words))  # A cheap test spares most labels the exact one.
    found = [
        index
        for index, label in enumerate(labels)
        if letters.issubset(label.lower()) and words_in(label) == words
    ]
    if len(found) == 1:
        return found[0]
    if found:
        options = _some(labels[index] for index in found)
        raise InputError(f"The {noun} {quoted(typed)} is ambiguous. It may be {options}.")
    raise InputError(f"This game has no {noun} {quoted(typed)}{meaning}. It has {_some(labels)}.")


def _require(name: str, sound: Any) -> None:
    if not sound:
        raise ValueError(f"its turn's {name} is out of range or has the wrong shape")


def _array(tree: Mapping[str, Any], name: str, kind: type) -> Any:
    """A stored array in the type that it has in memory, if that changes none of its values."""
    stored = np.asarray(tree[name])
    kinds = "biuf" if kind is np.float64 or not stored.size else "biu"
    _require(name, stored.ndim == 1 and stored.dtype.kind in kinds)
    array: Any = stored.astype(kind)
    _require(name, np.can_cast(stored.dtype, kind) or np.array_equal(array, stored))
    return array


def _texts(tree: Mapping[str, Any], name: str) -> tuple[str, ...]:
    return tuple(_array(tree, name, np.uint8).tobytes().decode().split("\n"))


def _some(labels: Iterable[str], most: int = 6) -> str:
    """A few labels, for a message."""
    listed = list(labels)
    more = f" and {len(listed) - most:,} more" * (len(listed) > most)
    return ", ".join(quoted(label, 100) for label in listed[:most]) + more
