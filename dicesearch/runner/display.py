"""Lets a result show itself in a notebook, and give its figures and tables."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from dicesearch.runner import catalog

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Records = list[dict[str, Any]]
"""A table as one dict for each row, which is a form that `pandas.DataFrame` takes."""


class Displays:
    """A run or a dataclass that displays itself, by the functions in the `catalog`."""

    # Quoted because inspect.signature evaluates annotations, and Figure is imported lazily.
    def figures(self) -> "list[Figure]":  # noqa: UP037
        """Return the result's pictures as Matplotlib figures, to change or to save."""
        return list(_notebook().figures(self))

    def tables(self) -> dict[str, Records]:
        """Return the result's tables by name. `pandas.DataFrame` takes each of them."""
        return dict(_notebook().tables(self))

    def _repr_html_(self) -> str:
        return str(_notebook().html(self))


def _notebook() -> Any:
    return resolve_name(*catalog.NOTEBOOK)
