"""A race gives the same bits however it is stopped, and needs no game file to go on."""

from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds

GAME = """
start = 2

def throws(dice):
    return [f"{count}d4" for count in range(1, dice + 1)]

def moves(dice, roll):
    if roll == (1, 1) and WIPES:
        return [(0, "wipe")]
    return [] if 1 in roll else [(sum(roll), "bank"), (sum(roll) - 1, 3 - dice)]
"""


def bits(tree):
    if isinstance(tree, dict):
        return {name: bits(branch) for name, branch in tree.items()}
    if isinstance(tree, list | tuple):
        return [bits(branch) for branch in tree]
    return tree.tobytes() if isinstance(tree, np.ndarray) else tree


def answer(run):
    saved = ds.load_run(run.path)
    return saved.status, saved.iterations, bits(saved.result), bits(saved.detail)


@pytest.mark.parametrize(
    ("wipes", "rules"),
    [
        (False, {"finish": "last-turn", "ties": "replay", "entry": 4}),
        (False, {"finish": "even-turns", "ties": "lose"}),
        (True, {"start": (0, 3)}),
        (True, {"players": 1}),
    ],
    ids=str,
)
def test_an_equilibrium_stopped_again_and_again(wipes, rules):
    Path("mine.py").write_text(f"WIPES = {wipes}{GAME}")
    game = ds.Game.named("mine.py", goal=9, **rules)
    whole, run = ds.equilibrium(game), ds.equilibrium(game, iterations=1)
    Path("mine.py").unlink()
    assert (whole.status, run.status) == ("converged", "budget")
    # The last stops are within the certificate.
    stops = {*np.linspace(2, whole.iterations - 1, 6).astype(int).tolist(), whole.iterations - 5}
    for stop in sorted(stop for stop in stops if 1 < stop < whole.iterations):
        assert ds.resume(run.path, iterations=stop).status == "budget"
    assert answer(ds.resume(run.path, iterations=10**6)) == answer(whole)


def test_a_target_stopped_in_each_seat():
    Path("mine.py").write_text(f"WIPES = False{GAME}")
    game = ds.Game.named("mine.py", goal=9, finish="even-turns")
    whole, run = ds.target("4", game), ds.target("4", game, iterations=5)
    Path("mine.py").unlink()
    assert ds.resume(run.path, iterations=whole.iterations - 5).status == "budget"
    assert answer(ds.resume(run.path, iterations=10**6)) == answer(whole)


def test_a_race_on_any_number_of_threads():
    game = ds.Game.named("farkle", goal=2500)
    assert answer(ds.equilibrium(game, jobs=1)) == answer(ds.equilibrium(game, jobs=2))
