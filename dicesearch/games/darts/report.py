"""A darts run: the aim, a checkout table, and heat maps on the board."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dicesearch.games.darts import board
from dicesearch.games.darts.targets import Target, Targets
from dicesearch.report.blocks import (
    Block,
    Card,
    Detail,
    Facts,
    Heading,
    Lead,
    Next,
    Panel,
    Table,
    shell_word,
)
from dicesearch.runner.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HIGHEST_CHECKOUT = 170
_CARD_ROWS = 43  # four such columns reach the highest checkout
_RINGS = {"S": "single", "D": "double", "T": "treble"}
_KEY = "S is a single, D a double, T a treble."
_BUSTS = {
    "dart": "that dart scores nothing",
    "visit": "the visit of three darts ends, and the score goes back to where it began",
}
_RED = "#D50000"
_HALF_WITHIN = math.sqrt(2 * math.log(2))
"""Half of a Gaussian's darts land within this many standard deviations."""


def describe(run: Run) -> list[Block]:
    """Return where to aim and how long the leg will take, the rules, and a checkout card."""
    targets, unit = Targets(run), f"{run['rule']}s"
    route = targets.route()
    facts = [
        ("thrower", _thrower(run) + _spread(run)),
        ("exact aim", _aim(route[0])),
        ("if each dart hits", _names(route)),
        (
            "for points alone",
            f"{_aim(targets.for_points)}; {run['best_for_points']['points']:.2f} a dart",
        ),
    ]
    residual = "not yet known" if run["residual"] is None else f"{run['residual']:.1e}"
    evidence = [
        (f"expected {unit}", f"{run['expected']:.6f}"),
        ("solver's error", f"{residual} (the Bellman residual)"),
        ("aims tried", f"every {run['grid']} mm, up to {run['reach']} mm from the centre"),
    ]
    finding = (
        f"Aim at {_spoken(route[0].name)}. With the best aims, finishing from {run['score']} takes "
        f"{run['expected']:.2f} {unit} on average{', counting this one' * bool(run['thrown'])}."
    )
    if run.status != "converged":
        finding += " The search has not converged: better aims may remain."
    picture = shell_word(run.path.with_suffix(".png"))
    scores = range(2, min(run.settings["score"], _HIGHEST_CHECKOUT) + 1)
    routes = {score: targets.route(score) for score in scores}
    return [
        Heading(f"Darts from {_situation(run)}, {run['rule']} rule"),
        Lead(finding),
        "The rules: reach exactly 0, ending on a double or the bull. Any other dart that leaves "
        f"less than 2 is a bust: {_BUSTS[run['rule']]}.",
        _card(run, routes),
        Facts(facts),
        Detail([Facts(evidence)]),
        Next(f"dicesearch report {shell_word(run.path)} -o {picture}", "To draw the board"),
    ]


def panels(run: Run) -> list[Panel]:
    """Return a heat map of the aims on the board, and a plot of the darts needed by score."""
    unit, name = f"{run['rule']}s", _spoken(Targets(run).route()[0].name)
    return [
        Panel(
            f"From {_situation(run)}: aim at {name}",
            partial(_heat, run),
            f"Brighter is better: the colour is the {unit} that it takes to finish, on average, if "
            "the next dart is aimed there and the later ones are aimed best.",
        ),
        Panel(f"The {unit} needed from each score", partial(_by_score, run)),
    ]


def _situation(run: Run) -> str:
    thrown = " ".join(run["thrown"])
    return f"{run['score']}" + f" ({run.settings['score']} less {thrown})" * bool(thrown)


def _thrower(run: Run) -> str:
    if estimate := run["estimate"]:
        return "sigma {sigma:g} mm from {throws:,} throws (95%: {low:g} to {high:g})".format(
            **estimate
        )
    if run["sigma"]:
        return f"sigma {run['sigma']:g} mm"
    (xx, xy), (_, yy) = run["covariance"]
    return (
        f"sigma {xx**0.5:.3g} mm across, {yy**0.5:.3g} up, correlation {xy / (xx * yy) ** 0.5:.2f}"
    )


def _spread(run: Run) -> str:
    if not run["sigma"]:
        return ""
    return f"; half the darts land within {_HALF_WITHIN * run['sigma']:.0f} mm"


def _spoken(name: str) -> str:
    if name[0] in _RINGS:
        return f"{_RINGS[name[0]]} {name[1:]}"
    return "the bull" if name == "bull" else "the 25 ring"


def _names(route: list[Target]) -> str:
    return " ".join(target.name for target in route)


def _aim(target: Target) -> str:
    sides = ((target.x, "right", "left"), (target.y, "up", "down"))
    moves = [f"{abs(mm)} mm {ahead if mm > 0 else back}" for mm, ahead, back in sides if mm]
    landing = board.region_at(target.x, target.y)
    beside = "outside " if landing == board.MISS else "just off "
    bed = beside * (board.REGIONS[landing] != target.name) + target.name
    return f"{bed}, " + (" and ".join(moves) + " from the centre" if moves else "dead centre")


def _card(run: Run, routes: dict[int, list[Target]]) -> Card:
    """Return the checkout card, which a page lays out to suit a sheet of paper."""
    heading = Heading(f"A card to print: {_thrower(run)}")
    if run["rule"] == "dart":
        return Card(_aims(routes, 10), lambda: [heading, *_aims(routes, 5)])
    return Card(_visits(run, routes), lambda: [heading, *_routes(routes)])


def _aims(routes: dict[int, list[Target]], width: int) -> list[Block]:
    names = {score: route[0].name for score, route in routes.items()}
    rows = [
        [str(first), *(names.get(first + more, "") for more in range(width))]
        for first in range(0, max(names) + 1, width)
    ]
    return [
        f"Where to aim from each score (row plus column). {_KEY}",
        Table(["score", *(f"+{more}" for more in range(width))], rows, "r"),
    ]


def _routes(routes: dict[int, list[Target]]) -> list[Block]:
    cells = [[str(score), _names(route)] for score, route in routes.items()]
    pieces = (cells[first : first + _CARD_ROWS] for first in range(0, len(cells), _CARD_ROWS))
    tables = [Table(["score", "aims"], piece, "rl", is_grid=True) for piece in pieces]
    return [f"A visit's aims if each dart hits. {_KEY}", *tables]


def _visits(run: Run, routes: dict[int, list[Target]]) -> list[Block]:
    expected = {row["score"]: row["expected"] for row in run["checkouts"]}
    cells = [[str(s), _names(route), f"{expected[s]:.2f}"] for s, route in routes.items()]
    columns = min(3, len(cells))
    height = -(-len(cells) // columns)
    cells += [["", "", ""]] * (height * columns - len(cells))
    rows = [[cell for group in cells[row::height] for cell in group] for row in range(height)]
    return [
        f"A visit's aims if each dart hits, and the visits needed on average. {_KEY}",
        Table(["score", "aims", "visits"] * columns, rows, "rlr" * columns),
    ]


def _heat(run: Run, axes: Axes) -> None:
    from matplotlib.patches import Circle

    image, unit = run.detail["expected_by_aim"], f"{run['rule']}s"
    edge = len(image) * run["grid"] / 2
    shown = axes.imshow(image.T, "cividis_r", origin="lower", extent=(-edge, edge, -edge, edge))
    scale = axes.inset_axes((1.03, 0.05, 0.04, 0.9))
    axes.figure.colorbar(shown, cax=scale, label=f"{unit} to finish", format="{x:g}")
    for radius in board.RADII[1:]:
        axes.add_patch(Circle((0, 0), radius, fill=False, color="white", lw=0.5))
    spoke, rim = np.array([board.RADII[2], board.RADII[-1]]), edge + 14
    for place, number in enumerate(board.CLOCKWISE):
        middle, wire = place * board.SECTOR, (place + 0.5) * board.SECTOR
        axes.plot(spoke * math.sin(wire), spoke * math.cos(wire), color="white", lw=0.5)
        x, y = rim * math.sin(middle), rim * math.cos(middle)
        axes.text(x, y, str(number), ha="center", va="center")
    turns = np.linspace(0, math.tau, 100)
    root = np.linalg.cholesky(run["covariance"]) * _HALF_WITHIN
    x, y = root @ [np.cos(turns), np.sin(turns)] + np.array(run["aim"])[:, None]
    # The dot is no wider than a treble, so that it shows which bed holds the aim.
    axes.plot(*run["aim"], "o", color=_RED, ms=4, label="aim")
    axes.plot(x, y, color=_RED, lw=1, label="half the darts land inside")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, borderaxespad=0)
    axes.set(xlim=(-rim - 12, rim + 12), ylim=(-rim - 12, rim + 12))
    axes.set_axis_off()


def _by_score(run: Run, axes: Axes) -> None:
    scores, expected = np.array([(row["score"], row["expected"]) for row in run["checkouts"]]).T
    for parity, name in enumerate(("even scores", "odd scores")):
        axes.plot(scores[parity::2], expected[parity::2], ".", ms=4, label=name)
    axes.locator_params("x", integer=True)
    axes.set(xlabel="score", ylabel=f"{run['rule']}s to finish, on average")
    axes.legend()
