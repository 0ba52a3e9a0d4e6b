"""Pass the Pigs

Toss two rubber pigs. If they lie on opposite sides you bust, and on the same side they score 1.
Otherwise a pig on its back or feet scores 5, on its snout 10, and on its jowl 15; two pigs that
land alike score double their sum. Pigs that touch wipe out your score. The first to 100 wins.
The weights are rough ones.
"""

from itertools import product

WEIGHTS = {"left": 35, "right": 30, "back": 22, "feet": 9, "snout": 3, "jowl": 1}
POINTS = {"left": 0, "right": 0, "back": 5, "feet": 5, "snout": 10, "jowl": 15}

rules = {"goal": 100}
start = "tossing"


def throws(situation):
    apart = {(a, b): WEIGHTS[a] * WEIGHTS[b] for a, b in product(WEIGHTS, repeat=2)}
    return {**apart, "touching": 40}


def moves(situation, roll):
    if roll == "touching":
        return [(0, "wipe")]
    points = sum(POINTS[pig] for pig in roll)
    if roll[0] == roll[1]:
        return [(2 * points or 1, situation)]
    return [(points, situation)] if points else []
