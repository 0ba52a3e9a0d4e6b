"""The page keeps track of what lasts between turns."""

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

import dicesearch as ds
from dicesearch.coaching import carried
from dicesearch.coaching.page import _saving_key
from dicesearch.equilibria.solved import solved_run
from dicesearch.positions.carried import carrying
from dicesearch.positions.openings import get_turn_start
from dicesearch.rules.between_turns import Phase
from dicesearch.rules.written import BANK
from dicesearch.strategies.storing import from_tree
from dicesearch.turn.policy import TurnPolicy

TAKE_OVER = ds.Game.named("farkle-simple", goal=2500, take_over=True)

# The value of taking over at each [own score, banker's score, situation, total].
OFFERS = """(offers) => offers.map(([own, other, situation, total]) => {
  const game = coach.views.game, phase = { seat: 0, part: "main" };
  const { position } = game.after(game.state, { type: "set", phase, scores: [own, other] });
  const offered = { ...position.phase, offer: { situation, total } };
  const opened = game.opening({ ...position, phase: offered });
  return game.choices(position, opened).find(({ action }) => action.takesOver).value;
})"""


def started(opened, game):
    page = opened(ds.coach(out="page.html", game=game))
    page.get_by_role("button", name="Start").click()
    return page


def test_a_typed_score_is_offered_and_survives_a_reload(opened):
    page = started(opened, TAKE_OVER)
    page.get_by_label("Or the turn's score").fill("600")
    page.get_by_role("button", name="Bank").click()
    assert "Choose how the turn ended" in page.inner_text("#play")
    page.get_by_label("It ended with").select_option(label="4 dice")
    page.get_by_role("button", name="Bank").click()
    told = ds.advise(TAKE_OVER, scores=[600, 0], seat=2, total=0, offer=(4, 600))
    assert f"{told.take_over_value:.1%}" in page.inner_text(".best")
    page.get_by_role("button", name="Take over 600 with 4 dice").click()
    page.reload()
    assert "600 so far" in page.inner_text("#play h2")
    assert "Tap the 4 dice" in page.inner_text("#play")


def compute_interpolated_value(solution, nodes, offer):
    """Return the value of taking over `offer` if each offer that the turn can leave is valued by
    SciPy's interpolation between the exact values at `nodes`, rounded as the page stores them."""
    phase = Phase(0)
    plain = solution.table(phase).values[..., 0]
    layout = solution.get_carried_layout(phase)
    axes = [*map(np.array, nodes), 1 + np.arange(layout.kinds)]
    scores, banker_scores, totals, kinds = np.ix_(*axes)
    banker_scores = np.maximum(banker_scores, totals)
    exact = solution.read(
        carrying(TAKE_OVER, phase, kinds, totals), [scores + 0 * kinds, banker_scores], [1]
    )[0]
    increments = np.round((exact - plain[scores, banker_scores]) * 2**15) / 2**15
    interpolate = RegularGridInterpolator(axes, increments)

    score, opponent_score, situation, total = offer
    start = get_turn_start(TAKE_OVER, phase, (score, opponent_score))
    ends = start.space.outcomes
    terminal_values = solution.worths(phase, (score, opponent_score), ends, 0)
    leaves_offer = (ends.ending == BANK) & (ends.total > 0) & (score + ends.total < len(plain))
    for index in np.flatnonzero(leaves_offer):
        cell = opponent_score, score + ends.total[index]
        point = *cell, ends.total[index], ends.situation[index] + 1
        terminal_values[index] = plain[cell] + interpolate(point)
    column = TAKE_OVER.turn.situation_for(situation, total)
    policy = TurnPolicy(TAKE_OVER.turn, start, lambda outcomes: terminal_values)
    return max(policy.throw_values(column, total))


def test_a_thinned_table_is_called_an_estimate_and_differs_only_by_interpolation(
    opened, monkeypatch
):
    written = TAKE_OVER.written
    offers = [
        (score, 49 - score // 2, written.find_situation(1 + score % 6), 2 + score % 13)
        for score in range(0, 49, 3)
    ]
    exact_values = [
        ds.advise(
            TAKE_OVER,
            scores=[50 * score, 50 * banker_score],
            offer=(written.situations[situation], 50 * total),
        ).take_over_value
        for score, banker_score, situation, total in offers
    ]
    page = started(opened, TAKE_OVER)
    assert page.evaluate(OFFERS, offers) == pytest.approx(exact_values, abs=1e-6)
    assert "estimated" not in page.inner_text("#table")

    monkeypatch.setattr(carried, "MOST_CARRIED", 80_000)
    page = opened(ds.coach(out="thinned.html", game=TAKE_OVER))
    page.get_by_role("button", name="Bust").click()
    assert "estimated" in page.inner_text("#chances")
    nodes = page.evaluate(
        "coach.contents.values.books[0].tables[0].carried.nodes.map((axis) => [...axis])"
    )
    solution = from_tree(solved_run(TAKE_OVER).detail["strategy"]).value_function
    expected = [compute_interpolated_value(solution, nodes, offer) for offer in offers]
    assert page.evaluate(OFFERS, offers) == pytest.approx(expected, abs=1e-6)
    assert expected != pytest.approx(exact_values, abs=1e-6)


def test_games_saved_before_these_rules_keep_their_names():
    loaded = ds.Game.named("farkle", dice="6d{1:4,2,3:4,4,5:4,6}", penalty="3:500")
    assert [*map(_saving_key, (ds.Game.named("farkle"), loaded))] == [
        "95a84cc0e03186ce",
        "28864509b0c63ea7",
    ]
