"""The games command."""

import click

from dicesearch.cli.options import json_option
from dicesearch.cli.output import emit
from dicesearch.errors import InputError
from dicesearch.report.blocks import printable


@click.command()
@click.argument("name", required=False)
@click.option("--file", "only_file", is_flag=True, help="Print only the game's file, to copy it.")
@json_option
def games(name: str | None, only_file: bool, as_json: bool) -> None:
    """List the built-in games, or explain one.

    NAME is a built-in game, or a TOML or Python file of your own, which is then checked.

    \b
    Examples:
      dicesearch games
      dicesearch games farkle
    """
    from dicesearch.report import games as report
    from dicesearch.rules.game_files import GameFile

    if name is None:
        if only_file:
            raise InputError("--file prints one game's file. Name the game.")
        listed = report.list_games()
        emit(as_json, {"games": listed}, lambda _: report.describe_games(listed))
    elif only_file and not as_json:
        _print_file(GameFile.named(name).text)
    else:
        found = report.explain_game(name)
        emit(as_json, found, report.describe_game)
        if not as_json:
            _print_file("\n" + found["text"])
            print()
            emit(False, found["name"], report.after_game)


def _print_file(text: str) -> None:
    """Line for line, since a file that was wrapped to the terminal could not be copied."""
    for line in text.removesuffix("\n").split("\n"):
        print("\t".join(map(printable, line.split("\t"))))
