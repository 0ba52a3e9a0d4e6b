"""A header, and never the position of a column, says which cutoff is for which point."""

from pathlib import Path

import pytest

import dicesearch as ds
from dicesearch import textfiles
from dicesearch.reading.spreadsheets import read_field
from tests.commands import call, refusal

TURN = ds.Game().turn
POINTS = range(2, 13)
META = dict(zip(POINTS, (85, 75, 65, 55, 45, 28, 38, 48, 58, 68, 78), strict=True))
LIKELIEST_FIRST = [7, 6, 8, 5, 9, 4, 10, 3, 11, 2, 12]
SPELLINGS = ["Point {}", "{}", "P{}", "pt.{}", "Cutoff (point {})", "stopAt{}", "Punkt {}", "{}s"]


def saved(*lines):
    Path("file.csv").write_text("\n".join(lines) + "\n")
    return Path("file.csv")


def cells(form, points=POINTS):
    """`{}` stands for each point, and `{c}` for its cutoff."""
    return ",".join(form.format(point, c=META.get(point)) for point in points)


def field(*lines):
    names, batch = read_field(saved(*lines), TURN)
    return dict(zip(names, batch.tolist(), strict=True))


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("order", [LIKELIEST_FIRST, POINTS[::-1]])
def test_columns_are_read_by_their_header(spelling, order):
    header, row = cells(spelling, order), cells("{c}", order)
    assert field(f"Player name,{header}", f"Al,{row}") == {"Al": list(META.values())}
    assert field(f"Week 3,{header},Name", f"1,{row},Al") == {"Al": list(META.values())}
    assert ds.strategy(saved(header, row)).cutoffs == tuple(META.values())


@pytest.mark.parametrize(
    "lines",
    [
        ["Threshold,Point", *(f"{META[p]},{p}" for p in LIKELIEST_FIRST)],
        ["Al,Point", *(f"{META[p]},{p}" for p in LIKELIEST_FIRST)],
        [f"Point {p},{META[p]}" for p in LIKELIEST_FIRST],
        ["Point," + cells("{}", POINTS[::-1]), "Cutoff," + cells("{c}", POINTS[::-1])],
        [",".join(textfiles.NUMBER_WORDS[:1:-1]), cells("{c}", POINTS[::-1])],
        ["Point 12," + cells("{}", POINTS[-2::-1]), cells("{c}", POINTS[::-1])],
        [cells(form, POINTS[::-1]).replace(",", " ") for form in ("Point {}", "{c}")],
        [cells("V{}", range(1, 12)), cells("{c}")],
        ["," + cells("{}", range(11)), "0," + cells("{c}")],
        [cells("Rolls {}") + "," + cells("Cutoff {}"), cells("1") + "," + cells("{c}")],
    ],
)
def test_other_layouts_of_one_vector(lines):
    assert ds.strategy(saved(*lines)).cutoffs == tuple(META.values())


def test_a_field_may_have_a_column_for_each_entrant():
    found = field("Point,Al,Bo", *(f"{p},{META[p]},41" for p in LIKELIEST_FIRST))
    assert found == {"Al": list(META.values()), "Bo": [41] * 11}


def test_one_cutoff_for_every_point_is_read_beside_other_columns():
    assert field("Age,Cutoff,Name", "17,41,Al") == {"Al": [41] * 11}


def test_an_entrant_who_always_stops_is_not_a_header():
    found = field("Al," + cells("{c}"), "Timid," + cells("{}"), "Bo," + cells("41"))
    assert list(found) == ["Al", "Timid", "Bo"]
    assert ds.strategy(saved(cells("{}"))).cutoffs == tuple(POINTS)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["name," + cells("Point {}", range(1, 12)), "Al," + cells("{c}")], "for point 12"),
        (["name," + cells("{}", [*range(2, 12), 11]), "Al," + cells("{c}")], "for point 12"),
        (["name," + cells("P{}", range(2, 14)), "Al,9," + cells("{c}")], "'P13' is not a point"),
        (["name," + cells("P{}", [7, *POINTS]), "Al,9," + cells("{c}")], "could be the point 7"),
        (["name," + cells("Rolls {}"), "Al," + cells("3")], "'Rolls 2' is not a column of cut"),
        (["name,Point 7", "Al,41"], "nor a header with each point"),
        (["Cutoff,Punkt", *(f"{META[p]},{p}" for p in POINTS)], "Head that column `point`"),
        (["name,age", "Al,41"], "'age' is not a column of cutoffs"),
        (["Point,Rolls", *(f"{p},9" for p in POINTS)], "'Rolls' is not a column of cutoffs"),
        (["point,total,stop_probability", "2,2,0"], "a policy needs the header"),
        (["point,total,stop", "2,2,0"], "a policy needs the header"),
        (["Name," + cells("{}", [*range(12, 2, -1), 3]), "Al," + cells("{c}")], "for point 2"),
        (["Points 12 down to 2", cells("{c}")], "line 1: cutoffs go lowest point first"),
        ([f'Al,"{cells("{c}")}"', "Bo," + cells("{c}")], "line 1: this looks like an entrant"),
        (["Al,41x", "Bo,41"], "line 1: this is neither an entrant"),
        (["Al,x,y,z,20,30", "Bo," + cells("{c}")], "line 1: this looks like an entrant"),
        (["2,2,1", "point,total,roll", "2,4,0"], "line 1: this looks like data"),
        (["my score,point,total,roll", "0,2,2,0"], "several rounds or scores"),
    ],
)
def test_a_header_that_says_otherwise_is_not_overruled(lines, cause):
    assert cause in refusal(f"show {saved(*lines)}")


def test_a_policy_in_percent():
    rows = [f"{p},{t},{1 if t == p else 0}" for p in POINTS for t in range(p, p + 13)]
    policy = ds.strategy(saved("Point,Turn total,Roll probability (%)", *rows))
    assert policy.roll[7, 5] == 0.01


def test_a_notice_says_what_was_read_and_skipped():
    by_header = saved("Our club", "Who," + cells("P{}"), "Al," + cells("{c}"))
    notice = call(f"show {by_header}").err
    assert "read names from 'Who' and cutoffs from 'P2', 'P3'," in notice
    assert "Line 1, 'Our club', was skipped as a title." in notice
    assert "read cutoffs by position" in call(f"show {saved(cells('{c}'))}").err


def test_a_file_is_decoded_once(monkeypatch):
    decoded, decode = [], textfiles._decode
    monkeypatch.setattr(textfiles, "_decode", lambda data: decoded.append(data) or decode(data))
    ds.strategy(saved("Al," + cells("{c}")))
    assert len(decoded) == 1
