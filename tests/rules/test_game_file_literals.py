"""Numbers, quotes and combination names as people type them in game files."""

from itertools import combinations_with_replacement
from pathlib import Path

import pytest

from dicesearch import Game, list_games
from dicesearch.report.games import describe_game, explain_game
from dicesearch.rules.combination_names import parse_scoring_key
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice
from tests.commands import refusal

LEFT_QUOTE, RIGHT_QUOTE = "\u201c", "\u201d"


def write_game(lines):
    Path("ours.toml").write_text(f'game = "farkle"\n{lines}\n', "utf-8")
    return "ours.toml"


@pytest.mark.parametrize(
    ("lines", "line_number", "digits"),
    [
        ("goal = 10.000", 2, "10000"),
        ("goal = 10,000", 2, "10000"),
        ("goal = 10 000", 2, "10000"),
        ("goal = 10'000", 2, "10000"),
        ("floor = -2.500", 2, "-2500"),
        ("goal = 1.000.000", 2, "1000000"),
        ('goal = "10.000"', 2, "10000"),
        ('goal = "10,000"', 2, "10000"),
        ("start = [0, 1.000]", 2, "1000"),
        ("start = [0, 1,000]", 2, "1000"),
        ("[scoring]\n111 = 1.000", 3, "1000"),
        ("[scoring]\n111 = 1.500", 3, "1500"),
        ('[scoring]\n"three pairs" = 1,500', 3, "1500"),
        ("scoring = {111 = 1.000}", 2, "1000"),
    ],
)
def test_thousands_separator_is_refused_with_its_line(lines, line_number, digits):
    message = refusal(f"games {write_game(lines)}")
    assert f"ours.toml, line {line_number}: " in message
    assert f"thousands separator. Write digits only: {digits}." in message


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (f"dice = {LEFT_QUOTE}6d6{RIGHT_QUOTE}", "line 2: This line has curly quotes"),
        (f'dice = "6d6{RIGHT_QUOTE}', "line 2: This line has curly quotes"),
        (f"[scoring]\n{LEFT_QUOTE}a pair{RIGHT_QUOTE} = 50", "line 3: This line has curly quotes"),
        (f"goal = # {LEFT_QUOTE}10,000{RIGHT_QUOTE}", "Write lines such as"),
        ('start = "1,000"', "thousands separator"),
        ('penalty = "3:1,5"', "Cannot read --penalty"),
        ('[scoring]\naaa = "1,5 * face"', "must be a whole number"),
        ("[scoring]\nthree pairs = 750", 'needs quotes: "three pairs"'),
        ('[scoring]\n"three pears" = 750', 'prints, such as "three pairs"'),
        ('[scoring]\n"three 7s" = 750', "line 3: The scoring key 'three 7s' names the face 7"),
        ('[scoring]\n"three pairs" = 750\naabbcc = 500', "given twice"),
    ],
)
def test_mistyped_line_is_refused_with_its_cause(lines, expected):
    assert expected in refusal(f"games {write_game(lines)}")


@pytest.mark.parametrize("rule", ['"goal": 10.000', '"goal": 10,000', '"start": [10,000]'])
def test_thousands_separator_is_refused_in_python_rules(rule):
    Path("ours.py").write_text(
        f'start = 0\nrules = {{{rule}}}\ndef throws(_): return "d2"\n'
        'def moves(_, roll): return [(roll[0], "bank")]\n'
    )
    message = refusal("games ours.py")
    assert "line 2: " in message and "Write digits only: 10000." in message


def test_unambiguous_numbers_are_accepted():
    lines = 'goal = 5_000\nentry = 500.0  # not 500.000\nstart = "100,500"\npenalty = "3:1,000"'
    game = Game.named(write_game(lines))
    assert (game.goal, game.entry, game.start, game.penalty) == (5000, 500, (100, 500), "3:1000")


def test_named_combination_replaces_its_pattern():
    lines = '[scoring]\n"Three Pairs" = 750\ntwo_triples = "none"'
    expected = dict(Game.named("farkle").scoring) | {"aabbcc": 750}
    del expected["aaabbb"]
    assert dict(Game.named(write_game(lines)).scoring) == expected


@pytest.mark.parametrize("name", [game.name for game in list_games() if "[scoring]" in game.text])
def test_every_printed_name_is_accepted(name):
    (table,) = (block for block in describe_game(explain_game(name)) if hasattr(block, "header"))
    lines = [f'"{words}" = {score.replace(",", "")}' for _, words, score in table.rows]
    Path("ours.toml").write_text("\n".join(['dice = "6d6"', "[scoring]", *lines]))
    assert Game.named("ours.toml").scoring == Game.named(name).scoring


def test_every_combination_is_parsed_from_its_name():
    dice = Dice.as_written("8d12")
    for size in range(1, 9):
        for items in combinations_with_replacement(["1", "2", "3", "12", "a", "b", "c"], size):
            combination = Combination.parse(",".join(items) + ",", dice)
            assert parse_scoring_key(combination.in_words(), dice) == combination
