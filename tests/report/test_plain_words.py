"""What the commands and the pages say first, what they keep for later, and what they suggest."""

import re
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.report.sheets import TO_THE_GOAL, Sampler
from dicesearch.report.terminal import Terminal
from dicesearch.report.wording import outlook, weakness
from tests.commands import answer, text

PIG = "--game pig --goal 20"


def flat(words):
    return " ".join(words.split())


def page_of(command):
    text(f"{command} --out run.h5")
    return Path(answer("report run.h5")["file"]).read_text()


def words_of(page):
    return flat(unescape(re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])))


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("hillclimb --from 6 --dice d4", "value_vs_start"),
        ("target META_PROBABILITY_2", "best_value"),
        ("compare EXP STOP", "value"),
    ],
)
def test_the_chance_comes_first_and_its_digits_only_when_asked_for(command, key):
    chance, said = answer(command)[key], text(command)
    assert f"{chance:.2%} chance of winning" in flat(said.split("\n\n")[1])
    digits = f"{chance:.12f}"[:9]
    assert digits not in said
    assert digits in text(f"{command} --verbose")
    assert answer(f"{command} --verbose").keys() == answer(command).keys()


@pytest.mark.parametrize(
    "command",
    [
        "hillclimb --from EXP --dice d4",
        "hillclimb --from 6 --dice d4",
        f"hillclimb --from 6 {PIG}",
        "target 5 --dice d4 --payoff margin",
        f"equilibrium {PIG}",
        f"equilibrium {PIG} --players 1",
        "equilibrium --dice d4 --method fictitious --iterations 5",
        "tournament EXP STOP rolls:3",
        f"balance {PIG}",
        "strategies",
        "show 0.5*STOP+0.5*XXV",
        f"show 9 {PIG} --players 1",
        "compare EXP STOP",
        "simulate EXP STOP --games 99",
        f"advise {PIG} --total 5",
        "games",
        "games pig",
    ],
)
def test_the_output_fits_80_columns_and_ends_with_a_command_that_runs(command, monkeypatch):
    monkeypatch.setattr(Terminal, "width", 80)
    *lines, last = text(command).splitlines()
    if command != "games pig":  # It prints the game's file as it is.
        assert max(map(len, lines)) <= 80
    assert "`" not in "".join(lines)
    assert last.startswith("  dicesearch ")
    assert text(last.removeprefix("  dicesearch "))


def test_a_suggestion_overwrites_nothing():
    Path("run.html").write_text("mine")
    last = text("tournament EXP STOP --out run.h5").splitlines()[-1]
    text(last.removeprefix("  dicesearch "))
    assert Path("run.html").read_text() == "mine"
    assert Path("run-2.html").exists()


def test_a_margin_and_solitaire_are_not_called_chances():
    for command in (
        "compare EXP STOP --payoff margin",
        "target EXP --dice d4 --payoff margin",
        f"advise {PIG} --players 1 --total 5",
        f"equilibrium {PIG} --players 1",
    ):
        assert "chance of winning" not in flat(text(command))


def test_a_narrow_edge_does_not_look_level():
    game = ds.Game()
    assert outlook(game, 0.499979, 0.5) == "a 49.998% chance of winning"
    assert outlook(game, 0.85) == "an 85.00% chance of winning"
    assert "a 43.33% chance" in weakness(ds.Game(players=3), 0.1)
    assert "chance of winning" not in weakness(ds.Game(ties="lose"), 0.1)


def test_a_page_has_the_finding_its_picture_the_rules_how_to_play_and_then_the_evidence():
    page = page_of(f"equilibrium {PIG}")
    parts = ["seat 1 wins 61.56%", "<img", "The rules", "How to play", "The evidence", "0.6155"]
    places = [page.index(part, page.index("<body>")) for part in parts]
    assert places == sorted(places)
    assert "`" not in page


def test_a_grid_of_best_play_is_exact_for_the_scores_that_label_it():
    game = ds.Game.named("pig")
    sampler = Sampler(game, ds.strategy("OPTIMAL", game))
    (sheet,) = sampler.sheets
    own, rival = (np.array(labels, int) for labels in (sheet.rows, sheet.columns))
    stops = ds.policy_arrays(game).stop_from[own[:, None], rival, 0]
    np.testing.assert_equal(sheet.cells, np.where(stops + own[:, None] >= 100, TO_THE_GOAL, stops))
    assert sampler.choices(sampler.position(0, 0, 40, 75)) == [29]


def test_the_report_of_best_play_points_to_a_card_that_can_be_made():
    page = words_of(page_of("equilibrium --game pig --dice d3 --goal 9"))
    text(re.search(r"dicesearch (card .*?) For a page", page)[1])
    assert Path("card.pdf").read_bytes().startswith(b"%PDF")


def test_the_card_of_visible_rounds_has_every_round_seat_and_point():
    game = ds.Game(dice="d4", rounds=2, visible=True)
    sheets = Sampler(game, ds.strategy("OPTIMAL", game)).sheets
    assert [s.title for s in sheets] == [f"round {r}, seat {s}" for r in (1, 2) for s in (1, 2)]
    assert all(sheet.columns == ["1", "2", "3", "4"] for sheet in sheets)
    behind = -int(sheets[-1].rows[0])
    assert sheets[-1].cells[0].tolist() == [behind + 1] * 4
