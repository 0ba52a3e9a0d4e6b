"""Two to twelve at one page, on a small screen."""

import json
import re
from itertools import product
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

import dicesearch as ds
from dicesearch.rules.between_turns import BANK, BUST, OVER, WIPE
from tests.coaching.taps import bank, begin, correct, press, scores, tap

# Taps at random, and returns each screen on which something that must be seen is cut off.
OUT_OF_VIEW = """async (count) => {
  let seed = 5;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const all = (what) => [...document.querySelectorAll(what)], faults = [];
  const isSeen = (part) => {
    const { left, right, top, bottom } = part.getBoundingClientRect(), x = (left + right) / 2;
    return [top + 2, bottom - 2].every((y) => part.contains(document.elementFromPoint(x, y)));
  };
  for (let step = 0; step < count; step++) {
    await new Promise((later) => setTimeout(later));
    if (coach.views.game.state.position.over) coach.askForGame();
    const options = all("#play .option"), few = all(".throws").length ? 10 : 2;
    const needed = [...all("#play button:not(.option), #play h2"), ...options.slice(0, few)];
    const cut = all(".players .player").filter((each) => each.scrollWidth > each.clientWidth);
    const unseen = [...needed, ...all(".score")].filter((each) => !isSeen(each));
    if (unseen.length || cut.length) faults.push([...unseen, ...cut].map((each) => each.innerText));
    const keys = all("#play .pad button:enabled");
    (keys[Math.floor(Math.random() * keys.length)] ?? all("#play .option, #play .main")[0]).click();
  }
  return faults;
}"""


@pytest.mark.parametrize("game", [each.name for each in ds.list_games()])
def test_what_must_be_tapped_is_always_in_view(game, open_game):
    page = open_game(ds.Game.named(game, **{"goal": 1000} if game == "farkle-penalty" else {}))
    page.set_viewport_size({"width": 375, "height": 667})
    begin(page, "Grandmother Annabelle", players=None if game == "contest" else 12)
    if game == "farkle":
        correct(page, *[9950] * 11, 19950)
    assert page.evaluate(OUT_OF_VIEW, 60) == []


def test_a_family_plays_farkle_with_the_computer(open_game):
    page = open_game(ds.Game.named("farkle"))
    begin(page, "Ann", "Bo", "Cy", players=4, computers=[4])
    assert "three pairs" in (rules := page.locator("#rules").inner_text()) and "aabb" not in rules
    tap(page, 1, 1, 1, 5, 5, 1)
    assert "estimated" in page.locator("#play").inner_text()
    assert sum(int(each[:-1]) for each in page.locator(".chance").all_inner_texts()) == 100
    best = ds.advise("farkle", players=4, roll="1,1,1,1,5,5").options[0]
    figures = f"busts {best.bust:.0%} · averages {best.mean:,.0f}"
    expect(page.locator(".option").first).to_contain_text(f"{figures}{best.value:.0%}")
    page.locator(".option").last.click()
    press(page, "Bust")
    bank(page, 600)
    bank(page, 700)
    expect(page.locator("#play h2")).to_have_text("Ann's turn")
    bank(page, 500)
    bank(page, 650)
    correct(page, None, 1200)
    lines = [each.split("\n") for each in page.locator("#history li").all_inner_texts()]
    assert lines[:2] == [["Corrected: Bo from 1,250 to 1,200."], ["Bo banked 650.", "1,250"]]
    bank(page, 20_000)
    for name in ("Ann", "Bo"):
        expect(page.locator("#play h2")).to_have_text(f"{name}'s turn")
        press(page, "Bust")
    expect(page.locator("#play h2")).to_have_text("Cy wins!")
    press(page, "New game")
    begin(page, players=2)
    page.reload()
    page.get_by_text("Cy wins! Ann 500, Bo 1,200, Cy 20,700").click()
    past = page.locator("#earlier")
    expect(past).to_contain_text(re.compile(r"Ann lost about [\d.]+%Round 1: Ann 0, Bo 0, Cy 0"))
    expect(past).to_contain_text("Corrected: Bo from 1,250 to 1,200.")


def test_undo_goes_back_past_the_computers_turns(open_game):
    page = begin(open_game(ds.Game.named("pig")), "Ann", players=3, computers=[2, 3])
    bank(page, 12)
    expect(page.locator("#history li")).to_have_count(3)
    press(page, "Undo")
    assert scores(page) == ["0", "0", "0"]


def test_zombie_dice_are_drawn_and_counted(open_game):
    page = begin(open_game(ds.Game.named("zombie")))
    throws = ["green brain"] * 6 + ["yellow brain"] * 4 + ["red shotgun"] * 2
    for first in range(0, 12, 3):
        if first:
            press(page, re.compile("Roll again"))
        tap(page, *throws[first : first + 3])
    now = page.locator("#play p").first
    expect(now).to_contain_text(re.compile("2 of 3 shotguns.*the brains go back"))
    expect(now.get_by_label("red shotgun, red shotgun").locator(".picture")).to_have_count(2)
    press(page, re.compile("Roll again"))
    press(page, "Bust")
    bank(page, 13)
    expect(page.locator(".mistakes li").first).to_contain_text("of 3 shotguns")


OWN = '''"""Dare <b>or</b> not.

Each head scores 2."""
rules, start = {"goal": 12}, (2, True)
def throws(at): return [("Toss gently", {"head": 3, "tail": 1}), {"head": 1, "tail": 1}]
def moves(at, roll): return [(2, (1, True)), (2, (2, True))] if roll == "head" else []
def describe_situation(at): return f"{at[0]} to spare [head]"
face_pictures = {"head": "H"}
'''


def test_a_python_game_has_its_own_words_also_from_its_run(opened):
    Path("own.py").write_text(OWN)
    run = ds.equilibrium(game="own.py", out="own.h5").path
    Path("own.py").unlink()
    page = begin(opened(ds.coach(run)))
    expect(page.locator("#rules")).to_contain_text("Dare <b>or</b> not.")
    expect(page.locator(".option")).to_contain_text(["Toss gently", "Make throw 2"])
    press(page, re.compile("Toss gently"))
    tap(page, "head")
    expect(page.locator("#play")).to_contain_text("Roll again, risking 2 (1 to spare H)")


FOLLOW = """([players, turns]) => turns.map(([phase, scores, action]) => {
  const game = new coach.views.game.constructor(
    coach.contents, { names: Array(players).fill(""), computers: [] });
  game.replay({ type: "set", phase, scores });
  game.replay(action);
  const { seat, round, part, busts, played, waiting } = game.state.position.phase;
  return [part === "over" ? played : [seat, round, part, busts, played, waiting],
    game.state.position.scores];
})"""
SMALL = {"dice": "d3", "bust": "face:1", "wipe": "face:3"}


@pytest.mark.parametrize(
    "rules",
    [
        {"goal": 4, "finish": "last-turn", "ties": "replay", "penalty": "3:2", "floor": -2},
        {"goal": 4, "finish": "even-turns", "ties": "replay"},
        {"rounds": 3, "visible": True},
    ],
    ids=["last-turn", "even-turns", "rounds"],
)
def test_the_page_follows_the_rules_between_turns_for_any_number(rules, opened):
    page, random = begin(opened(ds.coach(game=ds.Game(**SMALL, **rules)))), Random(0)
    for players in (3, 7, 12):
        between = ds.Game(**SMALL, **rules, players=players).between
        at, turns, wanted = between.first, [], []
        while len(turns) < 300:
            ending, total = (
                random.choice([BANK, BANK, BANK, BUST, BUST, WIPE]),
                random.choice([2, 4]),
            )
            action = {"type": {BANK: "score", BUST: "bust", WIPE: "wipe"}[ending], "total": total}
            turns.append([at.phase._asdict(), at.scores, action])
            at = between.after(at, ending, total)
            wanted.append([at.phase.played if at.phase.part == OVER else at.phase[:6], at.scores])
            at = between.first if at.phase.part == OVER else at
        assert page.evaluate(FOLLOW, [players, turns]) == json.loads(json.dumps(wanted))


@pytest.mark.parametrize("finish", ["last-turn", "even-turns"])
def test_typed_scores_mean_what_they_mean_to_advise(finish, opened):
    game = ds.Game(**SMALL, goal=4, finish=finish, ties="replay")
    page = begin(opened(ds.coach(game=game)), players=4)
    between = ds.Game.named(game, players=4).between
    cases = [(s, at) for s in range(4) for at in product([0, 4, 6], repeat=4) if max(at)]
    found = page.evaluate(
        """(cases) => cases.map(([seat, scores]) => {
          const phase = coach.phaseMeant(coach.views.game.rules, seat, scores);
          return phase ? [phase.seat, 0, phase.part, [], phase.played, phase.waiting] : null;
        })""",
        cases,
    )
    wanted = [(phase := between.phase_of(*case)) and phase[:6] for case in cases]
    assert found == json.loads(json.dumps(wanted))


def test_the_screen_is_kept_awake_during_a_game_only(opened):
    page = opened(ds.coach(game="pig", goal=10))
    page.evaluate(
        """() => { window.held = 0;
          navigator.wakeLock.request = async () => (held++, { release: () => held-- }); }"""
    )
    bank(begin(page), 4)
    assert page.evaluate("held") == 1
    bank(page, 10)
    assert page.evaluate("held") == 0
