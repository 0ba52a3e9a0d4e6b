"""Where the positions lie that carry something: a memory, or an offer to take over.

A phase's table has those that carry nothing, or the first memory. A second table lists the others,
cell after cell. Each has a row for each total that can be on offer, and in it a place for each
*kind*: a situation on offer, or a memory after the first.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.spaces import Space
from dicesearch.rules.between_turns import MAIN, Offer, Phase

CARRIED = ", carried"
"""The second table's name is the first's, with this after it."""


def kinds_of(game: Game) -> int:
    """Return how many kinds of thing a phase can carry."""
    return len(game.written.situations) if game.take_over else game.between.memories - 1


def kind_in(phase: Phase) -> Any:
    """Return the kind that a phase carries, counted from 1; or 0 for nothing."""
    return phase.offer.situation + 1 if phase.offer else phase.memory


def carrying(game: Game, phase: Phase, kind: Any, total: Any) -> Phase:
    """Return the phase with that kind, and that total on offer."""
    return (
        phase._replace(offer=Offer(kind - 1, total))
        if game.take_over
        else phase._replace(memory=kind)
    )


@dataclass(frozen=True, eq=False)
class Carried:
    """`totals`, which broadcasts to the `space`, has each cell's number of rows. The last stands
    for higher totals."""

    space: Space
    kinds: int
    totals: Ints

    @property
    def size(self) -> int:
        """How many places the second table has."""
        return int(self.totals.sum()) * self.kinds * (self.space.size // self.totals.size)

    @cached_property
    def counts(self) -> Ints:
        """The number of rows, by cell."""
        return np.broadcast_to(self.totals, self.space.shape).ravel()

    @cached_property
    def firsts(self) -> Ints:
        """The first place of each cell."""
        return (self.counts.cumsum() - self.counts) * self.kinds

    def places(self, cells: Any, phase: Phase) -> Any:
        """Return the place of each position in the second table, or -1 if it is in the first."""
        kind, counts = kind_in(phase), self.counts[cells]
        row = np.minimum(phase.offer.total, counts - 1) if phase.offer else 0
        return np.where(
            (kind > 0) & (counts > 0), self.firsts[cells] + row * self.kinds + kind - 1, -1
        )

    def parts(self, places: Ints) -> tuple[Ints, Ints, Ints]:
        """Return the cell, the kind and the total of each of some places."""
        cells = np.searchsorted(self.firsts, places, "right") - 1
        total, kind = np.divmod(places - self.firsts[cells], self.kinds)
        return cells, kind + 1, total


@lru_cache(maxsize=256)
def build_carried_layout(game: Game, phase: Phase, space: Space, is_complete: bool) -> Carried:
    """Return the layout for a plain `phase` that has this `space`.

    A complete layout has a row for every total that can be on offer. Otherwise the totals that
    already win share the last row. That is exact only if no total is too high, and if no player's
    decisions tell those totals apart.
    """
    rules, kinds = game.between, kinds_of(game)
    totals = np.full((1,) * len(space.axes), int(kinds > 0))
    if rules.take_over:
        own, *_, last = np.ix_(*map(np.array, space.axes))
        if phase.part != MAIN:
            # `last` is the lead. The leader's turn began at most a whole race behind the mover.
            extra_rows = game.goal_steps - rules.floor if is_complete else 0
            totals = np.maximum(last + 2 + extra_rows, game.first_least + 1)
            totals *= not phase.opens_tie_break
        else:  # The last player's score holds all that they have just banked.
            totals = (last - rules.floor + 1) * (not phase.busts or not phase.busts[phase.seat - 1])
            if not (rules.has_last_turns or is_complete):
                totals = np.minimum(totals, np.maximum(game.goal_steps - own, game.first_least) + 2)
    return Carried(space, kinds, totals)


def find_carried_layout(game: Game, phase: Phase, space: Space, size: int) -> Carried:
    """Return the layout of an existing second table with `size` rows, or raise a ValueError.

    The complete layout contains the other, so layouts of equal size are equal.
    """
    for is_complete in (False, True):
        layout = build_carried_layout(game, phase.plain, space, is_complete)
        if layout.size == size:
            return layout
    raise ValueError(f"its table of offers or memories has {size:,} rows, which fits no layout")
