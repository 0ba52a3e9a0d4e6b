"""Replaces a file in one step, as its only writer."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from dicesearch.errors import InputError
from dicesearch.runner import locks

_PART = ".dicesearch-part"
_HELD_SECONDS = 2.0 if os.name == "nt" else 0.0
"""How long to wait for a file that another program has open, which only Windows minds."""


class HeldOpen(InputError):
    """A file cannot be replaced just now, though its folder can be written."""


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. No existing file was changed.")


@contextmanager
def claimed(path: Path, *, replace: bool) -> Iterator[None]:
    """Be the only writer of `path`, and first remove what killed writers left in its folder."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file; name a file to write.")
        path.parent.mkdir(parents=True, exist_ok=True)
        _sweep(path.resolve().parent)
        lock = locks.take(path, patience=0.3)
    except FileExistsError:
        raise InputError(f"Cannot write {path}: {path.parent} is not a folder.") from None
    except OSError as error:
        raise _cannot_write(path, error) from None
    if lock is None:
        marker = locks.marker_of(path)
        cure = f" This folder has no locks, so if that process is gone, delete {marker}."
        raise InputError(
            f"{path} is in use by another dicesearch process. Stop that one first."
            + cure * marker.exists()
        )
    with lock:
        if path.exists() and not replace:
            raise InputError(f"{path} exists already. Name another file, or add --force.")
        yield


def _sweep(folder: Path) -> None:
    for stale in folder.glob(f".*{locks.SUFFIX}"):
        path = folder / stale.name[1:].removesuffix(locks.SUFFIX)
        with suppress(OSError):
            if (lock := locks.take(path, patience=0)) is None:
                continue
            with lock:
                for name in os.listdir(folder):
                    if name.startswith(f".{path.name}{_PART}"):
                        (folder / name).unlink()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file to write, which replaces the claimed `path` once it is whole and on disk.

    Its name is new each time, so that writers whom no lock keeps apart cannot mix their bytes.
    """
    part = locks.beside(path, f"{_PART}-{uuid4().hex[:8]}")
    try:
        with part.open("x+b") as file:
            yield file
            file.flush()
            _sync(file.fileno())
        _rename(part, path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            part.unlink()
    with suppress(OSError):  # The file is replaced by now. Not every system can sync a folder.
        folder = os.open(part.parent, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def _sync(descriptor: int) -> None:
    """Flush a file or a directory to permanent storage, as far as its file system can."""
    if sys.platform == "darwin":  # There fsync leaves the data in the drive's cache.
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno not in {*locks.UNSUPPORTED, errno.ENOTTY}:
                raise
        else:
            return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in locks.UNSUPPORTED:
            raise


def _rename(part: Path, path: Path) -> None:
    try:
        patiently(lambda: part.replace(path.resolve()))
    except PermissionError:
        raise HeldOpen(
            f"Cannot replace {path}: another program has it open, or it is protected. No existing "
            "file was changed."
        ) from None


def patiently[Answer](attempt: Callable[[], Answer]) -> Answer:
    """Try something on a file until a reader, a writer or a virus scanner lets go of it."""
    deadline = time.monotonic() + _HELD_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return attempt()
        time.sleep(0.02)
    return attempt()


def write_file(path: Path, data: bytes, *, replace: bool) -> None:
    """Write a whole file or nothing. An existing one is refused unless `replace` is set."""
    with claimed(path, replace=replace), replacing(path) as file:
        file.write(data)
