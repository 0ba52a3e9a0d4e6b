"""Zombie Dice

Draw dice from a cup and collect brains, until three shotguns; to 13.

The cup holds 6 green dice (3 brains, 2 footprints, 1 shotgun), 4 yellow (2 of each) and 3 red
(1 brain, 2 footprints, 3 shotguns). Draw at random until you hold three dice, and throw them. Set
brains and shotguns aside, and keep footprints in hand. A third shotgun busts. Otherwise bank a
point for each brain, or draw up to three again and throw. When fewer than three dice are left in
the cup, the brain dice go back into it before the draw, and their points still count.

Once someone has 13, the round is played out. The most brains wins, and tied leaders play another
round.
"""

from collections import Counter
from functools import cache
from itertools import combinations, product
from math import prod
from typing import NamedTuple

CUP = Counter(G=6, Y=4, R=3)
SIDES = {
    "G": {"green brain": 3, "green footprints": 2, "green shotgun": 1},
    "Y": {"yellow brain": 2, "yellow footprints": 2, "yellow shotgun": 2},
    "R": {"red brain": 1, "red footprints": 2, "red shotgun": 3},
}
COLOURS = {"G": "green", "Y": "yellow", "R": "red"}
Roll = tuple[str, ...]  # as in green brain,green footprints,red shotgun


class Table(NamedTuple):
    """The colours of the dice that are out of the cup, as in hand=GY,brains=G,shotguns=-"""

    hand: str
    brains: str
    shotguns: str


rules = {"goal": 13, "finish": "even-turns", "ties": "replay"}
start = Table("", "", "")
card_words = {"points": "brains", "hand": "footprints", "brains": "brains set aside"}
card_words |= {k: f"{v} dice" for k, v in COLOURS.items()}
face_pictures = {
    "brain": "\N{BRAIN}",
    "footprints": "\N{FOOTPRINTS}",
    "shotgun": "\N{COLLISION SYMBOL}",
}


def throws(table: Table) -> Counter[Roll]:
    return draw_and_throw(table.hand, cup(before_the_draw(table)))


def moves(table: Table, roll: Roll) -> list[tuple[int, Table]]:
    table = before_the_draw(table)
    hand, brains, shotguns = sort_out(roll)
    if len(table.shotguns + shotguns) >= 3:
        return []
    after = Table(hand, in_order(table.brains + brains), in_order(table.shotguns + shotguns))
    return [(len(brains), after)]


def describe_situation(table: Table) -> str:
    parts = [f"{len(table.shotguns)} of 3 shotguns {dice(table.shotguns, 'shotgun')}"]
    if table.hand:
        parts.append(f"in hand {dice(table.hand, 'footprints')}")
    if before_the_draw(table) != table:
        parts.append("the cup is low, so the brains go back in, and still count")
    left = Counter(cup(before_the_draw(table)))
    parts.append("cup " + ", ".join(f"{left[each]} {COLOURS[each]}" for each in left))
    return "; ".join(map(str.strip, parts))


def dice(colours: str, picture: str) -> str:
    """In square brackets, faces are drawn as dice."""
    return f"[{', '.join(f'{COLOURS[each]} {picture}' for each in colours)}]" if colours else ""


def before_the_draw(table: Table) -> Table:
    """The brain dice go back if the cup has fewer than three, whatever is in hand."""
    too_few = CUP.total() - len("".join(table)) < 3
    return table._replace(brains="") if too_few else table


def cup(table: Table) -> str:
    return "".join((CUP - Counter("".join(table))).elements())


@cache
def in_order(colours: str) -> str:
    return "".join(sorted(colours, key="GYR".index))


@cache
def draw_and_throw(hand: str, cup: str) -> Counter[Roll]:
    """In how many ways each roll comes up."""
    weights = Counter[Roll]()
    for drawn, draws in Counter(combinations(cup, 3 - len(hand))).items():
        for sides in product(*(SIDES[colour].items() for colour in (*hand, *drawn))):
            weights[tuple(sorted(face for face, _ in sides))] += draws * prod(n for _, n in sides)
    return weights


@cache
def sort_out(roll: Roll) -> list[str]:
    """The colours of a roll's footprints, of its brains and of its shotguns."""
    return [
        in_order("".join(face[0].upper() for face in roll if face.endswith(picture)))
        for picture in ("footprints", "brain", "shotgun")
    ]
