"""What could be read in two ways is refused with both, and the suggested cure works."""

from pathlib import Path

import pytest

import dicesearch as ds
from tests.commands import answer, refusal


def test_a_column_that_says_which_die_is_not_tested_as_its_rolls():
    rolls = [7 * place % 20 + 1 for place in range(200)]
    Path("rolls.csv").write_text("die,roll\n" + "".join(f"20,{roll}\n" for roll in rolls))
    command = "dicetest rolls.csv --sides 20 --per-roll 1"
    assert "--columns die or --columns roll" in refusal(command).replace('"', "")
    assert answer(f"{command} --columns roll")["faces"]["observed"] == [10] * 20


def test_a_first_entrant_whose_cutoffs_are_the_points_is_not_taken_for_a_header():
    rows = [",".join(map(str, row)) for row in (range(12, 1, -1), range(20, 31), [25] * 11)]
    Path("field.csv").write_text("\n".join(rows))
    told = refusal("tournament --file field.csv")
    assert "an entrant" in told and "a header" in told
    header = "name," + ",".join(map(str, range(2, 13)))
    assert header in told
    Path("field.csv").write_text(
        "\n".join([header, *map("e{},{}".format, range(3), rows, strict=True)])
    )
    standings = answer("tournament --file field.csv")["standings"]
    cutoffs = {each["name"]: each["cutoffs"] for each in standings}
    assert len(cutoffs) == 3 and cutoffs["e1"] == list(range(20, 31))


def test_an_unclosed_quote_does_not_merge_entrants():
    Path("field.csv").write_text('name,cutoff\n"Ann,20\nBo,21\n"Cy",22\nDi,23\n')
    assert "line 2: a quote is not closed" in refusal("tournament --game pig --file field.csv")


@pytest.mark.parametrize("ending", ["bust", "wipe"])
def test_a_gain_on_a_bust_is_refused(ending):
    def moves(_, roll):
        return [(1, ending)] if roll == (1,) else [(roll[0], "on")]

    with pytest.raises(ds.InputError, match="gain"):
        ds.Game.from_functions("on", lambda _: "d6", moves, goal=20)
