"""Puts backgammon plays, bear-offs and confidence intervals into words and tables."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from dicesearch.games.backgammon import Bearoff, Play, Position
from dicesearch.games.backgammon.rules import read_roll
from dicesearch.phrases import counted
from dicesearch.report.blocks import Block, Detail, Facts, Lead, Next, Table, shell_word

POINTS_RULE = (
    "The rules: a win is 1 point, a gammon 2 and a backgammon 3, with no doubling cube. The loser "
    "loses as many. Each sequence of rolls is played twice with the seats swapped, so that much of "
    "the luck cancels."
)
_SMALLEST_SHOWN = 5e-7
_SMALLEST_PERCENTAGE = 5e-5


def describe_moves(
    position: str, roll: str, plays: Sequence[Play], player: str | None
) -> list[Block]:
    """Return the best play, or how many there are, and then a table of them all."""
    high, low = read_roll(roll)
    if not plays:
        return [Lead(f"There is no legal play of {high}-{low}: the turn is passed.")]
    here, listed = shell_word(Position.parse(position).id), counted(len(plays), "legal play")
    table = hints_table(plays)
    rows = [[*row, play.position.id] for row, play in zip(table.rows, plays, strict=True)]
    table = Table([*table.header, "position after"], rows, table.align + "l")
    if player is None:
        command = f"dicesearch backgammon moves {here} {high}{low} --rank balanced"
        return [Lead(f"{high}-{low} has {listed}."), table, Next(command, "To rank them")]
    command = f"dicesearch backgammon play --position {here} --roll {high}{low}"
    return [
        Lead(f"Play {plays[0].notation}: of {listed} of {high}-{low}, {player} likes it best."),
        table,
        "Behind best is that player's estimate of what a play gives up: roughly in pips (a pip is "
        "one step of a checker), or in rolls once the sides have passed each other.",
        Next(command, "To play on from here"),
    ]


def hints_table(plays: Sequence[Play]) -> Table:
    """Return a numbered row for each play, with how far it is behind the best, if ranked."""
    rows = [[str(n), play.notation] for n, play in enumerate(plays, 1)]
    if plays[0].behind is None:
        return Table(["#", "play"], rows, "rl")
    for row, play in zip(rows, plays, strict=True):
        wins_outright = not plays[0].position.pips[1] and play.position.pips[1]
        row.append("no win yet" if wins_outright else f"{play.behind:.3f}")
    return Table(["#", "play", "behind best"], rows, "rlr")


def describe_bearoff(answer: Bearoff) -> list[Block]:
    """Return the mean of a bear-off, and the chance of each number of rolls."""
    if not (checkers := sum(answer.checkers)):
        return [Lead("There are no checkers to bear off, so it takes no rolls.")]
    pips = sum(point * count for point, count in enumerate(answer.checkers, 1))
    facts = [
        ("checkers on points 1 to 6", " ".join(map(str, answer.checkers))),
        ("pips", str(pips)),
        ("mean rolls", f"{answer.mean_rolls:.6f}"),
    ]
    within = list(accumulate(answer.distribution))
    likeliest = answer.distribution.index(max(answer.distribution))

    def table(form: str, smallest: float) -> Table:
        rows = [
            [str(rolls), format(exactly, form), format(within[rolls], form)]
            for rolls, exactly in enumerate(answer.distribution)
            if exactly >= smallest
        ]
        return Table(["rolls", "chance of exactly that", "that or fewer"], rows, "r")

    return [
        Lead(
            f"Bearing off {counted(checkers, 'checker')} takes {answer.mean_rolls:.2f} rolls on "
            f"average, and {within[likeliest]:.1%} of the time it is done within "
            f"{counted(likeliest, 'roll')}."
        ),
        table(".2%", _SMALLEST_PERCENTAGE),
        "These chances are exact, for best play with no opponent in the way.",
        Detail([Facts(facts), table(".6f", _SMALLEST_SHOWN)]),
        Next("dicesearch backgammon play", "To play a whole game"),
    ]


def interval(estimate: Mapping[str, Any]) -> str:
    """Return an estimate's confidence interval as text, such as `-0.012 to +0.034`."""
    if not estimate["low"] <= estimate["high"]:  # NaN, after a single deal
        return "unknown"
    return f"{estimate['low']:+.3f} to {estimate['high']:+.3f}"
