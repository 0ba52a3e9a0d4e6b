"""Turns with a fixed point, really played: from the dice's faces, and not from the odds."""

from functools import lru_cache

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.turn.sampling import Cup, take_turns
from dicesearch.turn.interface import Games
from dicesearch.turn.points.odds import PointOdds

_SIDES = 4_096


def sample(turn: PointOdds, roll: Floats, counts: tuple[int, ...] | None, games: Games) -> None:
    """Play one turn in each game, by `counts` of rolls if there are any, or else by `roll`."""
    rolls = np.array(counts or [-1] * len(turn.points))
    take_turns(cup_of(turn), rolls, np.ascontiguousarray(roll), *games[:4], games.goal)


@lru_cache(maxsize=8)
def cup_of(turn: PointOdds) -> Cup:
    """The dice in handfuls. Each is thrown as one die, with a side for each way that it falls."""
    rule = turn.bust
    handfuls: list[list[tuple[int, ...]]] = [[()]]
    for die in (each.sides for each in turn.dice.thrown):
        if len(handfuls[-1]) * len(die) > _SIDES:
            handfuls.append([()])
        handfuls[-1] = [(*fall, face) for fall in handfuls[-1] for face in die]
    sides = np.array([len(falls) for falls in handfuls])
    faces, size = np.zeros((len(sides), sides.max()), np.uint32), turn.dice.highest_sum + 1
    for number, falls in enumerate(handfuls):
        fatal = [not rule.faces.isdisjoint(fall) for fall in falls]
        plus = 0 if number else turn.dice.plus
        faces[number, : len(falls)] = np.where(fatal, size, [sum(fall) + plus for fall in falls])
    busts = np.eye(size + 1, size * len(sides) + 1, dtype=np.uint8) * rule.repeat
    busts[:, size:] = 1
    busts[:, list(rule.sums)] = 1
    return Cup(faces, sides, busts, np.searchsorted(turn.points, np.arange(size)))
