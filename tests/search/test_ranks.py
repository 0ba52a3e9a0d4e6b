"""Equal entrants share a rank, and only those proved to play identically are said to."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.search.tournament.ranking import compute_ranks
from tests.commands import text

PIG = ds.Game.named("pig", goal=30)
FIELD = {"Ann": "15", "Bo": "5", "Cy": "5", "Di": "2"}
EXPECTED = [("Ann", 1, ""), ("Bo", 2, ""), ("Cy", 2, "Bo"), ("Di", 4, "")]


def list_ranks(rows):
    return [(row["name"], int(row["rank"]), row["identical_to"]) for row in rows]


@pytest.mark.parametrize("options", [{}, {"rank": "wins"}, {"rank": "equilibrium"}])
def test_copies_share_a_rank_by_every_criterion(options):
    assert list_ranks(ds.tournament(FIELD, PIG, **options)["standings"]) == EXPECTED


def test_every_output_has_the_shared_rank():
    run = ds.tournament(FIELD, PIG, out="run.h5")
    terminal = text("resume run.h5 --verbose")
    assert re.findall(r"^ *(\d=?) +Cy ", terminal, re.MULTILINE)[:2] == ["2=", "2="]
    page = ds.write_report(run).read_text("utf-8")
    assert ">2=<" in page
    for output in (terminal, page):
        assert "Bo and Cy play identically." in output
    labels = [label.get_text() for label in run.figures()[0].axes[0].get_yticklabels()]
    assert labels == ["1. Ann", "2. Bo", "2. Cy", "4. Di"]
    exported = ds.export(run, "standings.csv")
    assert list_ranks(csv.DictReader(exported.read_text().splitlines())) == EXPECTED
    assert list_ranks(ds.tournament(file=exported, game=PIG)["standings"]) == EXPECTED


@pytest.mark.parametrize("ties", ["split", "lose"])
def test_simulated_copies_pool_their_games(ties):
    game = ds.Game(dice="d6", bust="face:1", rounds=3, ties=ties)
    exact = ds.tournament(FIELD, game)["standings"]
    rows = ds.tournament(FIELD, game, simulate=4000)["standings"]
    assert list_ranks(rows) == EXPECTED
    assert rows[1]["value"] == rows[2]["value"]
    for row, exact_row in zip(rows, exact, strict=True):
        assert row["value"] == pytest.approx(exact_row["value"], abs=4 * row["stderr"])


def test_simulated_ranks_are_shared_within_the_interval_of_the_best_of_a_group():
    rows = [(value, (value - 0.02, value + 0.02)) for value in (0.7, 0.5, 0.47, 0.44, 0.3)]
    standings = np.array(rows, [("value", float), ("interval", float, 2)])
    assert compute_ranks(standings, "value").tolist() == [1, 2, 2, 4, 5]


@pytest.mark.parametrize(
    ("game", "count", "kind"), [(PIG, 60, "tournament-race"), (ds.Game(), 2100, "tournament-large")]
)
def test_large_fields_rank_copies_equally(game, count, kind):
    cutoffs = np.random.default_rng(0).integers(13, 26, count).tolist()
    lines = [f"entrant{index},{cutoff}" for index, cutoff in enumerate(cutoffs)]
    Path("field.csv").write_text("\n".join(["name,cutoff", *lines]))
    run = ds.tournament(file="field.csv", game=game)
    assert run.kind == kind
    first_rows = {}
    for position, row in enumerate(run["standings"], 1):
        rank, name = first_rows.setdefault(row["cutoffs"][0], (position, row["name"]))
        assert (row["rank"], row["identical_to"] or row["name"]) == (rank, name)


def test_entries_are_compared_by_their_answers():
    entrants = {
        "cutoff": "10",
        "blind": lambda total: total <= 9,
        "watcher": lambda their_score, total: total < 4 + their_score // 8,
        "copy": lambda total, their_score: total - 4 < their_score // 8,
        "other": lambda their_score, total: total < 4 + their_score // 9,
    }
    rows = {row["name"]: row for row in ds.tournament(entrants, PIG)["standings"]}
    copies = {name: row["identical_to"] for name, row in rows.items() if row["identical_to"]}
    assert copies == {"blind": "cutoff", "copy": "watcher"}
    assert all(rows[copy]["rank"] == rows[original]["rank"] for copy, original in copies.items())


def test_equal_values_share_a_rank_without_a_claim_of_identical_play():
    """Two entries roll again after opposite faces of a fair coin."""
    game = ds.Game.from_functions(
        "start",
        {"heads": 1, "tails": 1},
        lambda situation, roll: [(1, roll)] if situation == "start" else [(1, "bank")],
        rounds=1,
    )
    entrants = {
        "always": lambda situation, total: True,
        "heads": lambda situation, total: situation == "heads",
        "tails": lambda situation, total: situation == "tails",
    }
    run = ds.tournament(entrants, game, out="run.h5")
    assert list_ranks(run["standings"]) == [("always", 1, ""), ("heads", 2, ""), ("tails", 2, "")]
    assert "identically" not in text("resume run.h5")
