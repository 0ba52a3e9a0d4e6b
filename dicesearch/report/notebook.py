"""Results in a notebook: as HTML, as Matplotlib figures, and as tables of numbers."""

from collections.abc import Iterable, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from dicesearch.evaluate.profiles import Profile
from dicesearch.report import page, profiles, runs
from dicesearch.report.blocks import Block, Panel
from dicesearch.report.pictures import figure_of, saved
from dicesearch.report.strategy_pictures import strategy_panels
from dicesearch.runner import catalog
from dicesearch.runner.display import Displays, Records
from dicesearch.runner.run import Run, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INDEXES = {
    "distribution": ("score", "chance", 0),
    "lengths": ("turns", "chance", 0),
    "values": ("seat", "value", 1),
}
"""For a list of numbers: what its places mean, what the numbers are, and the first place."""


def html(result: Displays) -> str:
    """Return the result's words, tables and pictures as HTML to put inside another page."""
    return page.fragment(_blocks(result), _panels(result))


def figures(result: Displays) -> list[Figure]:
    """Return one figure for each of the result's pictures."""
    return [_figure(panel) for panel in _panels(result)]


def _figure(panel: Panel) -> Figure:
    figure = figure_of([panel])
    # A notebook shows figures by itself only once pyplot has drawn one.
    figure._repr_png_ = partial(saved, figure, "png")  # type: ignore[attr-defined]
    return figure


def tables(result: Displays) -> dict[str, Records]:
    """Return what `--json` prints, as tables. The single values are the one row of `summary`."""
    keys = plain(result)
    found = {"summary": [{k: v for k, v in keys.items() if not isinstance(v, list | dict)}]}
    found.update({name: rows for name, each in keys.items() if (rows := _as_table(name, each))})
    game, cutoffs = getattr(result, "game", None), keys.get("cutoffs")
    if game and isinstance(cutoffs, list) and len(cutoffs) == len(game.turn.situations):
        pairs = zip(game.turn.situations, cutoffs, strict=True)
        found["cutoffs"] = _records(["situation", "cutoff"], pairs)
    if isinstance(result, Run):
        if history := _as_table("history", plain(result.history)):
            found["history"] = history
        if own := runs.csv_rows(result):
            found["csv"] = _records(*own)
    return found


def _as_table(name: str, tree: Any) -> Records:
    """Return the rows of one key's value, or none if it is not a table."""
    if isinstance(tree, list) and all(isinstance(row, dict) for row in tree):
        return tree
    if isinstance(tree, list) and name in _INDEXES:
        place, number, first = _INDEXES[name]
        return _records([place, number], enumerate(tree, first))
    if not isinstance(tree, dict) or name == "game":
        return []
    if name == "throws":
        return _records(["throw", "value"], tree.items())
    columns = {key: column for key, column in tree.items() if isinstance(column, list)}
    if len(set(map(len, columns.values()))) != 1:
        return []
    return _records(list(columns), zip(*columns.values(), strict=True))


def _records(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Records:
    return [dict(zip(header, row, strict=True)) for row in rows]


def describe_profile(profile: Profile) -> list[Block]:
    """Return what `show` says."""
    assert profile.strategy
    return profiles.describe_profile(profile, profile.strategy)


def profile_panels(profile: Profile) -> list[Panel]:
    """Return the pictures of the strategy that `show` was given."""
    assert profile.strategy
    return strategy_panels(profile.game, profile.strategy, {}, profile.name)


def _blocks(result: Displays) -> list[Block]:
    if isinstance(result, Run):
        return runs.describe(result)
    return list(resolve_name(catalog.RESULTS[type(result).__name__][0])(result))


def _panels(result: Displays) -> list[Panel]:
    if isinstance(result, Run):
        return runs.panels(result)
    _, *drawers = catalog.RESULTS[type(result).__name__]
    return [panel for name in drawers for panel in resolve_name(name)(result)]
