"""The scoring command."""

from typing import Any

import click

from dicesearch.cli.options import COUNT, choice, search_options
from dicesearch.cli.output import run_search


@click.command()
@click.option("--stones", type=COUNT, default=14, show_default=True, help="The size of the heap.")
@click.option("--take", type=COUNT, default=5, show_default=True, help="The most a move may take.")
@choice(
    "--player",
    "random finisher perfect",
    "Who moves first. A finisher plays at random, but takes the whole heap when allowed.",
)
@search_options
def scoring(as_json: bool, **options: Any) -> None:
    """Solve the game of taking stones from a heap.

    Whoever takes the last stone wins. Prints the winning move, and the first player's exact chance
    against perfect play.

    \b
    Example:
      dicesearch scoring --stones 21 --take 3 --player finisher
    """
    from dicesearch.games.scoring import heap as game

    run_search(as_json, game.scoring, **options)
