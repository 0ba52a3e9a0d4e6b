"""Games stated by Python functions, and every way in which a file can be at fault."""

import logging
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from dicesearch import Game, InputError, limits
from dicesearch.rules import explorer
from tests.commands import refusal
from tests.rules.plain import as_dicts

SIXES = """\
rules = {"goal": 60, "finish": "even-turns"}
start = 3

def throws(situation):
    return f"{situation}d6"

def moves(situation, roll):
    sixes = roll.count(6)
    return [(10 * sixes, situation - sixes or 3)] if sixes else []
"""
THROW, MOVE = 'f"{situation}d6"', "[(10 * sixes, situation - sixes or 3)]"


def written(old="", new=""):
    assert old in SIXES
    Path("ours.py").write_text(SIXES.replace(old, new))
    return "ours.py"


def test_a_file_is_the_game_that_its_functions_state_here():
    names = {}
    exec(SIXES, names)
    here = Game.from_functions(
        *(names[n] for n in ("start", "throws", "moves")), rules=names["rules"]
    )
    game = Game.named(written())
    assert (game, game.unit, game.finish, str(game)) == (here, 10, "even-turns", "ours.py")
    assert as_dicts(game.written)["2"]["2d6"]["3,6"] == (2 / 36, [(10, "1", None)])
    assert Game.named("ours.py", goal=90).flags() == "--game ours.py --goal 90"
    assert Game.named(written("10 *", "20 *")) != game


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_that_prints_and_imports_a_neighbour(encoding):
    Path("a folder").mkdir()
    Path("a folder/helper.py").write_text("THREE = 3\n")
    source = SIXES.replace("start = 3", "from helper import THREE as start\nprint('é' * 10**6)")
    Path("a folder/OURS.PY").write_bytes(source.replace("\n", "\r\n").encode(encoding))
    assert Game.named("a folder/OURS.PY") == Game.named(written())


def test_weights_of_any_kind_and_icepool_dice():
    icepool = pytest.importorskip("icepool")
    offered = [
        2 @ icepool.d(2),
        {2: 0.25, 3: Fraction(1, 2), 4: np.float32(0.25), 5: 0},
        {2: 10**400, 3: 2 * 10**400, 4: 10**400},
    ]
    game = Game.from_functions(None, lambda _: offered, lambda _, n: iter([(np.int8(n), "bank")]))
    rolls = {str(n): (p, [(n, "bank", None)]) for n, p in ((2, 0.25), (3, 0.5), (4, 0.25))}
    assert as_dicts(game.written) == {"None": {f"throw {n}": rolls for n in (1, 2, 3)}}
    pairs = icepool.vectorize(icepool.d(2), icepool.d(2))
    turn = explorer.explore(0, lambda _: pairs, lambda _, roll: [(sum(roll), "bank", [roll[0]])])
    assert as_dicts(turn)["0"]["throw"]["2,1"] == (0.25, [(3, "bank", "2")])


def test_situations_of_any_kind_have_labels_of_their_own_in_natural_order():
    class Hand(NamedTuple):
        left: int
        held: tuple

    others = [10, "10", 2, -1, Hand(1, (2, 3)), frozenset("ba"), "two\nlines", object()]
    turn = explorer.explore((), lambda _: "d2", lambda _, roll: [(1, each) for each in others])
    assert turn.situations == (
        *("-1", "2", "10", "10 #2", "()", "<object object>"),
        *("a,b", "left=1,held=(2,3)", r"two\nlines"),
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("start = 3", "start = = 3", "ours.py, line 2: This is not valid Python"),
        ("start = 3", "import nowhere", "line 2: Loading it raised ModuleNotFoundError"),
        ("start = 3", "start = input()", "line 2: Loading it raised EOFError"),
        ("start = 3", "raise SystemExit", "line 2: Loading it raised SystemExit"),
        ("start = 3", "import os; os._exit(3)", "ended its process"),
        ("start = 3", "Start = 3", "define start, the first situation. It defines Start"),
        ("start = 3", "start = [3]", "must be hashable"),
        ("start = 3", "start = 'bank'", "which ends a turn"),
        ("start = 3", "start = 3; may_stop = False", "may_stop(situation) as a function"),
        ("start = 3", "start = 3; may_stop = print", "may_stop() returned None, in situation '3'"),
        ("start = 3", "start = 3; may_stop = lambda _: False", "ours.py: With these rules no turn"),
        ("def moves", "def move", "define the function moves(situation, roll)"),
        ("situation, roll)", "roll)", "moves() raised TypeError"),
        ('"goal"', '"gaol"', "line 1: there is no rule 'gaol'. Did you mean goal?"),
        ("60", "print", "rules must be a dict of plain values"),
        ('"goal": 60', '"dice": "d6"', "ours.py: A Python game says what is thrown"),
        (
            "roll.count(6)",
            "1 // (roll != (2, 5, 6))",
            "line 8: moves() raised ZeroDivisionError: 'division by zero', "
            "in situation '3' with the roll '2,5,6'.",
        ),
        (THROW, "{(6,): 2, (1,): -1}", "weight '-1', in situation '3' with the roll '1'"),
        (THROW, "{(6,): float('nan')}", "weight 'nan'"),
        (THROW, "{(6,): 0}", "add up to 0"),
        (THROW, "[]", "offers no throw"),
        (THROW, "None", "throws() returned 'None'"),
        (THROW, "'three dice'", "Cannot read the dice"),
        (THROW, "'d6+1'", "add the constant in moves()"),
        (THROW, "'20d20'", "The limit is 250,000"),
        ("10 *", "-10 *", "gain '-10', in situation '3' with the roll '1,1,6'"),
        ("10 *", "0.5 *", "gain '0.5'"),
        (MOVE, "(10, 3)", "gave '10' in place of its moves"),
        (MOVE, "[(10, 'Bank')]", 'write "bank"'),
        (MOVE, "iter(lambda: (1, 3), None)", "more than the limit of 100,000 choices"),
        (MOVE, "[(__import__('random').randrange(99), 3)]", "changed its answer"),
        ("else []", "else [(0, situation)]", "go on for ever from situation '1'"),
        ("10 *", "0 *", "no turn can score"),
    ],
)
def test_a_fault_gets_one_message_with_its_place(old, new, cause):
    message = refusal(f"games {written(old, new)}")
    assert message.startswith("Error: ours.py")
    assert message.count("\n") == 1
    assert cause in message


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("start = 3", "while True: pass", "line 2: Loading it hangs: no answer in 1 s."),
        (
            "sixes = roll.count(6)",
            "while roll == (1, 1, 1): pass",
            "line 8: moves() hangs: no answer in 1 s, in situation '3' with the roll '1,1,1'.",
        ),
        ("roll.count(6)", "9**9**9", "line 8: It hangs"),
    ],
)
def test_a_hang_is_located(old, new, cause, monkeypatch):
    monkeypatch.setattr(limits, "GAME_ANSWER_SECONDS", 1)
    assert cause in refusal(f"games {written(old, new)}")


def test_hang_is_located_in_a_path_that_is_not_ascii(monkeypatch):
    monkeypatch.setattr(limits, "GAME_ANSWER_SECONDS", 1)
    Path("w\u00fcrfel-\u9ab0\u5b50-\U0001f3b2").mkdir()
    path = Path(written("roll.count(6)", "9**9**9")).move_into(next(Path().glob("w*")))
    with pytest.raises(InputError, match="line 8: It hangs"):
        Game.named(path)


@pytest.mark.parametrize(
    ("start", "following", "cause"),
    [(0, lambda n: n + 1, "limit of 100,000 situations"), ((), lambda s: (*s, 1), "characters")],
)
def test_endless_situations(start, following, cause):
    with pytest.raises(InputError, match=f"{cause}.*Are the situations endless"):
        Game.from_functions(start, lambda _: "d1", lambda at, _: [(1, following(at))])


def test_the_limits_on_rolls_moves_and_time(monkeypatch):
    for limit, cause in (("TURN_ROLLS", "50 rolls"), ("TURN_MOVES", "50 moves")):
        with monkeypatch.context() as patch:
            patch.setattr(limits, limit, 50)
            with pytest.raises(InputError, match=cause):
                Game.from_functions(0, lambda _: "3d6", lambda *_: [(1, "bank")])
    monkeypatch.setattr(limits, "GAME_SECONDS", 0)
    assert "takes longer than the limit" in refusal(f"games {written()}")


def test_a_turn_that_only_a_highest_total_ends():
    written("else []", "else [(10, situation)]")
    assert "may never end" in refusal("games ours.py")
    assert Game.named("ours.py", bust="over:50").written.over == 50


def test_a_slow_file_reports_its_progress(monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("dicesearch"), "propagate", True)
    caplog.set_level(logging.INFO, "dicesearch")
    Game.named(written("start = 3", "start = 3; import time; time.sleep(2.4)"))
    assert "Compiling ours.py: " in caplog.text
