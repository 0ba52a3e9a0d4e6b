"""What a round robin says beyond its standings: its cycles, and its own equilibrium."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from dicesearch.equilibria.master import Point, restricted_equilibrium
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.blas import one_blas_thread
from dicesearch.solve.matchups import LEVEL

_CYCLES_LISTED = 100
_RANK_TOLERANCES: dict[str, dict[str, float]] = {
    "value": {"value": LEVEL},
    "wins": {"wins": 0, "losses": 0},
    "equilibrium": {"equilibrium_edge": 1e-9, "equilibrium_weight": 1e-7},
}
"""For each criterion, the columns that decide a rank, with the largest difference that ties."""


def _cyclic_core(beats: np.ndarray) -> Ints:
    """Who is left after removing, over and over, all who beat none or lose to none of the rest."""
    wins, losses, left = beats.sum(axis=1), beats.sum(axis=0), np.ones(len(beats), bool)
    while (out := left & ((wins == 0) | (losses == 0))).any():
        wins -= beats[:, out].sum(axis=1)
        losses -= beats[out].sum(axis=0)
        left &= ~out
    return np.flatnonzero(left)


def shortest_cycles(beats: np.ndarray) -> list[list[int]]:
    """Some of the shortest cycles in which each beats the next; none if the field is transitive."""
    core = _cyclic_core(beats)
    beats = beats[np.ix_(core, core)]
    if not len(core):
        return []
    walks = [np.eye(len(core), dtype=bool), beats]  # walks[k][a, b]: k wins lead from a to b
    while not walks[-1].diagonal().any():
        walks.append(walks[-1].astype(np.float32) @ beats.astype(np.float32) > 0)

    def closing(path: list[int]) -> Iterator[list[int]]:
        left = len(walks) - 1 - len(path)
        if not left:
            yield core[path].tolist()
        for entrant in np.flatnonzero(beats[path[-1]] & walks[left][:, path[0]]) if left else ():
            if entrant > path[0]:
                yield from closing([*path, int(entrant)])

    starts = np.flatnonzero(walks[-1].diagonal()).tolist()
    return list(islice((cycle for start in starts for cycle in closing([start])), _CYCLES_LISTED))


def field_equilibrium(edges: Callable[[int], Floats], first: int) -> tuple[Floats, Floats]:
    """A mixture of entrants that none beats, and each entrant's edge against it.

    `edges(k)` is everyone's edge against entrant k. An entrant joins the mixture only by beating
    it, so a duplicate never does, and cannot sway it. Equivalent entrants share their weight.
    """
    members, columns, weights = [first], edges(first)[:, None], np.ones(1)
    with one_blas_thread():
        while True:
            ratings = columns @ weights
            best = int(np.argmax(ratings >= ratings.max() - LEVEL / 10))
            if ratings[best] <= LEVEL or best in members:
                break
            grown = np.column_stack([columns, edges(best)])
            if (found := _solved(grown[[*members, best]])) is None:
                break
            members, columns, weights = [*members, best], grown, found
    shares = np.zeros(len(ratings))
    level = np.flatnonzero(np.abs(ratings) <= 1e-9)
    for member, weight in zip(members, weights, strict=True):
        if weight > 1e-7:
            alike = level[np.abs(columns[level] - columns[member]).max(axis=1) <= LEVEL]
            alike = np.union1d(alike, [member])
            shares[alike] += weight / len(alike)
    return shares / shares.sum(), ratings


def _solved(game: Floats) -> Floats | None:
    even = np.full(len(game), 1 / len(game))
    for target in np.abs(game).max() * np.array([1e-13, 1e-11, 1e-9]):
        start = Point.near(even, game @ even, target, cold=True)
        if found := restricted_equilibrium(lambda x: game @ x, lambda x: game, start, target):
            return found.weights
    return None


def compute_ranks(standings: np.ndarray, criterion: str) -> Ints:
    """Return each row's competition rank, as in 1, 2, 2, 4. `standings` is sorted by `criterion`.

    Rows that are equal by the criterion share a rank. In simulated standings, so do the rows whose
    confidence interval overlaps that of the best row not yet ranked.
    """
    count = len(standings)
    starts_group = np.zeros(count, bool)
    for column, tolerance in _RANK_TOLERANCES[criterion].items():
        starts_group[1:] |= np.abs(np.diff(standings[column])) > tolerance
    ranks = 1 + np.maximum.accumulate(np.arange(count) * starts_group)
    if "interval" not in (standings.dtype.names or ()):
        return ranks
    lower, upper = standings["interval"].T
    shared_ranks = np.zeros(count, int)
    while (unranked := shared_ranks == 0).any():
        best = unranked.argmax()
        is_tied = unranked & ((ranks == ranks[best]) | (upper >= lower[best]))
        shared_ranks[is_tied] = 1 + np.count_nonzero(~unranked)
    return shared_ranks
