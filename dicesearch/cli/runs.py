"""Commands on run files."""

from typing import Any

import click

from dicesearch.cli.options import force_option, json_option, resume_options
from dicesearch.cli.output import emit, run_search

run_argument = click.argument("run", metavar="RUN.h5", type=click.Path())
entry_option = click.option(
    "--from", "entry", metavar="ENTRY.py", help="Where the entry of a climb is, if it has moved."
)


@click.command()
@run_argument
@entry_option
@click.option("--tol", type=float, help="A new tolerance, to take a converged run further.")
@resume_options
def resume(run: str, as_json: bool, **options: Any) -> None:
    """Go on with a stopped run, or extend a finished one.

    The result is the same as if the run had never stopped. --iterations is the run's new total;
    --time counts from now.

    \b
    Example:
      dicesearch resume runs/long.h5 --tol 1e-6
    """
    from dicesearch.runner import driver

    run_search(as_json, driver.resume, run, **options)


@click.command()
@click.argument("folder", default="runs", type=click.Path())
@json_option
def runs(folder: str, as_json: bool) -> None:
    """List the runs in a folder, and their state.

    \b
    Example:
      dicesearch runs
    """
    from dicesearch.report.listing import describe, list_runs

    emit(as_json, {"runs": list_runs(folder)}, lambda answer: describe(answer["runs"]))


@click.command()
@run_argument
@click.option("-o", "--out", type=click.Path(), metavar="FILE", help="A .html, .png or .svg file.")
@force_option
@json_option
def report(run: str, out: str | None, force: bool, as_json: bool) -> None:
    """Write a run as a web page or a picture.

    \b
    Example:
      dicesearch report runs/long.h5 -o long.html
    """
    from dicesearch.report import page

    path = page.write_report(run, out, force=force)
    emit(as_json, {"file": str(path)}, lambda _: [f"Wrote {path}"])


@click.command()
@run_argument
@click.option(
    "-o",
    "--out",
    required=True,
    type=click.Path(),
    metavar="FILE",
    help="A .csv, .json or .nfg file; .py for a card or a tuned entry; .pdf or .html for a card.",
)
@entry_option
@click.option("--excel", is_flag=True, help="Mark a CSV as UTF-8, so that Excel shows accents.")
@click.option("--history", is_flag=True, help="Write the path of the search as the CSV.")
@force_option
@json_option
def export(run: str, out: str, as_json: bool, **options: Any) -> None:
    """Write a run's strategy or standings for other programs.

    The CSV of a race of two has a row for each pair of scores, with the total to stop from. It
    reads back as a strategy.

    \b
    Example:
      dicesearch export runs/long.h5 -o policy.csv
    """
    from dicesearch.report import exports

    path = exports.export(run, out, **options)
    emit(as_json, {"file": str(path)}, lambda _: [f"Wrote {path}"])
