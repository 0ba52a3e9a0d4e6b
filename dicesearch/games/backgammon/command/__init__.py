"""The `backgammon` command and its subcommands."""

from typing import Any

import click

from dicesearch.cli.options import COUNT, json_option, search_options
from dicesearch.cli.output import emit, notice, run_search
from dicesearch.errors import InputError


@click.group()
def backgammon() -> None:
    """Play backgammon, and search its strategies by simulation.

    A PLAYER is balanced, aggressive, defensive, blocking, random (one of those for each game), or
    a run file of tune. A POSITION is a GNU Backgammon position ID, an XGID, opening or nackgammon.

    \b
    Example:
      dicesearch backgammon play
    """


@backgammon.command()
@click.argument("position")
@click.argument("roll")
@click.option("--rank", "player", metavar="PLAYER", help="Best first, as this player sees them.")
@json_option
def moves(position: str, roll: str, player: str | None, as_json: bool) -> None:
    """List the distinct legal plays of a roll.

    POSITION is a GNU Backgammon position ID, an XGID, opening or nackgammon.

    \b
    Example:
      dicesearch backgammon moves 4HPwATDgc/ABMA 65 --rank balanced
    """
    from dicesearch.games import backgammon
    from dicesearch.games.backgammon.report.plays import describe_moves

    plays = backgammon.moves(position, roll, player)
    answer = {
        "position": backgammon.Position.parse(position).id,
        "moves": [play.notation for play in plays],
        "positions": [play.position.id for play in plays],
        **({"behind": [play.behind for play in plays]} if player else {}),
    }
    emit(as_json, answer, lambda _: describe_moves(position, roll, plays, player))


@backgammon.command()
@click.argument("checkers", nargs=-1, required=True)
@json_option
def bearoff(checkers: tuple[str, ...], as_json: bool) -> None:
    """Give the exact number of rolls needed to bear off.

    CHECKERS is how many stand on each of points 1 to 6.

    \b
    Example:
      dicesearch backgammon bearoff 2,2,2,3,3,3
    """
    from dicesearch.games import backgammon
    from dicesearch.games.backgammon.report.plays import describe_bearoff

    emit(as_json, backgammon.bearoff(" ".join(checkers)), describe_bearoff)


@backgammon.command()
@click.option("--people", type=click.IntRange(0, 2), help="How many people play (default: 1).")
@click.option("--opponent", metavar="PLAYER", help="The computer player for O (default: balanced).")
@click.option("--player", metavar="PLAYER", help="With --people 0, the computer player for X.")
@click.option("--position", metavar="POSITION", help="Start here (default: opening).")
@click.option("--roll", metavar="ROLL", help="X starts, with this roll.")
@click.option("--seed", type=int, help="Seed of the dice (default: new dice every game).")
@click.option("--colours", "--colors", metavar="X,O", help="The checkers' colours, like white,red.")
@click.option("--continue", "saved", metavar="FILE", type=click.Path(), help="A saved game.")
@click.option(
    "--save-settings", is_flag=True, help="Keep --colours, --opponent and --position as defaults."
)
def play(saved: str | None, colours: str | None, save_settings: bool, **new: Any) -> None:
    """Play a game in the terminal.

    Type a move such as 24/18 13/11, all at once or die by die; or hint, undo, save FILE, help or
    quit. After a hint, a play's number makes that play.

    \b
    Example:
      dicesearch backgammon play --opponent aggressive
    """
    from dicesearch.games.backgammon import Game
    from dicesearch.games.backgammon.command.settings import Settings
    from dicesearch.games.backgammon.command.terminal_game import Table
    from dicesearch.games.backgammon.command.waiting import announcing_a_wait
    from dicesearch.games.backgammon.report.board import read_colours

    given = {name: value for name, value in new.items() if value is not None}
    people = given.get("people", 1)
    if saved and given:
        raise InputError(f"A saved game has its own players and dice; leave out --{min(given)}.")
    if "player" in given and people > 0:
        raise InputError("--player takes X's place; add --people 0, or use --opponent for O.")
    if "opponent" in given and people == 2:
        raise InputError("Two people need no --opponent; leave it out.")

    settings = Settings.load(colours=colours, opponent=new["opponent"], position=new["position"])
    palette = read_colours(settings.colours)
    x = given.get("player", "balanced") if people == 0 else None
    o = settings.opponent if people < 2 else None
    with announcing_a_wait("Setting up the board"):
        if saved:
            game = Game.load(saved)
        else:
            game = Game.new(x, o, position=settings.position, roll=new["roll"], seed=new["seed"])
    if save_settings:
        notice(f"Saved the settings in {settings.save()}")
    Table(game, palette, saved).play()


@backgammon.command()
@click.argument("players", metavar="[PLAYER]...", nargs=-1)
@click.option("--games", type=COUNT, metavar="N", help="For every two players (default: 2,000).")
@search_options
def match(players: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Play a round robin of computer players on paired dice.

    A PLAYER is balanced, aggressive, defensive, blocking, random or a run of `tune`; by default
    the first five play. An iteration is one deal: the same dice, played from both seats.

    \b
    Example:
      dicesearch backgammon match balanced aggressive --games 20000
    """
    from dicesearch.games import backgammon

    run_search(as_json, backgammon.match, *([players] if players else []), **options)


@backgammon.command()
@click.option(
    "--from",
    "start",
    default="balanced",
    metavar="PLAYER",
    show_default=True,
    help="The weights to start from.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="PLAYER",
    help="The player to target; repeat it for a field (default: the four styles).",
)
@click.option(
    "--test-games",
    type=COUNT,
    default=10_000,
    show_default=True,
    metavar="N",
    help="Games that measure the result, on other dice.",
)
@search_options
def tune(start: str, against: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Hill-climb a player's weights, against a field or one style.

    An iteration plays 2,048 games; without a budget there are 100. The run can then be named as a
    player.

    \b
    Example:
      dicesearch backgammon tune --from defensive --against aggressive --out mine.h5
    """
    from dicesearch.games import backgammon

    run_search(
        as_json, backgammon.tune, start, **options, **({"against": against} if against else {})
    )
