"""A class hands in entries: none vanishes, faults are explained, and each gets a review."""

from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch import limits
from dicesearch.solve.regrets import Regrets
from tests.commands import answer, call, refusal
from tests.reading.test_watchers import chaser, pig, seated, small

PIG = "--game pig --goal 20"
CHASER = "def play(my_score, their_score, total):\n    return total < 9 + their_score - my_score\n"
HANDED_IN = {
    "ann.py": "from tools import LIMIT\ndef play(total):\n    return total < LIMIT\n",
    "tools.py": "LIMIT = 8\n",
    "bob.py": "def should_roll(total):\n    return total < 9\n",
    "cy.csv": "grade,A\n",
    "xia.py.txt": CHASER,
    "yan.ipynb": "{}",
    "zoe/entry.py": "from lib import util\n" + CHASER,
    "zoe/lib/util.py": "",
    "zoe/test_entry.py": "import entry\n",
    "zoe/notes.pdf": "",
    "val/val/Pig.py": "from rule import play\n",
    "val/val/rule.py": "play = lambda score, total: total < 5\n",
    "wen/mine.py": "def Play(total): return False\n",
    ".DS_Store": "",
    "__MACOSX/._ann.py": "",
}


def hand_in(files):
    for name, text in files.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(text)


def names(rows):
    return sorted(Path(row["name"]).relative_to("class").as_posix() for row in rows)


def test_every_submission_is_accounted_for_once():
    hand_in(HANDED_IN)
    Path("class/una").mkdir()
    found = answer(f"tournament class {PIG}")
    assert names(found["standings"]) == ["ann.py", "val/val/Pig.py", "zoe/entry.py"]
    assert names(found["disqualified"]) == ["bob.py", "cy.csv", "wen/mine.py"]
    assert names(found["skipped"]) == [
        *("tools.py", "una", "val/val/rule.py", "xia.py.txt", "yan.ipynb"),
        *("zoe/lib/util.py", "zoe/notes.pdf", "zoe/test_entry.py"),
    ]
    said = call(f"tournament class {PIG}")
    for told in ("Rename should_roll to play", "must end in .py", "The winner is"):
        assert (said.out + said.err).count(told) == 1


def test_what_an_author_may_not_have_meant_is_said_once_beside_the_results():
    hand_in(
        {
            "a.py": "def play(total, opp=0): return total < 200",
            "b.py": "def play(score): return False",
            "c.py": "play = lambda total: False\ndef choose_dice(options): return options[0]",
            "d.py": "def play(x, y): return y < 200",
            "e/entry.py": "N = int(open('n.txt').read())\nplay = lambda total, more=1: total < N",
            "e/n.txt": "300",
        }
    )
    said = call("tournament class --game farkle-simple --dice 3d6 --goal 500 --out run.h5")
    assert names(ds.load_run("run.h5")["notes"]) == ["a.py", "b.py", "c.py", "d.py"]
    assert ds.load_run("run.h5")["entrants"] == 5
    for told in ("Did you mean their_score", "never sees", "rename choose_dice", "x is not a name"):
        assert (said.out + said.err).count(told) == 1
    assert "never sees the turn's total" in call("show class/b.py --game pig --goal 9").err


def test_a_review_names_the_dice_to_keep():
    def play(total):
        return total < 300

    play.choose = lambda options: min(options)
    game = ds.Game.named("farkle-simple", goal=1000)
    mistakes = ds.tournament([play, "EXP"], game)["reviews"][0]["mistakes"]
    worst = next(mistake for mistake in mistakes if mistake["roll"])
    asked = {key: worst[key] for key in ("scores", "total", "roll")}
    best = ds.advise(game, **asked).options[0]
    assert worst["should"] == f"keep {','.join(map(str, best.keep))}"


def test_a_field_that_is_too_small_says_what_became_of_the_rest():
    hand_in({name: HANDED_IN[name] for name in ("bob.py", "yan.ipynb")})
    told = refusal(f"tournament class EXP {PIG}")
    assert "Rename should_roll" in told and "a notebook is not run" in told


def test_the_order_is_chosen_and_explained():
    field = "EXP STOP XXV XXVI DICE_570_8 DICE_570_12 NOTONE_BOT"
    by = {rank: answer(f"tournament {field} --rank {rank}") for rank in ("value", "wins")}
    by["equilibrium"] = answer(f"tournament {field} --rank equilibrium")
    for rank, key in (("value", "value"), ("wins", "wins"), ("equilibrium", "equilibrium_edge")):
        column = [round(row[key], 9) for row in by[rank]["standings"]]
        assert column == sorted(column, reverse=True)
        assert (by[rank]["rank"], by[rank]["winner"]) == (rank, by[rank]["standings"][0]["name"])
    assert by["value"]["winner"] != by["wins"]["winner"]
    assert f"{by['wins']['winner']} has the better record" in call(f"tournament {field}").out


def test_a_dict_names_the_entrants_and_each_function_is_reviewed():
    run = ds.tournament({"Ann": chaser, "Bo": 7, "Cy": lambda total: False}, "pig", goal=20)
    assert sorted(row["name"] for row in run["standings"]) == ["Ann", "Bo", "Cy"]
    reviews = {review["name"]: review for review in run["reviews"]}
    assert reviews["Ann"]["against_best"] == ds.compare(chaser, "OPTIMAL", pig(goal=20)).value
    assert reviews.keys() == {"Ann", "Cy"}
    for mistake in reviews["Cy"]["mistakes"]:
        advice = ds.advise(pig(goal=20), scores=mistake["scores"], total=mistake["total"])
        assert mistake["should"] == advice.action == "roll"
    part = ds.tournament(
        {"Ann": chaser, "Bo": 7, "Cy": lambda total: False}, pig(goal=20), iterations=4
    )
    assert ds.resume(part, iterations=100)["reviews"] == run["reviews"]


@pytest.mark.parametrize(
    "game",
    [
        pig(goal=15),
        pig(goal=15, finish="even-turns"),
        pig(goal=12, wipe="face:6", finish="last-turn"),
        small(goal=7, players=3),
    ],
    ids=str,
)
def test_the_costs_of_all_positions_add_up_to_what_an_entry_loses(game):
    best, entry = ds.strategy("OPTIMAL", game), ds.strategy(seated, game)
    _, *columns = zip(*Regrets(game, best.value_function).of(entry), strict=True)
    visits, costs = np.array(columns)
    lost = 1 / game.players - ds.compare(entry, best, game).value
    assert costs.min() > -1e-12
    assert np.sum(visits * costs) == pytest.approx(lost, abs=1e-9)


def test_an_entry_is_not_blamed_for_being_stopped_at_the_goal():
    run = ds.tournament([lambda total: total < 30, "EXP"], pig(goal=20, finish="last-turn"))
    assert not [each for each in run["reviews"][0]["mistakes"] if each["should"] == "roll"]


def test_mistakes_in_the_contest_game():
    (review,) = ds.tournament([lambda point, total: total < 20, "EXP"])["reviews"]
    worst = review["mistakes"][0]
    assert ds.advise(point=worst["situation"], total=worst["total"]).action == worst["should"]


def test_simulation_stands_in_where_there_are_too_many_positions(monkeypatch):
    late = "def play(my_score, their_score, total):\n    assert their_score < 15\n    return 0\n"
    hand_in({"ann.py": CHASER, "bob.py": late})
    command = f"tournament class EXP STOP {PIG}"
    exact = {row["name"]: row["value"] for row in answer(command)["standings"]}
    monkeypatch.setattr(limits, "ENTRY_POSITIONS", 100)
    assert "tournament --simulate" in refusal(command)
    found = answer(f"{command} --simulate 2000 --out played.h5")
    assert [(out["line"], *names([out])) for out in found["disqualified"]] == [(2, "bob.py")]
    for row in found["standings"]:
        assert abs(row["value"] - exact[row["name"]]) < 4 * row["stderr"]
        assert row["interval"][0] < row["value"] < row["interval"][1]
    for command in ("report played.h5", "export played.h5 -o a.csv", "export played.h5 -o a.nfg"):
        assert call(command).code == 0
