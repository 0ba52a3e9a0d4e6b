"""What a Python game says of itself, for people. Its turn is the same without it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from dicesearch.rules.labels import label_of


@dataclass(frozen=True)
class OwnWords:
    """Each text is one printable line."""

    about: list[str] = field(default_factory=list)
    """The paragraphs of its rules."""
    situations: list[str] = field(default_factory=list)
    """What `describe_situation` says of each situation, if it has that function."""
    pictures: dict[str, str] = field(default_factory=dict)
    """For a word in the name of a face, the symbol to draw on the die."""
    parameters: dict[str, float] = field(default_factory=dict)
    """The designer's own numbers, as the functions saw them."""
    names: dict[str, str] = field(default_factory=dict)
    """What a card calls the `points`, a `situation`, and the fields and items of one."""

    @classmethod
    def of(
        cls,
        about: str | None,
        pictures: Mapping[Any, Any],
        parameters: Any,
        names: Mapping[Any, Any],
    ) -> OwnWords:
        """Return the words of a docstring, and a game's pictures, parameters and names."""
        symbols, words = (
            {label_of(k): label_of(v) for k, v in each.items()} for each in (pictures, names)
        )
        return cls(
            [label_of(each) for each in paragraphs(about or "")],
            [],
            symbols,
            numbers_in(parameters),
            words,
        )

    def packed(self) -> bytes:
        """Return them as JSON."""
        return json.dumps(asdict(self)).encode()

    @classmethod
    def unpacked(cls, data: bytes, situations: int) -> OwnWords:
        """Return what `packed` stored for a turn with so many situations, or raise a ValueError."""
        try:
            words = cls(**json.loads(data or "{}"))
            texts = (
                words.about + words.situations + [*words.pictures.values(), *words.names.values()]
            )
            is_sound = len(words.situations) in (0, situations) and {*map(type, texts)} <= {str}
            is_sound = is_sound and numbers_in(words.parameters) == words.parameters
        except ValueError, TypeError, AttributeError, RecursionError:
            is_sound = False
        if not is_sound:
            raise ValueError("its turn's words are malformed")
        return words


def numbers_in(parameters: Any) -> dict[str, float]:
    """Return those of a game's parameters that can be set: the numbers that have names."""
    items = parameters.items() if isinstance(parameters, dict) else ()
    return {
        k: v
        for k, v in items
        if isinstance(k, str) and k.isidentifier() and type(v) in (int, float)
    }


def paragraphs(text: str) -> list[str]:
    """Return each paragraph of a text as one line."""
    return [" ".join(each.split()) for each in text.split("\n\n") if each.strip()]
