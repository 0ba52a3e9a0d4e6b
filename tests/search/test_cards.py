"""What is printed, what is exported and what is measured are one rule."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.kernels.turn.sampling import first_states
from dicesearch.report.card_sheet import Wording
from dicesearch.rules.between_turns import Position
from dicesearch.rules.written import BUST, WIPE
from dicesearch.strategies.card.entry import rule_in, source_of
from dicesearch.strategies.card.rule import Rule, Span, clauses_of, numbers_for
from dicesearch.strategies.card.strategy import ByCard
from dicesearch.strategies.card.turns import CardTurns
from dicesearch.turn.flows import BANKED, stacked
from dicesearch.turn.interface import Games
from tests import naive_cards
from tests.commands import answer, refusal, text
from tests.naive import assert_close

SMALL = {"dice": "d4", "goal": 9}
EDITED = "# With this, its code is really run.\n"
GAMES = {
    "pig": ("pig", SMALL),
    "even turns": ("pig", SMALL | {"finish": "even-turns", "ties": "replay"}),
    "three": ("pig", SMALL | {"goal": 6, "players": 3}),
    "wipes": ("two-dice-pig", {"dice": "2d3", "goal": 12}),
    "farkle": ("farkle", {"dice": "3d6", "goal": 350, "entry": 150}),
    "hog": ("hog", {"goal": 12}),
    "rounds": ("notone", {"dice": "d{1,2,3}", "rounds": 2}),
    "threes": ("threes", {"rounds": 1}),
    "penalty": ("pig", SMALL | {"penalty": "2:2"}),
    "take over": ("farkle-simple", {"dice": "3d6", "goal": 400, "take_over": True}),
    "exact": ("farkle-simple", {"dice": "3d6", "goal": 400, "overshoot": "bust", "bust_pays": 50}),
    "own dice": ("pig", SMALL | {"seat_dice": "2=d{1:2,2,4}"}),
    "memory": ("red-light", {"goal": 4, "set": {"green": 3, "red": 2}}),
}


def game_named(name):
    base, rules = GAMES[name]
    return ds.Game.named(base, **rules)


def any_rule(game, seed):
    """A card with numbers drawn at random, for most of the clauses."""
    rule, random = Rule(game, {}), np.random.default_rng(seed)
    for clause, groups in clauses_of(game).items():
        numbers = [
            n for n in numbers_for(game, clause) if abs(n) <= 2 * game.unit * game.turn.scale
        ]
        for group in groups:
            if clause in ("mark", "per die", "throw") or random.random() < 0.6:
                rule = rule.with_span(Span(clause, (group,), random.choice(numbers)))
    return rule


@pytest.mark.parametrize("name", ["pig", "wipes", "farkle", "hog", "rounds"])
def test_turns_end_as_a_plain_recursion_says(name):
    game = game_named(name)
    scores = np.random.default_rng(0).integers(game.goal_steps if game.goal else 9, size=(2, 19))
    for seed in range(3):
        rule, phase = any_rule(game, seed), game.between.first.phase
        ended, which = CardTurns.from_scores(game, phase, scores).compute_distributions(rule)
        for pair, found in zip(scores.T.tolist(), ended[which], strict=True):
            plain = naive_cards.endings(rule, Position(phase, tuple(pair)))
            assert_close(found, [plain[end] for end in (BUST, WIPE, *range(len(found) - 2))])


@pytest.mark.parametrize("name", GAMES)
def test_the_entry_is_worth_just_what_the_card_is(name):
    game = game_named(name)
    for seed in range(2):
        rule = any_rule(game, seed)
        Path("card.py").write_text(source_of(rule) + EDITED)
        card, entry = (ds.compare(each, "OPTIMAL", game) for each in (ByCard("c", rule), "card.py"))
        assert_close(card.value, entry.value, 1e-11)


@pytest.mark.parametrize("name", GAMES)
def test_every_number_is_on_the_sheet(name):
    wording = Wording(rule := any_rule(game_named(name), 0))
    printed = " ".join(f"{step.text} {step.cells}" for step in wording.steps())
    assert "{}" not in printed
    for span in rule.printed:
        if span.clause != "level" and (span.clause == "margin" or rule.game.rounds != 1):
            assert wording.number(span.clause, abs(span.number)).lstrip("+") in printed, span


@pytest.mark.parametrize(
    "game",
    [
        game_named("take over"),
        # With a fair die, best play never banks the goal, and the game is refused.
        ds.Game.named("pig", dice="d{1:3,2,3,4}", goal=9, take_over=True, finish="last-turn"),
        ds.Game.named("pig", **SMALL, players=3, finish="last-turn"),
    ],
)
def test_simulated_cards_and_entries_win_as_often_as_was_solved(game):
    Path("card.py").write_text(source_of(rule := any_rule(game, 1)) + EDITED)
    exact = ds.compare(ByCard("c", rule), "OPTIMAL", game).value
    for player in (ByCard("c", rule), "card.py"):
        played = ds.simulate(player, "OPTIMAL", game, games=3_000)
        assert abs(played.value - exact) < 4 * played.stderr


@pytest.mark.parametrize("name", GAMES)
def test_the_values_of_plans_are_the_means_of_their_distributions(name):
    game, rng = game_named(name), np.random.default_rng(0)
    scores = rng.integers(game.goal_steps if game.goal else 9, size=(game.players, 40))
    turns, rule = CardTurns.from_scores(game, game.between.first.phase, scores), any_rule(game, 0)
    distributions, plan_indices = turns.compute_distributions(rule)
    terminal_values, values = rng.random((40, distributions.shape[1])), np.empty(40)
    turns.compute_values(rule, turns.build_plans(rule), np.arange(40), terminal_values, values)
    assert_close(values, (distributions[plan_indices] * terminal_values).sum(axis=1))


@pytest.mark.parametrize("name", GAMES)
def test_sampled_turns_have_the_exact_distribution(name):
    game, count = game_named(name), 20_000
    phase = game.between.first.phase
    scores = np.arange(game.players)[:, None].repeat(count, axis=1)
    for seed in range(3):
        card = ByCard("c", any_rule(game, seed))
        results = np.zeros((2, count), np.int32)
        games = Games(np.arange(count), scores[0], first_states(seed, 0, count), *results)
        card.sample(game, phase, games, scores)
        counts = np.bincount(np.where(games.ended < 0, BUST - games.ended, BANKED + games.ended))
        position = Position(phase, tuple(range(game.players)))
        expected = count * card.play_at(game, position).flows.ended
        counts, expected = stacked([counts, expected])
        assert (np.abs(counts - expected) <= 5 * expected**0.5 + 2).all()


def test_a_simulation_notices_an_error_in_the_exact_distribution(monkeypatch):
    game = game_named("farkle")
    compute_distributions = CardTurns.compute_distributions

    def compute_with_extra_busts(turns, rule):
        distributions, plan_indices = compute_distributions(turns, rule)
        distributions *= 0.8
        distributions[:, 0] += 0.2
        return distributions, plan_indices

    def compute_standard_score():
        card = ByCard("c", any_rule(game, 1))
        simulation = ds.simulate(card, "EXP", game, games=20_000, seed=0)
        return (simulation.value - ds.compare(card, "EXP", game).value) / simulation.stderr

    assert abs(compute_standard_score()) < 4
    monkeypatch.setattr(CardTurns, "compute_distributions", compute_with_extra_busts)
    assert compute_standard_score() > 8


def test_an_entry_is_taken_for_its_card_only_while_it_is_unedited():
    game = game_named("pig")
    source = source_of(rule := Rule(game, {"mark": (Fraction(4),)}))
    assert rule_in(source, game).numbers == rule.numbers
    assert rule_in(source, game_named("even turns")) is None
    Path("card.py").write_text(source.replace("MARK = 4", "MARK = 2"))
    assert_close(ds.compare("card.py", 2, game).value, 0.5)


def test_three_numbers_for_pig():
    found = answer("card --game pig --numbers 3 -o pig.py")
    assert (found["numbers"], found["file"]) == (3, "pig.py")
    assert found["value"] >= 0.4953
    Path("pig.py").write_text(Path("pig.py").read_text() + EDITED)
    assert_close(answer("compare pig.py OPTIMAL --game pig")["value"], found["value"])
    assert found["ladder"][-1]["value"] > found["value"] + 1e-4
    text(f"export {found['run']} -o pig.html")
    page = Path("pig.html").read_text()
    assert "A card for Pig" in page
    assert all(f"{Fraction(each['number'])}" in page for each in found["clauses"])
    text(f"export {found['run']} -o pig.pdf")
    assert re.search(rb"/Count 1\b", Path("pig.pdf").read_bytes())


def test_what_to_keep_is_searched_for():
    run = ds.card(game_named("farkle"), numbers=5, file="card.py")
    assert run["numbers"] <= 5
    assert_close(ds.compare("card.py", "OPTIMAL", run.game).value, run["value"])
    assert_close(ds.compare(run, "OPTIMAL", run.game).value, run["value"])
    assert run["ladder"][0]["value"] < run["value"] < 0.5


def test_a_large_table_is_simulated_and_says_so():
    said = " ".join(text("card --game pig --dice d4 --goal 9 --players 5 --numbers 2").split())
    assert "simulated games against near-best play (NEAR_OPTIMAL) (95% interval" in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "A card is for a race"),
        ("--game hog --numbers 1", "--numbers"),
        ("--game pig -o card.txt", "must end in .pdf, .html or .py"),
        ("--game pig -o taken.pdf", "--force"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_search(options, message):
    Path("taken.pdf").write_text("mine")
    assert message in refusal(f"card {options}")
    assert not Path("runs").exists()
    assert Path("taken.pdf").read_text() == "mine"


@pytest.mark.parametrize(
    "takes",
    [(50, 50, 50), (250, 300, 300)],
    ids=["throws where it would have stopped", "is offered more than it needs"],
)
def test_an_entry_that_takes_over_plays_as_it_is_written(takes):
    marks = {"mark": (50, 50, 150), "take": takes}
    rule = Rule(game_named("take over"), {k: tuple(map(Fraction, v)) for k, v in marks.items()})
    Path("card.py").write_text(source_of(rule) + EDITED)
    card, entry = (
        ds.compare(each, "OPTIMAL", rule.game) for each in (ByCard("c", rule), "card.py")
    )
    assert_close(card.value, entry.value, 1e-11)
