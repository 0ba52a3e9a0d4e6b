"""Dice notation, such as 2d6, d6+d8, 2d6+1, d%, 2d{1,1,2,3} and 2d{1:0.3,2..6:0.14} lucky."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations_with_replacement, groupby

from dicesearch import limits
from dicesearch.errors import InputError, quoted

_TERM = re.compile(r"(\d{0,9})d(?:(\d{1,9})|\{([^{}]*)\})(?: +([a-z][a-z -]{0,29}))?", re.ASCII)
_CONSTANT = re.compile(r"\d{1,9}", re.ASCII)
_FACES = re.compile(r"(\d{1,9})(?:\.\.(\d{1,9}))?(?: *: *(\d{1,9}|\d{0,9}\.\d{1,9}))?", re.ASCII)
_MOST_FACES = 1_000
_MOST_SPELLED_OUT = 12


@dataclass(frozen=True, order=True)
class Die:
    """One kind of die. Each of its sorted `faces` comes up in proportion to its weight."""

    faces: tuple[int, ...]
    weights: tuple[int, ...]
    name: str = ""
    places: int = 0
    """The decimal places with which the weights were written."""

    @property
    def ways(self) -> dict[int, int]:
        """The weight of each face that can come up."""
        return {face: n for face, n in zip(self.faces, self.weights, strict=True) if n}

    @property
    def sides(self) -> tuple[int, ...]:
        """Its faces as equally likely sides, so that a loaded die repeats some."""
        return tuple(Counter(self.ways).elements())

    @property
    def is_ordinary(self) -> bool:
        """Whether it is fair, and numbered from 1 up."""
        return self.faces == tuple(range(1, 1 + len(self.faces))) and self._is_unweighted

    @property
    def _is_unweighted(self) -> bool:
        return {*self.weights} == {1} and not self.places

    def __str__(self) -> str:
        return self.spelled()

    def spelled(self, every_side: bool = False) -> str:
        """Return its notation. With `every_side`, even high whole weights are spelled as
        repeats."""
        name = f" {self.name}" * bool(self.name)
        if self.is_ordinary:
            return f"d{len(self.faces)}{name}"
        most = _MOST_FACES if every_side else _MOST_SPELLED_OUT
        if sum(self.weights) <= most and all(self.weights) and not self.places:
            return f"d{{{','.join(map(str, self.sides))}}}{name}"
        parts, places = [], enumerate(zip(self.faces, self.weights, strict=True))
        for (_, weight), run in groupby(places, lambda each: (each[1][0] - each[0], each[1][1])):
            faces, written = [face for _, (face, _) in run], Decimal(weight).scaleb(-self.places)
            listed = [f"{faces[0]}..{faces[-1]}"] if len(faces) > 2 else faces
            parts += [f"{each}" + f":{written:f}" * (written != 1) for each in listed]
        return f"d{{{','.join(parts)}}}{name}"


@dataclass(frozen=True)
class Dice:
    """The dice that are thrown together, and a constant that is added to their sum."""

    thrown: tuple[Die, ...]
    plus: int = 0

    @classmethod
    def parse(cls, notation: str) -> Dice:
        """Read dice whose sum counts, in AnyDice's notation. They are sorted, for one spelling."""
        dice = cls.as_written(notation)
        limits.require_whole("The highest sum", dice.highest_sum, 1, limits.HIGHEST_SUM)
        return replace(dice, thrown=tuple(sorted(dice.thrown, key=_by_sides)))

    @classmethod
    def as_written(cls, notation: str) -> Dice:
        """Read dice whose faces count one by one. Their kinds stay in the order written."""
        dice: list[Die] = []
        plus = 0
        unreadable = InputError(
            f"Cannot read the dice {quoted(notation)}. Write 2d6, d6+d8, 2d6+1 or 2d{{1,1,2,3}}."
        )
        for term in map(str.strip, str(notation).lower().split("+")):
            if _CONSTANT.fullmatch(term):
                plus += int(term)
                continue
            match = _TERM.fullmatch(re.sub("d%", "d100", term))
            if not match:
                raise unreadable
            count = int(match[1] or 1)
            limits.require_whole("The number of dice", count and count + len(dice), 1, limits.DICE)
            die = _die(match[3] if match[2] is None else f"1..{match[2]}")
            dice += [replace(die, name=" ".join((match[4] or "").split()))] * count
        if not dice:
            raise unreadable
        return cls(tuple(Counter(dice).elements()), plus)

    @property
    def highest_sum(self) -> int:
        """The most that they can add up to."""
        return self.plus + sum(max(die.ways) for die in self.thrown)

    @property
    def faces(self) -> tuple[tuple[int, ...], ...]:
        """The sides of all that is added up: the dice, then any constant as a die with one."""
        return (*(die.sides for die in self.thrown), *[(self.plus,)] * bool(self.plus))

    @property
    def has_few_sides(self) -> bool:
        """Whether the weights are small enough for those sides to be listed."""
        return all(sum(die.weights) <= _MOST_FACES for die in self.thrown)

    @property
    def numbers(self) -> set[int]:
        """Every face that some die has, even if its weight is 0."""
        return {face for die in self.thrown for face in die.faces}

    @property
    def kinds(self) -> dict[Die, int]:
        """How many dice there are of each kind, in order."""
        return dict(Counter(self.thrown))

    @property
    def names(self) -> list[str]:
        """What people call each kind: its own name, or else one that tells it from the others."""
        names = [die.name or (str(die) if die.is_ordinary else "loaded") for die in self.kinds]
        return [
            name + f" {names[: place + 1].count(name)}" * (names.count(name) > 1)
            for place, name in enumerate(names)
        ]

    def __str__(self) -> str:
        return self.spelled()

    def spelled(self, every_side: bool = False) -> str:
        """Return their notation; see `Die.spelled`."""
        terms = [f"{n if n > 1 else ''}{die.spelled(every_side)}" for die, n in self.kinds.items()]
        return "+".join(terms + [str(self.plus)] * bool(self.plus))

    def ways(self, without: frozenset[int] = frozenset()) -> dict[int, int]:
        """In how many ways each sum comes up, with no die showing one of `without`."""
        ways = Counter({self.plus: 1})
        for die in self.thrown:
            before, ways = ways, Counter()
            for face, copies in die.ways.items():
                if face not in without:
                    for total, count in before.items():
                        ways[total + face] += count * copies
        return dict(sorted(ways.items()))

    @property
    def roll_count(self) -> int:
        """How many rolls there are, if dice of one kind cannot be told apart."""
        return math.prod(math.comb(len(die.ways) + n - 1, n) for die, n in self.kinds.items())

    def rolls(self) -> dict[tuple[int, ...], int]:
        """In how many ways each sorted tuple of faces comes up. The constant is left out."""
        ways = Counter[tuple[int, ...]]({(): 1})
        for die, count in self.kinds.items():
            before, ways = ways, Counter()
            for faces, weight in rolls_of(die, count).items():
                for others, other_weight in before.items():
                    ways[tuple(sorted(others + faces))] += weight * other_weight
        return dict(sorted(ways.items()))


def rolls_of(die: Die, count: int) -> dict[tuple[int, ...], int]:
    """In how many ways each sorted tuple of faces comes up on `count` dice of one kind."""
    copies, ways = die.ways, {}
    for faces in combinations_with_replacement(copies, count):
        weight = math.factorial(count)
        for face in set(faces):
            shown = faces.count(face)
            weight = weight // math.factorial(shown) * copies[face] ** shown
        ways[faces] = weight
    return ways


def _by_sides(die: Die) -> tuple[tuple[int, ...], Die]:
    return die.sides if sum(die.weights) <= _MOST_FACES else die.faces, die


def _die(listing: str) -> Die:
    """Read what stands between braces: faces, runs such as 1..5, and weights such as 6:2."""
    if re.fullmatch(r"(\s*[\d.]+ *: *\d+,\d+(,|\s*$)){2,}", listing) and ":0," in listing:
        raise InputError(
            f"In {quoted(listing)}, a comma may be a decimal one. Write weights with a point, as "
            "in 1:0.25; or give every face its weight."
        )
    weights, count = dict[int, Decimal](), 0
    for part in listing.split(","):
        match = _FACES.fullmatch(part.strip())
        if not match:
            raise InputError(
                f"A die's faces are whole numbers from 0 up, not {quoted(part)}. A weight may "
                "follow a colon, as in 6:2 or 6:0.25."
            )
        run = range(int(match[1]), int(match[2] or match[1]) + 1)
        count += len(run)
        limits.require_whole("A die's number of faces", len(run) and count, 1, _MOST_FACES)
        for face in run:
            weights[face] = weights.get(face, Decimal(0)) + Decimal(match[3] or 1)
    if not any(weights.values()):
        raise InputError(f"Every face in {quoted(listing)} has the weight 0. One must come up.")
    places = max(len(f"{weight.normalize():f}".partition(".")[2]) for weight in weights.values())
    faces = tuple(sorted(weights))
    return Die(faces, tuple(int(weights[face].scaleb(places)) for face in faces), places=places)
