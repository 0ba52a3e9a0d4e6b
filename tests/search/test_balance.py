"""`balance`, of one game and of its variants."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.search.balance.play import play_figures
from dicesearch.search.balance.variants import read_vary
from dicesearch.turn.stakes import Stakes
from tests.commands import answer, assert_same_run, refusal, text
from tests.naive import assert_close

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-2"
SMALL = "--game pig --dice d3 --goal 9"
FARKLE = "--game farkle-simple --dice 3d6 --goal 500"


def test_pig_has_its_published_figures():
    found = answer("balance --game pig --out pig.h5")
    assert_close(found["values"], [0.530592725274, 0.469407274726], 1e-12)
    assert_close(found["turns"], 19.251273524, 1e-9)
    assert found["fair_start"] == [0, 4]
    assert_close(found["fair_values"][0], 0.50159474, 1e-8)
    assert (found["cutoffs"], found["cutoffs_proved_best"], found["missing"]) == ([25], True, {})
    assert found["check"] < 1e-13
    assert_close(sum(found["lengths"]), 1, 1e-13)
    said = " ".join(text("resume pig.h5").split())
    assert said.index("seat 1 wins 53.06%") < said.index("over by then") < said.index("Checked")
    assert "Half-way is the end of round 5" in said


def test_farkle_has_its_published_fairest_start():
    game = ds.Game.named("farkle-simple")
    best = ds.strategy("OPTIMAL", game)
    start = play_figures(game, best, [0.536953031813, 0.463046968187])[1]
    assert start["fair_start"] == [0, 200]
    assert_close(start["fair_values"][0], 0.504002188330, 1e-12)


@pytest.mark.parametrize(
    "game",
    [
        f"{SMALL} --finish last-turn --ties replay",
        f"{SMALL} --finish even-turns",
        f"{SMALL} --start 0,3",
        f"{SMALL} --players 3",
        FARKLE,
        "--dice d4",
        "--dice d4 --rounds 2 --visible",
    ],
)
def test_skill_is_what_compare_finds(game):
    found = answer(f"balance {game}")
    for key, rival in (("skill", "EXP"), ("skill_cutoffs", ",".join(map(str, found["cutoffs"])))):
        assert_close(found[key], answer(f"compare OPTIMAL {rival} {game}")["value"], 1e-12)
    assert found["skill_cutoffs"] <= found["skill"] + 1e-13


def test_no_cutoff_beats_those_proved_best_and_no_start_is_fairer():
    game = ds.Game.named("pig", dice="d4", goal=14, finish="even-turns")
    found = ds.balance(game)
    values = [ds.compare("OPTIMAL", str(cutoff), game).value for cutoff in range(1, 16)]
    assert found["cutoffs_proved_best"]
    assert_close(found["skill_cutoffs"], min(values), 1e-12)
    starts = [start for lead in range(6) for start in ((lead, 0), (0, lead))]
    gaps = [np.ptp(ds.equilibrium(game, start=start)["values"]) for start in starts]
    assert tuple(found["fair_start"]) == starts[np.argmin(gaps)]


def test_a_head_start_in_one_visible_round_is_worth_what_a_chase_leaves():
    game = ds.Game.named(dice="d4", visible=True)
    found = ds.balance(game)
    lead, turn = found["fair_start"][0], game.turn
    chases = [turn.best_play(Stakes.of(np.append(np.zeros(gap), [0.5, 1]))) for gap in range(200)]
    holds = 1 - np.array([chase.value for chase in chases])
    firsts = [turn.best_play(Stakes.of(holds[each:])).value for each in range(20)]
    assert lead == np.abs(np.array(firsts) - 0.5).argmin() > 0
    assert_close(found["fair_values"], [firsts[lead], 1 - firsts[lead]], 1e-12)


@pytest.mark.parametrize(
    ("game", "missing"),
    [
        (f"{SMALL} --players 1", {"fair_start", "leader_loses", "skill", "skill_cutoffs"}),
        ("--dice d4", {"leader_loses"}),
        ("--dice d3 --rounds 2 --visible --ties lose", {"fair_start"}),
        ("--dice d3 --rounds 2 --payoff margin", set()),
        ("--game pig --goal 10", {"leader_loses"}),
    ],
)
def test_a_figure_that_a_game_lacks_is_null_with_a_reason(game, missing):
    found = answer(f"balance {game} --out run.h5")
    asked = ("values", "turns", "fair_start", "leader_loses", "skill", "skill_cutoffs")
    assert {key for key in asked if found[key] is None} == found["missing"].keys() == missing
    said = " ".join(text("resume run.h5").split())
    assert all(reason in said for reason in found["missing"].values())
    assert "The balance of" in ds.write_report("run.h5").read_text()


def test_solitaire_lasts_its_expected_turns():
    found = ds.balance("pig", players=1)
    assert_close(found["turns"], 12.545232351955, 1e-11)
    assert_close(found["exp_turns"], ds.show("EXP", "pig", players=1).expected_turns)


def test_a_run_stopped_after_any_step_reports_and_resumes():
    whole = ds.balance("pig", dice="d3", goal=4)
    for steps in range(whole.iterations - 5, whole.iterations):
        assert "budget" in text(
            f"balance --game pig --dice d3 --goal 4 --iterations {steps} --out cut.h5 --force"
        )
        assert_same_run(ds.resume("cut.h5", iterations=10**6), whole)


def test_a_sweep_has_the_figures_of_each_variant_and_keeps_them_past_a_refusal():
    found = answer(
        f"balance {SMALL} --vary goal=8..12:4,5000 --vary dice=d3,d4 --jobs 1 --out s.h5"
    )
    rows = found["rows"]
    assert [(r["goal"], r["dice"]) for r in rows] == [
        (g, d) for g in (8, 12, 5000) for d in ("d3", "d4")
    ]
    alone = answer("balance --game pig --dice d4 --goal 12")
    for key in ("values", "turns", "fair_start", "fair_values", "skill", "leader_loses"):
        assert (rows[3][key], rows[4][key]) == (alone[key], None)
    assert "1,000" in rows[4]["error"]
    assert "Refused" in text("resume s.h5")
    table = list(csv.DictReader(ds.export("s.h5", "s.csv").read_text().splitlines()))
    assert (table[3]["dice"], float(table[3]["value_2"])) == ("d4", alone["values"][1])
    assert table[4]["turns"] == "" and "1,000" in table[4]["note"]
    assert ds.write_report("s.h5").read_text().count("<img") == 4


def test_a_sweep_is_the_same_in_parallel_and_when_resumed():
    vary = {"goal": range(5, 8), "players": [1, 2]}
    whole = ds.balance("pig", dice="d3", vary=vary, jobs=1)
    cut = ds.balance("pig", dice="d3", vary=vary, jobs=1, iterations=2)
    assert (cut.status, cut["rows"]) == ("budget", whole["rows"][:2])
    assert cut.figures()
    assert_same_run(ds.resume(cut, iterations=6, jobs=2), whole)


def test_a_scoring_entry_is_changed_added_or_removed():
    game = ds.Game.named("farkle-simple", dice="3d6", goal=500)
    rows = ds.balance(game, vary=["5=none,100", "scoring.321=200"], jobs=1)["rows"]
    table = {**dict(game.scoring), "123": 200}
    without = {key: score for key, score in table.items() if key != "5"}
    for row, scoring in zip(rows, (without, {**table, "5": 100}), strict=True):
        expected = ds.Game.named(game, scoring=tuple(scoring.items()))
        assert row["values"] == ds.equilibrium(expected)["values"]
    assert [(row["5"], row["scoring.321"]) for row in rows] == [("none", 200), (100, 200)]


def test_a_python_game_is_swept_without_its_file():
    Path("mine.py").write_text(text("games hog --file"))
    cut = ds.balance("mine.py", vary="goal=6,9", iterations=1)
    Path("mine.py").unlink()
    assert ds.resume(cut, iterations=2)["rows"][1]["values"] == ds.balance("hog", goal=9)["values"]


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("goal=1000..1100", [1000, 1050, 1100]),
        ("Goal = 50, 100..310:100, 50", [50, 100, 200, 300]),
        ("players=2..4", [2, 3, 4]),
        ("dice=6d6,2d{1,1,2}", ["6d6", "2d{1,1,2}"]),
        ("bust=sum:2,12,face:1", ["sum:2,12", "face:1"]),
        ("start=0,0..100;50,0", [[0, 0], [0, 50], [0, 100], [50, 0]]),
        ("visible=true,false", [True, False]),
        ("bust-loses=turn,all", ["turn", "all"]),
        ({"goal": np.linspace(100, 200, 2)}, [100, 200]),
        ({"start": [(0, 50), "50,0"]}, [[0, 50], [50, 0]]),
    ],
    ids=str,
)
def test_values_are_read_as_meant(given, values):
    assert read_vary(ds.Game.named("farkle"), given)[0]["values"] == values


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary goal", "a rule and its values"),
        ("--vary goal=", "no values"),
        ("--vary gaol=5", "Did you mean goal?"),
        ("--vary goal=5,000", "no commas"),
        ("--vary goal=9..5", "must rise"),
        ("--vary goal=5..9:0", "must rise"),
        ("--vary goal=1..1000000000000", "the limit is 1,000"),
        ("--vary goal=1..100 --vary least=0..10", "1,100 variants"),
        ("--vary goal=5 --vary goal=6", "twice"),
        ("--vary goal=5 --vary entry=1 --vary least=1", "at most 2 rules"),
        ("--vary finish=never", "at-once, last-turn"),
        ("--vary 111=5", "no scoring table"),
        ("--vary goal=5000,6000", "No variant can be solved"),
        ("--goal 200 --players 6", "Lower --goal or --players"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(flags, words):
    assert words in refusal(f"balance --game pig {flags} --out run.h5")
    assert not list(Path().iterdir())


def test_a_scoring_key_that_cannot_be_thrown_is_refused():
    assert "never shows" in refusal(f"balance {FARKLE} --vary 777=100")


def test_a_variants_text_stays_text():
    ds.balance("pig", goal=5, vary={"dice": ["d3", "=<b>x\x1b"]}, out="run.h5", jobs=1)
    assert "<b>x" not in ds.write_report("run.h5").read_text()
    assert "\n'=<b>x\\x1b," in ds.export("run.h5", "run.csv").read_text()
    assert "\x1b" not in text("resume run.h5")


@pytest.mark.parametrize("name", ["balance", "balance-sweep"])
def test_a_stored_run_resumes_to_the_same_figures(name):
    run = ds.resume(shutil.copy(FIXTURES / f"{name}-midway.h5", "run.h5"), iterations=10**6, jobs=1)
    found, fresh = run.result.get("rows", [run])[-1], answer(f"balance {SMALL}")
    assert run.status == "converged"
    for key in ("values", "turns", "fair_values", "skill", "skill_cutoffs"):
        assert_close(found[key], fresh[key], 1e-12)


def test_simulated_rounds_have_one_length():
    found = answer("simulate EXP STOP --rounds 3 --games 100")
    assert (found["turns"], found["turns_stderr"], found["lengths"]) == (6, 0, [0] * 6 + [1])


def test_simulated_lengths_do_not_depend_on_the_cores():
    one, two = (ds.simulate("4", "6", "pig", goal=20, games=70_000, jobs=jobs) for jobs in (1, 2))
    assert one == two
    assert len(one.figures()) == 1
    assert "mean length" in one._repr_html_()
