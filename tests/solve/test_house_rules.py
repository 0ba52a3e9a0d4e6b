"""Rules between turns, against a plain solver and against values that were computed apart."""

import sys

import pytest

import dicesearch as ds
from tests.commands import answer, refusal, text
from tests.naive import assert_close
from tests.naive_house import Race, pig

RISKY, FAIR = {1: 3, 2: 1, 3: 1}, {1: 1, 2: 1, 3: 1}
PIG = {
    "take over": {"take_over": True},
    "take over, last turn": {"take_over": True, "finish": "last-turn", "ties": "replay"},
    "take over, even turns": {"take_over": True, "finish": "even-turns", "ties": "replay"},
    "take over, ties lose": {"take_over": True, "finish": "last-turn", "ties": "lose"},
    "take over, three": {"take_over": True, "players": 3},
    "a bust pays": {"bust_pays": 1},
    "a bust pays, last turn": {"bust_pays": 1, "finish": "last-turn"},
    "exact, a bust pays": {"overshoot": "bust", "bust_pays": 1},
    "exact, alone": {"overshoot": "bust", "bust_pays": 1, "players": 1},
    "own dice": {"seat_dice": "2=d{1:2,2,4}"},
    "own dice, last turn": {"seat_dice": "2=d{1:2,2,4}", "finish": "last-turn", "ties": "replay"},
    "own dice, take over": {"seat_dice": "2=d{1:2,2,4}", "take_over": True},
}


@pytest.fixture(autouse=True)
def deep_recursion():
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield
    sys.setrecursionlimit(usual)


def both(rules, *players, **more):
    game = ds.Game.named("pig", dice="d{1:3,2,3}", goal=5, **rules)
    dice = [RISKY, {1: 2, 2: 1, 4: 1}] if game.seat_dice else [RISKY]
    plain = {key: value for key, value in rules.items() if key not in ("players", "seat_dice")}
    return game, Race(
        **pig(*dice), goal=5, players=players or (None,) * game.players, **plain, **more
    )


@pytest.mark.parametrize("name", PIG)
def test_best_play_in_pig(name):
    game, twin = both(PIG[name])
    run = ds.equilibrium(game)
    assert run.status == "converged"
    # The twin follows no total past 22, which only a last turn has any use for.
    assert_close(run["values"], abs(twin.values()), 1e-10 if game.finish == "at-once" else 1e-4)


@pytest.mark.parametrize("name", ["take over", "exact, a bust pays", "own dice, take over"])
def test_given_players_and_the_best_reply(name):
    def bold(turn_total):
        return turn_total < 4

    def shy(turn_total):
        return turn_total < 3

    def take_over(turn_total):
        return turn_total == 3

    def in_each_seat(own, rival):
        own, rival = (each and (lambda _, total, play=each: play(total)) for each in (own, rival))
        takes = {"takes": lambda _, total: take_over(total)}
        tables = both(PIG[name], own, rival, **takes), both(PIG[name], rival, own, **takes)
        return [twin.values()[seat] for seat, (_, twin) in enumerate(tables)]

    game = both(PIG[name])[0]
    if game.take_over:
        bold.take_over = shy.take_over = take_over
    assert_close(ds.compare(bold, shy, game).values, in_each_seat(bold, shy), 1e-10)
    assert_close(ds.target(shy, game)["best_values"], in_each_seat(None, shy), 1e-10)
    played = ds.simulate("OPTIMAL", shy, game, games=4_000)
    assert abs(played.value - played.exact) < 4 * played.stderr


def two_ways(situation, roll):
    """Where the turn ends matters to the next, and a roll may leave a choice."""
    return {1: [], 2: [(1, "calm"), (2, "wild")], 3: [(2, "calm"), (3, "bank")]}[roll]


def weather(situation):
    return {"calm": FAIR, "wild": RISKY}[situation]


def test_taking_over_in_several_situations():
    def moves(situation, roll):
        return [move for move in two_ways(situation, roll) if move[1] != "bank"]

    game = ds.Game.from_functions("calm", weather, moves, goal=7, take_over=True)
    twin = Race("calm", lambda seat, at: [weather(at)], moves, 7, take_over=True)
    assert_close(ds.equilibrium(game)["values"], twin.values(), 1e-10)


LASTING = {
    "the situation lasts": {
        "memory": "calm",
        "begin": lambda memory: memory,
        "remember": lambda situation, ending: situation if ending == "bank" else "calm",
    },
    "the scores set the turn": {
        "begin": lambda my_score, their_score: "wild" if my_score > their_score else "calm"
    },
    "the seats differ": {
        "memory": 0,
        "begin": lambda seat, memory: "wild" if seat == memory else "calm",
        "remember": lambda memory, total: (memory + total) % 3,
    },
    "scores swap and fall": {
        "memory": False,
        "remember": lambda ending: ending == "bust",
        "settle": lambda my_score, their_score, memory, ending: (
            (their_score, my_score)
            if my_score == 2 * their_score
            else (max(0, my_score - memory * (ending == "bust")), their_score)
        ),
    },
    "the rival gains": {
        "settle": lambda my_score, their_score, ending: (my_score, their_score + (ending == "bust"))
    },
}


def by_name(function):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return lambda facts: function(*(facts[name] for name in names))


@pytest.mark.parametrize("name", LASTING)
def test_what_lasts_between_turns(name):
    names = LASTING[name]
    game = ds.Game.from_functions("calm", weather, two_ways, goal=6, **names)
    plain = {key: by_name(each) if callable(each) else each for key, each in names.items()}
    twin = Race("calm", lambda seat, at: [weather(at)], two_ways, 6, highest=16, **plain)
    run = ds.equilibrium(game)
    assert run.status == "converged"
    assert_close(run["values"], twin.values(), 1e-10)
    played, balance = ds.simulate(run, run, game, games=3_000), ds.balance(game)
    assert abs(played.values[0] - run["values"][0]) < 4 * played.stderrs[0]
    assert abs(played.turns - balance["turns"]) < 4 * played.turns_stderr


@pytest.mark.parametrize(
    ("flags", "value"),
    [
        ("farkle-penalty --goal 1000 --floor -500", 0.604835510575),
        ("farkle-simple --goal 2000 --take-over", 0.575477884995),
        ("farkle-simple --goal 2000 --overshoot bust", 0.573687823575),
        ("farkle-doubling --seat-dice '2=6d{1:4,2,3:4,4,5:4,6}'", 0.092035411447),
        ("farkle-doubling --seat-dice '1=6d{1:4,2,3:4,4,5:4,6}'", 0.951085135493),
        ("red-light --goal 10 --start 0,0 --set green=6 --set red=2", 0.527669512236),
        ("red-light", 0.500011017326),
        ("hog-brawl --goal 30", 0.590833129343),
        ("hog-brawl", 0.569240345216),
    ],
)
def test_reference_values(flags, value):
    found = answer(f"equilibrium --game {flags}")
    assert found["status"] == "converged"
    assert_close(found["values"][0], value, 2e-12)


def test_the_best_reply_to_six_dice_in_hog_brawl():
    found = ds.target(lambda score: 6, "hog-brawl")["best_values"]
    assert_close(found, [0.804426434783, 0.726243684503], 2e-12)


def test_the_lowest_mean_in_threes():
    assert_close(answer("show EXP --game threes")["mean"], 504205555 / 80621568, 1e-12)


def test_the_lowest_score_wins():
    moves = lambda situation, roll: [(roll, "bank")]  # noqa: E731
    rules = {"wins": "low", "visible": True, "ties": "lose"}
    throws = [{1: 1, 4: 1}, {2: 1}]  # a gamble, or a sure 2
    game = ds.Game.from_functions("any", lambda situation: throws, moves, **rules)
    # After a 1, seat 2 cannot win, and takes the first throw; after a 4, it takes the sure 2.
    # After a sure 2, it gambles. So seat 1 wins 1/4 by gambling, and 1/2 by the sure 2.
    assert_close(ds.equilibrium(game)["values"], [0.5, 0.5], 1e-12)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game farkle-simple --goal 2000 --overshoot bust --least 300", "for ever"),
        ("--game pig --goal 20 --overshoot bust", "for ever"),
        ("--take-over", "race"),
        ("--game pig --wins low", "rounds"),
        ("--game red-light --rounds 2 --hidden", "race"),
        ("--game red-light --set blue=2", "green, red"),
        ("--game pig --set red=2", "parameter"),
        ("--game pig --seat-dice 3=d8", "seat"),
        ("--game hog-brawl --finish last-turn", "at-once"),
        ("--game pig --take-over --players 3 --finish last-turn", "only for two"),
    ],
)
def test_what_has_no_meaning_or_no_solver(flags, cause):
    assert cause in refusal(f"equilibrium {flags}")


@pytest.mark.parametrize(
    "flags",
    [
        "farkle-simple --dice 3d6 --goal 400 --take-over --penalty 2:100",
        "red-light --goal 6 --set green=4 --set red=2",
        "hog-brawl --goal 15",
        "pig --goal 9 --seat-dice 2=d4 --bust-pays 1",
    ],
)
def test_every_verb(flags):
    game = f"--game {flags}"
    best = answer(f"equilibrium {game} --out best.h5")["values"]
    text("export best.h5 -o best.json")
    assert_close(answer("compare best.json best.h5")["values"], best, 1e-10)
    assert_close(answer(f"advise {game} --total 0 --seat 1")["roll_value"], best[0], 1e-10)
    against = answer(f"compare OPTIMAL EXP {game}")["value"]
    assert answer(f"target EXP {game} --out reply.h5")["best_value"] >= against - 1e-12
    assert answer(f"tournament OPTIMAL STOP {game} --out field.h5")["winner"] == "OPTIMAL"
    assert_close(answer(f"balance {game} --out balance.h5")["values"], best, 1e-10)
    assert "wins" in text(f"play {game} --people 0 --seed 1")
    for run in ("best", "reply", "field", "balance"):
        assert "<img" in ds.write_report(f"{run}.h5").read_text("utf-8")


def test_advice_is_told_what_lasts():
    flags = "advise --game farkle-simple --goal 2000 --take-over --scores 0,900 --total 0"
    good, poor = (answer(f"{flags} --offer {offer}") for offer in ("5:900", "1:50"))
    assert (good["action"], poor["action"]) == ("take over", "roll")
    gone_on = answer(f"{flags.removesuffix('0')}900 --situation 5")
    assert_close(good["take_over_value"], gone_on["roll_value"], 1e-12)
    bag = "advise --game red-light --goal 10 --set green=6 --set red=2 --total 0 --memory"
    assert answer(f"{bag} 6,1")["roll_value"] > answer(f"{bag} green=0,red=2")["roll_value"]
    assert "memory" in refusal(f"{bag} 9,9")


def test_a_report_says_where_best_play_stops_in_red_light():
    flags = "--game red-light --goal 20 --set green=12"
    said = text(f"equilibrium {flags} --out run.h5")
    stop = next(n for n in range(1, 9) if answer(f"advise {flags} --total {n}")["action"] == "stop")
    assert stop > 1
    assert f"Roll until the turn's total is {stop} or more" in said
