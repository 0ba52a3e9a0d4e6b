"""The HDF5 run file. docs/runs.md describes the format."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.kernels.arrays import Floats
from dicesearch.runner.axes import name_axes
from dicesearch.runner.files import patiently, replacing
from dicesearch.runner.migrations import upgraded
from dicesearch.runner.run import Run, Streamed
from dicesearch.version import VERSION

FORMAT_VERSION = 7
_FORMAT = b"dicesearch-run"
_SEAL_BYTES = 512
_META_BYTES = 256 * 2**20
_STORED = [field.name for field in fields(Run) if field.name != "path"]


def write(run: Run) -> None:
    """Replace the run's file, which the caller has claimed."""
    with replacing(run.path) as file:
        guarded = _Guarded(file.fileno())
        with h5py.File(guarded, "w", libver=("v110", "v110"), userblock_size=_SEAL_BYTES) as root:
            root.attrs["format"] = np.bytes_(_FORMAT)
            root.attrs["format_version"] = FORMAT_VERSION
            root.attrs["written_by"] = np.bytes_(f"dicesearch {VERSION}")
            root.attrs["kind"] = np.bytes_(run.kind)
            root.attrs["status"] = np.bytes_(run.status)
            root.attrs["iterations"] = run.iterations
            meta = _put(root, "", {name: getattr(run, name) for name in _STORED}, guarded, {})
            if not guarded.error:
                name_axes(root, run)
            root["meta"] = np.frombuffer(json.dumps(meta).encode(), np.uint8)
        if guarded.error:
            raise guarded.error
        seal = _seal(file)
        file.seek(0)
        file.write(seal)


def load_run(path: str | os.PathLike[str]) -> Run:
    """The run in a file, after checking every byte of it."""
    path = path_of(path)
    with _opened(path) as root:
        meta = _meta(root)
        run = Run(path, **_get(root, {name: meta[name] for name in _STORED}, path, {}))
        return upgraded(run, int(root.attrs["format_version"]))


def path_of(run: object) -> Path:
    """The file of a run that is given as itself or by its name."""
    if not isinstance(run, Run | str | os.PathLike):
        raise InputError(f"Expected a run or the name of its file, not {quoted(run)}.")
    return run.path if isinstance(run, Run) else Path(run)


def is_run(path: Path) -> bool:
    """Whether the file is meant to be a run, by its name or its first bytes."""
    with suppress(OSError), path.open("rb") as file:
        return path.suffix.lower() in (".h5", ".hdf5") or file.read(len(_FORMAT)) == _FORMAT
    return False


def glance(path: Path) -> dict[str, Any]:
    """A run without its arrays, for listing many."""
    with _opened(path) as root:
        return _meta(root)


def _seal(file: IO[bytes]) -> bytes:
    """HDF5 leaves its first bytes to us; they hold a digest of all the others."""
    file.seek(_SEAL_BYTES)
    digest = hashlib.sha256()
    while piece := file.read(2**20):
        digest.update(piece)
    return (b"%s sha256 %s\n" % (_FORMAT, digest.hexdigest().encode())).ljust(_SEAL_BYTES, b"\0")


class _Guarded(io.RawIOBase):
    """A file that keeps a failed write to itself, since HDF5 crashes the process on seeing one."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.position, self.size = descriptor, 0, 0
        self.error: OSError | None = None

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        os.lseek(self.descriptor, self.position, os.SEEK_SET)
        data = os.read(self.descriptor, len(buffer))
        memoryview(buffer)[:] = data.ljust(len(buffer), b"\0")
        self.position += len(buffer)
        return len(buffer)

    def write(self, buffer: Any) -> int:
        data = memoryview(buffer)
        with self._noting():
            done = 0
            os.lseek(self.descriptor, self.position, os.SEEK_SET)
            while done < len(data) and not self.error:
                done += os.write(self.descriptor, data[done:])
        self.position += len(data)
        self.size = max(self.size, self.position)
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        self.size = self.position if size is None else size
        with self._noting():
            os.ftruncate(self.descriptor, self.size)
        return self.size

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error


def _put(root: h5py.File, name: str, tree: Any, file: _Guarded, seen: dict[int, str]) -> Any:
    """Store the tree's arrays as datasets, each once; return it with their names instead."""
    if isinstance(tree, dict):
        return {
            key: _put(root, f"{name}/{key}", branch, file, seen) for key, branch in tree.items()
        }
    if isinstance(tree, list | tuple):
        return [
            _put(root, f"{name}/{index}", branch, file, seen) for index, branch in enumerate(tree)
        ]
    if isinstance(tree, np.ndarray):
        root[name] = root[seen[id(tree)]] if id(tree) in seen else tree
        return {"$dataset": seen.setdefault(id(tree), name)}
    if isinstance(tree, Streamed):
        chunks = (min(tree.shape[0], 32), min(tree.shape[1], 4096))
        matrix, row = root.create_dataset(name, tree.shape, "f8", chunks=chunks), 0
        for band in tree.bands():
            matrix[row : row + len(band)] = band
            row += len(band)
            if file.error:
                break
        return {"$streamed": name}
    return tree.item() if isinstance(tree, np.generic) else tree


def _get(root: h5py.File, tree: Any, path: Path, seen: dict[str, Any]) -> Any:
    if isinstance(tree, list):
        return [_get(root, branch, path, seen) for branch in tree]
    if not isinstance(tree, dict):
        return tree
    if "$dataset" in tree:
        if (name := tree["$dataset"]) not in seen:
            room = limits.MEMORY_BYTES - sum(array.nbytes for array in seen.values())
            seen[name] = np.asarray(_dataset(root, name, room)[()])
        return seen[name]
    if "$streamed" in tree:
        name = tree["$streamed"]
        return Streamed(_dataset(root, name, np.inf).shape, lambda: _bands(path, name))
    return {key: _get(root, branch, path, seen) for key, branch in tree.items()}


def _bands(path: Path, name: str) -> Iterator[Floats]:
    with _opened(path) as root:
        matrix = _dataset(root, name, np.inf)
        for row in range(0, len(matrix), 256):
            yield matrix[row : row + 256]


def _meta(root: h5py.File) -> dict[str, Any]:
    return dict(json.loads(_dataset(root, "meta", _META_BYTES)[()].tobytes()))


def _dataset(root: h5py.File, name: str, most: float) -> h5py.Dataset:
    """We write plain numbers, uncompressed and in this file; anything else is not ours."""
    node = root
    for part in name.strip("/").split("/"):
        if not isinstance(node.get(part, getlink=True), h5py.HardLink):
            raise ValueError(f"{name} is missing")
        node = node[part]
    if node.is_virtual or node.external or node.dtype.hasobject or node.compression:
        raise ValueError(f"{name} is not a plain array")
    if node.nbytes > min(most, node.id.get_storage_size(), root.id.get_filesize()):
        raise ValueError(f"{name} declares {limits.size_text(node.nbytes)}, which is too large")
    return node


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a dicesearch run file.")
        file = patiently(lambda: path.open("rb"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        head = file.read(_SEAL_BYTES)
        whole = head.startswith(_FORMAT) and head == _seal(file)
        version = _version(file)
        if version is None and not head.startswith(_FORMAT):
            raise InputError(f"{path} is not a dicesearch run file.")
        if version is not None and version > FORMAT_VERSION:
            raise InputError(
                f"{path} has run format {version}, newer than the {FORMAT_VERSION} that "
                f"dicesearch {VERSION} reads. Upgrade dicesearch."
            )
        if not whole:
            raise InputError(
                f"{path} is damaged: it was cut short or changed after it was written. "
                "Restore it from a copy, or run the search again."
            )
        try:
            with h5py.File(file, "r") as root:
                yield root
        except (OSError, KeyError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is not a valid run file: {error}.") from None


def _version(file: IO[bytes]) -> int | None:
    """Read even from a file with a bad seal, since a newer format may seal in another way."""
    with suppress(Exception), h5py.File(file, "r") as root:
        if root.attrs["format"] in (_FORMAT, _FORMAT.decode()):
            return int(root.attrs["format_version"])
    return None
