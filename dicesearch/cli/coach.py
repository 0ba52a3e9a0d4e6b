"""The command that writes or serves the coach's page."""

from typing import Any

import click

from dicesearch.cli.game_flags import game_options
from dicesearch.cli.options import force_option, json_option
from dicesearch.cli.output import emit


@click.command()
@click.argument("run", metavar="[RUN.h5]", type=click.Path(), required=False)
@click.option(
    "-o",
    "--out",
    type=click.Path(),
    metavar="FILE",
    help="A .html file (default: the game's name).",
)
@click.option("--site", type=click.Path(), metavar="DIR", help="Write a folder for a static host.")
@click.option("--serve", is_flag=True, help="Serve the page to the local network, until Ctrl-C.")
@click.option("--host", metavar="ADDRESS", help="With --serve: this machine's address to use.")
@click.option("--port", type=int, help="With --serve: the port (default: 8642).")
@force_option
@json_option
@game_options
def coach(as_json: bool, **options: Any) -> None:
    """Make a page for your phone that coaches a real game.

    It keeps the score for two to twelve, shows every choice with its chance of winning, and can
    take any seats itself. The game is solved first, unless you give its run of `equilibrium`.

    To get it onto a phone, add --serve and scan the code; or put a --site on a static host, from
    where it installs and then works offline.

    \b
    Examples:
      dicesearch coach --game pig -o pig.html
      dicesearch coach --game pig --site pig-site
    """
    from dicesearch import limits
    from dicesearch.coaching import page

    if as_json:
        options["ready"] = lambda url: emit(True, {"url": url}, lambda _: [])
    path = page.coach(**options)
    size = limits.size_text(path.stat().st_size)
    how = (
        "Open it in a browser; it works offline. An iPhone runs no page from a file, so for a "
        "phone use --serve or --site."
    )
    if options["site"]:
        how = (
            "Put that folder on any static host with https, open it on the phone, and choose Add "
            "to Home Screen. From then on it works offline."
        )
    emit(as_json, {"file": str(path)}, lambda _: [f"Wrote {path} ({size}). {how}"])
