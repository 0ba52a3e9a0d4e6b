"""Hidden and visible games of so many rounds, with general turns, against brute force."""

from dataclasses import replace

import numpy as np
import pytest

import dicesearch as ds
from tests import naive_general as naive
from tests.naive import assert_close
from tests.naive_general import Rules, theirs

# Each turn has a highest total, so that brute force leaves nothing out.
TURNS = {
    "hog": naive.HOG,
    "pig up to 7": naive.PIG_UP_TO_7,
    "choosy": naive.Listed(naive.CHOOSY.stated[0], over=8),
    "wiping pig": replace(
        naive.WIPING_PIG, over=9, flags={**naive.WIPING_PIG.flags, "bust": ["face:1", "over:9"]}
    ),
}
CASES = [
    ("hog", {"rounds": 1}),
    ("hog", {"rounds": 2, "entry": 4, "ties": "lose"}),
    ("pig up to 7", {"rounds": 1, "entry": 5}),
    ("pig up to 7", {"rounds": 3, "least": 3, "bust_loses": "all"}),
    ("choosy", {"rounds": 1, "ties": "lose"}),
    ("choosy", {"rounds": 2}),
    ("choosy", {"rounds": 3, "entry": 4}),
    ("wiping pig", {"rounds": 2, "entry": 6}),
]
every_game = pytest.mark.parametrize(("name", "rules"), CASES, ids=str)
LOW, HIGH = naive.cutoffs(3), naive.cutoffs(6)


def both(name, rules, **more):
    return TURNS[name].game(**rules, **more), Rules(TURNS[name], most=9 * rules["rounds"], **rules)


@every_game
def test_hidden_cutoffs_and_the_best_reply_to_them(name, rules):
    game, twin = both(name, rules)
    chances = naive.against(twin, naive.final_scores(twin, HIGH))
    own = naive.final_scores(twin, naive.mixed((0.5, LOW), (0.5, HIGH)))
    found = ds.compare("0.5*3+0.5*6", "6", game)
    assert_close([found.win, found.loss, found.tie], chances @ own)
    assert_close(found.value, twin.aim(chances @ own))
    run = ds.target("6", game)
    assert_close(run["best_value"], naive.best_hidden(twin, twin.aim(chances)), 1e-11)
    assert run.status == "converged"


@every_game
def test_nothing_gains_on_a_hidden_equilibrium(name, rules):
    game, twin = both(name, rules)
    run = ds.equilibrium(game, tol=1e-8)
    scores = np.array(run["distribution"])
    worth = twin.aim(naive.against(twin, scores))
    assert_close([scores.sum(), run["values"][0]], [1, worth[: len(scores)] @ scores])
    assert_close(naive.best_hidden(twin, worth), run["values"][0], 1e-8)
    assert run.status == "converged"


@every_game
def test_the_highest_mean_over_all_rounds(name, rules):
    game, twin = both(name, rules, payoff="margin")
    assert_close(ds.equilibrium(game)["mean"], naive.best_hidden(twin, np.arange(twin.most + 1.0)))


@pytest.mark.parametrize(("name", "rules"), CASES[:5] + CASES[7:], ids=str)
def test_visible_scores(name, rules):
    game, twin = both(name, rules, visible=True)
    run, chances = ds.equilibrium(game), naive.visible(twin)
    assert_close(run["values"], [twin.aim(chances), twin.aim(theirs(chances))], 1e-9)
    assert run.status == "converged"
    reply = ds.target("3", game)
    seats = naive.visible(twin, (None, LOW)), theirs(naive.visible(twin, (LOW, None)))
    assert_close(reply["best_values"], [twin.aim(each) for each in seats], 1e-9)
    assert_close(ds.compare(reply, "3", game).values, reply["best_values"], 1e-9)
    assert reply.status == "converged"
