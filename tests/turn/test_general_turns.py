"""Every method of a general turn, against its plain twin and against the fast path."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicesearch as ds
from dicesearch import Game
from dicesearch.kernels.threads import using_threads
from dicesearch.turn.interface import Games
from dicesearch.turn.stakes import LineStakes, Stakes, expected
from tests import naive as classic
from tests import naive_general as naive
from tests.naive import assert_close, generators

TOL = 1e-11
factors = st.sampled_from([1, 1, 50])
leasts = st.sampled_from([0, 0, 2, 3])


class Banking(NamedTuple):
    bust_loses_all: bool = False
    wipe_loses_all: bool = False
    entry: int = 0

    def line(self, worth, count):
        own = np.arange(count)
        bust, wipe = (worth.take(own * (not loses), axis=-1, mode="clip") for loses in self[:2])
        return LineStakes(worth, bust, wipe, self.entry * (own == 0))

    def landed(self, banked, lost):
        for loses_all, chances in zip(self[:2], lost, strict=True):
            np.add.at(banked, np.arange(len(chances)) * (not loses_all), chances)
        return banked


bankings = st.builds(Banking, st.booleans(), st.booleans(), st.sampled_from([0, 0, 3]))
hand_made = pytest.mark.parametrize("turn", naive.HAND_MADE.values(), ids=naive.HAND_MADE)


def random_worth(chance, size):
    """It rises, or does so only after a while, or not at all."""
    worth = np.sort(chance.random(size))
    chance.shuffle(worth[: chance.choice([0, size // 2, size - 1, size])])
    return worth


def random_stakes(chance):
    worth = random_worth(chance, chance.integers(2, 12))
    lower = min(worth[0], worth[-1])
    bust, wipe = lower * chance.random(2)
    return Stakes(worth, chance.choice([bust, lower]), wipe, int(chance.choice([0, 0, 4])))


def random_policy(general, chance, pure=False):
    """A table, and the same as a function."""
    shape = chance.integers(0, 8), len(general.situations)
    roll = np.where(chance.random(shape) < 0.6, chance.random(shape) < 0.7, chance.random(shape))
    roll = roll.round() if pure else roll
    columns = {situation: column for column, situation in enumerate(general.situations)}

    def again(situation, total):
        return roll[total, columns[situation]] if total < len(roll) and situation in columns else 0

    return roll, again


def lumped(scores, size):
    """The last entry stands for all higher totals too."""
    return np.bincount(np.minimum(np.arange(len(scores)), size - 1), scores, size)


def check_best_play(turn, general, stakes):
    least = max(stakes.least, general.least)
    twin = naive.best_turn(turn, stakes.worth, stakes.bust, stakes.wipe, least)
    play = general.best_play(stakes)
    flows = play.flows
    assert_close([play.value, general.check_best_play(stakes)], [twin.value[0]] * 2, TOL)
    assert_close(flows.scores.sum() + flows.lost, 1)
    earned = expected(flows.scores, stakes.worth) + flows.bust * stakes.bust
    assert_close(earned + flows.wipe * stakes.wipe, twin.value[0], TOL)
    assert_close(flows.scores[1:least], 0)
    assert_close(play.throw_values(general.opening, 0), [v[0] for v in twin.throws(0, 0)], TOL)
    for total, situation in sorted(naive.reachable(turn, len(stakes.worth) + 3)):
        number = general.situation_for(general.written.find_situation(situation), total)
        throws = np.array(twin.throws(situation, total))
        assert_close(play.throw_values(number, total), throws[:, 0], TOL)
        if not general.may_stop(number, total) or play.rolls(number, total):
            assert_close(throws[play.pick_throw(number, total), 0], throws[:, 0].max(), TOL)
        if not turn.lingers and total and stakes.bust != stakes.worth[-1]:
            scores = play.totals_after(number, total)
            assert_close(lumped(scores, len(stakes.worth))[1:], naive.best_of(throws)[4:], TOL)
        if general.may_stop(number, total) and total >= least:
            edge = throws[:, 0].max() - play.ending_value(-1, total, 0)
            assert abs(edge) < TOL or play.rolls(number, total) == (edge > 0)


def check_best_plays(turn, general, banking, chance):
    worth = random_worth(chance, chance.integers(2, 24))
    count = int(chance.integers(len(worth))) + 1
    other, weights = chance.random(len(worth)), chance.dirichlet(np.ones(count))
    own, last, worth[-1] = np.arange(count), len(worth) - 1, 1

    def ending(how):
        loses_all = {"bust": banking.bust_loses_all, "wipe": banking.wipe_loses_all}
        scores = own * (not loses_all[how]) if how in loses_all else own + how
        return worth[None, np.minimum(scores, last)]

    least = np.maximum(general.least, banking.entry * (own == 0))
    wanted = naive.Solved(turn, ending, last, least).value[0]
    plays = general.best_plays(banking.line(worth, count))
    assert_close(plays.values, wanted, TOL)
    assert_close(general.check_best_plays(banking.line(worth, count), 3), wanted[::3], TOL)
    assert_close(plays.play(count - 1).value, wanted[-1], TOL)
    earned = plays.values_for(banking.line(np.array([worth, other]), count))
    landed = banking.landed(*plays.spread(weights))
    assert_close(earned[0], wanted, TOL)
    assert_close(landed.sum(), 1)
    if count > 1 or not banking.bust_loses_all:
        assert_close([expected(landed, each) for each in (worth, other)], earned @ weights, TOL)


def check_following(turn, general, chance):
    """Plays that score nothing, or that make the need, have equal means and are not told apart."""
    roll, again = random_policy(general, chance, pure=turn.lingers and general.has_choices)
    need, least = int(chance.integers(1, 10)), int(chance.choice([0, 0, 5]))
    _, bust, wipe, *scores = naive.following(turn, again, need, max(least, general.least)).value
    scores[0] += bust + wipe
    found = general.follow(roll, least, need).flows.distribution
    assert_close(lumped(found, need + 1), lumped(scores, need + 1), TOL)


def check_following_to_the_goal(turn, general, chance):
    (roll, _), goal = random_policy(general, chance), int(chance.choice([1, 5, 17, 40]))
    entry = int(chance.choice([0, 3, 20]))
    losses, scores = np.hsplit(general.follow_to_goal(roll, entry * (np.arange(goal) == 0)), [2])
    assert len(scores) == goal
    for own in range(goal):
        wanted = general.follow(roll, 0 if own else entry, goal - own).flows
        assert_close(scores[own], wanted.scores, TOL)
        assert_close(losses[own], [wanted.bust, wanted.wipe], TOL)


def check_reachable(turn, general):
    found = {(t, general.situations[s]) for t, s in np.argwhere(general.reachable(12)).tolist()}
    assert found == {(t, s) for t, s in naive.reachable(turn, 12) if turn.may_stop(s)}


def check_samples(play, level, count=20_000):
    """Real dice agree with the flows, to five standard deviations, up to where worth is `level`."""
    states, ended = np.random.default_rng(0).integers(2**63, size=count), np.zeros(count, int)
    play.sample(
        Games(np.arange(count), np.full(count, 1), states.astype(np.uint64), ended, 0 * ended)
    )
    found = np.bincount(np.where(ended < 0, -2 - ended, 2 + ended))  # A bust is -2, and a wipe -3.
    wanted = count * lumped(play.flows.ended, level + 3)
    assert (np.abs(lumped(found, level + 3) - wanted) <= 5 * wanted**0.5 + 2).all()


@given(naive.any_turn, factors, leasts, generators)
def test_best_play(turn, factor, least, chance):
    general = naive.game_of(turn, factor, least=least).general_turn
    assert (general.unit, general.least) == (factor, least)
    check_best_play(turn, general, random_stakes(chance))


@given(naive.any_turn, leasts, bankings, generators)
def test_best_plays_from_each_score(turn, least, banking, chance):
    check_best_plays(turn, naive.game_of(turn, least=least).general_turn, banking, chance)


@settings(max_examples=25)
@given(naive.any_turn, factors, leasts, generators)
def test_following_a_policy(turn, factor, least, chance):
    check_following(turn, naive.game_of(turn, factor, least=least).general_turn, chance)


@given(naive.any_turn, leasts, generators)
def test_following_a_policy_from_each_score(turn, least, chance):
    check_following_to_the_goal(turn, naive.game_of(turn, least=least).general_turn, chance)


@given(naive.any_turn)
def test_where_a_turn_can_stand(turn):
    check_reachable(turn, naive.game_of(turn).general_turn)


@given(naive.any_turn, leasts, generators)
def test_samples(turn, least, chance):
    general = naive.game_of(turn, least=least).general_turn
    stakes = random_stakes(chance)
    check_samples(general.best_play(stakes), len(stakes.worth) - 1)
    check_samples(general.follow(random_policy(general, chance)[0], 3, 6), 6)


@hand_made
def test_every_shape_of_turn(turn):
    general, chance = turn.game().general_turn, np.random.default_rng(1)
    for banking in (Banking(), Banking(False, True, 3)):
        check_best_play(turn, general, random_stakes(chance))
        check_best_plays(turn, general, banking, chance)
        check_following(turn, general, chance)
        check_following_to_the_goal(turn, general, chance)
    check_reachable(turn, general)
    stakes = random_stakes(chance)
    check_samples(general.best_play(stakes), len(stakes.worth) - 1)


@hand_made
def test_the_visits_to_each_total_and_situation(turn):
    general, top = turn.game().general_turn, 4
    situations = [each for each in general.situations if turn.may_stop(each)]
    roll = np.random.default_rng(2).uniform(0.2, 0.9, (top, len(general.situations)))
    if len(general.throws(0)) > 1 and turn.lingers:
        roll = roll.round()

    def tally(situation, total, rolls):
        counts = np.zeros((2, top, len(general.situations)))
        if total < top and situation in situations:
            counts[int(rolls), total, situations.index(situation)] = 1
        return np.append(0, counts)

    def ending(how):
        return np.append(0 if how in naive.ENDINGS else min(how, top), np.zeros(2 * roll.size))

    def again(situation, total):
        return roll[total, situations.index(situation)] if total < top else 0

    twin = naive.Solved(turn, ending, 2 * top, 0, again, tally)
    stopped, rolled = twin.value[1:].reshape(2, *roll.shape)
    flows = general.follow(roll, need=top).flows
    assert_close(flows.rolled[:top], rolled, TOL)
    assert_close(flows.stopped[:top], stopped, TOL)
    assert_close(general.policy_of(flows), roll * (rolled > 0), TOL)


@hand_made
def test_the_highest_mean(turn):
    general = turn.game().general_turn
    roll = general.highest_mean_rule
    if roll is None:
        roll = 1.0 * (np.arange(200)[:, None] < general.highest_mean_cutoffs)
    worth = np.arange(100.0)
    twin = naive.Solved(turn, lambda how: np.array([0.0 if how in naive.ENDINGS else how]), 99)
    assert_close(expected(general.follow(roll).flows.scores, worth), twin.value[0], 1e-9)


@pytest.mark.parametrize("other", [(0, "bust"), (0, "bank")], ids=str)
def test_a_policy_does_not_throw_its_score_away_for_nothing(other):
    turn = naive.Listed({0: [[(1, [(0, "wipe"), other]), (1, [(1, 0)])]]})
    assert turn.game(goal=5).general_turn.follow(np.zeros((0, 1))).flows.wipe == 0


def test_equal_means_go_to_the_higher_gain_whatever_the_rounding():
    """Both moves are sure to make the need, but the chances after one sum to only about 1."""
    for sides in range(2, 16):
        die = [(1, [(gain, "bank")]) for gain in range(sides)]
        turn = naive.Listed({0: [[(1, [(1, "bank"), (2, 1)])]], 1: [die]}, forced=(1,))
        assert turn.game().general_turn.follow(np.zeros((0, 1)), need=1).flows.scores[1] == 0


@pytest.mark.parametrize(("forced", "free"), [(1, 2), (2, 1)])
def test_the_plain_sweep_follows_a_cycle_to_where_one_stops(forced, free):
    """The two games differ only in how their situations are numbered."""
    steps = {0: (1, 1), forced: (0, free), free: (0, forced)}
    turn = naive.Listed({here: [[(1, []), (1, [move])]] for here, move in steps.items()}, (forced,))
    general, stakes = turn.game().general_turn, Stakes.of(np.array([0, 1.0]))
    assert_close(general.check_best_play(stakes), naive.best_turn(turn, [0, 1], 0, 0).value[0])
    assert ds.equilibrium(turn.game(goal=3)).status == "converged"


@pytest.mark.parametrize("rules", classic.RULES, ids=str)
def test_the_general_sweep_reproduces_the_fast_path(rules):
    game, chance = Game(**rules), np.random.default_rng(3)
    fast, general = game.turn, game.general_turn
    by_point = general.situations == fast.situations  # or else one situation serves for all
    worth, roll = np.sort(chance.random(40)), classic.random_policy(game, chance)
    roll = roll if by_point else roll[:, :1]
    rolls = (general, roll), (fast, roll * np.ones(len(fast.situations)))
    for stakes in (Stakes.of(worth), Stakes(random_worth(chance, 40), 0, 0)):
        found, wanted = general.best_play(stakes), fast.best_play(stakes)
        assert_close([found.value, general.check_best_play(stakes)], [wanted.value] * 2)
        assert_close(found.flows.distribution, wanted.flows.distribution)
    for banking in (Banking(), Banking(True)):
        found, wanted = (turn.best_plays(banking.line(worth, 35)) for turn in (general, fast))
        assert_close(found.values, wanted.values)
        assert_close(
            found.values_for(banking.line(worth[None] ** 2, 35)),
            wanted.values_for(banking.line(worth[None] ** 2, 35)),
        )
        spreads = (banking.landed(*each.spread(np.full(35, 1 / 35))) for each in (found, wanted))
        assert_close(*spreads)
    for need in (None, 9):
        found, wanted = (turn.follow(own, need=need).flows for turn, own in rolls)
        assert_close([found.bust, *found.scores], [wanted.bust, *wanted.scores])
        if by_point:
            assert_close(found.stopped, wanted.stopped)
            assert_close(general.policy_of(found), fast.policy_of(wanted))
    to_goal = (turn.follow_to_goal(own, np.zeros(70, int)) for turn, own in rolls)
    assert_close(*(each.T for each in to_goal))
    wanted = fast.reachable(30) if by_point else fast.reachable(30).any(axis=1, keepdims=True)
    assert (general.reachable(30) == wanted).all()


def test_the_same_bits_on_any_number_of_threads():
    general, banking = Game.named("farkle").general_turn, Banking(True, False, 10)
    worth, roll = np.linspace(0, 1, 150) ** 2, np.ones((40, 6))

    def results(threads):
        with using_threads(threads):
            plays = general.best_plays(banking.line(worth, 100))
            found = [
                plays.values,
                plays.values_for(banking.line(worth[None], 100)),
                plays.spread(worth[:100])[0],
            ]
            found.append(general.check_best_plays(banking.line(worth, 100), 2))
            found.append(general.follow_to_goal(roll, 10 * (np.arange(100) == 0)))
        return [each.tobytes() for each in found]

    assert results(1) == results(2) == results(5)
