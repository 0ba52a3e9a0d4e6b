"""The solvers on the built-in games. Every expected figure was computed apart from this program."""

import pytest

import dicesearch as ds
from dicesearch import Game

FIRST_SEAT = [
    ("pig", {}, "0.530592725274"),
    ("two-dice-pig", {}, "0.519558893861"),
    ("big-pig", {}, "0.535963070534"),
    ("hog", {}, "0.530664924549"),
    ("pig", {"finish": "even-turns"}, "0.456420429651"),
    ("pig", {"finish": "last-turn"}, "0.527952323750"),
    ("pig", {"start": (0, 4)}, "0.50159474"),
    ("farkle-simple", {}, "0.536953031813"),
    ("farkle-simple", {"start": (0, 200)}, "0.504002188330"),
    ("farkle", {}, "0.528844825994"),
    ("farkle", {"goal": 2000}, "0.555404635206"),
    ("farkle-doubling", {}, "0.557117046219"),
    ("farkle-doubling", {"dice": "6d{1:4,2,3:4,4,5:4,6}"}, "0.575306450245"),
    ("zombie", {}, "0.464648"),
]


def to_its_last_digit(figure):
    return pytest.approx(float(figure), abs=2 * 10.0 ** -len(figure.partition(".")[2]))


@pytest.mark.parametrize(("name", "rules", "value"), FIRST_SEAT, ids=str)
def test_the_first_players_chance(name, rules, value):
    run = ds.equilibrium(Game.named(name, **rules), tol=1e-9 if name == "zombie" else None)
    assert run["values"][0] == to_its_last_digit(value)
    assert run.status == "converged"


@pytest.mark.parametrize(
    ("name", "mean"),
    [
        ("hog", "8.037551440"),
        ("farkle-simple", "446.571440344"),
        ("farkle", "542.063243999"),
        ("farkle-doubling", "564.437620414"),
    ],
)
def test_the_highest_mean(name, mean):
    run = ds.equilibrium(Game.named(name, payoff="margin", rounds=1, entry=0))
    assert run["mean"] == to_its_last_digit(mean)
    assert run.status == "converged"


def test_where_the_highest_mean_stops_in_simple_farkle():
    cutoffs = ds.strategy("EXP", Game.named("farkle-simple")).as_cutoffs
    assert cutoffs == (250, 250, 400, 1000, 2900, 10050)
