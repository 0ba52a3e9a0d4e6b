"""Races to a goal."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_equal

import dicesearch as ds
from benchmarks.harness import Pair
from benchmarks.pairs.common import alone_at_tenfold, close, pick, solved, threads
from benchmarks.peers import farkle as plain_farkle
from benchmarks.peers import loads, penalty, pig_for_three, round_robin
from benchmarks.peers import pig as plain_pig
from dicesearch.kernels.arrays import Floats, Ints, aligned_zeros
from dicesearch.runner import driver
from dicesearch.runner.run import Tree
from dicesearch.search.hillclimb.climber import Climber, vector_of
from dicesearch.search.tournament.entrants import gather
from dicesearch.search.tournament.racing import Racing
from dicesearch.solve.dice_search import settings_for
from dicesearch.solvers.game_solver import GameSolver
from dicesearch.turn.policy_batch import PolicyBatch

_TOL = 1e-12
_PLAIN = "a plain compiled solver"


def _race(work: str, game: ds.Game, theirs: Callable[[], float]) -> Pair:
    """Pairs our certified solve with a plain solver that returns the first seat's value."""

    def agree(ours: Tree, first: float) -> None:
        """The tolerance holds at each position, and errors add up over the turns of a game."""
        assert ours["exploitability"] <= _TOL
        assert_allclose(ours["values"][0], first, rtol=0, atol=100 * _TOL)

    return Pair(work, partial(solved, game, tol=_TOL), _PLAIN, theirs, agree)


def _uncertified(game: ds.Game) -> Floats:
    """Each seat's value by the solve alone, which is what `advise` runs."""
    return GameSolver(game, None, None, is_checked=False).solve()["values"][0]


def pig(size: str) -> Iterator[Pair]:
    """Solves Pig."""
    for goal in pick(size, [12], [100, 464], [1_000]):
        game = ds.Game.named("pig", goal=goal)
        yield _race(f"Pig to {goal:,}, certified", game, partial(plain_pig.solve, goal, _TOL))


def farkle(size: str) -> Iterator[Pair]:
    """Solves simple Farkle. Neither side is timed while it turns the rules into arrays."""
    goal = pick(size, 1_000, 10_000, 21_500)
    game, work = ds.Game.named("farkle-simple", goal=goal), f"simple Farkle to {goal:,}"
    plain = partial(plain_farkle.solve, plain_farkle.merged_rolls(), goal, _TOL)
    agree = partial(assert_allclose, rtol=0, atol=100 * _TOL)
    for cores in (1, 2):
        yield Pair(work, lambda: _uncertified(game)[0], _PLAIN, plain, agree, (cores, 1))
    yield _race(f"{work}, certified", game, plain)
    yield threads(f"{work}, certified", lambda: solved(game, tol=_TOL)["values"])


def three_players(size: str) -> Iterator[Pair]:
    """Solves races of three. The peer does not mix, so its values are a little off."""
    goal = pick(size, 8, 100, 178)
    game, plain = (
        ds.Game.named("pig", goal=goal, players=3),
        partial(pig_for_three.solve, goal, _TOL),
    )
    agree = partial(assert_allclose, rtol=0, atol=1e-4)
    yield Pair(f"Pig to {goal} for three", partial(_uncertified, game), _PLAIN, plain, agree)
    if size != "tenfold":
        dice = ds.Game.named("farkle-simple", goal=pick(size, 300, 4_000, None), players=3)
        yield threads(f"simple Farkle to {dice.goal:,} for three", partial(_uncertified, dice))


def round_robins(size: str) -> Iterator[Pair]:
    """Plays random cutoff vectors against each other, and finds their mean values."""
    rolls = plain_farkle.merged_rolls(every_move=True)
    for name, title, count, turns in (
        ("pig", "Pig", 1_000, round_robin.pig_turns),
        ("farkle-simple", "simple Farkle", 200, partial(round_robin.farkle_turns, rolls=rolls)),
    ):
        game, count = ds.Game.named(name), pick(size, 3, count, 10 * count)
        settings = settings_for(
            game, matrix=False, rank="value", **gather(game, [], None, count, 0).to_tree()
        )

        def ours(settings: Tree = settings) -> Floats:
            outcome = driver.finish(Racing(settings, 0))
            assert outcome
            return outcome.result["standings"]["value"][np.argsort(outcome.detail["order"])]

        def theirs(
            cutoffs: Ints = settings["cutoffs"], turns: Any = turns, game: Any = game
        ) -> Any:
            return round_robin.mean_values([turns(row, game.goal_steps) for row in cutoffs])

        work = f"round robin of {count:,} in {title}"
        pair = Pair(work, ours, "plain compiled turns, and BLAS", theirs, partial(close, tol=1e-11))
        yield pair if name == "pig" else alone_at_tenfold(size, pair)


def climbs(size: str) -> Iterator[Pair]:
    """Climbs from EXP in simple Farkle. Both sides take their neighbours from our list."""
    game = ds.Game.named("farkle-simple", goal=pick(size, 500, 10_000, 31_500))
    climber, rolls = Climber(game, "previous", None, False, 0, 0), plain_farkle.merged_rolls(True)
    start = np.minimum(game.turn.highest_mean_cutoffs, game.goal_steps).astype(np.int32)

    def ours() -> Ints:
        vector_of.cache_clear()
        return climber.advance(climber.begin(start, 0), 10**6)["leg"]["path"]

    turns = partial(round_robin.farkle_turns, goal=game.goal_steps, rolls=rolls)
    theirs = partial(round_robin.climb, start, climber.neighbours, turns)
    work = f"climb from EXP in simple Farkle to {game.goal:,}"
    yield alone_at_tenfold(size, Pair(work, ours, "a plain compiled climb", theirs, assert_equal))


def penalties(size: str) -> Iterator[Pair]:
    """Solves Farkle with a penalty. The peer's last change is no bound on its error."""
    goal, floor = pick(size, (400, -100), (3_000, -1_000), (10_000, -2_500))
    game = ds.Game.named("farkle-penalty", goal=goal, floor=floor)
    rolls = plain_farkle.merged_rolls(score_of=penalty.score)

    def agree(ours: Tree, first: float) -> None:
        assert ours["exploitability"] <= 1e-9
        assert_allclose(ours["values"][0], first, rtol=0, atol=1e-8)

    work, theirs = (
        f"farkle-penalty to {goal:,}, certified",
        partial(penalty.solve, rolls, goal, floor, 1e-9),
    )
    pair = Pair(work, partial(solved, game, tol=1e-9), "plain compiled passes", theirs, agree)
    yield alone_at_tenfold(size, pair)


def race_kernel(size: str) -> Iterator[Pair]:
    """Sweeps turns of simple Farkle in which nobody may stop, so that every move is weighed."""
    if size == "tenfold":
        return
    turn, totals, count = ds.Game.named("farkle-simple").general_turn, 200, pick(size, 16, 4_096, 0)
    model, zeros = turn.model, np.zeros(count, int)
    bank_values = np.linspace(0, 1, totals + 1)
    batch = PolicyBatch.for_totals(
        turn, np.zeros((count, 2)), bank_values, (zeros, zeros + totals), zeros + totals
    )
    weigh = batch.compute_values
    move_count = int(model.move_offsets[model.roll_offsets[model.throw_offsets[0, -2]]])
    weighed = count * totals * move_count
    work = f"weighing {weighed / 1e6:,.0f} million moves"
    for cache, table in (("L1", aligned_zeros(2_048)), ("L2", aligned_zeros(24_576))):
        loading = partial(loads.highest, table, weighed)
        yield Pair(work, weigh, f"only loading them from {cache} (a bound)", loading)
    yield threads(work, weigh)
