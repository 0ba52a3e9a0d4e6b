"""Turns really played, die by die. Nothing here is shared with the exact evaluation."""

from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.chance import draw, stream
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.turn.written import BUST


class Cup(NamedTuple):
    """The dice of a turn with a fixed point, and what busts."""

    faces: Ints  # [die, side]; a face that busts counts for more than any safe sum
    sides: Ints  # [die]
    busts: Ints  # [point, sum] 1 where the sum busts; the last row is for the opening roll
    lanes: Ints  # [point] its place among the points


@kernel
def first_states(seed: int, first: int, count: int) -> Ints:
    """The random states with which the games from number `first` on begin."""
    states = np.empty(count, np.uint64)
    for game in range(count):
        states[game] = stream(seed, first + game)
    return states


@kernel
def draw_each(games: Ints, states: Ints) -> Floats:
    """One uniform number from the random state of each of these games."""
    uniform = np.empty(len(games))
    for place, game in enumerate(games):
        states[game], uniform[place] = draw(states[game])
    return uniform


@kernel
def take_turns(
    cup: Cup,
    counts: Ints,
    roll: Floats,
    games: Ints,
    banked: Ints,
    states: Ints,
    ended: Ints,
    goal: int,
) -> None:
    """Play one turn in each of these games, and say how it `ended`: as a total, or BUST.

    `counts[point]` is how many rolls to make, or -1 to roll with the chance `roll[total, point]`.
    """
    faces, sides, busts, lanes = cup
    for game in games:
        state = states[game]
        # Unsigned numbers index without the test for a negative index.
        point, total, need = np.uint64(len(busts) - 1), np.uint64(0), goal - banked[game]
        opening, bust, lane, left = True, False, np.uint64(0), 0
        while True:
            thrown = np.uint64(0)
            for die in range(len(sides)):
                state, chance = draw(state)
                thrown += faces[die, np.uint32(np.int32(chance * sides[die]))]
            bust = busts[point, thrown] > 0
            if bust:
                break
            if opening:
                opening, point, lane = False, thrown, np.uint64(lanes[thrown])
                left = counts[lane]
            total += thrown
            if left == 0 or np.int64(total) >= need:
                break
            if left > 0:
                left -= 1
                continue
            again = roll[total, lane] if total < np.uint64(len(roll)) else 0.0
            if again < 1:
                state, chance = draw(state)
                if chance >= again:
                    break
        ended[game], states[game] = BUST if bust else np.int64(total), state
