"""The contest game. Every expected figure was computed apart from this program."""

from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicesearch as ds
from dicesearch.evaluate import exact
from dicesearch.strategies.blind import Policy
from tests import naive
from tests.commands import answer, refusal, text

NAMED = {
    "EXP": (29.8974000609, 0.5828969980, 0.099449784),
    "STOP": (7, 0, 0.369840204),
    "XXV": (19.8658182122, 0.2992719073, 0.169980801),
    "XXVI": (20.2346581165, 0.3106448343, 0.164110858),
    "FORTY_ONE": (24.1017778090, 0.4566587722, 0.097828713),
    "META_PROBABILITY_2": (27.3605578400, 0.4995206690, 0.038690127),
    "WARRIOR": (27.0013851966, 0.4410957924, 0.011071610),
    "DICE_570_8": (27.3992381967, 0.7320890095, 0.232374293),
    "DICE_570_12": (29.8374781016, 0.6112400286, 0.123055818),
    "DICE_570_15": (29.8966930911, 0.5840752810, 0.100465009),
    "DICE_570_17": (29.8963889349, 0.5803691828, 0.097271785),
    "DICE_570_21": (29.8974000609, 0.5876164571, 0.103216002),
}


def test_the_named_strategies():
    listed = {each["name"]: each for each in answer("strategies")["strategies"]}
    assert listed.pop("NOTONE_BOT")["mean"] == pytest.approx(28.662407202, abs=1e-9)
    assert listed.keys() == NAMED.keys()
    for name, each in listed.items():
        assert (each["mean"], each["bust"], each["exploitability"]) == pytest.approx(
            NAMED[name], abs=6e-10
        )


@pytest.mark.parametrize(
    ("pair", "value"),
    [
        ("EXP STOP", 0.417103002007095),
        ("EXP XXV", 0.504227466049137),
        ("XXV STOP", 0.700728092651302),
    ],
)
def test_values(pair, value):
    found = answer(f"compare {pair} --exact")
    assert found["value"] == pytest.approx(value, abs=1e-14)
    assert float(Fraction(found["exact_value"])) == pytest.approx(value, abs=1e-15)
    assert found["win"] + found["tie"] / 2 == pytest.approx(value, abs=1e-14)
    assert found["win"] + found["tie"] + found["loss"] == pytest.approx(1, abs=1e-14)


def test_show_says_which_way_a_cutoff_goes():
    assert "total >= cutoff" in text("show EXP")
    assert "proved at most 0.0994498" in " ".join(text("show EXP --exact").split())


@settings(max_examples=15)
@given(
    naive.any_rules,
    naive.generators,
    st.integers(2, 3),
    st.sampled_from([{}, {"ties": "lose"}, {"payoff": "margin"}]),
)
def test_fractions_equal_brute_force_and_match_floats(game, chance, players, rules):
    game = ds.Game.named(game, players=players, **rules)
    policy = Policy("p", game.turn.points, naive.random_policy(game, chance, 14))
    found = ds.show(policy, game, exact=True)
    wanted = naive.distribution(game, naive.by_table(game, policy.roll), Fraction)
    assert list(map(Fraction, found.exact_distribution)) == wanted
    assert float(exact.exploitability(game, exact.scores(game, policy))) == pytest.approx(
        found.exploitability, abs=1e-12
    )
    met = ds.compare(policy, "1/3*rolls:2+2/3*9", game, exact=True)
    assert float(Fraction(met.exact_value)) == pytest.approx(met.value, abs=1e-12)


def test_an_exact_distribution_equals_icepools():
    dice = 2 @ icepool.d6

    def turn(point):
        def step(total, roll):
            return total if total == 0 or total >= 25 else 0 if roll == point else total + roll

        return icepool.Die([point]).map(step, dice, repeat=13)

    theirs = dice.map(turn)
    ours = exact.scores(ds.Game(), ds.strategy("XXV")).distribution
    assert ours == [theirs.probability(score) for score in range(37)]


def test_exact_is_refused_where_it_is_not_solved():
    assert "one round" in refusal("compare EXP STOP --exact --rounds 3")
    assert "highest total" in refusal("show 9000 --exact")


def test_the_highest_cutoff_loses_no_mass():
    assert ds.show(20_000).distribution.sum() == pytest.approx(1, abs=1e-13)
