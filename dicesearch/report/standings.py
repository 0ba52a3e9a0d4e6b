"""Shows a round robin of any game, in tables and a picture."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.report.blocks import Panel, Table, short_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMED_AXES = 30


def format_ranks(ranks: Ints, row_count: int) -> list[str]:
    """Return the first `row_count` ranks as text. One that is shared ends in `=`."""
    is_shared = np.bincount(ranks) > 1
    return [f"{rank}=" if is_shared[rank] else str(rank) for rank in ranks[:row_count]]


def standings_table(
    standings: Sequence[Mapping[str, Any]], ranks: Ints, columns: Mapping[str, str]
) -> Table:
    """Return a table with a row for each entrant. `ranks` may go on beyond the rows shown.

    `columns` maps each key to show to its format, as in {"value": ".4f"}.
    """
    rows = [
        [rank, row["name"], *(_cell(row[key], form) for key, form in columns.items())]
        for rank, row in zip(format_ranks(ranks, len(standings)), standings, strict=True)
    ]
    return Table(["#", "name", *(key.replace("_", " ") for key in columns)], rows, "rl")


def _cell(value: Any, form: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else format(value, form)


def cross_table(names: Sequence[str], matrix: Floats, form: str = ".3f") -> Table:
    """Return a table of each row's result against each column."""
    rows = [
        [str(i + 1), name, *("" if i == j else format(x, form) for j, x in enumerate(matrix[i]))]
        for i, name in enumerate(names)
    ]
    return Table(["#", "against", *(str(j + 1) for j in range(len(names)))], rows, "rl")


def matrix_panel(names: Sequence[str], matrix: Floats, even: float, label: str) -> Panel:
    """Return a picture of each row's result against each column.

    `even` is the result between equals, and `label` says what the numbers are.
    """

    def draw(axes: Axes) -> None:
        reach = float(np.nanmax(np.abs(matrix - even))) or 1.0
        image = axes.imshow(
            matrix, cmap="PuOr", vmin=even - reach, vmax=even + reach, interpolation="nearest"
        )
        axes.figure.colorbar(image, ax=axes, label=label)
        if len(names) <= _NAMED_AXES:
            places = range(len(names))
            labels = [f"{name}  {place}" for place, name in enumerate(short_names(names), 1)]
            axes.set_yticks(places, labels, fontsize=8)
            axes.set_xticks(places, [str(i + 1) for i in places], fontsize=8)
        axes.set(xlabel="opponent, best first", ylabel="entrant, best first")

    return Panel("Who beats whom", draw, "Purple: the row beats the column. Orange: it loses.")
