"""The page's own sweep gives the figures that `advise` gives, wherever random play leads."""

import json
from collections import Counter
from functools import cache
from operator import attrgetter
from random import Random

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.rules.written import BANK
from dicesearch.table import advice, coach, question
from tests.reading.turns import moods
from tests.solve.test_house_rules import LASTING, two_ways, weather

SMALL = {"dice": "d3", "bust": "face:1"}
BUILT_IN = [each.name for each in ds.list_games() if each.name != "farkle-penalty"]
OTHERS = {
    "solitaire": ds.Game.named("pig", goal=30, players=1),
    "three": ds.Game.named("pig", goal=12, players=3, finish="last-turn"),
    "four": ds.Game(**SMALL, goal=5, players=4, finish="even-turns", ties="replay"),
    "ties-lose": ds.Game.named("pig", goal=12, finish="last-turn", ties="lose", start="2,0"),
    "over": ds.Game.named("pig", goal=30, bust=["face:1", "over:14"], entry=8, least=4),
    "one-round": ds.Game(**SMALL, visible=True, players=4),
    "scores": ds.Game(**SMALL, visible=True, rounds=3, bust_loses="all"),
    "hidden": ds.Game(**SMALL, rounds=3),
    "margin": ds.Game(**SMALL, rounds=3, visible=True, payoff="margin"),
    "penalty": ds.Game.named("pig", goal=15, penalty="2:4", floor=-6, entry=5, finish="last-turn"),
    "five": ds.Game.named("farkle", players=5, goal=3000),
    "twelve": ds.Game.named("pig", goal=40, players=12, finish="even-turns", ties="replay"),
    "six-rounds": ds.Game.named("pig", rounds=3, players=6),
    "six-falling": ds.Game.named("two-dice-pig", goal=40, players=6, penalty="2:4", floor=-6),
    "own": moods(goal=60, finish="last-turn", ties="first"),
    "take-over": ds.Game.named(
        "farkle", dice="4d6", goal=800, entry=100, take_over=True, penalty="2:100"
    ),
    "take-over-five": ds.Game.named("farkle-simple", goal=1500, take_over=True, players=5),
    "exact": ds.Game.named("farkle-simple", goal=1000, overshoot="bust", bust_pays=50),
    "own-dice": ds.Game.named("pig", goal=20, seat_dice="2=d4", finish="last-turn", ties="replay"),
    "own-dice-five": ds.Game.named("pig", goal=40, seat_dice="2=d4", players=5),
    "swaps": ds.Game.from_functions(
        "calm", weather, two_ways, goal=12, **LASTING["scores swap and fall"]
    ),
    "gifts": ds.Game.from_functions(
        "calm", weather, two_ways, goal=12, **LASTING["the rival gains"]
    ),
    "seats": ds.Game.from_functions(
        "calm", weather, two_ways, goal=12, **LASTING["the seats differ"]
    ),
    "low-rounds": ds.Game(
        dice="d3", bust=["face:1", "over:9"], bust_pays=5, wins="low", visible=True, rounds=2
    ),
}

# Plays at random, mostly well, and returns what the page offers after each roll.
WANDER = """(count) => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const game = coach.views.game, found = [];
  while (found.length < count) {
    const { position, turn } = game.state, { written } = turn;
    const label = (roll) => written.labels[written.rollLabel[roll]];
    if (position.over) { while (game.actions.length) game.undo(); continue; }
    const choices = game.choices(position, turn);
    if (!choices.length) {
      let left = random();
      const [first, stop] = written.firstRoll.slice(turn.throw);
      const rolls = Array.from({ length: stop - first }, (_, place) => first + place);
      const roll = rolls.find((each) => (left -= written.chance[each]) < 0) ?? rolls[0];
      const after = game.choices(position, { ...turn, roll });
      const situation = written.situations[turn.situation];
      const opening = !turn.total && !turn.rolls.length;
      const about = { position, total: turn.total, situation, opening };
      const options = after.map((each) => [each.gain, each.action.next, each.value]);
      const outlooks = after.map((each) => game.outlook(position, { ...turn, roll }, each));
      const isKnown = after.length && game.knows({ position, turn: { ...turn, roll } });
      const continuations = after.map(({ action, follows, gain }) => action.next === "roll" && {
        situation: written.situations[follows],
        total: turn.total + gain,
        outcomes: JSON.stringify(game.sweep(position, turn.total)
          .listOutcomes(written.column[follows], turn.total + gain)),
      });
      const opened = { ...position, phase: { ...position.phase, offer: null } };
      const chances = after.length && game.seatValues(opened, after[0].value);
      const throws = game.throwValues(position, turn);
      if (after.length && (position.phase.part !== "main" || random() < 0.4))
        found.push({ ...about, roll: label(roll), options, throws, outlooks, chances,
          isKnown, continuations });
      game.act({ type: "roll", roll: label(roll) });
    } else game.act((random() < 0.8 ? choices[0] : pick(choices)).action);
  }
  return found;
}"""


def assert_policies_tie(game, asked, outlook, continuation):
    """Prove why the page's `outlook` differs from that of `advise`: the two break a tie between
    rolling and stopping differently, and both policies have the optimal value."""
    assert not game.visible  # Only a mixed equilibrium leaves ties that rounding must break.
    position = question.position(game, asked["round"], asked["seat"], asked["scores"], [])
    total = continuation["total"]
    situation = question.situation(game, position, continuation["situation"], total, "--situation")
    solver = advice.coach_for(game, None)
    policy = solver.answer(position, situation, total).play
    expected_banks = policy.totals_after(situation, total)
    banks = np.zeros(2 * len(expected_banks) + 1000)
    value = 0.0
    for outcome in json.loads(continuation["outcomes"]):
        value += outcome["probability"] * policy.ending_value(
            outcome["ending"], outcome["total"], situation
        )
        if outcome["ending"] == BANK:
            banks[outcome["total"]] += outcome["probability"]
    assert [banks @ np.arange(len(banks)), 1 - banks.sum()] == pytest.approx(
        [outlook["mean"], outlook["bust"]], abs=1e-9
    )
    assert value == pytest.approx(max(policy.throw_values(situation, total)), abs=1e-12)
    banks[: len(expected_banks)] -= expected_banks
    first_difference = int(np.flatnonzero(np.abs(banks) > 1e-12)[0])
    decisions = [
        advice.between_throws(solver, position, index, first_difference)
        for index in range(len(game.turn.situations))
    ]
    assert min(abs(each.roll_value - each.stop_value) for each in decisions) < 1e-12


@pytest.mark.parametrize("name", [*BUILT_IN, *OTHERS])
def test_the_figures_are_those_of_advise(name, open_game, monkeypatch):
    game = OTHERS.get(name) or ds.Game.named(name)
    page = open_game(game)
    page.get_by_role("button", name="Start").click()
    monkeypatch.setattr(advice, "coach_for", cache(advice.coach_for))  # only to save time
    if game.players > 4:  # The page has only estimates, where `advise` may solve a game's end.
        monkeypatch.setattr(coach, "patience", lambda game: -1)
    seen = Counter()
    for found in page.evaluate(WANDER, 100):
        at = found["position"]
        if at["phase"]["part"] == "tie-break" and game.players > 2:
            continue  # `advise` cannot be told the order of a tie-break
        asked = {"round": at["round"] + 1, "seat": at["seat"] + 1}
        asked.update(scores=[s * game.unit for s in at["scores"]], total=found["total"] * game.unit)
        asked["busts"] = at["phase"]["busts"]
        if game.between.memories > 1:
            asked["memory"] = game.between.lasting.memories[at["phase"]["memory"]]
        if not found["opening"] and (game.turn.situation_matters or not game.classic):
            asked["situation"] = found["situation"]
        told, chances = attrgetter("options", "chances")(
            ds.advise(game, roll=found["roll"], **asked)
        )
        if chances and 1e-3 < told[0].value < 0.999:
            assert found["chances"] == pytest.approx(chances, abs=1e-3)
        assert found["isKnown"]
        for (gain, then, value), outlook, continuation in zip(
            found["options"], found["outlooks"], found["continuations"], strict=True
        ):
            is_equal = any(
                [each.gain // game.unit, each.then, each.value, each.mean / game.unit, each.bust]
                == pytest.approx([gain, then, value, outlook["mean"], outlook["bust"]], abs=1e-6)
                for each in told
            )
            if not is_equal:
                assert_policies_tie(game, asked, outlook, continuation)
        wanted = sorted((each.gain // game.unit, each.then, each.value) for each in told)
        assert len(wanted) == len(found["options"])
        for shown, right in zip(sorted(found["options"]), wanted, strict=True):
            assert shown == [*right[:2], pytest.approx(right[2], abs=1e-6)], found
        assert [each[2] for each in found["options"]] == pytest.approx(
            [each.value for each in told], abs=1e-6
        )
        if len(found["throws"]) > 1:
            throws = list(ds.advise(game, **asked).throws.values())
            assert sorted(found["throws"])[::-1] == pytest.approx(throws, abs=1e-6)
        seen["before" if at["phase"]["part"] == "main" else "ending"] += 1
    assert seen["before"] > 30
    assert seen["ending"] or game.finish == "at-once"


# The values of stopping and of rolling, at any position and total.
VALUES = """([at, total]) => {
  const game = coach.views.game;
  const phase = { ...at, part: "main" };
  const { position } = game.after(game.state, { type: "set", phase, scores: at.scores });
  const sweep = game.sweep(position, total);
  const rolling = Math.max(...sweep.throwValues(game.written.column[game.written.start], total));
  const turn = { ...game.opening(position), total };
  return game.knows({ position, turn }) && [sweep.ending(-1, total, 0), rolling];
}"""
FAR = {
    "entry": (ds.Game.named("pig", rounds=3, entry=10), 250),
    "three": (ds.Game.named("pig", rounds=2, players=3), 130),
    "falling": (ds.Game(**SMALL, visible=True, rounds=3, bust_loses="all"), 90),
    "leaders": (ds.Game(**SMALL, visible=True, players=4), 90),
    "margin": (ds.Game.named("pig", rounds=2, payoff="margin"), 900),
    "hidden": (ds.Game.named("pig", rounds=2, visible=False), 300),
    "last-turn": (ds.Game.named("pig", goal=30, finish="last-turn", entry=8), 30),
}
KNOWN = {  # round, seat, scores and total, from 0; then the values of stopping and of rolling
    "entry": ((2, 1, [100, 70], 25), [0, 0.7083]),
    "three": ((1, 1, [100, 60, 10], 0), [0, 0.144]),
}


@pytest.mark.parametrize("name", FAR)
def test_the_figures_are_right_far_from_best_play(name, opened, monkeypatch):
    (game, highest), random = FAR[name], Random(1)
    page = opened(ds.coach(out="page.html", game=game))
    page.get_by_role("button", name="Start").click()
    monkeypatch.setattr(advice, "coach_for", cache(advice.coach_for))  # only to save time

    def shown(round, seat, scores, total):
        return page.evaluate(VALUES, [{"round": round, "seat": seat, "scores": scores}, total])

    if name in KNOWN:
        assert shown(*KNOWN[name][0]) == pytest.approx(KNOWN[name][1], abs=5e-4)
    for _ in range(12):
        round, seat = random.randrange(game.rounds), random.randrange(game.players)
        played = [bool(game.goal or round or each < seat) for each in range(game.players)]
        scores = [random.randrange(10, highest) * each for each in played]
        total = random.choice([10, 25, random.randrange(10, 3 * highest)])
        told = ds.advise(game, round=round + 1, seat=seat + 1, scores=scores, total=total)
        found = shown(round, seat, scores, total)
        assert found == pytest.approx([told.stop_value, told.roll_value], abs=2e-6), (
            round,
            seat,
            scores,
            total,
        )
