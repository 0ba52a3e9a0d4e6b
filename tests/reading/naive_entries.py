"""Plain twins for entries that watch the scores: they call the entry, and share no table."""

import inspect
from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np

BANK, BUST, WIPE = -1, -2, -3


def told(function, **facts):
    return function(*(facts[name] for name in inspect.signature(function).parameters))


def turn(game, play, number, seat, scores):
    """{score after: chance}, throw by throw. Without choices, or with `play.choose`."""
    rules, own = game.written, scores[seat]
    least = max(game.least, 0 if own else game.entry)
    facts = {"my_score": own, "scores": scores, "seat": seat + 1, "round": number + 1}
    facts.update(their_score=max(scores[:seat] + scores[seat + 1 :], default=0), goal=game.goal)
    last = game.goal and max(scores) >= game.goal
    names = inspect.signature(play).parameters
    free = last or (game.finish != "at-once" and ("my_score" in names or "scores" in names))
    ends, standing = defaultdict(float), {(0, rules.start, True): 1.0}

    def label(at):
        name = {BANK: "bank", BUST: "bust", WIPE: "wipe"}.get(at) or rules.situations[at]
        return int(name) if name.isdigit() else name

    def chosen(items, options, here):
        if len(options) == 1:
            return items[0]
        return items[options.index(told(play.choose, options=options, **here))]

    while standing:
        total, at, opening = key = min(standing)
        chance, here = standing.pop(key), {**facts, "total": total, "situation": label(at)}
        if rules.may_stop[at] and not opening and total >= least:
            rolls = float(told(play, **here))
            rolls *= free or not game.goal or own + total < game.goal
            ends[own + total] += chance * (1 - rolls)
            chance *= rolls
        if chance < 1e-18:
            continue
        throws = range(*rules.first_throw[at : at + 2])
        throw = chosen(throws, [rules.labels[rules.throw_label[t]] for t in throws], here)
        for roll in range(*rules.first_roll[throw : throw + 2]):
            moves, share = range(*rules.first_move[roll : roll + 2]), chance * rules.chance[roll]
            options = [(int(rules.gain[m]), label(rules.follows[m])) for m in moves]
            move = chosen(moves, options, here) if moves else None
            after = BUST if move is None else rules.follows[move]
            reached = total + (0 if move is None else int(rules.gain[move]))
            if after == WIPE:
                ends[own if last else 0] += share
            elif after == BUST or reached > (game.over or np.inf):
                ends[
                    0 if (game.bust_loses == "all" and not game.one_turn) and not last else own
                ] += share
            elif after == BANK:
                ends[own + reached * (reached >= least)] += share
            else:
                standing[reached, after, False] = standing.get((reached, after, False), 0) + share
    return {score: chance for score, chance in ends.items() if chance}


def after(scores, seat, score):
    return (*scores[:seat], score, *scores[seat + 1 :])


def last_turns(game, players, highest):
    """Between two, [seat]: the chances once `leader` has ended its turn on these scores."""
    tie = {"split": [0.5, 0.5], "lose": [0, 0], "first": [1, 0]}.get(game.ties)

    def chased(leader, scores, level):
        best, values = scores[leader], np.zeros(2)
        for score, chance in turn(game, players[1 - leader], 0, 1 - leader, scores).items():
            values += chance * (level(best) if score == best else np.eye(2)[int(score > best)])
        return values

    @cache
    def tied(leader, score):
        """[leader, chaser]. If neither scores, the same tie-break follows."""
        if tie or score > highest:
            return np.array(tie or [0.5, 0.5])
        openings = turn(game, players[leader], 0, leader, (score, score)).items()

        def values(again):
            level = lambda best: again if best == score else tied(leader, best)  # noqa: E731
            ends = ((p, after((score, score), leader, best)) for best, p in openings)
            return sum(p * chased(leader, scores, level) for p, scores in ends)

        settled = values(np.zeros(2))
        return settled / settled.sum()

    @cache
    def values(leader, scores):
        return np.roll(chased(leader, scores, lambda best: tied(leader, best)), leader)

    return values


def race(game, players):
    """Each seat's chance, by one linear solve. Both players of a last turn must see the scores."""
    finish = last_turns(game, players, game.goal + 80 * game.unit)
    n, steps = game.players, range(0, game.goal, game.unit)
    index = {at: i for i, at in enumerate(product(range(n), product(steps, repeat=n)))}
    moves, wins = np.eye(len(index)), np.zeros((len(index), n))
    for (seat, scores), i in index.items():
        for score, chance in turn(game, players[seat], 0, seat, scores).items():
            chased = game.finish == "last-turn" or (game.finish == "even-turns" and not seat)
            if score >= game.goal:
                wins[i] += chance * (
                    finish(seat, after(scores, seat, score)) if chased else np.eye(n)[seat]
                )
            else:
                moves[i, index[(seat + 1) % n, after(scores, seat, score)]] -= chance
    return np.linalg.solve(moves, wins)[index[0, game.start or (0,) * n]]


def rounds(game, players):
    """Each seat's share of the win after the last round."""

    @cache
    def values(played, scores):
        number, seat = divmod(played, game.players)
        if number == game.rounds:
            leading = np.equal(scores, max(scores))
            return leading / leading.sum()
        ends = turn(game, players[seat], number, seat, scores).items()
        return sum(p * values(played + 1, after(scores, seat, score)) for score, p in ends)

    return values(0, (0,) * game.players)


def seat_values(game, own, rival):
    solve, seats = race if game.goal else rounds, range(game.players)
    return [solve(game, [own if s == seat else rival for s in seats])[seat] for seat in seats]
