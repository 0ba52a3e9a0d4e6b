"""The built-in games. Every expected figure was computed apart from this program."""

import json
import pickle
import subprocess
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

from dicesearch import Game
from dicesearch.report.games import list_games
from dicesearch.rules import game_files, python_file
from tests.commands import answer, refusal, text
from tests.rules.plain import as_dicts, highest_mean

NAMES = [game.name for game in list_games()]


@pytest.mark.parametrize(
    ("name", "top", "mean"),
    [
        ("pig", 30, 8.141794894),
        ("hog", 1, 8.037551440),
        ("farkle-simple", 20_000, 446.571440344),
        ("farkle", 40_000, 542.063243999),
        ("farkle-doubling", 30_000, 564.437620414),
        ("zombie", 30, 2.259204692),
    ],
)
def test_the_highest_mean_of_a_turn(name, top, mean):
    assert highest_mean(Game.named(name).written, top) == pytest.approx(mean, abs=2e-9)


def test_the_situations_of_zombie_dice():
    turn = Game.named("zombie").written
    assert len(turn.situations) == 10_766
    at = turn.find_situation("Hand=GY, brains=-, shotguns=R")
    _, roll = turn.find_roll(at, "yellow brain, Red Shotgun, green brain")
    after = turn.situations[turn.follows[turn.first_move[roll]]]
    assert after == "hand=-,brains=GY,shotguns=RR"
    assert turn.chance[roll] == pytest.approx(3 / 6 * 2 / 6 * 2 / 10 * 3 / 6)


def test_the_pigs_with_two_dice():
    two, big = (as_dicts(Game.named(n).written)["any"]["2d6"] for n in ("two-dice-pig", "big-pig"))
    assert two["1,1"] == (1 / 36, [(0, "wipe", None)])
    assert two["1,4"] == big["1,4"] == (2 / 36, [])
    assert [rolls["3,3"][1][0][0] for rolls in (two, big)] == [6, 12]
    assert big["1,1"][1] == [(25, "any", None)]


def combination(name, faces):
    """What these dice score as one combination, or 0."""
    shape, face = sorted(Counter(faces).values()), faces[0]
    triple = 100 * face if face > 1 else 300 if name == "farkle" else 1000
    scores = {(1,): 100, (5,): 50, (face,) * 3: triple}
    if name == "farkle":
        scores |= {(face,) * count: 1000 * (count - 3) for count in (4, 5, 6)}
        if len(faces) == 6 and shape != [6]:
            return 2500 if shape == [3, 3] else 1500 * (shape in ([1] * 6, [2, 2, 2], [2, 4]))
    if name == "farkle-doubling":
        scores |= {(face,) * count: triple * 2 ** (count - 3) for count in (4, 5, 6)}
        scores |= {(1, 2, 3, 4, 5): 500, (2, 3, 4, 5, 6): 750, (1, 2, 3, 4, 5, 6): 1500}
    return scores.get(faces, 0)


def subsets(faces):
    return {kept for size in range(1, len(faces) + 1) for kept in combinations(faces, size)}


@cache
def best_score(name, faces):
    scores = [-np.inf if faces else 0]
    for part in subsets(faces):
        if score := combination(name, part):
            scores.append(
                score + best_score(name, tuple((Counter(faces) - Counter(part)).elements()))
            )
    return max(scores)


def spelled(faces):
    return ",".join(map(str, faces))


@pytest.mark.parametrize("name", ["farkle", "farkle-simple", "farkle-doubling"])
def test_farkle_agrees_with_brute_force_over_all_throws(name):
    turn = as_dicts(Game.named(name).written)
    assert list(turn) == list("123456")
    for count in range(1, 7):
        (rolls,) = turn[str(count)].values()
        ways = Counter(tuple(sorted(fall)) for fall in product(range(1, 7), repeat=count))
        assert len(rolls) == len(ways)
        for roll, times in ways.items():
            chance, moves = rolls[spelled(roll)]
            assert chance == pytest.approx(times / 6**count, rel=1e-14)
            assert sorted(moves) == sorted(
                (best_score(name, kept), str(count - len(kept) or 6), spelled(kept))
                for kept in subsets(roll)
                if best_score(name, kept) > 0
            )


def test_cases_that_other_programs_have_got_wrong():
    game = Game.named("farkle")
    turn = as_dicts(game.written)
    assert (1500, "6", "3,3,3,3,4,4") in turn["6"]["6d6"]["3,3,3,3,4,4"][1]
    assert turn["2"]["2d6"]["1,1"][1] == [(100, "1", "1"), (200, "6", "1,1")]
    assert (game.entry, game.least, game.finish, game.unit) == (500, 0, "last-turn", 50)


def test_the_released_games_keep_their_rules_and_flags():
    assert Game.named("contest") == Game()
    assert Game.named("NOTONE") == Game(rounds=10, visible=True)
    assert Game.named("pig").flags() == "--dice d6 --bust face:1 --goal 100 --visible"
    assert [name for name in NAMES if Game.named(name).classic] == ["contest", "notone", "pig"]


@pytest.mark.parametrize("name", NAMES)
def test_a_game_is_stored_whole_and_restored_without_any_file(name, monkeypatch):
    game = Game.named(name)
    tree = game.to_tree()
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.setattr(game_files, "read_text", None)
    through_json = json.loads(json.dumps(tree, default=np.ndarray.tolist))
    for back in (
        Game(**tree),
        Game(**through_json),
        pickle.loads(pickle.dumps(game)),
        replace(game),
    ):
        assert (back, hash(back), back.written) == (game, hash(game), game.written)
        assert (str(back), back.flags()) == (str(game), game.flags())
    bare = Game(**json.loads(json.dumps(game.to_json())))
    assert (bare, str(bare), bare.flags()) == (game, str(game), game.flags())


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_of_its_file_is_the_same_game(name):
    found = answer(f"games {name}")
    copy = Path("copy" + Path(found["file"]).suffix)
    copy.write_text(text(f"games {name} --file"))
    assert copy.read_text() == Path(found["file"]).read_text() == found["text"]
    assert Game.named(copy) == Game.named(name)
    assert len(found["about"]) >= 2


def test_the_games_are_listed_and_explained():
    assert len(NAMES) == 14
    assert [game["name"] for game in answer("games")["games"]] == NAMES
    assert "Zombie Dice" in text("games")
    farkle = " ".join(text("games farkle").split())
    for words in (
        "no less than 500",
        "banks 10,000, each other player",
        "aabbcc three pairs 1,500",
    ):
        assert words in farkle
    assert "wiped out, with the turn, on a sum of 2" in " ".join(text("games two-dice-pig").split())
    assert "Did you mean farkle?" in refusal("games farkel")
    assert "Name the game" in refusal("games --file")


def test_a_new_game_is_one_file_and_its_arrays_are_cached(monkeypatch, tmp_path):
    source = (game_files.LIBRARY / "hog.py").read_text()
    monkeypatch.setattr(game_files, "LIBRARY", tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("boar.py").write_text(source.replace("Hog", "Boar").replace("1, 11", "1, 3"))

    def afresh():
        python_file.compile_cached.cache_clear()
        return Game.named("boar")

    game = afresh()
    assert str(game) == "Boar"
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", None)
        assert afresh() == game
    (cached,) = Path("__pycache__").iterdir()
    cached.write_bytes(cached.read_bytes()[:500])
    assert afresh() == game
    cached.unlink()
    Path("__pycache__").rmdir()
    for folder in ("__pycache__", "cache"):  # A file in a folder's place stops even root.
        Path(folder).touch()
    assert afresh() == game
    Path("boar.py").write_text(source)
    assert len(afresh().written.throw_label) == 10
