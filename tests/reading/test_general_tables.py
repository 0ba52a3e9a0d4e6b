"""Tables in games whose situations are not points, and which score in steps."""

from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch.reading.spreadsheets import read_field
from dicesearch.strategies.reach import reached
from tests.reading.turns import FARKLE, assert_same_play, many_situations, moods

BEST = {1: 300, 2: 250, 3: 400, 4: 1000, 5: 3000, 6: 10050}
SHUFFLED = [6, 1, 3, 2, 5, 4]


def saved(*lines):
    Path("file.csv").write_text("\n".join(lines) + "\n")
    return Path("file.csv")


def each(form, order=SHUFFLED):
    return [form.format(dice, c=BEST[dice]).replace("1 dice", "1 die") for dice in order]


def row(form, order=SHUFFLED):
    return ",".join(each(form, order))


@pytest.mark.parametrize(
    "lines",
    [
        *([f"{word},cutoff", *each("{},{c}")] for word in ("situation", "point", "Dice to throw")),
        ["Points;Dice left", *each("{c};{}")],
        ["dice,stop at", *each("{} dice,{c}")],
        each("{} : {c}"),
        each("{} dice\t{c}"),
        each("{c}", BEST),
        [row("{c}", BEST)],
        *([row(form), row("{c}")] for form in ("{}", "{} dice", "{} dice to roll", "Cutoff {}")),
        ["Spieler," + row("{}"), "Al," + row("{c}")],
        [",0,1,2,3,4,5", "0," + row("{c}", BEST)],
    ],
)
def test_layouts_of_one_vector(lines):
    assert ds.strategy(saved(*lines), FARKLE).cutoffs == tuple(BEST.values())


def test_a_field_is_in_steps_and_rounds_up():
    across = saved("name,6,5,4,3,2,1", "Al,1000,500,320,300,49,0")
    assert read_field(across, FARKLE.turn)[1].tolist() == [[1, 1, 6, 7, 10, 20]]
    names, steps = read_field(saved("dice,Al,Bo", *each("{},{c},310")), FARKLE.turn)
    assert (names, steps.tolist()) == (["Al", "Bo"], [[6, 5, 8, 20, 60, 201], [7] * 6])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["1,2,3,4,5,6"], "holds no entrants"),
        (["Al," + row("{c}"), "name,1,2,3,4,5,6"], "line 2: these are the situations"),
        (["1,2,3,4,5,7", row("{c}")], "no column for situation 6"),
        (["0 dice,1 die,2 dice,3 dice,4 dice,5 dice", row("{c}")], "no column for situation 6"),
        (["300,300,400,1000,3000,10,050"], "'10,050' may be one number or two"),
        (["300,300,400,1000,3000,10,500"], "'10,500' may be one number or two"),
        (["name,1,2,3,4,5,6,notes", "Al,300,300,400,1,200,3000,9000"], "'1,200' may be one"),
        (["name;1;2;3;4;5;6", "Al;300;300;400;1,000;3000;9000"], "thousands or decimals"),
        (["Al;1.000;2.000;3.000;4.000;5.000;6.000", "Bo;" + "300;" * 6], "thousands or decimals"),
        (["dice,cutoff", *each("{},10.050")], "thousands or decimals"),
        (["Würfel;A;B;C;D;E;F", *each("{}" + ";{c}" * 6)], "may list the situations"),
        (["Zahl,cutoff", *each("{},{c}")], "may list the situations"),
        (["From 6 dice to 1", row("{c}")], "cutoffs go from 1 to 6 dice to throw"),
        (["dice,cutoff", "7,300"], "7 is not a situation"),
        (["Al,1000050"], "from 0 to 1,000,000"),
    ],
)
def test_a_doubtful_field_is_refused(lines, cause):
    with pytest.raises(ds.InputError, match=cause):
        read_field(saved(*lines), FARKLE.turn)


def policy_rows(game, cutoff):
    turn = game.turn
    found = reached(turn, ds.strategy(cutoff, game).stopping_rule(turn))
    places = zip(*found.nonzero(), strict=True)
    return [f"{turn.situations[j]},{t * 50},{int(t * 50 < cutoff)}" for t, j in places]


def test_a_policy_is_in_points():
    rows = policy_rows(FARKLE, 500)
    assert_same_play(saved("Dice left,Turn total,Roll", *rows), 500, FARKLE)
    for lines, cause in [
        ([*rows, "3,320,1"], "multiple of 50; 320 is not"),
        ([line for line in rows if line != "5,50,1"], "no row for situation 5, total 50"),
    ]:
        with pytest.raises(ds.InputError, match=cause):
            ds.strategy(saved("dice,total,roll", *lines), FARKLE)


@pytest.mark.parametrize(
    "lines",
    [
        ["situation,cutoff", "WILD,30", "'-,10", '"calm dry",20'],
        ["wild,30", "-,10", '"=calm, dry",20'],
        ["name;wild;-;=calm, dry", "Al;30;10;20"],
        ["Cutoff (wild);-;calm,dry", "30;10;20"],
        ["10,20,30"],
    ],
)
def test_situations_with_names(lines):
    assert ds.strategy(saved(*lines), moods()).cutoffs == (10, 20, 30)


def test_a_header_that_lacks_a_name_is_refused():
    with pytest.raises(ds.InputError, match="no column for situation '-'"):
        ds.strategy(saved("wild,calm dry,other", "30,20,10"), moods())


def test_one_cutoff_for_many_situations_takes_one_column():
    assert read_field(saved("Al,5", "Bo,9"), many_situations().turn)[1].tolist() == [[5], [9]]


def test_pairs_on_the_command_line():
    for form in ("{}:{c}", "{} dice : {c}"):
        assert ds.strategy(row(form), FARKLE).cutoffs == tuple(BEST.values())
    assert ds.strategy("wild: 30, -: 10, =calm, dry: 20", moods()).cutoffs == (10, 20, 30)
    for text, cause in [("1:300,2:300", "once for each"), ("50,50,50,50,1,000", "one number or")]:
        with pytest.raises(ds.InputError, match=cause):
            ds.strategy(text, FARKLE)
