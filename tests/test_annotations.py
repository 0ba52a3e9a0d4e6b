"""Python defers annotations, so they may name things that do not exist at run time."""

import importlib
import inspect
import pydoc
from functools import cached_property
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.reading.entries.tuning import Tunable
from dicesearch.search.tournament.submissions import submissions_in
from tests.commands import refusal

HEADER = """\
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from stubs import Points, Move

LIMIT: Points = 20
"""
ENTRY = f"""{HEADER}
def play(total: Points, hold: list[Points] | None = 20) -> Move:
    return total < hold

def choose(options: list[Move]) -> Move:
    return max(options, key=lambda move: move.gain)

def take_over(total: Points) -> Move:
    return total > 100

play.choose, play.take_over = choose, take_over
"""
GAME = """
parameters: dict[str, Points] = {"bonus": 1}
rules: Move = {"goal": 6}
start: State = State(0)
memory: Points = 0

def throws(situation: Move) -> Move:
    return "d3"

def moves(situation: Move, roll: Move) -> list[Move]:
    return [] if roll == (1,) else [(roll[0] + situation.extra, situation)]

def may_stop(situation: Move) -> Move:
    return True

def describe_situation(situation: Move) -> Move:
    return "in play"

def begin(memory: Points) -> Move:
    return State(memory)

def remember(ending: Move) -> Points:
    return int(ending == "bust")

def settle(my_score: Points, ending: Move) -> Points:
    return my_score + parameters["bonus"] * (ending == "bank")
"""


def execute_source(source):
    namespace = {"__name__": __name__}
    exec(source, namespace)
    return namespace


def define_stubs(source):
    """Return the source with its annotations resolvable."""
    return source.replace("LIMIT:", "Points = Move = int\nLIMIT:")


def test_entry_with_undefined_annotations_is_read_from_a_file_and_in_process():
    game = ds.Game(dice="2d6", scoring={1: 10, 5: 5}, goal=30, take_over=True)
    Path("entry.py").write_text(ENTRY)
    expected = ds.strategy(execute_source(define_stubs(ENTRY))["play"], game)
    assert expected.decides_moves
    for entry in ("entry.py", execute_source(ENTRY)["play"]):
        strategy = ds.strategy(entry, game)
        assert strategy.rules.changes.tolist() == expected.rules.changes.tolist()
        assert strategy.rules.picks.tolist() == expected.rules.picks.tolist()


def test_entry_with_undefined_annotations_is_tuned():
    game = ds.Game.named("pig", goal=30)
    Path("entry.py").write_text(ENTRY)
    Path("short.py").write_text(f"{HEADER}play: Move = lambda total, hold=20: total < hold\n")
    expected = ds.show("12", game).mean
    for entry in ("entry.py", "short.py", execute_source(ENTRY)["play"]):
        tunable = Tunable.of(entry, game)
        assert tunable.defaults == {"hold": 20}
        assert ds.show(tunable.strategy({"hold": 12}), game).mean == pytest.approx(expected)


def test_digest_of_a_function_does_not_depend_on_resolving_its_annotations():
    first, second, changed = (
        Tunable.of(execute_source(source)["play"], ds.Game()).to_tree()["digest"]
        for source in (ENTRY, define_stubs(ENTRY), ENTRY.replace("None = 20", "None = 21"))
    )
    assert first == second != changed


@pytest.mark.parametrize(
    ("body", "expected"),
    [("", "Write def play("), ("def decide(total): return True", "Rename decide to play")],
)
def test_annotated_global_is_not_taken_for_a_function(body, expected):
    Path("entry.py").write_text(HEADER + body)
    assert expected in refusal("show entry.py")


def test_annotated_assignment_of_play_selects_the_submission():
    Path("class/ann").mkdir(parents=True)
    Path("class/ann/mine.py").write_text("play: object = lambda total: total < 20\n")
    Path("class/ann/notes.py").write_text("play: object\n")
    assert submissions_in(Path("class"))[0] == [Path("class/ann/mine.py")]


@pytest.mark.parametrize(
    "definition", ["class State(NamedTuple):", "@dataclass(frozen=True)\nclass State:"]
)
def test_game_with_undefined_annotations_compiles_from_a_file_and_in_process(definition):
    def build_game(source):
        namespace = execute_source(source)
        keywords = inspect.signature(ds.Game.from_functions).parameters.keys() & namespace.keys()
        return ds.Game.from_functions(**{key: namespace[key] for key in keywords}, set="bonus=2")

    source = f"{HEADER}{definition}\n    extra: Points\n{GAME}"
    Path("game.py").write_text(source)
    expected = build_game(define_stubs(source))
    assert expected.between.memories == 2
    assert ds.Game.named("game.py", set="bonus=2") == build_game(source) == expected


@pytest.mark.parametrize(
    "module_name", ["dicesearch", "dicesearch.bellman", "dicesearch.games.backgammon"]
)
def test_public_names_support_signature_and_help(module_name):
    module = importlib.import_module(module_name)
    targets = {name: getattr(module, name) for name in module.__all__}
    for class_name, owner in list(targets.items()):
        for name, member in inspect.getmembers(owner) if inspect.isclass(owner) else ():
            if isinstance(member, property):
                member = member.fget
            elif isinstance(member, cached_property):
                member = member.func
            if not name.startswith("_") and (
                inspect.isfunction(member) or inspect.ismethod(member)
            ):
                targets[f"{class_name}.{name}"] = member
    for name, target in targets.items():
        if callable(target):
            assert target.__name__ in pydoc.render_doc(target, renderer=pydoc.plaintext), name
            # A class that inherits a built-in constructor has no signature in CPython.
            if target.__init__ not in (ValueError.__init__, RuntimeError.__init__):
                assert str(inspect.signature(target)).startswith("("), name
