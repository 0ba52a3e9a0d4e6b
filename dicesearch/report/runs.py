"""Reports on a run of any kind, by way of that kind's own report module."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from dicesearch import limits
from dicesearch.report.blocks import Block, Facts, Next, Panel, shell_word
from dicesearch.report.file_names import typed, unused
from dicesearch.runner import catalog
from dicesearch.runner.run import Run

UNFINISHED = ("budget", "interrupted", "running")
_MEANINGS = {
    "budget": "stopped by --iterations or --time",
    "stalled": "it could not reach the accuracy asked for",
}


def describe(run: Run) -> list[Block]:
    """Return the run's result as its kind describes it, its state, and what to try next."""
    blocks = findings(run)
    if not any(isinstance(block, Next) for block in blocks):
        blocks.append(reporting(run.path))
    return [*blocks, state(run)]


def findings(run: Run) -> list[Block]:
    """Return what the run has found. If it is not finished, the next command is to resume it."""
    blocks = catalog.view(run.kind).describe(run) if run.result else ["There is no result yet."]
    endless = run.status == "budget" and run.result and not catalog.algorithm(run.kind).ends
    if run.status not in UNFINISHED or endless:
        return list(blocks)
    others = [block for block in blocks if not isinstance(block, Next)]
    return [*others, Next(resume_command(run), "It is not finished. To go on")]


def state(run: Run) -> Facts:
    """Return the run's status, how much work it has done, and its file."""
    work = f"{catalog.algorithm(run.kind).unit}: {run.iterations:,}"
    time = limits.time_text(round(run.seconds, 2))
    meaning = f" ({_MEANINGS[run.status]})" if run.status in _MEANINGS else ""
    return Facts([("status", f"{run.status}{meaning}; {work}; {time}"), ("run", str(run.path))])


def panels(run: Run) -> list[Panel]:
    """Return the run's pictures, which are none until it has a result."""
    return list(catalog.view(run.kind).panels(run)) if run.result else []


def csv_rows(run: Run) -> tuple[Sequence[str], Iterable[Sequence[Any]]] | None:
    """Return the header and the rows of the run's own table, if its kind has one."""
    view = catalog.view(run.kind) if run.kind in catalog.KINDS else None
    return view.csv_rows(run) if run.result and view and hasattr(view, "csv_rows") else None


def reporting(run: Path) -> Next:
    """Return the suggestion to make a page of a run."""
    page = unused(run.with_suffix(".html"))
    elsewhere = f" -o {shell_word(typed(page))}" * (page != run.with_suffix(".html"))
    return Next(
        f"dicesearch report {shell_word(typed(run))}{elsewhere}", "For a page with pictures"
    )


def resume_command(run: Run) -> str:
    """Return the command that goes on with a run, with a larger budget if that is spent."""
    command = f"dicesearch resume {shell_word(run.path)}"
    if run.iterations == run.budget["iterations"]:
        length = catalog.algorithm(run.kind)(run.settings, run.seed).length(run.state)
        command += f" --iterations {max(length or 0, 2 * run.iterations)}"
    return command
