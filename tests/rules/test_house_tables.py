"""The keys beside a scoring table, each against the same rule written in Python; short tables."""

from collections import Counter
from itertools import combinations, product
from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import answer, refusal, text
from tests.naive import assert_close

TABLE = {"1": 100, "5": 50, "aaa": "100 * face", "111": 1000, "each_further_die": "doubles"}


def of_a_kind(face, count):
    """The score of so many dice, or None if they do not all score."""
    if count >= 3:
        return (1000 if face == 1 else 100 * face) * 2 ** (count - 3)
    return {1: 100 * count, 5: 50 * count}.get(face)


def score(kept, held, wild):
    found = []
    for meant in product(*(range(1, 7) if face == wild else [face] for face in kept)):
        parts = []
        for face, count in Counter(meant).items():
            ways = [of_a_kind(face, count)]
            if face in held:
                ways.append(
                    of_a_kind(face, held.count(face) + count) - of_a_kind(face, held.count(face))
                )
            parts.append(max(filter(None, ways), default=None))
        if None not in parts:
            found.append(sum(parts))
    return max(found, default=None)


def in_python(hot_dice="free", keep="any", extend=False, wild=None, nothing=0):
    full = 4, ()

    def moves(situation, roll):
        dice, held = situation
        sets = {kept for count in range(1, dice + 1) for kept in combinations(roll, count)}
        scores = {kept: points for kept in sets if (points := score(kept, held, wild))}
        if not scores:
            return [(nothing, full)] if nothing and dice == 4 else []
        found = []
        for kept, points in scores.items():
            if keep == "any" or len(kept) == max(map(len, scores)):
                sets = [face for face in kept if extend and (face in held or kept.count(face) >= 3)]
                left = dice - len(kept)
                found.append((points, (left, (*held, *sets)) if left else full))
        return found

    def may_stop(situation):
        return situation != full or hot_dice == "free"

    throws = lambda situation: f"{situation[0]}d6"  # noqa: E731
    return ds.Game.from_functions(full, throws, moves, may_stop, goal=1500)


@pytest.mark.parametrize(
    "rules",
    [
        {"hot_dice": "must-roll"},
        {"keep": "all"},
        {"extend": True},
        {"wild": 2},
        {"nothing": 150},
        {"hot_dice": "must-roll", "keep": "all", "extend": True, "nothing": 50},
    ],
    ids=str,
)
def test_each_key_is_the_rule_written_in_python(rules):
    game, plain = (ds.Game(dice="4d6", goal=1500, scoring=TABLE, **each) for each in (rules, {}))
    values = [ds.equilibrium(each)["values"][0] for each in (game, in_python(**rules), plain)]
    assert_close(values[0], values[1], 1e-12)
    assert abs(values[0] - values[2]) > 1e-6


@pytest.mark.parametrize(
    ("lines", "scores"),
    [
        ({"each_further_die": "doubles"}, [600, 1200, 2400]),
        ({"each_further_die": "adds the triple"}, [600, 900, 1200]),
        ({"each_further_die": "adds 1,000"}, [1300, 2300, 3300]),
        (
            {"aaaa": "2 x triple", "aaaaa": "Triple times 5", "aaaaaa": "face * 1000"},
            [600, 1500, 3000],
        ),
    ],
    ids=str,
)
def test_a_line_states_a_family(lines, scores):
    table = dict(ds.Game(dice="6d6", goal=2000, scoring={"aaa": "100 * face", **lines}).scoring)
    assert [table["3" * count] for count in (3, 4, 5, 6)] == [300, *scores]


def test_a_file_sets_a_few_rules_on_a_built_in_game():
    Path("ours.toml").write_text(
        'game = "farkle"\nentry = 350\nwild = 2\n[scoring]\n111 = 1000\naaabbb = "none"\n'
    )
    ours, farkle = ds.Game.named("ours.toml"), ds.Game.named("farkle")
    wanted = {key: points for key, points in farkle.scoring if key != "aaabbb"} | {"111": 1000}
    assert (dict(ours.scoring), ours.entry, ours.finish) == (wanted, 350, "last-turn")
    assert "wild" in text("games ours.toml").partition("wild = 2")[0]


def test_weights_may_be_decimal_large_or_zero():
    def mean(dice):
        return answer(f"show 20 --dice '{dice}' --bust face:1")["mean"]

    assert_close(mean("d{1:0.25,2:0,3:0.5,4:0.25}"), mean("d{1,3,3,4}"), 1e-12)
    assert_close(mean("d{1:2860,3:5720,4:2860}"), mean("d{1,3,3,4}"), 1e-12)
    Path("loaded.toml").write_text('game = "farkle"\ndice = "6d{1:368,2..6:126}"')
    assert "1,1,1" not in text("games loaded.toml")
    assert "weight 0" in refusal("show 20 --dice 'd{1:0,2:0}'")
    assert "decimal" in refusal("show 20 --dice 'd{1:0,25,2:0,75}'")


def test_advice_says_which_kind_of_die_to_keep():
    flags = "advise --game farkle-simple --goal 500 --dice '2d6+d{1:4,2..6} lucky' --total 0"
    kinds = [each["kinds"] for each in answer(f"{flags} --roll 1,2,1")["options"]]
    assert {"lucky": 1} in kinds
    assert {"d6": 1} in kinds
    assert "lucky" in text(f"{flags} --roll 1,2,1")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('aabb = "100 * face"', "only aaa"),
        ('aaa = "lots"', "100 * face"),
        ('each_further_die = "doubles"', "three of a kind"),
    ],
)
def test_a_line_that_cannot_be_read(line, cause):
    Path("bad.toml").write_text(f'dice = "6d6"\ngoal = 1000\n[scoring]\n1 = 100\n{line}\n')
    message = refusal("games bad.toml")
    assert cause in message
    assert "line 5" in message
