"""A race of many by plain value iteration, on one table of everybody's scores.

The turns must have a highest total, so that no score needs a cap. Values are [player, *scores].
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from dicesearch.kernels.arrays import padded
from tests import naive_general as naive
from tests.naive_general import ENDINGS, Rules, Solved


@dataclass(frozen=True, eq=False)
class Table:
    """Each of the `seats` plays best (None), or by a strategy that ignores the scores. Or it is a
    function from a seat and the scores to the chances of each new score, and plays last turns best.

    `counting` is how a tie counts in the values, if not by the rules.
    """

    rules: Rules
    seats: tuple
    counting: str | None = None

    @property
    def players(self):
        return len(self.seats)

    @cached_property
    def scores(self):
        return np.indices((self.rules.most + 1,) * self.players)

    def verdict(self, order):
        """The values when all have played, who got to their scores in this order."""
        ties, values = self.counting or self.rules.ties, np.zeros(self.scores.shape)
        for leaders, mask in _group_by_leaders(self.scores.shape[1:], tuple(order)):
            shares = np.zeros(self.players)
            if len(leaders) == 1 or ties == "first":
                shares[leaders[0]] = 1
            elif ties == "replay":
                shares = self.replays[leaders]
            else:
                shares[list(leaders)] = {"split": 1 / len(leaders), "lose": 0, "top": 1}[ties]
            values[:, mask] = shares[:, None]
        return values

    @cached_property
    def replays(self):
        return _Replays(self)

    def last_turns(self, order, playing):
        """The values before the last `playing` of these seats take their last turns."""
        values = self.verdict(order)
        for seat in order[::-1][:playing]:
            aim, others = values[seat], [other for other in order if other != seat]
            if isinstance(self.seats[seat], list):
                lead = self.scores[seat] - self.scores[others].max(axis=0)
                opens = seat == order[0]
                aim = _blind_aims(self.rules)[opens][lead.clip(0)] * (lead >= 0)
            values = self.turn(seat, aim, values, replace(self.rules, entry=0), last=True)
        return values

    def turn(self, seat, aim, values, rules, last=False):
        """The values before a turn that is played for `aim`."""
        worth = np.moveaxis(np.concatenate([aim[None], values]), seat + 1, 1)
        own = np.arange(worth.shape[1])

        def ending(how):
            return worth[:, own if last and how in ENDINGS else rules.score_after(own, how)]

        least = rules.least_on(own).reshape(-1, *[1] * (worth.ndim - 2))
        return np.moveaxis(Solved(rules.turn, ending, 0, least).value[1:], 1, seat + 1)

    def after_the_goal(self, seat):
        seats = tuple(range(self.players))
        if self.rules.finish == "at-once":
            return np.eye(self.players)[seat].reshape(-1, *[1] * self.players)
        if self.rules.finish == "even-turns":
            return self.last_turns(seats, self.players - 1 - seat)
        return self.last_turns(seats[seat:] + seats[:seat], self.players - 1)

    def landings(self, seat):
        """[*scores, new score] for a seat that does not play best."""
        player, shape = self.seats[seat], (self.rules.goal,) * self.players
        if callable(player):
            found = [padded(player(seat, at), self.rules.most + 1) for at in np.ndindex(shape)]
            return np.reshape(found, (*shape, -1))
        return player and self.rules.landings(player)[np.indices(shape)[seat]]

    def values(self):
        """Each seat's value as the game begins."""
        return self.tables[0][:, *self.rules.start]

    @cached_property
    def tables(self):
        """The values before each seat's turn."""
        rules, seats = self.rules, range(self.players)
        finished = [self.after_the_goal(seat) for seat in seats]
        landings = [self.landings(seat) for seat in seats]
        before = np.full((self.players, *self.scores.shape), 1 / self.players)
        below = np.s_[:, :, *[slice(rules.goal)] * self.players]
        for _ in range(2_000):
            old = before[below].copy()
            for seat in reversed(seats):
                following = before[(seat + 1) % self.players]
                after = np.where(self.scores[seat] >= rules.goal, finished[seat], following)
                lines = np.s_[:, *(slice(None if s == seat else rules.goal) for s in seats)]
                if self.seats[seat] is None:
                    before[seat][lines] = self.turn(seat, after[lines][seat], after[lines], rules)
                else:
                    ahead = np.expand_dims(np.moveaxis(after[lines], seat + 1, -1), seat + 1)
                    before[below][seat] = (ahead * landings[seat]).sum(axis=-1)
            if np.abs(before[below] - old).max() < 1e-13:
                return before
        raise AssertionError("Value iteration did not settle.")


@cache
def _group_by_leaders(shape, order):
    """Return each group of seats in `order` that can share the lead, with its mask of scores."""
    among = np.indices(shape)[list(order)]
    leading = among == among.max(axis=0)
    return [
        (
            tuple(seat for seat, leads in zip(order, pattern, strict=True) if leads),
            (pattern == leading.T).all(axis=-1).T,
        )
        for pattern in np.unique(leading.reshape(len(order), -1), axis=1).T
    ]


class _Replays(dict):
    """The values of the tie-break among each group of seats, found when first asked for."""

    def __init__(self, table):
        self.table = table

    def __missing__(self, leaders):
        self[leaders] = np.isin(range(self.table.players), leaders) / len(leaders)
        for _ in range(200):
            old = self[leaders]
            self[leaders] = self.table.last_turns(leaders, len(leaders))[:, *[0] * len(old)]
            if np.abs(self[leaders] - old).max() < 1e-14:
                return self[leaders]
        raise AssertionError("The tie-break did not settle.")


@cache
def _blind_aims(rules):
    """By the lead: what a blind chaser plays for, and what one who opens a tie-break does."""
    opening = rules.aim(naive.leads(rules))
    tie = 0.5 * (rules.ties == "split")
    if rules.ties == "replay":

        def ending(how):
            return opening[[0 if how in ENDINGS else how]]

        tie = 1 - Solved(rules.turn, ending, 0, rules.least).value[0]
    return np.append(tie, np.ones(rules.most)), opening
