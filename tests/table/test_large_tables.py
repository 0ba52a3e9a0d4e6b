"""NEAR_OPTIMAL, and advice at a table that is too large to solve."""

from math import prod
from pathlib import Path
from random import Random

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.kernels.turn.sampling import first_states
from dicesearch.positions.greedy_turns import sample_greedy_turns
from dicesearch.positions.spaces import Lines
from dicesearch.solve import matchups
from dicesearch.solvers.game_solver import GameSolver
from dicesearch.table import coach
from dicesearch.turn.interface import Games
from tests.commands import answer, call, text
from tests.naive import assert_close

FIVE = "advise --game farkle --scores 3000,4200,0,2500,5100 --total 200 --roll 1,5,2,3"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(coach, "patience", lambda game: 60 if game.players <= 2 else -1)


def duels(game, scores, seat, **asked):
    """The chance of beating each rival alone by stopping now, as advice for two gives it."""
    for rival in set(range(len(scores))) - {seat}:
        pair = [scores[each] for each in sorted([seat, rival])]
        yield ds.advise(game, scores=pair, seat=1 + (seat > rival), **asked).stop_value


@pytest.mark.parametrize("finish", ["at-once", "last-turn", "even-turns"])
def test_in_a_race_the_odds_add_up_and_past_the_goal_the_chances_multiply(finish, impatient):
    game, random = ds.Game.named("pig", goal=30, finish=finish), Random(2)
    for total in (5, 9, 30) * 3:
        scores, seat = [random.randrange(20) for _ in range(5)], random.randrange(5)
        told = ds.advise(game, scores=scores, seat=seat + 1, total=total)
        chances = list(duels(game, scores, seat, total=total))
        wanted = prod(chances) if total == 30 else 1 / (1 + sum(1 / e - 1 for e in chances))
        assert_close(told.stop_value, wanted, 1e-12)
        assert not told.exact and told.error is None
        assert_close(sum(told.chances), 1, 1e-12)


def test_in_rounds_the_power_falls_to_nothing(impatient):
    game, scores = ds.Game.named("pig", rounds=3), [20, 14, 25, 9]
    for round, power in ((2, (1 / (5 / 3)) ** 2), (3, 0)):
        told = ds.advise(game, scores=scores, seat=2, round=round, total=12)
        chances = list(duels(game, scores, 1, round=round, total=12))
        odds = 1 + sum(each**-power - 1 for each in chances)
        assert_close(told.stop_value, odds ** (-1 / power) if power else prod(chances), 1e-9)


@pytest.mark.parametrize(
    "rules",
    [
        {"goal": 100},
        {"goal": 16, "finish": "last-turn", "ties": "lose"},
        {"goal": 16, "finish": "last-turn", "ties": "first", "start": "0,2,4", "entry": 6},
        {"goal": 7, "dice": "d3", "finish": "even-turns", "ties": "replay"},
        {"goal": 12, "penalty": "2:3", "floor": -3},
        {"goal": 14, "bust_loses": "all"},
        {"rounds": 4},
    ],
    ids=str,
)
def test_a_best_reply_gains_under_a_tenth_of_a_game_in_100(rules):
    game = ds.Game.named("pig", players=3, **rules)
    near = ds.strategy("near-optimal", game)
    best, own = (
        GameSolver(game, hero, near, keeps_policy=False).solve()["values"] for hero in (None, near)
    )
    gain = 100 * (best - own).max()
    assert -1e-9 < gain < 0.1
    if rules == {"goal": 100}:
        assert round(gain, 3) == 0.077


@pytest.mark.parametrize(("game", "goal"), [("hog", 30), ("farkle", 1500), ("two-dice-pig", 40)])
def test_turns_that_are_played_side_by_side_go_as_each_does_alone(game, goal):
    game, count = ds.Game.named(game, goal=goal, players=4), 150
    values, phase = ds.strategy("NEAR_OPTIMAL", game).value_function, game.between.phase(2)
    scores = np.random.default_rng(0).integers(0, game.goal_steps, (4, count), np.int32)
    stakes = values.guide(Lines.of(phase, list(scores[..., None]), scores[2]))
    together, alone = (
        Games(
            np.arange(count), scores[2], first_states(0, 0, count), *np.zeros((2, count), np.int32)
        )
        for _ in range(2)
    )
    sample_greedy_turns(game, values, phase, together, scores)
    for number, each in enumerate(stakes):
        game.turn.best_play(each.at(0)).sample(alone._replace(which=np.array([number])))
    assert together.ended.tolist() == alone.ended.tolist() and together.ended.max() > 0


def test_it_is_a_strategy_like_any_other():
    flags = "--game pig --dice d3 --goal 12 --players 3 --finish last-turn"
    run = answer(f"target NEAR_OPTIMAL {flags} --out reply.h5")
    assert run["status"] == "converged" and -1e-12 < run["best_value"] - 1 / 3 < 0.002
    played = answer(f"simulate NEAR_OPTIMAL 8 {flags}")
    assert abs(played["value"] - played["exact"]) < 4 * played["stderr"]
    assert answer(f"tournament NEAR_OPTIMAL 8 {flags} --out won.h5")["winner"] == "NEAR_OPTIMAL"
    text("export won.h5 -o won.json")
    assert answer("compare won.json 8")["value"] == pytest.approx(played["exact"], abs=1e-12)
    assert "Wrote" in text("report won.h5") and "first turn" in text(f"show NEAR_OPTIMAL {flags}")
    assert "dicesearch target" not in text("show NEAR_OPTIMAL --game pig --players 8")
    large = answer("simulate NEAR_OPTIMAL EXP --game pig --players 8 --games 2000")
    assert large["exact"] is None and large["interval"][0] > 1 / 8


def test_with_two_players_it_is_optimal():
    assert_close(ds.compare("NEAR_OPTIMAL", "OPTIMAL", "pig").values[0], 0.530592725274, 1e-11)


def test_estimates_are_called_so_and_have_whole_percents():
    found, said = answer(FIVE), text(f"{FIVE} --verbose")
    assert (found["exact"], found["game"]["players"], found["error"]) == (False, 5, None)
    assert "estimates" in said and not {"exact", "certified", "best"} & {*said.split()}
    assert ".%" not in "".join(letter for letter in said if not letter.isdigit())
    assert "needs 2 scores" in call(f"{FIVE} --players 2").err
    assert "digits only" in call("advise --game pig --total 0 --scores 1,050,20").err
    assert "rivals who play well" in call(f"{FIVE} --players 5 --against 300").err
    said = text("play --game pig --goal 50 --players 7 --people 0 --seed 1")
    assert "by estimates (NEAR_OPTIMAL)" in said and "wins" in said


def test_last_turns_at_known_scores_are_exact():
    game = ds.Game.named("pig", dice="d3", goal=7, players=4, finish="last-turn")
    whole = ds.equilibrium(game=game)
    for scores in ([3, 6, 1, 8], [6, 0, 4, 7]):
        told, wanted = (ds.advise(game, scores=scores, against=each) for each in (None, whole))
        assert told.exact
        assert_close(told.roll_value, wanted.roll_value, 1e-12)
    assert ds.advise("pig", finish="last-turn", scores=[90, 20, 80, 60, 103]).exact


def test_each_choice_has_its_mean_and_its_chance_of_a_bust():
    throws = ds.advise("hog", scores=[0, 0]).outlooks
    for dice in range(1, 11):
        safe = (5 / 6) ** dice
        assert_close([*vars(throws[f"{dice}d6"]).values()], [4 * dice * safe, 1 - safe], 1e-12)
    # From 18 it rolls once more, and then stops on 20 or more.
    roll, stop = ds.advise("pig", rounds=1, payoff="margin", total=15, roll="3").options
    assert_close([roll.mean, roll.bust, stop.mean, stop.bust], [22 * 5 / 6, 1 / 6, 18, 0], 1e-12)


@pytest.mark.parametrize("flags", ["", "--simulate 20"])
def test_an_entry_is_reviewed_against_estimates(flags, monkeypatch):
    Path("shy.py").write_text("def play(total): return total < 6")
    monkeypatch.setattr(matchups, "exploitability", lambda *given, **more: None)
    command = f"tournament shy.py 20 --game pig --goal 60 --players 6 {flags}"
    (review,) = answer(f"{command} --out class.h5")["reviews"]
    assert not review["exact"] and review["against_best"] + 3 * review["stderr"] < 1 / 6
    assert [each["should"] for each in review["mistakes"]] == ["roll"] * 5
    assert "against NEAR_OPTIMAL" in (said := text("resume class.h5")) and "estimates" in said
