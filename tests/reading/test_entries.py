"""An entry's table of answers stands for it only if it is a function of its arguments."""

from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.reading import entries
from tests.commands import refusal
from tests.naive import assert_close

COUNTER = """
rolls = 0
def play(point, total):
    global rolls
    rolls = 0 if total == point else rolls + 1
    return {}
"""
REMEMBERING = [
    COUNTER.format("rolls < 5"),
    COUNTER.format("rolls < 60"),
    COUNTER.format("rolls < 2 or total < 20"),
    """
seen = [0]
def play(point, total):
    last, seen[0] = total - seen[0], total
    return total < 40 and (total == point or last != 12)
""",
    """
import random
def play(point, total):
    if total == point:
        play.limit = random.choice([20, 21])
    return total < getattr(play, "limit", 20)
""",
]


def saved(code, name="entry.py"):
    Path(name).write_text(code)
    return name


def with_limit(setup):
    return saved(f"{setup}\ndef play(point, total):\n    return total < LIMIT\n")


@pytest.mark.parametrize("code", REMEMBERING)
def test_an_entry_that_remembers_is_refused_with_the_cure(code):
    assert "rolls:5" in refusal(f"show {saved(code)}")
    exec(code, names := {})
    with pytest.raises(ds.InputError, match="keep no count between calls"):
        ds.strategy(names["play"])


@pytest.mark.parametrize(
    "setup",
    [
        "import random; LIMIT = random.randint(20, 60)",
        "import random; LIMIT = random.choice([20, 21]); random.seed(0)",
        "import random; LIMIT = 30 if random.random() < 0.2 else 20",
        "import secrets; LIMIT = 20 + secrets.randbelow(2)",
        "import numpy; LIMIT = numpy.random.default_rng().integers(20, 24)",
        "import time; LIMIT = 20 + int(time.time() / 3600) % 2",
        "import os; LIMIT = 20 + os.getpid() % 97",
        "from limit import LIMIT",
    ],
)
def test_an_entry_that_draws_at_import_is_refused_with_the_cure(setup):
    saved("import random; LIMIT = random.choice([20, 21])", "limit.py")
    assert "Draw nothing at import" in refusal(f"show {with_limit(setup)}")


@pytest.mark.parametrize(
    "code",
    [
        "import random; random.seed(1); N = 24 + random.randint(0, 99)\nplay = lambda p, t: t < N",
        "import random; N = 24 + random.Random(1).randint(0, 99)\nplay = lambda p, t: t < N",
        "import functools\nplay = functools.cache(lambda p, t: t < 41)",
        "calls = []\nplay = lambda p, t: calls.append(t) or t < 41",
    ],
)
def test_seeds_caches_and_logs_are_allowed(code):
    assert_close(ds.show(saved(code)).distribution, ds.show(41).distribution)


def test_a_plain_entry_is_loaded_only_twice():
    entry = with_limit("LIMIT = 41; open('loads', 'a').write('x')")
    entries.from_file(entry, Path(entry), "play", ds.Game())
    assert Path("loads").read_text() == "xx"
