"""Each game is whole in its folder, and the rest of the source knows it by one line."""

import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dicesearch
from dicesearch import games
from dicesearch.games import backgammon


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options)


def test_every_folder_is_plugged_in():
    assert {found.name for found in pkgutil.iter_modules(games.__path__)} == set(games.GAMES)


def test_deleting_backgammon_takes_one_line_elsewhere():
    without = shutil.ignore_patterns("backgammon", "__pycache__")
    copy = shutil.copytree(Path(dicesearch.__file__).parent, Path("dicesearch"), ignore=without)
    mentions = [
        (file.as_posix(), line)
        for file in copy.rglob("*.py*")
        for line in file.read_text().splitlines(keepends=True)
        if "backgammon" in line.lower()
    ]
    ((name, line),) = mentions
    Path(name).write_text(Path(name).read_text().replace(line, ""))
    printed = python(
        "from dicesearch import *; from dicesearch import cli;"
        "from dicesearch.runner import catalog; print(list(catalog.KINDS)); cli.cli(['--help'])",
        env=os.environ | {"PYTHONPATH": "."},
    )
    assert ("darts" in printed, "backgammon" in printed) == (True, False)


@pytest.mark.parametrize("package", [dicesearch, backgammon])
def test_no_submodule_can_replace_a_public_name(package):
    modules = {found.name for found in pkgutil.iter_modules(package.__path__)}
    assert not modules & set(package.__all__)
    assert {*package.__all__} - {*dir(package)} <= {"__version__"}


def test_backgammons_public_names_are_its_functions_and_classes():
    names = ["Bearoff", "Game", "Play", "Position", "bearoff", "match", "moves", "tune"]
    assert backgammon.__all__ == names
    assert all(callable(getattr(backgammon, name)) for name in names)
