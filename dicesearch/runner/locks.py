"""Keeps two processes from writing the same file.

A writer holds the system's lock on a small file beside it, which the system drops when the process
dies. Where a folder has no locks, a second file names the writer's machine and process instead.
"""

import errno
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path

SUFFIX = ".dicesearch-lock"
UNSUPPORTED = {errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL}
"""What network and synced folders say of the things that they cannot do."""


def beside(path: Path, suffix: str) -> Path:
    """Return the name of a hidden file that belongs to this one."""
    real = path.resolve()
    return real.with_name(f".{real.name}{suffix}")


def marker_of(path: Path) -> Path:
    """Return the file that names the writer, in a folder without locks."""
    return beside(path, ".dicesearch-writer")


def take(path: Path, patience: float) -> ExitStack | None:
    """Lock a file's name until the result is closed. Return None if somebody else holds it.

    Patience, in seconds, outlasts another process's glance at the lock.
    """
    name, deadline = beside(path, SUFFIX), time.monotonic() + patience
    while True:
        with ExitStack() as held:
            held.callback(os.close, descriptor := os.open(name, os.O_RDWR | os.O_CREAT, 0o666))
            if _hold(path, descriptor, held) and _is_still(name, descriptor):
                return _removing(name, held.pop_all())
        if time.monotonic() >= deadline:
            return None
        time.sleep(0.02)


def in_use(path: Path) -> bool:
    """Say whether a living process holds the lock."""
    name = beside(path, SUFFIX)
    for _ in range(2):  # Once may have met another glance.
        try:
            with ExitStack() as held:
                # NFS locks only what is open for writing.
                mode = os.O_RDWR if os.access(name, os.W_OK) else os.O_RDONLY
                held.callback(os.close, descriptor := os.open(name, mode))
                if _hold(path, descriptor, held):
                    return False
        except OSError:
            return False
        time.sleep(0.01)
    return True


def _hold(path: Path, descriptor: int, held: ExitStack) -> bool:
    import filelock  # It is slow to load, and many commands write nothing.

    try:
        if not filelock.lock_descriptor(descriptor, blocking=False):
            return False
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
        # This lock is broken if its process, on this machine, is found dead. That takes a retry.
        marker = filelock.SoftFileLock(marker_of(path), timeout=0.05, thread_local=False)
        with suppress(filelock.Timeout):
            held.enter_context(marker)
        return marker.is_locked
    held.callback(_unlock, descriptor)
    return True


def _unlock(descriptor: int) -> None:
    """Closing the file would do, but Windows may take its time over that."""
    import filelock

    with suppress(OSError):
        filelock.unlock_descriptor(descriptor)


def _is_still(name: Path, descriptor: int) -> bool:
    """The last holder may have removed this very file before we locked it."""
    try:
        return os.path.samestat(os.fstat(descriptor), name.stat())
    except FileNotFoundError:
        return False


def _removing(name: Path, held: ExitStack) -> ExitStack:
    """Have the lock's file removed when it is let go, without taking it from a new holder.

    On POSIX that must be done while it is held. Windows removes no file that anybody has open, so
    there it is done afterwards.
    """

    def remove() -> None:
        with suppress(OSError):
            name.unlink()

    both = ExitStack()
    for step in (remove, held.close) if os.name == "nt" else (held.close, remove):
        both.callback(step)  # The last is called first.
    return both
