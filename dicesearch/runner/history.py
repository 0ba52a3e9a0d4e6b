"""Keeps a search's history small, at 32 rows for each doubling of the iterations, and the last."""

import numpy as np

from dicesearch.runner.run import Tree


def next_stop(iteration: int) -> int:
    """Return the next iteration to record. Those with six significant bits at most are recorded."""
    spacing = 1 << max(iteration.bit_length() - 6, 0)
    return (iteration // spacing + 1) * spacing


def recorded(history: Tree, iteration: int, gauges: dict[str, float]) -> Tree:
    """Return the history with a last row of gauges, in place of one that was kept only as last."""
    last = int(history.get("iteration", [0])[-1])
    if not gauges or iteration <= last:
        return history
    kept = slice(None if not last or next_stop(last - 1) == last else -1)
    row = {"iteration": iteration, **gauges}
    return {
        name: np.append(history[name][kept], value) if name in history else np.array([value])
        for name, value in row.items()
    }
