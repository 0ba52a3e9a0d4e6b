"""The report on a run of `backgammon match`."""

from typing import TYPE_CHECKING

import numpy as np

from dicesearch.games.backgammon.report.plays import POINTS_RULE, interval
from dicesearch.report.blocks import (
    Block,
    Detail,
    Heading,
    Lead,
    Next,
    Panel,
    Table,
    shell_word,
    short_names,
)
from dicesearch.report.standings import cross_table, format_ranks, matrix_panel
from dicesearch.runner.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def describe(run: Run) -> list[Block]:
    """Return the winner, the standings, and each player's style and result against each other."""
    values = np.array([row["value"] for row in run["standings"]])
    ranks = format_ranks(1 + (values > values[:, None]).sum(axis=1), len(values))
    standings = [
        [rank, row["name"], f"{row['win_rate']:.1%}", f"{row['value']:+.3f}", interval(row)]
        for rank, row in zip(ranks, run["standings"], strict=True)
    ]
    styles = [
        [r["name"], str(r["wins"]), f"{r['hits']:.2f}", f"{r['risk']:.1%}", f"{r['prime']:.2f}"]
        for r in run["standings"]
    ]
    play = f"dicesearch backgammon play --opponent {shell_word(_names(run)[0])}"
    return [
        Heading(f"Backgammon match: {run['games']:,} games for every two players"),
        Lead(_finding(run)),
        POINTS_RULE,
        Table(["#", "player", "games won", "points a game", "95% interval"], standings, "rl"),
        Detail(
            [
                "Each row's points a game against the player with that number:",
                cross_table(_names(run), run.detail["matrix"], "+.3f"),
                Table(["player", "rivals beaten", "hits a game", "risk", "prime"], styles),
                "Risk is the chance of being hit on the next roll, and prime the longest run of "
                "points held: both on average, until the sides have passed each other.",
            ]
        ),
        Next(play, "To play the winner"),
    ]


def _finding(run: Run) -> str:
    """The first pairing is that of the two leaders."""
    best, top = run["standings"][0], run["pairings"][0]
    if top["low"] > 0:
        sure = f"It beats {top['second']}, the runner-up, by more than luck."
    elif top["high"] < 0:
        sure = f"Yet it loses to {top['second']}, the runner-up, by more than luck."
    else:
        sure = f"Its result against {top['second']}, the runner-up, could be luck."
    is_clear = top["low"] > 0 or all(row["high"] < best["low"] for row in run["standings"][1:])
    first = f"The best player is {best['name']}"
    if not is_clear:
        first = f"No player is best by more than luck. {best['name']} did best in these games"
    return (
        f"{first}: it wins {best['win_rate']:.1%} of its games, and "
        f"{best['value']:.2f} points a game. {sure}"
    )


def panels(run: Run) -> list[Panel]:
    """Return pictures of the standings with their intervals, and of who beats whom."""

    def draw(axes: Axes) -> None:
        standings = run["standings"]
        places = range(len(standings))
        values = [row["value"] for row in standings]
        margins = [row["high"] - row["value"] for row in standings]
        axes.axvline(0, color="0.7", linewidth=1)
        axes.errorbar(values, places, xerr=margins, fmt="o", capsize=4)
        axes.set_yticks(places, short_names(_names(run)))
        axes.set(xlabel="points a game against the others", ylim=(len(places) - 0.5, -0.5))

    return [
        Panel("Who wins most", draw, "Further right is better. Each bar is a 95% interval."),
        matrix_panel(_names(run), run.detail["matrix"], 0.0, "points a game"),
    ]


def _names(run: Run) -> list[str]:
    return [row["name"] for row in run["standings"]]
