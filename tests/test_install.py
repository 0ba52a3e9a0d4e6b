"""The wheel, built from the sdist, from outside the checkout."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import PROGRAM, text
from tests.elsewhere import windows_checkout

ROOT = Path(__file__).parents[1]


def output(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout + finished.stderr


def test_the_wheel_runs_the_main_job_with_nowhere_of_its_own_to_write():
    windows_checkout("source")
    from_source = {"cwd": "source", "env": {**os.environ, "PYTHONPATH": ""}}
    probe = "import dicesearch.kernels.arrays as a; print(a.__file__)"
    assert "source" in output(sys.executable, "-B", "-c", probe, **from_source)
    output(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source")
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
        packed = {name for name in wheel.namelist() if name.startswith("dicesearch/")}
    wanted = {
        Path(folder, name).relative_to(ROOT).as_posix()
        for folder, _, names in os.walk(ROOT / "dicesearch", followlinks=True)
        for name in names
        if "__pycache__" not in folder and not name.endswith(".d.ts")
    }
    assert packed == wanted
    with tarfile.open(next(Path("dist").glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if "/tests" in name]
    # Files where folders should be stop even root from writing.
    Path("site/dicesearch/kernels/__pycache__").touch()
    Path("home").touch()
    for folder in ("empty", "tmp"):
        Path(folder).mkdir()
    places = {"PYTHONPATH": "site", "HOME": "home", "TMPDIR": "tmp"}
    settings = {name: str(Path(place).resolve()) for name, place in places.items()}
    there = {"cwd": "empty", "env": settings}
    assert settings["PYTHONPATH"] in output(
        sys.executable, "-c", "import dicesearch as d; print(d.__file__)", **there
    )
    assert "Compiling" in output(*PROGRAM, "hillclimb", "--from", "EXP", **there)
    assert "0.538690127" in output(*PROGRAM, "target", "META_PROBABILITY_2", "--verbose", **there)
    assert "Compiling" not in output(*PROGRAM, "target", "EXP", "--out", "run.h5", **there)
    assert "Wrote" in output(*PROGRAM, "report", "run.h5", **there)


def test_help_loads_no_heavy_library():
    loaded = output(sys.executable, "-X", "importtime", "-m", "dicesearch", "--help")
    assert not any(f" {name}\n" in loaded for name in ("numpy", "numba", "h5py", "rich"))


def test_version_and_completion():
    assert ds.__version__ in text("--version")
    asked = {
        "_DICESEARCH_COMPLETE": "bash_complete",
        "COMP_WORDS": "dicesearch hi",
        "COMP_CWORD": "1",
    }
    assert "hillclimb" in output(*PROGRAM, env=os.environ | asked)


def test_every_public_name_loads():
    assert all(getattr(ds, name) for name in ds.__all__)


def test_the_kernels_refuse_another_name():
    with pytest.raises(ImportError, match=r"as dicesearch\.kernels"):
        import kernels  # noqa: F401
