"""The balance of each variant of a game."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dicesearch.phrases import counted
from dicesearch.report.balance import figure_rows, notes, value_text
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Panel, Table
from dicesearch.report.games import rules_in_words
from dicesearch.report.pictures import shades
from dicesearch.report.strategy import game_of
from dicesearch.report.wording import allowance
from dicesearch.runner.run import Run, Tree
from dicesearch.search.balance.variants import game_with

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 8
"""With more values of the second rule than this, a plot is a map of colours."""
_MOST_TICKS = 12


def _text(value: Any) -> str:
    """A rule's value as it is typed."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).lower()


def _named(run: Run, row: Tree) -> str:
    return " and ".join(f"{name}={_text(row[name])}" for name in run.result["varied"])


def describe(run: Run) -> list[Block]:
    """The extremes in sentences, then a row for each variant, and then the evidence."""
    varied, rows = run.result["varied"], run.result["rows"]
    solved = [row for row in rows if not row["error"]]
    # A goal and a number of rounds each replace the other.
    length = ["goal", "rounds"] if {"goal", "rounds"} & {*varied} else []
    title = game_of(run).title(without=[*varied, *length])
    blocks: list[Block] = [Heading(f"The balance of {title}, by {' and '.join(varied)}")]
    said, variants = list(_extremes(run, solved)), run.result["variants"]
    if len(rows) < variants:
        so_far = f"The sweep is unfinished: {len(rows):,} of its {variants:,} variants are done."
        said = [so_far, *(f"So far, {text[0].lower()}{text[1:]}" for text in said)]
    doubt = max((row["exploitability"] or 0 for row in solved), default=0)
    said[:1] = [" ".join([*said[:1], *allowance(game_of(run), doubt)])] * bool(said)
    blocks += [*map(Lead, said[:1]), *said[1:]]
    cells = [_cells(row) if not row["error"] else {"note": "refused"} for row in rows]
    titles = list(_cells(solved[0])) if solved else ["note"]
    titles = [title for title in titles if any(found.get(title) for found in cells)]
    table = [
        [*(_text(row[name]) for name in varied), *(found.get(title, "") for title in titles)]
        for row, found in zip(rows, cells, strict=True)
    ]
    blocks.append(Table([*varied, *titles], table, "l" * len(varied)))
    if any(row["leader_loses"] is not None for row in solved):
        blocks.append(
            "The last columns are how best play does against play for the highest mean (EXP) and "
            "against the best simple cutoffs found, and how often the leader at half-way loses. "
            "Half-way is the end of the round in the middle of an average game."
        )
    blocks += _notes(run)
    blocks.append(f"{len(solved):,} of {counted(run.result['variants'], 'variant')} solved.")
    facts = []
    for key, label in (("exploitability", "exploitability"), ("check", "forward check")):
        if errors := [row[key] for row in solved if row[key] is not None]:
            facts.append((label, f"at most {max(errors):.3g}"))
    return [*blocks, Detail([Facts(facts)])] if facts else blocks


def rules(run: Run) -> list[Block]:
    """The rules of the first variant that was solved. The game as named may be none of them."""
    game, axes = game_of(run), run.settings["axes"]
    for row in run.result["rows"]:
        if not row["error"]:
            varied = " and ".join(run.result["varied"])
            first = f"The sweep varies {varied}. These are the rules with {_named(run, row)}."
            variant = {axis["name"]: row[axis["name"]] for axis in axes}
            return [first, *rules_in_words(game_with(game, axes, variant))]
    return ["No variant has been solved."]


def _extremes(run: Run, solved: list[Tree]) -> Iterator[str]:
    contests = [row for row in solved if row["values_in"] == "chance"]
    if any(np.ptp(row["values"]) > 1e-9 for row in contests):
        row, *others = sorted(contests, key=lambda each: round(np.ptp(each["values"]), 12))
        spread = np.ptp(row["values"]) + 1e-9
        level = int(sum(np.ptp(each["values"]) < spread for each in others))
        also = f", with {counted(level, 'other')} as fair" * bool(level)
        yield f"The fairest variant is {_named(run, row)}{also}: the seats win {_by_seat(row)}."
    if timed := sorted((r for r in solved if r["turns"] is not None), key=lambda r: r["turns"]):
        ends = (
            f"{row['turns']:.1f} turns with {_named(run, row)}" for row in (timed[0], timed[-1])
        )
        if timed[-1]["turns"] > timed[0]["turns"]:
            yield "On average, a game lasts from {} to {}.".format(*ends)
    if skilled := [row for row in contests if row["skill"] is not None]:
        row = max(skilled, key=lambda each: each["skill"] - np.mean(each["values"]))
        if row["skill"] - np.mean(row["values"]) < 5e-5:
            yield "In no variant does best play beat play for the highest mean (EXP)."
            return
        yield (
            f"Skill matters most with {_named(run, row)}: best play wins {row['skill']:.2%} "
            "against play for the highest mean (EXP)."
        )


def _by_seat(row: Tree) -> str:
    return ", ".join(value_text(row, value) for value in row["values"])


def _cells(row: Tree) -> dict[str, str]:
    def shown(key: str, form: Callable[[Any], str]) -> str:
        return "" if row[key] is None else form(row[key])

    return {
        "wins, by seat": _by_seat(row) if row["values_in"] == "chance" else "",
        "turns": shown("turns", "{:.2f}".format),
        "turns of EXP": shown("exp_turns", "{:.2f}".format),
        "fairest start": shown("fair_start", _text),
        "against EXP": shown("skill", partial(value_text, row)),
        "against cutoffs": shown("skill_cutoffs", partial(value_text, row)),
        "leader loses": shown("leader_loses", "{:.2%}".format),
        "note": "not certified" * (row["status"] == "stalled"),
    }


def _notes(run: Run) -> list[str]:
    """Each reason for a refusal or a missing figure, once, with the variants that it is true of."""
    variants: dict[str, list[str]] = {}
    for row in run.result["rows"]:
        for note in notes(row):
            variants.setdefault(note, []).append(_named(run, row))
    for names in variants.values():
        if len(names) > 3:
            names[3:] = [counted(len(names) - 3, "other")]
    return [f"{note} ({'; '.join(names)})" for note, names in variants.items()]


def panels(run: Run) -> list[Panel]:
    """Each figure against the first rule, with a line for each value of the second."""
    rows, found = run.result["rows"], []

    def chance(row: Tree, value: float | None) -> float | None:
        return 100 * value if value is not None and row["values_in"] == "chance" else None

    series: list[tuple[str, str, Callable[[Tree], float | None]]] = [
        ("The first seat's chance", "% of games", lambda r: chance(r, r["values"][0])),
        ("How long a game lasts", "mean turns, of all players", lambda r: r["turns"]),
        ("Best play's chance against EXP", "% of games", lambda r: chance(r, r["skill"])),
        ("The leader at half-way loses", "% of games", lambda r: chance(r, r["leader_loses"])),
    ]
    shape = [len(axis["values"]) for axis in run.settings["axes"]]

    def grid_of(figure: Callable[[Tree], float | None]) -> np.ndarray:
        grid = np.full(run.result["variants"], np.nan)
        grid[: len(rows)] = np.array([None if r["error"] else figure(r) for r in rows], float)
        return grid.round(9).reshape(shape[0], -1)

    fair = grid_of(lambda row: chance(row, float(np.mean(row["values"]))))
    for (title, unit, figure), has_share in zip(series, (True, False, True, False), strict=True):
        if np.isfinite(grid := grid_of(figure)).any():
            shares = fair if has_share else fair * np.nan
            found.append(Panel(title, partial(_draw, run.settings["axes"], grid, shares, unit)))
    return found


def _draw(rules: list[Tree], grid: np.ndarray, fair: np.ndarray, unit: str, axes: Axes) -> None:
    """`grid[first rule's value, second's]`, and the `fair` share of each, where that applies.

    A rule of numbers goes along the bottom, if one is.
    """
    numeric = [all(type(value) is int for value in rule["values"]) for rule in rules]
    if len(rules) > 1 and (numeric[1], grid.shape[1]) > (numeric[0], grid.shape[0]):
        rules, numeric, grid, fair = rules[::-1], numeric[::-1], grid.T, fair.T
    across = rules[0]["values"]
    axes.set_xlabel(rules[0]["name"])
    if grid.shape[1] > _MOST_LINES:
        image = axes.imshow(grid.T, origin="lower", aspect="auto")
        axes.figure.colorbar(image, ax=axes, label=unit)
        axes.set_ylabel(rules[1]["name"])
        _label_ticks(axes.xaxis, across)
        _label_ticks(axes.yaxis, rules[1]["values"])
        return
    places = np.array(across if numeric[0] else range(len(across)))
    order, ordered = places.argsort(), len(rules) > 1 and numeric[1]
    for line, figures in enumerate(grid.T):
        axes.plot(
            places[order],
            figures[order],
            "o-" if numeric[0] else "o",
            markersize=4 if numeric[0] else 8,
            color=shades(grid.shape[1])[line] if ordered else f"C{line}",
            label=_text(rules[-1]["values"][line]) if len(rules) > 1 else None,
        )
    dashes: Tree = {"color": "0.3", "linewidth": 0.9, "linestyle": "--"}
    if len(levels := np.unique(fair[np.isfinite(fair)])) == 1:
        axes.axhline(levels[0], label="a fair share", **dashes)
    elif len(levels):
        axes.plot(places[order], fair[order], "_", **dashes)[0].set_label("a fair share")
    if numeric[0]:
        axes.locator_params(axis="x", integer=True)
    else:
        _label_ticks(axes.xaxis, across)
        axes.set_xlim(-0.5, len(across) - 0.5)
    axes.set_ylabel(unit)
    axes.ticklabel_format(axis="y", useOffset=False)
    if len(rules) > 1:
        axes.legend(title=rules[1]["name"], loc="upper left", bbox_to_anchor=(1, 1))
    elif len(levels):
        axes.legend()


def _label_ticks(axis: Any, values: list[Any]) -> None:
    places = range(0, len(values), -(-len(values) // _MOST_TICKS))
    axis.set_ticks(places, [_text(values[place]) for place in places])


def csv_rows(run: Run) -> tuple[list[str], list[list[Any]]]:
    """The header, and for each variant its values and its figures."""
    varied, rows = run.result["varied"], run.result["rows"]
    header, figures = figure_rows(rows)
    values = [
        [row[name] if type(row[name]) is int else _text(row[name]) for name in varied]
        for row in rows
    ]
    return [*varied, *header], [own + rest for own, rest in zip(values, figures, strict=True)]
