"""Threes

Set five dice aside, with 3s for nothing; the lowest score wins.

Throw five dice, and set at least one aside after each throw, until none is left. A 3 counts
nothing, and any other die its face. Each player has one turn, and the lowest score wins.
"""

from itertools import combinations

rules = {"rounds": 1, "visible": True, "wins": "low"}
start = 5  # the dice to throw
card_words = {"situation": "dice to throw"}


def throws(dice: int) -> str:
    return f"{dice}d6"


def moves(dice: int, roll: tuple[int, ...]) -> list[tuple[int, int | str, tuple[int, ...]]]:
    keeps = {kept for count in range(1, dice + 1) for kept in combinations(roll, count)}
    return [
        (sum(face for face in kept if face != 3), dice - len(kept) or "bank", kept)
        for kept in sorted(keeps)
    ]


def may_stop(dice: int) -> bool:
    return False


def describe_situation(dice: int) -> str:
    return f"{dice} dice" if dice > 1 else "1 die"
