"""Commands that look at given strategies."""

from typing import Any

import click

from dicesearch.cli.game_flags import game_options
from dicesearch.cli.options import COUNT, jobs_option, json_option, seed_option, together
from dicesearch.cli.output import emit

exact_option = click.option("--exact", is_flag=True, help="Also work in exact fractions.")
pair = together(click.argument("first", metavar="A"), click.argument("second", metavar="B"))


@click.command()
@json_option
@game_options
def strategies(as_json: bool, game: Any) -> None:
    """List the named strategies.

    \b
    Example:
      dicesearch strategies
    """
    from dicesearch.evaluate.profiles import named_strategies
    from dicesearch.report.profiles import describe_named
    from dicesearch.report.suggestions import suggest

    found = named_strategies(game)
    then = suggest("To see how one of them plays and scores", "show", "EXP", game=game)
    emit(as_json, {"strategies": found}, lambda _: [*describe_named(found), then])


@click.command()
@click.argument("spec", metavar="S", nargs=-1, required=True)
@exact_option
@json_option
@game_options
def show(spec: tuple[str, ...], exact: bool, as_json: bool, game: Any) -> None:
    """Show how a strategy plays and scores, and how well it can be beaten.

    S is a name, cutoffs, rolls:N, a mixture, a run file, a table or a Python entry.

    \b
    Examples:
      dicesearch show EXP
      dicesearch show 85,75,65,55,45,28,38,48,58,68,78
      dicesearch show '0.3*EXP+0.7*WARRIOR'
    """
    from dicesearch.evaluate import profiles
    from dicesearch.reading.parsing import game_for, strategy
    from dicesearch.report.profiles import describe_profile
    from dicesearch.report.suggestions import solving, suggest
    from dicesearch.solvers.game_solver import GameSolver

    text = " ".join(spec)  # cutoffs may come with spaces and no quotes
    player = strategy(text, played := game_for(game, text))
    if played.rivals:
        fits = not played.seats_matter or GameSolver(played, None, player).is_within_limits
        then = [suggest("To find the best reply to it", "target", text, game=game)] * fits
    else:
        then = solving(played, "To find the fewest turns")
    found = profiles.show(player, played, exact=exact)
    emit(as_json, found, lambda _: [*describe_profile(found, player), *then])


@click.command()
@pair
@exact_option
@json_option
@game_options
def compare(as_json: bool, **options: Any) -> None:
    """Give the exact chances of A against B.

    With more than two players, B sits in every other seat.

    \b
    Example:
      dicesearch compare EXP STOP
    """
    from dicesearch.evaluate import profiles
    from dicesearch.report.meetings import describe_comparison
    from dicesearch.report.suggestions import suggest

    names = options["first"], options["second"]
    then = suggest("To check it by playing games", "simulate", *names, game=options["game"])
    emit(as_json, profiles.compare(**options), lambda found: [*describe_comparison(found), then])


@click.command()
@pair
@click.option(
    "--games",
    type=COUNT,
    metavar="N",
    help="How many (default: a million; 200,000 in a race with moves to choose; 20,000 if a "
    "strategy looks at the scores).",
)
@seed_option
@jobs_option
@json_option
@game_options
def simulate(as_json: bool, **options: Any) -> None:
    """Really play A against B, beside the exact chances.

    \b
    Example:
      dicesearch simulate EXP STOP --games 1e7
    """
    from dicesearch.report.meetings import describe_simulation
    from dicesearch.report.suggestions import suggest
    from dicesearch.table import simulation

    found, names = simulation.simulate(**options), (options["first"], options["second"])
    if found.exact is None:
        more = "--games", str(4 * found.games)
        then = suggest("To halve the interval", "simulate", *names, *more, game=options["game"])
    else:
        then = suggest(
            "For the exact wins, ties and losses", "compare", *names, game=options["game"]
        )
    emit(as_json, found, lambda _: [*describe_simulation(found), then])
