"""A large field of blind strategies in a race."""

from functools import cached_property

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.evaluate.field import Field
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.runner.blas import one_blas_thread
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.search.tournament.standings import Tournament
from dicesearch.solve.blind.alone import MOST_TURNS
from dicesearch.solve.blind.factors import Factors, factors_of
from dicesearch.solve.matchups import LEVEL
from dicesearch.strategies.built_in import named

_BAND = 125


class Racing(Tournament):
    """The bands come twice: first to find each entrant's `Factors`, and then to count its wins.

    It keeps no matrix, and leaves out the exploitabilities, each of which is a whole race to solve.
    """

    kind = "tournament-race"

    @cached_property
    def _bands(self) -> list[range]:
        count = len(self.field)
        return 2 * [range(start, min(start + _BAND, count)) for start in range(0, count, _BAND)]

    def begin(self) -> Tree:
        return {"factors": [np.zeros((0, 1))] * 2, "record": np.zeros((2, len(self.field)), int)}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        unknown = len(self._bands) // 2 - state["iterations"]
        with one_blas_thread():
            return super().step(state, min(limit, unknown) if unknown > 0 else limit, workers)

    def _play(self, state: Tree, bands: list[range], workers: Workers) -> Tree:
        known, record = Factors(*state["factors"]), state["record"].copy()
        if len(known.as_hero) < len(self.field):
            parts = [known, *workers.map(_factors, [(self.field, band) for band in bands])]
            size = max(part.as_hero.shape[1] for part in parts)
            limits.require_memory("This field", 48.0 * size * len(self.field), "Enter fewer.")
            joined = [np.vstack([padded(part[side], size) for part in parts]) for side in (0, 1)]
            return {"factors": joined, "record": record}
        calls = [(known.take(slice(band.stop)), band.start) for band in bands]
        for counts in workers.map(_record, calls):
            record[:, : counts.shape[1]] += counts
        return {"factors": state["factors"], "record": record}

    def values(self, state: Tree, rows: Ints, columns: Ints) -> Floats:
        known = Factors(*state["factors"])
        return known.take(rows).values(known.take(columns))

    def tally(self, state: Tree) -> Tree:
        known, count = Factors(*state["factors"]), len(self.field)
        everyone = Factors(*(side.sum(axis=0)[None] for side in known))
        own = np.einsum("et,et->e", *known)
        stop = factors_of(self.game, [named("STOP", self.turn)])
        edge = np.zeros(count)  # a STOP that takes for ever beats nobody
        if isinstance(stop, Factors):
            edge = known.values(stop)[:, 0] - stop.values(known)[0]
        return {
            "value": (known.values(everyone)[:, 0] - own) / (count - 1),
            "wins": state["record"][0],
            "losses": state["record"][1],
            "exploitability": np.full(count, np.nan),
            "sane": edge >= -2 * LEVEL,
        }


def _factors(field: Field, band: range) -> Factors:
    found = factors_of(field.game, [field[entrant] for entrant in band])
    if not isinstance(found, Factors):
        who = found.name or f"the cutoffs {','.join(map(str, found.as_cutoffs or ()))}"
        raise InputError(
            f"A race can take {who} over {MOST_TURNS:,} turns, which is too long for a field this "
            "large. Leave that entrant out."
        )
    return found


def _record(known: Factors, first: int) -> Ints:
    """The wins and losses from the games of the entrants from `first` on with earlier ones."""
    band = known.take(slice(first, None))
    edges = np.tril(band.values(known) - known.values(band).T, first - 1)
    counts = np.zeros((2, edges.shape[1]), int)
    for side, results in enumerate((edges > 2 * LEVEL, edges < -2 * LEVEL)):
        counts[side, first:] += results.sum(axis=1)
        counts[1 - side] += results.sum(axis=0)
    return counts
