from pathlib import Path

import pytest

from dicesearch.errors import InputError
from dicesearch.textfiles import Listing, Sheet, label, read_table, read_text


def saved(text, encoding="utf-8"):
    Path("file.csv").write_bytes(text.encode(encoding))
    return "file.csv"


def read_numbers(path, headers):
    """The least that a reader of a list does."""
    pattern = "|".join(headers)
    listing = Listing(Sheet(path), lambda row: bool(row.columns(pattern)))
    if not (named := listing.header and listing.header.columns(pattern)):
        listing.require_only_values("")
    for row, columns in listing.read(named):
        yield row, [row.whole(column) for column in columns]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "total,chance\n4,0.25\n5,1\n",
        "Résumé of 2026, by me\r\n\r\nTotal;Chance;\r\n4;0,25;\r\n;;\r\n5;1,0;\r\n",
        "CHANCE\tnote\tTOTAL\r25%\ta, b\t4\r100 %\t\t5",
        'sep=;\n"total";"chance"\n"4";"0,25"\n5;1',
        '"sep="\ntotal;chance\n4;0,25\n5;1',
        'sep="\ntotal,chance\n4,0.25\n5,1',
        'total,chance\n4,"0,25"\n5.0, 1\n',
        "total  chance\n  4  .25\n  5  1\n",
        "total : chance\n4 : 0.25\n5 : 1\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(text, encoding):
    at, rows = read_table(saved(text, encoding), {"total": ["total"], "chance": ["chance"]})
    assert [(r.whole(at["total"]), r.number(at["chance"])) for r in rows] == [(4, 0.25), (5, 1)]


@pytest.mark.parametrize(
    "text", ["3 4\n5\n", "3\n4\n5", "My rolls of 2026\n3,4,5,", "n;Roll\n1;3\n2;4\n3;5", "#\n3;4;5"]
)
def test_lists_of_numbers(text):
    assert [n for _, row in read_numbers(saved(text), ["roll"]) for n in row] == [3, 4, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3\nfour\n", "line 2: expected a number"),
        ("roll\n3\n#N/A\n5", "line 3: expected a number"),
        ("3;1.000\n", "line 1: .* thousands"),
        ("3\n4.5\n", "line 2: expected a whole"),
        ("a,b\n1,3\n2,4\n", "line 1: cannot tell which columns"),
        ("", "no numbers"),
        ("four\n3\n", "line 1: expected a number"),
        ("N/A\n3\n", "line 1: expected a number"),
        ("Al,3\nname,roll\nBo,4\n", "line 1: this looks like data, above the header"),
        ("n,roll\n1,3\nTotal,3\n", "line 3: 'Total' looks like a summary"),
        ("1,3\n2,3\n3,1\n4,6\n5,2\n", "column 1 counts up"),
        ("PK\3\4\0\0\0 zipped workbook", "not a text file"),
    ],
)
def test_what_cannot_be_read_is_named_by_line(text, cause):
    with pytest.raises(InputError, match=cause):
        list(read_numbers(saved(text), ["roll"]))


@pytest.mark.parametrize(
    "cell", ["Die 1", "Die.1", "die#1", "Die1", " DIE_1 ", "Die (1)", "Die 1 (1-6)", "die 1.0"]
)
def test_a_header_has_one_label_however_it_is_spelled(cell):
    assert label(cell) == "die_1"


def test_a_row_numbered_with_a_hash_is_not_a_comment():
    rows = read_numbers(saved("#,roll\n#1,3\n# a break, for tea\n#2,4\n"), ["roll"])
    assert [numbers for _, numbers in rows] == [[3], [4]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["name;cutoff\nStratégie;87\nWürfel;8\nZoë;1", "€5,76\né,21", "#!"]
)
def test_short_text_with_accents_is_read_as_written(text, encoding):
    assert read_text(saved(text, encoding)) == text


def test_utf_16_without_its_mark_is_refused():
    with pytest.raises(InputError, match="in UTF-8"):
        read_text(saved("name,cutoff\nZoë,20\n", "utf-16-le"))
