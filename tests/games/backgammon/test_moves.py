import random

import pytest

from dicesearch.errors import InputError
from dicesearch.games.backgammon import Position, moves
from tests.games.backgammon import naive


def written(mine, theirs, roll):
    return {play.notation for play in moves(naive.position(mine, theirs), roll)}


def test_the_plays_from_the_opening_position():
    counts = {roll: len(moves("opening", roll)) for roll in naive.ROLLS}
    # GNU Backgammon 1.07's counts
    assert sum(counts.values()) == 447
    assert [counts[die, die] for die in range(1, 7)] == [42, 75, 73, 52, 4, 11]
    assert counts[6, 5] == 7


def test_plays_are_distinct_and_equal_the_naive_ones():
    for position, roll in naive.sample(8) + naive.scattered(1500):
        found = [play.position for play in moves(position, roll)]
        assert len(found) == len(set(found))
        assert set(found) == naive.plays(position, roll), (position, roll)


def test_the_most_plays_that_fifteen_lone_checkers_can_have_fit():
    position = naive.position(dict.fromkeys([*range(9, 22), 23, 25], 1), {1: 15})
    for start in (position, naive.position(dict.fromkeys([*range(5, 20)], 1), {1: 15})):
        assert len(moves(start, 11)) == len(naive.plays(start, (1, 1)))


def spiel_position(state, player):
    def side(who):
        bar, off = map(int, state.observation_tensor(who)[192:194])
        points = [state.board(who, place) for place in range(24)]
        return (off, *(points if who else points[::-1]), bar)

    return Position(side(player), side(1 - player))


def spiel_turn_ends(state, player):
    """OpenSpiel plays a double as two actions."""
    for action in state.legal_actions():
        child = state.child(action)
        yield from spiel_turn_ends(child, player) if child.current_player() == player else [child]


def test_plays_equal_openspiels_in_thousands_of_positions():
    pyspiel = pytest.importorskip("pyspiel")
    game, chance, compared = pyspiel.load_game("backgammon"), random.Random(0), 0
    while compared < 3000:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(chance.choice(state.chance_outcomes())[0])
            player = state.current_player()
            roll = [int(die) for die in state.observation_tensor(player)[198:]]
            start, ends = spiel_position(state, player), list(spiel_turn_ends(state, player))
            boards = {str(end): end for end in ends}.values()
            theirs = {spiel_position(end, 1 - player) for end in boards}
            ours = {play.position for play in moves(start, roll)} or {start.turned()}
            assert ours == theirs, (start, roll)
            state, compared = chance.choice(ends), compared + 1


def test_the_bar_comes_first_and_can_force_a_pass():
    assert written({25: 1, 13: 1}, {3: 1, 6: 2, 9: 2}, 63) == {"bar/22* 13/7"}
    assert written({25: 2, 13: 1}, {3: 1, 6: 2}, 63) == {"bar/22*"}
    assert written({25: 1, 13: 1}, {3: 2, 6: 2}, 63) == set()


def test_both_dice_if_possible_and_otherwise_the_larger():
    assert written({24: 1}, {12: 2}, 65) == {"24/18"}
    assert written({24: 1, 6: 1}, {12: 2}, 65) == {"24/18 6/1"}


def test_bearing_off():
    assert written({5: 1, 2: 2}, {1: 1}, 63) == {"5/off 2/off", "5/2/off"}
    assert written({7: 1, 1: 1}, {1: 1}, 61) == {"7/off"}
    assert written({4: 5}, {1: 1}, 66) == {"4/off(4)"}


def test_a_hit_on_the_way_is_another_play():
    assert written({24: 1}, {7: 1}, 65) == {"24/13", "24/18*/13"}


@pytest.mark.parametrize("roll", ["7", "70", "655", "", "six", (6,), (0, 1), (1.5, 2)])
def test_a_bad_roll_is_refused(roll):
    with pytest.raises(InputError, match=r"roll|die"):
        moves("opening", roll)
