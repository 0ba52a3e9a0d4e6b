"""Small games with general turns, and a way to compare two strategies in them."""

import numpy as np

import dicesearch as ds
from tests.naive import assert_close

FARKLE = ds.Game.named("farkle-simple", goal=2000)
MOODS = ("-", "=calm, dry", "wild")


def moods(**rules):
    """It has awkward labels, steps of 5, choices, moves without gain, and a forced throw."""

    def moves(mood, roll):
        options = [(5 * roll[0], MOODS[roll[0] % 3]), (0, "wild"), (15, "dared")]
        return options[: 1 + roll[0] // 3] if roll[0] > 1 + (mood in ("-", "dared")) else []

    return ds.Game.from_functions("-", lambda _: "d6", moves, lambda at: at != "dared", rules)


def many_situations():
    def moves(at, roll):
        return [(roll[0], f"cell {(int(at[5:]) + roll[0]) % 40}")] if roll[0] > 1 else []

    return ds.Game.from_functions("cell 0", lambda _: "d6", moves)


def assert_same_play(first, second, game):
    """They end their turns alike, with and without a score, and near the goal."""
    turn = game.turn
    for least, need in ((0, None), (turn.steps(game.entry), None), (0, 7)):
        ends = [ds.strategy(s, game).play(turn, least, need).flows.scores for s in (first, second)]
        size = max(map(len, ends))
        assert_close(*(np.pad(scores, (0, size - len(scores))) for scores in ends))
