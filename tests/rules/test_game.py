"""The rules of a race, and how a game is named by flags and in a title."""

import shlex
from contextlib import suppress
from pathlib import Path

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesearch import Game, InputError
from dicesearch.cli.game_flags import game_options
from tests.commands import refusal


def from_flags(flags):
    command = click.command()(game_options(lambda game: Game.named(game)))
    return command.main(shlex.split(flags), standalone_mode=False)


@pytest.mark.parametrize(
    ("flags", "title"),
    [
        ("--game farkle", "Farkle"),
        ("--game farkle --goal 2000", "Farkle (first to 2,000)"),
        ("--game farkle --rounds 1 --entry 0", "Farkle (1 round, no minimum to enter)"),
        ("--game farkle --players 1", "Farkle (solitaire)"),
        ("--game farkle --dice 4d8+2d6", "Farkle (4d8+2d6)"),
        ("--game zombie --rounds 2 --hidden", "Zombie Dice (2 rounds, hidden scores)"),
        ("--game hog --bust over:20", "Hog (bust on over:20)"),
        ("--game pig --finish last-turn --start 0,4", "Pig (a last turn, starting at 0 to 4)"),
        (
            "--bust over:21 --wipe sum:2 --wipe face:6",
            "the game (2d6, bust on over:21, 1 round, 2 players, hidden scores, "
            "wipe on sum:2 or face:6)",
        ),
    ],
)
def test_flags_and_titles_name_only_what_was_changed(flags, title):
    game = from_flags(flags)
    assert (game.flags(), str(game)) == (flags, title)


CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "dice": st.sampled_from(["3d4", "2d6", "d6+1"]),
        "bust": st.sampled_from(["repeat", "over:900", ["face:1", "over:30"], "none"]),
        "wipe": st.sampled_from(["none", "sum:4"]),
        "goal": st.sampled_from([100, 600]),
        "rounds": st.sampled_from([1, 3]),
        "players": st.sampled_from([1, 2, 3]),
        "visible": st.booleans(),
        "ties": st.sampled_from(["split", "lose", "replay"]),
        "finish": st.sampled_from(["at-once", "even-turns"]),
        "entry": st.sampled_from([0, 10]),
        "start": st.sampled_from(["0,0", "0,50", [50]]),
    },
)


@settings(max_examples=300)
@given(
    st.sampled_from([None, "notone", "two-dice-pig", "farkle", "big-pig", "ours.toml"]),
    st.lists(CHANGES, max_size=6),
)
def test_a_games_flags_name_that_game(name, steps):
    Path("ours.toml").write_text('goal = 60\nstart = [0, 5]\nties = "first"\nleast = 4\n')
    game = Game.named(name)
    for changes in steps:
        for rule, value in changes.items():
            with suppress(InputError):
                game = Game.named(game, **{rule: value})
    assert from_flags(game.flags()) == Game(**game.to_tree()) == game


def test_rounds_drop_the_rules_of_a_race_and_solitaire_resets_them():
    short = Game.named("zombie", start=[0, 2], entry=3)
    rounds, alone = Game.named(short, rounds=1), Game.named("zombie", players=1)
    assert (rounds.goal, rounds.start, rounds.entry) == (None, None, 3)
    assert (rounds.finish, rounds.ties) == (alone.finish, alone.ties) == ("at-once", "split")
    assert Game.named("pig", start=(0, 0)) == Game.named("pig")


def test_the_unit_and_the_fast_path():
    even = {"dice": "d{2,4,6}", "bust": "face:2"}
    assert (Game(**even).classic, Game(**even).unit) == (True, 1)
    for more in ({"least": 1}, {"entry": 6}, {"wipe": "face:2"}, {"bust": ["face:2", "over:9"]}):
        game = Game(**even | more, goal=2000)
        assert (game.classic, game.unit) == (False, 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game pig --goal 1001", "from 1 to 1,000"),
        ("--game farkle --goal 50001", "steps of 50) must be from 1 to 50,000"),
        ("--game farkle --entry 60000", "--entry (in a game"),
        ("--least -1", "--least must be 0 or more"),
        ("--bust over:20001", "over:N must be from 1 to 20,000"),
        ("--wipe over:5000", "--wipe over:N must be"),
        ("--game farkle --start 0,25", "multiple of 50"),
        ("--game pig --start 4", "one score for each seat"),
        ("--game pig --start 0,100", "below the goal"),
        ("--game pig --start 0,-4", "0 or more"),
        ("--game pig --start 0,x", "whole number, not 'x'"),
        ("--start 0,4", "--start is for a race"),
        ("--game zombie --rounds 2 --ties replay", "--ties replay is for a race"),
        ("--finish last-turn", "--finish last-turn is for a race"),
        ("--game farkle --bust repeat", "Only --bust over:N"),
        ("--game farkle --wipe sum:6", "--wipe sum:6 does not apply"),
        ("--game hog --bust face:2", "A Python game says in moves()"),
        ("--game hog --dice 2d6", "takes no --dice"),
        ("--game farkle --dice 6d6+1", "no use for the +1"),
        ("--game farkle --dice 13d6", "from 1 to 12"),
        ("--game farkle --dice 8d20", "the limit is 200,000"),
        ("--game farkle --dice 6d{1,5}", "may never end"),
        ("--game farkle --dice 2d{2,3}", "no turn can score"),
        ("--game hog --least 61", "at least 61"),
        ("--bust over:1", "at most 1"),
        ("--dice d{4,7} --bust over:10 --entry 9", "at least 9 and at most 10"),
        ("--bust none", "may never end"),
        ("--dice d{0} --bust over:5", "highest sum"),
        ("--wipe sum:13", "never shows the sum 13. Change --wipe"),
        ("--wipe seven", "Cannot read the wipe rule 'seven'"),
    ],
)
def test_rules_that_do_not_go_together_are_refused(flags, cause):
    assert cause in refusal(f"show 20 {flags}")


def test_a_title_counts_a_face_that_is_listed_many_times():
    assert "(d{1:9,2,11:7}," in str(Game(dice="d{1:9,2,11:7}"))
