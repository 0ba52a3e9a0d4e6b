"""The balance of one game."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from dicesearch.game import Game
from dicesearch.phrases import counted, listed
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Panel, Table
from dicesearch.report.lengths import lengths_panel, lengths_table
from dicesearch.report.strategy import cutoffs_text, game_of
from dicesearch.report.wording import allowance, by_seat, weakness
from dicesearch.runner.run import Run, Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FIGURE_NAMES = {
    "turns": "length",
    "fair_start": "fairest start",
    "skill": "value against EXP",
    "skill_cutoffs": "value against cutoffs",
    "leader_loses": "half-way figure",
}
"""What to call each figure that can be missing."""
_BY_SEAT = {"values": "value", "fair_start": "fair_start", "fair_values": "fair_value"}
_PLAIN = (
    *("values_in", "turns", "turns_5", "turns_median", "turns_95", "skill", "skill_cutoffs"),
    *("exp_turns", "leader_loses", "half_way", "exploitability"),
)


def value_text(figures: Tree, value: float, places: int = 2) -> str:
    """A chance as a percentage, or a margin in points."""
    if figures["values_in"] == "chance":
        return f"{value:.{places}%}"
    return f"{value:+z.{places}f} points"


def _missing_lines(missing: dict[str, str]) -> list[str]:
    """One line for each reason why some figures are missing."""
    names: dict[str, list[str]] = {}
    for key, reason in missing.items():
        names.setdefault(reason, []).append(_FIGURE_NAMES[key])
    return [f"No {listed(some, 'or')}. {reason}" for reason, some in names.items()]


def notes(figures: Tree) -> list[str]:
    """Why a variant was refused, or why some of a game's figures are missing."""
    error = figures.get("error")
    return [f"Refused: {error}"] if error else _missing_lines(figures["missing"])


def describe(run: Run) -> list[Block]:
    """The answers in sentences, then the tables, and then the evidence."""
    game, figures = game_of(run), run.result
    answers = (say(game, figures) for say in (_seats, _length, _start, _skill, _half_way))
    said = list(filter(None, answers))
    said[:1] = [" ".join([*said[:1], *allowance(game, figures["exploitability"])])]
    blocks: list[Block] = [Heading(f"The balance of {game}"), *map(Lead, said[:1]), *said[1:]]
    blocks += notes(figures)
    seats = [_seat_table(figures)] if game.rivals else []
    if game.goal and figures["lengths"] is not None:
        blocks.append(lengths_table(figures["lengths"]))
    if run.status == "stalled":
        blocks.append("Best play is not certified.")
    blocks.append(weakness(game, figures["exploitability"], "best play"))
    return [*blocks, Detail([*seats, Facts(list(_evidence(game, figures)))])]


def _seats(game: Game, figures: Tree) -> str | None:
    if not game.rivals:
        return None
    values = [value_text(figures, value) for value in figures["values"]]
    if game.payoff == "margin":
        return "No seat has an edge: with best play, each player's expected margin is 0."
    if not game.seats_matter:
        return f"No seat has an edge: with best play, each player wins {values[0]} of games."
    return f"With best play, {by_seat(figures['values'])}."


def _length(game: Game, figures: Tree) -> str | None:
    if (turns := figures["turns"]) is None:
        return None
    if not game.goal:
        return f"A game always lasts {counted(round(turns), 'turn')}, {game.rounds} a player."
    each = f", or {turns / game.players:.1f} a player" * bool(game.rivals)
    return (
        f"A game lasts {turns:.2f} turns on average{each}. At least half are over in "
        f"{figures['turns_median']}, and 90% take from {figures['turns_5']} to "
        f"{figures['turns_95']}."
    )


def _start(game: Game, figures: Tree) -> str | None:
    if figures["fair_start"] is None or not game.seats_matter:
        return None
    scores = listed([f"{score:,}" for score in figures["fair_start"]])
    chances = listed([value_text(figures, value) for value in figures["fair_values"]])
    flag = f" (--start {','.join(map(str, figures['fair_start']))})" * bool(game.goal)
    return f"The fairest starting scores are {scores}{flag}. The seats then win {chances}."


def _skill(game: Game, figures: Tree) -> str | None:
    if (turns := figures["exp_turns"]) is not None:
        return f"Playing for the highest mean of a turn (EXP) takes {turns:.2f} turns on average."
    found = "the best simple cutoffs" + " found" * (not figures["cutoffs_proved_best"])
    rivals = {"skill": "play for the highest mean (EXP)", "skill_cutoffs": found}
    results = [
        f"{value_text(figures, figures[key])} against {rival}"
        for key, rival in rivals.items()
        if figures[key] is not None
    ]
    if not results:
        return None
    even = value_text(figures, float(np.mean(figures["values"])))
    verb = "gains" if game.payoff == "margin" else "wins"
    return f"Over all seats, best play {verb} {', and '.join(results)}. Equal skill gives {even}."


def _half_way(game: Game, figures: Tree) -> str | None:
    if figures["leader_loses"] is None:
        return None
    which = "the middle of an average game" if game.goal else f"of {game.rounds}"
    return (
        f"The leader at half-way goes on to lose {figures['leader_loses']:.2%} of the time. "
        f"Half-way is the end of round {figures['half_way']}{',' * bool(game.goal)} {which}; games "
        f"that are {'over or ' * bool(game.goal)}level by then are left out."
    )


def _seat_table(figures: Tree) -> Table:
    word = "wins" if figures["values_in"] == "chance" else "margin"
    columns = {word: [value_text(figures, value, 4) for value in figures["values"]]}
    if (starts := figures["fair_start"]) is not None:
        columns["fairest start"] = [f"{score:,}" for score in starts]
        columns[f"{word} from there"] = [value_text(figures, v, 4) for v in figures["fair_values"]]
    rows = enumerate(zip(*columns.values(), strict=True), 1)
    return Table(["seat", *columns], [[str(seat), *cells] for seat, cells in rows], "r")


def _evidence(game: Game, figures: Tree) -> Iterator[tuple[str, str]]:
    if figures["cutoffs"] and (game.turn.few_situations or len(figures["cutoffs"]) == 1):
        how = "the best of all" if figures["cutoffs_proved_best"] else "from a short search"
        yield "simple cutoffs", f"{cutoffs_text(game.turn, figures['cutoffs'])} ({how})"
    yield "exploitability", f"{figures['exploitability']:.3g} (what a player can gain on best play)"
    if figures["truncation"]:
        yield (
            "truncation",
            f"{figures['truncation']:.3g} (the chance that play outgrows the tables)",
        )
    if figures["check"] is not None:
        yield (
            "forward check",
            f"{figures['check']:.3g} (how far a second method's values differ)",
        )


def panels(run: Run) -> list[Panel]:
    """The lengths of a race, and the chances side by side."""
    game, figures = game_of(run), run.result
    found = [] if figures["lengths"] is None else [lengths_panel(figures["lengths"])]
    if figures["values_in"] != "chance":
        return found
    bars = {f"seat {seat}": (value, 0) for seat, value in enumerate(figures["values"], 1)}
    for key, label, colour in (
        ("skill", "best play against EXP", 1),
        ("skill_cutoffs", "best play against cutoffs", 1),
        ("leader_loses", "half-way leader loses", 2),
    ):
        if figures[key] is not None:
            bars[label] = figures[key], colour

    def draw(axes: Axes) -> None:
        chances, colours = zip(*bars.values(), strict=True)
        drawn = axes.barh(list(bars), chances, color=[f"C{colour}" for colour in colours])
        axes.bar_label(drawn, fmt="{:.1%}", padding=3)
        axes.set(xlabel="chance", xlim=(0, 1.15 * max(*chances, 0.1)))
        axes.xaxis.set_major_formatter(lambda chance, _: f"{100 * chance:g}%")
        axes.invert_yaxis()

    return [Panel("Chances", draw), *(found if game.goal else [])]


def csv_rows(run: Run) -> tuple[list[str], list[list[Any]]]:
    """The header, and one row of figures."""
    return figure_rows([run.result])


def figure_rows(results: list[Tree]) -> tuple[list[str], list[list[Any]]]:
    """The header and the figures of some games, with a column for each seat. None is blank."""
    seats = max(len(each["values"] or ()) for each in results)
    header = [f"{name}_{seat + 1}" for name in _BY_SEAT.values() for seat in range(seats)]
    rows = [
        [
            *(cell for key in _BY_SEAT for cell in [*(each[key] or ()), *[None] * seats][:seats]),
            *(each[key] for key in _PLAIN),
            " ".join(notes(each)),
        ]
        for each in results
    ]
    return [*header, *_PLAIN, "note"], rows
