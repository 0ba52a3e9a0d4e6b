"""Every command that a refusal suggests works."""

import ast
import re
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.coaching import contents
from dicesearch.strategies import race_policy
from tests.commands import refusal, text

SLOW = "--game farkle-simple --goal 50000 --bust-loses all"
ENTRY = "def play(their_score, my_score, total): return total < 20 + their_score - my_score"
# For each function that suggests a command: some commands that it refuses.
REFUSED = {
    "_describe_refusal": [
        "equilibrium --game pig --players 6",
        "equilibrium --game pig --goal 30 --players 12 --penalty 3:5 --finish even-turns",
        "target NEAR_OPTIMAL --game pig --rounds 3 --players 7",
        "advise --total 0 --against OPTIMAL --game pig --players 16",
    ],
    "_too_long": [f"advise --total 0 {SLOW}"],
    "_best_play": [f"coach {SLOW}"],
    "_game_and_run": ["coach --game pig --players 13"],
    "require_room": ["coach --game hog", "export pig.h5 -o pig.csv"],
    "_method": ["equilibrium --space pure --players 3", "equilibrium --space pure --rounds 2"],
    "require_rivals": ["target EXP --game pig --players 1"],
    "simulating": ["compare 'my entry.py' EXP --game notone", "compare card.h5 EXP"],
    "_parse": ["show EXPP"],
    "duels_of": ["simulate NEAR_OPTIMAL EXP --game seats.py --players 3"],
    "search_for_card": ["card"],
    "turns_along": ["target card.h5"],
    "parse_scoring_key": ["games misnamed.toml"],
    "resume": ["resume lost.h5"],
}
SEATS = """\
rules = {"goal": 6}
start = "any"
def throws(situation): return "d3"
def moves(situation, roll): return [] if roll == (1,) else [(roll[0], "any")]
def settle(my_score, seat): return my_score + (seat == 2)
"""
REPLAYED = ds.Game.named("pig", dice="d3", goal=4, players=3, finish="even-turns", ties="replay")
BRIEFLY = {"equilibrium": "--iterations 1", "hillclimb": "--iterations 1", "simulate": "--games 4"}
SUGGESTION = re.compile(r"`dicesearch |\.command\(")


def test_no_suggestion_is_left_out():
    functions = {
        function.name
        for file in Path(ds.__file__).parent.rglob("*.py")
        for function in ast.walk(ast.parse(file.read_text()))
        if isinstance(function, ast.FunctionDef)
        and any(
            SUGGESTION.search(ast.unparse(line))
            for line in function.body[bool(ast.get_docstring(function)) :]
        )
    }
    assert functions == REFUSED.keys()


@pytest.mark.parametrize("command", [each for listed in REFUSED.values() for each in listed])
def test_a_suggested_command_works(command, monkeypatch):
    Path("my entry.py").write_text(ENTRY)
    Path("seats.py").write_text(SEATS)
    Path("misnamed.toml").write_text('game = "farkle"\n[scoring]\n"tree pears" = 750\n')
    if "card.h5" in command:
        ds.card(REPLAYED, numbers=1, iterations=1, out="card.h5")
    if "pig.h5" in command:
        ds.equilibrium(game="pig", goal=10, out="pig.h5")
    with monkeypatch.context() as smaller:  # Games that pass these limits take minutes to make.
        smaller.setattr(race_policy, "MOST_DECISIONS", 10)
        smaller.setattr(contents, "MOST_MOVES", 10 if "hog" in command else 10**6)
        suggested = re.findall(r"`dicesearch ([^`]+)`", refusal(command))
    assert suggested
    for each in suggested:
        assert text(f"{each} {BRIEFLY.get(each.split()[0], '')}")


@pytest.mark.parametrize(
    ("command", "wrong", "cure"),
    [
        ("equilibrium --rounds 2", "--method lp", "--method double-oracle"),
        ("equilibrium --rounds 2", "--space cutoffs", "--space any"),
        ("equilibrium --safest", "", "--ties lose"),
        ("equilibrium --averaging classic", "", "--method fictitious"),
        ("equilibrium --dice d100", "--method lp", "--method double-oracle"),
    ],
)
def test_a_suggested_flag_works(command, wrong, cure):
    assert cure in refusal(f"{command} {wrong}")
    assert text(f"{command} {cure} --time 0.1")
