"""The exact scores of a NOTONE cutoff vector, by icepool."""

from collections.abc import Sequence
from fractions import Fraction

import icepool


def distribution(cutoffs: Sequence[int]) -> list[Fraction]:
    """Returns the chance of each score. Each point is given the fewest throws that suffice."""
    dice = 2 @ icepool.d6

    def turn(point: int) -> icepool.Die:
        cutoff, least = cutoffs[point - 2], 3 if point == 2 else 2

        def step(total: int, roll: int) -> int:
            return total if total == 0 or total >= cutoff else 0 if roll == point else total + roll

        return icepool.Die([point]).map(step, dice, repeat=max(0, -((point - cutoff) // least)))

    scores = dice.map(turn)
    return [scores.probability(score) for score in range(scores.max_outcome() + 1)]
