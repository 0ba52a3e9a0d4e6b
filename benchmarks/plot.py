"""The picture of the ratios."""

from pathlib import Path
from typing import Any

from benchmarks.harness import Pair
from dicesearch.report.blocks import Panel
from dicesearch.report.pictures import picture


def save(ratios: list[tuple[Pair, float]], path: Path) -> None:
    """Writes a PNG with a bar from 1 to each ratio: to the right where our side is the faster."""

    def draw(axes: Any) -> None:
        places = range(len(ratios))
        axes.barh(places, [ratio - 1 for _, ratio in ratios], left=1)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_yticks(places, [f"{pair.work}; {pair.peer}" for pair, _ in ratios], fontsize=7)
        axes.set(xscale="log", xlabel="times as fast as the peer")
        axes.invert_yaxis()

    path.write_bytes(picture([Panel("Speed beside each peer", draw)], "png"))
