"""Where compiled kernels are kept.

numba's own cache writes an index and then the code, so a full disk, a kill or a second process can
pair one signature with another's code. Here each compiled signature is one file, which is named by
all that it depends on, appears in one step, and begins with its own digest. Whatever cannot be read
is compiled again.

numba's folder is a global setting, which belongs to whoever owns the process, and is only read.
"""

import hashlib
import os
import pickle
import re
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from numba import config

from dicesearch.disk import kept_whole, user_cache

_HERE = Path(__file__).parent


class KernelCache:
    """Stands in for the cache of one numba dispatcher.

    That is a private interface. So any failure here only means compiling again, and whatever else
    numba may ask for is left to the cache that was `replaced`, which keeps nothing.
    """

    def __init__(self, function: Callable[..., Any], replaced: Any) -> None:
        self._function, self._replaced = function, replaced
        self.coming: dict[Any, Callable[[], Any]] = {}
        """For each signature that another process is compiling, how to wait for that."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._replaced, name)

    @property
    def cache_path(self) -> Path | None:
        """The folder of this kernel's module, if any folder can be written."""
        module = self._function.__module__.removeprefix(f"{__package__}.")
        return (folder := _cache_folder()) and folder / _fingerprint(module)

    def lacks(self, dispatcher: Any, signature: Any) -> bool:
        """Say whether a signature could be kept here, but is neither kept nor coming."""
        with suppress(Exception):
            file = self._file(signature, dispatcher.targetctx.codegen())
            return signature not in self.coming and not file.exists()
        return False

    def load_overload(self, *arguments: Any) -> Any:
        """Given a signature and a target context, return the compiled code, or None."""
        with suppress(Exception):
            from numba.core.compiler import CompileResult

            signature, context = arguments
            context.refresh()
            if signature in self.coming:
                self.coming.pop(signature)()
            stored = self._file(signature, context.codegen()).read_bytes()
            digest, code = stored[:32], stored[32:]
            if hashlib.sha256(code).digest() == digest:
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, *arguments: Any) -> None:
        """Given a signature and its compiled code, keep that code."""
        with suppress(Exception):
            from numba.core.serialize import dumps

            signature, compiled = arguments
            if not compiled.library.has_dynamic_globals:  # Those are addresses in this process.
                code = dumps(compiled._reduce())
                file = self._file(signature, compiled.codegen)
                kept_whole(file, hashlib.sha256(code).digest() + code)

    def _file(self, signature: Any, codegen: Any) -> Path:
        assert self.cache_path
        key = repr((signature, codegen.magic_tuple(), numba.__version__, sys.version))
        digest = hashlib.sha256(key.encode()).hexdigest()[:32]
        return self.cache_path / f"{self._function.__name__}-{digest}.kernel"


@cache
def _fingerprint(module: str) -> str:
    """numba misses edits to a callee in another file, so the folder is named after them all."""
    source = (_HERE / f"{module.replace('.', '/')}.py").read_bytes()
    digest = hashlib.sha256(source)
    for callee in re.findall(rb"^from dicesearch\.kernels\.([\w.]+) import", source, re.MULTILINE):
        digest.update(_fingerprint(callee.decode()).encode())
    return f"{module}-{digest.hexdigest()[:12]}"


@cache
def _cache_folder() -> Path | None:
    """The first folder that we can write to. With none, every process compiles afresh."""
    for folder in (config.CACHE_DIR, _HERE / "__pycache__", user_cache()):
        if folder and Path(folder).is_absolute() and _writable(Path(folder)):
            return Path(folder)
    if sys.platform == "win32":  # There we cannot tell that a temporary folder is private.
        return None
    try:
        shared = Path(tempfile.gettempdir(), f"dicesearch-cache-{os.getuid()}")
        shared.mkdir(mode=0o700, exist_ok=True)
        found = shared.lstat()
    except OSError:
        return None
    # The cache holds code, so nobody else may be able to write to it.
    ours = found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | 0o700
    return shared if ours and _writable(shared) else None


def _writable(folder: Path) -> bool:
    """On Windows, `tempfile` would try for ever in a folder that refuses."""
    probe = folder / f"probe-{uuid4().hex}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.write_bytes(b"0")
    except OSError:
        return False
    finally:
        with suppress(OSError):
            probe.unlink()
    return True
