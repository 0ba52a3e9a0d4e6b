import os
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dicesearch.games.dicetest.fairness import dicetest
from dicesearch.kernels.chance import draw, fill_throws, stream
from tests.commands import answer, call, refusal, text

COUNTS = [178, 171, 140, 146, 137, 188]
FACES = np.random.default_rng(0).permutation(np.repeat(np.arange(1, 7), COUNTS))
PAIRS = FACES.reshape(-1, 2).tolist()


def saved(contents, encoding="utf-8"):
    Path("rolls.csv").write_text(contents, encoding)
    return "rolls.csv"


def lines(form, pairs=PAIRS):
    return "".join(form.format(*pair, n=n) for n, pair in enumerate(pairs, 1))


def test_dice_that_look_fair_and_are_not():
    found = answer(f"dicetest {saved(lines('{} {} '))}")
    assert (round(found["chi_square"], 2), round(found["p_value"], 3)) == (14.71, 0.012)
    assert (found["verdict"], found["faces"]["observed"]) == ("unfair", COUNTS)
    assert "probably not fair" in text("dicetest --counts 178,171,140,146,137,188")


def test_sums_equal_scipys_test():
    sums = dicetest(saved(lines("{},{}\n"))).sums
    observed = np.bincount(np.sum(PAIRS, axis=1))[2:]
    expected = stats.chisquare(observed, (6 - abs(np.arange(-5, 6))) * len(PAIRS) / 36)
    assert (sums.chi_square, sums.p_value) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("contents", "encoding"),
    [
        (lines("{}\n{}\n"), "utf-8-sig"),
        (lines("{} {} "), "ascii"),
        ("Würfel, Tuesday\n\nDie 1;Die 2;\n" + lines("{};{};\r\n"), "cp1252"),
        ("Roll\tRed die\tBlue die\tTotal\n" + lines("{n}\t{}\t{}\t7\n"), "utf-16"),
        ("roll\n" + lines("{}\n{}\n"), "utf-8"),
        ("Date,Roll,Number of dice\n" + lines("2025-03-01,{},1\n2025-03-02,{},1\n"), "utf-8"),
    ],
    ids=["one a line", "one line", "title and semicolons", "other columns", "one column", "dates"],
)
def test_files_as_people_save_them(contents, encoding):
    assert dicetest(saved(contents, encoding)) == dicetest(saved(lines("{},{}\n")))


def test_a_tally_is_not_taken_for_six_throws():
    rows = [f"{count};{face}\n" for face, count in enumerate(COUNTS, 1)]
    name = saved("".join(["Count;Face\n", *reversed(rows), "960;Total\n"]))
    assert dicetest(name) == dicetest(counts=COUNTS)


@pytest.mark.parametrize(
    ("header", "form", "columns"),
    [
        ("Die,Result", "1,{}\n2,{}\n", ["Result"]),
        ("die,result", "d6,{}\nd6,{}\n", ["result"]),
        ("Die,Face", "1,{}\n2,{}\n", ["Face"]),
        ("Die,Roll", "1,{}\n2,{}\n", ["Roll"]),
        ("Roll,Die", "{n},{}\n{n},{}\n", ["Die"]),
        ("Roll #,Die #,Value", "{n},1,{}\n{n},2,{}\n", ["Value"]),
        ("Die,Result", "{},win\n{},lose\n", ["Die"]),
        ("Die.1,Die.2,Sum", "{},{},7\n", ["Die.1", "Die.2"]),
        ("Die,Die.1", "{},{}\n", ["Die", "Die.1"]),
        ("Die,Roll 1,Roll 2", "1,{},{}\n", ["Roll 1", "Roll 2"]),
        ("Roll,Roll 1,Roll 2", "{n},{},{}\n", ["Roll 1", "Roll 2"]),
        ("Result,FirstDie,SecondDie", "4,{},{}\n", ["FirstDie", "SecondDie"]),
        ("red,blue", "{},{}\n", ["red", "blue"]),
        ("Dice\nRoll,Red,Blue", "{n},{},{}\n", ["Red", "Blue"]),
        ("Roll  Die 1  Die 2", "{n} {} {}\n", ["Die 1", "Die 2"]),
        ("d1,d2", "{},{}\n", ["d1", "d2"]),
        ("d6,d6", "{},{}\n", ["d6", "d6"]),
        ("Thrown on Tuesday", "{},{}\n", []),
        ("Dice rolls", "{} {}\n", []),
    ],
)
def test_the_header_says_which_columns_are_dice(header, form, columns):
    found = dicetest(saved(f"{header}\n{lines(form)}"))
    assert (found, list(found.columns)) == (dicetest(saved(lines("{},{}\n"))), columns)


@pytest.mark.parametrize(
    "header", ["Face,Rolls", "Number,Times rolled", "Augen,Count", "Roll,Frequency"]
)
def test_a_tally_under_other_headers(header):
    rows = "".join(f"{face},{400 if face == 1 else 100}\n" for face in range(1, 7))
    found = answer("dicetest " + saved(f"{header}\n{rows}"))
    assert (found["dice"], found["verdict"], found["columns"]) == (900, "unfair", header.split(","))


def test_a_tally_with_exponents():
    rows = "".join(f"{face:e},{count:e}\n" for face, count in enumerate(COUNTS, 1))
    assert dicetest(saved("Face,Rolls\n" + rows)) == dicetest(counts=COUNTS)


def test_a_tally_across_the_page():
    name = saved("Face,1,2,3,4,5,6\nCount,3,1,4,1,5,2\n")
    assert dicetest(name) == dicetest(counts=[3, 1, 4, 1, 5, 2])


def test_columns_are_chosen_by_name_or_number_and_announced():
    wanted = dicetest(saved(lines("{},{}\n")))
    name = saved("Wurf,Ann,Bob\n" + lines("{n},{},{}\n"))
    assert "--columns Ann,Bob" in refusal(f"dicetest {name}")
    assert dicetest(name, columns=["ann", 3]) == dicetest(name, columns="2, Bob") == wanted
    assert "read the columns 'Ann', 'Bob'" in call(f"dicetest {name} --columns Ann,Bob").err
    name = saved("Face,Ann,Bob\n" + "".join(f"{n},5,{c}\n" for n, c in enumerate(COUNTS, 1)))
    assert dicetest(name, columns="Face,Bob") == dicetest(counts=COUNTS)


def test_dice_of_different_sizes_are_tested_apart():
    name = saved("d6,d20\n1,2\n6,5\n3,3\n")
    assert "--columns d6" in refusal(f"dicetest {name} --sides 20")
    assert dicetest(name, columns="d6").faces.observed == (1, 0, 1, 0, 0, 1)
    assert dicetest(name, columns="d20").faces.observed == (0, 1, 1, 0, 1, *[0] * 15)


def test_a_pipe_is_read_like_a_file():
    out, into = os.pipe()
    os.write(into, b"face,count\n1,2\n2,3\n")
    os.close(into)
    assert dicetest(f"/dev/fd/{out}", sides=2).faces.observed == (2, 3)
    os.close(out)


def test_a_missing_die_does_not_shift_the_later_rolls():
    gapped = dicetest(saved("3,\n" + lines("{},{}\n")))
    assert (gapped.dice, gapped.sums) == (961, dicetest(saved(lines("{},{}\n"))).sums)


def test_dice_that_copy_each_other_are_caught_by_their_sums():
    name = saved(lines("{} {}\n", [(face, face) for face in range(1, 7)] * 40))
    assert (dicetest(name).verdict, dicetest(name).p_value) == ("unfair", 1)
    assert "The faces look even" in text(f"dicetest {name}")
    assert dicetest(name, per_roll=1).verdict == "no-evidence"


@pytest.mark.parametrize("counts", ["1,0,0,0,0,0", "0,0,0,1,1,9", "10,10,10,10,10,10"])
def test_a_small_sample_is_admitted(counts):
    assert answer(f"dicetest --counts {counts}")["verdict"] == "too-few"
    assert "too small to tell" in text(f"dicetest --counts {counts}")


def test_rare_sums_are_pooled():
    sums = dicetest(rolls=60).sums
    assert (sums.labels[0], sums.labels[-1], sum(sums.observed)) == ("2-3", "11-12", 60)
    assert min(sums.expected) == pytest.approx(5)
    assert dicetest(rolls=4).sums is None


def test_fair_dice_are_seldom_accused():
    accused = sum(dicetest(rolls=200, seed=seed).verdict == "unfair" for seed in range(1000))
    assert 25 < accused < 65


def test_the_stated_bias_is_caught_four_times_in_five():
    bias = dicetest(counts=[1000] * 6).detectable_bias
    chances = [(1 + bias) / 6, *[(1 - bias / 5) / 6] * 5]
    samples = np.random.default_rng(0).multinomial(6000, chances, 1000)
    caught = np.mean([dicetest(counts=counts).verdict == "unfair" for counts in samples])
    assert caught == pytest.approx(0.8, abs=0.04)


def test_our_own_generator_passes():
    assert answer("dicetest")["verdict"] == "no-evidence"
    assert dicetest(rolls=10**5, sides=20, per_roll=3).verdict == "no-evidence"


def test_throws_equal_the_naive_twin():
    faces, state, expected = np.zeros(50, np.int64), stream(3, 4), []
    fill_throws(3, 4, 8, faces)
    for _ in faces:
        state, fraction = draw(np.uint64(state))
        expected.append(1 + int(8 * fraction))
    assert faces.tolist() == expected


@pytest.mark.parametrize(
    ("contents", "flags", "reason"),
    [
        ("1\n2\n7\n", "", "line 3: 7 is not a face"),
        ("1\nsix\n", "", "line 2"),
        ("1\n2.5\n", "", "line 2"),
        ("", "", "no numbers"),
        ("face,count\n1,9\n1,8\n", "", "line 3: face 1 is counted twice"),
        ("face,count\n1,9\n2,8\n", "", "no count for face 3"),
        ("Face,Rolls\n,4\n2,6\n3,1\n", "", "line 2: expected a number in column 1"),
        ("Face,Rolls\n1,\n2,\n", "", "line 2: expected a number in column 2"),
        ("six\n1\n", "", "line 1"),
        ("die,result\nd6,4\nd20,3\n", "", "mixes d6 and d20"),
        ("d8\n4\n", "--sides 6", "says d8, but --sides is 6"),
        ("2d6\n4\n5\n", "", "holds sums"),
        ("Result,N\n2,4\n1,6\n3,3\n4,1\n5,2\n6,2\n", "", "among 'Result', 'N'. To say"),
        ("Result,Total\n2,4\n1,6\n3,3\n4,1\n5,2\n6,2\n", "", "head a tally with face,count"),
        ("Die 1,Die 2,Ann\n2,4,1\n1,6,6\n", "", "cannot tell which columns"),
        ("Die,Wurf\n1,4\n2,6\n1,3\n", "", "cannot tell which columns"),
        ("Face,Anzahl\n1,4\n2,6\n3,3\n4,1\n5,2\n6,2\n", "", "head a tally with face,count"),
        ("1,4\n2,6\n3,3\n4,1\n5,2\n6,2\n", "", "head a tally with face,count"),
        ("red,blue\n1,2\n", "--columns red,blu", "Did you mean blue"),
        ("red,blue\n1,2\n", "--columns red,1", "twice"),
        ("1,2\n", "--columns 3", "from 1 to 2"),
        ("1\n", "--seed 1", "built-in generator"),
        ("1\n", "--counts 1,2", "not both"),
        ("1\n", "--sides 1", "--sides"),
    ],
)
def test_bad_files_are_refused(contents, flags, reason):
    assert reason in refusal(f"dicetest {saved(contents)} {flags}")


@pytest.mark.parametrize("flags", ["--rolls 1e12", "--counts 0,0", "--counts 1,x", "--counts 5"])
def test_bad_flags_are_refused(flags):
    assert re.search("rolls|count", refusal(f"dicetest {flags}"))
