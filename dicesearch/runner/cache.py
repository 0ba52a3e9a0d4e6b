"""A bounded folder of finished runs that are kept only to save time.

Each is an ordinary run file, so it is written whole or not at all, and is checked when it is read.
Whatever goes wrong here costs only the time to solve again.
"""

import hashlib
import json
import logging
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.disk import user_cache
from dicesearch.errors import InputError
from dicesearch.runner import runfile
from dicesearch.runner.files import claimed
from dicesearch.runner.locks import in_use
from dicesearch.runner.run import Run, Tree
from dicesearch.version import VERSION

VARIABLE = "DICESEARCH_CACHE"
MOST_BYTES = 2**30
MOST_RUNS = 200
_OFF = ("off", "0", "no", "none", "false")
_OURS = f"solved-{'[0-9a-f]' * 32}.h5"
"""Only files with such names are ever removed, whatever folder the cache is given."""
log = logging.getLogger(__name__)


def folder() -> Path | None:
    """Return the cache's folder, or None if the cache is turned off."""
    if (named := os.environ.get(VARIABLE, "")).strip().lower() in _OFF:
        return None
    return Path(os.path.expanduser(named)).absolute() if named else user_cache("solved")


def name_for(question: Tree) -> str:
    """Return the name of this release's answer to a question, which is given as JSON values."""
    text = json.dumps([VERSION, runfile.FORMAT_VERSION, question], sort_keys=True)
    return f"solved-{hashlib.sha256(text.encode()).hexdigest()[:32]}.h5"


def fetch(name: str) -> Run | None:
    """Return the run of this name, or None if it is missing or damaged."""
    if (home := folder()) is None:
        return None
    try:
        run = runfile.load_run(home / name)
    except InputError:
        return None
    with suppress(OSError):
        os.utime(run.path)  # The files that were used longest ago go first.
    return run


def keep(name: str, run: Run) -> Run:
    """Store a run if that can be done, and return it with the path that it then has."""
    if (home := folder()) is None:
        return run
    if (size := sum(_sizes([run.state, run.result, run.detail]).values())) > MOST_BYTES // 2:
        log.info(f"The solution takes {limits.size_text(size)}, which is too large to keep.")
        return run
    kept = replace(run, path=home / name)
    try:
        with claimed(kept.path, replace=True):
            runfile.write(kept)
    except InputError as error:
        if not in_use(kept.path):  # Otherwise another process is storing the same answer.
            log.info(f"The solution is not kept. {error} Set {VARIABLE} to another folder, or off.")
        return run
    _trim(home)
    return kept


def _sizes(tree: Any) -> dict[int, int]:
    """Return the bytes of each array in a tree. One that stands twice is stored once."""
    if isinstance(tree, np.ndarray):
        return {id(tree): tree.nbytes}
    branches = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    return {array: size for branch in branches for array, size in _sizes(branch).items()}


def _trim(home: Path) -> None:
    """Remove the runs that were used longest ago, until the others are within the bounds."""
    files = []
    for path in home.glob(_OURS):
        with suppress(OSError):  # Another process may be trimming too.
            files.append((path.stat(), path))
    size = 0
    for count, (found, path) in enumerate(sorted(files, key=lambda f: -f[0].st_mtime_ns), 1):
        size += found.st_size
        if size > MOST_BYTES or count > MOST_RUNS:
            with suppress(OSError):
                path.unlink()
