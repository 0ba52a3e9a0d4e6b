"""The values of positions with a memory or an offer to take over, for the page.

Farkle has 24 million offers, which no phone wants. So a table that is too large keeps only some
*nodes* along each axis, holds what the offer adds to the value there, and the page interpolates.
Nodes are dense where values change quickly, at low totals and at scores near 0, the floor or the
goal, and grow sparser from there.
"""

import math
from collections.abc import Sequence

import numpy as np

from dicesearch.kernels.arrays import Ints
from dicesearch.positions.carried import CARRIED, carrying
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, Phase
from dicesearch.runner.run import Tree

MOST_CARRIED = 2_000_000
_THINNED_STEP = 2.0**-15
"""Interpolated values are no better than this, and further digits would only take room."""


def carried_table(book: Values, phase: Phase, kind: type) -> Tree | None:
    """Return the `CarriedTable` of `script/types.d.ts`, if the phase can carry anything."""
    if (table := book.tables.get(book.name_of(phase) + CARRIED)) is None:
        return None
    space, plain, _ = book.table(phase)
    carried = book.get_carried_layout(phase)
    sizes = *space.shape, int(carried.totals.max())
    marks = [
        (0, -axis.start, len(axis) - 1) if phase.part == MAIN else (0, max(0, -axis.start))
        for axis in space.axes
    ]
    room = MOST_CARRIED / sum(CARRIED in name for name in book.tables) / carried.kinds
    density = max(sizes)
    while True:
        nodes = [_nodes(*each, density) for each in zip(sizes, [*marks, (0,)], strict=True)]
        if math.prod(map(len, nodes)) <= room or density == 1:
            break
        density = int(0.9 * density)
    *along, totals, kinds = np.ix_(*nodes, 1 + np.arange(carried.kinds))
    if book.rules.take_over and phase.part == MAIN:  # The banker's score holds what is on offer.
        along[-1] = np.maximum(along[-1], totals)
    cells = np.ravel_multi_index(along, space.shape)
    places = carried.places(cells, carrying(book.game, phase, kinds, totals))
    plain_values = plain[..., 0].ravel()[cells]
    values = np.where(places >= 0, table.values[places, 0], plain_values)
    # The solver reads a cell's last row for all higher offers. That is exact only if every such
    # offer wins for whoever banks it: no total busts by itself, and nobody plays afterwards.
    is_constant_above = book.rules.over is None and (phase.part == MAIN or not phase.waiting)
    if not is_constant_above:
        values[(places >= 0) & (totals >= carried.counts[cells])] = np.nan
    # Differences interpolate better. A complete table keeps the values themselves, so that equal
    # ones stay equal in single precision and the page breaks ties as `advise` does.
    is_thinned = tuple(map(len, nodes)) != sizes
    if is_thinned:
        values = np.round((values - plain_values) / _THINNED_STEP) * _THINNED_STEP
    return {
        "nodes": nodes,
        "data": values.astype(kind),
        "kinds": carried.kinds,
        "isThinned": is_thinned,
        "isConstantAbove": is_constant_above,
    }


def _nodes(size: int, marks: Sequence[int], density: int) -> Ints:
    """Places from 0 to `size` - 1, whose gaps are their distance from a mark over the `density`."""
    found = [0]
    while (here := found[-1]) < size - 1:
        ahead = min((mark for mark in marks if mark > here), default=size - 1)
        distance = min(abs(here - mark) for mark in marks)
        found.append(min(ahead, here + max(1, distance // max(2, density))))
    return np.array(found)
