"""The command for a game's designer."""

from typing import Any

import click

from dicesearch.cli.game_flags import game_options
from dicesearch.cli.options import search_options
from dicesearch.cli.output import run_search


@click.command()
@click.option(
    "--vary",
    metavar="RULE=VALUES",
    multiple=True,
    help="Sweep a rule or a scoring key, as in goal=50..150:10, dice=d6,d8 or 111=300,1000. "
    "Give it twice for every combination of two.",
)
@search_options
@game_options
def balance(as_json: bool, **options: Any) -> None:
    """Find how fair, how long and how skilful a game is.

    Gives each seat's chance, the length of a game, the fairest starting scores, what best play
    gains on simple play, and how often the leader at half-way loses.

    \b
    Examples:
      dicesearch balance --game pig
      dicesearch balance --game pig --vary goal=20..40:10
    """
    from dicesearch.search.balance import sweep as search

    run_search(as_json, search.balance, **options)
