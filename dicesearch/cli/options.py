"""Flags that several commands share."""

import re
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    """Return one decorator that applies several, so that commands can share a set of flags."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def choice(flag: str, words: str, text: str) -> Decorator:
    """Return a flag that takes one of the space-separated `words`, the first by default."""
    choices = words.split()
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(flag, type=kind, default=choices[0], show_default=True, help=text)


class _Count(click.ParamType):
    """A whole number, also as 1e8 or 1,000,000."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if re.fullmatch(r"-?\d{1,30}|\d{1,3}([,_]\d{3}){1,9}", text):
            return int(re.sub("[,_]", "", text))
        if re.fullmatch(r"\d{1,9}(\.\d+)?[eE]\d{1,2}", text) and float(text).is_integer():
            return int(float(text))
        raise click.BadParameter(f"{text!r} is not a whole number.", ctx, param)


COUNT = _Count()

VERBOSE = "dicesearch.verbose"
"""The key in click's `Context.meta` under which `--verbose` is kept, for `output.emit`."""


def _keep_verbose(context: click.Context, flag: click.Parameter, given: bool) -> None:
    context.meta[VERBOSE] = given


json_option = together(
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option(
        "--verbose",
        is_flag=True,
        expose_value=False,
        callback=_keep_verbose,
        help="Also print the evidence, with all the digits.",
    ),
)
force_option = click.option("--force", is_flag=True, help="Overwrite the file if it exists.")
seed_option = click.option("--seed", type=int, default=0, help="Seed of every random choice.")
jobs_option = click.option("--jobs", type=int, metavar="N", help="Cores to use (default: all).")

resume_options = together(
    click.option("--iterations", type=COUNT, metavar="N", help="Stop after N iterations in all."),
    click.option("--time", type=float, metavar="SECONDS", help="Stop after this long."),
    click.option(
        "--checkpoint-every", type=float, metavar="SECONDS", help="Save this often (default: 10)."
    ),
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS", help="Run tasks on this Dask scheduler."),
    json_option,
)
run_options = together(force_option, seed_option, resume_options)
search_options = together(
    click.option(
        "--out",
        type=click.Path(),
        metavar="FILE.h5",
        help="The run file (default: a new one under runs/).",
    ),
    run_options,
)
