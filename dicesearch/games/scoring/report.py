"""A run of Scoring: the winning move, and the first player's chance."""

from decimal import Context, Decimal
from functools import partial
from typing import TYPE_CHECKING

from dicesearch.report.blocks import Block, Card, Detail, Facts, Heading, Lead, Next, Panel, Table
from dicesearch.runner.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEAPS_DRAWN = 60
_DIGITS_SHOWN = 40
_PLAYERS = {
    "random": "moves at random",
    "finisher": "moves at random, but takes the whole heap when allowed,",
    "perfect": "plays perfectly",
}


def describe(run: Run) -> list[Block]:
    """Return the winning move and the first player's chance, the rules, and a card of moves."""
    stones, take, move = run["stones"], run["take"], run["best_move"]
    if move:
        finding = (
            f"Take {move:,}, leaving {stones - move:,}, and you can force a win. A first player "
            f"who {_PLAYERS[run['player']]} beats a perfect opponent "
            f"{_how_often(run['exact_win'])}."
        )
    else:
        finding = f"From {stones:,}, every move loses against a perfect opponent."
    evidence = [
        ("exact chance", _exactly(run["exact_win"])),
        ("solver's error", f"{run['residual']:.1e} (the Bellman residual)"),
    ]
    other = "finisher" if run["player"] == "random" else "random"
    if move:
        command = f"dicesearch scoring --stones {stones} --take {take} --player {other}"
        then = Next(command, "To try another kind of first player")
    else:
        command = f"dicesearch scoring --stones {stones - 1} --take {take}"
        then = Next(command, "To see how one stone fewer changes that")
    return [
        Heading(f"Scoring: a heap of {stones:,}, take 1 to {take:,}"),
        Lead(finding),
        f"The rules: two players in turn take 1 to {take:,} stones. Whoever takes the last wins.",
        Card(_card(run, 10), lambda: [Heading("A card to print"), *_card(run, 5)]),
        "The solver's answer for every heap up to this one agrees with a formula.",
        Detail([Facts(evidence)]),
        then,
    ]


def panels(run: Run) -> list[Panel]:
    """Return bar charts of the winning move and of the chance, by the size of the heap."""
    scale = "" if run["player"] == "perfect" else " The scale is logarithmic."
    return [
        Panel("The winning move", partial(_moves, run), "Where there is no bar, every move loses."),
        Panel(
            f"The {run['player']} player's chance against perfect play",
            partial(_wins, run),
            f"That player moves first.{scale}",
        ),
    ]


def _card(run: Run, width: int) -> list[Block]:
    """Return the winning moves, `width` heaps to a row."""
    moves = ["", *(str(move or "-") for move in run.detail["winning_moves"][:_HEAPS_DRAWN])]
    rows = [
        [str(first), *(moves + [""] * width)[first : first + width]]
        for first in range(0, len(moves), width)
    ]
    return [
        f"Always leave a multiple of {run['take'] + 1:,}. Here is what to take from each heap (row "
        "plus column); a dash means that every move loses.",
        Table(["heap", *(f"+{more}" for more in range(width))], rows, "r"),
    ]


def _rounded(exact: str, digits: int) -> Decimal:
    """Decimals hold chances that are far below the smallest float."""
    numerator, denominator = map(Decimal, exact.split("/"))
    return Context(prec=digits).divide(numerator, denominator)


def _how_often(exact: str) -> str:
    if exact == "1/1":
        return "every time"
    percentage = (100 * _rounded(exact, 3)).normalize()
    if percentage < Decimal("0.0001"):
        return f"almost never: the chance is {_rounded(exact, 3):g}"
    return f"{percentage:f}% of the time ({exact.replace('/', ' in ')})"


def _exactly(exact: str) -> str:
    if len(exact) > _DIGITS_SHOWN:
        return f"{_rounded(exact, 6):g} (--json gives the exact fraction)"
    return f"{exact} ({_rounded(exact, 6):g})"


def _moves(run: Run, axes: Axes) -> None:
    moves = [move or 0 for move in run.detail["winning_moves"][:_HEAPS_DRAWN]]
    _bars(axes, moves, "stones to take")
    axes.locator_params("y", integer=True)


def _wins(run: Run, axes: Axes) -> None:
    _bars(axes, [100 * win for win in run.detail["wins"][:_HEAPS_DRAWN]], "chance of winning, %")
    if run["player"] != "perfect":
        axes.set_yscale("log")


def _bars(axes: Axes, heights: list[float], label: str) -> None:
    axes.bar(range(1, len(heights) + 1), heights)
    axes.locator_params("x", integer=True)
    axes.set(xlabel="stones in the heap", ylabel=label)
