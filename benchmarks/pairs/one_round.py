"""Exact fractions and equilibria in one hidden round of NOTONE."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.testing import assert_allclose, assert_equal

import dicesearch as ds
from benchmarks.harness import Pair
from benchmarks.pairs.common import pick, solved
from benchmarks.peers import programme
from benchmarks.peers.fictitious import play
from benchmarks.peers.notone import CHANCE
from dicesearch.equilibria.methods import plan
from dicesearch.evaluate import exact
from dicesearch.kernels.arrays import Floats
from dicesearch.runner import catalog
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.solve import certify


def fractions(size: str) -> Iterator[Pair]:
    """Finds one strategy's chance of each score, in rational arithmetic."""
    from benchmarks.peers.fractions import distribution  # Only this benchmark needs icepool.

    game, cutoffs = ds.Game(), np.array(ds.show("EXP").cutoffs)
    player = ds.strategy(pick(size, cutoffs // 10, cutoffs, cutoffs * 3))

    def ours() -> list[Fraction]:
        return exact.scores(game, player).distribution

    work = "exact fractions of " + pick(size, "EXP / 10", "EXP", "3 x EXP")
    theirs = partial(distribution, player.cutoffs)
    yield Pair(work, ours, "icepool (interpreted)", theirs, assert_equal)


def fictitious(size: str) -> Iterator[Pair]:
    """Plays so many rounds of fictitious play over all stopping rules."""
    game, count = ds.Game(), pick(size, 50, 20_000, 200_000)
    kind, settings = plan(game, "fictitious", tol=0)
    search = catalog.algorithm(kind)(settings, 0)

    def ours() -> tuple[float, Floats]:
        state = search.step({**search.begin(), "iterations": 0}, count, Workers())
        return state["gain"], state["scores"] / state["scores"].sum()

    def agree(ours: tuple, theirs: tuple) -> None:
        """Rounding breaks exact ties differently, so the paths part. They must get as far."""
        for gain, distribution, *_ in (ours, theirs):
            assert_allclose(gain, certify.exploitability(game, distribution), rtol=0, atol=1e-11)
        assert 0.5 < ours[0] / theirs[0] < 2

    work = f"{count:,} rounds of fictitious play"
    yield Pair(work, ours, "plain compiled fictitious play", partial(play, count), agree)


def equilibrium(size: str) -> Iterator[Pair]:
    """Solves the round. The peer is told the least limit on a turn's total that loses nothing."""
    dice, tol = pick(size, ("d3", 1e-12), ("2d6", 1e-12), ("d40", 1e-6))
    game = ds.Game(dice=dice)
    work, ours = f"one round of {dice} to {tol:g}, certified", partial(solved, game, tol=tol)
    if size == "tenfold":
        yield Pair(work, ours)
        return
    chance = np.array([0, 1, 1, 1]) / 3 if size == "toy" else CHANCE
    top = int(np.flatnonzero(ours()["distribution"])[-1]) + 1 - game.turn.longest

    def agree(ours: Tree, theirs: Floats) -> None:
        assert max(ours["exploitability"], certify.exploitability(game, theirs)) <= tol

    theirs = partial(programme.equilibrium, chance, top)
    yield Pair(work, ours, "a plain programme on SciPy's HiGHS", theirs, agree)
