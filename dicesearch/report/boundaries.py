"""Pictures of strategies that look at their position: maps with the total to stop on written in."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dicesearch.game import Game
from dicesearch.report.blocks import Panel
from dicesearch.report.sheets import TO_THE_GOAL, Grid, Sampler
from dicesearch.strategies.base import Strategy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MAPS = 6


def boundary_panels(game: Game, strategy: Strategy) -> list[Panel]:
    """Return maps of where the strategy stops, for the parts of the game that say most."""
    sampler = Sampler(game, strategy)
    what = "What to throw" if sampler.throws else "The total to stop on"
    caption = "" if sampler.throws else "Roll on lower totals. Darker cells are bolder play."
    caption += " Each cell is for just the scores that label it."
    if game.goal and game.finish == "at-once" and not sampler.throws:
        caption += ' On "go", roll until you win.'
    caption += f" This is for when {sampler.assumes}." * bool(sampler.assumes)
    if len(strategy.ways) > 1:
        caption += " This is the mixture's likeliest way to play."
    return [
        Panel(
            f"{what} ({sheet.title})" if sheet.title else what,
            partial(_draw, sampler, sheet),
            caption.strip(),
        )
        for sheet in _telling(sampler)
    ]


def _telling(sampler: Sampler) -> list[Grid]:
    """Return the sheets worth a picture."""
    game, sheets = sampler.game, sampler.sheets
    varied = [sheet for sheet in sheets if len(sheet.rows) > 1] or sheets
    if game.goal:
        first = sampler.situations.index(sampler.commonest[0]) % len(sheets)
        return [sheets[first], *sheets[:first], *sheets[first + 1 :]][:_MOST_MAPS]
    if game.rounds == 1:
        return varied[:_MOST_MAPS]
    seats = game.players if sampler.strategy.sees_rivals else 1
    middle = len(sheets) // seats // 2 * seats
    places = sorted({*range(middle, middle + seats), *range(len(sheets) - seats, len(sheets))})
    return [sheets[place] for place in places][:_MOST_MAPS]


def _draw(sampler: Sampler, sheet: Grid, axes: Axes) -> None:
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap

    # Only the light half of the scale is used, so that black figures can be read on all of it.
    light = ListedColormap(colormaps["YlGnBu"](np.linspace(0, 0.55, 64)))
    cells = np.where(sheet.cells == TO_THE_GOAL, np.nan, sheet.cells)
    axes.imshow(np.log1p(cells), cmap=light.with_extremes(bad="#f6d9b8"), aspect="auto")
    longest = max(len(sampler.text(cell)) for cell in sheet.cells.ravel().tolist())
    size = min(11, 600 / (len(sheet.columns) * (longest + 1)))
    for (row, column), cell in np.ndenumerate(sheet.cells):
        axes.text(column, row, sampler.text(int(cell)), ha="center", va="center", fontsize=size)
    slant = 20 * (max(map(len, sheet.columns)) > 8)
    axes.set_xticks(range(len(sheet.columns)), sheet.columns, fontsize=9, rotation=slant)
    axes.set_yticks(range(len(sheet.rows)), sheet.rows, fontsize=9)
    axes.set(xlabel=sheet.column_name, ylabel=sheet.row_name)
    axes.spines[:].set_visible(False)
