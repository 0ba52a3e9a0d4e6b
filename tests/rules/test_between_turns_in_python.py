"""A fault in `begin`, `remember` or `settle` gets one message: the file, the line, the
arguments."""

from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch import limits
from tests.commands import answer, refusal

TURN = """rules = {"goal": 20}
start = "any"
def throws(situation): return "d3"
def moves(situation, roll): return [] if roll == (1,) else [(2, situation)]
"""
FAULTS = {
    "raises": ("def settle(my_score):\n    return 8 // (my_score - 4) * 0", "my_score=4"),
    "changes": ("import random\ndef begin(my_score): return random.random() < 0.5", "changed its"),
    "floor": ("def settle(my_score):\n    return my_score - 2", "below the floor"),
    "step": ("def settle(my_score):\n    return my_score + 1", "multiple of 2"),
    "no score": ("def settle(my_score):\n    pass", "new score"),
    "endless": ("memory = 0\ndef remember(memory): return memory + 1", "memories endless"),
    "list": ("memory = ()\ndef remember(memory): return [1]", "hashable"),
    "name": ("\ndef settle(myscore): return 0", "my_score"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_function(name):
    source, cause = FAULTS[name]
    Path("game.py").write_text(TURN + source)
    message = refusal("games game.py")
    assert cause in message
    assert "game.py" in message
    assert "line 6" in message


def test_a_function_that_hangs(monkeypatch):
    monkeypatch.setattr(limits, "GAME_ANSWER_SECONDS", 1)
    Path("game.py").write_text(
        TURN + "def settle(my_score):\n    while my_score == 6: pass\n    return my_score"
    )
    message = refusal("games game.py")
    assert "my_score=6" in message
    assert "line 6" in message


def test_a_game_too_large_is_refused_with_its_size():
    source = "memory = 0\ndef remember(memory): return (memory + 1) % 5000"
    Path("game.py").write_text(TURN.replace("20", "1000") + source)
    assert "50,250,000 positions" in refusal("games game.py")


def test_a_game_that_best_play_never_ends():
    Path("game.py").write_text(TURN + "def settle(my_score): return my_score % 18")
    assert "for ever" in refusal("equilibrium --game game.py")


def test_a_run_holds_arrays_and_needs_no_file():
    source = (
        "parameters = {'bonus': 2}\ndef settle(my_score): return my_score + parameters['bonus']"
    )
    Path("game.py").write_text(TURN + source)
    usual = answer("equilibrium --game game.py")["values"]
    values = answer("equilibrium --game game.py --set bonus=4 --out run.h5")["values"]
    Path("game.py").unlink()
    assert values != usual
    assert ds.compare("run.h5", "run.h5").values == pytest.approx(values, abs=1e-12)
    assert b"def settle" not in Path("run.h5").read_bytes()
