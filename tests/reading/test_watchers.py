"""Entries that watch the scores or choose their moves are evaluated exactly, in every shape."""

from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch import limits
from dicesearch.strategies.storing import from_tree, to_tree
from tests.commands import answer, refusal
from tests.reading import naive_entries
from tests.reading.turns import moods

KEEP_PACE = """
def play(my_score, their_score, turn_total):
    if my_score >= 71 or their_score >= 71:
        return True
    return turn_total < 21 + round((their_score - my_score) / 8)
"""


def pig(**rules):
    return ds.Game.named("pig", **rules)


def small(**rules):
    return ds.Game(dice="d3", bust="face:1", **rules)


def chaser(my_score, their_score, total):
    return total < 4 + (their_score - my_score) // 2


def pacer(total, my_score):
    return 0.5 if total == 5 else total < 7 - my_score // 3


def seated(seat, scores, total):
    return total < 2 + seat + scores[0] % 3 + scores[-1] % 2


def by_round(round, my_score, total):
    return total < 3 * round - my_score // 2


def steady(total):
    return total < 5


def test_keep_pace_against_best_play():
    Path("pace.py").write_text(KEEP_PACE)
    found = answer("compare pace.py OPTIMAL --game pig")
    assert found["values"] == pytest.approx([0.525780140, 0.464907600], abs=1e-9)


@pytest.mark.parametrize(
    ("game", "own", "rival"),
    [
        (pig(goal=12), chaser, pacer),
        (pig(goal=12), pacer, steady),
        (pig(goal=12, start="3,1"), seated, chaser),
        (pig(goal=12, entry=6, least=3), chaser, steady),
        (pig(goal=12, bust=["face:1", "over:11"]), chaser, chaser),
        (pig(goal=12, wipe="face:6"), chaser, seated),
        (small(goal=7, players=3), chaser, pacer),
        (small(goal=7, players=3), seated, chaser),
        (small(goal=7, players=3, bust_loses="all"), steady, seated),
        (small(visible=True), chaser, seated),
        (small(visible=True, players=3), chaser, chaser),
        (small(visible=True, rounds=2), chaser, by_round),
        (small(visible=True, rounds=2, entry=5), seated, steady),
        (small(rounds=3), by_round, pacer),
        (small(rounds=3, bust_loses="all"), pacer, steady),
    ],
    ids=lambda each: getattr(each, "__name__", None) or each.flags(),
)
def test_values_are_those_of_calling_the_entries_throw_by_throw(game, own, rival):
    wanted = naive_entries.seat_values(game, own, rival)
    assert ds.compare(own, rival, game).values == pytest.approx(wanted, abs=1e-9)


def choosing(play, choose):
    def entry(my_score, their_score, total, situation):
        return play(my_score, their_score, total, situation)

    entry.choose = choose
    return entry


def by_gap(options, my_score, their_score):
    return options[0] if my_score > their_score else options[-1]


def by_total(options, total):
    return options[total // 50 % len(options)]


@pytest.mark.parametrize(
    ("game", "choose"),
    [
        (ds.Game.named("farkle-simple", dice="3d6", goal=400), by_gap),
        (ds.Game.named("farkle", dice="3d6", goal=400, entry=150, finish="at-once"), by_total),
        (ds.Game.named("hog", goal=9), by_gap),
        (moods(goal=40), by_gap),
        (moods(goal=40, bust="over:30"), by_total),
    ],
    ids=lambda each: getattr(each, "__name__", None) or str(each),
)
def test_choose_picks_the_throws_and_moves(game, choose):
    def play(mine, theirs, total, situation):
        return total < game.goal / 2 + (theirs - mine) / 4 + (situation == 3) * 100

    own, rival = choosing(play, choose), choosing(play, lambda options: options[0])
    wanted = naive_entries.seat_values(game, own, rival)
    assert ds.compare(own, rival, game).values == pytest.approx(wanted, abs=1e-10)
    played = ds.simulate(own, rival, game, games=4_000)
    assert abs(played.value - played.exact) < 4 * played.stderr


def test_a_move_says_what_it_keeps_and_is_played_at_the_table():
    def play(total):
        return total < 200

    play.choose = lambda options: min(options, key=lambda move: (len(move.keep), -move.gain))
    game = ds.Game.named("farkle-simple", goal=1000)
    turn, chosen = game.turn, ds.strategy(play, game).usual_play(game)
    rolls = [turn.throw(turn.opening, 0, np.random.default_rng(seed)) for seed in range(30)]
    kept = {chosen.pick_move(0, roll).keep for roll in rolls if "1" in roll.shown}
    assert kept == {"1"}


@pytest.mark.parametrize(
    "game",
    [
        ds.Game.named("farkle", goal=1500),
        pig(goal=15, finish="even-turns", ties="replay"),
        pig(goal=10, finish="last-turn", players=3),
    ],
    ids=str,
)
def test_looking_at_the_scores_without_minding_them_changes_nothing(game):
    cutoff = 7 * game.unit

    def entry(seat, my_score, total):
        return total < cutoff and my_score + total < game.goal

    watching, blind = (ds.compare(each, "EXP", game).values for each in (entry, cutoff))
    assert watching == pytest.approx(blind, abs=1e-12)
    gains = [ds.show(each, game).exploitability for each in (entry, cutoff)]
    assert gains[0] == pytest.approx(gains[1], abs=1e-11)


@pytest.mark.parametrize(
    "game", [pig(goal=15), small(goal=8, players=3), small(visible=True, rounds=2)], ids=str
)
def test_the_best_reply_to_a_watcher_earns_what_it_promises(game):
    run = ds.target(seated, game)
    assert run.status == "converged"
    assert ds.compare(run, seated, game).value == pytest.approx(run["best_value"], abs=1e-9)
    assert run["best_value"] > ds.compare("OPTIMAL", seated, game).value


def test_solitaire():
    game = pig(goal=12, players=1)
    assert ds.show(lambda my_score, total: total < 5, game).expected_turns == pytest.approx(
        ds.show(5, game).expected_turns
    )


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        ("my_score, turn_total", "turn_total < 8 + (my_score > 30)"),
        ("total, point", "total < 8"),
        ("myScore, theirScore, turnTotal", "turnTotal < 8"),
        ("*, goal, turn_total", "turn_total < goal - 12"),
        ("opponent_score, limit=8, total=None", "total < limit"),
        ("a, b", "b < 8"),
        ("point, score", "score < 8"),
        ("*arguments", "arguments[1] < 8"),
        ("p, t, round=8", "t < round"),
    ],
)
def test_parameters_are_filled_by_name(signature, body):
    exec(f"def play({signature}): return {body}", names := {})
    found = ds.compare(names["play"], "EXP", pig(goal=20)).values
    assert found == pytest.approx(ds.compare(8, "EXP", pig(goal=20)).values, abs=1e-13)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_entry_as_windows_saves_it(encoding):
    code = 'BY = "José"\r\ndef play(total):\r\n\treturn total < 2 * len(BY)\r\n'
    Path("entry.py").write_bytes(code.encode(encoding))
    assert ds.show("entry.py").mean == pytest.approx(ds.show(8).mean)


def test_impossible_scores_are_not_asked_about():
    def entry(my_score, total):
        return total < 9 + 1 / (my_score - 1)

    assert ds.compare(entry, "EXP", pig(goal=20)).value > 0.3


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("\n\ndef Play(total):\n    return total < 20", "line 3: .*Rename Play to play"),
        ("def d(): pass\ndef should_roll(total):\n    return 1", "line 2: .*Rename should_roll"),
        ("x = 1", "has no function play. Write"),
        ("def play(total):\n    return input('Roll? ') == 'y'", r"line 2: .*calls input\(\)"),
        ("name = input()\ndef play(total): return 0", r"line 1: it calls input\(\)"),
        (
            "def play(score, total):\n    if total < 9:\n        return True",
            "line 2: with score=.*, total=9 it returned nothing",
        ),
        ("def play(total):\n    x = 1\n    return 'roll'", "line 3: .*string 'roll'. Return True"),
        ("def play(total):\n    return 20", "line 2: .*return total < 20"),
        ("def play(score, total):\n    return total / score < 1", "line 2: with score=0.*can be 0"),
        ("def play(total)\n    return 1", "line 1: it is not valid Python"),
        ("import nowhere", "line 1: .*Hand in that module"),
        ("def play(my_score, other_score, total): pass", "line 1: .*Did you mean their_score"),
        ("def play(my_total, turn_total): pass", "Did you mean my_score"),
        ("def play(turn_score, game_score): pass", "Did you mean turn_total"),
        ("def play(points, limit=25): pass", "has a parameter points"),
        ("\ndef play(total):\n    return True", "line 2: .*never stops"),
        ("def play(round, total): pass", "a race has no rounds"),
        ("def play(): pass", "takes no arguments"),
        ("def play(score, total):\n    while True:\n        pass", "line [23]: it hangs"),
        ("import os\ndef play(score, total): os._exit(3)", "ended its process"),
        ("import random\nplay = lambda score, total: total < random.randint(5, 9)", "asked again"),
        ("import os\nplay = lambda score, total: total < 3 + os.getpid() % 13", "loaded again"),
    ],
)
def test_a_fault_is_said_with_its_line_and_its_cure(code, told):
    Path("entry.py").write_text(code)
    with pytest.raises(ds.InputError, match=told):
        ds.strategy("entry.py", pig(goal=20))


def test_faults_of_choosing_and_of_the_game():
    Path("entry.py").write_text("play = lambda total: 0\ndef choose(options):\n    return 0")
    assert "line 3: it returned 0 from choose" in refusal("show entry.py --game farkle")
    Path("pace.py").write_text(KEEP_PACE)
    assert "nobody sees the others" in refusal("show pace.py")
    with pytest.raises(ds.InputError, match="can never score when the scores are"):
        ds.strategy(lambda scores, total: True, pig(goal=20, bust="over:10"))


def test_too_many_positions_are_offered_a_simulation(monkeypatch):
    Path("pace.py").write_text(KEEP_PACE)
    assert "dicesearch simulate" in refusal("compare pace.py EXP --game pig --goal 1000")
    exact = ds.compare("pace.py", "EXP", pig(goal=30)).value
    monkeypatch.setattr(limits, "ENTRY_POSITIONS", 100)
    played = ds.simulate("pace.py", "EXP", pig(goal=30), games=4_000)
    assert played.exact is None
    assert abs(played.value - exact) < 4 * played.stderr


def test_a_table_is_stored_whole_and_damage_is_refused():
    game = pig(goal=12)
    tree = to_tree(ds.strategy(chaser, game))
    assert ds.compare(from_tree(tree), "EXP", game).value == ds.compare(chaser, "EXP", game).value
    for damage in (
        {"which": tree["which"] + 100},
        {"rules": {**tree["rules"], "first_change": tree["rules"]["first_change"] + 1}},
        {"rules": {**tree["rules"], "changes": tree["rules"]["changes"] * 2}},
    ):
        with pytest.raises(ValueError, match="out of range"):
            from_tree({**tree, **damage})
