"""OPTIMAL, and the cache of solved games behind it."""

import json
import os
from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.equilibria import solved
from dicesearch.runner import cache
from dicesearch.runner.files import claimed
from dicesearch.runner.search import Steps
from tests.commands import answer, call, refusal, spawn, text
from tests.naive import assert_close

PIG = "--game pig --goal 20"
FIRST_SEAT = 0.6155585498050429


@pytest.fixture
def solves(monkeypatch):
    """Counts the solves that a command needs, in a process that remembers none."""
    found, solve = [], Steps.last_state
    monkeypatch.setattr(Steps, "last_state", lambda *given: found.append(1) or solve(*given))

    def count(command):
        found.clear()
        solved._latest.clear()
        text(command)
        return len(found)

    return count


def kept():
    return sorted(cache.folder().glob("solved-*"))


@pytest.mark.parametrize(
    "flags",
    ["", PIG, f"{PIG} --players 3", "--dice d4 --bust face:1 --rounds 2", "--dice d4 --visible"],
)
def test_optimal_is_the_equilibrium(flags):
    text(f"equilibrium {flags} --out run.h5")
    wanted = answer(f"compare run.h5 EXP {flags}")["values"]
    for name in ("OPTIMAL", "equilibrium"):
        found = answer(f"compare {name} EXP {flags}")
        assert (found["first"], found["values"]) == ("OPTIMAL", wanted)
    assert not Path("runs").exists()


def test_optimal_goes_wherever_a_strategy_does():
    assert answer(f"tournament 5 optimal 10 {PIG}")["standings"][0]["name"] == "OPTIMAL"
    assert_close(answer(f"target OPTIMAL {PIG}")["value"], 0.5)
    assert answer(f"advise --total 4 --against OPTIMAL {PIG}")["against"] == "OPTIMAL"
    assert answer("show 0.5*OPTIMAL+0.5*STOP")["exploitability"] > 0.1
    assert answer(f"show OPTIMAL {PIG} --players 1")["expected_turns"] > 1
    assert "Did you mean OPTIMAL?" in refusal("show optimum")
    Path("equilibrium").write_text("41\n")
    assert answer("show equilibrium")["cutoffs"] == [41] * 11


@pytest.mark.parametrize("flags", [PIG, "--point 6", f"{PIG} --players 3 --scores 1,2,3"])
def test_a_second_advice_solves_nothing_and_says_the_same(solves, flags):
    command = f"advise --total 8 {flags}"
    first = answer(command)
    assert (solves(command), answer(command)) == (0, first)
    assert (os.listdir(), len(kept())) == ([], 1)


def test_play_shares_the_cache(solves):
    play = f"play {PIG} --people 0 --seed 1"
    assert [solves(play), solves(play), solves(f"advise --total 4 {PIG}")] == [1, 0, 0]


def test_the_rules_and_the_release_count_but_not_the_name(solves, monkeypatch):
    Path("mine.toml").write_text('dice = "d6"\nbust = "face:1"\ngoal = 20\n')
    advise = "advise --total 4 --game mine.toml"
    assert [solves(f"advise --total 4 {PIG}"), solves(advise)] == [1, 0]
    assert solved.solved_run(ds.Game.named("mine.toml")).game.name == "mine.toml"
    Path("mine.toml").write_text('dice = "d6"\nbust = "face:2"\ngoal = 20\n')
    assert solves(advise) == 1
    monkeypatch.setattr(cache, "VERSION", "99.0")
    assert [solves(advise), solves(advise)] == [1, 0]


def test_a_damaged_or_misplaced_file_is_solved_again(solves):
    advise = f"advise --total 0 {PIG}"
    text(advise)
    (file,) = kept()
    other = ds.equilibrium("pig", goal=9, out="other.h5").path.read_bytes()
    for wrong in (file.read_bytes()[:-9], b"", other):
        file.write_bytes(wrong)
        assert [solves(advise), solves(advise)] == [1, 0]
        assert_close(answer(advise)["roll_value"], FIRST_SEAT)


def test_it_can_be_off_or_unwritable(solves, monkeypatch):
    advise = f"advise --total 0 {PIG} --json"
    monkeypatch.setenv(cache.VARIABLE, "off")
    assert ([solves(advise), solves(advise)], os.listdir()) == ([1, 1], [])
    Path("file").touch()
    monkeypatch.setenv(cache.VARIABLE, "file/cache")
    finished = call(advise)
    assert_close(json.loads(finished.out)["roll_value"], FIRST_SEAT)
    assert finished.err.count(cache.VARIABLE) == 1


def test_by_default_it_is_in_the_users_cache(monkeypatch, tmp_path):
    monkeypatch.delenv(cache.VARIABLE)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert cache.folder().is_relative_to(tmp_path)


@pytest.mark.parametrize("bound", ["MOST_RUNS", "MOST_BYTES"])
def test_what_was_used_longest_ago_goes_first(monkeypatch, bound):
    games = [ds.Game.named("pig", goal=goal) for goal in (10, 11, 12)]
    (own := cache.folder() / "solved-by-hand.h5").write_text("mine")
    paths = [solved.solved_run(game).path for game in games[:2]]
    for age, path in enumerate(paths):
        os.utime(path, (age, age))
    assert solved.cached_run(games[0])
    size = paths[1].stat().st_size
    monkeypatch.setattr(cache, bound, 2 if bound == "MOST_RUNS" else 2.5 * size)
    assert {solved.solved_run(games[2]).path, paths[0], own} == {*kept()}


def test_a_solution_that_would_fill_the_cache_is_not_kept(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 1000)
    assert_close(solved.solved_run(ds.Game.named("pig", goal=20))["values"][0], FIRST_SEAT)
    assert not kept()


def test_processes_may_solve_the_same_game_at_once(solves):
    advise = f"advise --total 0 {PIG} --json"
    with claimed(cache.folder() / solved._name(ds.Game.named("pig", goal=20)), replace=True):
        assert call(advise).err == ""
    for process in [spawn(advise) for _ in range(3)]:
        assert_close(json.loads(process.communicate()[0])["roll_value"], FIRST_SEAT)
    assert (solves(advise), len(os.listdir(cache.folder()))) == (0, 1)
