import base64
import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import nashpy
import numpy as np
import pytest

import dicesearch as ds
from tests.commands import answer, call, refusal, text
from tests.naive import assert_close

RUNS = [
    "hillclimb --from 6 --dice d4",
    "hillclimb --from 6 --dice d4 --objective exploitability --restarts 1 --kicks 2 --jobs 1",
    "target WARRIOR",
    "target 5 --dice d3 --rounds 2 --visible",
    "equilibrium --method fictitious --iterations 500",
    "equilibrium --space pure --dice d4",
    "equilibrium --ties lose --safest --dice d4",
    "equilibrium --dice d3 --rounds 3",
    "equilibrium --dice d3 --visible --players 3",
    "equilibrium --game pig --goal 20",
    "equilibrium --game pig --goal 20 --players 1",
    "tournament",
    "equilibrium --game farkle --goal 1000",
    "equilibrium --game hog --goal 12",
    "equilibrium --game farkle-simple --goal 1000 --players 1",
    "equilibrium --game farkle --dice 3d6 --rounds 2 --hidden --tol 1e-3",
    "equilibrium --game two-dice-pig --dice 2d3 --rounds 2",
    "hillclimb --from 300 --game farkle-simple --goal 1000",
    "target 5 --game hog --goal 12",
]
NAMES = ["=SUM(A1)", "<script>alert(1)</script>", "[bold]x[/]", 'say "hi" \\', "$x_$", "a\x1b[31m"]


@pytest.mark.parametrize("command", RUNS)
def test_every_run_prints_reports_and_exports(command):
    printed = text(f"{command} --out run.h5")
    text("report run.h5")
    page = Path("run.html").read_text()
    assert printed.splitlines()[0] in page
    assert "http" not in page
    for svg in re.findall(r'base64,([^"]+)', page) or [None]:
        assert ElementTree.fromstring(base64.b64decode(svg)).tag.endswith("svg")
    run = ds.load_run("run.h5")
    game = ds.Game(**run.settings["game"])
    text("export run.h5 -o back.json")
    np.testing.assert_equal(
        ds.strategy("back.json", game).to_tree(),
        ds.strategy(run, game).to_tree(),
    )
    assert "back.json" in text(f"show back.json {game.flags()}")


@pytest.mark.parametrize("command", ["equilibrium", "target EXP", "equilibrium --dice d{0,1,3}"])
def test_a_policy_reads_back_from_csv(command):
    flags = command.partition("--")[1] + command.partition("--")[2]
    text(f"{command} --out run.h5")
    text("export run.h5 -o policy.csv")
    assert Path("policy.csv").read_text().startswith("point,total,roll_probability\n")
    assert (
        answer(f"show policy.csv {flags}")["distribution"]
        == answer(f"show run.h5 {flags}")["distribution"]
    )


def test_pictures_and_refusals():
    text("target EXP --out run.h5")
    text("report run.h5 -o run.png")
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in refusal("report run.h5 -o run.png")
    assert ".html, .png or .svg" in refusal("report run.h5 -o run.pdf")
    assert "holds a tournament" in refusal("export run.h5 -o run.nfg")


def test_an_unfinished_run_says_so():
    for command in (
        "tournament --random 3000",
        "equilibrium --game notone",
        "target EXP --visible",
    ):
        assert "resume" in text(f"{command} --iterations 1 --out run.h5 --force")
        text("report run.h5 --force")
        assert "Resume it" in refusal("export run.h5 -o run.json")


def test_names_stay_text_everywhere():
    with open("field.csv", "w", newline="") as file:
        csv.writer(file).writerows([name, *[20 + 7 * n] * 11] for n, name in enumerate(NAMES))
    printed = text("tournament --file field.csv --out run.h5")
    assert all(name in printed for name in NAMES[:-1])
    assert "\x1b" not in printed
    for command in ("report run.h5", "export run.h5 -o out.csv", "export run.h5 -o out.nfg"):
        text(command)
    assert "<script>" not in Path("run.html").read_text()
    assert "\n'=SUM(A1)," in Path("out.csv").read_text()
    assert r'"say \"hi\" /"' in Path("out.nfg").read_text()
    again = {row["name"] for row in answer("tournament --file out.csv")["standings"]}
    assert again >= set(NAMES[:-1])


def test_peers_solve_the_exported_matrix_alike():
    run = ds.tournament(["EXP", "STOP", "XXV", "FORTY_ONE", "rolls:9"])
    written = ds.export(run, "field.nfg").read_text()
    payoffs = np.array(written.split('""')[1].split(), float).reshape(5, 5, 2)
    mine, theirs = payoffs[..., 0].T, payoffs[..., 1].T
    assert_close(mine + theirs, np.ones((5, 5)))
    weights = nashpy.Game(mine - 0.5).linear_program()[0]
    assert_close(weights, [row["equilibrium_weight"] for row in run["standings"]], 1e-7)


def test_names_that_other_programs_cannot_take_as_they_are():
    names = ["José", "Jose", "Ann  Lee", " a\\", "李"]
    ds.tournament(dict.fromkeys(names, "EXP"), out="run.h5")
    text("export run.h5 -o out.nfg")
    assert '{ "Jose" "Jose (2)" "Ann Lee" "a/" "U+674E" }' in Path("out.nfg").read_text("ascii")
    assert "add --excel" in call("export run.h5 -o plain.csv").err
    assert not call("export run.h5 -o excel.csv --excel").err
    assert Path("excel.csv").read_bytes() == b"\xef\xbb\xbf" + Path("plain.csv").read_bytes()
    assert answer("tournament --file excel.csv")["standings"][0]["name"] == "José"
    assert "is for a .csv" in refusal("export run.h5 -o out.json --excel")


def test_a_large_race_is_written_for_gambit_too():
    run = ds.tournament(game="pig", goal=9, random=60)
    payoffs = ds.export(run, "race.nfg").read_text().split('""')[1].split()
    first, second = (row["cutoffs"] for row in run["standings"][::59])
    assert len(payoffs) == 2 * 60**2
    assert float(payoffs[2 * 59]) == pytest.approx(ds.compare(second, first, run.game).value)
