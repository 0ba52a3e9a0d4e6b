"""Draws the panels of a report as PNG or SVG, in one style."""

import io
import os
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from dicesearch.report.blocks import Panel, printable

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under every common colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]


def shades(count: int) -> Any:
    """Return `count` colours, from dark to light, for lines that have an order."""
    from matplotlib import colormaps

    return colormaps["viridis"]([0.92 * line / max(count - 1, 1) for line in range(count)])


def as_percent(axis: Axis) -> None:
    """Label an axis of chances with percentages."""
    axis.set_major_formatter(lambda chance, _: f"{round(100 * chance, 6):g}%")


def picture(panels: Sequence[Panel], form: str, title: str = "") -> bytes:
    """Return the bytes of a `png` or `svg` file that shows the panels, two to a row."""
    return saved(figure_of(panels, title), form)


def saved(figure: Figure, form: str) -> bytes:
    """Return the bytes of a `png`, `svg` or `pdf` file of a figure."""
    data = io.BytesIO()
    with _our_style():
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form, {})
        figure.savefig(data, format=form, dpi=110, metadata=undated)
    return data.getvalue()


@contextmanager
def _our_style() -> Iterator[None]:
    from matplotlib import rc_context
    from matplotlib.rcsetup import cycler

    style = {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "image.cmap": "cividis",
        "legend.frameon": False,
        "pdf.fonttype": 42,  # so that its text can be searched and read aloud
        "svg.hashsalt": "dicesearch",
        "text.parse_math": False,  # a name may hold dollar signs
    }
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _load_matplotlib() -> None:
    """A notebook hands its MPLBACKEND to every program that it starts, and Matplotlib refuses to
    load if that backend is not installed. Our pictures need no backend."""
    if "matplotlib" in sys.modules or not (backend := os.environ.pop("MPLBACKEND", None)):
        return
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


@contextmanager
def blank_figure(inches: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure of this size, to draw on in our style."""
    _load_matplotlib()
    from matplotlib.figure import Figure

    with _our_style():
        yield Figure(figsize=inches)


def figure_of(panels: Sequence[Panel], title: str = "") -> Figure:
    """Return a Matplotlib figure that shows the panels, two to a row. It is not yet rendered."""
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    with blank_figure((7 * columns, 4.6 * rows)) as figure:
        from matplotlib.text import Text

        figure.set_layout_engine("constrained")
        frames = figure.subfigures(rows, columns, squeeze=False).flat
        for panel, frame in zip(panels, frames, strict=False):
            axes = frame.add_subplot()
            axes.set_title(panel.title)
            panel.draw(axes)
            for axis in (axes.xaxis, axes.yaxis):
                if axis.get_scale() == "log":  # the default labels are written as maths
                    axis.set_major_formatter("{x:g}")
                    axis.set_minor_formatter("")
        if title:
            figure.suptitle(textwrap.fill(title, 65 * columns), fontweight="bold")
        for text in figure.findobj(Text):  # no font can draw the stray bytes of a file's name
            text.set_text("\n".join(map(printable, text.get_text().split("\n"))))
    return figure
