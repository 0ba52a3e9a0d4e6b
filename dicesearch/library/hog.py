"""Hog

Pig in one throw, of as many dice as you dare, up to ten.

Choose from 1 to 10 dice, and throw them once. If any shows a 1, the turn scores nothing. Otherwise
you bank their sum. The first to 100 wins.
"""

rules = {"goal": 100}
start = "any"  # A turn is a single throw, so one situation is enough.


def throws(situation: str) -> list[str]:
    return [f"{count}d6" for count in range(1, 11)]


def moves(situation: str, roll: tuple[int, ...]) -> list[tuple[int, str]]:
    return [] if 1 in roll else [(sum(roll), "bank")]
