"""No tap, tab or reload loses a game, or does what the player did not mean."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import dicesearch as ds
from tests.coaching.games import PIG
from tests.coaching.taps import bank, begin, correct, press, scores, tap

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAVED = [
    each
    for file in sorted(FIXTURES.glob("format-*/coach-games*.json"))
    for each in json.loads(file.read_text()).values()
]
SHOWN = """() => {
  const { position, turn, log } = coach.views.game.state, { scores, seat, over } = position;
  const turns = log.filter(({ ended }) => ended !== "set").length;
  return { scores, seat, over: Boolean(over), total: turn.total, turns };
}"""


def restored(page, key, saved):
    page.evaluate("([key, game]) => localStorage.setItem(key, game)", [key, json.dumps(saved)])
    page.reload()
    page.wait_for_selector(".score")
    return page


def heading(page):
    return page.locator("#play h2")


@pytest.mark.parametrize("stored", SAVED, ids=lambda each: each["game"])
def test_a_saved_game_of_any_release_opens_as_it_stood(stored, open_game):
    page = open_game(ds.Game.named(stored["game"], **stored["rules"]))
    assert restored(page, stored["key"], stored["saved"]).evaluate(SHOWN) == stored["shows"]


def test_a_saved_game_of_farkle_opens(opened):
    saved = json.loads((FIXTURES / "format-2" / "coach-game.json").read_text())
    page = opened(ds.coach(game="farkle-simple", goal=1000))
    assert scores(restored(page, saved["key"], saved["game"])) == ["150", "400"]


def test_an_older_tab_cannot_overwrite_a_newer_game(opened):
    file = ds.coach(game="pig", goal=30)
    older = begin(opened(file))
    newer = opened(file)
    # A tab that a phone has put to sleep hears of nothing.
    older.evaluate("() => { coach.catchUp = () => {} }")
    bank(newer, 12)
    bank(newer, 7)
    older.evaluate("() => { delete coach.catchUp }")
    assert scores(older) == ["0", "0"]
    press(older, "Bust")
    expect(older.locator("#scores")).to_contain_text("another tab")
    newer.reload()
    for page in (older, newer):
        expect(page.locator(".score")).to_have_text(["12", "7"])
        expect(heading(page)).to_have_text("Player 1's turn")


def test_undo_brings_back_the_game_before_and_a_reload_keeps_half_a_throw(opened):
    page = begin(opened(ds.coach(game="farkle-simple", goal=1000)))
    bank(page, 350)
    tap(page, 2, 2, 5)
    page.reload()
    expect(page.get_by_label("3 of 6 dice: 2, 2, 5")).to_be_visible()
    press(page, "New game")
    press(page, "Start")
    page.reload()
    expect(page.locator(".score")).to_have_text(["0", "0"])
    press(page, "Undo")
    assert scores(page) == ["350", "0"]
    expect(page.get_by_label("3 of 6 dice: 2, 2, 5")).to_be_visible()


def test_a_double_tap_counts_once_but_a_face_can_be_tapped_twice(opened):
    page = begin(opened(ds.coach(game="two-dice-pig", goal=30), hurried=False))
    actions = "coach.views.game.actions.map((action) => action.type)"
    page.get_by_role("button", name="Bust").dblclick()
    assert page.evaluate(actions) == ["bust"]
    page.get_by_role("group", name="Faces").get_by_label("4", exact=True).dblclick()
    expect(heading(page)).to_have_text("Player 2's turn: 8 so far")
    page.locator(".option").last.dblclick()
    assert page.evaluate(actions) == ["bust", "roll", "take"]
    assert not page.evaluate("coach.views.pad.tapped")


def test_a_double_tap_on_undo_or_redo_counts_once(open_game):
    page = begin(open_game(PIG))
    bank(page, 20)
    press(page, "New game")
    press(page, "Start")
    for total in (4, 6):
        bank(page, total)
    page = open_game(PIG, hurried=False)
    for name, expected in (("Undo", ["4", "0"]), ("Undo", ["0", "0"]), ("Redo", ["4", "0"])):
        page.get_by_role("button", name=name).dblclick()
        assert scores(page) == expected
        assert page.evaluate("coach.earlier.length") == 1


def test_redo_restores_turns_dice_and_a_whole_game(open_game):
    page = begin(open_game(PIG))
    redo = page.get_by_role("button", name="Redo")
    bank(page, 7)
    press(page, "New game")
    begin(page, computers=[2])
    bank(page, 2)
    expect(page.locator("#history li")).to_have_count(2)
    expect(redo).to_be_disabled()
    saved_text = "Object.values(localStorage).join()"
    expected = page.evaluate(saved_text)
    for _ in range(2):
        press(page, "Undo")
    assert scores(page) == ["7", "0"]
    for _ in range(2):
        press(page, "Redo")
    assert page.evaluate(saved_text) == expected
    expect(redo).to_be_disabled()
    press(page, "Undo")
    tap(page, 3)
    expect(redo).to_be_disabled()


@pytest.mark.parametrize(
    ("storage", "request_count", "message"),
    [
        ("{ persist: async () => ++requestCount > 0 }", 1, "has agreed to keep them"),
        ("{ persist: async () => ++requestCount < 0 }", 1, "has not agreed to keep them"),
        ("undefined", 0, "has not agreed to keep them"),
    ],
    ids=["granted", "refused", "plain-http"],
)
def test_persistent_storage_is_requested_once_and_reported(
    storage, request_count, message, open_game
):
    page = open_game(PIG)
    page.evaluate(
        f"""() => {{ window.requestCount = 0;
          Object.defineProperty(navigator, "storage", {{ value: {storage} }}); }}"""
    )
    bank(begin(page), 4)
    expect(page.locator("#storage")).to_contain_text(message)
    assert page.evaluate("requestCount") == request_count


def test_scores_are_saved_as_typed_and_give_the_turn_to_the_right_player(opened):
    page = begin(opened(ds.coach(game="pig", goal=13, finish="even-turns", ties="replay")))
    correct(page, 6, None)
    assert scores(page) == ["6", "0"]
    correct(page, 13, 13, to_play="Player 1")
    expect(heading(page)).to_have_text("Player 1's turn")
    expect(page.locator("#play")).to_contain_text("Tie-break")
    bank(page, 4)
    press(page, "Bust")
    expect(heading(page)).to_have_text("Player 1 wins!")


def test_a_last_round_can_be_joined(opened):
    page = begin(opened(ds.coach(game="pig", goal=12, players=3, finish="last-turn")))
    correct(page, 3, 14, 9, to_play="Player 2")
    expect(page.get_by_role("dialog")).to_contain_text("Player 2 has no turn left")
    press(page, "Cancel")
    correct(page, 3, 14, 9, to_play="Player 1")
    expect(heading(page)).to_have_text("Player 1's turn")
    expect(page.locator("#play")).to_contain_text("It takes 12 to lead")
    press(page, "Bust")
    expect(heading(page)).to_have_text("Player 2 wins!")


def test_a_typed_score_must_be_possible(opened):
    page = begin(opened(ds.coach(game="pig", goal=20, entry=10, finish="last-turn")))
    tap(page, 6)
    page.locator(".option").first.click()
    tap(page, 6)
    page.get_by_role("button", name="Roll").first.click()
    bank(page, 11)
    expect(page.get_by_role("alert")).to_contain_text("12 already")
    bank(page, 20)
    bank(page, 4)  # The last turn is no exception to the entry.
    expect(page.get_by_role("alert")).to_contain_text("The least to bank is 10")


def test_a_hidden_score_stays_hidden_with_real_dice(opened):
    page = begin(opened(ds.coach(game="contest")))
    bank(page, 40)
    assert scores(page) == ["?", "0"] and "40" not in page.locator("#table").inner_text()
    assert "40" not in page.locator("#history").inner_text()
    bank(page, 31)
    assert scores(page) == ["40", "31"]
