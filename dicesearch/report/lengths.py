"""How long games last, as a table and as a picture, whether that is exact or simulated."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from dicesearch.report.blocks import Panel, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS = 12


def lengths_table(lengths: ArrayLike) -> Table:
    """The chance of each number of turns, in equal bins; the rare ends are gathered up."""
    chances = np.asarray(lengths, float)
    low, high = np.searchsorted(chances.cumsum(), [0.001, 0.99]).tolist()
    widths = (each * 10**power for power in range(9) for each in (1, 2, 5))
    width = next(each for each in widths if each * _ROWS > high - low)
    firsts = list(range(low - (low - 1) % width, high + 1, width))
    bins = [(f"{n}-{n + width - 1}" if width > 1 else str(n), n, n + width) for n in firsts]
    if chances[: firsts[0]].any():
        bins.insert(0, (f"under {firsts[0]}", 0, firsts[0]))
    if chances[firsts[-1] + width :].any():
        bins.append((f"{firsts[-1] + width}+", firsts[-1] + width, len(chances)))
    shares = [(label, chances[a:b].sum(), chances[:b].sum()) for label, a, b in bins]
    most = max(share for _, share, _ in shares)
    rows = [
        [label, f"{share:.2%}", f"{over:.2%}", "#" * round(40 * share / most)]
        for label, share, over in shares
    ]
    return Table(["turns", "games", "over by then", ""], rows, "rrrl")


def lengths_panel(lengths: ArrayLike) -> Panel:
    """The same as bars, with the mean marked."""
    chances = np.asarray(lengths, float)

    def draw(axes: Axes) -> None:
        turns = np.arange(len(chances))
        mean, shown = (turns * chances).sum(), np.searchsorted(chances.cumsum(), 0.999) + 1
        axes.bar(turns[:shown], chances[:shown], width=0.9 if shown < 100 else 1)
        axes.axvline(mean, color="black", linestyle="--", label=f"mean {mean:.1f}")
        axes.set(xlabel="turns, of all players together", ylabel="share of games")
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.locator_params(axis="x", integer=True)
        axes.legend()

    return Panel("How long a game lasts", draw)
