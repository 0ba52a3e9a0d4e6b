"""Each solver is given a plausible bug, and its certificate must not let it say "converged"."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch import Game
from dicesearch.equilibria import fictitious, programme, pure
from dicesearch.rules.between_turns import MAIN
from dicesearch.solve import certify, hidden
from dicesearch.solvers.game_solver import GameSolver
from dicesearch.turn.points import banked, batches, plays
from dicesearch.turn.points.turn import PointTurn
from tests import naive
from tests.commands import answer, text
from tests.injected_errors import (
    clear_caches,
    corrupt_reduced_turn,
    corrupt_solved_tables,
    overstate_risk,
)
from tests.naive import assert_close


def assert_caught(run, key="exploitability"):
    assert run.status == "stalled"
    assert run[key] > 1e-7


@pytest.fixture
def short_horizon(monkeypatch):
    """The sweep by points stops rolling too early."""
    real = plays.horizon
    monkeypatch.setattr(plays, "horizon", lambda *arguments: min(real(*arguments), 5))


@pytest.fixture
def short_bands(monkeypatch):
    """The sweep by banked scores stops rolling too early."""
    real = banked.kernels.find_bands

    def find_bands(odds, *arguments):
        return np.minimum(real(odds, *arguments), np.maximum(odds.points, 5)[:, None])

    monkeypatch.setattr(banked.kernels, "find_bands", find_bands)


@pytest.fixture
def early_stops(monkeypatch):
    """The backward kernel, which solves games with visible scores, stops rolling too early."""
    clear_caches()
    monkeypatch.setattr(*corrupt_reduced_turn(overstate_risk))
    yield
    clear_caches()


def test_a_plan_is_replayed_and_not_believed():
    text("equilibrium --dice d4 --rounds 3 --out run.h5")
    text("export run.h5 -o plan.json")
    exported = json.loads(Path("plan.json").read_text())
    exported["strategy"]["worths"] = (0 * np.array(exported["strategy"]["worths"])).tolist()
    Path("plan.json").write_text(json.dumps(exported))
    found, stop = answer("show plan.json"), answer("show STOP --dice d4 --rounds 3")
    assert found["exploitability"] == pytest.approx(0.364, abs=5e-4)
    for key in ("exploitability", "mean", "bust", "distribution"):
        assert_close(found[key], stop[key])


def test_the_double_oracle_with_a_crippled_best_response(short_horizon):
    assert_caught(ds.equilibrium(Game(dice="d4"), method="double-oracle"))


@pytest.mark.parametrize("method", ["double-oracle", "fictitious"])
def test_hidden_rounds_with_a_crippled_best_response(short_bands, method):
    assert_caught(ds.equilibrium(Game(dice="d4", rounds=2), method=method, tol=1e-3))


def test_a_pool_whose_weights_and_worths_part_company(monkeypatch):
    real = hidden.mixture
    monkeypatch.setattr(hidden, "mixture", lambda g, w, worths, s: real(g, w[::-1], worths, s))
    assert_caught(ds.equilibrium(Game(dice="d4", rounds=2)))


def test_fictitious_play_that_thinks_it_is_done(monkeypatch):
    real = fictitious.play_fictitiously

    def understating(*arguments):
        done, size, gain = real(*arguments)
        return done, size, gain / 1000

    monkeypatch.setattr(fictitious, "play_fictitiously", understating)
    assert_caught(ds.equilibrium(method="fictitious", tol=1e-4))


def test_a_programme_checked_by_a_crippled_best_response(short_horizon, monkeypatch):
    real = programme.solve
    monkeypatch.setattr(programme, "solve", lambda turn, top, *rest: real(turn, 5, *rest))
    assert_caught(ds.equilibrium(Game(dice="d4"), method="lp"))
    assert_caught(ds.equilibrium(Game(dice="d4", ties="lose"), safest=True))


def test_cutoff_replies_that_never_go_high(monkeypatch):
    real = batches.best_cutoffs
    monkeypatch.setattr(batches, "best_cutoffs", lambda *a: np.minimum(real(*a), 5))
    run = ds.equilibrium(Game(dice="d4"), method="double-oracle", space="cutoffs")
    assert_caught(run, "cutoff_exploitability")
    assert_caught(ds.target("EXP", Game(dice="d4")), "check")


@pytest.mark.parametrize("rules", naive.RULES, ids=str)
def test_the_second_opinion_on_cutoffs_tries_every_one(rules):
    game = Game(**rules)
    rival = np.random.default_rng(0).dirichlet(np.ones(30))
    assert_close(
        certify.best_cutoff_value(game, rival), hidden.best_reply(game, rival, "cutoffs").value
    )


def test_branch_and_bound_with_bounds_that_are_too_low(monkeypatch):
    real = pure.bound_box

    def flattering(*arguments):
        bound, tried, made = real(*arguments)
        return bound, tried / 2, made

    monkeypatch.setattr(pure, "bound_box", flattering)
    assert_caught(ds.equilibrium(Game(dice="d4"), space="pure"))


@pytest.mark.parametrize(
    ("bug", "rules"), [("short_horizon", {}), ("early_stops", {"visible": True})]
)
def test_a_target_in_one_round(bug, rules, request):
    request.getfixturevalue(bug)
    assert_caught(ds.target("EXP", Game(dice="d4", **rules)), "check")


@pytest.mark.parametrize(("bug", "visible"), [("short_bands", False), ("early_stops", True)])
def test_a_target_over_rounds(bug, visible, request):
    request.getfixturevalue(bug)
    assert_caught(ds.target("EXP", Game(dice="d4", rounds=2, visible=visible)), "check")


def test_a_target_whose_tables_are_too_narrow(monkeypatch):
    monkeypatch.setattr(GameSolver, "first_window", 12)
    monkeypatch.setattr(GameSolver, "_is_within_limits", lambda self, window: window <= 12)
    assert_caught(ds.target("EXP", Game(dice="d4", rounds=2, visible=True)), "truncation")


@pytest.mark.parametrize("players", [2, 3])
def test_one_visible_round(early_stops, players):
    assert_caught(ds.equilibrium(Game(dice="d4", visible=True, players=players)))


def test_one_visible_round_that_forgets_ties(monkeypatch):
    def lower_values(table):
        table[..., 0] *= 0.99

    monkeypatch.setattr(*corrupt_solved_tables(lower_values, MAIN))
    assert_caught(ds.equilibrium(Game(dice="d4", visible=True)))


@pytest.mark.parametrize("rules", [{}, {"players": 3}, {"bust_loses": "all"}], ids=str)
def test_visible_rounds(early_stops, rules):
    assert_caught(ds.equilibrium(Game(dice="d3", rounds=2, visible=True, **rules)))


def test_visible_rounds_whose_stored_tables_are_shifted(monkeypatch):
    real = GameSolver._keep_table

    def shifted(self, slot, state):
        kept = real(self, slot, state)
        return kept | {"values": np.roll(kept["values"], 2, axis=-1)}

    monkeypatch.setattr(GameSolver, "_keep_table", shifted)
    assert_caught(ds.equilibrium(Game(dice="d4", rounds=2, visible=True)))


def test_solitaire(early_stops):
    assert_caught(ds.equilibrium(Game.named("pig", goal=30, players=1)))


def test_a_bust_that_is_counted_twice(monkeypatch):
    """A negative exploitability would pass for none."""
    real = PointTurn.flows_of

    def flows_of(self, *tables):
        flows = real(self, *tables)
        return replace(flows, bust=flows.bust + 1e-3)

    monkeypatch.setattr(PointTurn, "flows_of", flows_of)
    assert_caught(ds.equilibrium(Game(dice="d4"), method="lp"))
