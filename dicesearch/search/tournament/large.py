"""A field of up to a million, in bands."""

from functools import cached_property

import numpy as np

from dicesearch.evaluate.field import Field
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.search.tournament.standings import Tournament
from dicesearch.solve import hidden
from dicesearch.solve.matchups import LEVEL
from dicesearch.strategies.built_in import named
from dicesearch.turn.points import batches, pairwise


class Large(Tournament):
    """Two players and one round. It keeps only counts, and plays each pair once.

    Mean values need only the field's mean distribution, so only the wins cost n squared.
    """

    kind = "tournament-large"

    @cached_property
    def _bands(self) -> list[range]:
        vectors = len(self.field.cutoffs)
        bands = [range(start, min(start + 1024, vectors)) for start in range(0, vectors, 1024)]
        return bands + [range(other, other + 1) for other in range(vectors, len(self.field))]

    def begin(self) -> Tree:
        record = np.zeros((2, len(self.field)), np.int32)
        return {"record": record, "scores": np.zeros(1), "assessed": np.zeros((0, 2))}

    def _play(self, state: Tree, bands: list[range], workers: Workers) -> Tree:
        record, scores, assessed = state["record"].copy(), state["scores"], [state["assessed"]]
        for counts, summed, own in workers.map(_band, [(self.field, band) for band in bands]):
            record[:, : counts.shape[1]] += counts
            scores = padded(scores, len(summed)) + padded(summed, len(scores))
            assessed.append(own)
        return {"record": record, "scores": scores, "assessed": np.vstack(assessed)}

    def tally(self, state: Tree) -> Tree:
        field, count, (exploitability, own) = self.field, len(self.field), state["assessed"].T
        everyone = np.arange(count)
        stop = np.append(named("STOP", self.turn).flows(self.turn).distribution, 0)
        return {
            "value": (count * field.against(everyone, state["scores"] / count) - own) / (count - 1),
            "wins": state["record"][0],
            "losses": state["record"][1],
            "exploitability": exploitability,
            "sane": field.earn(everyone, np.cumsum(stop) - stop / 2) >= 0.5 - LEVEL,
        }


def _band(field: Field, band: range) -> tuple[Ints, Floats, Floats]:
    """Its record against earlier entrants, its summed distributions, and for each member its
    exploitability and its value against itself."""
    game = field.game
    if band.stop <= len(field.cutoffs):
        counts = pairwise.record(field.points, field.cutoffs[: band.stop], band.start, LEVEL)
        finals = batches.distributions(field.points, field.cutoffs[band.start : band.stop])
    else:
        one, earlier = np.array(band), np.arange(band.start)
        edge = (field.values(earlier, one)[:, 0] - field.values(one, earlier)[0]) / 2
        results = np.array([edge > LEVEL, edge < -LEVEL], np.int32)
        counts = np.column_stack([results, results.sum(axis=1, dtype=np.int32)[::-1]])
        finals = field.final(band.start)[None]
    own = 0.5 - (finals**2).sum(axis=1) / 2 * (game.ties == "lose")
    gains = (
        np.full(len(band), np.nan) if game.seats_matter else hidden.exploitabilities(game, finals)
    )
    return counts, finals.sum(axis=0), np.column_stack([gains, own])
