"""Each kernel of the dice game beside its naive twin, through the thinnest wrapper."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicesearch as ds
from dicesearch import Game
from dicesearch.kernels.chance import draw, stream
from dicesearch.kernels.threads import using_threads
from dicesearch.solve import hidden
from dicesearch.turn.flows import stacked
from dicesearch.turn.points import banked, batches, pairwise
from dicesearch.turn.points.plays import each_best_value
from dicesearch.turn.stakes import LineStakes, Stakes
from tests import naive
from tests.naive import any_rules, assert_close, generators


def level(worth, start=0):
    return lambda total: worth[min(start + total, len(worth) - 1)]


def some_worth(chance, size):
    """Rising, rising in a few jumps, or in no order at all."""
    rises = chance.random(size)
    return [np.cumsum(rises) / size, np.cumsum(rises > 0.9) / 9, rises][chance.integers(3)]


@given(any_rules, generators)
def test_the_distribution_of_a_policy(game, chance):
    roll = naive.random_policy(game, chance)
    flows = game.turn.follow(roll).flows
    assert_close(flows.distribution, naive.distribution(game, naive.by_table(game, roll)))
    assert_close(
        game.turn.follow(game.turn.policy_of(flows)).flows.distribution, flows.distribution
    )


@pytest.mark.parametrize("dice", ["d29", "d30"])
def test_the_sweeps_of_a_die_with_many_faces(dice):
    game, worth = Game(dice=dice), some_worth(np.random.default_rng(0), 120)
    rule = game.turn.best_play(Stakes.of(worth))
    assert_close(rule.value, naive.best_turn(game, level(worth), worth[0], 119))
    assert_close(rule.flows.distribution, naive.distribution(game, naive.by_table(game, rule.roll)))


@given(any_rules, generators)
def test_the_best_rule_for_any_worth(game, chance):
    worth = some_worth(chance, 50)
    rule = game.turn.best_play(Stakes.of(worth))
    assert_close(rule.value, naive.best_turn(game, level(worth), worth[0], 49))
    earned = naive.distribution(game, naive.by_table(game, rule.roll))
    assert_close(rule.flows.distribution, earned)
    assert_close(sum(p * level(worth)(s) for s, p in enumerate(earned)), rule.value)


@given(any_rules, generators, st.integers(2, 5), st.sampled_from(["split", "lose"]))
def test_worths_and_what_a_reply_gains(game, chance, players, ties):
    game, rival = replace(game, players=players, ties=ties), chance.dirichlet(np.ones(25))
    worth = naive.worth(game, rival)
    assert_close(hidden.worth_against(game, rival), [worth(s) for s in range(26)])
    gain = naive.best_turn(game, worth, worth(0), 30) - naive.value(game, rival, rival)
    assert_close(hidden.exploitabilities(game, rival[None]), gain)


@given(any_rules, generators)
def test_distributions_of_a_batch(game, chance):
    batch = naive.random_cutoffs(game, chance, 4)
    for found, cutoffs in zip(ds.distributions(batch, game), batch, strict=True):
        assert_close(found, naive.distribution(game, naive.by_cutoffs(game, cutoffs)))


@settings(max_examples=15)
@given(any_rules, generators, st.sampled_from(["split", "lose"]))
def test_the_pairwise_matrix(game, chance, ties):
    game = replace(game, ties=ties)
    rows, columns = (
        naive.random_cutoffs(game, chance, 11),
        naive.random_cutoffs(game, chance, 37, 40),
    )
    own, theirs = (
        [naive.distribution(game, naive.by_cutoffs(game, c)) for c in batch]
        for batch in (rows, columns)
    )
    worths = [naive.worth(game, rival) for rival in theirs]
    wanted = [[sum(p * worth(s) for s, p in enumerate(d)) for worth in worths] for d in own]
    assert_close(ds.pairwise_values(rows, columns, game), wanted)


@given(any_rules, generators, st.integers(0, 200), st.sampled_from([8, 60, 900]))
def test_counted_wins_agree_with_the_matrix(game, chance, start, top):
    batch = naive.random_cutoffs(game, chance, 230, top)
    batch[100:120] = batch[80:100]
    batch[120:140] = batch[80:100] + np.eye(20, batch.shape[1], dtype=int)  # close calls
    played = np.maximum.outer(np.arange(230), np.arange(230)) >= start
    beats = (ds.pairwise_values(batch, batch, game) > 0.5 + 1e-12) & played
    found = pairwise.record(game.turn, batch, start, 1e-12)
    assert found.tolist() == [beats.sum(axis=1).tolist(), beats.sum(axis=0).tolist()]


@settings(max_examples=10)
@given(generators)
def test_the_best_cutoffs_are_the_best_of_all_vectors(chance):
    game, worth = ds.Game(dice="d3"), np.sort(chance.random(9))
    everyone = np.maximum(np.indices((11,) * 3).reshape(3, -1).T, game.turn.points)
    values = [
        sum(
            p * level(worth)(s)
            for s, p in enumerate(naive.distribution(game, naive.by_cutoffs(game, c)))
        )
        for c in everyone
    ]
    assert_close(batches.values(game.turn, everyone, Stakes.of(worth)), values)
    best = batches.best_cutoffs(game.turn, Stakes.of(worth))
    assert_close(batches.values(game.turn, best[None], Stakes.of(worth)), max(values))


@settings(max_examples=25)
@given(any_rules, generators, st.booleans())
def test_the_sweeps_across_banked_scores(game, chance, loses_all):
    turn, worth, other = game.turn, some_worth(chance, 70), chance.random(70)
    bust = np.full(70, worth[0]) if loses_all else worth
    values, choices = banked.turn_values(turn, worth, bust)
    assert_close(each_best_value(turn, worth, bust), values)
    by_both = banked.followed(turn, choices, np.array([worth, other]), np.array([bust, other]))
    assert_close(by_both[0], values)
    for x in (0, 31, 32, 69):
        assert_close(values[x], naive.best_turn(game, level(worth, x), bust[x], 69 - x))
        (floors, heights), lane = choices.bands[x // 32].T, x % 32

        def roll(point, total, x=x, floors=floors, heights=heights, lane=lane):
            j = turn.points.index(point)
            within = floors[j] <= total < heights[j]
            return (
                int(choices.rolls[x // 32, j, total - floors[j]]) >> lane & 1
                if within
                else total < floors[j]
            )

        ends = naive.stops(game, roll)
        landed, busted = banked.spread(turn, choices, np.eye(70)[x])
        assert_close(landed[x:], [ends[total] for total in range(max(ends) + 1)])
        assert_close(busted[x], 1 - sum(ends.values()))
        assert_close(
            by_both[1, x],
            busted[x] * other[x] + sum(p * level(other, x)(t) for t, p in ends.items()),
        )


@pytest.mark.parametrize("averaging", ["classic", "accelerated"])
@pytest.mark.parametrize("space", ["any", "cutoffs"])
def test_fictitious_play_step_by_step(averaging, space):
    game = ds.Game(players=3)
    average = ds.show("STOP").distribution
    for k in range(1, 26):
        reply = hidden.best_reply(game, average, space).distribution
        old, new = stacked([average, reply])
        average = old + (new - old) * (1 / (k + 1) if averaging == "classic" else 2 / (k + 2))
    run = ds.equilibrium(game, method="fictitious", space=space, averaging=averaging, iterations=25)
    assert_close(run["distribution"], average)


def test_the_generator_is_splitmix64():
    # The first outputs for the seed 1234567, by the algorithm in Python's own integers.
    state = python_state = 1234567
    for _ in range(5):
        python_state = bits = (python_state + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = (bits ^ bits >> shift) * factor % 2**64
        state, number = draw(np.uint64(state))
        assert number == ((bits ^ bits >> 31) >> 11) / 2**53
    assert len({stream(seed, index) for seed in range(30) for index in range(30)}) == 900


def test_results_are_the_same_bits_on_any_number_of_threads():
    game = ds.Game(rounds=6)
    batch = naive.random_cutoffs(game, np.random.default_rng(0), 9000, 250)
    rival = ds.show("EXP", game).distribution

    def results(threads):
        with using_threads(threads):
            reply = vars(hidden.best_reply(game, rival))
            return ds.distributions(batch), ds.pairwise_values(batch[:700], batch[:900]), reply

    for threads in (2, 5):
        np.testing.assert_equal(results(threads), results(1))


def test_plays_that_roll_past_the_end_of_other_worths_find_them_level():
    turn, nothing = Game().turn, np.zeros(3)
    plays = turn.best_plays(LineStakes(np.arange(400.0) ** 3, nothing, nothing, nothing))
    worths = np.array([[0.0, 0, 1], [5, 5, 5]])
    found = plays.values_for(LineStakes(worths, worths[:, [0] * 3], worths[:, [0] * 3], nothing))
    survives = [1 - plays.play(own).flows.bust for own in range(3)]
    np.testing.assert_allclose(found, [survives, [5] * 3], rtol=1e-12)
