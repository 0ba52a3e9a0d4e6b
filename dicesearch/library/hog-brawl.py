"""Hog with a brawl

Hog in which the scores bend the rules, as taught in Berkeley's CS61A in autumn 2024.

Choose from 0 to 10 dice, and throw them once. If any shows a 1, the turn is worth 1. Otherwise it
is worth their sum. No dice is worth three times the difference between the rival's tens digit and
your own ones digit, and at least 1.

A new score that has exactly three or four divisors then rises to the next prime. The first to 100
wins.
"""

from typing import Any

rules = {"goal": 100}
card_words = {"situation": "no dice are worth"}


def begin(my_score: int, their_score: int) -> int:
    """A turn's situation is what no dice are worth."""
    return max(1, 3 * abs(their_score // 10 % 10 - my_score % 10))


def throws(brawl: int) -> list[Any]:
    return [("0d6", {"no dice": 1}), *(f"{count}d6" for count in range(1, 11))]


def moves(brawl: int, roll: Any) -> list[tuple[int, str]]:
    return [(brawl if roll == "no dice" else 1 if 1 in roll else sum(roll), "bank")]


def settle(my_score: int) -> int:
    if divisors(my_score) in (3, 4):
        while divisors(my_score) != 2:
            my_score += 1
    return my_score


def divisors(number: int) -> int:
    return sum(number % each == 0 for each in range(1, number + 1))


def describe_situation(brawl: int) -> str:
    return f"no dice are worth {brawl}"
