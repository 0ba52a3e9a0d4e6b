"""What format version 1 stored still opens, resumes to the same values, and plays the same.

The files were written at commit 129dfb9, and the figures are those that its code gave.
"""

import shutil
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch import Game
from tests.commands import text
from tests.naive import assert_close

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"

TWO_ITERATIONS_ON = {
    "backgammon-match": ("standings", 0.4583333333333333),
    "backgammon-tune": ("value", -0.05),
    "darts": ("expected", 7.896718422106154),
    "equilibrium-fictitious-pool": ("exploitability", 0.020155767904345256),
    "equilibrium-fictitious": ("exploitability", 0.00864483953278139),
    "equilibrium-induction": ("values", [0.3905842388705726, 0.6094157611294274]),
    "equilibrium-lp": ("mean", 26.069346233934716),
    "equilibrium-pure": ("exploitability", 0.004856598857149563),
    "hillclimb": ("mean", 22.126931856275935),
    "scoring": ("win", 0.008),
    "target": ("iterations", 7),
    "tournament-large": ("standings", 0.5826875),
    "tournament": ("standings", 0.5472595710686594),
}
# Each seat's value in equilibrium, and against the cutoff 4. In solitaire both are turns.
GAMES = {
    "race": ([0.6839050131926121, 0.3160949868073879], [0.8985411033079478, 0.7804829213474128]),
    "race-loses-all": (
        [0.6203886895689956, 0.3796113104310044],
        [0.7854238990721532, 0.6493239732074669],
    ),
    "solitaire": ([3.337386949172189], [3.337386949172189]),
    "one-visible-round": (
        [0.20501604251613142, 0.306239485379811, 0.48874447210405747],
        [0.4132669477891242, 0.414768525574805, 0.5196324709610285],
    ),
    "three-visible-players": (
        [0.2851228713989258, 0.33290910720825195, 0.38196802139282227],
        [0.41054534912109375, 0.48692649602890015, 0.5277170240879059],
    ),
    "visible-loses-all": (
        [0.38253529659518515, 0.6174647034048149],
        [0.5393264822914411, 0.7066965062467083],
    ),
}


def copied(name):
    shutil.copy(FIXTURES / f"{name}.h5", "run.h5")
    return ds.load_run("run.h5")


def played(strategy, game):
    if game.rivals:
        return ds.compare(strategy, "4", game).values
    return [ds.show(strategy, game).expected_turns]


@pytest.mark.parametrize("kind", TWO_ITERATIONS_ON)
def test_a_stored_run(kind):
    stored, (key, wanted) = copied(kind), TWO_ITERATIONS_ON[kind]
    assert stored.kind == kind
    assert "status" in text("resume run.h5")
    resumed = ds.resume("run.h5", iterations=stored.iterations + 2)
    assert resumed.iterations > stored.iterations or stored.status == "converged"
    found = resumed[key][0]["value"] if key == "standings" else resumed[key]
    assert_close(found, wanted, 1e-9)


def test_a_stored_double_oracle_keeps_its_pool_and_converges():
    """Its path depends on how the pool is solved, but its end does not."""
    stored = copied("equilibrium-double-oracle")
    assert_close(ds.show(stored).exploitability, stored["exploitability"], 1e-9)
    resumed = ds.resume("run.h5", iterations=stored.iterations + 1)
    rows = stored.state["pool"]["distributions"]
    assert_close(resumed.state["pool"]["distributions"][:-1, : rows.shape[1]], rows, 0)
    resumed = ds.resume("run.h5", iterations=10**6)
    assert resumed.status == "converged"
    assert ds.show(resumed).exploitability <= 2 * resumed.settings["tol"]


def test_a_stored_strategy_keeps_its_value():
    stored = FIXTURES / "equilibrium-lp.h5"
    assert ds.compare(stored, "EXP").value == pytest.approx(0.537702, abs=5e-7)


@pytest.mark.parametrize("name", GAMES)
def test_a_solve_stopped_midway_resumes_to_the_same_values_and_play(name):
    assert copied(f"games/{name}-midway").status == "budget"
    run = ds.resume("run.h5", iterations=10**6)
    assert run.status == "converged"
    assert_close(run["values"], GAMES[name][0])
    assert_close(played(run, run.game), GAMES[name][1])


@pytest.mark.parametrize("name", GAMES)
def test_a_finished_solve_and_its_export_play_as_they_did(name):
    run = copied(f"games/{name}")
    assert_close(ds.resume(run)["values"], GAMES[name][0])
    assert "Wrote" in text("report run.h5")
    for stored in (run, FIXTURES / f"exports/playbook-{name}.json"):
        assert_close(played(stored, run.game), GAMES[name][1])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("target-race", [0.872023929957386, 0.723110205717483]),
        ("target-race-midway", [0.872023929957386, 0.723110205717483]),
        ("target-race-loses-all-midway", [0.7436914203512047, 0.581121690834058]),
    ],
)
def test_a_stored_targeting_ends_on_the_same_reply(name, values):
    run = ds.resume(copied(f"games/{name}"), iterations=10**6)
    assert_close(run["best_values"], values)
    assert_close(ds.compare(run, "5", run.game).values, values)


@pytest.mark.parametrize(
    ("kind", "game", "against_exp"),
    [
        ("cutoffs", Game(), 0.5296637159512293),
        ("rolls", Game(), 0.5027107194541377),
        ("mixture", Game(), 0.5083968721352302),
        ("policy", Game(dice="d4"), 0.5018442556891375),
        ("plan", Game(dice="d3", rounds=2), 0.5082538045442363),
    ],
)
def test_an_export_of_each_kind_plays_as_it_did(kind, game, against_exp):
    stored = FIXTURES / f"exports/{kind}.json"
    assert ds.show(stored, game).kind == kind
    assert_close(ds.compare(stored, "EXP", game).value, against_exp)
