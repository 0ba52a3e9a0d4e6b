"""The turn that a scoring table states: set scoring dice aside, and throw those that are left.

A combination comes from one throw, and every die that is set aside must be part of one. When all
the dice are set aside, all come back. `TableRules` has the house rules that change that.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations_with_replacement, groupby, product
from typing import NamedTuple

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.phrases import listed
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice, rolls_of
from dicesearch.rules.explorer import Throw, explore
from dicesearch.rules.scoring_tables import ScoringTable
from dicesearch.rules.written import WrittenTurn

Faces = tuple[int, ...]


class TableRules(NamedTuple):
    """The rules beside a scoring table, as `Game` describes them."""

    hot_dice: str = "free"
    keep: str = "any"
    extend: bool = False
    wild: int | None = None
    nothing: int = 0


class _Situation(NamedTuple):
    left: tuple[int, ...]
    """How many dice of each kind there are to throw."""
    held: Faces = ()
    """The dice of the sets that may be extended."""

    def __str__(self) -> str:
        held = " with " + "".join(map(str, self.held)) if self.held else ""
        return "+".join(map(str, self.left)) + held


class _Roll(tuple[tuple[int, int], ...]):
    """The kind and the face of each die, sorted."""

    def __str__(self) -> str:
        kinds = groupby(self, key=lambda die: die[0])
        return "+".join(",".join(str(face) for _, face in dice) for _, dice in kinds)


class _Keep(NamedTuple):
    """Dice that may be set aside, in the order in which moves are listed."""

    size: int
    faces: Faces
    taken: tuple[int, ...]
    """How many of each kind they are."""
    score: int
    held: Faces


@lru_cache(maxsize=16)
def set_aside_turn(notation: str, table: ScoringTable, rules: TableRules) -> WrittenTurn:
    """The arrays of this table: a move for each distinct set of dice, with its best score."""
    dice = Dice.as_written(notation)
    _require_small(dice)
    kinds, full = list(dice.kinds), _Situation(tuple(dice.kinds.values()))
    scorer = _Scorer(table, dice, rules)

    @cache
    def throw(left: tuple[int, ...]) -> Throw:
        falls = [
            [([(kind, face) for face in faces], n) for faces, n in rolls_of(die, count).items()]
            for kind, (die, count) in enumerate(zip(kinds, left, strict=True))
        ]
        weights = {
            _Roll(die for shown, _ in fall for die in shown): math.prod(n for _, n in fall)
            for fall in product(*falls)
        }
        thrown = Counter(dict(zip(kinds, left, strict=True))).elements()
        return Throw(str(Dice(tuple(thrown))), weights)

    @cache
    def keeps(roll: tuple[tuple[int, int], ...], held: Faces) -> frozenset[_Keep]:
        """The sets among these dice that score. With `keep = "all"`, those in no larger one."""
        faces, of_kind = tuple(sorted(face for _, face in roll)), [kind for kind, _ in roll]
        taken = tuple(map(of_kind.count, range(len(kinds))))
        ways = scorer.ways(faces, held) if roll else {}
        whole = frozenset(_Keep(len(roll), faces, taken, n, after) for after, n in ways.items())
        if whole and rules.keep == "all":
            return whole
        found = whole.union(*(keeps(fewer, held) for fewer in _one_fewer(roll)))
        return _largest(found) if rules.keep == "all" else found

    def moves(at: _Situation, roll: _Roll) -> list[tuple[int, _Situation, Faces]]:
        found = sorted(keeps(roll, at.held))
        if rules.nothing and at == full and not found:
            return [(rules.nothing, full, tuple(sorted(face for _, face in roll)))]
        return list(dict.fromkeys((keep.score, after(at, keep), keep.faces) for keep in found))

    def after(at: _Situation, keep: _Keep) -> _Situation:
        left = tuple(a - b for a, b in zip(at.left, keep.taken, strict=True))
        return _Situation(left, keep.held) if any(left) else full

    def describe(at: _Situation) -> str:
        counts = [f"{n} {name}" for n, name in zip(at.left, dice.names, strict=True) if n]
        text = listed(counts) if len(kinds) > 1 else str(*at.left)
        text += " die" if sum(at.left) == 1 else " dice"
        return text + f", adding to [{', '.join(map(str, at.held))}]" * bool(at.held)

    return explore(
        full,
        lambda at: throw(at.left),
        moves,
        lambda at: at != full or rules.hot_dice == "free",
        situation_word="dice to throw",
        describe=describe if len(kinds) > 1 or rules.extend else None,
    )


def _largest(keeps: frozenset[_Keep]) -> frozenset[_Keep]:
    return frozenset(
        keep
        for keep in keeps
        if not any(Counter(keep.faces) < Counter(other.faces) for other in keeps)
    )


def _require_small(dice: Dice) -> None:
    if dice.plus:
        raise InputError(f"A scoring table looks at faces, so it has no use for the +{dice.plus}.")
    limits.require_whole(
        "A scoring table's number of dice", len(dice.thrown), 1, limits.SCORING_DICE
    )
    rolls = math.prod(math.comb(len(die.ways) + n, n) for die, n in dice.kinds.items()) - 1
    if rolls > limits.SCORING_ROLLS:
        raise InputError(
            f"These dice, and fewer of them, can fall in {rolls:,} ways; with a scoring table the "
            f"limit is {limits.SCORING_ROLLS:,}. Use fewer dice, faces or kinds of dice."
        )


class _Scorer:
    """Finds the best way to divide sorted faces among the combinations of a table."""

    def __init__(self, table: ScoringTable, dice: Dice, rules: TableRules) -> None:
        scores = [(Combination.parse(key, dice), score) for key, score in table]
        self.exact = {each.faces: score for each, score in scores if not each.alike}
        self.lettered = [(len(each), each, score) for each, score in scores if each.alike]
        self.numbers, self.rules = sorted(dice.numbers), rules
        self.best, self.within, self.ways = (
            cache(self._best),
            cache(self._within),
            cache(self._ways),
        )

    def _ways(self, faces: Faces, held: Faces) -> dict[Faces, int]:
        """For each set of dice that may be held afterwards, the best score of all these faces."""
        found: dict[Faces, int] = {}
        plain = [face for face in faces if face != self.rules.wild]
        for wilds in combinations_with_replacement(self.numbers, len(faces) - len(plain)):
            meant = tuple(sorted([*plain, *wilds]))
            if scores := list(self._with_sets(meant, held)):
                after = self._held(meant, held)
                found[after] = max(*scores, found.get(after, 0))
        return found

    def _with_sets(self, faces: Faces, held: Faces) -> Iterator[int]:
        """Yield the score of the faces by themselves, and by adding some to the `held` sets."""
        if (alone := self.best(faces)) is not None:
            yield alone
        for face in set(held) & set(faces):
            before, more = (face,) * held.count(face), (face,) * faces.count(face)
            rest = (tuple(n for n in each if n != face) for each in (faces, held))
            if (extended := self.best(before + more)) is not None:
                gain = max(0, extended - (self.best(before) or 0))
                yield from (gain + score for score in self._with_sets(*rest))

    def _held(self, faces: Faces, held: Faces) -> Faces:
        sets = {*held, *(face for face in faces if faces.count(face) >= 3)}
        sets = {
            face for face in sets if self.rules.extend and (face,) * 3 in self.within((face,) * 3)
        }
        return tuple(sorted(face for face in (*held, *faces) if face in sets))

    def _within(self, faces: Faces) -> dict[Faces, int]:
        """The single combinations among these faces, each with its highest score."""
        found: dict[Faces, int] = {}
        for fewer in _one_fewer(faces):
            found.update(self.within(fewer))
        scores = [
            s for size, each, s in self.lettered if size == len(faces) and each.matches(faces)
        ]
        if faces in self.exact:
            scores.append(self.exact[faces])
        return found | {faces: max(scores)} if scores else found

    def _best(self, faces: Faces) -> int | None:
        """The highest score that uses every one of these faces, or None if one is left over."""
        scores = [] if faces else [0]
        for part, score in self.within(faces).items():
            if part[0] == faces[0]:  # Some combination must hold the lowest face.
                rest = list(faces)
                for face in part:
                    rest.remove(face)
                if (others := self.best(tuple(rest))) is not None:
                    scores.append(score + others)
        return max(scores, default=None)


def _one_fewer(dice: tuple) -> set[tuple]:
    """What is left when any one die is taken away."""
    return {dice[:place] + dice[place + 1 :] for place in range(len(dice))}
