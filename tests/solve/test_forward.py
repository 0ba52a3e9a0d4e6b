"""The forward pass, against one that follows a position at a time, and against real dice."""

from dataclasses import replace

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.kernels.arrays import padded
from dicesearch.positions import mixtures
from dicesearch.search.balance.course import PlayedRace, leader_of_rounds_loses
from dicesearch.solve import forward
from dicesearch.strategies.plan import stakes_by_score
from tests import naive_forward
from tests.naive import assert_close


def pig(**rules):
    return ds.Game.named("pig", **{"dice": "d3", "goal": 9, **rules})


def best_play(game):
    return ds.strategy("OPTIMAL", game)


RACES = {
    "at once": pig(bust=["face:1", "over:6"]),
    "solitaire": pig(players=1, start=(2,)),
    "last turn, ties lose": pig(finish="last-turn", ties="lose"),
    "last turn, first wins": pig(finish="last-turn", ties="first", start=(0, 3)),
    "even turns, replayed": pig(finish="even-turns", ties="replay"),
    "busts lose all": pig(bust_loses="all", goal=7, bust=["face:1", "over:5"]),
    "wipes and an entry": pig(
        dice="d4", wipe="face:2", entry=5, least=4, bust=["face:1", "over:7"]
    ),
    "a scoring table": ds.Game.named("farkle", dice="3d6", goal=400, entry=150),
    "throws to choose": ds.Game.named("hog", goal=8),
    "three": pig(players=3, goal=7, bust=["face:1", "over:5"]),
    "three, replayed": pig(
        players=3, goal=5, bust=["face:1", "over:4"], finish="last-turn", ties="replay"
    ),
    "three, even turns": pig(players=3, goal=6, bust=["face:1", "over:5"], finish="even-turns"),
}


@pytest.mark.parametrize("game", [RACES["wipes and an entry"], RACES["busts lose all"], pig()])
def test_the_kernel_lands_where_single_turns_do(game):
    stakes = stakes_by_score(game, np.sort(np.random.default_rng(0).random(25)), 21)
    for own, found in enumerate(game.general_turn.best_plays(stakes).compute_distributions()):
        plain = game.turn.best_play(stakes.at(own)).flows.ended
        assert_close(padded(found, len(plain)), padded(plain, len(found)))


@pytest.mark.parametrize("game", RACES.values(), ids=RACES)
def test_a_race_goes_as_it_does_position_by_position(game):
    played = PlayedRace(game, best := best_play(game))
    lengths = played.lengths()
    plain_lengths, plain_values, loses = naive_forward.race(game, best, half_way=1)
    assert_close(padded(lengths, len(plain_lengths)), padded(plain_lengths, len(lengths)), 1e-12)
    if game.rivals:
        assert_close(played.values_by_start[game.between.start], plain_values, 1e-12)
        assert_close(played.leader_loses(1), loses, 1e-12)


@pytest.mark.parametrize("name", ["last turn, ties lose", "even turns, replayed", "three"])
def test_the_values_from_another_start_are_those_of_that_game(name):
    game = RACES[name]
    start = (3, 0, 2)[: game.players]
    by_start = PlayedRace(game, best_play(game)).values_by_start
    assert_close(by_start[start], ds.equilibrium(replace(game, start=start))["values"], 1e-12)


def test_positions_at_which_best_play_mixes_are_followed():
    game = pig(players=3, goal=9, bust=["face:1", "over:7"], finish="last-turn")
    best = best_play(game)
    (rows,) = best.values.mixtures.values()
    assert (np.abs(rows[:, mixtures.PROBABILITY] - 0.5) < 0.4).any()
    played, claimed = PlayedRace(game, best), best.values.table(game.between.first.phase).values
    assert_close(played.values_by_start[..., -1], claimed[..., 0], 1e-13)
    lengths, plain = played.lengths(), naive_forward.race(game, best)[0]
    assert_close(padded(lengths, len(plain)), padded(plain, len(lengths)), 1e-12)


@pytest.mark.parametrize("name", ["even turns, replayed", "three, replayed", "a scoring table"])
def test_real_games_last_as_long(name):
    game = RACES[name]
    lengths = PlayedRace(game, best := best_play(game)).lengths()
    played = ds.simulate(best, best, game, games=50_000)
    assert abs(played.turns - np.arange(len(lengths)) @ lengths) < 4 * played.turns_stderr
    exact = padded(lengths, len(played.lengths))[: len(played.lengths)]
    assert (np.abs(played.lengths - exact) <= 4.5 * np.sqrt(exact / played.games) + 6e-5).all()


@pytest.mark.parametrize(
    "rules",
    [
        {"rounds": 3, "visible": True},
        {"rounds": 2, "visible": True, "players": 3, "ties": "lose"},
        {"rounds": 3, "visible": True, "bust_loses": "all", "entry": 4},
        {"rounds": 4, "visible": False},
        {"rounds": 2, "visible": False, "players": 3, "ties": "lose", "entry": 3},
        {"rounds": 3, "visible": False, "bust_loses": "all"},
        {"rounds": 2, "payoff": "margin"},
    ],
    ids=str,
)
def test_the_leader_of_some_rounds_fares_as_in_every_game_listed(rules):
    game = ds.Game.named("pig", dice="d3", bust=["face:1", "over:6"], **rules)
    best = best_play(game)
    assert_close(
        leader_of_rounds_loses(game, best), naive_forward.leader_of_rounds_loses(game, best), 1e-12
    )


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("MAX_STATES", "positions to follow"),
        ("MAX_TRANSITIONS", "ways from one position"),
        ("MAX_TURNS", "can go on for over 10 turns"),
    ],
)
def test_a_race_past_a_limit_has_a_reason_for_a_length(monkeypatch, limit, words):
    monkeypatch.setattr(forward, limit, 10)
    run = ds.balance(pig())
    assert (run["turns"], run["lengths"], run["leader_loses"]) == (None, None, None)
    assert words in run["missing"]["turns"]
    assert run["values"] == ds.equilibrium(pig())["values"]
    assert run["skill"] > 0.5


def test_a_tie_that_never_breaks_is_refused():
    rules = {"goal": 4, "finish": "even-turns", "ties": "replay"}
    game = ds.Game.from_functions(0, lambda _: {1: 1}, lambda *_: [(2, "bank")], rules=rules)
    with pytest.raises(ds.InputError, match="every tie-break ends in another tie"):
        ds.balance(game)
