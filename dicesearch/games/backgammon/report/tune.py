"""The report on a run of `backgammon tune`."""

from typing import TYPE_CHECKING

import numpy as np

from dicesearch.games.backgammon.report.plays import POINTS_RULE, interval
from dicesearch.games.backgammon.styles import FEATURES, STEPS
from dicesearch.kernels.arrays import Floats
from dicesearch.report.blocks import Block, Detail, Heading, Lead, Next, Panel, Table, shell_word
from dicesearch.runner.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CHANGES_SHOWN = 8
_MEANINGS = {
    "their_pips": "the pips that they have to go",
    "hit": "hitting a checker",
    "more_hits": "hitting more than one",
    "shut_out": "keeping them on the bar",
    "targets": "their blots within reach",
    "attackers": "checkers ready to attack",
    "blots": "my blots in their way",
    "home_blots": "blots in my home",
    "shots": "the chance of being hit",
    "pips_at_risk": "the pips that a hit would cost",
    "shots_into_board": "risking a hit against a strong home",
    "shots_by_blots": "risking a hit with several blots",
    "shots_by_lead": "risking a hit when ahead",
    "home_points": "points held in my home",
    "high_home_points": "holding points 4 to 6",
    "three_point": "holding point 3",
    "bar_points": "holding points 7 and 8",
    "outer_points": "holding points 9 to 11",
    "prime": "the longest run of points held",
    "blockade": "blocking their last checker",
    "outer_blockade": "blocking it further on",
    "stragglers": "my checkers on 19 and beyond",
    "deep_stragglers": "my checkers on 23 and beyond",
    "anchor": "holding a point in their home",
    "high_anchor": "holding point 18, 20 or 21",
    "trapped": "being blocked",
    "landing_points": "holding points 12 to 17",
    "builders": "spare checkers on 4 to 10",
    "dead_checkers": "checkers on points 1 and 2",
    "stacks": "more than three on a point",
    "borne_off": "checkers borne off",
    "contact_by_lead": "staying in contact when ahead",
    "race_by_lead": "breaking contact when ahead",
    "points_to_clear": "points still to clear",
    "odd_rear": "an odd number on my last point",
}


def describe(run: Run) -> list[Block]:
    """Return what tuning gained, the results before and after, and the weights that moved most."""
    results = {"before": run["start"], "after": run.result, "gain": run["gain"]}
    rows = [[name, f"{found['value']:+.3f}", interval(found)] for name, found in results.items()]
    before, after = _weights(run)
    weights = [[FEATURES[n], f"{before[n]:.2f}", f"{after[n]:.2f}"] for n in _most_changed(run)]
    changes = [[_MEANINGS[feature], *both] for feature, *both in weights[:_CHANGES_SHOWN]]
    start, play = run["start"], f"dicesearch backgammon play --opponent {shell_word(run.path)}"
    return [
        Heading(f"Backgammon: {start['name']} tuned against {', '.join(run['against'])}"),
        Lead(
            f"Tuning took {start['name']} from {start['value']:+.3f} to {run['value']:+.3f} points "
            f"a game. {_verdict(run['gain'])}"
        ),
        POINTS_RULE,
        Table(["tuning", "points a game", "95% interval"], rows),
        "The player makes the play whose features have the highest weighted sum. These weights "
        "moved most:",
        Table(["feature", "before", "after"], changes),
        f"Tuned on {run['tuning_games']:,} games, and measured on {run['test_games']:,} with other "
        "dice. The run file is now a player: name it in a match, or as the --opponent in play.",
        Detail([Table(["every feature", "before", "after"], weights)]),
        Next(play, "To play against it"),
    ]


def panels(run: Run) -> list[Panel]:
    """Return pictures of the result before and after, and of the weights that moved most."""

    def results(axes: Axes) -> None:
        values = [run["start"]["value"], run["value"]]
        margins = [found["high"] - found["value"] for found in (run["start"], run.result)]
        axes.axvline(0, color="0.7", linewidth=1)
        axes.errorbar(values, [0, 1], xerr=margins, fmt="o", capsize=4)
        axes.set_yticks([0, 1], ["before", "after"])
        axes.set(xlabel="points a game", ylim=(1.5, -0.5))

    def changes(axes: Axes) -> None:
        (before, after), shown = _weights(run), _most_changed(run)[:_CHANGES_SHOWN]
        axes.barh([_MEANINGS[FEATURES[n]] for n in shown], ((after - before) / STEPS)[shown])
        axes.set(xlabel="change, in trial steps", ylim=(len(shown) - 0.5, -0.5))

    def climb(axes: Axes) -> None:
        axes.plot(run.history["iteration"], run.history["probe_value"], marker=".")
        axes.locator_params("x", integer=True)
        axes.set(xlabel="iteration", ylabel="points a game, running mean")

    trials = "A trial has every weight a step off, so it scores less than the tuned player does."
    return [
        Panel("Before and after tuning", results, "Further right is better. Bars: 95% intervals."),
        Panel("What it learned", changes, "It now likes those on the right more than it did."),
        Panel("The trials along the way", climb, trials),
    ]


def _most_changed(run: Run) -> list[int]:
    before, after = _weights(run)
    return list(np.argsort(-abs(after - before) / STEPS, kind="stable").tolist())


def _weights(run: Run) -> tuple[Floats, Floats]:
    return run.settings["start"]["weights"][0], run.state["weights"]


def _verdict(gain: dict[str, float]) -> str:
    if gain["low"] > 0:
        return "The gain is more than luck."
    if gain["high"] < 0:
        return "It plays worse than at the start; more iterations should mend that."
    return "The change could be luck: more iterations or --test-games would tell."
