"""The rules that say which rolls end a turn with nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from dicesearch.errors import InputError, quoted
from dicesearch.rules.dice import Dice

_LISTED = re.compile(r"(sum|face) *: *(\d{1,9}(?: *, *\d{1,9})*)", re.ASCII)
_OVER = re.compile(r"over *: *(\d{1,12})", re.ASCII)


@dataclass(frozen=True)
class Bust:
    """Any number of bust rules, all of which apply."""

    repeat: bool = False
    """Whether it busts to throw the turn's opening sum, its *point*, again."""
    sums: frozenset[int] = frozenset()
    """The sums that bust, on the opening roll too."""
    faces: frozenset[int] = frozenset()
    """The faces that bust when any die shows one, on the opening roll too."""
    over: int | None = None
    """The highest total that a turn may reach. `hits` and `safe_ways` look at one roll only."""
    thrown: int | None = field(default=None, compare=False, repr=False)
    """How many of a roll's numbers are dice. A constant follows them, and is not a face."""

    @classmethod
    def parse(
        cls, rules: str | Sequence[str], dice: Dice | None = None, what: str = "bust"
    ) -> Bust:
        """Read one rule, a list of rules, or several joined by `+`, for use with these dice."""
        listed = rules if isinstance(rules, list | tuple) else [rules]
        repeat, numbers = False, {"sum": set[int](), "face": set[int]()}
        overs = []
        for rule in (part for each in listed for part in str(each).split("+")):
            text = rule.lower().strip()
            if text == "repeat":
                repeat = True
            elif match := _LISTED.fullmatch(text):
                numbers[match[1]].update(map(int, match[2].split(",")))
            elif match := _OVER.fullmatch(text):
                overs.append(int(match[1]))
            elif text != "none":
                raise InputError(
                    f"Cannot read the {what} rule {quoted(rule)}. "
                    "Write repeat, sum:2,12, face:1 or over:21."
                )
        thrown = len(dice.thrown) if dice else None
        sums, faces = map(frozenset, numbers.values())
        return cls(repeat, sums, faces, min(overs, default=None), thrown)

    @property
    def on_rolls(self) -> bool:
        """Whether any rule looks at a roll's faces or sum, and not just at the turn's total."""
        return bool(self.repeat or self.sums or self.faces)

    @property
    def rules(self) -> list[str]:
        """Each rule as `--bust` takes it."""
        listed = [
            f"{kind}:{','.join(map(str, sorted(numbers)))}"
            for kind, numbers in (("sum", self.sums), ("face", self.faces))
            if numbers
        ]
        return ["repeat"] * self.repeat + listed + [f"over:{self.over}"] * (self.over is not None)

    def __str__(self) -> str:
        return "+".join(self.rules) or "none"

    def hits(self, faces: Sequence[int], point: int | None) -> bool:
        """Whether a roll, with a number from each of `Dice.faces`, busts. No point: the opening."""
        return self.hits_sum(sum(faces), point) or not self.faces.isdisjoint(faces[: self.thrown])

    def hits_sum(self, total: int, point: int | None) -> bool:
        """Whether a roll with this sum busts, whatever its faces are."""
        return total in self.sums or (self.repeat and total == point)

    def safe_ways(self, dice: Dice, point: int | None) -> dict[int, int]:
        """In how many ways each sum comes up without a bust; no point means the opening roll."""
        ways = dice.ways(self.faces)
        return {total: count for total, count in ways.items() if not self.hits_sum(total, point)}

    def impossible(self, dice: Dice) -> list[str]:
        """The faces and sums that are named here but that these dice never show, as "face 7"."""
        return [f"face {n}" for n in sorted(self.faces - dice.numbers)] + [
            f"sum {n}" for n in sorted(self.sums.difference(dice.ways()))
        ]
