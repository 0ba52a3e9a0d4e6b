"""Whatever happens to the compiled kernels on disk, the answers stay right."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# One small kernel, for the element types that are given. It prints their results and its loads.
PROGRAM = """
import sys, numpy as np
exec(sys.argv[1])
from dicesearch.kernels.turn.sampling import draw_each
for kind in sys.argv[2:]:
    print(draw_each(np.array([2, 0], kind), np.arange(3, dtype=np.uint64)).tolist())
print(sum(draw_each.stats.cache_hits.values()))
"""


def run(*kinds, before=""):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(Path("cache").resolve())}
    command = [sys.executable, "-c", PROGRAM, before, *kinds]
    finished = subprocess.run(command, capture_output=True, text=True, env=env)
    assert (finished.returncode, finished.stderr) == (0, "")
    *results, loaded = finished.stdout.splitlines()
    return set(results), int(loaded)


def files():
    return sorted(Path("cache").rglob("draw_each*"))


def test_a_damaged_file_is_compiled_again_and_mended():
    kinds = "int8", "int16", "int32", "int64"
    right, loaded = run(*kinds)
    assert (len(right), loaded, len(files())) == (1, 0, 4)
    emptied, cut, zeroed, _ = files()
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-900])
    zeroed.write_bytes(zeroed.read_bytes()[:2000].ljust(zeroed.stat().st_size, b"\0"))
    assert run(*kinds) == (right, 1)
    assert run(*kinds) == (right, 4)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
def test_a_failed_write_leaves_nothing_to_be_mistaken_for_another_signature():
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    right, _ = run("int8", before=full)
    assert not files()
    assert run("int64") == (right, 0)
    assert run("int8", "int64") == (right, 1)


def test_kernels_run_if_the_private_interface_of_numba_moves():
    moved = "from numba.core.compiler import CompileResult as C; del C._reduce, C._rebuild"
    right, _ = run("int8")
    assert run("int8", "int64", before=moved) == (right, 0)


AHEAD = """
from dicesearch.kernels import ahead
from dicesearch.kernels.turn.sampling import draw_each
ahead.thread_count = lambda: 2
{}
assert ahead.compile_ahead(draw_each, np.zeros(1, "int8"), np.zeros(1, np.uint64))
"""


def test_a_kernel_that_another_process_compiles_is_loaded_from_the_cache():
    right, _ = run("int64")
    assert run("int8", before=AHEAD.format("")) == (right, 1)


def test_it_is_compiled_here_if_that_process_fails():
    right, _ = run("int64")
    missing = "draw_each.py_func.__name__ = 'missing'"
    assert run("int8", before=AHEAD.format(missing)) == (right, 0)
