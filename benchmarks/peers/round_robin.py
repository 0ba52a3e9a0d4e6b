"""Cutoff vectors in a race of two, by plain compiled loops: a round robin, and a climb.

Each entrant's chance of reaching the goal on each turn is found once, and a pair's value is a dot
product, which BLAS makes.
"""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np

from benchmarks.peers.farkle import Rolls
from dicesearch.kernels.arrays import Floats, Ints

_MOST_TURNS = 4_000


@numba.njit(cache=True, fastmath=True)
def pig_turns(cutoffs: Ints, goal: int) -> Floats:
    """Returns the chance of banking each [need, total], with a cutoff for each opening face."""
    banked = np.zeros((goal + 1, goal + 7))
    for need in range(1, goal + 1):
        if need > cutoffs.max():
            banked[need] = banked[need - 1]
            continue
        for face in range(2, 7):
            mass, cutoff = np.zeros(goal + 7), min(need, cutoffs[face - 2])
            mass[face] = 1 / 6
            for total in range(face, cutoff):
                for gain in range(2, 7):
                    mass[total + gain] += mass[total] / 6
            banked[need, cutoff:] += mass[cutoff:]
    return banked


@numba.njit(cache=True, fastmath=True)
def farkle_turns(cutoffs: Ints, goal: int, rolls: Rolls) -> Floats:
    """The same, with a cutoff for each number of dice. Moves go by the mean, up to the need."""
    _, kinds, chances, moves, jumps = rolls
    banked, value = np.zeros((goal + 1, goal + 41)), np.empty(8 * (goal + 41))
    picks = np.empty((goal, len(chances)), np.uint64)
    for need in range(1, goal + 1):
        for total in range(need + 40, -1, -1):
            row = np.uint64(8 * total)
            for dice in range(1, 7):
                mean = 0.0
                throws = total < min(need, cutoffs[dice - 1])
                for kind in range(kinds[dice], kinds[dice + throws]):
                    best = -1.0
                    for move in range(moves[kind], moves[kind + np.uint64(1)]):
                        if value[row + jumps[move]] > best * (1 + 1e-14):
                            best, picks[total, kind] = value[row + jumps[move]], jumps[move]
                    mean += chances[kind] * best
                value[8 * total + dice] = mean if throws else min(total, need)
        mass = np.zeros(8 * (need + 41))
        mass[6] = 1
        for total in range(need + 41):
            for dice in range(1, 7):
                here = mass[8 * total + dice]
                if total >= min(need, cutoffs[dice - 1]):
                    banked[need, total] += here
                elif here:
                    for kind in range(kinds[dice], kinds[dice + 1]):
                        mass[np.uint64(8 * total) + picks[total, kind]] += here * chances[kind]
    return banked


@numba.njit(cache=True, fastmath=True)
def _still_going(banked: Floats) -> Floats:
    """Returns the chance of being short of the goal after each number of turns."""
    goal, going = len(banked) - 1, np.zeros(_MOST_TURNS)
    scores, busts = np.zeros(goal), 1 - banked.sum(axis=1)
    scores[0] = 1
    for turn in range(_MOST_TURNS):
        going[turn] = scores.sum()
        if going[turn] < 1e-16:
            break
        for own in range(goal - 1, -1, -1):
            chance, row, ahead = scores[own], banked[goal - own], scores[own:]
            for total in range(len(ahead)):
                ahead[total] += chance * row[total]
            scores[own] = chance * busts[goal - own]
    return going


def mean_values(turns: list[Floats]) -> Floats:
    """Returns each entrant's mean value against the others, from the whole matrix."""
    going = np.array([_still_going(banked) for banked in turns])
    going = going[:, : np.flatnonzero(going.any(axis=0))[-1] + 2]
    values = -np.diff(going) @ (going[:, 1:] + going[:, :-1]).T / 2
    return (values.sum(axis=1) - values.diagonal()) / (len(values) - 1)


def climb(start: Ints, neighbours: Callable[[Ints], Ints], turns: Callable[[Ints], Floats]) -> Ints:
    """Returns the path of a climb on which each vector is the neighbour that best beats the last.

    `neighbours` lists a vector and then those. No vector is followed twice.
    """
    going_of = cache(lambda vector: _still_going(turns(np.array(vector, start.dtype))))
    path = [start]
    while len({each.tobytes() for each in path}) == len(path):
        batch = neighbours(path[-1])
        going = np.array([going_of(tuple(vector)) for vector in batch.tolist()])
        values = -np.diff(going) @ (going[0, 1:] + going[0, :-1]) / 2
        if values.max() - values[0] <= 1e-14:
            break
        path.append(batch[values.argmax()])
    return np.array(path)
