"""The solver is given plausible bugs, and must not say "converged" of a wrong answer."""

from dataclasses import replace

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.positions import hopeless
from dicesearch.rules.between_turns import LAST_TURNS, MAIN
from dicesearch.solvers import anderson, stage_solver
from dicesearch.turn import prepared
from tests import naive_general as naive
from tests.injected_errors import (
    clear_caches,
    corrupt_reduced_turn,
    corrupt_solved_tables,
    corrupt_transitions,
    overstate_risk,
)

RACE = {"goal": 8}
LAST_TURN = {"goal": 8, "finish": "last-turn"}
EVEN_TURNS = {"goal": 8, "finish": "even-turns"}
SHAPES = [RACE, LAST_TURN, EVEN_TURNS, {"goal": 8, "players": 1}]
SHAPES += [{"rounds": 1}, {"rounds": 2}, {"visible": True}, {"rounds": 2, "visible": True}]
SHY = naive.Listed({0: [[(3, []), (7, [(3, "bank"), (4, "bank")]), (1, [(9, "bank")])]]})
"""With a last turn the lower gain may be the better, since it stays under the goal."""
GAMES_BY_RULE = {
    "plain": ("pig", {"goal": 12}),
    "three players": ("pig", {"goal": 10, "players": 3}),
    "solitaire": ("pig", {"goal": 12, "players": 1}),
    "last turn": ("pig", {"goal": 12, "finish": "last-turn", "ties": "replay"}),
    "wipe": ("two-dice-pig", {"goal": 20}),
    "penalty": ("pig", {"goal": 12, "penalty": "2:3"}),
    "entry": ("pig", {"goal": 12, "entry": 5}),
    "paying bust": ("pig", {"goal": 12, "bust_pays": 1}),
    "seat dice": ("pig", {"goal": 12, "seat_dice": "2=d8"}),
    "exact finish": ("pig", {"goal": 12, "overshoot": "bust", "bust_pays": 1}),
    "take-over": ("pig", {"goal": 12, "take_over": True}),
    "memory": ("red-light", {"goal": 8, "set": "green=5;red=2"}),
    "settle": ("hog-brawl", {"goal": 20}),
    "rounds": ("pig", {"rounds": 2, "visible": True}),
}


@pytest.fixture
def assert_caught(monkeypatch):
    """Solve without the bug and with it. The second run must report an error."""

    def check(build_game, owner, name, bug, solve=ds.equilibrium):
        clear_caches()
        assert solve(build_game()).status == "converged"
        clear_caches()
        monkeypatch.setattr(owner, name, bug)
        run = solve(build_game())
        assert run.status == "stalled"
        assert run["check" if run.kind == "target" else "exploitability"] > 1e-7

    yield check
    clear_caches()


def shift_probability(model):
    """In every throw, a hundredth of the first roll's probability goes to the second."""
    probability = model.roll_probability.copy()
    first_rolls = model.roll_offsets[:-1]
    probability[first_rolls + 1] += probability[first_rolls] / 100
    probability[first_rolls] *= 0.99
    return replace(model, roll_probability=probability)


@pytest.mark.parametrize("rules", SHAPES, ids=str)
def test_a_wrong_probability_in_the_reduced_turn(assert_caught, rules):
    assert_caught(lambda: naive.HOG.game(**rules), *corrupt_reduced_turn(shift_probability))


@pytest.mark.parametrize("rules", [RACE, LAST_TURN, {"rounds": 2}], ids=str)
def test_a_target_with_a_wrong_probability(assert_caught, rules):
    bug = corrupt_reduced_turn(shift_probability)
    assert_caught(lambda: naive.CHOOSY.game(**rules), *bug, lambda game: ds.target("4", game))


def test_moves_dropped_although_more_points_can_hurt(assert_caught):
    bug = corrupt_reduced_turn(
        lambda model: replace(model, throw_offsets=model.throw_offsets[[1, 1]])
    )
    assert_caught(lambda: SHY.game(**LAST_TURN), *bug)


@pytest.mark.parametrize("rules", [RACE, LAST_TURN, {"rounds": 2}], ids=str)
def test_a_sweep_that_stops_rolling_too_early(assert_caught, rules):
    assert_caught(lambda: naive.PIG_UP_TO_7.game(**rules), *corrupt_reduced_turn(overstate_risk))


@pytest.mark.parametrize("rules", [RACE, {"rounds": 1}], ids=str)
def test_forced_throws_that_are_followed_too_briefly(assert_caught, rules):
    turn = naive.HAND_MADE["a cycle with gains in which one may not stop"]
    assert_caught(lambda: turn.game(**rules), prepared.PreparedTurn, "max_forced_gain", 1)


@pytest.mark.parametrize("rules", [RACE, EVEN_TURNS], ids=str)
def test_a_stored_table_that_is_shifted(assert_caught, rules):
    def shift_scores(table):
        table[:, 1:7] = table[:, 2:8].copy()

    assert_caught(lambda: naive.CHOOSY.game(**rules), *corrupt_solved_tables(shift_scores, MAIN))


def test_passes_that_end_before_the_wipes_converge(assert_caught):
    assert_caught(lambda: naive.WIPING_PIG.game(goal=15), anderson, "_MAX_PASSES", 1)


@pytest.mark.parametrize("rules", [LAST_TURN, EVEN_TURNS], ids=str)
def test_a_tie_break_taken_for_a_coin_toss(assert_caught, rules):
    def finish_at_once(history, *_):
        return history | {"residual_norms": [0.0]}, True

    bug = stage_solver, "advance_history", finish_at_once
    assert_caught(lambda: naive.HOG.game(**rules, ties="replay"), *bug)


def test_a_last_turn_whose_gaps_are_shifted(assert_caught):
    def shift_gaps(table):
        table[:] = np.roll(table, 1, axis=-2)

    bug = corrupt_solved_tables(shift_gaps, LAST_TURNS)
    assert_caught(lambda: naive.CHOOSY.game(**LAST_TURN), *bug)


def test_ties_that_lose_but_are_counted_short(assert_caught):
    def add_half_the_ties(table):
        table[..., 0] += (1 - table.sum(axis=-1)) / 2

    bug = corrupt_solved_tables(add_half_the_ties, LAST_TURNS)
    assert_caught(lambda: naive.HOG.game(**LAST_TURN, ties="lose"), *bug)


@pytest.mark.parametrize("rules", [LAST_TURN, EVEN_TURNS], ids=str)
def test_successors_in_the_last_turn_that_are_one_off(assert_caught, rules):
    def raise_leads(model):
        successor = model.transitions.successor
        successor[(successor >= len(model.state_level)) & (successor + 1 < model.first_payoff)] += 1

    assert_caught(lambda: naive.CHOOSY.game(**rules), *corrupt_transitions(raise_leads))


def raise_banked_scores(model):
    """Each afterstate leads where the one with one more point should."""
    start = 0
    for block in model.blocks:
        for array in (model.transitions.successor, model.transitions.successor_map):
            rows = array[start:][: np.prod(block.afterstate_shape)].reshape(block.afterstate_shape)
            rows[..., 1:-1] = rows[..., 2:].copy()
        start += rows.size


def reward_busts(model):
    """A bust gains one point more than it should."""
    first_steps = np.unique(model.transitions.setups["first_step"])
    model.transitions.steps["gain"][first_steps] += 1


@pytest.mark.parametrize("bug", [raise_banked_scores, reward_busts])
@pytest.mark.parametrize("rule", GAMES_BY_RULE)
def test_an_error_in_the_successor_arrays(assert_caught, rule, bug):
    name, rules = GAMES_BY_RULE[rule]
    if (rule, bug) == ("settle", reward_busts):  # No throw of that game busts.
        bug = lower_gains
    assert_caught(lambda: ds.Game.named(name, **rules), *corrupt_transitions(bug))


def lower_gains(model):
    """The steps give one point too few, wherever they give more than two."""
    gains = model.transitions.steps["gain"]
    gains[gains > 2] -= 1
    outcome_count = model.spaces[0].outcome_count
    model.transitions.setups["first_regular"] = outcome_count


def test_offers_whose_totals_are_too_low(assert_caught):
    def halve_totals(model):
        model.transitions.steps["offer_total"] -= model.transitions.steps["offer_total"] // 2

    bug = corrupt_transitions(halve_totals)
    assert_caught(lambda: ds.Game.named("farkle-simple", goal=1500, take_over=True), *bug)


def test_a_chase_that_is_given_up_too_soon(monkeypatch):
    clear_caches()
    monkeypatch.setattr(hopeless, "HOPELESS", 1e-2)
    run = ds.equilibrium(naive.CHOOSY.game(**LAST_TURN))
    clear_caches()
    assert run.status == "stalled"
    assert run["truncation"] > 1e-4
