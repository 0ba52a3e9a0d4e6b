"""A title or a first sentence claims no more than the run shows."""

import os
import re
from pathlib import Path

import dicesearch as ds
from dicesearch.report import runs
from dicesearch.report.blocks import short_names
from dicesearch.report.pictures import figure_of
from tests.commands import answer, spawn, text

PIG = "--game pig --goal 30"


def said(command):
    return " ".join(text(command).split())


def test_entrants_who_play_alike_share_first_place():
    Path("field.csv").write_text("name,cutoff\nAnn,20\nBo,20\nCy,20\n")
    page = said(f"tournament --file field.csv {PIG} --out run.h5")
    assert "First place is shared by Ann, Bo and Cy" in page
    assert "winner" not in page and "clear order" not in page
    assert ds.load_run("run.h5")["winners"] == ["Ann", "Bo", "Cy"]


def test_a_simulated_contest_says_so_first_and_names_no_winner_by_luck():
    Path("field.csv").write_text("name,cutoff\nAnn,20\nBo,21\nCy,2\n")
    page = said(f"tournament --file field.csv {PIG} --simulate 300 --out run.h5")
    assert "simulated" in page[:200] and "no clear winner" in page[:300]
    assert set(ds.load_run("run.h5")["winners"]) == {"Ann", "Bo"}


def test_a_disqualification_is_on_the_first_screen_with_a_link():
    for name, body in {"ann": "total < 20", "bo": "total < 9", "cy": "1 / 0"}.items():
        Path("class", name).mkdir(parents=True)
        Path("class", name, "entry.py").write_text(f"def play(total):\n    return {body}\n")
    answer(f"tournament class {PIG} --out run.h5")
    page = ds.write_report("run.h5").read_text("utf-8")
    link = re.search(r'is disqualified\. See <a href="#(\w+)"', page)
    assert link.start() < page.index("<h2") and f'id="{link[1]}"' in page


def test_long_paths_keep_what_tells_them_apart():
    names = [f"submissions/week-nine/{who}/my_strategy_for_pig.py" for who in ("ann", "bo")]
    assert short_names(names) == ["ann", "bo"]
    assert len({*short_names([f"{'a' * 40}{n}{'b' * 40}" for n in range(3)])}) == 3


def test_a_sweep_names_only_the_rules_that_its_variants_share():
    page = said("balance --game pig --vary goal=20,30,40,50,60 --iterations 2 --out run.h5")
    assert "2 of its 5 variants" in page[:150] and "So far, the fairest" in page
    answer("resume run.h5 --iterations 1000")
    report = ds.write_report("run.h5").read_text("utf-8")
    assert not re.search("(to|goal) 100\\b", report) and "unfinished" not in report
    axes = figure_of(runs.panels(ds.load_run("run.h5"))).axes[0]
    assert [line.get_ydata()[0] for line in axes.lines if "fair" in line.get_label()] == [50]


def test_an_unfinished_search_is_not_called_best_play():
    page = said("equilibrium --method fictitious --iterations 5")
    assert page.startswith("An unfinished search for best play")


def test_a_notebook_s_missing_backend_does_not_stop_a_report():
    answer("target EXP --out run.h5")
    environment = {**os.environ, "MPLBACKEND": "inline-and-not-installed"}
    process = spawn("report run.h5 -o run.png", env=environment)
    assert process.communicate()[1] == "" and Path("run.png").read_bytes()[1:4] == b"PNG"
