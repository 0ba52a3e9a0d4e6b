"""Prints the blocks of a report in the terminal."""

import errno
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from dicesearch.report.blocks import (
    Block,
    Card,
    Detail,
    Facts,
    Heading,
    Lead,
    Next,
    Table,
    printable,
)

_Printed = str | Heading | Lead | Facts | Table | Next


class Terminal(Console):
    """A console that reads no markup, and does not wrap what goes to a file or a pipe."""

    def __init__(self, *, stderr: bool = False) -> None:
        attached = (sys.stderr if stderr else sys.stdout).isatty()
        width = None if attached else 200
        # An old Windows console would show the colour codes in what `show` captures.
        plain = not stderr and Console().legacy_windows
        super().__init__(
            stderr=stderr,
            markup=False,
            emoji=False,
            highlight=False,
            width=width,
            color_system=None if plain else "auto",
        )

    def on_broken_pipe(self) -> None:
        """Raise the error for the command line to handle, where Rich would exit by itself."""
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")


def show(blocks: Iterable[Block], *, verbose: bool = False) -> None:
    """Print blocks to stdout, with a blank line between them. Only `verbose` shows a `Detail`."""
    terminal = Terminal()
    flat = _flat(blocks, terminal.width, verbose)
    for number, block in enumerate(sorted(flat, key=lambda block: isinstance(block, Next))):
        if number:
            terminal.print()
        with terminal.capture() as captured:
            _print(terminal, block)
        sys.stdout.writelines(line.rstrip() + "\n" for line in captured.get().splitlines())
    sys.stdout.flush()


def _flat(blocks: Iterable[Block], width: int, verbose: bool) -> Iterable[_Printed]:
    for block in blocks:
        if isinstance(block, Card | Detail):
            if verbose or isinstance(block, Card):
                yield from _flat(block.blocks, width, verbose)
        elif isinstance(block, Table):
            yield from [block.title] * bool(block.title)
            yield from _pieces(block, width)
        else:
            yield block


def _pieces(table: Table, width: int) -> Iterable[Table]:
    """Numbers must not fold, so those that do not fit go below, with the first columns again."""
    sizes = [2 + max(map(len, column)) for column in zip(table.header, *table.rows, strict=False)]
    fixed, start = len(table.align), len(table.align)
    room = max(width + 2 - sum(sizes[:fixed]), width // 2)
    for stop in range(fixed + 1, len(sizes) + 1):
        if stop == len(sizes) or sum(sizes[start : stop + 1]) > room:
            header, *rows = (
                [*row[:fixed], *row[start:stop]] for row in (table.header, *table.rows)
            )
            yield Table(header, rows, table.align)
            start = stop
    if fixed >= len(sizes):
        yield table


def _print(terminal: Terminal, block: _Printed) -> None:
    match block:
        case Lead(text):
            terminal.print(Text(printable(text), style="bold"), width=min(terminal.width, 100))
        case Next(command, why):
            terminal.print(Text(printable(f"{why.rstrip('.:')}:")), width=min(terminal.width, 100))
            # A command that was wrapped could not be copied.
            terminal.print(Text(f"  {printable(command)}", style="cyan"), soft_wrap=True)
        case Heading(text):
            terminal.print(Text(printable(text), style="bold"))
        case Facts(rows):
            grid = Grid.grid(padding=(0, 2))
            grid.add_column(style="dim")
            grid.add_column(overflow="fold")
            for row in rows:
                grid.add_row(*(Text(printable(cell)) for cell in row))
            terminal.print(grid)
        case Table(header, rows):
            grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
            for column, title in enumerate(header):
                side = "left" if block.is_left(column) else "right"
                grid.add_column(Text(printable(title)), justify=side, overflow="fold")  # type: ignore[arg-type]
            for cells in rows:
                grid.add_row(*(Text(printable(cell)) for cell in cells))
            terminal.print(grid)
        case _:
            terminal.print(Text(printable(block)), width=min(terminal.width, 100))
