"""A rule that changes nothing gives a game other successor arrays, and must change no answer."""

import numpy as np
import pytest

import dicesearch as ds

WEIGHTS = {0: 11, 1: 7, 2: 5, 3: 3}
"""The face 0 busts."""
DICE = "d{0:11,1:7,2:5,3:3}"
NEUTRAL_FLAGS = {
    "equal seat dice": {"seat_dice": {1: DICE}},
    "a limit out of reach": {"bust": ["face:0", "over:200"]},
    "a least bank of 1": {"least": 1},
    "an entry of 1": {"entry": 1},
}
NEUTRAL_HOOKS = {
    "no hook": {},
    "identity settle": {"settle": lambda my_score: my_score},
    "constant begin": {"begin": lambda seat: "any"},
    "unused memory": {"memory": 0, "remember": lambda ending: int(ending == "bank")},
}
BASE_RULES = {
    "two players": {"goal": 7},
    "three players": {"goal": 4, "players": 3},
    "a last turn": {"goal": 5, "finish": "last-turn", "ties": "replay"},
    "a penalty": {"goal": 5, "penalty": "2:1", "floor": -1},
}


def keep_pace(my_score, total):
    return total < 3 + my_score % 2


def compute_answers(game):
    scores = [game.goal - 2] + [1] * (game.players - 1)
    advice = ds.advise(game, scores=scores, total=9, against=keep_pace)
    return [
        *ds.equilibrium(game)["values"],
        *ds.compare(keep_pace, "2", game).values,
        *ds.target(keep_pace, game)["best_values"],
        advice.roll_value,
        advice.stop_value,
    ]


def build_python_game(rules, hooks):
    def list_moves(situation, roll):
        return [(roll, situation)] if roll else []

    return ds.Game.from_functions("any", WEIGHTS, list_moves, rules=rules, **hooks)


@pytest.mark.parametrize("rules", BASE_RULES.values(), ids=BASE_RULES)
def test_neutral_rules_change_no_answer(rules):
    plain_rules = {"dice": DICE, "bust": "face:0", **rules}
    games = {name: ds.Game(**plain_rules | flags) for name, flags in NEUTRAL_FLAGS.items()}
    for name, hooks in NEUTRAL_HOOKS.items():
        if not ("settle" in hooks and "finish" in rules):  # That combination is refused.
            games[name] = build_python_game(rules, hooks)
    expected = compute_answers(ds.Game(**plain_rules))
    for name, game in games.items():
        np.testing.assert_allclose(compute_answers(game), expected, atol=1e-11, err_msg=name)
