"""One turn with a fixed point, in rational arithmetic.

A probability given as a float counts as the fraction that it is.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from dicesearch import limits
from dicesearch.kernels.arrays import Floats
from dicesearch.turn.points.odds import PointOdds


@dataclass(frozen=True)
class Scores:
    """Chances as whole numbers over one `unit`, since reducing fractions is the slow part."""

    stops: list[int]
    unit: int

    @property
    def bust(self) -> Fraction:
        """The chance of a bust."""
        return Fraction(self.unit - sum(self.stops), self.unit)

    @property
    def weights(self) -> list[int]:
        """The chance of each score times `unit`, a bust counting as 0."""
        return [self.unit - sum(self.stops[1:]), *self.stops[1:]]

    @property
    def distribution(self) -> list[Fraction]:
        """The chance of each score."""
        return [Fraction(weight, self.unit) for weight in self.weights]

    @property
    def mean(self) -> Fraction:
        """The mean score."""
        return Fraction(sum(s * weight for s, weight in enumerate(self.stops)), self.unit)


def following(turn: PointOdds, roll: Floats) -> Scores:
    """The scores of the stopping rule `roll[total, point]`."""
    _require_short(len(roll))
    return _opened(turn, [_following(turn, j, column) for j, column in enumerate(roll.T.tolist())])


def counting(turn: PointOdds, counts: tuple[int, ...]) -> Scores:
    """The scores of rolling each point's count of times."""
    _require_short(max(counts) * turn.longest)
    return _opened(turn, [_counting(turn, j, count) for j, count in enumerate(counts)])


def best_value(turn: PointOdds, worth: list[int], top: int) -> Fraction:
    """The value of the best rule that stops from `top` on. A bust is worth `worth[0]`."""
    _require_short(top - turn.longest * (top > turn.longest))
    best = Fraction(worth[0])
    for j, point in enumerate(turn.points):
        moves, outcomes = _moves(turn, j)
        scale = outcomes ** (top // turn.odds.shortest + 1)
        gains = [(w - worth[0]) * scale for w in worth]
        for total in range(top - 1, point - 1, -1):
            rolling = sum(ways * gains[total + step] for step, ways in moves) // outcomes
            gains[total] = max(gains[total], rolling)
        best += Fraction(gains[point] * turn.openings[point], scale * turn.outcomes)
    return best


def _opened(turn: PointOdds, by_point: list[Scores]) -> Scores:
    chances = [Fraction(ways, turn.outcomes) for ways in turn.openings.values()]
    return mixed(list(zip(chances, by_point, strict=True)))


def _require_short(top: int) -> None:
    limits.require_whole("With --exact, the highest total", top, 0, limits.EXACT_TOTAL)


def mixed(parts: list[tuple[Fraction, Scores]]) -> Scores:
    """The scores of drawing one of the parts, each with its weight."""
    unit = math.lcm(*(weight.denominator * part.unit for weight, part in parts))
    stops = [0] * max(len(part.stops) for _, part in parts)
    for weight, part in parts:
        scale = weight.numerator * (unit // (weight.denominator * part.unit))
        for score, ways in enumerate(part.stops):
            if ways:
                stops[score] += ways * scale
    while len(stops) > 1 and not stops[-1]:
        stops.pop()
    return Scores(stops, unit)


def _moves(turn: PointOdds, j: int) -> tuple[list[tuple[int, int]], int]:
    """The rolls that add something, and how many outcomes are left without those that idle."""
    return [move for move in turn.gains[j].items() if move[0]], turn.outcomes - turn.gains[j].get(
        0, 0
    )


def _following(turn: PointOdds, j: int, roll: list[float]) -> Scores:
    point, (moves, outcomes) = turn.points[j], _moves(turn, j)
    idle = 1 - Fraction(outcomes, turn.outcomes)
    chances: dict[int, Fraction | int] = {
        total: 1 if r == 1 else Fraction(r) * (1 - idle) / (1 - Fraction(r) * idle)
        for total, r in enumerate(roll)
        if r and total >= point
    }
    top = max(chances, default=point)
    # The unit holds every factor that a path can divide by, so each division is exact.
    unit = outcomes ** ((top - point) // turn.odds.shortest + 1)
    unit *= math.prod(chance.denominator for chance in chances.values())
    mass = [0] * (top + turn.longest + 1)
    mass[point] = unit
    for total, chance in chances.items():
        going = mass[total] if chance == 1 else mass[total] * chance.numerator // chance.denominator
        mass[total] -= going
        each = going // outcomes
        for step, ways in moves:
            mass[total + step] += each * ways
    return Scores(mass, unit)


def _counting(turn: PointOdds, j: int, count: int) -> Scores:
    mass = [0] * turn.points[j] + [1]
    for _ in range(count):
        before, mass = mass, [0] * (len(mass) + turn.longest)
        for total, here in enumerate(before):
            for step, ways in turn.gains[j].items() if here else ():
                mass[total + step] += here * ways
    return Scores(mass, turn.outcomes**count)
