"""Installs the wheel in another environment, and tests it there.

    python -m tests.elsewhere windows|lowest|newest FOLDER [PYTEST ARGUMENTS]

`windows` is real Windows Python under Wine, which micromamba fetches from conda-forge into FOLDER.
`lowest` installs the lowest declared version of every requirement. `newest` installs the newest,
ignoring constraints.txt, and turns deprecation warnings into errors.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHON_VERSION = (ROOT / ".python-version").read_text("utf-8").strip()
ON_WINDOWS = [
    "tests/test_any_system.py",
    "tests/runner/test_runfile.py",
    "tests/runner/test_folders.py",
]
ON_VERSIONS = [
    *ON_WINDOWS,
    "tests/runner/test_fixtures_of_format_2.py",
    "tests/turn",
    "tests/solve/test_races_of_many.py",
    "tests/bellman/test_certificate.py",
    "tests/games/backgammon/test_game.py",
    "tests/search/test_balance.py",
    "tests/search/test_searches.py",
    "tests/search/test_class_contests.py",
]
LITTER = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "node_modules")


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def windows_checkout(place):
    """A copy of the repository as git makes it on Windows, where a symlink is a text file."""
    shutil.copytree(ROOT, place, symlinks=True, ignore=LITTER)
    link = Path(place, "dicesearch", "kernels")
    link.unlink()
    link.write_text("../kernels")


def install_windows_python(directory):
    if not directory.exists():
        create = "micromamba", "create", "-qy", "-c", "conda-forge", "-p", directory
        run(*create, "--platform", "win-64", f"python={PYTHON_VERSION}")
        # Debian's Wine lacks a function that this module calls. `platform` works without it.
        (directory / "DLLs" / "_wmi.pyd").unlink()
    return directory


def requirements(platform):
    for requirement in map(Requirement, PROJECT["dependencies"]):
        if not requirement.marker or requirement.marker.evaluate({"sys_platform": platform}):
            yield f"{requirement.name}{requirement.specifier}"


def main(which, folder, *arguments):
    home, env = Path(folder, which).resolve(), dict(os.environ)
    work, tools = home / "work", ["pytest", "hypothesis", "psutil", "colorama"]
    shutil.rmtree(work, ignore_errors=True)
    windows_checkout(work / "source")
    run(sys.executable, "-m", "build", "-q", "--no-isolation", "--outdir", work, work / "source")
    wheel = next(work.glob("*.whl"))
    (work / "source" / "tests").rename(work / "tests")  # They then find only what is installed.
    if which == "windows":
        folder = install_windows_python(home / "python")
        pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:"]
        pip += ["--platform", "win_amd64", "--python-version", PYTHON_VERSION]
        pip += ["--target", folder / "Lib" / "site-packages"]
        if not (folder / "Lib" / "site-packages" / "numba").exists():
            run(*pip, *requirements("win32"), *tools)
        run(*pip, "--no-deps", "--upgrade", wheel)
        env.update(WINEPREFIX=str(home / "wine"), WINEDEBUG="-all", WINEDLLOVERRIDES="ucrtbase=n,b")
        run("winecfg", "-v", "win10", env=env)
        python, tests = ["wine", folder / "python.exe"], ON_WINDOWS
    else:
        run(sys.executable, "-m", "venv", home / "python")
        python = [home / "python" / "bin" / "python"]
        wanted = [
            each.replace(">=", "==" if which == "lowest" else ">=")
            for each in requirements("linux")
        ]
        pip = [*python, "-m", "pip", "install", "-q", "--only-binary=:all:"]
        run(*pip, "--upgrade", *wanted, *tools)
        run(*pip, "--no-deps", "--force-reinstall", wheel)
        warnings = ("DeprecationWarning", "FutureWarning") if which == "newest" else ()
        tests = [*ON_VERSIONS, *(f"-Werror::{each}" for each in warnings)]
    env["NUMBA_CACHE_DIR"] = ("Z:" if which == "windows" else "") + str(home / "kernels")
    (work / "pytest.ini").write_text("[pytest]\naddopts = -q --import-mode=importlib\n")
    # Python under Wine cannot start unless all three of its streams are pipes or a terminal.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [*python, "-m", "pytest", *(arguments or tests)]
    with subprocess.Popen(command, cwd=work, env=env, **pipes) as tested:
        tested.stdin.close()
        while said := tested.stdout.read1():
            print(said.decode(errors="replace"), end="", flush=True)
    sys.exit(tested.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
