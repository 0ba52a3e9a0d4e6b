"""Where a turn can leave the page's tables, the page shows no figure in place of a wrong one."""

import pytest
from playwright.sync_api import expect

import dicesearch as ds
from dicesearch.coaching import contents
from tests.coaching.taps import bank, begin, correct, press, scores, tap
from tests.solve.test_house_rules import two_ways, weather

NO_FIGURES = "This page has no exact figures here"

# The mover's value as a turn opens at each pair of scores, or null if the page shows none.
OPENING_VALUES = """(scorePairs) => scorePairs.map((scores) => {
  const game = coach.views.game, phase = { seat: 0, round: 1, part: "main" };
  const state = game.after(game.state, { type: "set", phase, scores });
  return game.knows(state) ? game.value(state) : null;
})"""


def test_narrow_tables_of_rounds_give_the_right_figure_or_none(opened, monkeypatch):
    game = ds.Game(dice="d3", bust="face:1", visible=True, rounds=3)
    cut_tables = contents.widened

    def cut_tables_at_gap_30(*arguments):
        values, reach = cut_tables(*arguments)
        return values, dict.fromkeys(reach, 30)

    monkeypatch.setattr(contents, "widened", cut_tables_at_gap_30)
    page = begin(opened(ds.coach(game=game)), computers=[2])
    score_pairs = [[40, 40], [12, 40], [68, 40], [5, 40]]
    level, trailing, leading, beyond = page.evaluate(OPENING_VALUES, score_pairs)
    # From a lead of 28 the bank of 0 is in the table, but most others are not.
    assert (leading, beyond) == (None, None)
    for value, pair in ((level, score_pairs[0]), (trailing, score_pairs[1])):
        assert value == pytest.approx(
            ds.advise(game, round=2, seat=1, scores=pair).roll_value, abs=1e-6
        )

    correct(page, 5, 90, round=3)
    tap(page, 3)
    expect(page.locator("#play")).to_contain_text(NO_FIGURES)
    assert "%" not in page.inner_text("#table")
    page.evaluate("() => { Math.random = () => 0.99 }")
    page.get_by_role("button", name="Bank 3").click()
    expect(page.locator("#play h2")).to_have_text("Computer wins!")
    expect(page.locator("#play")).to_contain_text("Not judged, for lack of exact figures: 1 of 1")
    assert "No mistakes" not in page.inner_text("#play")


def test_a_total_that_settle_was_not_evaluated_for_is_never_scored_as_another(opened):
    game = ds.Game.from_functions(
        "calm", weather, two_ways, goal=9, settle=lambda my_score: my_score % 10
    )
    page = begin(opened(ds.coach(out="page.html", game=game)))
    max_total = game.between.lasting.most_total
    bank(page, max_total + 1)
    expect(page.get_by_role("alert")).to_contain_text("Enter its result under Scores")
    assert scores(page) == ["0", "0"]
    page.evaluate(
        """(maxTotal) => {
          const { game } = coach.views;
          while (game.state.turn.total < maxTotal + 20) {
            game.replay({ type: "roll", roll: "3" });
            game.replay({ type: "take", move: 0, next: "roll" });
          }
          coach.changed();
        }""",
        max_total,
    )
    expect(page.locator("#play")).to_contain_text(NO_FIGURES)
    tap(page, 3)
    page.get_by_role("button", name="Bank").first.click()
    expect(page.locator("#history")).to_contain_text("check the scores")
    press(page, "Undo")
    assert scores(page) == ["0", "0"]


def test_an_offer_beyond_the_longest_stored_lead_keeps_its_value(opened):
    game = ds.Game.named("pig", dice="d{1:10,2..6}", goal=10, finish="last-turn", take_over=True)
    page = begin(opened(ds.coach(game=game)))
    bank_values = page.evaluate(
        """(totals) => totals.map((total) => {
          const game = coach.views.game, phase = { seat: 0, part: "main" };
          const { position } = game.after(game.state, { type: "set", phase, scores: [9, 6] });
          return game.sweep(position, total).ending(-1, total, 0);
        })""",
        [150, 5000],
    )
    # However high the total, the opponent takes it over 3 points behind. A 1, at 2/3, loses, and
    # 4 to 6 win. After a 2 they throw again and lose on a 1. After a 3 they stop on the tie.
    expected = 2 / 3 + 1 / 15 * 2 / 3 + 1 / 15 * 1 / 2
    assert bank_values == pytest.approx([expected] * 2, abs=1e-6)
