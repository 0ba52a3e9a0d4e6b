"""Plain twins of the backgammon kernels. A side is a tuple of counts: off, points 1 to 24, bar."""

import random
from functools import cache
from itertools import groupby, product

from dicesearch.games.backgammon import Position

ROLLS = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]
ALL_36 = list(product(range(1, 7), repeat=2))


def position(mine, theirs):
    """From {point: checkers}, each in its side's own numbering; the rest are off."""
    sides = ([side.get(point, 0) for point in range(1, 26)] for side in (mine, theirs))
    return Position(*((15 - sum(side), *side) for side in sides))


def rear(side):
    return max(point for point in range(26) if side[point])


def steps(mine, theirs, die):
    for source in [25] if mine[25] else range(1, 25):
        landing = source - die
        if not mine[source] or (landing > 0 and theirs[25 - landing] > 1):
            continue
        if landing <= 0 and (rear(mine) > 6 or (landing < 0 and source < rear(mine))):
            continue
        moved, other = list(mine), list(theirs)
        moved[source] -= 1
        moved[max(landing, 0)] += 1
        if landing > 0 and other[25 - landing]:
            other[25 - landing] = 0
            other[25] += 1
        yield tuple(moved), tuple(other)


def plays(start, roll):
    """The positions that legal plays leave, with the other side on roll."""
    high, low = max(roll), min(roll)
    reached = {}
    for dice in [(high,) * 4] if high == low else [(high, low), (low, high)]:
        boards = {(start.mine, start.theirs)}
        for used, die in enumerate(dice, 1):
            boards = {after for board in boards for after in steps(*board, die)}
            if boards:
                reached.setdefault((used, sum(dice[:used])), set()).update(boards)
    return {Position(theirs, mine) for mine, theirs in reached[max(reached)]} if reached else set()


@cache
def sample(games):
    """Every position and roll of some games of random play."""
    chance, seen = random.Random(1), []
    for _ in range(games):
        now = Position.parse("opening")
        while now.theirs[0] < 15:
            roll = chance.choice(ROLLS)
            seen.append((now, roll))
            now = chance.choice(sorted(plays(now, roll), key=repr) or [now.turned()])
    return seen


@cache
def scattered(count):
    """Odd positions that games seldom reach: few checkers, walls, and contact while bearing off."""
    chance, found = random.Random(2), []
    while len(found) < count:
        reach = chance.choice([6, 8, 25])
        mine = {p: chance.randint(1, 3) for p in chance.choices(range(1, reach + 1), k=4)}
        free = [p for p in range(25 - reach, 26) if p and 25 - p not in mine]
        theirs = {p: chance.randint(1, 2) for p in chance.choices(free, k=7)}
        mine = dict(list(mine.items())[: chance.randint(1, 4)])
        found.append((position(mine, theirs), chance.choice(ROLLS)))
    return found


@cache
def bearoff(counts):
    """The fewest mean rolls, and their distribution as {rolls: chance}."""
    if not any(counts):
        return 0.0, {0: 1.0}
    start = position(dict(enumerate(counts, 1)), {1: 1})
    mean, chances = 1.0, {}
    for roll in ALL_36:
        rest, later = min(
            (bearoff(end.theirs[1:7]) for end in plays(start, roll)), key=lambda x: x[0]
        )
        mean += rest / 36
        for rolls, chance in later.items():
            chances[rolls + 1] = chances.get(rolls + 1, 0) + chance / 36
    return mean, chances


def shots(now):
    """The rolls with which the other side can hit, and the most that each costs, added up.

    Like the kernel, it takes no notice of the rule that both dice must be played.
    """
    costs = []
    for one, other in ALL_36:
        hit = set()
        for dice in [(one,) * 4] if one == other else [(one, other), (other, one)]:
            boards = {(now.theirs, now.mine)}
            for die in dice:
                boards = {after for board in boards for after in steps(*board, die)}
                hit |= {p for _, mine in boards for p in range(1, 25) if mine[p] < now.mine[p]}
        costs += [25 - min(hit)] if hit else []
    return len(costs), sum(costs)


def blocked_rolls(side, point):
    """For a checker going up from the point, against the side's made points."""

    def free(place):
        return place > 24 or side[place] < 2

    return sum(
        not (free(point + a + b) and (free(point + a) or free(point + b))) for a, b in ALL_36
    )


def prime(now):
    held = (count > 1 for count in now.mine[26 - rear(now.theirs) : 25])
    return max((len(list(run)) for made, run in groupby(held) if made), default=0)


def features(now):
    mine, theirs = now.mine, now.theirs
    my_rear, their_rear = rear(mine), 25 - rear(theirs)
    ahead = range(their_rear + 1, 25)

    def points(side, places):
        return sum(side[place] > 1 for place in places)

    rolls, cost = shots(now)
    chance, blots = rolls / 36, sum(mine[p] == 1 for p in ahead)
    margin = now.pips[1] - now.pips[0] - 4
    lead = margin / (abs(margin) + 20)
    return {
        "their_pips": now.pips[1],
        "hit": min(theirs[25], 1),
        "more_hits": max(theirs[25] - 1, 0),
        "shut_out": min(theirs[25], 2) * points(mine, range(1, 7)) ** 2 / 36,
        "targets": sum(
            theirs[25 - p] == 1 and any(mine[max(p + 1, 7) : p + 7]) for p in range(1, 25)
        ),
        "attackers": sum(mine[3:11]) * (their_rear < 7),
        "blots": blots,
        "home_blots": mine[1:7].count(1),
        "shots": chance,
        "pips_at_risk": cost / 36,
        "shots_into_board": chance * points(theirs, range(1, 7)) ** 2 / 36,
        "shots_by_blots": chance * blots,
        "shots_by_lead": chance * lead,
        "home_points": points(mine, range(1, 7)),
        "high_home_points": points(mine, [4, 5, 6]),
        "three_point": points(mine, [3]),
        "bar_points": points(mine, {7, 8} & set(ahead)),
        "outer_points": points(mine, {9, 10, 11} & set(ahead)),
        "prime": min(prime(now), 6) ** 2 / 36,
        "blockade": blocked_rolls(mine, their_rear) / 36,
        "outer_blockade": blocked_rolls(mine, their_rear + 3) / 36,
        "stragglers": sum(mine[19:]),
        "deep_stragglers": sum(mine[23:]),
        "anchor": points(mine, range(19, 25)) > 0,
        "high_anchor": points(mine, [18, 20, 21]) > 0,
        "trapped": blocked_rolls(theirs, 25 - my_rear) / 36,
        "landing_points": points(mine, range(12, 18)) * (my_rear > 18),
        "builders": sum(count > 2 for count in mine[4:11]),
        "dead_checkers": mine[1] + mine[2],
        "stacks": sum(max(count - 3, 0) for count in mine[1:25]),
        "borne_off": mine[0],
        "contact_by_lead": max(my_rear - their_rear, 0) / 24 * lead,
        "race_by_lead": (my_rear < their_rear) * lead,
        "points_to_clear": sum(mine[p] > 0 for p in ahead) * (my_rear < 19),
        "odd_rear": mine[my_rear] % 2 * (their_rear < my_rear < 13),
    }
