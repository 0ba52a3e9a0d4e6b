import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicesearch as ds
from dicesearch.reading.spreadsheets import read_field
from tests import naive
from tests.commands import answer, refusal
from tests.naive import assert_close

GAME = ds.Game()
META = (85, 75, 65, 55, 45, 28, 38, 48, 58, 68, 78)
PAIRS = list(zip(range(2, 13), META, strict=True))


def saved(text, name="file.csv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize(
    "spec",
    [
        "meta-probability-2",
        "85,75,65,55,45,28,38,48,58,68,78",
        " [85, 75 65 55 45 28 38 48 58 68 78,] ",
        "\n".join(f"{point} : {cutoff}" for point, cutoff in PAIRS[::-1]),
        META,
        np.array(META),
    ],
)
def test_ways_to_name_cutoffs(spec):
    assert ds.strategy(spec).cutoffs == META


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{point} : {cutoff}\n" for point, cutoff in PAIRS),
        "My strategy\r\n\r\nCutoff;Point;\r\n" + "".join(f"{c};{p};\r\n" for p, c in PAIRS[::-1]),
        "\n".join(map(str, META)),
        " ".join(map(str, META)),
        "2\t3\t4\t5\t6\t7\t8\t9\t10\t11\t12\n" + "\t".join(map(str, META)),
    ],
)
def test_ways_to_save_cutoffs(text):
    assert ds.strategy(saved(text)).cutoffs == META


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("1,2,3", "Expected 11 cutoffs"),
        ("WARIOR", "Did you mean WARRIOR?"),
        ("SA11", "never published"),
        ("1000000000000", "from 0 to 20,000"),
        ("25.5", "whole numbers"),
        ("85,,65", "empty place"),
        ("rolls:5000", "from 0 to 1,000"),
        ("0.3*EXP+0.3*STOP", "sum to 1"),
        ("0.5*EXP+STOP", "sum to 1"),
        ("1/0*EXP", "divides by zero"),
        ("missing.h5", "no file"),
        ("WARRIOR --dice 3d4", "is for 2d6"),
    ],
)
def test_a_bad_name_is_explained(spec, cause):
    assert cause in refusal(f"show {spec}")


@settings(max_examples=500)
@given(
    st.text(max_size=12)
    | st.builds(
        "".join,
        st.lists(
            st.sampled_from(["EXP", "rolls:", ".py", "0.5*", "41", *"+*,:[]/ -.%e\0"]), max_size=8
        ),
    )
)
def test_any_text_gives_a_strategy_or_our_error(text):
    with suppress(ds.InputError):
        assert ds.strategy(text).name


@given(naive.any_rules, st.integers(0, 5))
def test_roll_counts_and_their_policy(game, count):
    wanted = np.zeros(6 * game.turn.longest + 1)
    for point, chance in naive.float_throws(game, None).items():
        totals = [(point, chance)]
        for _ in range(count):
            after = {}
            for total, mass in totals:
                for step, p in naive.float_throws(game, point).items():
                    after[total + step] = after.get(total + step, 0) + mass * p
            totals = after.items()
        for total, mass in totals:
            wanted[total] += mass
    wanted[0] += 1 - wanted.sum()
    counted = ds.strategy(f"rolls:{count}", game)
    for player in (counted, counted.policy(game.turn)):
        assert_close(ds.show(player, game).distribution, wanted)


def test_a_mixture_has_a_policy_with_its_distribution():
    exp, warrior = (
        np.pad(d, (0, 262 - len(d))) for d in (ds.show(n).distribution for n in ("EXP", "WARRIOR"))
    )
    roll = ds.strategy("30%*EXP + 7/10*WARRIOR").policy(GAME.turn).roll
    assert_close(naive.distribution(GAME, naive.by_table(GAME, roll)), 0.3 * exp + 0.7 * warrior)


def policy_text(row="{},{},{}", head="point,total,roll_probability", half="0.5"):
    rows = [
        row.format(p, t, "1" if t < 15 else half if t < 20 else "0")
        for p in range(2, 13)
        for t in range(p, 32)
    ]
    return "\n".join([head, *rows]) + "\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (policy_text(), "utf-8-sig"),
        (policy_text("{};{};{};", "Stratégie\n\nPoint;Total;Roll probability;", "0,5"), "cp1252"),
        (
            policy_text("{2}\t{1}\t{0}", "ROLL_PROBABILITY\tTOTAL\tPOINT", "50%").replace(
                "\n", "\r\n"
            ),
            "utf-16",
        ),
    ],
)
def test_ways_to_save_a_policy(text, encoding):
    wanted = naive.distribution(GAME, lambda p, t: 1 if t < 15 else 0.5 * (t < 20))
    assert_close(ds.show(saved(text, encoding=encoding)).distribution, wanted)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (policy_text(half="50"), "line 15: a probability is from 0 to 1"),
        (policy_text(half="0,5"), "line 15: there are more cells"),
        (policy_text(half=""), "line 15: expected a number"),
        (policy_text().replace("\n5,9,1", ""), "no row for point 5, total 9"),
        (policy_text() + "13,20,1\n", "13 is not a point"),
        (policy_text() + "2,4,0\n", "another probability"),
        (policy_text() + "2,1e99,1\n", "a total must be"),
        (policy_text(head=""), "needs the header"),
        ("2 : 30\n3 : 30\n", "no cutoff for point 4"),
        ("hello\n", "holds no strategy"),
    ],
)
def test_a_bad_table_is_explained(text, cause):
    assert cause in refusal(f"show {saved(text)}")


@pytest.mark.parametrize(
    "text",
    [
        "=Al,{0}\nÉva,{1}\n",
        "Our club, 2026\n\nName,2,3,4,5,6,7,8,9,10,11,12\n=Al,{0},\n\nÉva,{1},\n",
        "name,c2,c3,c4,c5,c6,c7,c8,c9,c10,c11,c12,notes\n'=Al,{0},bold\nÉva,{1}\n",
        "12,11,10,9,8,7,6,5,4,3,2,name\n{2},=Al\n{1},Éva\n",
        "```\nPlayer,2.0,3,4,5,6,7,8,9,10,11,12\n=Al,{0}\nÉva,{1}\n```\n",
        ",2,3,4,5,6,7,8,9,10,11,12\n=Al,{0}\nÉva,{1}\n",
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_ways_to_save_a_field(text, separator):
    text = text.format(*(",".join(map(str, c)) for c in (META, [41] * 11, META[::-1])))
    names, batch = read_field(
        Path(saved(text.replace(",", separator), encoding="cp1252")), GAME.turn
    )
    assert (names, batch.tolist()) == (["=Al", "Éva"], [list(META), [41] * 11])


@pytest.mark.parametrize(
    "first", ["Al,85,75", "Al,x,75,65,55,45,28,38,48,58,68,78", "Al,x,y,z,20,30"]
)
def test_a_faulty_first_entrant_is_not_taken_for_a_title(first):
    assert "line 2" in refusal(
        "tournament --file " + saved(f"name,2,3,4,5,6,7,8,9,10,11,12\n{first}\nBo,41\n")
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Contest,2026\nAl,{0}\nBo,{0}\n", "11 cutoffs, and those above 1"),
        ("Al,{0}\nTotal,{0}\n", "summary"),
    ],
)
def test_a_title_or_a_summary_never_becomes_an_entrant(text, cause):
    assert cause in refusal("tournament --file " + saved(text.format(",".join(map(str, META)))))


def test_entries_return_probabilities_or_bools_and_may_print():
    code = "import numpy\ndef play(p, t):\n print(t)\n return numpy.int64(t) < 41\n"
    saved(code + "def coy(p, t): return .5\n", "entry.py")
    assert_close(answer("show entry.py")["distribution"], ds.show(41).distribution)
    assert_close(
        answer("show entry.py:coy")["distribution"],
        naive.distribution(GAME, lambda p, t: 0.5 * (t < 700)),
    )
    assert ds.compare(lambda point, total: total < 41, 41).value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("return 1 / (t != 10) * (t < 20)", "(2, 10) it raised ZeroDivisionError"),
        ("return float('nan') if (p, t) == (5, 9) else t < 20", "(5, 9) it returned nan"),
        ("return 1.5", "(2, 2) it returned 1.5"),
        ("return None", "(2, 2) it returned nothing"),
        ("return True", "(2, 20000) it never stops rolling"),
        ("while p == 4: pass\n return False", "(4, 4) it hangs"),
        ("import os; os._exit(0)", "(2, 2) it ended its process"),
        ("import random; return random.random() < 0.5", "changes its answer"),
        ("return (", "SyntaxError"),
    ],
)
def test_a_faulty_entry_is_named_with_the_place(body, fault):
    saved(f"def play(p, t):\n {body}\n", "bad.py")
    message = refusal("show bad.py")
    assert "bad.py" in message
    assert fault in message


@pytest.mark.parametrize(
    "tree",
    [
        {"kind": "cutoffs", "name": "", "points": list(range(2, 13)), "cutoffs": [10**9] * 11},
        {"kind": "policy", "name": "", "points": list(range(2, 13)), "roll": [[2.0] * 11]},
        {"kind": "nonsense"},
        None,
    ],
)
def test_unsound_json_never_reaches_a_kernel(tree):
    assert "holds no strategy" in refusal("show " + saved(json.dumps({"strategy": tree}), "s.json"))
