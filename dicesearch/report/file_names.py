"""File names for the commands that we suggest."""

import os
from itertools import count
from pathlib import Path


def typed(path: Path) -> str:
    """Return the path so that it is not taken for a flag."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def unused(path: Path) -> Path:
    """Return the path, with a number added if it is taken, so that nothing is overwritten."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(p for p in numbered if not os.path.exists(p)) if os.path.exists(path) else path
