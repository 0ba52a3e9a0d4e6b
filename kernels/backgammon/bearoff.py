"""The one-sided bear-off, solved in one sweep.

A position's index counts the positions before it, ordered by the checkers on points 1 and up, then
on 2 and up, and so on. Every step lowers the index, so what a position needs is already solved.
"""

from math import comb

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.jit import kernel

POSITIONS = comb(15 + 6, 6)
COLUMNS = 32
"""For 0 to 31 rolls. The longest bear-off is 90 pips at 3 a roll."""

RANKS = np.array([[comb(n + 5 - p, 6 - p) for n in range(16)] for p in range(6)])
"""The index is the sum over p of RANKS[p, checkers on point p + 1 and up]."""


@kernel
def _advance(behind: Ints) -> None:
    """Step to the position with the next index."""
    point = 5
    while point > 0 and behind[point] == behind[point - 1]:
        behind[point] = 0
        point -= 1
    behind[point] += 1


@kernel
def _fill_steps(index: int, behind: Ints, steps: Ints, counts: Ints) -> None:
    """steps[die - 1, :counts[die - 1]] become the indices that the die can lead to."""
    counts[:] = 0
    rearmost = True
    for source in range(5, -1, -1):
        if behind[source] > behind[source + 1]:
            after = index
            for die in range(6):
                if die <= source:
                    passed = source - die
                    after -= RANKS[passed, behind[passed]] - RANKS[passed, behind[passed] - 1]
                elif not rearmost:
                    break
                steps[die, counts[die]] = after
                counts[die] += 1
            rearmost = False


@kernel
def fill_bearoff(means: Floats, chances: Floats) -> None:
    """Fill zeros with each position's fewest expected rolls, and the chance of each number.

    Every die can be played in a bear-off, so a roll is solved a die at a time: best[index, die - 1,
    k] is where k + 1 steps of that die are best taken.
    """
    best = np.zeros((POSITIONS, 6, 3), np.uint16)
    behind, steps, counts = np.zeros(7, np.int64), np.zeros((6, 6), np.int64), np.zeros(6, np.int64)
    ends = np.zeros((6, 6), np.int64)
    chances[0, 0] = 1.0
    for index in range(1, POSITIONS):
        _advance(behind)
        _fill_steps(index, behind, steps, counts)
        for die in range(6):
            # Choices 0 to 5 play another die next; 6 to 9 play this one 0 to 3 more times.
            for choice in range(10):
                end, fewest = 0, np.inf
                for option in range(counts[die]):
                    after = steps[die, option]
                    if choice < 6:
                        after = best[after, choice, 0]
                    elif choice > 6:
                        after = best[after, die, choice - 7]
                    if means[after] < fewest:
                        end, fewest = after, means[after]
                if 6 <= choice < 9:
                    best[index, die, choice - 6] = end
                else:
                    ends[die, choice if choice < 6 else die] = end
        mean = 0.0
        for high in range(6):
            for low in range(high + 1):
                one, other = ends[high, low], ends[low, high]
                end = one if means[one] <= means[other] else other
                chance = (1 if high == low else 2) / 36
                mean += chance * means[end]
                for rolls in range(chances.shape[1] - 1):
                    chances[index, rolls + 1] += chance * chances[end, rolls]
        means[index] = 1 + mean
