import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dicesearch.errors import InputError
from dicesearch.games.backgammon import Game
from dicesearch.games.backgammon.styles import STYLES
from tests.games.backgammon import naive


def record(game):
    """The rest of the game, with the computer playing for people too."""
    turns = []
    while True:
        game = game.move() if game.dice else game
        turns.append((game.side, game.roll, game.played))
        if game.points:
            return turns
        game = game.next_turn()


def test_either_side_may_open_and_never_with_a_double():
    games = [Game.new(seed=seed) for seed in range(60)]
    assert {game.side for game in games} == {"X", "O"}
    assert all(game.roll[0] > game.roll[1] for game in games)


def test_the_dice_follow_the_seed():
    assert record(Game.new(seed=1)) == record(Game.new(seed=1)) != record(Game.new(seed=2))
    assert record(Game.new()) != record(Game.new())


def test_random_is_one_style_for_a_whole_game():
    def styles_like_random(seed):
        game = record(Game.new("balanced", "random", seed=seed))
        return {style for style in STYLES if record(Game.new("balanced", style, seed=seed)) == game}

    found = [styles_like_random(seed) for seed in range(4)]
    assert all(found)
    assert not set.intersection(*found)


@pytest.mark.parametrize(
    ("theirs", "points"), [({18: 14}, 1), ({18: 15}, 2), ({19: 1, 1: 14}, 3), ({25: 15}, 3)]
)
def test_gammons_and_backgammons(theirs, points):
    game = Game.new(position=naive.position({1: 2}, theirs), roll=21)
    assert (game.points, game.move("1/off").points, game.move().points) == (0, 0, points)
    with pytest.raises(InputError, match="over"):
        game.move().next_turn()


def test_hints_fit_the_steps_so_far_and_undo_takes_them_back():
    game = Game.new(roll=31).move("8/5")
    assert (game.dice, game.hints()[0].notation) == ([1], "8/5 6/5")
    assert {play.notation for play in game.hints()} == {"8/5 6/5", "8/4", "8/7 8/5", "24/23 8/5"}
    assert (game.undo().dice, len(game.undo().hints())) == ([3, 1], 16)
    with pytest.raises(InputError, match="dice to play"):
        game.next_turn()


def test_a_saved_game_goes_on_as_it_would_have():
    game = Game.new(None, "random", roll=65, seed=9).move("24/18")
    game.save("game.json")
    loaded = Game.load("game.json")
    assert (loaded.played, loaded.dice, loaded.players) == ("24/18", [5], game.players)
    assert record(loaded) == record(game)
    with pytest.raises(InputError, match="exists already"):
        game.save("game.json")


VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "weights"]), inner)
    ),
    max_leaves=6,
)
KEYS = ["format", "position", "side", "roll", "steps", "seed", "rolls", "players"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(KEYS), VALUES)
def test_a_changed_save_gives_a_game_or_our_error(key, value):
    path = Path("game.json")
    if not Path("sound.json").exists():
        Game.new(seed=1).save("sound.json")
    path.write_text(json.dumps({**json.loads(Path("sound.json").read_text()), key: value}))
    with suppress(InputError):
        assert Game.load(path).move().next_turn().dice


@pytest.mark.parametrize(
    ("mine", "roll", "text", "left"),
    [
        ({5: 1, 3: 2}, 61, "5/off", {3: 2}),
        ({6: 1, 1: 2}, 65, "6/off", {1: 2}),
        ({4: 1, 2: 1}, 52, "4/off", {2: 1}),
    ],
)
def test_bearing_off_with_both_dice_as_gnu_backgammon_writes_it(mine, roll, text, left):
    game = Game.new(position=naive.position(mine, {1: 1}), roll=roll).move(text)
    assert not game.dice
    assert game.position.mine == naive.position(left, {1: 1}).mine


def test_more_text_shows_that_only_one_die_was_meant():
    game = Game.new(position=naive.position({5: 1, 3: 2}, {1: 1}), roll=61)
    assert game.move("5/off").move("3/2").position == game.move("5/off 3/2").position
    assert Game.new(position=naive.position({5: 2}, {1: 1}), roll=61).move("5/off").dice == [1]
