"""In somebody else's process, we leave its settings as they were."""

import subprocess
import sys
import threading

import numba
import numpy  # noqa: F401  (it loads BLAS)
import pytest
from threadpoolctl import ThreadpoolController, threadpool_info

import dicesearch as ds
from dicesearch.kernels import jit, waiting  # noqa: F401  (jit registers the compile listener)
from dicesearch.runner import blas
from dicesearch.runner.blas import one_blas_thread

IMPORTS = """
import importlib, sys, threading, numba
sys.setswitchinterval(1e-6)
class Watched(type(numba.config)):
    def __setattr__(self, name, value):
        assert name != "CACHE_DIR"
        super().__setattr__(name, value)
numba.config.__class__ = Watched
names = "turn.points", "field.pairwise", "game.tasks", "bellman.sweeps", "backgammon.moves"
load = lambda name: importlib.import_module(f"dicesearch.kernels.{name}")
threads = [threading.Thread(target=load, args=[name]) for name in names]
for step in (threading.Thread.start, threading.Thread.join):
    list(map(step, threads))
for name in names:
    for kernel in vars(load(name)).values():
        if getattr(kernel, "_cache", None) and kernel._cache.cache_path:
            print(kernel.py_func.__module__.split(".", 2)[2], kernel._cache.cache_path)
"""


def test_threads_that_import_kernels_get_their_own_folders():
    finished = subprocess.run([sys.executable, "-c", IMPORTS], capture_output=True, text=True)
    assert not finished.stderr
    lines = [line.split(" ", 1) for line in finished.stdout.splitlines()]
    assert len(lines) > 10
    assert all(f"{module}-" in folder for module, folder in lines)


def test_overlapping_searches_give_blas_its_threads_back():
    def counts():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    inside, leave = threading.Event(), threading.Event()

    def search():
        with one_blas_thread():
            inside.set()
            leave.wait()

    before, first = counts(), threading.Thread(target=search)
    first.start()
    inside.wait()
    with one_blas_thread():
        leave.set()
        first.join()
        assert counts() == {1}
    assert counts() == before


def test_search_runs_with_a_blas_that_cannot_be_limited(monkeypatch):
    """threadpoolctl finds no library when NumPy uses Apple's Accelerate."""
    expected = ds.compare("20", "25", "pig", goal=30).value
    no_libraries = ThreadpoolController().select(internal_api="accelerate")
    monkeypatch.setattr(blas, "_libraries", lambda scipy_loaded: no_libraries)
    before = threadpool_info()
    with one_blas_thread():
        assert threadpool_info() == before
        assert ds.compare("20", "25", "pig", goal=30).value == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("module_name", [None, "dicesearch.kernels_of_mine"])
def test_compile_listener_ignores_a_function_of_the_user(module_name, monkeypatch):
    announcements = []
    monkeypatch.setattr(waiting, "announce", announcements.append)

    def increment(number):
        return number + 1

    increment.__module__ = module_name
    assert (numba.njit(increment)(1), announcements) == (2, [])
