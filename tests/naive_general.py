"""Slow, plain twins of the general sweeps and of the solvers above them.

They work straight from a game's `throws` and `moves`, by value iteration, and share nothing with
the product. A value is an array. Its first row is what the player chooses by; the other rows ride
along, and so give the chances of whatever a test asks about. Any further axes are positions.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from dicesearch import Game, InputError

ENDINGS = ("bank", "bust", "wipe")
EQUAL, SETTLED = 1e-14, 1e-15


@dataclass(frozen=True, eq=False)
class Turn:
    """`throws` gives a list of mappings. `flags`, if any, state the same turn to the product."""

    start: Hashable
    throws: Callable
    moves: Callable
    may_stop: Callable = lambda situation: True
    over: int | None = None
    flags: dict | None = None

    @cached_property
    def table(self):
        """For each situation and throw, the chance of each list of moves, highest gain first."""
        table, waiting = {}, [self.start]
        while waiting:
            if (situation := waiting.pop()) in table or situation in ENDINGS:
                continue
            table[situation] = []
            for throw in self.throws(situation):
                rolls, whole = Counter(), sum(throw.values())
                for roll, weight in throw.items():
                    moves = [move[:2] for move in self.moves(situation, roll)] or [(0, "bust")]
                    moves.sort(key=lambda move: (-move[0], move[1] == "wipe"))
                    rolls[tuple(moves)] += weight / whole
                    waiting += [follows for _, follows in moves]
                table[situation].append(rolls)
        return table

    @cached_property
    def every_move(self):
        throws = [rolls for throws in self.table.values() for rolls in throws]
        return {move for rolls in throws for moves in rolls for move in moves}

    @cached_property
    def lingers(self):
        """Whether a turn can go on without a gain."""
        return any(not gain and follows not in ENDINGS for gain, follows in self.every_move)

    def busts_on(self, total):
        return self.over is not None and total > self.over

    def game(self, factor=1, **rules):
        """The product's game. A `factor` multiplies all points, and the limits then fall between
        multiples of it."""
        if self.flags:
            return Game.named(**self.flags, **rules)
        for name in {"goal", "entry", "least"} & set(rules):
            rules[name] = max(0, factor * (rules[name] - 1) + 1)
        if "start" in rules:
            rules["start"] = [factor * score for score in rules["start"]]
        if self.over is not None:
            rules["bust"] = f"over:{factor * (self.over + 1) - 1}"

        def moves(situation, roll):
            return [(factor * gain, follows) for gain, follows in self.moves(situation, roll)]

        return Game.from_functions(self.start, self.throws, moves, self.may_stop, rules)


class Listed(Turn):
    """A turn written out: for each situation a list of throws, each a list of (weight, moves)."""

    def __init__(self, listing, forced=(), over=None):
        def throws(situation):
            return [
                {(number, roll): weight for roll, (weight, _) in enumerate(throw)}
                for number, throw in enumerate(listing[situation])
            ]

        def moves(situation, roll):
            return listing[situation][roll[0]][roll[1]][1]

        super().__init__(0, throws, moves, lambda situation: situation not in forced, over)
        self.stated = listing, forced, over

    def __repr__(self):
        return f"Listed{self.stated}"


def best_of(values):
    """The first of the best."""
    best, *others = values
    for value in others:
        best = np.where(value[0] > best[0] + EQUAL, value, best)
    return best


class Solved:
    """The value of every total and situation of one turn. Totals above `top` count as `top`.

    `ending` gives the value of banking a total, or of "bust" or "wipe". The player stops when that
    is best, or else rolls with the chance `again(situation, total)`. `tally(situation, total,
    rolls)` is added at each chance to stop.
    """

    def __init__(self, turn, ending, top, least=0, again=None, tally=lambda *where: 0):
        self.turn, self.ending, self.least, self.again = turn, cache(ending), least, again
        self.max_least = int(np.max(least))
        self.tally, self.top, self.values = tally, max(top, self.max_least), {}
        if turn.over is not None:
            self.top = turn.over
        for total in range(self.top, -1, -1):
            self.values.update({(total, each): self.banking(total) for each in turn.table})
            for _ in range(2_000):
                change = 0
                for situation in turn.table:
                    found = self.standing(situation, total)
                    change = max(change, np.abs(found - self.values[total, situation]).max())
                    self.values[total, situation] = found
                if change < SETTLED or not (turn.lingers or total == self.top):
                    break
        self.value = best_of(self.throws(turn.start, 0))

    def banking(self, total):
        if total >= self.max_least:
            return self.ending(total)
        return np.where(total >= self.least, self.ending(total), self.ending(0))

    def after(self, total, follows):
        if follows in ("bust", "wipe"):
            return self.ending(follows)
        if self.turn.busts_on(total):
            return self.ending("bust")
        total = min(total, self.top)
        return self.banking(total) if follows == "bank" else self.values[total, follows]

    def throws(self, situation, total):
        return [
            sum(
                chance * best_of([self.after(total + gain, follows) for gain, follows in moves])
                for moves, chance in rolls.items()
            )
            for rolls in self.turn.table[situation]
        ]

    def standing(self, situation, total):
        rolling = best_of(self.throws(situation, total))
        if not self.turn.may_stop(situation):
            return rolling
        rolling = rolling + self.tally(situation, total, True)
        stopping = self.ending(total) + self.tally(situation, total, False)
        if self.again:
            chance = self.again(situation, total)
            chosen = chance * rolling + (1 - chance) * stopping
        else:
            chosen = best_of([stopping, rolling])
        if total >= self.max_least:
            return chosen
        return np.where(total >= self.least, chosen, rolling)


def outcomes(worth, size):
    """Endings with these rows: the worth, a bust, a wipe, and banking each of `size` totals."""
    rows = {"bust": 1, "wipe": 2}

    def ending(how):
        value = np.zeros(3 + size)
        value[[0, rows.get(how) or 3 + min(how, size - 1)]] = worth(how), 1
        return value

    return ending


def best_turn(turn, worth, bust, wipe, least=0):
    """Best play when `worth` lists the totals, and is level past its end."""
    lost, last = {"bust": bust, "wipe": wipe}, len(worth) - 1
    ending = outcomes(lambda how: lost[how] if how in lost else worth[min(how, last)], len(worth))
    return Solved(turn, ending, last, least)


def following(turn, again, need, least=0):
    """Stop by `again` and on reaching `need`, and otherwise play for the mean, up to `need`."""
    ending = outcomes(lambda how: 0 if how in ENDINGS else min(how, need), need + _PAST_THE_NEED)

    def rolls(situation, total):
        return again(situation, total) * (total < need)

    return Solved(turn, ending, need + _PAST_THE_NEED - 1, least, rolls)


_PAST_THE_NEED = 12


def reachable(turn, top):
    """The (total, situation) pairs below `top` to which moves can lead."""
    found, waiting = set(), [(0, turn.start)]
    while waiting:
        total, situation = waiting.pop()
        for gain, follows in (m for rolls in turn.table[situation] for ms in rolls for m in ms):
            place = total + gain, follows
            if follows in ENDINGS or place in found or place[0] >= top or turn.busts_on(place[0]):
                continue
            found.add(place)
            waiting.append(place)
    return found


def cutoffs(limits):
    """A strategy, as weighted stopping rules. `limits` is one cutoff, or one by situation."""
    limit = limits.get if isinstance(limits, dict) else lambda situation, default: limits
    return [(1, lambda situation, total: int(total < limit(situation, 0)))]


def mixed(*parts):
    return [(weight, again) for weight, [(_, again)] in parts]


@dataclass(frozen=True)
class Rules:
    """How turns make a game of two, by the product's names. No score above `most` is told apart."""

    turn: Turn
    goal: int | None = None
    rounds: int = 1
    finish: str = "at-once"
    ties: str = "split"
    entry: int = 0
    least: int = 0
    start: tuple = (0, 0)
    bust_loses: str = "turn"
    most: int = 24

    def least_on(self, own):
        return np.maximum(self.least, self.entry * (own == 0))

    def score_after(self, own, how):
        if how == "wipe" or (how == "bust" and self.bust_loses == "all"):
            return 0 * own
        return own if how == "bust" else np.minimum(own + how, self.most)

    def best(self, worth, count):
        """The value of a best turn from `count` scores. `worth` is [row, own score, ...]."""
        own = np.arange(count)
        least = self.least_on(own).reshape(-1, *[1] * (worth.ndim - 2))
        top = self.goal if self.goal and self.finish == "at-once" else self.most
        return Solved(self.turn, lambda how: worth[:, self.score_after(own, how)], top, least).value

    def landings(self, strategy):
        """[own, score]: where a turn of a strategy that ignores the others leaves its score."""
        landing = np.zeros((self.goal or self.most + 1, self.most + 1))
        for weight, again in strategy:
            follow = cache(
                lambda need, least, again=again: following(self.turn, again, need, least)
            )
            for own in range(len(landing)):
                need = self.goal - own if self.goal else self.most
                chances = follow(need, int(self.least_on(own))).value[1:]
                for how, chance in zip(
                    ["bust", "wipe", *range(len(chances))], chances, strict=False
                ):
                    landing[own, self.score_after(own, how)] += weight * chance
        return landing

    def aim(self, chances):
        """From the rows (win, loss, tie), what the player wants."""
        return chances[0] + chances[2] * (self.ties == "split") / 2

    def aimed(self, chances, believed=None):
        return np.concatenate([[self.aim(chances if believed is None else believed)], chances])


WIN, LOSS, TIE = np.eye(3)


def theirs(chances):
    """The same (win, loss, tie), for the other player."""
    return chances[[1, 0, 2]]


def verdict(lead, level=TIE):
    """(win, loss, tie) of finishing with each of these leads."""
    return np.moveaxis(np.array([LOSS, level, WIN])[np.sign(lead) + 1], -1, 0)


def _last_turn(rules, level):
    """[row, gap]: the chaser's chances. Nothing is lost but the turn, and there is no entry."""
    gaps = np.arange(rules.most + 1)

    def ending(how):
        return rules.aimed(verdict((0 if how in ENDINGS else how) - gaps, level))

    return Solved(rules.turn, ending, rules.most + 1, rules.least).value[1:]


@cache
def leads(rules):
    """[row, lead]: the chances of a leader whose rival has one turn left."""
    level = LOSS if rules.ties == "first" else TIE
    while True:
        leading = theirs(_last_turn(rules, level))
        if rules.ties != "replay":
            return leading

        def ending(how, leading=leading):
            return rules.aimed(leading[:, 0 if how in ENDINGS else min(how, rules.most)])

        again = theirs(Solved(rules.turn, ending, rules.most, rules.least).value[1:])
        if np.abs(again - level).max() < 10 * SETTLED:
            return leading
        level = again


def _race_worth(rules, seat, before):
    """[row, own, other]: a seat's chances when its turn has ended on these scores."""
    own, other = np.ogrid[rules.goal : rules.most + 1, : rules.goal]
    over = rules.finish == "at-once" or (rules.finish == "even-turns" and seat == 1)
    arrived = verdict(own - other) if over else leads(rules)[:, own - other]
    return np.concatenate([theirs(before[1 - seat]).swapaxes(1, 2), arrived], axis=1)


def race_tables(rules, seats=(None, None)):
    """[seat, row, own, other] before each turn. A seat plays best (None), by a strategy that
    ignores the scores, or best for other such tables."""
    before = np.zeros((2, 3, rules.goal, rules.goal))
    before[:, :2] = 0.5
    landings = [rules.landings(each) if isinstance(each, list) else None for each in seats]
    for _ in range(2_000):
        old = before.copy()
        for seat, player in enumerate(seats):
            worth = _race_worth(rules, seat, before)
            if isinstance(player, list):
                before[seat] = np.einsum("as,rso->rao", landings[seat], worth)
            else:
                believed = None if player is None else _race_worth(rules, seat, player)
                before[seat] = rules.best(rules.aimed(worth, believed), rules.goal)[1:]
        if np.abs(before - old).max() < 1e-12:
            return before
    raise AssertionError("Value iteration did not settle.")


def race(rules, seats=(None, None)):
    """The first player's (win, loss, tie)."""
    return race_tables(rules, seats)[0, :, *rules.start]


def solitaire(rules, strategy=None):
    """The expected turns to the goal."""
    turns, landing = np.zeros(rules.most + 1), strategy and rules.landings(strategy)
    while True:
        after = landing @ turns if strategy else -rules.best(-turns[None], rules.goal)[0]
        change, turns[: rules.goal] = np.abs(1 + after - turns[: rules.goal]).max(), 1 + after
        if change < 1e-13:
            return turns[rules.start[0]]


def visible(rules, seats=(None, None)):
    """The first player's (win, loss, tie) after so many rounds, in sight of each other."""
    own, other = np.ogrid[: rules.most + 1, : rules.most + 1]
    before = verdict(own - other)
    landings = [strategy and rules.landings(strategy) for strategy in seats]
    for _, seat in product(range(rules.rounds), (1, 0)):
        worth = theirs(before).swapaxes(1, 2)
        if seats[seat]:
            before = np.einsum("as,rso->rao", landings[seat], worth)
        else:
            before = rules.best(rules.aimed(worth), rules.most + 1)[1:]
    return before[:, 0, 0]


def final_scores(rules, strategy):
    return np.linalg.matrix_power(rules.landings(strategy), rules.rounds)[0]


def against(rules, rival):
    """[row, score]: the chances of each final score against this distribution."""
    return verdict(np.arange(rules.most + 1)[:, None] - np.arange(len(rival))) @ rival


def best_hidden(rules, worth):
    """The most that any play makes of this worth of each final score."""
    for _ in range(rules.rounds):
        worth = rules.best(worth[None], rules.most + 1)[0]
    return worth[0]


def _die(faces):
    return lambda situation: [Counter(faces)]


def _two_dice(situation, roll):
    return [(0, "wipe")] if roll == (1, 1) else [] if 1 in roll else [(sum(roll), 0)]


def _hog_throws(situation):
    return [Counter(product((0, 1, 1, 2, 3), repeat=count)) for count in (1, 2, 3)]


PIG = Turn(
    0,
    _die([1, 2, 3]),
    lambda situation, roll: [(roll, 0)] * (roll != 1),
    flags={"dice": "d3", "bust": "face:1"},
)
PIG_UP_TO_7 = Turn(
    0, PIG.throws, PIG.moves, over=7, flags={"dice": "d3", "bust": ["face:1", "over:7"]}
)
WIPING_PIG = Turn(
    0,
    _die(list(product((1, 2, 3), repeat=2))),
    _two_dice,
    flags={"dice": "2d3", "bust": "face:1", "wipe": "sum:2"},
)
HOG = Turn(0, _hog_throws, lambda situation, roll: [(sum(roll), "bank")] * all(roll))
CHOOSY = Listed(
    {
        0: [
            [(37, []), (41, [(1, 0), (2, 1)]), (23, [(3, 1), (1, 1), (2, "bank")])],
            [(53, []), (7, [(0, "wipe")]), (43, [(4, 0)])],
        ],
        1: [[(59, []), (29, [(1, 0), (3, 1)]), (13, [(2, "bank")])]],
    }
)
"""Choices of throw and of move, and every ending."""

HAND_MADE = {
    "choices of throw and move": CHOOSY,
    "one throw, which banks or busts": HOG,
    "a loop without a choice": Listed({0: [[(3, []), (4, [(0, 0)]), (5, [(1, 0)])]]}),
    "a loop with a choice": Listed(
        {
            0: [
                [(29, []), (31, [(0, 0), (1, "bank")]), (43, [(2, 0)])],
                [(5, [(0, 0)]), (1, [(1, "bank")])],
            ]
        }
    ),
    "a cycle without gains": Listed(
        {
            0: [[(11, []), (31, [(0, 1)]), (23, [(1, 2)])]],
            1: [[(17, [(0, "wipe")]), (19, [(0, 2), (1, 1)]), (29, [(3, 0)])]],
            2: [[(13, []), (37, [(0, 0)]), (7, [(0, 2)]), (5, [(2, "bank")])]],
        },
        forced=(1,),
    ),
    "a cycle with gains in which one may not stop": Listed(
        {
            0: [[(2, []), (5, [(1, 0)]), (4, [(2, 1)])]],
            1: [[(3, []), (4, [(1, 2)]), (6, [(1, 0)])]],
            2: [[(1, []), (3, [(2, 1)]), (7, [(0, 0)])]],
        },
        forced=(1, 2),
    ),
    "a turn that cannot bust": Listed(
        {0: [[(7, [(1, 0), (2, 1)]), (4, [(0, "bank")])]], 1: [[(3, [(1, 1)]), (8, [(1, "bank")])]]}
    ),
    "only the total busts": Listed(
        {0: [[(3, [(1, 0)]), (4, [(2, 0), (3, 0)]), (6, [(4, 0)])]]}, over=7
    ),
    "nobody may ever stop": Listed(
        {0: [[(2, []), (3, [(1, 0), (2, "bank")]), (4, [(1, 0)])]]}, forced=(0,)
    ),
}


def random_turn(chance):
    """Every throw may end the turn. Weights are irregular, so different plays are seldom equal."""
    count = int(chance.integers(1, 5))
    places = [*range(count)] * 3 + list(ENDINGS)

    def move(places=places):
        gain, follows = chance.choice([0, 0, 1, 1, 2, 3, 4]), places[chance.integers(len(places))]
        return 0 if follows in ("bust", "wipe") else int(gain), follows

    def several(make, most):
        return [make() for _ in range(chance.integers(1, most + 1))]

    def throw():
        ending = [[], [], [move(ENDINGS)]][chance.integers(3)]
        rolls = several(lambda: (chance.uniform(0.2, 1), several(move, 3)), 3)
        return [(chance.uniform(0.3, 0.9) * len(rolls), ending), *rolls]

    listing = {situation: several(throw, 2) for situation in range(count)}
    forced = tuple(situation for situation in listing if chance.random() < 0.3)
    return Listed(listing, forced, int(chance.integers(3, 10)) if chance.random() < 0.3 else None)


def game_of(turn, factor=1, **rules):
    """For a random turn, which is discarded if it cannot score or has a factor of its own."""
    gains = [gain for gain, follows in turn.every_move if follows not in ("bust", "wipe")]
    assume(math.gcd(*gains) == 1)
    try:
        return turn.game(factor, **rules)
    except InputError as error:
        assume("can score" not in str(error))
        raise


any_turn = st.integers(0, 2**32).map(lambda seed: random_turn(np.random.default_rng(seed)))
