import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("quick")

# Child processes must run this checkout, whatever is installed.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
# No test may touch the user's own cache of solved games. Each gets a new one, below.
os.environ["DICESEARCH_CACHE"] = "off"
# Idle OpenBLAS threads spin for 2**26 cycles by default, in every process that the tests start.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("DICESEARCH_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def shared_cache_directory(tmp_path_factory):
    """One solution cache for the whole pytest session, including all its xdist workers."""
    directory = tmp_path_factory.getbasetemp()
    if directory.name.startswith("popen-gw"):
        directory = directory.parent
    return directory / "shared-solution-cache"


@pytest.fixture
def shared_solution_cache(in_scratch_folder, shared_cache_directory, monkeypatch):
    """Reuse the games that other tests have solved.

    `advise`, `card` and `tournament` can take another code path if the game is cached. So this is
    only for tests that would solve the whole game first anyway.
    """
    monkeypatch.setenv("DICESEARCH_CACHE", str(shared_cache_directory))
