"""A race that cannot end, by its rules or under the strategies in hand, is refused."""

from pathlib import Path

import pytest

from tests.commands import answer, refusal

STALLING_RULES = "--game pig --goal 6 --take-over --finish last-turn"
STUCK_RULES = "--game pig --goal 10 --overshoot bust --penalty 1:2 --bust-pays 2"
CERTAIN_TIES = "--dice d{1} --bust over:3 --goal 3 --finish last-turn --ties replay"
PARTLY_STUCK_RULES = "--dice d{1,2,9} --bust over:3 --wipe face:9 --goal 6 --start 3,3"


@pytest.mark.parametrize(
    "command",
    [
        "equilibrium",
        "compare OPTIMAL EXP",
        "simulate OPTIMAL OPTIMAL",
        "target OPTIMAL",
        "advise --total 0",
        "balance",
        "card",
        "coach -o page.html",
    ],
)
def test_optimal_play_that_never_banks_the_goal_is_refused(command):
    assert "100% of games never end" in refusal(f"{command} {STALLING_RULES}")


@pytest.mark.parametrize(
    "command", ["compare STOP STOP", "simulate STOP STOP", "equilibrium", "show STOP"]
)
def test_score_from_which_nobody_can_finish_is_refused(command):
    assert "a player on 9 needs exactly 1" in refusal(f"{command} {STUCK_RULES}")


@pytest.mark.parametrize("command", ["equilibrium", "compare 3 3", "simulate 3 3"])
def test_tie_break_that_always_ties_is_refused(command):
    assert "another tie" in refusal(f"{command} {CERTAIN_TIES}")
    assert answer(f"{command} {CERTAIN_TIES.replace('replay', 'split')}")["values"] == [0.5, 0.5]


@pytest.mark.parametrize("command", ["compare 5 5", "simulate 5 5", "tournament 4 5"])
def test_strategies_that_sometimes_get_stuck_are_refused(command):
    """After a wipe, a cutoff above the limit never scores again."""
    assert "of games never end" in refusal(f"{command} {PARTLY_STUCK_RULES}")


def test_one_strategy_that_finishes_is_enough():
    assert answer(f"compare 2 5 {PARTLY_STUCK_RULES}")["value"] > 0.5


def test_simulation_without_an_exact_check_stops_by_itself():
    Path("stubborn.py").write_text("def play(their_score, total):\n    return total < 5\n")
    rules = "--dice d{1,2} --bust over:3 --goal 9 --finish last-turn --players 3"
    assert "no progress" in refusal(f"simulate stubborn.py stubborn.py {rules} --games 600")


@pytest.mark.parametrize("command", ["equilibrium", "advise --total 0"])
def test_solitaire_with_a_score_that_never_finishes_is_refused(command):
    Path("game.py").write_text(
        'rules = {"goal": 6, "players": 1, "overshoot": "bust"}\n'
        'start = "any"\n'
        "def throws(situation):\n    return {0: 2, 2: 3, 3: 5}\n"
        "def moves(situation, roll):\n    return [(roll, situation)] if roll else []\n"
        "def settle(my_score):\n    return my_score\n"
    )
    assert "never reaches the goal" in refusal(f"{command} --game game.py")
