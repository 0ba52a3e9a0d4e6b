"""An entry is asked by label and in points, wherever any move can take it."""

from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.strategies.blind import Policy
from tests.reading.turns import FARKLE, MOODS, assert_same_play, moods

LIMITS = (300, 250, 400, 1000, 1500, 2500)


def saved(body):
    Path("entry.py").write_text(f"def play(at, total):\n    {body}\n")
    return "entry.py"


def test_an_entry_plays_as_its_cutoffs():
    assert_same_play(saved(f"return total < {LIMITS}[at - 1]"), LIMITS, FARKLE)
    limits = dict(zip(MOODS, (10, 40, 25), strict=True))
    assert_same_play(saved(f"return total < {limits}[at]"), "10,40,25", moods())


@pytest.mark.parametrize("game", [FARKLE, moods(), moods(bust="over:30"), moods(entry=45)], ids=str)
def test_it_is_asked_just_where_the_written_rules_lead(game):
    asked, written, limit, top = set(), game.written, 4 * game.unit, 25 * game.unit
    ds.strategy(lambda at, total: asked.add((str(at), total)) or total < limit, game)
    wanted, waiting = set(), [(written.start, 0)]
    while waiting:
        at, total = waiting.pop()
        first, stop = written.first_move[written.first_roll[written.first_throw[[at, at + 1]]]]
        for after in zip(
            written.follows[first:stop], total + written.gain[first:stop], strict=True
        ):
            if after[0] >= 0 and after not in wanted and after[1] <= (game.over or np.inf):
                wanted.add(after)
                if after[1] < max(limit, game.entry) or not written.may_stop[after[0]]:
                    waiting += [after] * int(after[1] < top)
    stoppable = {(written.situations[at], total) for at, total in wanted if written.may_stop[at]}
    assert {p for p in asked if p[1] < top} == {p for p in stoppable if p[1] < top}


@pytest.mark.parametrize("fewest", [2, 3, 6])
def test_an_entry_may_always_roll_in_some_situations(fewest):
    roll = np.tile(np.arange(1.0, 7) >= fewest, (5000, 1)).astype(float)
    whole = Policy("", FARKLE.turn.situations, roll)
    assert_same_play(lambda dice, total: dice >= fewest, whole, FARKLE)


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("return 2 if (at, total) == (4, 150) else total < 300", r"= \(4, 150\) it returned 2"),
        ("return True", "never stops rolling"),
        ("import random; return total < random.choice([200, 400])", "changes its answer"),
    ],
)
def test_a_faulty_entry_is_named_with_the_place(body, fault):
    with pytest.raises(ds.InputError, match=fault):
        ds.strategy(saved(body), FARKLE)
