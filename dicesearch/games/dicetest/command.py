"""The `dicetest` command."""

import re
from typing import Any

import click

from dicesearch.cli.options import COUNT, json_option
from dicesearch.cli.output import emit
from dicesearch.errors import InputError, quoted


@click.command()
@click.argument("file", required=False, type=click.Path())
@click.option(
    "--counts", metavar="N,N,...", help="In place of a file: how often each face came up."
)
@click.option("--columns", metavar="A,B", help="The columns to read, by header or by number.")
@click.option("--sides", type=int, metavar="N", help="Faces on a die (default: 6).")
@click.option(
    "--per-roll", type=int, default=2, show_default=True, metavar="N", help="Dice in each sum."
)
@click.option("--rolls", type=COUNT, metavar="N", help="Of the generator (default: 1,000,000).")
@click.option("--seed", type=int, help="Of the generator (default: 0).")
@json_option
def dicetest(file: str | None, counts: str | None, as_json: bool, **options: Any) -> None:
    """Test whether dice are fair.

    FILE lists the faces in the order thrown, one or several to a line. Without it, dicesearch
    tests its own generator.

    \b
    Examples:
      dicesearch dicetest rolls.csv
      dicesearch dicetest --counts 178,171,140,146,137,188
    """
    from dicesearch.games.dicetest import fairness as dicetest
    from dicesearch.games.dicetest.report import describe

    if counts is not None:
        if not re.fullmatch(r"[\s,]*(\d{1,16}\b[\s,]*)+", counts, re.ASCII):
            raise InputError(f"--counts takes whole numbers like 9,12,10, not {quoted(counts)}.")
        options["counts"] = [int(count) for count in re.findall(r"\d+", counts)]
    emit(as_json, dicetest.dicetest(file, **options), describe)
