"""What format version 2 stored still opens, resumes to the same strategy, and plays the same.

The figures are those that the code of that format gave. The Python game's file is not kept, since
a run must do without it.
"""

import shutil
from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import text
from tests.naive import assert_close

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-2"

# How each run ends, and its strategy's value against STOP; in solitaire, its expected turns.
ENDS = {
    "scoring-table": ("converged", 0.5024962783514927),
    "python-game": ("converged", 0.5045561391437343),
    "wipes": ("converged", 0.551250639049658),
    "ties-lose": ("converged", 0.6196348810018761),
    "solitaire": ("converged", 11.20590868829028),
    "one-visible-round": ("converged", 0.5718816504965121),
    "visible-rounds": ("converged", 0.5504657427914197),
    "hidden-rounds": ("converged", 0.5091003936692241),
    "climb": ("local-optimum", 0.6039555164278629),
    "target": ("converged", 0.6013796813390586),
    "tournament": ("converged", 0.5915641275409407),
    "double-oracle": ("converged", 0.507493679832074),
    "race-of-three": ("converged", 0.4513724612642784),
    "target-of-three": ("converged", 0.6751398871532226),
    "class-contest": ("converged", 0.7513268093658798),
    "racing-tournament": ("converged", 0.7248082581367427),
}


def played(strategy, game):
    if game.rivals:
        return ds.compare(strategy, "STOP", game).value
    return ds.show(strategy, game).expected_turns


@pytest.mark.parametrize("name", ENDS)
def test_a_run_stopped_midway_resumes_to_the_same_strategy(name):
    shutil.copy(FIXTURES / f"{name}-midway.h5", "run.h5")
    assert ds.load_run("run.h5").status == "budget"
    run = ds.resume("run.h5", iterations=10**6)
    status, value = ENDS[name]
    assert run.status == status
    assert_close(played(run, run.game), value, 1e-5 if name == "hidden-rounds" else 1e-10)


@pytest.mark.parametrize(
    "name",
    ["scoring-table", "python-game", "visible-rounds", "hidden-rounds", "climb", "race-of-three"],
)
def test_a_finished_run_and_its_exports_play_as_they_did(name):
    run = ds.load_run(shutil.copy(FIXTURES / f"{name}.h5", "run.h5"))
    assert ENDS[name][0] in text("resume run.h5")
    for stored in (run, *FIXTURES.glob(f"exports/{name}.*")):
        assert_close(played(stored, run.game), ENDS[name][1])


def test_a_simulated_tournament_keeps_its_intervals():
    shutil.copy(FIXTURES / "simulated-tournament.h5", "run.h5")
    assert ds.load_run("run.h5")["standings"][0]["value"] == 0.625
    assert "56.16% to 68.84%" in text("resume run.h5")
