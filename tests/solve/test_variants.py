"""Every variant against brute force on tiny dice, against simulation, and against known values."""

from dataclasses import replace

import pytest

import dicesearch as ds
from dicesearch import Game
from dicesearch.bellman import Action, Problem, solve
from tests import naive
from tests.commands import answer, refusal, text
from tests.naive import assert_close

TINY = [{"dice": "d3"}, {"dice": "d{0,1,2}"}, {"dice": "d3", "bust": "face:1"}]
HIDDEN = [
    Game(dice="d4", players=4),
    Game(dice="d4", players=3, ties="lose"),
    Game(dice="d3", rounds=3),
    Game(dice="d{0,1,2}", rounds=2, players=3),
    Game(dice="d4", bust="sum:2", rounds=3, bust_loses="all"),
    Game(dice="d4", rounds=2, ties="lose"),
    Game(dice="d4", rounds=3, payoff="margin", bust_loses="all"),
    Game(dice="d4", payoff="margin", players=3, visible=True),
]
VISIBLE = [
    *(Game(visible=True, rounds=3, **rules) for rules in TINY),
    Game(visible=True, dice="d3", rounds=2, ties="lose"),
    Game(visible=True, dice="d3", rounds=2, bust_loses="all"),
    Game(visible=True, dice="d2", rounds=2, players=3),
    Game(visible=True, dice="d2", players=4),
    Game(visible=True, dice="d3", players=3, ties="lose"),
]
RACES = [
    *(Game(visible=True, goal=7, **rules) for rules in TINY),
    Game(visible=True, goal=6, dice="d4", bust="sum:2", bust_loses="all"),
]


def assert_simulation_agrees(first, second, game):
    found = ds.simulate(first, second, game, games=20_000)
    assert abs(found.value - found.exact) <= 4 * found.stderr


@pytest.mark.parametrize("game", HIDDEN, ids=Game.flags)
def test_a_hidden_equilibrium_withstands_brute_force(game):
    run = ds.equilibrium(game, tol=1e-10)
    final = run["distribution"]
    best = naive.best_hidden(game, naive.worth(game, final), len(final) + 30)
    assert run.status == "converged"
    assert_close(run["values"], [naive.value(game, final, final)] * game.players)
    assert_close(run["exploitability"], best - run["values"][0])
    assert run["exploitability"] < 1.1e-10
    assert_simulation_agrees(run, "5", game)


@pytest.mark.parametrize("game", HIDDEN, ids=Game.flags)
def test_a_hidden_best_reply_equals_brute_force(game):
    rival, run = ds.show("6", game).distribution, ds.target("6", game)
    assert_close(run["best_value"], naive.best_hidden(game, naive.worth(game, rival), 60))
    assert_close(ds.compare(run, "6", game).value, run["best_value"])
    assert_close(ds.compare(run["cutoffs"], "6", game).value, run["value"])


@pytest.mark.parametrize("game", VISIBLE, ids=Game.flags)
def test_a_visible_game_equals_brute_force(game):
    run, lead = ds.equilibrium(game, tol=1e-13), {2: 30, 3: 14, 4: 8}[game.players]
    assert run.status == "converged"
    assert_close(run["values"], naive.visible(game, lead))
    assert_close(ds.compare(run, run, game).values, run["values"], 1e-9)
    assert_simulation_agrees(run, "4", game)
    cutoff = naive.by_cutoffs(game, [4] * len(game.turn.points))
    seats = range(game.players)
    replies = [
        naive.visible(game, lead, {s: cutoff for s in seats if s != seat})[seat] for seat in seats
    ]
    targeted = ds.target("4", game)
    assert_close(targeted["best_values"], replies, 1e-9)
    assert_close(ds.compare(targeted, "4", game).values, replies, 1e-9)


@pytest.mark.parametrize("game", RACES, ids=Game.flags)
def test_a_race_equals_value_iteration(game):
    run, cutoff = ds.equilibrium(game), naive.by_cutoffs(game, [4] * len(game.turn.points))
    assert_close(run["values"][0], naive.race(game))
    assert_close(ds.compare("4", "4", game).values[0], naive.race(game, {0: cutoff, 1: cutoff}))
    assert_close(ds.target("4", game)["best_values"][0], naive.race(game, {1: cutoff}))
    assert ds.show(run, game).exploitability < 1e-12
    assert_simulation_agrees(run, "0.5*rolls:1+0.5*5", game)


@pytest.mark.parametrize("game", [*RACES, Game.named("pig", goal=30)], ids=Game.flags)
def test_solitaire_equals_the_bellman_solver_on_every_roll(game):
    game = replace(game, players=1)

    def rules(state):
        banked, point, total = state
        if banked + total >= game.goal:
            return 0
        safe = naive.float_throws(game, point)
        outcomes = [
            ((banked, s if point is None else point, total + s), p) for s, p in safe.items()
        ]
        outcomes.append(
            (
                (0 if (game.bust_loses == "all" and not game.one_turn) else banked, None, 0),
                max(0, 1 - sum(safe.values())),
            )
        )
        actions = {"roll": Action(outcomes, reward=point is None)}
        return (
            actions
            if point is None
            else {**actions, "stop": Action({(banked + total, None, 0): 1})}
        )

    fewest = solve(Problem.from_rules(rules, [(0, None, 0)], maximise=False)).value((0, None, 0))
    run = ds.equilibrium(game)
    assert_close([run["expected_turns"], ds.show(run, game).expected_turns], [fewest] * 2, 1e-10)
    assert ds.show("STOP", game).expected_turns >= fewest - 1e-10


@pytest.mark.parametrize(
    ("flags", "values", "tol"),
    [
        ("--visible", [0.280516937539], 1e-12),
        ("--game notone", [0.43521560968], 1e-11),
        ("--visible --players 3", [0.170523, 0.260379, 0.569098], 1e-6),
        ("--game pig", [0.530592725274], 1e-12),
        ("--game pig --goal 20", [0.615558549805], 1e-12),
    ],
)
def test_known_values(flags, values, tol):
    found = answer(f"equilibrium {flags}")
    assert (found["status"], found["exploitability"] < 1e-13) == ("converged", True)
    assert_close(found["values"][: len(values)], values, tol)


def test_known_means():
    assert answer("equilibrium --players 3")["mean"] == pytest.approx(27.79, abs=0.01)
    assert answer("equilibrium --rounds 10 --tol 1e-7")["mean"] == pytest.approx(294.396, abs=0.002)
    assert answer("equilibrium --payoff margin")["mean"] == pytest.approx(29.8974000609, abs=1e-9)
    hold = answer("show 20 --game pig")
    assert (hold["bust"], hold["mean"]) == pytest.approx((0.624541, 8.141795), abs=1e-6)


def test_eight_players():
    assert answer("equilibrium --players 8 --tol 1e-9")["exploitability"] < 1e-9
    seats = answer("equilibrium --players 8 --visible")["values"]
    assert (sum(seats), seats) == (pytest.approx(1), sorted(seats))


def test_the_safest_strategy_guarantees_what_it_says():
    game = Game(dice="d4", ties="lose")
    safest, symmetric = ds.equilibrium(game, safest=True), ds.equilibrium(game)

    def guarantee(final):
        return 1 - naive.best_turn(game, lambda s: sum(final[: s + 1]), final[0], len(final))

    assert_close(safest["guarantee"], guarantee(safest["distribution"]))
    assert safest["exploitability"] < 1e-12
    assert safest["guarantee"] > guarantee(symmetric["distribution"]) + 1e-3


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("equilibrium --game notone --players 4", "of memory and"),
        ("equilibrium --game notone --players 16 --rounds 100", "of memory and"),
        ("equilibrium --visible --method lp", "backward induction"),
        ("equilibrium --rounds 2 --method lp", "double-oracle"),
        ("equilibrium --rounds 2 --space cutoffs", "no exact solver"),
        ("equilibrium --players 3 --space pure", "two players"),
        ("equilibrium --safest", "--ties lose"),
        ("simulate 6 9 --goal 10 --dice d{3}", "never score"),
        ("show 6 --goal 10 --dice d{3} --players 1", "never score"),
        ("hillclimb --from 20 --game pig --players 1", "two players"),
        ("compare 20 25 --game pig --players 1", "two players"),
    ],
)
def test_what_has_no_solver_is_refused(command, cause):
    assert cause in refusal(command)


def test_a_strategy_for_another_game_is_refused():
    text("equilibrium --game pig --goal 10 --out pig.h5")
    text("equilibrium --dice d4 --out d4.h5")
    assert "--goal 10" in refusal("compare pig.h5 20 --game contest")
    assert "--dice d4" in refusal("compare d4.h5 20 --game contest")


@pytest.mark.parametrize("rules", naive.RULES, ids=str)
def test_simulation_of_every_kind_of_strategy(rules):
    game = Game(**rules)
    found = ds.simulate("0.4*rolls:3+0.6*EXP", lambda p, t: 0.8 * (t < 30), game, games=400_000)
    assert abs(found.value - found.exact) < 4 * found.stderr < 0.004


def test_simulation_depends_on_the_seed_and_not_on_the_jobs():
    values = [
        answer(f"simulate EXP XXV --games 1e5 {flags}")["value"]
        for flags in ("--jobs 1", "--jobs 3", "--seed 1")
    ]
    assert values[0] == values[1] != values[2]


def test_open_spiel_finds_the_same_exploitability():
    import pyspiel

    from tests.spiel import hidden_round

    game = Game(dice="d3")
    for player in (ds.strategy("5", game), ds.strategy(ds.equilibrium(game), game)):
        roll = naive.by_table(game, player.policy(game.turn).roll)
        theirs, policy_of = hidden_round(game, top=8)
        found = pyspiel.exploitability(theirs, policy_of(roll))
        assert found == pytest.approx(ds.show(player, game).exploitability, abs=1e-12)
