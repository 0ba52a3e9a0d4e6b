"""Scoring tables, from the lines that people write to a score for each combination.

A line may state a whole family, as `aaa = "100 * face"` and `each_further_die = "doubles"` do.
Those are spelled out here, so a game holds only plain scores.
"""

import re
from collections.abc import Mapping
from typing import Any

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.rules.combination_names import parse_scoring_key
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice
from dicesearch.textfiles import key as plain_key

ScoringTable = tuple[tuple[str, int], ...]
"""Each combination in its one spelling, with its score."""

FURTHER = "each_further_die"
_NUMBER = r"(\d{1,3}(?:,\d{3}){1,3}|\d[\d_]{0,12})"
_TIMES = r" *(?:\*|x|\N{MULTIPLICATION SIGN}|times) *"
_FACTOR = r"(?:the )?(face|triple)"
_Scores = dict[Combination, int]


class LineError(InputError):
    """A fault in the line that has this `key`."""

    def __init__(self, key: object, cause: object) -> None:
        super().__init__(str(cause))
        self.key = str(key)


def scoring_table(scores: Any, dice: Dice, base: ScoringTable = ()) -> ScoringTable:
    """A mapping from keys to scores, or a table already made, in its one spelling and order.

    Its lines replace those of a `base` table for the same dice, and "none" removes one.
    """
    if isinstance(scores, Mapping):
        scores = list(scores.items())
    if not isinstance(scores, tuple | list) or not all(
        isinstance(pair, tuple | list) and len(pair) == 2 for pair in scores
    ):
        raise InputError("scoring must be a table: write [scoring], then lines such as 111 = 1000.")
    limits.require_whole("The number of scoring keys", len(scores), 1, limits.SCORING_KEYS)
    table = _Table(dice, {Combination.parse(key, dice): score for key, score in base})
    # Families of larger sets build on the triples, so they come last.
    for key, score in sorted(scores, key=lambda line: _builds_on_triples(*line)):
        try:
            table.enter(key, score)
        except InputError as error:
            raise LineError(key, error) from None
    found = table.scores
    limits.require_whole("The number of scoring keys", len(found), 1, limits.SCORING_KEYS)
    ordered = sorted(found, key=lambda each: (len(each), each.alike, each.faces))
    return tuple((combination.spelled(dice), found[combination]) for combination in ordered)


def is_further(key: object) -> bool:
    """Say whether a line is the one for each further die."""
    return plain_key(str(key)) == FURTHER


def _whole(digits: str) -> int:
    return int(re.sub("[,_]", "", digits))


def _builds_on_triples(key: object, score: object) -> int:
    return 2 if is_further(key) else int("triple" in str(score).lower())


class _Table:
    """A line for one combination goes before a family's score for it, and both before the base."""

    def __init__(self, dice: Dice, base: _Scores) -> None:
        self.dice, self.base = dice, base
        self.families: _Scores = {}
        self.lines: _Scores = {}

    @property
    def scores(self) -> _Scores:
        return self.base | self.families | self.lines

    def enter(self, key: object, score: object) -> None:
        text = str(score).strip().lower()
        if is_further(key):
            self._further(text)
            return
        combination, what = parse_scoring_key(key, self.dice), f"The score of {quoted(key)}"
        self.base.pop(combination, None)
        if is_of_a_kind := not combination.faces and len(combination.alike) == 1:
            self._replace_sets(len(combination))
        found = re.fullmatch(_NUMBER + _TIMES + _FACTOR, text)
        if found := found or re.fullmatch(_FACTOR + _TIMES + _NUMBER, text):
            number, factor = sorted(found.groups())
            if not is_of_a_kind:
                raise InputError(f"{what} cannot go by the {factor}: only aaa and the like can.")
            factors = (
                self._of_a_kind(3) if factor == "triple" else {n: n for n in self.dice.numbers}
            )
            for face, each in factors.items():
                self._add(face, len(combination), each * _whole(number))
        elif text != "none":
            if isinstance(score, str) and re.search("[a-z]", text):
                raise InputError(
                    f'{what} must be a whole number, or a rule such as "100 * face" or '
                    f'"2 * triple"; not {quoted(score)}.'
                )
            points = limits.require_whole(what, score, 0, limits.GAIN)
            if self.lines.setdefault(combination, points) != points:
                raise InputError(f"The scoring key {quoted(key)} is given twice, with two scores.")

    def _replace_sets(self, size: int) -> None:
        """Drop the base's scores for so many of a kind."""
        for each in [*self.base]:
            if len(each) == size and any(each.matches((n,) * size) for n in self.dice.numbers):
                del self.base[each]

    def _add(self, face: int, size: int, score: int) -> None:
        what = f"The score of {size} of a kind"
        self.families[Combination((face,) * size, ())] = limits.require_whole(
            what, score, 0, limits.GAIN
        )

    def _of_a_kind(self, size: int) -> dict[int, int]:
        """By face, the score of so many of a kind."""
        found: dict[int, int] = {}
        for each, score in self.scores.items():
            for face in self.dice.numbers if len(each) == size else ():
                if each.matches((face,) * size):
                    found[face] = max(score, found.get(face, 0))
        if not found:
            raise InputError("This line builds on three of a kind, which the table does not score.")
        return found

    def _further(self, text: str) -> None:
        added = re.fullmatch(rf"(?:adds )?(?:{_NUMBER}|(?:the )?triple)", text)
        if not added and text != "doubles":
            raise InputError(
                f'{FURTHER} is "doubles", "adds the triple" or such as "adds 1000"; '
                f"not {quoted(text)}."
            )
        triples = self._of_a_kind(3)
        for size in range(4, len(self.dice.thrown) + 1):
            self._replace_sets(size)
            stated = Combination((), (size,)) in self.lines
            for face, score in self._of_a_kind(size - 1).items() if not stated else ():
                more = score
                if added:
                    more = _whole(added[1]) if added[1] else triples.get(face, 0)
                if Combination((face,) * size, ()) not in self.families:
                    self._add(face, size, score + more)
