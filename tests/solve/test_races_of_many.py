"""Races of three or more, with every rule, against plain value iteration on tiny games."""

from dataclasses import replace

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.positions import mixtures
from dicesearch.rules.between_turns import MAIN, Phase, Position
from dicesearch.solve import matchups
from dicesearch.solvers import schedule, stage_solver, transitions
from dicesearch.strategies.storing import from_tree
from tests import naive_general as naive
from tests.commands import assert_same_run, call, text
from tests.injected_errors import (
    clear_caches,
    corrupt_reduced_turn,
    corrupt_solved_tables,
    overstate_risk,
)
from tests.naive import assert_close
from tests.naive_forward import landing
from tests.naive_many import Table

TURNS = {
    "pig": naive.PIG_UP_TO_7,
    "hog": replace(naive.HOG, over=9),
    "choosy": naive.Listed(naive.CHOOSY.stated[0], over=6),
}
CASES = [
    ("pig", {}),
    ("pig", {"players": 4, "start": (0, 2, 0, 3)}),
    ("pig", {"finish": "last-turn"}),
    ("pig", {"finish": "even-turns", "ties": "replay", "entry": 4}),
    ("pig", {"finish": "last-turn", "ties": "lose", "bust_loses": "all", "start": (2, 0, 3)}),
    ("pig", {"players": 4, "goal": 4, "finish": "last-turn", "ties": "first"}),
    ("hog", {"least": 2}),
    ("hog", {"finish": "last-turn", "ties": "replay"}),
    ("hog", {"finish": "even-turns", "ties": "lose"}),
    ("choosy", {"entry": 3, "start": (1, 4, 0)}),
    ("choosy", {"finish": "even-turns", "ties": "first"}),
    ("choosy", {"players": 4, "goal": 3, "finish": "even-turns"}),
]
every_race = pytest.mark.parametrize(("name", "rules"), CASES, ids=str)
FOUR, TWO = naive.cutoffs(4), naive.cutoffs(2)


def both(name, rules):
    """The product's game, and the twin's rules."""
    rules, turn = {"goal": 6, "players": 3, **rules}, TURNS[name]
    twin = {"start": (0,) * rules["players"], **rules, "most": rules["goal"] + turn.over}
    del twin["players"]
    return turn.game(**rules), naive.Rules(turn, **twin)


def in_each_seat(twin, own, rival, counting=None):
    seats = range(len(twin.start))
    tables = (
        Table(twin, tuple(own if s == seat else rival for s in seats), counting) for seat in seats
    )
    return [table.values()[seat] for seat, table in enumerate(tables)]


CIRCLING = CASES[2]


def test_where_plain_iteration_circles_no_plain_response_gains_on_the_mixture():
    game, twin = both(*CIRCLING)
    with pytest.raises(AssertionError, match="did not settle"):
        Table(twin, (None,) * 3).values()
    run = ds.equilibrium(game)
    book = ds.strategy(run, game)

    def played(seat, scores):
        flows = book.play_at(game, Position(Phase(seat), scores)).flows
        return landing(game, flows, scores[seat])

    assert run.status == "converged" and book.values.mixtures
    assert_close(run["values"], Table(twin, (played,) * 3).values(), 1e-11)
    assert_close(run["values"], in_each_seat(twin, None, played), 1e-11)


@pytest.mark.parametrize(("name", "rules"), [c for c in CASES if c is not CIRCLING], ids=str)
def test_best_play(name, rules):
    game, twin = both(name, rules)
    run = ds.equilibrium(game)
    assert_close(run["values"], Table(twin, (None,) * game.players).values(), 1e-10)
    assert run.status == "converged"
    assert_close(ds.compare(run, run, game).values, run["values"], 1e-12)


@every_race
def test_blind_players_with_and_without_a_table_of_scores(name, rules, monkeypatch):
    game, twin = both(name, rules)
    found = ds.compare("4", "2", game)
    assert_close(found.values, in_each_seat(twin, FOUR, TWO), 1e-10)
    if twin.ties in ("split", "lose"):
        assert_close(found.win + found.tie, np.mean(in_each_seat(twin, FOUR, TWO, "top")), 1e-10)
    monkeypatch.setattr(matchups, "_blind", lambda *_: None)
    tabled = ds.compare("4", "2", game)
    assert_close([*tabled.values, tabled.tie], [*found.values, found.tie], 1e-12)


@every_race
def test_the_best_response_to_cutoffs(name, rules):
    game, twin = both(name, rules)
    run = ds.target("4", game)
    assert_close(run["best_values"], in_each_seat(twin, None, FOUR), 1e-10)
    assert run.status == "converged"
    assert_close(ds.compare(run, "4", game).values, run["best_values"], 1e-12)


@pytest.mark.parametrize(("name", "rules"), CASES[1::2], ids=str)
def test_simulated_games_agree_in_every_seat(name, rules):
    game, _ = both(name, rules)
    for own, games in (("4", 100_000), (ds.equilibrium(game), 20_000)):
        found = ds.simulate(own, "2", game, games=games)
        off = np.subtract(found.values, found.exact_values) / found.stderrs
        assert np.abs(off).max() < 4


@pytest.mark.parametrize("finish", ["at-once", "last-turn", "even-turns"])
def test_a_table_of_nine_blind_players(finish):
    game = ds.Game.named("farkle", goal=2_000, players=9, finish=finish, ties="replay")
    assert_close(sum(ds.compare("300", "300", game).values), 1, 1e-12)
    found = ds.simulate("400", "300", game, games=20_000)
    assert abs(found.value - found.exact) < 4 * found.stderr


@pytest.mark.parametrize(
    ("goal", "values"),
    [(20, [0.4963784, 0.3100086, 0.1936130]), (50, [0.3806175, 0.3299827, 0.2893998])],
)
def test_pig_for_three(goal, values):
    run = ds.equilibrium(ds.Game.named("pig", players=3, goal=goal))
    assert_close(run["values"], values, 6e-8)


@pytest.fixture(scope="module")
def pig(tmp_path_factory):
    return ds.equilibrium(
        ds.Game.named("pig", players=3), out=tmp_path_factory.mktemp("pig") / "p.h5"
    )


def test_where_best_responses_circle_players_mix(pig):
    assert_close(pig["values"], [0.36559, 0.33186, 0.30255], 6e-6)
    assert pig.status == "converged"
    book = from_tree(ds.load_run(pig.path).detail["strategy"])
    ((name, rows),) = book.values.mixtures.items()
    cells = np.unique(rows[np.abs(rows[:, mixtures.PROBABILITY] - 0.5) < 0.49, mixtures.CELL])
    assert len(cells) > 20
    for cell in cells[:20].astype(int):
        at = Position(Phase(0), np.unravel_index(cell, book.values.tables[name].space.shape))
        play = book.play_at(pig.game, at)
        best = pig.game.turn.best_play(book.value_function.stakes(at))
        assert ((play.roll > 1e-6) & (play.roll < 1 - 1e-6)).any()
        for _, part in play.parts:
            scores = part.flows.distribution
            assert_close(
                scores @ best.stakes.worth.take(range(len(scores)), mode="clip"), best.value, 1e-14
            )


def test_without_mixing_the_certificate_says_what_can_be_gained(monkeypatch):
    monkeypatch.setattr("dicesearch.solvers.mixing._MAX_ORACLE_CALLS", 1)
    run = ds.equilibrium(ds.Game.named("pig", players=3, goal=60))
    assert run.status == "stalled"
    assert 1e-12 < run["exploitability"] < 1e-3


def test_the_certificate_catches_values_that_have_not_converged(monkeypatch):
    def round_values(table):
        table[:] = table.round(3)

    monkeypatch.setattr(*corrupt_solved_tables(round_values, MAIN))
    run = ds.equilibrium(ds.Game.named("pig", players=3, goal=20))
    assert run.status == "stalled" and run["exploitability"] > 1e-6


def test_the_certificate_catches_a_sweep_that_never_rolls_far(monkeypatch):
    clear_caches()
    monkeypatch.setattr(*corrupt_reduced_turn(overstate_risk))
    run = ds.equilibrium(ds.Game.named("pig", players=3, goal=20))
    clear_caches()
    assert run.status == "stalled" and run["exploitability"] > 1e-3


@pytest.mark.parametrize(("name", "rules"), [CASES[1], CASES[3], CASES[4]], ids=str)
def test_small_blocks_give_the_same_and_resume_bit_for_bit(name, rules, monkeypatch):
    game, _ = both(name, rules)
    whole = ds.equilibrium(game)
    clear_caches()
    monkeypatch.setattr(transitions, "_AFTERSTATES_PER_BLOCK", 100)
    monkeypatch.setattr(schedule, "_STATES_PER_CHUNK", 10)
    monkeypatch.setattr(stage_solver, "_MIN_THREAD_SECONDS", 0)
    cut = ds.equilibrium(game, jobs=2)
    assert_close(cut["values"], whole["values"], 1e-13)
    run = ds.equilibrium(game, iterations=3, jobs=1)
    while run.status == "budget":
        run = ds.resume(run, iterations=run.iterations + cut.iterations // 5)
    clear_caches()
    assert_same_run(replace(run, budget=cut.budget), cut)


@pytest.mark.parametrize(("name", "rules"), [CASES[1], CASES[3], CASES[7], CASES[9]], ids=str)
def test_advice_from_a_run_and_by_solving_onward(name, rules):
    game, twin = both(name, rules)
    run, tables = ds.equilibrium(game), Table(twin, (None,) * game.players).tables
    for seat, scores in ((0, (4, 5, 2, 3)), (1, (2, 0, 4, 4)), (2, (5, 5, 5, 5))):
        scores = scores[: game.players]
        for against in (run, None):
            advice = ds.advise(game, seat=seat + 1, scores=scores, against=against)
            assert_close(advice.roll_value, tables[seat, seat, *scores], 1e-10)


@pytest.mark.parametrize("case", [CASES[2], CASES[3], CASES[5], CASES[7]], ids=str)
def test_advice_in_the_last_turns(case):
    game, twin = both(*case)
    run, order = ds.equilibrium(game), tuple(range(game.players))
    for seat, scores in ((1, (7, 2, 3, 0)), (2, (7, 7, 3, 2)), (2, (7, 8, 3, 1))):
        scores, table = scores[: game.players], Table(twin, (None,) * game.players)
        expected = table.last_turns(order, game.players - seat)[seat, *scores]
        for against in (run, None):
            advice = ds.advise(game, seat=seat + 1, scores=scores, against=against)
            assert_close(advice.roll_value, expected, 1e-10)


def test_advice_in_a_tie_break():
    game, twin = both(*CASES[3])
    table = Table(twin, (None,) * 3)
    for seat, scores, order, gaps in (
        (0, (7, 7, 7), (0, 1, 2), (0, 0, 0)),
        (1, (9, 7, 7), (0, 1, 2), (2, 0, 0)),
        (1, (3, 7, 7), (1, 2), (0, 0, 0)),
        (2, (7, 3, 7), (0, 2), (0, 0, 0)),
    ):
        expected = table.last_turns(order, len(order) - order.index(seat))[seat, *gaps]
        assert_close(ds.advise(game, seat=seat + 1, scores=scores).roll_value, expected, 1e-10)


def test_a_race_too_large_is_refused_but_its_end_is_advised_on():
    refused = call("equilibrium --game pig --players 6")
    assert refused.code == 2 and "TB of memory" in refused.err
    assert "chance of winning" in text(
        "advise --game pig --players 6 --scores 90,94,95,97,96,92 --total 4"
    )
    assert "estimates" in text("advise --game pig --players 6 --scores 1,2,3,4,5,6 --total 4")
    scores = "--seat 5 --scores 10200,300,4000,9000,8000,7500"
    assert "chance of winning" in text(
        f"advise --game farkle --players 6 {scores} --roll 1,1,1,5,2,3"
    )


def test_a_game_at_a_large_table_needs_no_equilibrium():
    played = text("play --game farkle --players 5 --goal 3000 --people 0 --against 300 --seed 1")
    assert played.count("Last turn") == 4 and "Final scores" in played
