from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicesearch.bellman import solve, solver
from dicesearch.errors import SolverError
from dicesearch.games.scoring import heap as game
from dicesearch.games.scoring.heap import PLAYERS, scoring
from tests.commands import answer, refusal, text


@pytest.mark.parametrize(
    ("player", "exact"), [("random", "1/125"), ("finisher", "1/25"), ("perfect", "1/1")]
)
def test_the_classic_heap(player, exact):
    run = answer(f"scoring --player {player}")
    assert (run["exact_win"], run["win"], run["best_move"]) == (exact, float(Fraction(exact)), 2)
    assert (run["status"], run["residual"]) == ("converged", pytest.approx(0, abs=1e-15))


@given(st.integers(1, 25), st.integers(1, 8), st.sampled_from(PLAYERS))
def test_any_heap_matches_the_game_tree(stones, take, player):
    @cache
    def chance(heap):
        after = [
            min(chance(left - reply) for reply in range(1, min(take, left) + 1)) if left else 1
            for left in range(max(heap - take, 0), heap)
        ]
        if not after or player == "perfect" or (player == "finisher" and heap <= take):
            return max(after, default=0)
        return Fraction(sum(after), len(after))

    run = scoring(stones, take, player)
    assert Fraction(run["exact_win"]) == chance(stones)
    assert run["best_move"] == (stones % (take + 1) or None)


def test_a_chance_below_the_smallest_float_is_still_exact():
    assert "e-351" in text("scoring --stones 3001 --out run.h5")
    assert Fraction(answer("resume run.h5")["exact_win"]) == Fraction(1, 5**501)


def test_a_take_may_exceed_the_heap():
    assert answer("scoring --stones 3 --take 1e6")["exact_win"] == "1/3"


def test_the_closed_form_is_really_checked(monkeypatch):
    monkeypatch.setattr(game, "closed_form", lambda *_: Fraction(1))
    with pytest.raises(SolverError, match="differ at 2 stones"):
        scoring()


def test_a_solver_that_is_slightly_off_is_not_called_converged(monkeypatch):
    real = solver.settle_lone_states

    def rounded_badly(*arguments):
        idler = real(*arguments)
        arguments[7][-2] += 1e-9  # not a position that the closed form is compared with
        return idler

    monkeypatch.setattr(solver, "settle_lone_states", rounded_badly)
    with pytest.raises(SolverError, match="Bellman residual of 1e-09"):
        scoring()


def test_a_winning_move_that_is_read_off_wrongly_is_caught(monkeypatch):
    def first_moves(problem, **options):
        solution = solve(problem, **options)
        return replace(solution, policy=solution.policy.clip(max=0))

    monkeypatch.setattr(game, "solve", first_moves)
    with pytest.raises(SolverError, match="winning move is wrong at 2 stones"):
        scoring()


def test_a_lost_heap_says_so_and_has_a_report():
    assert "every move loses" in text("scoring --stones 12 --out run.h5")
    text("report run.h5")
    assert Path("run.html").read_text().count("<img") == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--stones 0", "--stones must be from 1 to 10,000"),
        ("--stones 1e9", "--stones must"),
        ("--take -1", "--take must"),
        ("--stones 5000 --take 5000", "1,000,000 at most"),
    ],
)
def test_bad_input(flags, message):
    assert message in refusal(f"scoring {flags}")
