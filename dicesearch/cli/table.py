"""Commands for people at the table."""

import re
from typing import Any

import click

from dicesearch.cli.game_flags import game_options
from dicesearch.cli.options import json_option
from dicesearch.cli.output import emit
from dicesearch.errors import InputError

against_option = click.option(
    "--against", metavar="S", help="What the others play (default: best play, the equilibrium)."
)


def _scores(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int]:
    if text is not None and not re.fullmatch(r"\s*-?\d{1,9}((\s*[,;:]\s*|\s+)-?\d{1,9})*\s*", text):
        raise click.BadParameter("write whole numbers with commas between, as in 120,95.")
    if text and re.search(r"\d,0\d\d\b", text):
        raise click.BadParameter("write thousands with digits only, as in 3000,4050.")
    return [int(score) for score in re.findall(r"-?\d+", text or "")]


@click.command()
@click.option("--total", type=int, help="This turn's total so far; with --roll, before that throw.")
@click.option(
    "--roll", metavar="FACES", help="What was thrown, as in 1,1,5,2,3,4: list every choice."
)
@click.option(
    "--situation", metavar="S", help="Where the turn stands. In Farkle: the dice to throw."
)
@click.option("--point", type=int, help="This turn's opening roll, if it is the one that busts.")
@click.option("--round", type=int, default=1, help="The round, from 1.")
@click.option("--seat", type=int, help="Your place in the order of play, from 1.")
@click.option(
    "--scores",
    callback=_scores,
    metavar="A,B",
    help="Everybody's banked score in seat order; in a race without --seat, yours first.",
)
@click.option("--busts", callback=_scores, metavar="A,B", help="Each seat's busts in a row so far.")
@click.option("--memory", metavar="M", help="What a Python game remembered as this turn began.")
@click.option(
    "--offer", metavar="S:TOTAL", help="What may be taken over, as in 3:450 for three dice."
)
@against_option
@json_option
@game_options
def advise(as_json: bool, **options: Any) -> None:
    """Say what to keep, whether to roll, and the chances of each.

    \b
    Examples:
      dicesearch advise --point 6 --total 30
      dicesearch advise --game notone --round 10 --seat 1 --scores 250,280 --point 8 --total 41
      dicesearch advise --game pig --scores 40,75 --total 22
      dicesearch advise --game farkle --scores 3000,4200,0,2500,5100 --total 200 --roll 1,5,2,3
    """
    from dicesearch.report.advice import describe_advice
    from dicesearch.table import advice

    if all(options[each] is None for each in ("total", "roll", "offer")):
        raise InputError("Give --total, which is 0 before the turn's first throw; or give --roll.")
    options["total"] = options["total"] or 0
    options["players"] = click.get_current_context().params["rule_players"]
    emit(as_json, advice.advise(**options), describe_advice)


@click.command()
@against_option
@click.option(
    "--people", type=int, default=1, help="How many of the players are people (default: 1)."
)
@click.option("--seat", type=int, default=1, help="The first person's place in the order of play.")
@click.option("--hints", is_flag=True, help="Show the hint before every choice.")
@click.option("--seed", type=int, help="Seed of the dice (default: a new one, which is shown).")
@game_options
def play(**options: Any) -> None:
    """Play in the terminal, with hints and a review.

    It begins with the rules. At each prompt, type r to roll, s to stop, the faces to keep, h for a
    hint, help for the rules, or q to quit. A rival who plays unseen shows its rolls at the end.

    \b
    Examples:
      dicesearch play --game farkle
      dicesearch play --game notone
      dicesearch play --game pig --against 20 --seed 1
    """
    from dicesearch.cli.terminal_game import TerminalGame

    TerminalGame(**options).play()
