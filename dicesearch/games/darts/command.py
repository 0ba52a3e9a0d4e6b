"""The darts command."""

from typing import Any

import click

from dicesearch.cli.options import choice, search_options
from dicesearch.cli.output import run_search


@click.command()
@click.option(
    "--sigma",
    type=float,
    metavar="MM",
    help="Your spread: half your darts land within 1.18 times this.",
)
@click.option(
    "--covariance",
    type=float,
    nargs=3,
    metavar="XX XY YY",
    help="Or an uneven spread, in square mm.",
)
@click.option(
    "--throws",
    type=click.Path(),
    metavar="FILE",
    help="Or estimate sigma from the scores of darts aimed at the bull.",
)
@click.option("--score", type=int, default=501, show_default=True, help="The score to finish from.")
@choice("--rule", "dart visit", "What a bust undoes: one dart, or the three-dart visit.")
@click.option(
    "--thrown", default="", metavar="T20,S5", help="Darts so far in a visit begun on --score."
)
@choice("--method", "auto value policy lp", "Value or policy iteration, or linear programming.")
@click.option("--grid", default=1, show_default=True, metavar="MM", help="Distance between aims.")
@click.option(
    "--reach",
    default=170,
    show_default=True,
    metavar="MM",
    help="The farthest aim from the centre; more allows aims outside the doubles.",
)
@search_options
def darts(as_json: bool, **options: Any) -> None:
    """Find where to aim at darts, for a thrower of your accuracy.

    Prints where to aim, how many darts or visits it takes to finish on a double, and a checkout
    card. The report command then draws the board with a heat map.

    \b
    Examples:
      dicesearch darts --sigma 15
      dicesearch darts --sigma 20 --score 40 --rule visit
    """
    from dicesearch.games.darts import checkout

    run_search(as_json, checkout.darts, **options)
