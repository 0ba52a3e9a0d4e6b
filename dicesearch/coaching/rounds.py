"""Tables of visible rounds for the page, which cannot solve onward as `advise` does.

A solve covers the scores that best play reaches, but people play otherwise, and type in what they
like. Past some gap, though, no play catches up. The page narrows wider gaps to that one, so tables
that reach it serve every position. Where those would be too large, it gets the widest that fit,
and gives no figures beyond their reach.
"""

from dataclasses import replace

import numpy as np

from dicesearch.positions.values import Values, ValueTable
from dicesearch.solvers.certificate import CertifiedSolver

_SOLVE_SECONDS = 120
_NARROWER = 0.8
_SHOWN_ERROR = 1e-4
"""Figures are shown to a tenth of a percent."""


def widened(best: Values, hopeless: int, most_values: int) -> tuple[Values, dict[str, int]]:
    """Return best play for gaps up to the `hopeless` one if that fits, and each table's reach."""
    game = best.game
    # Where a score can be lost, or low wins, each gap counts, and so does that to 0.
    spread = needed = hopeless * (
        game.players if game.between.can_fall or game.between.low_wins else 1
    )
    while spread > max(0, min(map(_reach, best.tables.values()))):
        solver = CertifiedSolver.build_from_state(game, None, game.between.first, spread)
        spaces = (slot.space for (slot,) in solver.solver.list_stages(solver.solver.first_window))
        cells = sum(space.narrowed(needed + 1).size for space in spaces)
        if cells <= most_values and solver.estimate_seconds() <= _SOLVE_SECONDS:
            best = solver.solve_value_function()
            break
        spread = int(_NARROWER * spread)
    tables = {name: _cut(table, needed + 1) for name, table in best.tables.items()}
    reach = {name: min(_reach(table), needed) for name, table in best.tables.items()}
    return replace(best, tables=tables), reach


def _reach(table: ValueTable) -> int:
    """The widest spread of the scores at which the table is right as far as it is shown."""
    return -1 if table.errors is None else int((table.errors <= _SHOWN_ERROR).sum()) - 1


def _cut(table: ValueTable, window: int) -> ValueTable:
    """The part of a table that is read, with no digits that would only make the page larger."""
    space = table.space.narrowed(window)
    is_read = space.spreads <= window
    values = table.values[table.space.part(space)] * is_read[..., None]
    return ValueTable(space, np.round(values * 2**24) / 2**24)
