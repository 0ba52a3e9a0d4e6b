"""A Python game's situations, as its entries get them.

The game's code runs in another process, or not at all if the game comes from a run. So each
situation travels as JSON data, and arrives with its fields and items but without methods. Entries
may also treat it as its label, so it is a string too.

This module imports only the standard library, since an entry's process loads it.
"""

from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from numbers import Integral, Real
from typing import Any

from dicesearch.rules.labels import label_of, natural

_DEEPEST = 6


def as_data(value: Any, depth: int = 0) -> Any:
    """Return JSON data: a list for a tuple, and an object for a set or for named fields."""
    if getattr(value, "shape", None) == ():  # a NumPy scalar
        value = value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Enum):
        named: Mapping[str, Any] = {"name": value.name, "value": value.value}
    elif isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    elif isinstance(value, str | bytes) or depth == _DEEPEST:
        return label_of(value)
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        return {"fields": {name: as_data(v, depth + 1) for name, v in value._asdict().items()}}
    elif isinstance(value, Set):
        ordered = sorted(value, key=lambda item: natural(label_of(item)))
        return {"set": [as_data(item, depth + 1) for item in ordered]}
    elif isinstance(value, Sequence):
        return [as_data(item, depth + 1) for item in value]
    elif is_dataclass(value):
        named = {each.name: getattr(value, each.name) for each in fields(value)}
    else:
        named = {k: v for k, v in getattr(value, "__dict__", {}).items() if not k.startswith("_")}
    parts = {name: as_data(part, depth + 1) for name, part in named.items()}
    return {"fields": parts, "label": label_of(value)}


class Situations:
    """Makes the situations that one entry is given.

    A dict finds a key by its hash, and a label does not hash as its value does. So until a look-up
    has shown by which of the two the entry keys its tables, one that fails is tried with the other.
    """

    def __init__(self) -> None:
        self.by_value = self.looked_up = self.settled = self.any_made = False
        self.words: set[str] = set()

    def made(self, label: Any, data: Any) -> Any:
        """Return the situation with this label. A number, a bool or None is just itself."""
        value = self._value(data)
        if value == label or value is None or isinstance(value, Real):
            return value
        if type(value) in (tuple, frozenset):
            self.words.update(item for item in value if type(item) is str)
        self.any_made = True
        return Situation(str(label), getattr(value, "_value", value), self)

    def _value(self, data: Any) -> Any:
        if isinstance(data, list):
            return tuple(map(self._value, data))
        if not isinstance(data, dict):
            return data
        if "set" in data:
            return frozenset(map(self._value, data["set"]))
        value = _record(*data["fields"])(*map(self._value, data["fields"].values()))
        return Situation(data["label"], value, self) if "label" in data else value

    def asking(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return the entry's function, made to find situations in tables with either key."""

        def ask(*arguments: Any) -> Any:
            if self.settled:
                return function(*arguments)
            self.by_value = self.looked_up = False
            try:
                answer = function(*arguments)
                if self.settled or not self.looked_up:
                    return answer
            except KeyError:
                if self.settled or not self.looked_up:
                    raise
            self.by_value = True
            return function(*arguments)

        return ask if self.any_made else function


@cache
def _record(*names: str) -> Any:
    return namedtuple("Situation", names, rename=True)


class Situation(str):
    """A label that has the fields, the items and the length of its value, and equals either."""

    _value: Any
    _all: Situations

    def __new__(cls, label: str, value: Any, situations: Situations) -> Situation:
        self = super().__new__(cls, label)
        # A field such as `count` or `title` must hide the string method of that name.
        vars(self).update(getattr(value, "_asdict", dict)(), _value=value, _all=situations)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_value":
            raise AttributeError(name)
        return getattr(self._value, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Situation, (str(self), self._value, self._all)

    def __eq__(self, other: object) -> bool:
        equal = self._value == other or str(self) == label_of(other)
        if equal and self._all.looked_up and not isinstance(other, Situation):
            self._all.settled |= isinstance(other, str | Enum) != self._all.by_value
        return equal

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        self._all.looked_up = True
        return hash(self._value if self._all.by_value else str(self))

    def _holder(self, item: object) -> Any:
        """Text is sought in the label, unless it is an item of some situation."""
        is_text = isinstance(item, str) and item not in self._all.words
        return str(self) if is_text else self._value

    def __contains__(self, item: object) -> bool:
        return item in self._holder(item)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._value)

    def __len__(self) -> int:
        return len(self._value)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return Situation(str(self)[place], self._value[place], self._all)
        return self._value[place]

    def count(self, item: Any, *span: Any) -> int:
        """How often it is among the items, or in the label."""
        return int(self._holder(item).count(item, *span))

    def index(self, item: Any, *span: Any) -> int:
        """Where it is among the items, or in the label."""
        return int(self._holder(item).index(item, *span))
