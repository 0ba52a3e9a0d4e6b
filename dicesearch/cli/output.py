"""Prints what commands have to say: results to stdout, and notices and progress to stderr."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from dicesearch.cli.options import VERBOSE
from dicesearch.report.blocks import Block, printable
from dicesearch.runner.progress import BAR, Progress, progress_text, watched

if TYPE_CHECKING:
    from dicesearch.runner.run import Run


def notice(message: str) -> None:
    """Print a line to stderr, with any control characters spelled out."""
    with suppress(OSError):  # a closed stderr is no reason to lose a search
        print(printable(message), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    """Prints the library's log messages as notices."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


def show_notices() -> None:
    """Print whatever the `dicesearch` logger gets, from the level INFO up, to stderr.

    Any long solve shows a progress bar there too.
    """
    BAR.set(_progress_bar)
    log = logging.getLogger("dicesearch")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)


def emit(as_json: bool, answer: Any, describe: Callable[[Any], Iterable[Block]]) -> None:
    """Print an answer (a run, a dataclass or a dict) as JSON, or as `describe` puts it."""
    if as_json:
        from dicesearch.runner.run import plain

        print(json.dumps(plain(answer), allow_nan=False), flush=True)
    else:
        from dicesearch.report.terminal import show

        context = click.get_current_context(silent=True)
        show(describe(answer), verbose=bool(context and context.meta.get(VERBOSE)))


def run_search(as_json: bool, search: Callable[..., Run], *arguments: Any, **options: Any) -> None:
    """Call a search with a progress bar, and print its run or the way to resume it."""
    from dicesearch.report import runs
    from dicesearch.runner.driver import Interrupted

    if options.get("scheduler"):
        _quieten_dask()
    try:
        with _progress_bar() as bar, watched(bar) as progress:
            run = search(*arguments, progress=progress, **options)
    except Interrupted as stop:
        if (gain := stop.run.result.get("exploitability")) is not None:
            notice(
                f"No reply gains more than {gain:.3g} on the saved strategy (its exploitability)."
            )
        notice(f"Stopped and saved. To go on: {runs.resume_command(stop.run)}")
        if as_json:
            emit(as_json, stop.run, runs.describe)
        raise click.exceptions.Exit(128 + stop.signal) from None
    emit(as_json, run, runs.describe)


def _quieten_dask() -> None:
    """We report a failure of the cluster once, briefly. Only the command line may decide that."""
    with suppress(ImportError):
        import_module("distributed")  # It sets its loggers' levels as it loads.
    for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bars

    from dicesearch.report.terminal import Terminal

    columns = (BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Bars(*columns, console=Terminal(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)

        def update(unit: str, done: int, total: int | None, gauges: dict[str, float]) -> None:
            text = progress_text(unit, done, gauges)
            bar.update(task, completed=done, total=total, description=text)

        yield update
