"""The turn that flags state: throw all the dice and add their sum, until a rule busts or wipes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.rules.bust import Bust
from dicesearch.rules.dice import Dice
from dicesearch.rules.explorer import Throw, explore
from dicesearch.rules.written import WrittenTurn

_MOST_LISTED = 1_000
"""With more rolls than this, they are told apart only by their sums and any fatal face."""


@dataclass(frozen=True)
class _Roll:
    label: str
    total: int
    busts: bool
    """Whether a face busts. `wipes` is likewise about faces only."""
    wipes: bool

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True)
class _Situation:
    label: str
    point: int | None = None
    total: int = 0
    """Counted only where a total that is too high wipes the score."""

    def __str__(self) -> str:
        return self.label


@lru_cache(maxsize=32)
def summed_turn(notation: str, bust_rules: str, wipe_rules: str | None) -> WrittenTurn:
    """The arrays of these rules, with a situation for each point if a repeat matters."""
    dice = Dice.parse(notation)
    bust, wipe = Bust.parse(bust_rules), Bust.parse(wipe_rules or "none")
    for flag, rules in (("--bust", bust), ("--wipe", wipe)):
        if missing := rules.impossible(dice):
            raise InputError(f"{dice} never shows the {missing[0]}. Change {flag} or --dice.")
    if wipe.over is not None:
        limits.require_whole("The N of --wipe over:N", wipe.over, 1, limits.GOAL)
    throw = Throw(str(dice), _rolls(dice, bust, wipe))
    has_points, has_totals = bust.repeat or wipe.repeat, wipe.over is not None
    opening = _Situation("opening" if has_points or has_totals else "any")

    def moves(at: _Situation, roll: _Roll) -> list[tuple[int, Any]]:
        if roll.wipes or wipe.hits_sum(roll.total, at.point):
            return [(0, "wipe")]
        if roll.busts or bust.hits_sum(roll.total, at.point):
            return []
        point = roll.total if has_points and at.point is None else at.point
        if wipe.over is None:
            return [(roll.total, _Situation(str(point), point) if has_points else at)]
        if (total := at.total + roll.total) > wipe.over:
            return [(0, "wipe")]
        label = f"point {point}, " * has_points + f"total {total}"
        return [(roll.total, _Situation(label, point, total))]

    return explore(
        opening,
        lambda at: throw,
        moves,
        lambda at: at.label != "opening",
        situation_word="point" if has_points and not has_totals else "situation",
    )


def _rolls(dice: Dice, bust: Bust, wipe: Bust) -> Mapping[_Roll, int]:
    """In how many ways each roll comes up."""
    if dice.roll_count <= _MOST_LISTED:
        return {
            _Roll(
                ",".join(map(str, faces)),
                sum(faces) + dice.plus,
                not bust.faces.isdisjoint(faces),
                not wipe.faces.isdisjoint(faces),
            ): ways
            for faces, ways in dice.rolls().items()
        }
    unwiped, safe = dice.ways(wipe.faces), dice.ways(wipe.faces | bust.faces)
    busting, wiping = (
        " or ".join(map(str, sorted(f))) for f in (bust.faces - wipe.faces, wipe.faces)
    )
    rolls = {}
    for total, ways in dice.ways().items():
        clean, spared = safe.get(total, 0), unwiped.get(total, 0)
        rolls[_Roll(f"sum {total}", total, False, False)] = clean
        rolls[_Roll(f"sum {total} with a {busting}", total, True, False)] = spared - clean
        rolls[_Roll(f"sum {total} with a {wiping}", total, False, True)] = ways - spared
    return rolls
