"""The card, the sentence and the picture name the same bed."""

import math

import pytest
from matplotlib.figure import Figure

from dicesearch.games.darts import board, report
from dicesearch.games.darts.checkout import darts
from dicesearch.games.darts.targets import Targets, slack_of, target
from tests.commands import text


@pytest.mark.parametrize(
    ("x", "y", "score", "name"),
    [
        (-37, -101, 501, "T19"),  # half a millimetre beyond the treble's outer wire
        (0, 97, 501, "T20"),
        (0, 113, 501, "S20"),
        (0, 160, 40, "D20"),
        (0, 180, 40, "D20"),
        (0, 109, 52, "S20"),  # the treble would bust
        (0, 160, 41, "S20"),  # and so would the double
        (0, 8, 75, "25"),
        (0, 18, 75, "25"),
        (0, 3, 50, "bull"),
    ],
)
def test_an_aim_is_named_for_the_narrow_bed_beside_it(x, y, score, name):
    assert target(x, y, 5, score).name == name


def test_an_accurate_thrower_means_the_bed_that_holds_the_aim():
    assert target(0, 109, slack_of([[4, 0], [0, 4]])).name == "S20"


def test_no_single_on_the_card_is_aimed_at_a_treble():
    run = darts(20, score=118, grid=2)
    assert (run["aim"], run["region"]) == ([-2, 110], "S20")
    assert "Aim at treble 20." in (printed := text(f"resume {run.path}"))
    assert "just off T20, 2 mm left and 110 mm up" in printed
    assert report.panels(run)[0].title.endswith("treble 20")
    targets = Targets(run)
    for score in range(62, 119):
        first, *rest = targets.route(score)
        assert first.name[0] != "S" or not 95 <= math.hypot(first.x, first.y) <= 111
        if rest:
            left = score - board.POINTS[board.region_named(first.name)]
            assert rest[0] == targets.route(left)[0]


@pytest.mark.parametrize("size", [(7, 4.6), (4.5, 4.6)])
def test_the_legend_is_inside_the_picture(size):
    figure = Figure(figsize=size, layout="constrained")
    report.panels(darts(20, score=4, grid=5))[0].draw(axes := figure.add_subplot())
    figure.draw_without_rendering()
    assert all(figure.bbox.contains(*at) for at in axes.get_legend().get_window_extent().corners())
