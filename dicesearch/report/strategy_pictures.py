"""Pictures of a strategy: when it rolls, what it scores, and how it does against others."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.report.blocks import Panel, short_names
from dicesearch.report.boundaries import boundary_panels
from dicesearch.report.pictures import as_percent
from dicesearch.report.strategy import reached_and_roll, shown_situations
from dicesearch.report.wording import result_text, result_word
from dicesearch.strategies.base import Strategy
from dicesearch.turn.interface import Play, Turn

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def strategy_panels(
    game: Game, strategy: Strategy, others: Mapping[str, Strategy], label: str
) -> list[Panel]:
    """Return the pictures of its policy and of its scores, beside those of `others`."""
    if strategy.looks_at:
        panels = boundary_panels(game, strategy)
    else:
        stops = game.turn.may_stop(0, limits.CUTOFF)
        panels = [_policy_panel(game.turn, strategy.usual_play(game))] * stops
    shown = {name: s for name, s in {label: strategy, **others}.items() if not s.sees_rivals}
    if label in shown:
        panels.append(
            _scores_panel(
                game.unit, {n: s.final_score(game).distribution for n, s in shown.items()}
            )
        )
    return panels


def results_panel(
    game: Game,
    title: str,
    results: Mapping[str, float],
    even: float,
    caption: str,
    firsts: Container[int] = (0,),
) -> Panel:
    """Return a bar for each result, with the `firsts` picked out and dashes at the `even` one."""

    def draw(axes: Axes) -> None:
        places, values = range(len(results)), list(results.values())
        bars = axes.barh(
            places, values, color=["C1" if place in firsts else "C4" for place in places]
        )
        size = 10 if len(results) < 16 else 7
        labels = [result_text(game, value) for value in values]
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.bar_label(bars, labels, padding=3, fontsize=size, bbox=backing)
        axes.set_yticks(places, short_names(list(results)), fontsize=size)
        axes.axvline(even, color="0.3", linewidth=0.8, linestyle="--")
        axes.set_xlabel(result_word(game))
        axes.margins(x=0.15)
        axes.invert_yaxis()
        if game.payoff == "win":
            as_percent(axes.xaxis)

    return Panel(title, draw, caption)


def _policy_panel(turn: Turn, play: Play) -> Panel:
    def draw(axes: Axes) -> None:
        reached, roll = reached_and_roll(turn, play)
        shown, unit = shown_situations(turn, play)[: roll.shape[1]], turn.unit
        top = np.flatnonzero(reached[:, shown].any(axis=1)).max(initial=0) + 1
        chances = np.where(reached, roll, np.nan)[:top, shown].T
        extent = (-unit / 2, (top - 0.5) * unit, -0.5, len(shown) - 0.5)
        image = axes.imshow(
            chances,
            origin="lower",
            aspect="auto",
            vmin=0,
            vmax=1,
            interpolation="nearest",
            extent=extent,
        )
        as_percent(axes.figure.colorbar(image, ax=axes, label="chance of rolling again").ax.yaxis)
        places = range(0, len(shown), 1 + len(shown) // 20)
        axes.set_yticks(places, [turn.label(shown[place])[:32] for place in places])
        axes.set(xlabel="the turn's total", ylabel=turn.situation_word)
        axes.yaxis.set_visible(len(shown) > 1)

    return Panel(
        "When to roll", draw, "Yellow rolls and blue stops. A turn does not reach the blank cells."
    )


def _scores_panel(unit: int, distributions: Mapping[str, Floats]) -> Panel:
    def draw(axes: Axes) -> None:
        top = max(int(np.searchsorted(np.cumsum(d), 0.998)) for d in distributions.values()) + 2
        names, styles = short_names(list(distributions), 40), ("-", "--", ":")
        for name, chances, dashes in zip(names, distributions.values(), styles, strict=False):
            shown = padded(chances, top)[1:top]
            label = f"{name}: {chances[0]:.1%} score 0".lstrip("_")
            axes.stairs(
                shown, (np.arange(top) + 0.5) * unit, label=label, linestyle=dashes, linewidth=1.4
            )
        axes.set(xlabel="score", ylabel="chance")
        as_percent(axes.yaxis)
        axes.legend()

    return Panel("Scores", draw, "The chance of each score above 0.")
