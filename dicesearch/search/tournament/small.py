"""A field small enough to keep every value."""

from functools import cached_property

import numpy as np

from dicesearch.evaluate.field import Field
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.search.tournament.standings import Tournament


class Small(Tournament):
    """Any game and any strategies. It keeps the whole matrix."""

    kind = "tournament"

    @cached_property
    def _bands(self) -> list[range]:
        count, size = (
            len(self.field),
            64 if self.field.tabular and not self.game.seats_matter else 1,
        )
        return [range(start, min(start + size, count)) for start in range(0, count, size)]

    def begin(self) -> Tree:
        return {"rows": np.zeros((0, len(self.field) + 2))}

    def _play(self, state: Tree, bands: list[range], workers: Workers) -> Tree:
        played = workers.map(_rows, [(self.field, band) for band in bands])
        rows = np.vstack([state["rows"], *played])
        for row in range(len(state["rows"]), len(rows)) if self.field.is_mirrored else ():
            rows[row, : row + 1] = *(1 - rows[:row, row]), 0.5
        return {"rows": rows}

    def values(self, state: Tree, rows: Ints, columns: Ints) -> Floats:
        return state["rows"][np.ix_(rows, columns)]

    def tally(self, state: Tree) -> Tree:
        values, (exploitability, sane) = state["rows"][:, :-2], state["rows"][:, -2:].T
        beats = self._beats(values, np.arange(len(values)))
        return {
            "value": (values.sum(axis=1) - values.diagonal()) / (len(values) - 1),
            "wins": beats.sum(axis=1),
            "losses": beats.sum(axis=0),
            "exploitability": exploitability,
            "sane": sane > 0,
        }


def _rows(field: Field, band: range) -> Floats:
    """Each entrant's values, then its exploitability and sanity. A mirrored field's values against
    earlier entrants are left to be filled in."""
    assessed = [field.assess(entrant, patience=100 / len(field)) for entrant in band]
    first = band.start + 1 if field.is_mirrored else 0
    values = field.values(np.array(band), np.arange(first, len(field)))
    return np.hstack([np.zeros((len(band), first)), values, assessed])
