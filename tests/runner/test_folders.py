"""Folders that cannot sync, have no locks, or keep an open file from being replaced."""

import errno
import os
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import filelock
import psutil
import pytest

import dicesearch as ds
from dicesearch.runner import files
from dicesearch.runner.locks import in_use
from tests.commands import answer, call, refusal, text

SEARCH = "equilibrium --method fictitious --tol 3e-2 --checkpoint-every 0 --out run.h5"
RUN = Path("run.h5")


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number))

    return fail


def open_files():
    process = psutil.Process()
    return process.num_fds() if hasattr(process, "num_fds") else 0


@pytest.mark.parametrize(
    ("number", "folders_only"), [(errno.EINVAL, True), (errno.EIO, True), (errno.ENOTSUP, False)]
)
def test_a_folder_that_cannot_be_synced(number, folders_only, monkeypatch):
    def sync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode) or not folders_only:
            failing(number)()

    monkeypatch.setattr(os, "fsync", sync)
    assert answer(SEARCH)["status"] == ds.load_run(RUN).status == "converged"
    Path("policy.csv").write_text("old")
    text("export run.h5 -o policy.csv --force")
    assert Path("policy.csv").read_text().startswith("point,total")


@pytest.mark.parametrize(
    ("error_number", "expected_calls", "expected_content"),
    [
        (None, ["full file", "full directory"], b"new"),
        (errno.ENOTSUP, ["full file", "fsync file", "full directory", "fsync directory"], b"new"),
        (errno.EIO, ["full file"], b"old"),
    ],
)
def test_macos_flushes_the_drive_cache(error_number, expected_calls, expected_content, monkeypatch):
    calls = []

    def record_call(name, descriptor):
        is_directory = stat.S_ISDIR(os.fstat(descriptor).st_mode)
        calls.append(f"{name} {'directory' if is_directory else 'file'}")

    def mock_fcntl(descriptor, command):
        record_call(command, descriptor)
        if error_number:
            failing(error_number)()

    RUN.write_bytes(b"old")
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=mock_fcntl, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: record_call("fsync", descriptor))
    if os.name == "nt":  # Windows cannot open a directory.
        expected_calls = [each for each in expected_calls if each.endswith("file")]
    with suppress(ds.InputError), files.replacing(RUN) as file:
        file.write(b"new")
    assert (calls, RUN.read_bytes()) == (expected_calls, expected_content)


def test_data_that_did_not_reach_the_disk_replaces_nothing(monkeypatch):
    RUN.write_text("old")
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))
    assert "No existing file was changed" in refusal(f"{SEARCH} --force")
    assert (os.listdir(), RUN.read_text()) == (["run.h5"], "old")


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOTSUP, errno.ENOSYS])
def test_a_folder_without_locks_still_has_one_writer(number, monkeypatch):
    monkeypatch.setattr(filelock, "lock_descriptor", failing(number))
    text(SEARCH)
    before = open_files()
    with files.claimed(RUN, replace=True):
        assert in_use(RUN)
        assert "has no locks" in refusal("resume run.h5")
    assert not in_use(RUN)
    text("resume run.h5 --tol 1e-2")
    assert (os.listdir(), open_files()) == (["run.h5"], before)


def test_a_dead_writer_does_not_block_a_folder_without_locks(monkeypatch):
    dies = f"""
import filelock, os, pathlib
from dicesearch.runner import files
def fail(*arguments, **options): raise OSError({errno.ENOLCK}, "no locks")
filelock.lock_descriptor = fail
with files.claimed(path := pathlib.Path("run.h5"), replace=True), files.replacing(path):
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", dies], check=True)
    assert len(os.listdir()) == 3
    monkeypatch.setattr(filelock, "lock_descriptor", failing(errno.ENOLCK))
    text(SEARCH)
    assert os.listdir() == ["run.h5"]


def test_any_other_failure_to_lock_is_said_and_leaks_nothing(monkeypatch):
    text(SEARCH)
    monkeypatch.setattr(filelock, "lock_descriptor", failing(errno.EIO))
    before = open_files()
    assert "Cannot write run.h5" in refusal("resume run.h5")
    assert open_files() == before


def test_a_run_that_a_reader_holds_open_is_saved_under_another_name(monkeypatch):
    text(f"{SEARCH} --iterations 1")
    monkeypatch.setattr(files, "_HELD_SECONDS", 0.05)
    if os.name != "nt":  # Windows does this by itself.
        rename = Path.replace
        refuse = failing(errno.EACCES)
        monkeypatch.setattr(
            Path, "replace", lambda a, b: (refuse if b.name == "run.h5" else rename)(a, b)
        )
    with RUN.open("rb"):
        finished = call("resume run.h5 --iterations 4")
    assert finished.code == 0 and "The search goes on" in finished.err
    (other,) = Path().glob("run-*.h5")
    assert f"saved as {other} instead" in finished.err
    assert (ds.load_run(RUN).iterations, ds.load_run(other).iterations) == (1, 4)
