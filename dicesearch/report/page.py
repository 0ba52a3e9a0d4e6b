"""Writes a run as one self-contained HTML page, or as a picture."""

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dicesearch.errors import InputError
from dicesearch.report import runs
from dicesearch.report.blocks import (
    Block,
    Card,
    Detail,
    Facts,
    Heading,
    Lead,
    Next,
    Panel,
    Table,
    printable,
)
from dicesearch.report.games import rules_in_words
from dicesearch.report.pictures import picture
from dicesearch.runner import catalog, runfile
from dicesearch.runner.files import write_file
from dicesearch.runner.run import Run
from dicesearch.version import VERSION


def write_report(
    run: Run | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Path:
    """Write a .html, .png or .svg file; by default a page beside the run."""
    run = run if isinstance(run, Run) else runfile.load_run(run)
    path = Path(out) if out else run.path.with_suffix(".html")
    form = path.suffix.lower().removeprefix(".")
    if form not in ("html", "png", "svg"):
        raise InputError(f"{path} must end in .html, .png or .svg.")
    blocks, panels = [*runs.findings(run), Detail([runs.state(run)])], runs.panels(run)
    title = printable(blocks.pop(0).text) if isinstance(blocks[0], Heading) else run.kind  # type: ignore[union-attr]
    if form == "html":
        blocks = _with_rules(run, [_on_paper(block) for block in blocks])
        data = _rendered("page.jinja", blocks, panels, "svg", title).encode()
    elif panels:
        data = picture(panels, form, title)
    else:
        raise InputError(f"{run.path} has nothing to draw yet. {runs.resume_command(run)}")
    write_file(path, data, replace=force)
    return path


def _with_rules(run: Run, blocks: list[Block]) -> list[Block]:
    """Put a dice game's rules first, and a heading after them if what follows has none."""
    if not run.game:
        return blocks
    body = [block for block in blocks if not isinstance(block, Lead | Next | Detail)]
    heading = [Heading("The results")] * bool(body and not isinstance(body[0], Card | Heading))
    view = catalog.view(run.kind)
    rules = view.rules(run) if run.result and hasattr(view, "rules") else rules_in_words(run.game)
    return [Heading("The rules"), *rules, *heading, *blocks]


def _on_paper(block: Block) -> Block:
    return Card(block.printed()) if isinstance(block, Card) and block.printed else block


def fragment(blocks: Sequence[Block], panels: Sequence[Panel]) -> str:
    """Return blocks and pictures as HTML to stand inside another page, such as a notebook."""
    return _rendered("fragment.jinja", blocks, panels, "png")


def template(name: str) -> Any:
    """Return one of our templates. Whatever is filled into it stays text."""
    from jinja2 import Environment, PackageLoader

    loader = PackageLoader("dicesearch.report", "")
    pages = Environment(loader=loader, autoescape=True, trim_blocks=True, finalize=_legible)
    for kind in (Lead, Next, Detail, Card, Table, Facts):
        pages.tests[kind.__name__] = lambda block, kind=kind: isinstance(block, kind)
    return pages.get_template(name)


def _rendered(
    name: str, blocks: Sequence[Block], panels: Sequence[Panel], form: str, title: str = ""
) -> str:
    figures = [(panel, base64.b64encode(picture([panel], form)).decode()) for panel in panels]
    return template(name).render(
        title=title,
        in_order=[block for block in blocks if not isinstance(block, Next | Detail)],
        leads=[block for block in blocks if isinstance(block, Lead)],
        body=[block for block in blocks if not isinstance(block, Lead | Next | Detail)],
        next=[block for block in blocks if isinstance(block, Next)],
        details=[block for block in blocks if isinstance(block, Detail)],
        figures=figures,
        version=VERSION,
    )


def _legible(value: object) -> object:
    """Spell out whatever a page cannot hold, such as the bytes of a file name that is not UTF-8."""
    return printable(value) if type(value) is str else value
