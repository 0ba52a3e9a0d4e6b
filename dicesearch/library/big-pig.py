"""Big Pig

Pig with two dice, where doubles pay extra.

Throw two dice as often as you dare, and add up their sums. A single 1 ends the turn with nothing.
Two 1s add 25, and any other double adds twice its sum. Stop and bank the total whenever you like.
The first to 100 wins.
"""

rules = {"goal": 100}
start = "any"  # Only the total changes in a turn, so one situation is enough.


def throws(situation: str) -> str:
    return "2d6"


def moves(situation: str, roll: tuple[int, int]) -> list[tuple[int, str]]:
    if roll == (1, 1):
        return [(25, situation)]
    if 1 in roll:
        return []
    return [(sum(roll) * (2 if roll[0] == roll[1] else 1), situation)]
