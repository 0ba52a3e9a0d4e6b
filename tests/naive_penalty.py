"""Pig with a penalty for busts in a row, by plain value iteration over every roll.

A state is the seat to play, the scores and the counts of busts. It shares nothing with the rules
between turns, and knows only races that are won at once.
"""

from itertools import product

import numpy as np


def values(sides, goal, busts, points, floor, players, entry=0):
    """Each seat's value at every state. A player is a cutoff, or None for best play.

    One player alone has minus the turns that are left.
    """
    n = len(players)
    states = list(
        product(range(n), product(range(floor, goal), repeat=n), product(range(busts), repeat=n))
    )
    found = dict.fromkeys(states, np.full(n, 1 / n))

    def after(seat, scores, counts, score, count):
        if score >= goal:
            return np.eye(n)[seat] * (n > 1)
        scores, counts = list(scores), list(counts)
        scores[seat], counts[seat] = score, count
        return found[(seat + 1) % n, tuple(scores), tuple(counts)]

    def turn(seat, scores, counts):
        own, count, cutoff = scores[seat], counts[seat] + 1, players[seat]
        fined = max(floor, own - points) if count == busts else own
        bust, least = after(seat, scores, counts, fined, count % busts), entry if own <= 0 else 0
        top, worth = max(goal - own, least), {}
        for total in range(top + sides, -1, -1):
            stop = after(seat, scores, counts, own + total, 0)
            if total >= top:
                worth[total] = stop
                continue
            roll = (bust + sum(worth[total + face] for face in range(2, sides + 1))) / sides
            wants = roll[seat] > stop[seat] if cutoff is None else total < cutoff
            worth[total] = roll if wants or total < max(1, least) else stop
        return worth[0] - (n == 1)

    while True:
        change = 0.0
        for state in sorted(states, key=lambda state: (-sum(state[1]), -sum(state[2]))):
            before, found[state] = found[state], turn(*state)
            change = max(change, np.abs(found[state] - before).max())
        if change < 1e-13:
            return found
