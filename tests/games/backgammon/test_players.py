import numpy as np
import pytest

from dicesearch.errors import InputError
from dicesearch.games.backgammon import Position, bearoff, moves
from dicesearch.games.backgammon.deals import play_deals
from dicesearch.games.backgammon.players import find_player, require_weights
from dicesearch.games.backgammon.position import packed
from dicesearch.games.backgammon.styles import FEATURES, STYLES
from dicesearch.kernels.backgammon.features import features
from dicesearch.kernels.backgammon.games import TALLIES
from dicesearch.kernels.chance import fill_throws
from tests.games.backgammon import naive


def in_contact(position):
    return naive.rear(position.mine) + naive.rear(position.theirs) > 25


def test_features_equal_the_naive_ones():
    for position, _ in naive.sample(4)[::2] + naive.scattered(200):
        found = dict(zip(FEATURES, features(*packed(position)), strict=True))
        expected = {name: float(value) for name, value in naive.features(position).items()}
        assert found == pytest.approx(expected, abs=1e-12), position


@pytest.mark.parametrize(("distance", "rolls"), [(1, 11), (6, 17), (8, 6), (12, 3), (24, 1)])
def test_the_well_known_numbers_of_shots(distance, rolls):
    """A checker on the bar is 24 away from the far point, and enters on an open board."""
    position = naive.position({distance: 1}, {25: 1})
    assert features(*packed(position))[FEATURES.index("shots")] == rolls / 36


@pytest.mark.parametrize("style", STYLES)
def test_plays_are_ranked_by_weighted_features(style):
    plays = moves("opening", 43, style)
    scores = [STYLES[style] @ list(naive.features(p.position.turned()).values()) for p in plays]
    assert [play.behind for play in plays] == pytest.approx(max(scores) - np.array(scores))
    assert [play.behind for play in plays] == sorted(play.behind for play in plays)


@pytest.mark.parametrize(
    ("roll", "play"), [(31, "8/5 6/5"), (42, "8/4 6/4"), (61, "13/7 8/7"), (65, "24/13")]
)
def test_balanced_finds_the_undisputed_openings(roll, play):
    assert moves("opening", roll, "balanced")[0].notation == play


def naive_race_rolls(side):
    rolls = bearoff([*side[1:6], sum(side[6:])]).mean_rolls
    for point in range(7, 26):
        rolls += side[point] * ((point - 6) * 6 / 49 + 0.06 * (1 + (point > 12) + 2 * (point > 18)))
    return rolls


def test_every_style_races_alike_once_the_sides_have_passed():
    races = [(position, roll) for position, roll in naive.sample(8) if not in_contact(position)]
    assert len(races) > 50
    for position, roll in races:
        plays = moves(position, roll, "aggressive")
        assert plays == moves(position, roll, "blocking")
        rolls = np.array([naive_race_rolls(play.position.theirs) for play in plays])
        assert [play.behind for play in plays] == pytest.approx(rolls - rolls.min(), abs=1e-12)


def naive_game(players, seat, dice, tallies):
    rolls = iter(dice.reshape(-1, 2).tolist())
    position, roll = Position.parse("opening"), next(r for r in rolls if r[0] != r[1])
    while True:
        plays = moves(position, roll, players[seat])
        before, position = position, plays[0].position if plays else position.turned()
        tally, loser = tallies[seat], position.mine
        tally["hits"] += loser[25] - before.theirs[25]
        if position.theirs[0] == 15:
            points = 1 if loser[0] else 3 if naive.rear(loser) > 18 else 2
            for name in {"wins", ("wins", "gammons", "backgammons")[points - 1]}:
                tally[name] += 1
            return -points if seat else points
        if in_contact(position):
            seen = dict(zip(FEATURES, features(*packed(position.turned())), strict=True))
            tally["contact_turns"] += 1
            tally["shots"] += round(36 * seen["shots"])
            tally["prime"] += naive.prime(position.turned())
        seat, roll = 1 - seat, next(rolls)


def test_compiled_games_equal_games_played_move_by_move():
    players, points = ("aggressive", "defensive"), []
    tallies = [dict.fromkeys(TALLIES, 0) for _ in players]
    for deal in range(3, 13):
        dice = np.zeros(2000, np.int64)
        fill_throws(7, 2 * deal, 6, dice)
        points.append(sum(naive_game(players, seat, dice, tallies) for seat in range(2)))
    found = play_deals(*(find_player(name)["weights"] for name in players), 7, range(3, 13))
    assert found[0].tolist() == points
    assert found[1].tolist() == [list(tally.values()) for tally in tallies]


def test_equal_players_tie_every_deal_but_random_ones_do_not():
    balanced, random = find_player("Balanced")["weights"], find_player("random")["weights"]
    assert not play_deals(balanced, balanced, 0, range(50))[0].any()
    assert play_deals(random, random, 0, range(50))[0].any()


@pytest.mark.parametrize(
    "rows", [[], [[1.0]], [[np.nan] * len(FEATURES)], np.zeros((0, len(FEATURES))), "x", None]
)
def test_unsound_weights_never_reach_a_kernel(rows):
    with pytest.raises(InputError, match="weights"):
        require_weights(rows)
