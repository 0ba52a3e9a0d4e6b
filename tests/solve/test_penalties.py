"""A penalty for busts in a row, which every command follows from the rules between turns."""

import pytest

import dicesearch as ds
from tests import naive_penalty
from tests.commands import answer, refusal, text
from tests.naive import assert_close

CASES = [(2, 6, 2, 3, -2, 0), (2, 6, 1, 2, 0, 4), (3, 4, 2, 1, -1, 0), (1, 9, 3, 4, -5, 5)]


def both(players, goal, busts, points, floor, entry):
    rules = {"goal": goal, "penalty": f"{busts}:{points}", "floor": floor, "entry": entry}
    game = ds.Game.named("pig", dice="d3", players=players, **rules)
    start = 0, (0,) * players, (0,) * players
    return game, start, lambda *who: naive_penalty.values(3, goal, busts, points, floor, who, entry)


@pytest.mark.parametrize(("goal", "value"), [(40, 0.541240311805), (100, 0.526192265145)])
def test_pig_in_which_a_third_bust_costs_ten(goal, value):
    found = answer(f"equilibrium --game pig --goal {goal} --penalty 3:10")
    assert found["status"] == "converged"
    assert_close(found["values"][0], value, 1e-12)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_best_play_and_advice(case):
    game, start, twin = both(*case)
    run, values = ds.equilibrium(game), twin(*[None] * game.players)
    assert run.status == "converged"
    assert_close(run["values"], abs(values[start]), 1e-10)
    for seat, scores, busts in list(values)[3 :: len(values) // 7]:
        told = ds.advise(game, seat=seat + 1, scores=scores, busts=busts)
        this_turn = game.players == 1  # Advice counts the turns after it.
        assert_close(told.roll_value - this_turn, values[seat, scores, busts][seat], 1e-10)


@pytest.mark.parametrize("case", CASES[:2], ids=str)
def test_given_players_and_the_best_reply(case):
    game, start, twin = both(*case)

    def in_each_seat(own, rival):
        return [twin(own, rival)[start][0], twin(rival, own)[start][1]]

    def entry(my_score, their_score, turn_total):
        assert min(my_score, their_score) >= game.floor
        return turn_total < 5

    wanted = in_each_seat(5, 2)
    assert_close(ds.compare("5", "2", game).values, wanted, 1e-10)
    assert_close(ds.compare(entry, "2", game).values, wanted, 1e-10)
    assert_close(ds.target("2", game)["best_values"], in_each_seat(None, 2), 1e-10)


@pytest.mark.parametrize("rules", [{}, {"players": 3, "finish": "last-turn", "ties": "replay"}])
def test_real_games_agree(rules):
    game = ds.Game.named("pig", dice="d3", goal=5, penalty="2:3", floor=-2, **rules)

    def climbs_back(my_score, turn_total):
        return turn_total < (6 if my_score < 0 else 3)

    for player in ("OPTIMAL", climbs_back):
        found = ds.simulate(player, "4", game, games=8_000)
        assert abs(found.value - found.exact) < 4 * found.stderr
    played, balance = ds.simulate("OPTIMAL", "OPTIMAL", game, games=8_000), ds.balance(game)
    assert abs(played.turns - balance["turns"]) < 4 * played.turns_stderr
    assert balance["check"] < 1e-11


def test_the_rule_is_said_and_played():
    flags = "--game pig --goal 30 --penalty 2:10 --floor -20"
    assert "The penalty is 10" in text(f"play {flags} --people 0 --against 30 --seed 2")
    assert answer(f"equilibrium {flags} --out run.h5")["status"] == "converged"
    page = ds.write_report("run.h5").read_text("utf-8")
    assert "2 busts in a row cost 10 points" in page
    assert "when no bust counts toward a penalty" in page
    assert answer("advise --against run.h5 --scores -20,5 --busts 1,0 --total 9")["error"] < 1e-9


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game pig --penalty 3", "as in 3:500"),
        ("--game pig --penalty 0:10", "from 1 to 10"),
        ("--game pig --floor -10", "needs one"),
        ("--game pig --penalty 3:10 --floor 5", "--floor"),
        ("--game farkle --penalty 3:120", "multiple of 50"),
        ("--penalty 3:10", "for a race"),
    ],
)
def test_what_cannot_be_meant_is_refused(flags, cause):
    assert cause in refusal(f"equilibrium {flags}")
