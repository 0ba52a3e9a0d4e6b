"""Each game's command gives its answer first, and last a command that runs."""

import io

import pytest

from tests.commands import text


@pytest.mark.parametrize(
    ("command", "finding"),
    [
        ("darts --sigma 15 --score 4 --grid 5", "Aim at double 2."),
        ("scoring", "beats a perfect opponent 0.8% of the time (1 in 125)."),
        ("scoring --stones 2 --take 1", "every move loses"),
        ("dicetest --counts 178,171,140,146,137,188", "probably not fair"),
        ("backgammon moves opening 31", "3-1 has 16 legal plays."),
        ("backgammon moves opening 31 --rank balanced", "Play 8/5 6/5"),
        ("backgammon match defensive balanced --games 400", "The best player is balanced"),
    ],
)
def test_the_answer_leads_and_the_next_command_runs(command, finding, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    printed = text(command)
    assert finding in " ".join(" ".join(printed.split("\n\n")[:2]).split())
    assert "`" not in printed
    program, suggested = printed.splitlines()[-1].split(maxsplit=1)
    assert program == "dicesearch"
    assert text(suggested)


def test_the_statistics_wait_for_verbose():
    command = "dicetest --counts 178,171,140,146,137,188"
    assert "in 1.2% of samples" in text(command)
    assert "Chi-square" not in text(command)
    assert "Chi-square 14.71 on 5 degrees of freedom" in text(f"{command} --verbose")
