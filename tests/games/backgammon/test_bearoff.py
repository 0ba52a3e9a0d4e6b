from contextlib import suppress
from itertools import combinations, combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicesearch.bellman import Problem, solve
from dicesearch.errors import InputError
from dicesearch.games.backgammon import bearoff
from dicesearch.games.backgammon.bearing_off import index, table
from tests.games.backgammon import naive


def positions(checkers):
    """Every way to leave up to so many checkers on six points."""
    ways = combinations_with_replacement(range(7), checkers)
    return np.array([[way.count(point) for point in range(1, 7)] for way in ways])


@pytest.mark.parametrize(
    ("checkers", "mean"),
    [("0,0,0,0,0,2", 2.109611), ("[2, 2, 2, 3, 3, 3]", 8.138923), ("0 0 0 0 0 15", 12.266187)],
)
def test_reference_values(checkers, mean):
    assert bearoff(checkers).mean_rolls == pytest.approx(mean, abs=5e-7)


def test_small_positions_equal_the_naive_twin():
    for counts in map(tuple, positions(4).tolist()):
        mean, chances = naive.bearoff(counts)
        found = bearoff(counts)
        assert found.mean_rolls == pytest.approx(mean, abs=1e-12)
        expected = [chances.get(rolls, 0) for rolls in range(max(chances) + 1)]
        assert found.distribution == pytest.approx(expected, abs=1e-12)


def test_every_distribution_is_whole_and_has_its_mean():
    means, chances = table()
    assert len(means) == 54_264
    np.testing.assert_allclose(chances.sum(axis=1), 1, rtol=0, atol=1e-12)
    np.testing.assert_allclose(chances @ np.arange(chances.shape[1]), means, rtol=0, atol=1e-12)
    assert not chances[:, -1].any()


def bellman_problem(counts):
    """A state is the dice left to play and a position; with no dice left, the player rolls."""
    size, keys = len(counts), counts @ 16 ** np.arange(6)
    hands = [
        (),
        *((die,) * n for die in range(6) for n in (1, 2, 3, 4)),
        *combinations(range(6), 2),
    ]
    rear = 5 - (counts[:, ::-1] > 0).argmax(axis=1)
    by_key = np.argsort(keys)

    def after(die):
        """For each position and source point, where the die leads; -1 if it cannot be played."""
        sources = np.arange(6)
        legal = (counts > 0) & ((sources >= die) | (sources == rear[:, None]))
        moved = keys[:, None] - 16**sources + (sources > die) * 16 ** np.abs(sources - die - 1)
        return np.where(legal, by_key[np.searchsorted(keys[by_key], moved * legal)], -1)

    steps, live = [after(die) for die in range(6)], np.flatnonzero(keys)
    rolls = [n for n, hand in enumerate(hands) if len(hand) == 4 or len(set(hand)) == 2]
    actions = [np.sign(keys)]
    successors = [(live[:, None] + size * np.array(rolls)).ravel()]
    for hand in hands[1:]:
        choices = []
        for die in set(hand):
            rest = list(hand)
            rest.remove(die)
            choices.append(
                np.where(steps[die] < 0, -1, steps[die] + size * hands.index(tuple(rest)))
            )
        choices = np.hstack(choices)
        actions.append((choices >= 0).sum(axis=1))
        successors.append(choices[choices >= 0])
    moves = sum(map(len, successors[1:]))
    chances = np.tile([len(set(hands[n])) / 36 for n in rolls], len(live))
    return Problem(
        np.cumsum(np.concatenate([[0], *actions])),
        np.cumsum(np.repeat([0, len(rolls), 1], [1, len(live), moves])),
        np.concatenate(successors),
        np.concatenate([chances, np.ones(moves)]),
        rewards=np.repeat([1.0, 0.0], [len(live), moves]),
        maximise=False,
    )


def test_the_bellman_solver_certifies_the_whole_table():
    counts = positions(15)
    rows = [index(row) for row in counts.tolist()]
    assert sorted(rows) == list(range(54_264))
    solution = solve(bellman_problem(counts))
    assert solution.converged
    np.testing.assert_allclose(table()[0][rows], solution.values[: len(rows)], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("checkers", "reason"),
    [
        ("3,3,3,3,3,1", "at most 15"),
        ("1,2,3", "not 3 counts"),
        ("1,,2,3,4,5,0", "not a list"),
        ([1, 1, 1, 1, 1, -1], "from 0 to 15"),
    ],
)
def test_bad_counts_are_refused(checkers, reason):
    with pytest.raises(InputError, match=reason):
        bearoff(checkers)


@given(st.text() | st.lists(st.sampled_from("0129"), min_size=5, max_size=7).map(",".join))
def test_any_text_gives_an_answer_or_our_error(text):
    with suppress(InputError):
        assert sum(bearoff(text).distribution) == pytest.approx(1)
