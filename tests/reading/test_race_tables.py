"""The policy of a race of two: its arrays against brute force, and its table read back."""

import csv
import logging
from pathlib import Path

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.equilibria.solved import solved_run
from dicesearch.report import policy_arrays as arrays
from dicesearch.report.policy_arrays import policy_arrays
from dicesearch.rules.between_turns import Phase, Position
from tests import naive_general as naive
from tests.commands import answer, refusal, text
from tests.naive import assert_close
from tests.reading.turns import moods

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-2" / "race-tables"
HEADER = ["my_score", "their_score", "situation", "stop_from", "win_chance"]
PIG = ds.Game.named("pig", goal=12)
FARKLE = ds.Game.named("farkle-simple", goal=600)
HOG = ds.Game.named("hog", goal=12)


def exported(game):
    with ds.export(solved_run(game), "race.csv", force=True).open(newline="") as file:
        return list(csv.DictReader(file))


def saved(rows, without=(), **form):
    with open("edited.csv", "w", newline="") as file:
        names = [name for name in rows[0] if name not in without]
        writer = csv.DictWriter(file, names, extrasaction="ignore", **form)
        writer.writeheader()
        writer.writerows(rows)
    return "edited.csv"


def against_exp(spec, game):
    return ds.compare(spec, "EXP", game).values


@pytest.mark.parametrize(
    ("turn", "rules"),
    [
        (naive.PIG, {"goal": 19}),
        (naive.PIG_UP_TO_7, {"goal": 9, "entry": 5}),
        (naive.WIPING_PIG, {"goal": 9}),
        (naive.CHOOSY, {"goal": 6, "least": 2}),
        (naive.HOG, {"goal": 6}),
        (naive.PIG, {"goal": 6, "finish": "even-turns", "ties": "first"}),
    ],
)
def test_the_arrays_are_those_of_brute_force(turn, rules):
    game, plain = turn.game(**rules), naive.Rules(turn, **rules)
    before = naive.race_tables(plain)
    for seat in range(1 + (plain.finish == "even-turns")):
        policy = policy_arrays(game, seat=seat + 1)
        assert_close(policy.win_chance, plain.aim(before[seat]), 1e-9)
        worth = plain.aim(naive._race_worth(plain, seat, before))
        assert_close(policy.end_chance, worth[: plain.goal], 1e-9)
        names = game.general_turn.throws(game.general_turn.opening)
        labels = {str(label): j for j, label in enumerate(policy.axes["situation"])}
        for own, other in np.ndindex(policy.win_chance.shape):
            ends, least = worth[own:, other], plain.least_on(own)
            best = naive.best_turn(turn, ends, ends[0], worth[0, other], least)
            throws = [value[0] for value in best.throws(turn.start, 0)]
            thrown = names.index(policy.first_throw[own, other])
            assert throws[thrown] > max(throws) - 1e-9
            for situation in turn.table if turn is not naive.HOG else ():
                rolls = policy.roll[own, other, :, labels.get(str(situation), 0)]
                for total in range(1, min(best.top, 12)):
                    edge = naive.best_of(best.throws(situation, total))[0] - best.ending(total)[0]
                    if total < least or abs(edge) > 1e-9:
                        assert rolls[min(total, len(rolls) - 1)] == (total < least or edge > 0)


def test_pig_has_its_published_policy_and_advice_agrees():
    policy = policy_arrays("pig")
    for name, dims in policy.dims.items():
        assert getattr(policy, name).shape == tuple(len(policy.axes[axis]) for axis in dims)
    assert (policy.stop_from[0, 0, 0], round(policy.win_chance[0, 0], 4)) == (21, 0.5306)
    again = np.argwhere(policy.roll[:, :, 1:, 0] > policy.roll[:, :, :-1, 0])
    assert len(again) > 1000  # One threshold cannot say it all.
    for mine, theirs, total in again[::200].tolist():
        said = [ds.advise("pig", scores=[mine, theirs], total=total + n).action for n in (0, 1)]
        assert said == ["stop", "roll"]


def test_arrays_come_from_a_run_too_and_only_for_races_of_two():
    ds.equilibrium(PIG, out="run.h5")
    assert_close(policy_arrays("run.h5").win_chance, policy_arrays("pig", goal=12).win_chance)
    for game in ("notone", ds.Game.named(PIG, players=3)):
        with pytest.raises(ds.InputError, match="race of two"):
            policy_arrays(game)
    with pytest.raises(ds.InputError, match="whatever the scores"):
        policy_arrays(ds.hillclimb("EXP", PIG, iterations=1))
    with pytest.raises(ds.InputError, match="decisions; the limit is"):
        policy_arrays(goal=1000)


@pytest.mark.parametrize(
    ("game", "more"),
    [
        (ds.Game.named("pig", goal=50), ["roll_again"]),
        (ds.Game.named(PIG, finish="even-turns", ties="replay"), ["seat"]),
        (ds.Game.named(PIG, goal=20, finish="last-turn"), ["roll_again"]),
        (ds.Game.named("two-dice-pig", goal=12, entry=15), []),
        (ds.Game(goal=15), []),
        (HOG, ["first_throw", "end_chance"]),
        (FARKLE, ["end_chance"]),
        (moods(goal=40, finish="last-turn", ties="lose"), ["end_chance"]),
    ],
)
def test_an_export_reads_back_to_the_same_play(game, more):
    header = list(exported(game)[0])
    assert header[:5] == HEADER
    assert {*more} <= {*header[5:]} <= {*more, "roll_again"}
    assert_close(against_exp("race.csv", game), against_exp("OPTIMAL", game))
    assert ds.show("race.csv", game).exploitability < 1e-9


def test_a_best_response_reads_back():
    run = ds.target("5", PIG)
    ds.export(run, "reply.csv")
    assert_close(ds.compare("reply.csv", "5", PIG).value, run["value"])


@pytest.mark.parametrize(
    ("name", "game"), [("pig", PIG), ("farkle", ds.Game.named(FARKLE, goal=300))]
)
def test_stored_tables_still_play_best(name, game):
    assert_close(against_exp(FIXTURES / f"{name}.csv", game), against_exp("OPTIMAL", game))


@pytest.mark.parametrize(
    ("game", "without"), [(PIG, []), (PIG, ["situation", "win_chance"]), (FARKLE, ["end_chance"])]
)
def test_edited_thresholds_play_as_edited(game, without):
    cutoff = 5 * game.unit + 1  # It is rounded up, as any cutoff is.
    rows = [{**row, "stop_from": cutoff, "roll_again": ""} for row in exported(game)]
    assert_close(against_exp(saved(rows, without), game), against_exp(cutoff, game))


def test_one_edit_changes_one_position():
    game = ds.Game(goal=15)
    rows, policy = exported(game), policy_arrays(game)
    for row in rows:
        edited = (row["my_score"], row["their_score"], row["situation"]) == ("1", "2", "3")
        row.update({"stop_from": 5, "roll_again": "7..8 11"} if edited else {"roll_again": ""})
    player = ds.strategy(saved(rows), game)
    for mine, theirs in np.ndindex(4, 4):
        play = player.play_at(game, Position(Phase(1), (theirs, mine)))
        rolls = [total for total in range(3, 15) if play.rolls(1, total)]
        best = [total for total in np.flatnonzero(policy.roll[mine, theirs, :, 1]) if total >= 3]
        assert rolls == ([3, 4, 7, 8, 11] if (mine, theirs) == (1, 2) else best)


@pytest.mark.parametrize("game", [PIG, FARKLE, HOG])
def test_a_spreadsheet_may_save_it_in_its_own_way(game):
    rows = [
        {
            name.replace("_", " ").title(): f"{float(cell):.9f}".replace(".", ",")
            if "chance" in name
            else cell.upper()
            for name, cell in reversed(row.items())
        }
        | {"Notes": "fine"}
        for row in reversed(exported(game))
    ]
    table = Path(saved(rows, delimiter=";")).read_bytes()
    Path("edited.csv").write_bytes(b"\xef\xbb\xbfMy policy\r\n;;\r\n" + table + b";;\r\n")
    assert_close(against_exp("edited.csv", game), against_exp("OPTIMAL", game), 1e-7)


@pytest.mark.parametrize(
    ("game", "change", "cause"),
    [
        (PIG, {"stop_from": ""}, "line 2: expected a number in column 4"),
        (PIG, {"stop_from": -1}, "line 2: a total must be from 0"),
        (PIG, {"their_score": 1}, "line 3: line 2 is for the same scores"),
        (PIG, {"my_score": 12}, "another game or --goal"),
        (PIG, {"win_chance": ""}, "line 2: win_chance is blank"),
        (PIG, {"win_chance": 53}, "from 0 to 1"),
        (PIG, {"roll_again": "3-May"}, "line 2: roll_again lists totals"),
        (PIG, {"stop_from": 4, "roll_again": "3..6"}, "Change one"),
        (PIG, {"rol_again": "3..6"}, "'rol_again' is none of the columns"),
        (PIG, {"seat": 1}, "only for a race with --finish even-turns"),
        (FARKLE, {"stop_from": 50}, "line 2: the choice on a total of 50 .* delete the column"),
        (FARKLE, {"end_chance": 0.5}, "line 3: another row gives these scores a different"),
        (FARKLE, {"situation": 7}, "7 is not a situation"),
        (HOG, {"first_throw": "1d6"}, "line 2: first_throw does not follow"),
    ],
)
def test_what_cannot_be_played_as_written_is_refused(game, change, cause):
    first, *others = exported(game)
    with pytest.raises(ds.InputError, match=cause):
        ds.strategy(saved([{**first, **change}, *others]), game)


def test_a_table_needs_every_row_and_its_own_game():
    rows = exported(PIG)
    assert "no row for my_score 11, their_score 11" in refusal(
        f"show {saved(rows[:-1])} {PIG.flags()}"
    )
    assert "no row for my_score 0, their_score 12" in refusal("show race.csv --game pig")
    assert "--game pig" in refusal("show race.csv")
    assert "without --file" in refusal(f"tournament --file race.csv {PIG.flags()}")
    assert "needs a column their_score" in refusal(
        f"show {saved(rows, ['their_score'])} {PIG.flags()}"
    )


def test_an_edit_is_announced_and_goes_wherever_a_strategy_does(caplog, monkeypatch):
    first, *others = exported(PIG)
    flags, table = PIG.flags(), saved([{**first, "stop_from": 2}, *others])
    monkeypatch.setattr(logging.getLogger("dicesearch"), "propagate", True)
    with caplog.at_level(logging.INFO, "dicesearch"):
        ds.strategy(table, PIG)
    assert "plays by its thresholds" in caplog.text
    assert answer(f"tournament {table} race.csv {flags}")["standings"][-1]["name"] == table
    played = answer(f"simulate {table} race.csv {flags} --games 20000")
    assert played["exact"] < 0.5
    assert abs(played["value"] - played["exact"]) < 4 * played["stderr"]
    assert answer(f"target {table} {flags}")["value"] > 0.5
    assert "Roll." in text(f"advise --total 2 --against {table} {flags}")


def test_a_table_that_is_too_long_is_refused_and_nothing_is_written(monkeypatch):
    monkeypatch.setattr(arrays, "MOST_ROWS", 100)
    with pytest.raises(ds.InputError, match="144 rows; the limit"):
        exported(PIG)
    assert not Path("race.csv").exists()
