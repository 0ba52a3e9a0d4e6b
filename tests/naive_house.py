"""A race by any house rules, solved by plain value iteration over every roll.

It shares nothing with the product. Last turns are for two players only. Values are lists with one
float per seat, because NumPy's overhead on such short arrays would dominate the run time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np


def pig(*dice):
    """Pig, in which each seat's die is a dict of weights."""
    return {
        "start": "any",
        "throws": lambda seat, situation: [dice[seat % len(dice)]],
        "moves": lambda situation, roll: [] if roll == 1 else [(roll, situation)],
    }


@dataclass
class Race:
    """A player is None for best play, or a function of (situation, total) that says to roll on."""

    start: object
    throws: Callable
    moves: Callable
    goal: int
    players: tuple = (None, None)
    finish: str = "at-once"
    ties: str = "split"
    take_over: bool = False
    overshoot: str = "allowed"
    bust_pays: int = 0
    memory: object = None
    begin: Callable | None = None
    remember: Callable | None = None
    settle: Callable | None = None
    takes: Callable | None = None
    """Whether a given player takes over a situation and a total."""
    highest: int = 22
    """A total on which everybody stops."""

    @property
    def settled(self):
        return 1e-13 if self.finish == "at-once" else 1e-7

    def values(self):
        """Each seat's value as the game begins."""
        n = len(self.players)
        self.known, first = {}, (0, (0,) * n, self.memory, None)
        self.list_throws = cache(self.list_throws)
        while True:
            self.earlier, self.known, self.open = self.known, {}, set()
            self.turns = cache(self.turn)
            found = self.value(first, None)
            if self.earlier.keys() == self.known.keys() and all(
                abs(old - new) < self.settled
                for key, each in self.known.items()
                for old, new in zip(self.earlier[key], each, strict=True)
            ):
                return np.array(found)

    def list_throws(self, seat, situation):
        """Return each throw as a list of (probability, moves), with one item for each roll."""
        return [
            [
                (weight / sum(throw.values()), self.moves(situation, roll) or [(0, "bust")])
                for roll, weight in throw.items()
            ]
            for throw in self.throws(seat, situation)
        ]

    def value(self, state, offer):
        """`state` is the seat, the scores, the memory, and how many last turns are left."""
        key, n = (state, offer), len(self.players)
        if key in self.open:
            return self.earlier.get(key, [1 / n] * n)
        if key not in self.known:
            self.open.add(key)
            self.known[key] = self.turns(*state)(offer)
            self.open.remove(key)
        return self.known[key]

    def turn(self, seat, scores, memory, left):
        """The value of the turn, as a function of what is on offer."""
        player, own = self.players[seat], scores[seat]
        facts = {"memory": memory, "seat": seat + 1, "my_score": own}
        facts["their_score"] = max(scores[:seat] + scores[seat + 1 :], default=0)

        def best(choices):
            if len(choices) == 1:
                return choices[0]
            top = max([each[seat] for each in choices])
            return next(each for each in choices if each[seat] >= top - 1e-14)

        @cache
        def end(ending, total, situation):
            return self.after(facts, scores, left, ending, total, situation)

        @cache
        def throwing(situation, total):
            means = []
            for throw in self.list_throws(seat, situation):
                mean = [0.0] * len(scores)
                for probability, moves in throw:
                    values = best([arriving(situation, to, total + gain) for gain, to in moves])
                    for index, value in enumerate(values):
                        mean[index] += probability * value
                means.append(mean)
            return best(means)

        @cache
        def arriving(before, situation, total):
            if situation in ("bank", "bust"):
                situation, ending = before, situation
            else:
                ending = None
            if self.overshoot == "bust" and own + total > self.goal:
                ending = "bust"
            if ending:
                return end(ending, total * (ending == "bank"), situation)
            stop = end("bank", total, situation)
            has_won = self.finish == "at-once" and not self.settle and own + total >= self.goal
            if total >= self.highest or has_won:
                return stop
            if player:
                return throwing(situation, total) if player(situation, total) else stop
            return best([stop, throwing(situation, total)])

        def opening(offer):
            found = throwing(self.begin(facts) if self.begin else self.start, 0)
            if offer and player:
                found = throwing(*offer) if self.takes(*offer) else found
            elif offer:
                found = best([found, throwing(*offer)])
            return [found[0] - 1] if len(scores) == 1 else found

        return opening

    def after(self, facts, scores, left, ending, total, situation):
        seat, scores, n = facts["seat"] - 1, list(scores), len(scores)
        paid = scores[seat] + self.bust_pays * (ending == "bust")
        if self.overshoot == "allowed" or paid <= self.goal:
            scores[seat] = paid + total
        facts = facts | {"my_score": scores[seat], "ending": ending, "total": total}
        facts["situation"] = situation
        memory = self.remember(facts) if self.remember else facts["memory"]
        if self.settle:
            scores[seat], scores[1 - seat] = self.settle(facts)
        offer = (situation, total) if self.take_over and total else None
        reached = [each % n for each in range(seat, seat + n) if scores[each % n] >= self.goal]
        if left is not None:
            left -= 1
        elif reached and self.finish == "at-once":
            return [float(n > 1 and each == reached[0]) for each in range(n)]
        elif reached:
            left = 1 if self.finish == "last-turn" else 1 - seat
        if left != 0:
            return self.value(((seat + 1) % n, tuple(scores), memory, left), offer)
        if scores[0] != scores[1]:
            return [1.0, 0.0] if scores[0] > scores[1] else [0.0, 1.0]
        if self.ties == "replay":
            return self.value((1 - seat, (self.goal,) * 2, memory, 2), None)
        return [0.5, 0.5] if self.ties == "split" else [0.0, 0.0]
