"""The keys of a scoring table: combinations of faces, such as 111, aabbcc or "10,10,10"."""

import re
from collections import Counter
from dataclasses import dataclass
from string import ascii_lowercase

from dicesearch.errors import InputError, quoted
from dicesearch.phrases import NUMBER_WORDS, listed, plural
from dicesearch.rules.dice import Dice

_SETS = {
    1: ("any die", "different faces"),
    2: ("a pair", "pairs"),
    3: ("three of a kind", "triples"),
}


@dataclass(frozen=True)
class Combination:
    """Dice that score together."""

    faces: tuple[int, ...]
    """The faces that are named, sorted."""
    alike: tuple[int, ...]
    """How many dice show each letter's face, the largest number first."""

    @classmethod
    def parse(cls, key: object, dice: Dice) -> Combination:
        """Read a key. Each character is a face, unless commas or spaces separate the faces."""
        text = str(key).strip().lower()
        separated = re.search(r"[,\s]", text)
        items = re.findall(r"\d+|[^,\s]", text) if separated else list(text)
        letters = [item for item in items if not item.isdigit()]
        run = "".join(sorted(set(letters)))
        # A word, such as "pair", is not taken for four faces that differ.
        is_word = letters != sorted(letters) and run not in ascii_lowercase
        if not items or is_word or not all(re.fullmatch("[0-9]{1,9}|[a-z]", i) for i in items):
            raise InputError(
                f"Cannot read the scoring key {quoted(key)}. List faces, as in 111 or 123456, "
                "with a, b, c... for any faces that differ, as in aabbcc."
            )
        if not separated and len(text) > 1 and text in map(str, dice.numbers):
            raise InputError(
                f"The scoring key {text} may be one face or several. "
                f'Write "{text}," or "{",".join(text)}", in quotes.'
            )
        faces = sorted(int(item) for item in items if item.isdigit())
        return cls(tuple(faces), tuple(sorted(Counter(letters).values(), reverse=True)))

    def __len__(self) -> int:
        return len(self.faces) + sum(self.alike)

    def spelled(self, dice: Dice) -> str:
        """The one key for this combination. It has commas if a face may have two digits."""
        letters = "".join(c * n for c, n in zip(ascii_lowercase, self.alike, strict=False))
        items = [*map(str, self.faces), *letters]
        if max(*self.faces, 0, *dice.numbers) < 10:
            return "".join(items)
        return ",".join(items) + "," * (len(items) == 1 and len(items[0]) > 1)

    def in_words(self) -> str:
        """The combination as players say it, such as "three 1s" or "three pairs"."""
        faces, counts = self.faces, Counter(self.faces)
        if len(faces) > 2 and faces == tuple(range(faces[0], faces[0] + len(faces))):
            parts = [f"a straight, {faces[0]} to {faces[-1]}"]
        else:
            parts = [f"{_number(n)} {plural(str(face), n)}" for face, n in counts.items()]
        if self.alike == (3, 2):
            return listed([*parts, "a full house"])
        for size, count in Counter(self.alike).items():
            one, many = _SETS.get(size, (f"{_number(size)} of a kind", f"sets of {_number(size)}"))
            parts.append(one if count == 1 else f"{_number(count)} {many}")
        return listed(parts)

    def matches(self, faces: tuple[int, ...]) -> bool:
        """Whether these dice, all of them, make the combination."""
        rest = list(faces)
        for face in self.faces:
            if face not in rest:
                return False
            rest.remove(face)
        return tuple(sorted(map(rest.count, set(rest)), reverse=True)) == self.alike


def _number(count: int) -> str:
    return NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else str(count)
