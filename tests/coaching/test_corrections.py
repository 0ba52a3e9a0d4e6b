"""A correction reaches all that a turn has left behind: scores, offer, busts and memory."""

from playwright.sync_api import expect

import dicesearch as ds
from tests.coaching.games import PENALTY, RED_LIGHT, TAKE_OVER
from tests.coaching.taps import bank, begin, correct, get_menu_texts, press, scores, tap


def bank_with_dice(page, total, dice_text):
    bank(page, total)
    page.get_by_label("It ended with").select_option(label=dice_text)
    press(page, "Bank")


def test_a_corrected_bank_corrects_the_offer(open_game):
    page = begin(open_game(TAKE_OVER))
    bank_with_dice(page, 2000, "1 die")
    correct(page, 200)
    take_over = page.get_by_role("button", name="Take over")
    advice = ds.advise(TAKE_OVER, scores=[200, 0], seat=2, offer=(1, 200))
    expect(take_over).to_contain_text("Take over 200 with 1 die")
    expect(take_over).to_contain_text(f"{advice.take_over_value:.1%}")
    expect(page.locator("#history")).to_contain_text(
        "Corrected: Player 1 from 2,000 to 200, the offer to 200 with 1 die."
    )

    # A turn that has taken the wrong total over starts again, also after a reload.
    take_over.click()
    tap(page, 5)
    correct(page, 150)
    page.reload()
    expect(page.locator("#play h2")).to_have_text("Player 2's turn")
    expect(take_over).to_contain_text("Take over 150 with 1 die")

    # A turn that has started afresh goes on.
    page.get_by_role("button", name="Start afresh").click()
    tap(page, 1, 2, 3)
    correct(page, 100)
    expect(page.locator("#play h2")).to_have_text("Player 2's turn: 100 so far")


def test_an_offer_can_be_entered_and_must_be_possible(open_game):
    page = begin(open_game(TAKE_OVER))
    press(page, "Scores")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Player 2", exact=True).fill("500")
    dialog.get_by_label("On offer").fill("550")
    press(page, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("cannot have banked 550")
    dialog.get_by_label("On offer").fill("100")
    press(page, "Save")
    expect(dialog.get_by_role("alert")).to_have_text("Choose what the 100 is offered with.")
    assert get_menu_texts(dialog.get_by_label("Offered with")) == ["1 die", "2 dice"]
    dialog.get_by_label("Offered with").select_option(label="2 dice")
    press(page, "Save")
    expect(page.get_by_role("button", name="Take over 100 with 2 dice")).to_be_visible()
    press(page, "Scores")
    dialog.get_by_label("On offer").fill("0")
    press(page, "Save")
    expect(page.locator("#play")).to_contain_text("Tap the 3 dice")

    # Taking the goal back restores the offer of that turn.
    bank(page, 3000)
    correct(page, 50, to_play="Player 2")
    expect(page.get_by_role("button", name="Take over 50 with 2 dice")).to_be_visible()


def test_a_corrected_bank_corrects_the_memory(open_game):
    page = begin(open_game(RED_LIGHT))
    bank(page, 5)
    tap(page, "green")
    correct(page, 3)
    expect(page.locator("#play h2")).to_have_text("Player 2's turn")
    expect(page.locator("#play")).to_contain_text("As the turn began: 3 green and 2 red in the bag")
    press(page, "Scores")
    page.get_by_label("Memory").select_option(label="3 green and 1 red in the bag")
    page.get_by_role("dialog").get_by_label("Player 1", exact=True).fill("2")
    press(page, "Save")
    expect(page.locator("#play")).to_contain_text("As the turn began: 3 green and 1 red in the bag")


def test_busts_can_be_corrected_and_the_log_reports_the_real_penalty(open_game):
    page = begin(open_game(PENALTY))
    last_entry = page.locator("#history li").first

    def bust_after_correction(score, bust_count):
        press(page, "Scores")
        page.get_by_label("Busts in a row: Player 1").select_option(str(bust_count))
        page.get_by_role("dialog").get_by_label("Player 1", exact=True).fill(score)
        page.get_by_label("To play").select_option("Player 1")
        press(page, "Save")
        notes = page.inner_text("#play")
        press(page, "Bust")
        return notes

    assert "A bust now costs 5." in bust_after_correction("10", 2)
    expect(last_entry).to_have_text("Player 1 went bust, which cost 5.5")
    assert "A bust now costs 2." in bust_after_correction("-6", 2)
    expect(last_entry).to_have_text("Player 1 went bust, which cost 2.-8")
    assert "costs" not in bust_after_correction("\N{MINUS SIGN}8", 2)
    expect(last_entry).to_have_text("Player 1 went bust.-8")
    bust_after_correction("10", 1)
    assert "costs" not in bust_after_correction("10", 0)  # The count stood at 2.
    assert scores(page) == ["10", "0"]

    # The counts outlast a win that is taken back.
    bank(page, 40)
    correct(page, None, 4, to_play="Player 1")
    assert page.evaluate("coach.views.game.state.position.phase.busts") == [1, 0]


def test_only_a_score_that_can_be_negative_gets_a_keyboard_with_a_minus_sign(open_game):
    for game, input_mode in ((PENALTY, "text"), (RED_LIGHT, "numeric")):
        page = begin(open_game(game))
        press(page, "Scores")
        field = page.get_by_role("dialog").get_by_label("Player 1", exact=True)
        expect(field).to_have_attribute("inputmode", input_mode)
