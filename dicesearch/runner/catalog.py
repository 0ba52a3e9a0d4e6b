"""What the layers above have on offer, by the names that `resolve_name` takes.

`dicesearch/parts.py` fills these in as the package is imported.
"""

from pkgutil import resolve_name
from typing import Any

from dicesearch.errors import InputError, quoted

Names = dict[str, tuple[str, ...]]

KINDS: Names = {}
"""Each kind of run's `Search` class and report module."""
RESULTS: Names = {}
"""By the class of a result: the function that gives its blocks, and any that gives its panels."""
COMMANDS: list[str] = []
"""The commands of the games that stand apart from the dice engine."""
NOTEBOOK: list[str] = []
"""The module that displays results."""


def algorithm(kind: str) -> Any:
    """Return the `Search` class that makes runs of this kind."""
    return resolve_name(_entry(kind)[0])


def view(kind: str) -> Any:
    """Return the module whose `describe(run)` and `panels(run)` report on runs of this kind."""
    return resolve_name(f"{_entry(kind)[1]}:")


def _entry(kind: str) -> tuple[str, ...]:
    if kind not in KINDS:
        raise InputError(f"This version knows no run of kind {quoted(kind)}. Upgrade dicesearch.")
    return KINDS[kind]
