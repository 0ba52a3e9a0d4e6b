"""Turns a contest entry, a Python function `play(...)`, into a strategy that holds its answers."""

from dicesearch.reading.entries.hosts import EntryError
from dicesearch.reading.entries.live import TooManyPositions
from dicesearch.reading.entries.reading import from_file, from_function

__all__ = ["EntryError", "TooManyPositions", "from_file", "from_function"]
