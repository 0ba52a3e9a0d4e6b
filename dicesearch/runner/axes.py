"""Names the axes of the arrays that other programs read from a run file."""

from typing import Any

from dicesearch.runner.run import Run

_AXES = {
    "history/cutoffs": ("iteration", "situation"),
    "result/distribution": ("score",),
    "result/lengths": ("turns",),
    "result/standings": ("place",),
    "result/cycle": ("step", "situation"),
    "detail/matrix": ("place", "opponent's place"),
    "detail/strategy/roll": ("total", "situation"),
    "detail/strategy/weights": ("way",),
    "detail/strategy/worths": ("way", "score"),
    "detail/strategy/distribution": ("score",),
}


def name_axes(root: Any, run: Run) -> None:
    """Label the dimensions of the arrays in an open run file. `iteration` scales the history."""
    strategy = run.detail.get("strategy") or {}
    names = {f"history/{column}": ("iteration",) for column in run.history} | _AXES
    for number, space in enumerate(strategy.get("spaces", ())):
        names[f"detail/strategy/tables/{number}"] = _scores(len(space["lows"]), space["layout"])
    if "which" in strategy:
        others = _others(strategy["which"].ndim - 3)
        names["detail/strategy/which"] = ("round", "seat", "own score", *others)
    for path, labels in names.items():
        if hasattr(array := root.get(path), "dims"):
            for dimension, label in zip(array.dims, labels, strict=False):
                dimension.label = label
    if (iterations := root.get("history/iteration")) is not None:
        iterations.make_scale("iteration")
        for column in root["history"].values():
            if hasattr(column, "dims") and column != iterations and len(column) == len(iterations):
                column.dims[0].attach_scale(iterations)


def _others(count: int) -> tuple[str, ...]:
    return tuple(f"score of rival {number + 1}" for number in range(count))


def _scores(count: int, layout: str) -> tuple[str, ...]:
    if layout in ("leaders", "leads"):
        return (
            "leaders",
            *(f"score of player {n + 1} to play" for n in range(count - 2)),
            "best score",
        )
    names = (*_others(count - 1), "own score")
    return tuple(f"{name}, as a gap" for name in names) if layout == "gaps" else names
