"""Martian Dice

Each die shows a tank, a human, a cow, a chicken or, on two faces, a death ray. After a throw, set
every tank aside. Then set aside all the dice of one other kind: rays as often as you like, but each
kind of earthling only once a turn. Throw the rest, or stop. With no dice left, or nothing to pick,
the turn is over. If tanks outnumber rays you score nothing. Otherwise each earthling scores 1, and
having all three kinds scores 3 more. Once someone has 25 the round is played out.
"""

from typing import NamedTuple

DICE = 13
TANK, RAY, EARTHLINGS = 0, 1, (2, 3, 4)


class Table(NamedTuple):
    dice: int
    spare_rays: int
    taken: frozenset


rules = {"goal": 25, "finish": "even-turns"}
start = Table(DICE, 0, frozenset())


def throws(table):
    return f"{table.dice}d{{0,1:2,2,3,4}}"


def moves(table, roll):
    dice, spare_rays = table.dice - roll.count(TANK), table.spare_rays - roll.count(TANK)
    picks = []
    if rays := roll.count(RAY):
        picks.append((0, Table(dice - rays, spare_rays + rays, table.taken)))
    for kind in EARTHLINGS:
        if (count := roll.count(kind)) and kind not in table.taken:
            bonus = 3 * (len(table.taken) == 2)
            picks.append((count + bonus, Table(dice - count, spare_rays, table.taken | {kind})))
    if not picks:
        return [(0, "bank")] if spare_rays >= 0 else []
    choices = [(gain, after) for gain, after in picks if after.dice]
    for gain, after in picks:
        if not may_stop(after):
            choices.append((0, "bust"))  # Stopping is legal here too, and scores nothing.
        elif not after.dice:
            choices.append((gain, "bank"))
    return choices


def may_stop(table):
    return table.spare_rays >= 0
