"""Whole games on the page, by tapping as a person does."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import dicesearch as ds
from tests.coaching.taps import bank, begin, press, scores, tap
from tests.commands import answer, refusal

MARKUP = '</script><b x="">&amp;'


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_real_game_of_farkle(opened):
    assert answer("coach --game farkle -o farkle.html") == {"file": "farkle.html"}
    assert Path("farkle.html").stat().st_size < 1_000_000
    page = begin(opened("farkle.html"), "Ann", "Bo")
    expect(page.locator("#rules")).to_contain_text("one more turn")
    expect(page.locator("#play")).to_contain_text("The least to bank is 500")
    tap(page, 5, 1, 2, 3, 1, 3)
    assert "Bank" not in page.locator("#play").inner_text() and fits(page)
    best = ds.advise("farkle", roll="1,1,2,3,3,5").options[0]
    expect(page.locator(".option").first).to_contain_text(f"{best.value:.1%}")
    press(page, re.compile("Keep 1, 1, 5"))  # a mistake
    page.keyboard.type("44")
    page.keyboard.press("Backspace")
    page.keyboard.type("44")
    press(page, re.compile("Bank 650"))
    for wrong, told in ((120, "multiple of 50"), (300, "least to bank"), ("x", "whole number")):
        bank(page, wrong)
        expect(page.get_by_role("alert")).to_contain_text(told)
    bank(page, "1,000")
    tap(page, 2, 2, 3, 3, 4, 6)
    expect(page.locator("#scores")).to_contain_text("Ann went bust")
    assert scores(page) == ["650", "1,000"]
    page.reload()
    press(page, "Undo")
    expect(page.get_by_role("heading", name="Ann's turn")).to_be_visible()
    press(page, "Scores")
    page.get_by_role("dialog").get_by_label("Ann", exact=True).fill("9800")
    press(page, "Save")
    bank(page, 300)
    expect(page.locator("#play")).to_contain_text("Last turn. It takes 9,150 to lead.")
    expect(page.get_by_role("img", name=re.compile("turn by turn"))).to_be_attached()
    press(page, "Bust")
    expect(page.get_by_role("heading", name="Ann wins!")).to_be_visible()
    took = next(o for o in ds.advise("farkle", roll="1,1,2,3,3,5").options if o.gain == 250)
    expect(page.locator(".mistakes")).to_contain_text(f"{100 * (best.value - took.value):.2g}%")


def test_undo_takes_back_one_die_at_a_time(opened):
    page = begin(opened(ds.coach(game="farkle-simple", goal=1000)))
    for faces, reload in (("222516", False), ("223346", False), ("223346", True)):
        page.keyboard.type(faces)
        if reload:
            page.reload()
        press(page, "Undo")
        expect(page.get_by_label(f"5 of 6 dice: {', '.join(faces[:5])}")).to_be_visible()
        tap(page, 1)
        expect(page.locator(".option").first).to_be_visible()
        for _ in faces:
            page.keyboard.press("Backspace")
        expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_tie_is_replayed_and_a_wipe_takes_the_score(opened):
    rules = {"goal": 20, "finish": "even-turns", "ties": "replay"}
    page = begin(opened(ds.coach(game="two-dice-pig", **rules)))
    for points in (9, 8):
        bank(page, points)
    tap(page, 1, 1)
    assert scores(page) == ["0", "8"]
    for points in (4, 22, 10):
        bank(page, points)
    expect(page.locator("#play")).to_contain_text("Tie-break")
    bank(page, 5)
    tap(page, 1, 1)
    assert scores(page) == ["27", "22"]
    expect(page.get_by_role("heading", name="Player 1 wins!")).to_be_visible()


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("farkle", {"goal": 1000}),
        ("hog", {"goal": 20}),
        ("contest", {}),
        ("pig", {"players": 3, "goal": 12}),
    ],
)
def test_a_game_against_the_computer_ends_with_a_review(game, rules, opened):
    page = opened(ds.coach(game=game, **rules))
    page.evaluate(
        "() => { let s = 7; Math.random = () => (s = (s * 48271) % 2147483647) / 2147483647 }"
    )
    page.get_by_label("The page throws our dice").check()
    page.get_by_label("Show hints").uncheck()
    begin(page, computers=[1, 3][: rules.get("players", 2) - 1])
    assert ("?" in scores(page)) == (game == "contest")
    while "Your turn" in page.locator("#play h2", has_not_text="'s turn").inner_text():
        assert "%" not in page.locator("#table").inner_text() and fits(page)
        page.locator("#play button").first.click()
    assert re.search("wins?!|tie", page.locator("#play h2").inner_text())
    assert "mistake" in page.locator("#play").inner_text() and "?" not in scores(page)
    movers = page.evaluate("coach.views.game.mistakes().map((m) => m.position.seat)")
    assert set(movers) <= {1}


def test_labels_and_names_stay_text(opened):
    def moves(at, roll):
        return [] if roll == "flat" else [(len(roll), roll)]

    weights = {MARKUP: 1, "on its side": 2, "flat": 2}
    game = ds.Game.from_functions("up", lambda _: weights, moves, goal=44, name=MARKUP)
    page = begin(opened(ds.coach(out="own.html", game=game)), MARKUP)
    tap(page, MARKUP)
    press(page, re.compile(f"Bank {len(MARKUP)}"))
    assert page.locator("#scores .name").first.inner_text() == MARKUP
    assert MARKUP in page.title() and not page.locator("b").count() and fits(page)


def test_mixed_dice_are_tapped_kind_by_kind(opened):
    page = begin(opened(ds.coach(game="farkle-simple", dice="d6+d{1,1,5,8}", goal=500)))
    expect(page.get_by_label("8", exact=True)).to_be_disabled()
    tap(page, 5, 8)
    assert page.locator(".option").count() == 2


def test_what_cannot_be_coached_is_refused_and_nothing_is_lost():
    assert ds.coach(ds.Game.named("pig", goal=9), "x.html") == Path("x.html")
    Path("x.html").unlink()
    with pytest.raises(ds.InputError, match="Expected a run"):
        ds.coach(9)
    assert "up to 12 players" in refusal("coach --game pig --players 13")
    assert "must end in .html" in refusal("coach --game pig -o pig.h5")
    answer("target EXP --out target.h5")
    assert "a run of `equilibrium`" in refusal("coach target.h5")
    answer("equilibrium --game pig --goal 9 --out pig.h5")
    assert answer("coach pig.h5") == {"file": "pig.html"}
    assert "--force" in refusal("coach pig.h5")
    assert "pig.h5" in refusal("coach pig.h5 --game hog")
    assert sorted(path.name for path in Path().iterdir()) == ["pig.h5", "pig.html", "target.h5"]
