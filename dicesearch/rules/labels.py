"""Labels: how situations and rolls are spelled, sorted, and matched with what a person types."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

_NUMBER = re.compile(r"((?<!\w)-\d{1,30}|\d{1,30})", re.ASCII)
_FACES = re.compile(r"-?\d{1,18}([,+]-?\d{1,18})*", re.ASCII)
_BRACKETS = re.compile(r"""[][(){}'"]""")


def label_of(value: Any) -> str:
    """Any value as one printable line. A tuple reads 1,1,5 and a named tuple a=1,b=2."""
    text = _spelled(value)
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return text or "-"


def _spelled(value: Any, inner: bool = False) -> str:
    if isinstance(value, Enum):
        return str(value.name)
    if isinstance(value, str | int):
        return str(value) or "-"
    is_vector = isinstance(value, Sequence) and not isinstance(value, tuple)
    if type(value).__str__ is not object.__str__ and not is_vector:
        return str(value)
    if is_dataclass(value):
        parts = [f"{f.name}={_spelled(getattr(value, f.name), True)}" for f in fields(value)]
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        parts = [f"{name}={_spelled(part, True)}" for name, part in value._asdict().items()]
    elif isinstance(value, Set):
        parts = sorted((_spelled(part, True) for part in value), key=natural)
    elif isinstance(value, Sequence):
        parts = [_spelled(part, True) for part in value]
    else:  # An address in memory would differ from run to run.
        return re.sub(r" at 0x[0-9a-fA-F]+", "", str(value))
    return f"({','.join(parts)})" if inner or not parts else ",".join(parts)


def told_apart(labels: Iterable[str]) -> Iterator[str]:
    """Yield the labels, each with a number after it if an earlier one is the same."""
    seen = Counter[str]()
    for label in labels:
        seen[label] += 1
        yield label + f" #{seen[label]}" * (seen[label] > 1)


def natural(label: str) -> list[Any]:
    """A key that sorts labels as people do, with 2 before 10."""
    pieces: list[Any] = _NUMBER.split(label.lower())
    pieces[1::2] = map(int, pieces[1::2])
    return pieces


def faces_in(label: str) -> list[int] | None:
    """The numbers in a label such as 1,1,5, or None if it is not a list of numbers."""
    return [int(face) for face in re.split("[,+]", label)] if _FACES.fullmatch(label) else None


def words_in(text: str) -> list[str]:
    """The words and numbers of a label, whatever its case, spaces, commas and brackets."""
    return re.findall(r"[^\s,;+=]+", _BRACKETS.sub(" ", text.lower()))


def groups_in(roll: str) -> list[list[str]]:
    """A roll's faces, in a list for each kind of dice. A `+` stands between the kinds."""
    text = _BRACKETS.sub(" ", roll.lower())
    if not re.search("[,;]", text) or not re.search("[a-z]", text):
        return [words_in(group) for group in text.split("+")]
    return [  # A face that is named in words may have spaces in it.
        [face for part in re.split("[,;]", group) if (face := "".join(words_in(part)))]
        for group in text.split("+")
    ]


def matching_rolls(typed: str, rolls: Mapping[int, str]) -> list[int]:
    """The keys of the labels that may mean the same as the typed roll.

    Where every roll has its faces sorted, their order cannot matter, so any order matches. With
    mixed dice, the faces are first dealt to the kinds of dice in the order given.
    """
    groups = {index: groups_in(label) for index, label in rolls.items()}
    if not all(_is_sorted(group) for roll in groups.values() for group in roll):
        return [index for index, label in rolls.items() if words_in(label) == words_in(typed)]
    given = groups_in(typed)
    faces = [face for group in given for face in group]
    alike = [
        index
        for index, roll in groups.items()
        if sorted(face for group in roll for face in group) == sorted(faces)
        or words_in(rolls[index]) == words_in(typed)
    ]

    def dealt(roll: list[list[str]]) -> bool:
        left = iter(faces)
        return all(sorted(group) == sorted(next(left, "") for _ in group) for group in roll)

    in_order = [index for index in alike if dealt(groups[index])]
    sizes = list(map(len, given))
    as_grouped = [i for i in in_order if len(sizes) > 1 and list(map(len, groups[i])) == sizes]
    return as_grouped or in_order or alike


def _is_sorted(faces: list[str]) -> bool:
    return faces == sorted(faces, key=natural)
