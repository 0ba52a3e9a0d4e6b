"""Two published games that are not built in, as a user would write them, against brute force.

The brute force states each game's rules again, in another way, and does not read the files.
"""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from tests import naive_general as naive
from tests.naive import assert_close

PUBLISHED = Path(__file__).parent / "published"
MARTIAN_FACES = ("tank", "ray", "ray", "human", "cow", "chicken")
DICE = 4


def martian_score(kept):
    earthlings = [face for face in kept if face not in ("tank", "ray")]
    bonus = 3 * (len(set(earthlings)) == 3)
    return (len(earthlings) + bonus) * (kept.count("ray") >= kept.count("tank"))


def martian_moves(kept, roll):
    """A situation is the dice set aside, and the turn scores only as it ends."""

    def adding(*kinds):
        return tuple(sorted([*kept, *(face for face in roll if face in kinds)]))

    kinds = sorted(set(roll) - {"tank"} - (set(kept) - {"ray"}))
    picks = [adding("tank", kind) for kind in kinds]
    stops = [(martian_score(each), "bank") for each in picks or [adding("tank")]]
    return stops + [(0, each) for each in picks if len(each) < DICE]


def best_martian_turn(worth):
    """`worth[score]` may be an array of positions."""

    @cache
    def throwing(kept):
        values = [
            np.max([throwing(then) if then != "bank" else worth[gain] for gain, then in moves], 0)
            for moves in martian_throw(kept)
        ]
        return np.mean(values, axis=0)

    return throwing(())


@cache
def martian_throw(kept):
    return [martian_moves(kept, roll) for roll in product(MARTIAN_FACES, repeat=DICE - len(kept))]


@pytest.fixture
def martian_dice():
    text = (PUBLISHED / "martian-dice.py").read_text()
    Path("few.py").write_text(text.replace("DICE = 13", f"DICE = {DICE}"))
    return "few.py"


def test_the_highest_mean_in_martian_dice(martian_dice):
    run = ds.equilibrium(ds.Game.named(martian_dice, rounds=1, payoff="margin"))
    assert_close(run["mean"], best_martian_turn(np.arange(DICE + 4)))


def test_a_race_in_martian_dice(martian_dice):
    goal, most = 4, 4 + DICE + 3
    first, second = np.ogrid[:most, :most]
    verdict, gains = (np.sign(first - second) + 1) / 2, np.arange(DICE + 4)[:, None]
    opening = verdict.copy()  # the first player's chance as a round begins
    for _ in range(25):
        midway = -best_martian_turn(-opening[:, gains + np.arange(goal)].swapaxes(0, 1))
        opening[:goal, :goal] = best_martian_turn(midway[gains + np.arange(goal)])
    run = ds.equilibrium(ds.Game.named(martian_dice, goal=goal))
    assert_close(run["values"][0], opening[0, 0], 1e-10)
    assert run.status == "converged"


def test_pass_the_pigs():
    side, back, feet, snout, jowl = 65, 22, 9, 3, 1
    ways = {
        "wipe": 40,
        "bust": 2 * 35 * 30,
        1: 35**2 + 30**2,
        5: 2 * side * (back + feet),
        10: 2 * side * snout + 2 * back * feet,
        15: 2 * side * jowl + 2 * (back + feet) * snout,
        20: back**2 + feet**2 + 2 * (back + feet) * jowl,
        25: 2 * snout * jowl,
        40: snout**2,
        60: jowl**2,
    }
    turn = naive.Turn(
        0, lambda _: [ways], lambda _, roll: [(0, roll) if roll in naive.ENDINGS else (roll, 0)]
    )
    run = ds.equilibrium(ds.Game.named(PUBLISHED / "pass-the-pigs.py", goal=42))
    assert_close(run["values"][0], naive.race(naive.Rules(turn, goal=42, most=42))[0], 1e-10)
    assert run.status == "converged"
