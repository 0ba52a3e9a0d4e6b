from pathlib import Path

import h5py
import numpy as np
import pytest

import dicesearch as ds
from dicesearch.search.tournament import round_robin as tournament
from dicesearch.search.tournament.entrants import gather
from dicesearch.search.tournament.ranking import shortest_cycles
from dicesearch.search.tournament.standings import field_of
from tests.commands import answer, refusal, text
from tests.naive import assert_close
from tests.reading.turns import many_situations


def by_name(run):
    return {row["name"]: row for row in run["standings"]}


@pytest.mark.parametrize(
    "rules",
    [{}, {"ties": "lose"}, {"players": 3}, {"rounds": 2}, {"payoff": "margin"}, {"goal": 20}],
    ids=str,
)
def test_standings_agree_with_every_comparison(rules):
    game, names = ds.Game.named(**rules), ["STOP", "rolls:3", "15", "0.5*9+0.5*30", "25"]
    values = np.array([[ds.compare(a, b, game).value for b in names] for a in names])
    run = ds.tournament(names, game)
    assert [row["value"] for row in run["standings"]] == sorted(
        (r["value"] for r in run["standings"]), reverse=True
    )
    for i, name in enumerate(names):
        row = by_name(run)[name]
        assert_close(row["value"], np.delete(values[i], i).mean())
        assert row["wins"] == (values[i] > values[:, i] + 1e-9).sum()
        assert row["sane"] == (values[i, 0] >= values[0, i] - 1e-9)
        assert_close(row["exploitability"], ds.show(name, game).exploitability)


@pytest.mark.parametrize("ties", ["split", "lose"])
def test_a_large_field_gives_what_the_full_matrix_would(monkeypatch, ties):
    def held():
        return by_name(
            ds.tournament(
                ["EXP", "rolls:9", "EXP", "0.5*STOP+0.5*41"], ds.Game(ties=ties), random=1100
            )
        )

    small = held()
    monkeypatch.setattr(tournament, "SMALL_FIELD", 500)
    for name, row in held().items():
        assert row == pytest.approx(small[name], abs=1e-9)


def test_cycles_and_transitivity():
    found = answer("tournament EXP STOP XXV")
    assert (found["transitive"], sorted(found["cycles"][0])) == (False, ["EXP", "STOP", "XXV"])
    assert answer("tournament WARRIOR EXP STOP")["transitive"] is True
    ring = np.roll(np.eye(7, dtype=bool), 1, axis=1)
    ring[4, 1] = True
    assert shortest_cycles(ring) == [[1, 2, 3, 4]]


def test_duplicates_tie_and_do_not_sway_the_equilibrium():
    plain = by_name(ds.tournament(["EXP", "STOP", "XXV", "10"]))
    crowded = by_name(ds.tournament(["EXP", "STOP", "XXV", "10", "EXP", "1*EXP", "0"]))
    for name, row in plain.items():
        assert_close(crowded[name]["equilibrium_edge"], row["equilibrium_edge"], 1e-9)
    assert crowded["EXP"]["ties"] == 2
    assert_close(
        3 * crowded["EXP (2)"]["equilibrium_weight"], plain["EXP"]["equilibrium_weight"], 1e-9
    )
    assert [row["wins"] for row in ds.tournament(["EXP", "EXP"])["standings"]] == [0, 0]


def test_a_faulty_entry_is_disqualified_and_the_rest_play_on():
    Path("entries").mkdir()
    for name, body in {"bold": "t < 60", "shy": "t < 12", "broken": "1.5"}.items():
        Path(f"entries/{name}.py").write_text(f"def play(p, t): return {body}")
    found = answer("tournament entries WARRIOR")
    assert len(found["standings"]) == 3
    assert found["disqualified"][0]["name"] == "entries/broken.py"
    assert "(2, 2)" in found["disqualified"][0]["reason"]


def test_random_entrants_and_the_stored_matrix():
    run = ds.tournament(random=300, matrix=True)
    cutoffs = np.array([row["cutoffs"] for row in run["standings"]])
    assert (cutoffs.min(), cutoffs.max()) == (20, 250)
    with h5py.File(run.path) as file:
        assert file["detail/matrix"].chunks
        assert_close(file["detail/matrix"][()], ds.pairwise_values(cutoffs, cutoffs))
    assert "matrix" not in ds.tournament(random=300).detail


def test_a_strategy_that_watches_the_scores_can_enter():
    text("equilibrium --visible --dice d4 --out best.h5")
    assert (
        answer("tournament best.h5 5 STOP --visible --dice d4")["standings"][0]["name"] == "best.h5"
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("EXP", "two entrants"),
        ("--random 1e9", "--random must be"),
        ("--random 30000 --matrix", "with --matrix"),
        ("--random 3000 --rounds 2", "limit is 2,000"),
    ],
)
def test_fields_past_the_limits_are_refused(flags, cause):
    assert cause in refusal(f"tournament {flags}")


FARKLE = ds.Game.named("farkle-simple", goal=2000)


def test_farkle_takes_a_table_entries_and_random_vectors():
    Path("club.csv").write_text("name,1,2,3,4,5,6\nAl,300,300,400,1000,3000,9000\n")
    Path("entries").mkdir()
    for name, body in {"plain": "t < 500", "broken": "t < 300 or d"}.items():
        Path(f"entries/{name}.py").write_text(f"def play(d, t): return {body}")
    found = answer(
        "tournament entries 500 --file club.csv --random 2 --game farkle-simple --goal 2000"
    )
    rows = {row["name"]: row for row in found["standings"]}
    assert set(rows) == {"Al", "500", "entries/plain.py", "random-1", "random-2"}
    assert_close(rows["500"]["value"], rows["entries/plain.py"]["value"])
    assert "(situation, total) = (" in found["disqualified"][0]["reason"]


def test_a_field_counts_in_steps_and_its_standings_in_points():
    run = ds.tournament(["320", "1000"], FARKLE)
    assert run.settings["cutoffs"].tolist() == [[7] * 6, [20] * 6]
    assert by_name(run)["320"]["cutoffs"] == [350] * 6
    assert_close(by_name(run)["320"]["value"], ds.compare(350, 1000, FARKLE).value)


def test_random_vectors_surround_the_highest_mean():
    drawn, best = gather(FARKLE, [], None, 5000, 0).cutoffs, FARKLE.turn.highest_mean_cutoffs
    assert drawn.min(axis=0).tolist() == [-(-cutoff // 4) for cutoff in best]
    assert drawn.max(axis=0).tolist() == [2 * cutoff for cutoff in best]


def test_many_situations_share_one_cutoff():
    game = many_situations()
    run = ds.tournament(["5"], game, random=3)
    assert by_name(run)["5"]["cutoffs"] == [5]
    assert run.settings["cutoffs"].shape == (4, 1)
    assert_close(by_name(ds.tournament([5, 9], game))["5"]["value"], ds.compare(5, 9, game).value)
    assert "cutoffs" not in ds.tournament([range(1, 41), 5], game)["standings"][0]


def test_a_wide_field_is_refused_before_it_is_made(monkeypatch):
    game = many_situations()
    monkeypatch.setattr("dicesearch.limits.MEMORY_BYTES", 10**7)
    assert len(gather(game, [5], None, 50_000, 0).cutoffs) == 50_001
    with pytest.raises(ds.InputError, match="50,001 vectors of 40 cutoffs"):
        gather(game, [range(1, 41)], None, 50_000, 0)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"players": 4, "start": (0, 0, 100, 0)},
        {"finish": "last-turn", "ties": "lose", "entry": 200},
        {"finish": "even-turns", "ties": "replay", "start": (0, 100)},
        {"finish": "last-turn", "bust_loses": "all"},
    ],
    ids=str,
)
def test_a_large_field_in_a_race_agrees_with_its_pairs(rules):
    game = ds.Game.named("farkle-simple", dice="3d6", goal=500, **rules)
    run = ds.tournament(["0.5*100+0.5*300"], game, random=129, matrix=True)
    field, standings = field_of(run.settings), run.result["standings"]
    values = np.vstack(list(ds.load_run(run.path).detail["matrix"].bands()))
    players = [field[int(entrant)] for entrant in run.detail["order"]]
    assert run.kind == "tournament-race"
    for row, column in np.random.default_rng(0).integers(130, size=(12, 2)):
        expected = ds.compare(players[row], players[column], game).value
        assert abs(values[row, column] - expected) < 1e-13
        assert standings["sane"][row] == (
            ds.compare(players[row], "STOP", game).value
            >= ds.compare("STOP", players[row], game).value - 2e-12
        )
    beats = values - values.T > 2e-12
    assert (standings["wins"] == beats.sum(axis=1)).all()
    assert (standings["losses"] == beats.sum(axis=0)).all()
    assert np.allclose(standings["value"], (values.sum(axis=1) - values.diagonal()) / 129, 0, 1e-13)


def test_a_large_race_names_an_entrant_that_would_take_for_ever():
    with pytest.raises(ds.InputError, match=r"take the cutoffs 300,.* over 4,000 turns"):
        ds.tournament(["300"], ds.Game.named("pig", goal=300), random=60)
