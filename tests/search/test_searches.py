import json
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.equilibria import double_oracle, fictitious
from dicesearch.solve import hidden
from dicesearch.strategies.plan import best_rounds, played_out
from dicesearch.turn.flows import stacked
from tests import naive
from tests.commands import answer, assert_same_run, call, refusal, text
from tests.naive import assert_close


def test_a_climb_ends_in_a_true_cycle():
    run = ds.hillclimb("EXP")
    cycle = run["cycle"]
    assert run.status == "cycle"
    assert run["cutoffs"] == tuple(cycle[0])
    assert all(ds.compare(b, a).value > 0.5 for a, b in pairwise([*cycle, cycle[0]]))
    assert_close(run["value_vs_start"], ds.compare(run, "EXP").value)
    assert_close(run["exploitability"], ds.show(run).exploitability)
    assert_close(run["least_exploitable"]["exploitability"], run.history["exploitability"].min())


def test_each_step_is_the_best_tweak():
    path = ds.hillclimb("WARRIOR", iterations=5).history["cutoffs"]
    for here, there in pairwise(path):
        tweaks = here + np.vstack([np.eye(11, dtype=int), -np.eye(11, dtype=int)])
        assert_close(ds.compare(there, here).value, ds.pairwise_values(tweaks, here).max())


def test_a_climb_steps_across_totals_that_cannot_occur():
    found = answer("hillclimb --from STOP --objective mean")
    assert (found["status"], found["cutoffs"]) == ("local-optimum", list(ds.show("EXP").cutoffs))


def test_a_climb_against_a_mixture_ends_where_no_tweak_helps():
    run = ds.hillclimb("41", against="0.5*EXP+0.5*STOP")
    tweaks = run["cutoffs"] + np.vstack([np.eye(11, dtype=int), -np.eye(11, dtype=int)])
    best = max(ds.compare(tweak, "0.5*EXP+0.5*STOP").value for tweak in tweaks)
    assert best <= run["value_vs_opponent"] + 1e-13


def test_restarts_and_kicks_find_a_safe_vector():
    found = answer("hillclimb --from EXP --objective exploitability --restarts 1 --jobs 1")
    assert found["exploitability"] <= 0.0026


def test_batches_of_restarts_resume_and_keep_the_best():
    options = {"objective": "exploitability", "restarts": 70, "kicks": 1, "jobs": 1}
    whole = ds.hillclimb("6", ds.Game(dice="d4"), **options)
    assert len(whole["climbs"]) == 71
    assert_close(whole["exploitability"], min(c["exploitability"] for c in whole["climbs"]))
    broken = ds.hillclimb("6", ds.Game(dice="d4"), iterations=whole.iterations // 2, **options)
    assert_same_run(ds.resume(broken, iterations=10**6, jobs=1), whole)


def test_restarts_depend_on_the_seed_and_not_on_the_jobs():
    def climb(**options):
        return ds.hillclimb("41", objective="exploitability", restarts=4, kicks=2, **options)

    assert_same_run(climb(jobs=1), climb(jobs=2))
    assert climb(jobs=1)["climbs"] != climb(jobs=1, seed=1)["climbs"]


@pytest.mark.parametrize(
    "flags",
    [
        "--rounds 2",
        "--players 3 --ties lose",
        "--visible",
        "--payoff margin --objective mean",
        "--visible --objective exploitability --iterations 2",
    ],
)
def test_climbs_in_other_games_report_true_figures(flags):
    found = answer(f"hillclimb --from 6 --dice d4 {flags}")
    rules = flags.partition(" --objective")[0]
    assert_close(
        found["value_vs_start"], answer(f"compare {found['run']} 6 --dice d4 {rules}")["value"]
    )
    assert_close(
        found["exploitability"], answer(f"show {found['run']} --dice d4 {rules}")["exploitability"]
    )


@pytest.mark.parametrize(
    ("name", "value", "best", "cutoffs"),
    [
        ("EXP", 0.599449784432, 0.599449784432, [83, 61, 4, 5, 6, 7, 8, 9, 10, 61, 83]),
        (
            "META_PROBABILITY_2",
            0.538690127206,
            0.538690127206,
            [84, 76, 66, 5, 6, 7, 8, 9, 61, 72, 83],
        ),
        ("WARRIOR", 0.510790042655, 0.511071610392, None),
    ],
)
def test_targeting(name, value, best, cutoffs):
    found = answer(f"target {name}")
    assert_close([found["value"], found["best_value"]], [value, best])
    assert cutoffs in (None, found["cutoffs"])
    assert_close(answer(f"compare {found['run']} {name}")["value"], best)
    assert answer(f"target {found['run']}")["best_value"] > 0.5


def test_the_equilibrium():
    found = answer("equilibrium")
    assert (found["status"], found["method"]) == ("converged", "lp")
    assert (found["mean"], found["bust"]) == pytest.approx((26.069346, 0.4064456), abs=5e-7)
    assert Fraction(answer(f"show {found['run']} --exact")["exact_exploitability"]) < Fraction(
        1, 10**14
    )
    for name, value in {
        "EXP": 0.537702,
        "META_PROBABILITY_2": 0.503577,
        "WARRIOR": 0.500991,
    }.items():
        assert answer(f"compare {found['run']} {name}")["value"] == pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize(
    ("method", "tol"), [("lp", 1e-12), ("double-oracle", 1e-12), ("fictitious", 2e-5)]
)
def test_every_method_in_both_spaces(method, tol):
    free, mixed = (
        answer(f"equilibrium --method {method} --space {s} --tol {tol}") for s in ("any", "cutoffs")
    )
    assert free["status"] == mixed["status"] == "converged"
    assert max(free["exploitability"], mixed["cutoff_exploitability"]) <= tol + 1e-15
    assert (free["mean"], mixed["mean"]) == pytest.approx(
        (26.069346, 25.98387), abs=1e-5 + 5e3 * tol
    )
    assert mixed["exploitability"] == pytest.approx(1.47e-4, abs=1e-6 + 10 * tol)


@pytest.mark.parametrize("rules", naive.RULES[1:], ids=str)
@pytest.mark.parametrize("space", ["any", "cutoffs"])
def test_the_programme_for_other_dice(rules, space):
    run = ds.equilibrium(ds.Game(**rules), method="lp", space=space)
    assert run.status == "converged"
    assert run.result.get("cutoff_exploitability", run["exploitability"]) < 1e-12


def test_accelerated_averaging_is_quicker():
    gains = [
        answer(f"equilibrium --method fictitious --iterations 5000 --averaging {a}")
        for a in ("accelerated", "classic")
    ]
    assert [found["status"] for found in gains] == ["budget"] * 2
    assert 2 * gains[0]["exploitability"] < gains[1]["exploitability"]


def test_fictitious_play_over_rounds_keeps_a_bounded_pool(monkeypatch):
    game = ds.Game(dice="d3", rounds=2)
    monkeypatch.setattr(fictitious, "_REPLIES_BETWEEN_THINNINGS", 50)
    run = ds.equilibrium(game, method="fictitious", iterations=600)
    plan = ds.strategy(run, game)
    assert len(plan.weights) <= 50 + len(plan.distribution)
    assert run["exploitability"] < 1e-3
    finals = [played_out(game, best_rounds(game, worth))[0] for worth in plan.worths]
    assert_close(plan.weights @ stacked(finals), run["distribution"])


def test_the_double_oracle_survives_failing_masters(monkeypatch):
    real, calls = double_oracle.restricted_equilibrium, iter(range(10**6))
    monkeypatch.setattr(
        double_oracle,
        "restricted_equilibrium",
        lambda *a: None if next(calls) % 10 < 3 else real(*a),
    )
    assert ds.equilibrium(ds.Game(dice="d6"), method="double-oracle").status == "converged"
    monkeypatch.setattr(double_oracle, "restricted_equilibrium", lambda *a: None)
    run = ds.equilibrium(method="double-oracle", iterations=60)
    assert_close(run["exploitability"], run.history["exploitability"].min())


def test_an_unreachable_tolerance_is_admitted():
    run = ds.equilibrium(method="double-oracle", tol=0)
    assert run["exploitability"] < 1e-13
    assert run.status == ("converged" if run.state["best"]["gain"] == 0 else "stalled")


def test_the_pure_vector_is_the_least_exploitable_of_all():
    game = ds.Game(dice="d4")
    everyone = np.array(list(product(*(range(point, 16) for point in game.turn.points))))
    least = hidden.exploitabilities(game, ds.distributions(everyone, game)).min()
    run = ds.equilibrium(game, space="pure")
    assert_close([run["exploitability"], run["lower_bound"]], [least] * 2, 2e-12)


def test_the_contests_pure_vector():
    # An integer programme finds no vector on which cutoff replies gain less than 0.002454241, and
    # any rule gains 0.002477458 on that one. Against any rule, another vector is a little safer.
    found = answer("equilibrium --space pure")
    game, final = ds.Game(), found["distribution"]
    worth = naive.worth(game, final)
    assert_close(found["exploitability"], naive.best_turn(game, worth, worth(0), 120) - 0.5)
    assert 0.002454241 <= found["cutoff_exploitability"] < found["exploitability"] < 0.002477458
    assert found["lower_bound"] == pytest.approx(found["exploitability"], abs=2e-12)


def test_a_loose_proof_can_be_tightened():
    run = ds.resume(ds.equilibrium(space="pure", tol=1e-3), tol=1e-9)
    assert run["exploitability"] - run["lower_bound"] < 1.1e-9


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("hillclimb --from rolls:9", "rolls:9 is neither"),
        ("hillclimb --from EXP --objective against", "go together"),
        ("hillclimb --from EXP --restarts 1e9", "--restarts must be"),
        ("equilibrium --tol nan", "--tol must be"),
        ("equilibrium --time -1", "--time must be"),
        ("equilibrium --jobs 0", "--jobs must be"),
        ("equilibrium --out /proc/nowhere/run.h5", "Cannot write"),
        ("equilibrium --out .", "not a regular file"),
        ("resume nothing.h5", "no run file"),
    ],
)
def test_bad_options_are_explained(command, cause):
    assert cause in refusal(command)


def test_input_refused_in_the_first_step_loses_and_leaves_nothing():
    too_long = "equilibrium --rounds 100 --dice 4d6"
    kept = ds.target("EXP", out="kept.h5")
    for out in ("--out kept.h5 --force", "--out new.h5"):
        assert "highest final score" in refusal(f"{too_long} {out}")
    assert [run["run"] for run in ds.list_runs(".")] == ["kept.h5"]
    assert_same_run(ds.load_run("kept.h5"), kept)


def test_runs_are_listed_with_their_state():
    assert "No runs yet" in text("runs")
    paths = [
        answer(c)["run"] for c in ("target EXP", "equilibrium --method fictitious --iterations 9")
    ]
    with open("runs/junk.h5", "w") as file:
        file.write("junk")
    listed = {run["run"]: run["status"] for run in answer("runs")["runs"]}
    assert listed == {paths[0]: "converged", paths[1]: "budget", "runs/junk.h5": "unreadable"}
    assert "not a dicesearch run" in text("runs")


def test_a_climb_in_a_race_ends_where_no_step_helps_and_says_what_that_costs():
    game = ds.Game.named("farkle-simple", goal=2000)
    run, best = ds.hillclimb("300", game), ds.equilibrium(game)
    cutoffs = np.array(run["cutoffs"])
    assert run.status == "local-optimum"
    assert not (np.diff(run.history["cutoffs"], axis=0) % 50).any()
    for tweak in 50 * np.vstack([np.eye(6, dtype=int), -np.eye(6, dtype=int)]):
        assert ds.compare(cutoffs + tweak, run, game).value < 0.5 + 1e-9
    against_best = ds.compare(run, best, game).value
    assert run["against_best_play"] == pytest.approx(
        {"value": against_best, "cost": 0.5 - against_best, "error": 0}
    )
    assert ds.compare("300", best, game).value + 0.02 < against_best < 0.5
    assert_close(run["exploitability"], ds.target(run)["best_value"] - 0.5)


def test_a_game_with_very_many_situations_climbs_on_one_cutoff():
    finished = call("hillclimb --from 1 --game zombie --rounds 1 --hidden --objective mean --json")
    found = json.loads(finished.out)
    means = [ds.show(cutoff, ds.load_run(found["run"]).game).mean for cutoff in (2, 3, 4)]
    assert "one cutoff that they all share" in finished.err
    assert (found["shared_cutoff"], found["cutoffs"]) == (True, [2 + int(np.argmax(means))])


def test_fictitious_play_on_a_general_turn():
    game = ds.Game.named("farkle-simple", dice="3d6", rounds=1, visible=False)
    slow, exact = ds.equilibrium(game, method="fictitious", tol=1e-3), ds.equilibrium(game)
    assert (slow.status, exact.status) == ("converged", "converged")
    assert 0.5 - 1e-3 <= ds.compare(slow, exact).value <= 0.5 + 1e-12
