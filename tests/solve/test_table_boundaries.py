"""Offers, hooks and entries at the boundaries of their tables, against independent values."""

from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import answer, refusal, text

SOURCES = {
    "take_large_offers.py": (
        "def play(total):\n    return total < 4\ndef take_over(total):\n    return total >= 8\n"
    ),
    "decline_offers.py": (
        "def play(total):\n    return total < 8\ndef take_over(total):\n    return False\n"
    ),
    "chase_lead.py": (
        "def play(my_score, their_score, total):\n"
        "    return their_score >= 4 and my_score + total <= their_score\n"
    ),
    "chase_tie.py": (
        "def play(my_score, their_score, total):\n"
        "    return their_score >= 4 and my_score + total < their_score\n"
    ),
    "hold_at_ten.py": "def play(my_score, their_score, total):\n    return total < 10\n",
    "identity_settle.py": """
rules = {"goal": 40}
start = "any"
def throws(situation):
    return {"hit": 1, "miss": 3}
def moves(situation, roll):
    return [(1, situation)] if roll == "hit" else []
def settle(my_score):
    return my_score
""",
    "settle_after_limit.py": """
rules = {"goal": 10, "bust": "over:5"}
start = "any"
def throws(situation):
    return "d3"
def moves(situation, roll):
    return [(roll[0], situation)]
def settle(my_score, ending):
    return max(0, my_score - 3) if ending == "bust" else my_score
""",
}
REPLAYED_TIES = "--bust face:9 --bust over:2 --goal 4 --finish last-turn --ties replay"
CASES = [
    (
        "compare take_large_offers.py decline_offers.py --game pig --goal 12 --take-over",
        "value",
        0.713570804541,
    ),
    (
        "equilibrium --game pig --goal 20 --take-over --bust face:1 --bust over:10",
        "values",
        [0.617312902716, 0.382687097284],
    ),
    ("equilibrium --game settle_after_limit.py", "values", [0.740154044299, 0.259845955701]),
    (
        f"compare chase_lead.py chase_tie.py --dice d{{1,1,1,2,9}} {REPLAYED_TIES}",
        "value",
        0.441217370372,
    ),
    (
        "advise --game pig --goal 20 --entry 8 --scores 0,4 --total 0 --against hold_at_ten.py",
        "roll_value",
        0.723313858142,
    ),
    ("advise --game identity_settle.py --scores 0,30 --total 40", "stop_value", 1),
]


@pytest.fixture(autouse=True)
def write_sources(in_scratch_folder):
    for name, source in SOURCES.items():
        Path(name).write_text(source)


@pytest.mark.parametrize(("command", "key", "expected"), CASES)
def test_value_at_a_boundary(command, key, expected):
    assert answer(command)[key] == pytest.approx(expected, abs=1e-11)
    assert "%" in text(command)


def test_simulation_follows_entries_through_repeated_ties():
    game = f"--dice d{{1,1,1,2,9}} {REPLAYED_TIES}"
    result = answer(f"simulate chase_lead.py chase_tie.py {game} --games 40000")
    assert abs(result["value"] - 0.441217370372) < 4 * result["stderr"]


def test_entry_is_not_tabulated_where_ties_can_raise_scores_for_ever():
    game = f"--dice d{{1,1,1,2,9}} {REPLAYED_TIES} --bust-pays 1"
    assert "tie-breaks" in refusal(f"compare chase_lead.py STOP {game}")
    assert answer(f"simulate chase_lead.py STOP {game} --games 50")["exact"] is None


def test_advice_reports_the_probability_of_leaving_the_answers_of_settle():
    advice = answer("advise --game identity_settle.py --scores 0,30 --total 70")
    assert advice["stop_value"] == 1
    assert advice["error"] == pytest.approx(0.25**11)
    assert "no answers" in refusal("advise --game identity_settle.py --scores 0,30 --total 81")


def test_advice_is_refused_beyond_the_answers_of_an_entry():
    game = "--game pig --rounds 2 --visible --dice d{1,1,1,2} --round 2 --seat 1 --total 0"
    assert answer(f"advise {game} --scores 2,4 --against hold_at_ten.py")["error"] < 1e-8
    assert "no answers" in refusal(f"advise {game} --scores 2,400 --against hold_at_ten.py")


def test_run_with_every_offer_reopens_and_plays_the_same():
    game = ds.Game.named("pig", goal=12, take_over=True)
    value = ds.target("take_large_offers.py", game, out="reply.h5")["best_value"]
    assert ds.compare("reply.h5", "take_large_offers.py").value == pytest.approx(value, abs=1e-12)


def test_built_in_game_is_checked_against_the_limits_of_its_changed_rules():
    message = refusal("show EXP --game red-light --set green=240 --set red=40 --goal 500")
    assert "the last of 201 different memories" in message


def test_advice_is_refused_on_unreachable_scores_where_the_entry_fails():
    def entry(my_score, total):
        return total < 9 + 1 / (my_score - 1)

    assert ds.advise("pig", goal=20, scores=[0, 2], against=entry).error < 1e-12
    with pytest.raises(ds.InputError, match="no answers from entry"):
        ds.advise("pig", goal=20, scores=[0, 1], against=entry)
