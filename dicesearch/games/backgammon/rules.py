"""The rules of movement: rolls, single steps and legal plays."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.games.backgammon.position import Position, packed
from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.backgammon.board import BAR, OFF
from dicesearch.kernels.backgammon.moves import SHAPE, STEPS, fill_plays

Roll = tuple[int, int]
"""The larger die first."""


class Step(NamedTuple):
    """One checker moved by one die."""

    source: int
    die: int

    @property
    def landing(self) -> int:
        """The point that the checker reaches, or OFF."""
        return max(self.source - self.die, OFF)


Steps = tuple[Step, ...]


def read_roll(roll: str | int | Sequence[int]) -> Roll:
    """Return the two dice of a roll such as 65, "6-5" or (5, 6), the larger first."""
    if isinstance(roll, str | int):
        if not (found := re.fullmatch(r"([1-6])[-, ]?([1-6])", str(roll).strip())):
            raise InputError(f"A roll is two dice from 1 to 6, such as 65, not {quoted(roll)}.")
        roll = int(found[1]), int(found[2])
    if len(roll) != 2:
        raise InputError(f"A roll is two dice, not {len(roll)}.")
    dice = [limits.require_whole("A die", die, 1, 6) for die in roll]
    return max(dice), min(dice)


def play_rows(position: Position, roll: Roll) -> Ints:
    """Return the distinct legal plays as the kernels write them. A pass is one empty play."""
    plays = np.empty(SHAPE, np.int64)
    start, stop = fill_plays(*packed(position), *roll, plays)
    return plays[start:stop]


def steps_of(row: Ints) -> Steps:
    """Return the steps of one row of `play_rows`."""
    return tuple(Step(*divmod(byte, 8)) for byte in int(row[STEPS]).to_bytes(4, "big") if byte)


def after(position: Position, steps: Iterable[Step]) -> Position:
    """Return the position after some legal steps, with the same side still on roll."""
    mine, theirs = list(position.mine), list(position.theirs)
    for step in steps:
        mine[step.source] -= 1
        mine[step.landing] += 1
        if step.landing != OFF and theirs[BAR - step.landing]:
            theirs[BAR - step.landing] -= 1
            theirs[BAR] += 1
    return Position(tuple(mine), tuple(theirs))


def objection(position: Position, step: Step) -> str | None:
    """Return why a step cannot be taken, in words for the player, or None if it can."""
    mine, source = position.mine, step.source
    if not mine[source]:
        return f"You have no checker on {'the bar' if source == BAR else source}."
    if mine[BAR] and source != BAR:
        return "You must enter from the bar first."
    if step.landing != OFF:
        if (holders := position.theirs[BAR - step.landing]) > 1:
            return f"Point {step.landing} is blocked: your opponent has {holders} checkers on it."
        return None
    if any(mine[7:]):
        return "You cannot bear off until all your checkers are on points 1 to 6."
    if step.die > source and any(mine[source + 1 :]):
        return f"A {step.die} cannot bear off from {source} while you hold a higher point."
    return None
