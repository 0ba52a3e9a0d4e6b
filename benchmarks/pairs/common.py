"""What the benchmarks share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numpy.testing import assert_allclose, assert_equal

import dicesearch as ds
from benchmarks.harness import Pair
from dicesearch.equilibria.methods import plan
from dicesearch.runner import catalog, driver
from dicesearch.runner.run import Tree


def pick(size: str, toy: Any, usual: Any, tenfold: Any) -> Any:
    """Returns the one of the three that is for this size."""
    return {"toy": toy, "usual": usual, "tenfold": tenfold}[size]


def alone_at_tenfold(size: str, pair: Pair) -> Pair:
    """Leaves out, at the largest size, a peer that would take too much time or memory there."""
    return replace(pair, theirs=None) if size == "tenfold" else pair


def close(ours: Any, theirs: Any, tol: float = 1e-12) -> None:
    """Raises unless two arrays agree. It compares them in pieces, to spare memory."""
    assert len(ours) == len(theirs)
    for start in range(0, len(ours), 1000):
        assert_allclose(ours[start : start + 1000], theirs[start : start + 1000], rtol=0, atol=tol)


def threads(work: str, ours: Callable[[], Any]) -> Pair:
    """Pairs our code on two threads with itself on one. The answers must have the same bits."""

    def agree(two: Any, one: Any) -> None:
        assert_equal(list(two), list(one))

    return Pair(work, ours, "dicesearch on one thread", ours, agree, cores=(2, 1))


def solved(game: ds.Game, **options: Any) -> Tree:
    """Returns the result of `equilibrium`, with its certificate and without a run file."""
    kind, settings = plan(game, **options)
    outcome = driver.finish(catalog.algorithm(kind)(settings, 0))
    assert outcome
    return outcome.result
