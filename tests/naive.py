"""Slow, plain twins of the kernels and solvers. They throw every face of every die."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
from hypothesis import strategies as st

from dicesearch import Game

RULES = [
    {},
    {"dice": "d4"},
    {"dice": "d3+d{0,2}"},
    {"dice": "d{0,1}"},
    {"dice": "2d{1,1,2,3}", "bust": "sum:4"},
    {"dice": "d6", "bust": "face:1"},
    {"dice": "2d{0,1,2}", "bust": "face:2"},
    {"dice": "d20", "bust": "sum:1,2,3"},
]
any_rules = st.sampled_from(RULES).map(lambda rules: Game(**rules))
generators = st.integers(0, 2**32).map(np.random.default_rng)


@cache
def throws(game, point):
    """The chance of each safe sum. The rest is a bust."""
    kind, _, listed = game.bust.partition(":")
    fatal = {int(n) for n in listed.split(",")} if listed else {point}
    outcomes = list(product(*game.turn.dice.faces))
    safe = [sum(f) for f in outcomes if not fatal & (set(f) if kind == "face" else {sum(f)})]
    return {total: Fraction(ways, len(outcomes)) for total, ways in sorted(Counter(safe).items())}


@cache
def float_throws(game, point):
    return {total: float(chance) for total, chance in throws(game, point).items()}


def stops(game, roll, number=float):
    """The chance of stopping on each score, when `roll(point, total)` is the chance of rolling."""
    odds, scores = throws if number is Fraction else float_throws, Counter()
    for point, chance in odds(game, None).items():
        standing, steps = Counter({point: chance}), odds(game, point)
        while standing:
            total = min(standing)
            again = number(roll(point, total))
            visits = standing.pop(total) / (1 - again * steps.get(0, 0))
            scores[total] += visits * (1 - again)
            for step in steps if again else ():
                if step:
                    standing[total + step] += visits * again * steps[step]
    return scores


def distribution(game, roll, number=float):
    scores = stops(game, roll, number)
    scores[0] += 1 - sum(scores.values())
    return [scores[score] for score in range(max(s for s in scores if scores[s]) + 1)]


def by_cutoffs(game, cutoffs):
    limit = dict(zip(game.turn.points, cutoffs, strict=True))
    return lambda point, total: int(total < limit[point])


def by_table(game, roll):
    points = game.turn.points
    return lambda point, total: roll[total][points.index(point)] if total < len(roll) else 0


def best_turn(game, worth, bust, top, mover=None):
    """The best value of a turn that stops by `top`. With a `mover`, worths are vectors."""
    own = (lambda value: value) if mover is None else (lambda value: value[mover])
    gain = 0
    for point, chance in float_throws(game, None).items():
        steps, value = float_throws(game, point), {}
        for total in range(top + game.turn.longest, point - 1, -1):
            value[total] = worth(total) - bust
            if total < top:
                rolling = sum(p * value[total + step] for step, p in steps.items() if step)
                rolling = (rolling + 0 * bust) / (1 - steps.get(0, 0))
                if own(rolling) > own(value[total]):
                    value[total] = rolling
        gain = gain + chance * value[point]
    return bust + gain


def payoffs(game, scores):
    if game.payoff == "margin":
        return np.array([s - (sum(scores) - s) / (len(scores) - 1) for s in scores])
    leaders = np.array(scores) == max(scores)
    return leaders / leaders.sum() * (game.ties == "split" or leaders.sum() == 1)


def worth(game, rival):
    """Of a score, by going through every combination of the rivals' results."""

    @cache
    def of(score):
        if game.payoff == "margin":
            return score - sum(s * p for s, p in enumerate(rival))
        chances = {
            -1: sum(rival[:score]),
            0: sum(rival[score : score + 1]),
            1: sum(rival[score + 1 :]),
        }
        return sum(
            np.prod([chances[other] for other in others]) * payoffs(game, (0, *others))[0]
            for others in product(chances, repeat=game.rivals)
        )

    return of


def value(game, own, rival):
    of = worth(game, rival)
    return sum(chance * of(score) for score, chance in enumerate(own) if chance)


def best_hidden(game, final_worth, top):
    """The best value over all rounds. Nobody rolls on once banked + total reaches `top`."""

    @cache
    def before(played, banked):
        if played == game.rounds:
            return final_worth(banked)
        bust = before(played + 1, 0 if (game.bust_loses == "all" and not game.one_turn) else banked)
        return best_turn(game, lambda t: before(played + 1, banked + t), bust, max(0, top - banked))

    return before(0, 0)


def visible(game, lead, fixed=None):
    """Each seat's value. Nobody rolls on with this `lead`; `fixed` maps seats to policies."""
    return visible_values(game, lead, fixed)(0, (0,) * game.players)


def visible_values(game, lead, fixed=None):
    """The same before any turn, as a function of the turn's number and the scores."""
    fixed = {seat: stops(game, roll) for seat, roll in (fixed or {}).items()}

    @cache
    def before(turn, scores):
        if turn == game.rounds * game.players:
            return payoffs(game, scores)
        seat = turn % game.players

        def ending_on(score):
            after = (*scores[:seat], score, *scores[seat + 1 :])
            base = 0 if (game.bust_loses == "all" and not game.one_turn) else min(after)
            return before(turn + 1, tuple(s - base for s in after))

        own = scores[seat]
        bust = ending_on(0 if (game.bust_loses == "all" and not game.one_turn) else own)
        if seat in fixed:
            return bust + sum(p * (ending_on(own + t) - bust) for t, p in fixed[seat].items())
        top = max(0, max(scores[:seat] + scores[seat + 1 :]) + lead - own)
        return best_turn(game, lambda total: ending_on(own + total), bust, top, seat)

    return before


def roll_and_stop(game, lead, turn, scores, point, total, fixed=None):
    """The mover's values of rolling once and then playing best, and of stopping."""
    before, seat = visible_values(game, lead, fixed), turn % game.players
    own, steps = scores[seat], float_throws(game, point)

    def ending_on(score):
        return before(turn + 1, (*scores[:seat], score, *scores[seat + 1 :]))[seat]

    bust, value = ending_on(0 if (game.bust_loses == "all" and not game.one_turn) else own), {}
    top = max(total, max(scores) - own) + lead
    for here in range(top + game.turn.longest, total - 1, -1):
        value[here] = ending_on(own + here)
        if here <= top:
            rolling = bust + sum(p * (value[here + step] - bust) for step, p in steps.items())
            value[here] = max(value[here], rolling)
    return rolling, ending_on(own + total)


def race(game, fixed=None, sweeps=150):
    """The first player's chance, by plain value iteration. `fixed` maps seats to policies."""
    goal, wins = game.goal, {}
    for _ in range(sweeps):
        for seat, own, other in product((0, 1), range(goal - 1, -1, -1), range(goal - 1, -1, -1)):

            def ending_on(score, seat=seat, other=other):
                return 1.0 if score >= goal else 1 - wins.get((1 - seat, other, score), 0.5)

            bust, need = (
                ending_on(0 if (game.bust_loses == "all" and not game.one_turn) else own),
                goal - own,
            )
            if roll := (fixed or {}).get(seat):
                ends = stops(game, lambda p, t, roll=roll, need=need: t < need and roll(p, t))
                found = bust + sum(p * (ending_on(own + t) - bust) for t, p in ends.items())
            else:
                found = best_turn(game, lambda t, own=own: ending_on(own + t), bust, need)
            wins[seat, own, other] = found
    return wins[0, 0, 0]


def random_policy(game, chance, top=30):
    return chance.random((top, len(game.turn.points))).round(1) ** 0.3


def random_cutoffs(game, chance, count, top=60):
    return np.maximum(chance.integers(0, top, (count, len(game.turn.points))), game.turn.points)


def assert_close(found, wanted, tol=1e-12):
    """For distributions too, whose trailing zeros do not count."""
    found, wanted = np.atleast_1d(found).astype(float), np.atleast_1d(wanted).astype(float)
    size = max(len(found), len(wanted))
    found, wanted = (
        np.pad(x, [(0, size - len(x))] + [(0, 0)] * (x.ndim - 1)) for x in (found, wanted)
    )
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tol)
