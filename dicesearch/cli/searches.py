"""Commands that search, and save a run."""

from typing import Any

import click

from dicesearch.cli.game_flags import game_options
from dicesearch.cli.options import COUNT, choice, run_options, search_options
from dicesearch.cli.output import run_search


@click.command()
@choice("--method", "auto fictitious double-oracle lp", "auto picks the best for the game.")
@choice("--space", "any cutoffs pure", "Any stopping rule, mixed cutoffs, or one cutoff vector.")
@click.option("--tol", type=float, help="Stop once no reply gains more than this.")
@click.option("--safest", is_flag=True, help="With --ties lose: the best guaranteed chance to win.")
@choice("--averaging", "accelerated classic", "How fictitious play weighs its replies.")
@search_options
@game_options
def equilibrium(as_json: bool, **options: Any) -> None:
    """Find the unbeatable strategy, and certify it.

    \b
    Examples:
      dicesearch equilibrium
      dicesearch equilibrium --method fictitious --tol 1e-5 --out runs/long.h5
      dicesearch equilibrium --game pig
    """
    from dicesearch.equilibria import methods as search

    run_search(as_json, search.equilibrium, **options)


@click.command()
@click.option(
    "--from", "start", required=True, metavar="S", help="The cutoffs, or the entry, to start from."
)
@click.option(
    "--tune", metavar="A,B", help="Which of an entry's numbers to climb on (default: all)."
)
@click.option(
    "--objective",
    type=click.Choice(["previous", "against", "mean", "exploitability"], case_sensitive=False),
    help="What each step improves: the result against the previous step (the default) or against "
    "--against; the mean score; or the exploitability, which is what the best reply gains. The "
    "last finds a strong strategy.",
)
@click.option("--against", metavar="S", help="The opponent to beat.")
@click.option(
    "--restarts", type=COUNT, default=0, metavar="K", help="Add K climbs from random starts."
)
@click.option(
    "--kicks",
    type=COUNT,
    metavar="K",
    help="Random jumps off a local optimum, for each climb (default: 300 with --restarts and the "
    "exploitability objective in one hidden round, else 0).",
)
@choice("--tweaks", "both up", "Move each number up and down, or only up.")
@search_options
@game_options
def hillclimb(as_json: bool, **options: Any) -> None:
    """Improve a strategy's numbers, one tweak at a time.

    The numbers are cutoffs, which are the totals on which to stop rolling. Or they are those
    parameters of a Python entry that have whole numbers for defaults.

    \b
    Examples:
      dicesearch hillclimb --from EXP
      dicesearch hillclimb --from EXP --objective exploitability --restarts 3
    """
    from dicesearch.search.hillclimb import restarts as search

    run_search(as_json, search.hillclimb, **options)


@click.command()
@click.argument("opponent", metavar="S")
@search_options
@game_options
def target(as_json: bool, **options: Any) -> None:
    """Find the best reply to a strategy.

    Shows adding 1 to every cutoff, the best cutoff vector and the best rule of any kind.

    \b
    Example:
      dicesearch target META_PROBABILITY_2
    """
    from dicesearch.search import target as search

    run_search(as_json, search.target, **options)


@click.command()
@click.argument("entrants", metavar="[S]...", nargs=-1)
@click.option("--file", type=click.Path(), metavar="F", help="A table of named cutoff vectors.")
@click.option("--random", type=COUNT, default=0, metavar="N", help="Add N random cutoff vectors.")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=VALUES",
    help="Enter an entry once for each value of one "
    "of its numbers, as in hold=18..24:2. May be repeated.",
)
@click.option("--matrix", is_flag=True, help="Store every pair's value in the run file.")
@choice(
    "--rank", "value wins equilibrium", "Order by mean result, pairings won, or the equilibrium."
)
@click.option(
    "--simulate", type=COUNT, metavar="N", help="Play N games a pair, where exact is too much."
)
@search_options
@game_options
def tournament(as_json: bool, **options: Any) -> None:
    """Hold a round robin.

    An entrant is any strategy, or a folder of entries, which may have a folder for each student.
    With none, the named strategies play. Python entries are code, and run with your rights.

    \b
    Examples:
      dicesearch tournament EXP STOP XXV rolls:9
      dicesearch tournament WARRIOR --random 1000
    """
    from dicesearch.search.tournament import round_robin as search

    run_search(as_json, search.tournament, **options)


@click.command()
@click.option("--numbers", type=COUNT, metavar="N", help="The most that it may have (default: 30).")
@click.option(
    "-o",
    "--out",
    "files",
    multiple=True,
    type=click.Path(),
    metavar="FILE",
    help="A .pdf or .html file for the sheet, or .py for an entry. Give it again with a .h5 file "
    "to name the run.",
)
@run_options
@game_options
def card(as_json: bool, files: tuple[str, ...], **options: Any) -> None:
    """Find a rule that a person can follow, and print it.

    The card says when to bank and what to keep, in a race or with visible rounds. Its chance of
    winning is measured for just what it says.

    \b
    Example:
      dicesearch card --game pig --numbers 3 -o pig.pdf
    """
    from dicesearch.report import card_files

    runs = [file for file in files if file.lower().endswith(".h5")]
    sheets = [file for file in files if file not in runs]
    if len(runs) > 1 or len(sheets) > 1:
        raise click.UsageError(
            "Name one file for the card, and one for the run. `export` writes more."
        )
    file, out = (next(iter(each), None) for each in (sheets, runs))
    run_search(as_json, card_files.card, file=file, out=out, **options)
