"""Best play followed one position at a time, with a dict for the chance of each."""

from collections import Counter
from functools import cache

import numpy as np

from dicesearch.rules.between_turns import LAST_TURNS, TIE_BREAK, Phase, Position

TINY = 1e-18


def shares(game, leaders):
    """What each seat gets. `leaders` are in the order in which they got to the best score."""
    values = np.zeros(game.players)
    if game.ties == "first":
        values[leaders[0]] = 1
    elif game.ties != "lose" or len(leaders) == 1:
        values[list(leaders)] = 1 / len(leaders)
    return values


def possible(distribution):
    return [(score, chance) for score, chance in enumerate(distribution.tolist()) if chance > 0]


def landing(game, flows, own):
    """The chance of each score after a turn, with no penalty."""
    scores = np.append(np.zeros(own), flows.scores)
    scores[0 if game.bust_loses == "all" else own] += flows.bust
    scores[0] += flows.wipe
    return scores


def sole_leader(scores):
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None


def race(game, best, half_way=None):
    """The chance of each length, each seat's value, and how often the half-way leader loses.

    A state is the seats to play, the scores, the leaders (None before the goal), and who led.
    """
    n, goal = game.players, game.goal_steps

    @cache
    def ends(seat, scores, leaders, waiting):
        if leaders is None:
            flows = best.play_at(game, Position(Phase(seat), scores)).flows
            return possible(landing(game, flows, scores[seat]))
        phase = Phase(seat, 0, LAST_TURNS if leaders else TIE_BREAK, (), leaders, waiting)
        flows = best.play_at(game, Position(phase, scores)).flows
        return [(scores[seat] + total, chance) for total, chance in possible(flows.distribution)]

    def turn(queue, scores, leaders):
        seat, waiting = queue[0], queue[1:]
        for score, chance in ends(seat, scores, leaders, waiting):
            after = (*scores[:seat], score, *scores[seat + 1 :])
            if leaders is None and score < goal:
                yield ((seat + 1) % n,), after, None, chance
            elif leaders is None:
                count = {"at-once": 0, "last-turn": n - 1, "even-turns": n - 1 - seat}[game.finish]
                yield tuple((seat + k + 1) % n for k in range(count)), after, (seat,), chance
            elif score > max(scores):
                yield waiting, after, (seat,), chance
            else:
                yield waiting, after, leaders + (seat,) * (score == max(scores)), chance

    states = {((0,), game.between.start, None, None): 1.0}
    lengths, values, leads, wins = [0.0], np.zeros(n), 0.0, 0.0
    while states:
        following, ended = Counter(), 0.0
        for (queue, scores, leaders, led), here in states.items():
            if half_way and len(lengths) - 1 == half_way * n and leaders is None:
                led = sole_leader(scores)
            for waiting, after, ahead, chance in turn(queue, scores, leaders):
                if waiting:
                    following[waiting, after, ahead, led] += here * chance
                elif game.ties == "replay" and len(ahead) > 1:
                    level = tuple(goal * (seat in ahead) for seat in range(n))
                    following[ahead, level, (), led] += here * chance
                else:
                    won = here * chance * shares(game, ahead)
                    ended, values = ended + here * chance, values + won
                    if led is not None:
                        leads, wins = leads + here * chance, wins + won[led]
        lengths.append(ended)
        states = {state: chance for state, chance in following.items() if chance > TINY}
    return np.array(lengths), values, 1 - wins / leads if leads else None


def _rounds(game, best, seats, way):
    """The chance of each (scores at half-way, final scores), if only these seats play."""
    states = {(None, (0,) * game.players): 1.0}
    for number in range(game.rounds):
        if number == game.rounds // 2:
            states = {(scores, scores): chance for (_, scores), chance in states.items()}
        for seat in seats:
            following, landings = Counter(), {}
            for (half, scores), here in states.items():
                if scores not in landings:
                    flows = best.play_at(
                        game, Position(game.between.phase(seat, number), scores), way
                    ).flows
                    landings[scores] = possible(landing(game, flows, scores[seat]))
                for score, chance in landings[scores]:
                    following[half, (*scores[:seat], score, *scores[seat + 1 :])] += here * chance
            states = following
    return states


def leader_of_rounds_loses(game, best):
    if best.sees_rivals:
        games = _rounds(game, best, range(game.players), 0)
    else:
        alone, games = Counter(), {((), ()): 1.0}
        for way, weight in enumerate(best.ways):
            for (half, final), chance in _rounds(game, best, [0], way).items():
                alone[half[:1], final[:1]] += weight * chance
        for _ in range(game.players):
            games = {
                (halves + half, finals + final): here * chance
                for (halves, finals), here in games.items()
                for (half, final), chance in alone.items()
            }
    leads = wins = 0.0
    for (halves, finals), chance in games.items():
        if (led := sole_leader(halves)) is not None:
            leaders = [seat for seat, score in enumerate(finals) if score == max(finals)]
            leads, wins = leads + chance, wins + chance * shares(game, leaders)[led]
    return 1 - wins / leads
