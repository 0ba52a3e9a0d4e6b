"""A parameter that is set either takes effect or is reported."""

import logging
from functools import cache
from pathlib import Path

import pytest

from dicesearch import Game, InputError, balance
from tests.commands import answer, call, refusal

GAME = """
rules = {"goal": 7}
start = "any"

def throws(situation):
    return {1: 2, 2: 1, 3: 1}

def moves(situation, roll):
    return [] if roll == BUST_FACE else [(roll, situation)]
"""
LATE_ASSIGNMENT = 'parameters = {}\nparameters["bust_face"] = 1'
LOOKUP = 'parameters["bust_face"]'


def write_game(header, bust_face=LOOKUP):
    Path("game.py").write_text(header + GAME.replace("BUST_FACE", bust_face))
    return "game.py"


def build_game(get_bust_face, **options):
    def moves(situation, roll):
        return [] if roll == get_bust_face() else [(roll, situation)]

    return Game.from_functions("any", {1: 2, 2: 1, 3: 1}, moves, goal=7, **options)


def test_late_assignment_is_overridden_by_set_and_vary():
    path = write_game(LATE_ASSIGNMENT)
    values = answer(f"equilibrium --game {path} --set bust_face=3")["values"]
    assert values[0] == pytest.approx(0.560175054705, abs=1e-11)
    rows = balance(path, vary="bust_face=1,3", jobs=1)["rows"]
    assert [row["values"][0] for row in rows] == pytest.approx([0.545520, 0.560175], abs=1e-6)


@pytest.mark.parametrize(
    "header",
    [
        f"{LATE_ASSIGNMENT}; FACE = {LOOKUP}",
        f"parameters = {{}}\nparameters.update(bust_face=1)\nFACE = {LOOKUP}",
        f"parameters = dict(bust_face=2)\nparameters |= dict(bust_face=1)\nFACE = {LOOKUP}",
        f"parameters = dict(bust_face=0)\n{LOOKUP} += 1\nFACE = {LOOKUP}",
        f"def setup():\n global parameters\n parameters = dict(bust_face=1)\n return {LOOKUP}\n"
        "FACE = setup()",
        "def fill(values):\n values['bust_face'] = 1\n return values['bust_face']\n"
        "parameters = {}\nFACE = fill(parameters)",
        "config = dict(bust_face=1)\nFACE = config['bust_face']\nparameters = config",
        "from config import FACE, parameters",
    ],
)
def test_derived_value_follows_the_override(header):
    Path("config.py").write_text(f"{LATE_ASSIGNMENT}\nFACE = {LOOKUP}\n")
    game = Game.named(write_game(header, f"min(FACE, {LOOKUP})"), set="bust_face=3")
    assert game == build_game(lambda: 3)
    assert game.own_words.parameters == {"bust_face": 3}


def test_parameter_that_only_the_rules_use_is_set():
    path = write_game("parameters = dict(length=7)", "1")
    Path(path).write_text(Path(path).read_text().replace(": 7}", ': parameters["length"]}'))
    assert Game.named(path, set="length=9").goal == 9


def test_unused_parameter_is_refused():
    path = write_game("FACE = 1\nparameters = dict(bust_face=FACE)", "FACE")
    expected = "Setting bust_face has no effect"
    assert expected in refusal(f"equilibrium --game {path} --set bust_face=3")
    assert expected in refusal(f"balance --game {path} --vary bust_face=3")


def test_unused_parameter_beside_a_used_one_gets_a_warning():
    path = write_game("parameters = dict(bust_face=1, bonus=0)")
    finished = call(f"show 3 --game {path} --set bust_face=3 --set bonus=2")
    assert finished.code == 0
    assert "game.py: Setting bonus has no effect" in finished.err


def test_parameter_that_a_function_overwrites_is_refused():
    path = write_game(LATE_ASSIGNMENT, f"(parameters.update(bust_face=1) or {LOOKUP})")
    with pytest.raises(InputError, match="functions change the parameter 'bust_face'"):
        Game.named(path, set="bust_face=3")


def test_functions_see_the_override_and_the_dict_is_restored():
    parameters = {"bust_face": 1}
    game = build_game(lambda: parameters["bust_face"], parameters=parameters)
    assert Game.named(game, set="bust_face=3") == build_game(lambda: 3) != game
    assert parameters == {"bust_face": 1}


def test_functions_that_read_a_copy_or_a_cache_are_refused():
    parameters = {"bust_face": 1}
    copy = dict(parameters)
    for get_bust_face in (lambda: copy["bust_face"], cache(lambda: parameters["bust_face"])):
        game = build_game(get_bust_face, parameters=parameters)
        with pytest.raises(InputError, match="Setting bust_face has no effect"):
            Game.named(game, set="bust_face=3")
        assert parameters == {"bust_face": 1}


def test_functions_warn_of_an_unused_parameter(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("dicesearch"), "propagate", True)
    parameters = {"bust_face": 1, "bonus": 0}
    build_game(lambda: parameters["bust_face"], parameters=parameters, set="bust_face=3;bonus=1")
    assert "Setting bonus has no effect" in caplog.text
