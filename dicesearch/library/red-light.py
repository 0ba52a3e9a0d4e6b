"""Red Light

Draw chips from a bag that lasts from turn to turn; first to 50.

A bag holds 24 green chips and 4 red. Draw at least one. A green adds 1 to your total, and a red
busts. Drawn chips stay out, from turn to turn, until the last red is drawn; then all go back.

The first to bank 50 wins, and the second player starts on 1. The game is Todd Neller's.
"""

from typing import NamedTuple


class Bag(NamedTuple):
    green: int
    red: int


parameters = {"green": 24, "red": 4}
rules = {"goal": 50, "start": [0, 1]}
FULL = Bag(parameters["green"], parameters["red"])
memory = FULL
card_words = {"green": "green chips in the bag", "red": "red chips in the bag"}


def begin(memory: Bag) -> Bag:
    return memory


def throws(bag: Bag) -> dict[str, int]:
    return {"green": bag.green, "red": bag.red}


def moves(bag: Bag, chip: str) -> list[tuple[int, Bag]]:
    return [(1, bag._replace(green=bag.green - 1))] if chip == "green" else []


def remember(situation: Bag, ending: str) -> Bag:
    if ending == "bank":
        return situation
    return situation._replace(red=situation.red - 1) if situation.red > 1 else FULL


def describe_situation(bag: Bag) -> str:
    return f"{bag.green} green and {bag.red} red in the bag"
