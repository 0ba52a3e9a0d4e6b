"""An entry is scored as it is written, or refused."""

import enum
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import dicesearch as ds
from tests.commands import answer, refusal, text
from tests.naive import assert_close
from tests.reading import naive_entries

HOG = "--game hog --goal 40"


def entry(source, name="entry.py"):
    Path(name).write_text(source)
    return name


def small(**rules):
    # Tie-break tables grow with the length of the longest likely turn, so that die busts more.
    dice = "d{1,1,2,3}" if rules.get("ties") == "replay" else "d3"
    return ds.Game(dice=dice, bust="face:1", **{"goal": 7, "finish": "last-turn", **rules})


@pytest.mark.parametrize(
    "source",
    [
        "def play(score, opponent_score):\n    return 1",
        "def play():\n    return '1d6'",
        "def choose(options):\n    return 1",
        "def choose(options):\n    return options[0]\ndef play(total):\n    return False",
    ],
)
def test_in_hog_a_number_is_the_number_of_dice(source):
    assert round(answer(f"compare {entry(source)} OPTIMAL {HOG}")["value"], 4) == 0.0653


def test_a_hog_entry_that_watches_the_scores():
    def play(my_score, their_score):
        return 2 + (their_score > my_score) + my_score % 3

    def twin(total):
        return False

    twin.choose = lambda options, my_score, their_score: f"{play(my_score, their_score)}d6"
    game = ds.Game.named("hog", goal=9, start="0,2")
    assert_close(ds.compare(play, play, game).values, naive_entries.seat_values(game, twin, twin))


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("def play(score): return True", HOG, "returned True. Here nobody decides when to stop"),
        ("def play(score): return 0", HOG, "number of dice to throw: one of 1, 2, 3"),
        ("def play(a, b): return 1", HOG, "has a parameter a"),
        ("def play(): return 6\ndef choose(options): return 4", HOG, "choose is never asked"),
        ("def play(total): return True", "--game pig --goal 9 --least 9", "is never asked"),
        ("def play(total): return True", "--game pig --goal 2", "is never asked"),
        ("def choose(options): return 1", "--game farkle-simple", "has no function play"),
        ("def play(total, turn_total): return 0", "", "total and turn_total, which mean the same"),
        ("def play(point, dice, total=0): return 0", "", "point and dice, which mean the same"),
        ("def play(x, score): return 0", "--game pig", "has a parameter x"),
        ("def play(dice, banked): return 0", "--game farkle-simple", "Did you mean my_score?"),
        ("def play(turn_sum, p): return 0", "", "Did you mean turn_total?"),
        (
            "def play(my_score, total): return my_score > 9 or total < 5",
            "--game pig --goal 20 --finish last-turn",
            "scores are 10, 0. Reaching the goal does not end this game",
        ),
        (
            "def play(their_score, total): return their_score >= 9 or total < 5",
            "--game pig --goal 9 --finish last-turn --ties replay",
            "can never score when the scores are 9, 9",
        ),
    ],
)
def test_what_cannot_be_played_as_written_is_refused(source, flags, cause):
    assert cause in refusal(f"compare {entry(source)} EXP {flags}")


def test_a_name_means_one_thing_in_any_order():
    game = ds.Game.named("farkle-simple", dice="3d6", goal=500)
    values = [
        ds.compare(play, "EXP", game).value
        for play in (
            lambda dice_left, score: dice_left == 3 and score > 100,
            lambda score, dice_left: dice_left == 3 and score > 100,
            lambda dice_left, my_score, total: dice_left == 3 and my_score > 100,
        )
    ]
    assert_close(values, [values[2]] * 3)
    documented = ds.compare(lambda point, score, goal=None: score < (goal or 0) // 4, 9, "pig")
    assert_close(documented.value, ds.compare(25, 9, "pig").value)


@pytest.mark.parametrize(
    ("finish", "value"), [("last-turn", 0.506396840351), ("even-turns", 0.466883555807)]
)
def test_an_entry_that_names_its_score_rolls_past_the_goal(finish, value):
    for aim in (20, 26):
        entry(f"def play(my_score, total): return my_score + total < {aim}", f"to{aim}.py")
    flags = f"--game pig --goal 20 --finish {finish}"
    assert_close(answer(f"compare to26.py to20.py {flags}")["value"], value, 1e-12)
    standings = answer(f"tournament to26.py to20.py {flags}")["standings"]
    assert_close({row["name"]: row["value"] for row in standings}["to26.py"], value, 1e-12)
    played = answer(f"simulate to26.py to20.py {flags} --games 400000")
    assert abs(played["value"] - value) < 4 * played["stderr"]
    said = " ".join(text(f"compare to26.py 20 {flags}").split())
    assert "own score, 20 is made to stop on reaching the goal" in said
    assert "A last turn is played perfectly for each of to26.py and 20" in said


def bold(my_score, their_score, total):
    return my_score + total < max(9, their_score + 2) and (total < 6 or their_score > 6)


def level_will_do(scores, seat, total):
    return total < (max(scores) - scores[seat - 1] if max(scores) > 6 else 3 + seat)


def coin(their_score, total):
    return 0.5 if total == 4 else total < 3 + their_score // 2


@pytest.mark.parametrize("ties", ["split", "lose", "first", "replay"])
@pytest.mark.parametrize(
    ("own", "rival", "rules"),
    [
        (bold, level_will_do, {}),
        (level_will_do, coin, {"finish": "even-turns"}),
        (coin, bold, {"entry": 4, "bust_loses": "all"}),
    ],
)
def test_an_entry_that_names_the_rivals_score_plays_its_last_turns(own, rival, rules, ties):
    game = small(ties=ties, **rules)
    wanted = naive_entries.seat_values(game, own, rival)
    assert_close(ds.compare(own, rival, game).values, wanted, 1e-10)
    played = ds.simulate(own, rival, game, games=100_000)
    assert abs(played.value - played.exact) < 4 * played.stderr


@pytest.mark.parametrize("finish", ["last-turn", "even-turns"])
@pytest.mark.parametrize("ties", ["split", "replay"])
def test_the_best_reply_to_such_an_entry_earns_what_it_claims(finish, ties):
    game = small(ties=ties, finish=finish)
    run = ds.target(level_will_do, game, out="reply.h5")
    assert run.status == "converged"
    assert_close(ds.compare("reply.h5", level_will_do, game).values, run["best_values"], 1e-11)
    played = ds.simulate("reply.h5", level_will_do, game, games=50_000)
    assert abs(played.value - run["best_value"]) < 4 * played.stderr
    assert run["best_value"] > ds.compare("OPTIMAL", level_will_do, game).value


def test_an_entry_that_sees_only_the_rival_is_asked_about_every_lead_that_matters():
    def until(their_score, total):
        return total < (their_score - 50 if their_score >= 60 else 20)

    def also_own(my_score, their_score, total):
        return until(their_score, total) and (their_score >= 60 or my_score + total < 60)

    game = ds.Game(dice="d{1,9}", bust="face:1", goal=60, finish="last-turn", start="58,58")
    assert_close(*(ds.compare(each, 2, game).values for each in (until, also_own)), 1e-10)


def test_among_three_its_last_turns_are_simulated_as_written():
    game = small(players=3)

    def gives_up(their_score, total):
        return their_score < 7 and total < 5

    with pytest.raises(ds.InputError, match="dicesearch simulate"):
        ds.compare(gives_up, 5, game)
    played, played_for = ds.simulate(gives_up, 5, game, games=20_000), ds.compare(5, 5, game)
    assert played.exact is None and played.interval[1] < played_for.value - 0.02


def test_a_review_names_mistakes_past_the_goal_and_in_a_last_turn():
    def greedy(my_score, total):
        return my_score + total < 60 if my_score + total >= 12 else total < 12

    def timid(their_score, total):
        return their_score < 12 and total < 12

    game = ds.Game.named("pig", goal=12, finish="last-turn")
    reviews = {r["name"]: r["mistakes"][0] for r in ds.tournament([greedy, timid], game)["reviews"]}
    assert reviews["greedy"]["should"] == "stop" and reviews["greedy"]["total"] >= 12
    assert reviews["timid"]["should"] == "roll" and reviews["timid"]["scores"][1] >= 12


def test_an_edited_race_table_rolls_past_the_goal():
    rows = [f"{own},{other},{26 - own}" for own in range(20) for other in range(20)]
    Path("table.csv").write_text("\n".join(["my_score,their_score,stop_from", *rows]))
    found = ds.compare("table.csv", 20, "pig", goal=20, finish="last-turn")
    assert_close(found.value, 0.506396840351, 1e-12)
    assert "A last turn is played perfectly for each of table.csv" in " ".join(found.played_for)


class Hand(NamedTuple):
    count: int
    spare: bool


class Luck(enum.Enum):
    SPENT = 0
    SPARE = 1


@dataclass(frozen=True)
class Cup:
    dice: int
    luck: Luck


def sixes(situation_of):
    """Each six scores and is set aside. One throw without a six is forgiven."""
    parts = {situation_of(dice, spare): (dice, spare) for dice in (1, 2) for spare in (True, False)}

    def moves(situation, roll):
        dice, spare = parts[situation]
        if 6 in roll:
            return [(roll.count(6), situation_of(dice - roll.count(6) or 2, spare))]
        return [(0, situation_of(dice, False))] * spare

    start = situation_of(2, True)
    return ds.Game.from_functions(start, lambda at: f"{parts[at][0]}d6", moves)


def as_tuple(*parts):
    return parts


def as_cup(dice, spare):
    return Cup(dice, Luck(int(spare)))


@pytest.mark.parametrize(
    ("situation_of", "has_spare"),
    [
        (Hand, lambda at: at.spare and at.count > 0),
        (Hand, lambda at: at[1] and len(at) == 2),
        (Hand, lambda at: at in (Hand(1, True), Hand(2, True))),
        (Hand, lambda at: at.endswith("True")),
        (Hand, lambda at: "spare=True" in at and re.match(r"count=\d", at) is not None),
        (Hand, lambda at: at in {"count=1,spare=True", "count=2,spare=True"}),
        (Hand, cache(lambda at: at in {"count=1,spare=True", "count=2,spare=True"})),
        (as_tuple, lambda at: at in {(1, True), (2, True)}),
        (as_tuple, lambda at: {(1, True): 1, (2, True): 1, (1, False): 0, (2, False): 0}[at]),
        (as_tuple, lambda at: all(at)),
        (as_tuple, lambda at: at == "1,True" or f"{at}" == "2,True"),
        (as_tuple, lambda at: at[-4:] == "True" and at[1:] == (True,)),
        (as_cup, lambda at: at.luck == Luck.SPARE and at.luck.name == "SPARE"),
        (as_cup, lambda at: {Luck.SPARE: True}.get(at.luck, False)),
        (lambda dice, spare: dice * (1 if spare else -1), lambda at: at > 0),
    ],
)
def test_a_situation_is_its_own_value_and_its_label(situation_of, has_spare):
    def play(situation, total):
        return total < (3 if has_spare(situation) else 1)

    wanted = ds.show(lambda situation, total: total < 1 + 2 * situation[1], sixes(as_tuple)).mean
    assert_close(ds.show(play, sixes(situation_of)).mean, wanted)
    assert wanted > ds.show(1, sixes(as_tuple)).mean + 0.01


def test_a_file_gets_the_situations_of_a_game_in_a_run():
    ds.equilibrium(game := sixes(Hand), out="run.h5")
    entry("def play(situation, total): return total < 1 + 2 * situation.spare")
    wanted = ds.compare(lambda situation, total: total < 1 + 2 * situation[1], "run.h5", game)
    assert_close(answer("compare entry.py run.h5")["value"], wanted.value)


def test_zombie_dice_shows_its_shotguns():
    game = ds.Game.named("zombie")
    found = ds.strategy(lambda situation, total: total < 3 and not situation.shotguns[1:], game)
    rolls = dict(zip(game.turn.situations, found.roll[1].tolist(), strict=True))
    assert (rolls["hand=G,brains=G,shotguns=R"], rolls["hand=-,brains=G,shotguns=RR"]) == (1, 0)
