"""Races of one and two, with every rule, against plain value iteration on tiny games."""

from itertools import product

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.solvers import stage_solver
from tests import naive_general as naive
from tests.injected_errors import corrupt_transitions
from tests.naive import assert_close
from tests.naive_general import Rules, theirs

TURNS = {
    "pig": naive.PIG,
    "pig up to 7": naive.PIG_UP_TO_7,
    "wiping pig": naive.WIPING_PIG,
    "hog": naive.HOG,
    "choosy": naive.CHOOSY,
}
FINISHES = ("at-once", "last-turn", "even-turns")
TIES = ("split", "lose", "first", "replay")
ENDS = [{"finish": finish, "ties": ties} for finish, ties in product(FINISHES, TIES)]
OTHER_RULES = [
    ("pig", {"entry": 5, "start": (0, 2)}),
    ("pig", {"bust_loses": "all", "start": (3, 0)}),
    ("pig", {"entry": 9, "least": 4}),
    ("pig up to 7", {"least": 5}),
    ("wiping pig", {"entry": 7, "goal": 11, "most": 36}),
    ("hog", {"entry": 4, "least": 2, "bust_loses": "all"}),
    ("choosy", {"entry": 3, "start": (1, 4)}),
]
CASES = [("hog", end) for end in ENDS] + [("choosy", end) for end in ENDS[4:]]
CASES += [
    (name, {**rules, **ENDS[4 * finish + (number + finish) % 4]})
    for number, (name, rules) in enumerate(OTHER_RULES)
    for finish in range(3)
]
every_race = pytest.mark.parametrize(("name", "rules"), CASES, ids=str)


def both(name, rules, factor=1):
    """The product's game, and the twin's."""
    rules = {"goal": 7, "most": 16 if name == "hog" else 24, **rules}
    stated = {rule: value for rule, value in rules.items() if rule != "most"}
    twin = {rule: value for rule, value in rules.items() if rule != "players"}
    return TURNS[name].game(factor, **stated), Rules(TURNS[name], **twin)


def in_each_seat(twin, own, rival):
    """[row, seat]: the chances of `own`."""
    return np.array([naive.race(twin, (own, rival)), theirs(naive.race(twin, (rival, own)))]).T


def assert_compares(found, twin, own, rival):
    chances = in_each_seat(twin, own, rival)
    assert_close(found.values, twin.aim(chances), 1e-10)
    assert_close(found.value, twin.aim(chances).mean(), 1e-10)
    assert_close([found.win, found.loss, found.tie], chances.mean(axis=1), 1e-10)


@every_race
def test_best_play(name, rules):
    game, twin = both(name, rules)
    run, chances = ds.equilibrium(game), naive.race(twin)
    assert_close(run["values"], [twin.aim(chances), twin.aim(theirs(chances))], 1e-10)
    assert run.status == "converged"


@pytest.mark.parametrize(("name", "rules"), CASES[::5], ids=str)
def test_a_run_against_cutoffs(name, rules):
    game, twin = both(name, rules)
    found = ds.compare(ds.equilibrium(game), "4", game)
    assert_compares(found, twin, naive.race_tables(twin), naive.cutoffs(4))


@every_race
def test_cutoffs_against_a_mixture(name, rules):
    game, twin = both(name, rules)
    mixture = naive.mixed((0.25, naive.cutoffs(1)), (0.75, naive.cutoffs(9)))
    assert_compares(ds.compare("4", "0.25*1+0.75*9", game), twin, naive.cutoffs(4), mixture)


@pytest.mark.parametrize(("name", "rules"), CASES[1::3], ids=str)
def test_the_best_reply_to_cutoffs(name, rules):
    game, twin = both(name, rules)
    run = ds.target("5", game)
    assert_close(run["best_values"], twin.aim(in_each_seat(twin, None, naive.cutoffs(5))), 1e-10)
    assert run.status == "converged"
    assert_close(ds.compare(run, "5", game).values, run["best_values"], 1e-10)


@pytest.mark.parametrize("end", ENDS[4::3], ids=str)
def test_a_cutoff_for_each_situation_and_a_common_factor(end):
    game, twin = both("choosy", {"entry": 3, "least": 2, "start": (0, 1), **end}, factor=50)
    assert game.turn.situations == (0, 1)
    found = ds.compare([251, 100], [150, 199], game)
    assert_compares(found, twin, naive.cutoffs({0: 6, 1: 2}), naive.cutoffs({0: 3, 1: 4}))
    assert_close(ds.equilibrium(game)["values"][0], twin.aim(naive.race(twin)), 1e-10)


@pytest.mark.parametrize("ties", ["split", "lose"])
@pytest.mark.parametrize("finish", FINISHES[1:])
def test_best_play_against_itself_can_tie(finish, ties):
    game, twin = both("hog", {"finish": finish, "ties": ties})
    run, tables = ds.equilibrium(game), naive.race_tables(twin)
    found = ds.compare(run, run, game)
    assert found.tie > 0.005
    assert_compares(found, twin, tables, tables)
    assert_close(ds.target(run, game)["best_values"], run["values"], 1e-10)


def test_a_tie_that_replays_for_ever_favours_nobody():
    """Such a game may be refused, but it has no value other than a half."""
    turn = naive.Listed({0: [[(1, [(1, "bank")])]]})
    try:
        run = ds.equilibrium(turn.game(goal=3, finish="even-turns", ties="replay"))
    except ds.InputError as error:
        assert "tie" in str(error)
    else:
        assert_close(run["values"], [0.5, 0.5])


@pytest.mark.parametrize("name", naive.HAND_MADE)
def test_every_shape_of_turn_in_a_race(name):
    turn, rules = naive.HAND_MADE[name], {"goal": 4, "entry": 2}
    run = ds.equilibrium(turn.game(**rules))
    assert_close(run["values"][0], naive.race(Rules(turn, **rules))[0], 1e-10)
    assert run.status == "converged"


@pytest.mark.parametrize(("name", "rules"), [*OTHER_RULES, ("hog", {})], ids=str)
def test_a_race_of_one(name, rules):
    game, twin = both(name, {**rules, "players": 1, "start": rules.get("start", (0,))[:1]})
    run = ds.equilibrium(game)
    assert_close(run["expected_turns"], naive.solitaire(twin), 1e-10)
    assert run.status == "converged"


@pytest.mark.parametrize("finish", ["at-once", "even-turns"])
def test_several_threads_give_the_bits_of_one_thread(finish, monkeypatch):
    monkeypatch.setattr(stage_solver, "_MIN_THREAD_SECONDS", 0)
    game = ds.Game.named("pig", goal=120, finish=finish)
    one, many = (ds.equilibrium(game, jobs=jobs).detail["strategy"]["tables"] for jobs in (1, 4))
    np.testing.assert_equal(one, many)


@pytest.mark.parametrize(
    "rules",
    [{"goal": 200}, {"goal": 90, "finish": "last-turn", "entry": 30}, {"dice": "d{0..5}"}],
    ids=str,
)
@pytest.mark.parametrize("name", ["pig", "notone"])
def test_ending_sweeps_where_stopping_is_optimal_changes_no_value(name, rules, monkeypatch):
    game = ds.Game.named(name, **{"goal": 60, **rules})
    bounded = ds.equilibrium(game)

    def mark_outcomes_irregular(model):
        model.transitions.setups["first_regular"] = model.spaces[0].outcome_count

    monkeypatch.setattr(*corrupt_transitions(mark_outcomes_irregular))
    plain = ds.equilibrium(game)
    assert bounded.status == "converged"
    for tables in zip(*(run.detail["strategy"]["tables"] for run in (bounded, plain)), strict=True):
        assert_close(*tables, 1e-13)
