"""A turn that is typed without its dice is accepted only if the rules can produce it."""

import json
from random import Random

import pytest
from playwright.sync_api import expect

import dicesearch as ds
from dicesearch.rules.written import BANK, BUST, WIPE
from tests.coaching.games import HOG_BRAWL, RED_LIGHT, TAKE_OVER
from tests.coaching.taps import bank, begin, get_menu_texts, press, scores, tap
from tests.solve.test_house_rules import LASTING, two_ways, weather

MAX_TOTAL = 70
GAMES = {
    "red-light": RED_LIGHT,
    "hog-brawl": HOG_BRAWL,
    "take-over": TAKE_OVER,
    "limits": ds.Game.named(
        "two-dice-pig", goal=25, entry=9, overshoot="bust", bust=["face:1", "over:20"]
    ),
    "forced-banks": ds.Game.from_functions(
        "calm", weather, two_ways, goal=9, entry=4, **LASTING["the situation lasts"]
    ),
}

# For each history of actions: every [ending, total, scores, memory, offer] that can be typed next.
LIST_OUTCOMES = """([histories, maxTotal]) => JSON.stringify(histories.map((actions) => {
  const game = new coach.views.game.constructor(coach.contents, coach.views.game.setup);
  for (const action of actions) game.replay(action);
  const { position, turn } = game.state;
  const queries = [[-2, 0], [-3, 0], ...Array.from({ length: maxTotal + 1 }, (_, n) => [-1, n])];
  return queries.flatMap(([ending, total]) =>
    coach.findOutcomes(game.rules, position, turn, [ending], total).map(
      ({ position: { scores, over, phase: { memory, offer } } }) => [ending, total, scores,
        over ? 0 : memory, over || !offer ? null : [offer.situation, offer.total]]));
}))"""


def enumerate_turn_ends(game, position):
    """Return each (ending, total, situation) up to MAX_TOTAL, by visiting every roll and move."""
    rules = game.between
    written = game.written
    min_bank = max(rules.least(position.own), rules.least_bank)
    pending = [(int(rules.opening_at(*position, written.start)), 0)]
    if position.phase.offer:
        pending.append(tuple(position.phase.offer))
    visited = set(pending)
    ends = set()
    while pending:
        situation, total = pending.pop()
        for roll in range(*written.first_roll[written.first_throw[situation : situation + 2]]):
            moves = range(*written.first_move[roll : roll + 2])
            if not moves:
                ends.add((BUST, 0, situation))
            for move in moves:
                next_total = total + int(written.gain[move]) // game.unit
                follows = int(written.follows[move])
                if follows in (BUST, WIPE):
                    ends.add((follows, 0, situation))
                elif next_total > rules.highest(position.own):
                    ends.add((BUST, 0, situation))
                elif next_total > MAX_TOTAL:
                    continue
                elif follows == BANK:
                    ends.add((BANK, next_total if next_total >= min_bank else 0, situation))
                else:
                    if written.may_stop[follows] and next_total >= min_bank:
                        ends.add((BANK, next_total, follows))
                    if (follows, next_total) not in visited:
                        visited.add((follows, next_total))
                        pending.append((follows, next_total))
    return sorted(ends)


@pytest.mark.parametrize("name", GAMES)
def test_the_accepted_turns_are_exactly_those_of_the_rules(name, open_game):
    game = GAMES[name]
    rng = Random(3)
    position = game.between.first
    actions = []
    histories = []
    expected = []
    for _ in range(8):
        ends = enumerate_turn_ends(game, position)
        outcomes = set()
        for ending, total, situation in ends:
            phase, next_scores = game.between.after(position, ending, total, situation)
            outcomes.add(json.dumps([ending, total, next_scores, phase.memory, phase.offer]))
        histories.append(list(actions))
        expected.append(sorted(outcomes))
        continuing = [
            end for end in ends if game.between.after(position, *end).phase.part == "main"
        ]
        if not continuing:
            break
        ending, total, situation = rng.choice(continuing)
        action_type = {BANK: "score", BUST: "bust", WIPE: "wipe"}[ending]
        actions.append({"type": action_type, "total": total, "situation": situation})
        position = game.between.after(position, ending, total, situation)
    listed = json.loads(begin(open_game(game)).evaluate(LIST_OUTCOMES, [histories, MAX_TOTAL]))
    assert [sorted(map(json.dumps, outcomes)) for outcomes in listed] == expected


def test_red_light_asks_for_the_bag_that_a_bust_leaves(open_game):
    page = begin(open_game(RED_LIGHT))
    bank(page, 7)
    expect(page.get_by_role("alert")).to_have_text("This turn cannot score 7.")
    bank(page, 4)  # Only one bag fits, so there is no question.
    expect(page.locator("#play")).to_contain_text("As the turn began: 2 green and 2 red in the bag")
    press(page, "Bust")
    menu = page.get_by_label("It ended with")
    assert get_menu_texts(menu) == [f"{count} green and 1 red in the bag" for count in range(3)]
    menu.select_option(label="1 green and 1 red in the bag")
    press(page, "Bust")
    expect(page.locator("#play")).to_contain_text("As the turn began: 1 green and 1 red in the bag")
    press(page, "Bust")  # The last red refills the bag, whatever was drawn before it.
    expect(page.locator("#play")).to_contain_text("As the turn began: 6 green and 2 red in the bag")
    assert scores(page) == ["4", "1"]


def test_threes_has_no_bust_and_a_typed_zero_is_a_bank(open_game):
    page = begin(open_game(ds.Game.named("threes")))
    expect(page.get_by_role("button", name="Bust", exact=True)).to_have_count(0)
    bank(page, 31)
    expect(page.get_by_role("alert")).to_have_text("This turn cannot score 31.")
    bank(page, 0)
    expect(page.locator("#history")).to_contain_text("Player 1 banked 0.")


def test_hog_brawl_has_no_bust_and_refuses_a_total_that_no_throw_gives(open_game):
    page = begin(open_game(HOG_BRAWL))
    expect(page.get_by_role("button", name="Bust", exact=True)).to_have_count(0)
    for total in (66, 61, 0):
        bank(page, total)
        expect(page.get_by_role("alert")).to_have_text(f"This turn cannot score {total}.")
    page.get_by_role("button", name="Throw 2 dice").click()
    bank(page, 13)
    expect(page.get_by_role("alert")).to_have_text("This turn cannot score 13.")
    bank(page, 4)
    assert scores(page) == ["5", "0"]
    expect(page.locator("#history")).to_contain_text("The rules took Player 1 from 4 to 5")


def test_a_bank_after_taking_over_needs_a_throw(open_game):
    page = begin(open_game(TAKE_OVER))
    bank(page, 100)
    menu = page.get_by_label("It ended with")
    assert get_menu_texts(menu) == ["1 die", "2 dice"]
    menu.select_option(label="1 die")
    press(page, "Bank")
    page.get_by_role("button", name="Take over 100 with 1 die").click()
    bank(page, 100)
    expect(page.get_by_role("alert")).to_contain_text("A throw must come first")
    assert scores(page) == ["100", "0"]
    tap(page, 5)
    page.get_by_role("button", name="Roll 3 dice").click()
    bank(page, 200_000 * 50)  # The search for the highest total that can be typed ends in time.
    assert scores(page) == ["100", "10,000,000"]
