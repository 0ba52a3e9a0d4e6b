"""What a notebook needs: keywords, mappings, displays and progress; and the example, executed."""

import copy
import inspect
import json
import pickle
from collections.abc import Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient

import dicesearch as ds
from dicesearch.runner import progress
from tests.commands import answer

EXAMPLE = Path(__file__).parents[2] / "examples" / "pig-and-a-new-game.ipynb"
PIG = ds.Game.named("pig", goal=20)


def test_every_function_with_a_game_takes_its_flags():
    functions = [each for name in ds.__all__ if inspect.isfunction(each := getattr(ds, name))]
    signatures = {each.__name__: inspect.signature(each).parameters for each in functions}
    with_game = {name for name, parameters in signatures.items() if "game" in parameters}
    assert {"equilibrium", "show", "advise", "strategy", "policy_arrays"} <= with_game
    assert {name for name in with_game if "goal" not in signatures[name]} == set()


def test_keywords_mean_what_flags_do():
    assert ds.equilibrium(game="pig", goal=20).game == PIG
    assert ds.show("EXP", dice="d6", bust=["face:1"], goal=20, ties=None).game == PIG
    assert ds.show("EXP", "notone", rounds=2, hidden=True).game == ds.Game(rounds=2)
    started = ds.advise("pig", goal=20, start=[0, 4]).roll_value
    assert started == answer("advise --game pig --goal 20 --start 0,4 --total 0")["roll_value"]
    assert ds.hillclimb(game="pig", goal=20, start="STOP", iterations=1).game == PIG
    assert ds.show(ds.equilibrium(PIG), goal=None).game == PIG
    with pytest.raises(TypeError, match="gaol"):
        ds.equilibrium("pig", gaol=20)
    with pytest.raises(ds.InputError, match="--goal must be"):
        ds.equilibrium("pig", goal=-1)
    with pytest.raises(ds.InputError, match="only one"):
        ds.show("EXP", visible=True, hidden=True)


def test_a_run_is_a_mapping():
    run = ds.equilibrium(PIG)
    assert isinstance(run, Mapping)
    assert ("values" in run, "nothing" in run, 0 in run) == (True, False, False)
    assert run.get("nothing", 1) == 1
    assert {**run} == run.to_json()
    assert len(run) == len(list(run.items()))
    assert run == copy.copy(run) != replace(run, seconds=-1)
    assert run != dict(run)
    assert replace(run, result={})
    assert ds.compare(run, run).value == pytest.approx(0.5)


RESULTS = {
    "race": (lambda: ds.equilibrium(PIG), "seat 1 wins", "values", 1),
    "climb": (lambda: ds.hillclimb("EXP", iterations=2), "cutoff", "cutoffs", 2),
    "field": (lambda: ds.tournament(["EXP", "STOP"]), "STOP", "standings", 1),
    "profile": (lambda: ds.show("EXP"), "29.8974", "distribution", 2),
    "best": (lambda: ds.show("OPTIMAL", PIG), "OPTIMAL", "summary", 1),
    "comparison": (lambda: ds.compare("EXP", "STOP"), "0.417103", "values", 0),
    "simulation": (lambda: ds.simulate("EXP", "5", PIG, games=99), "estimate", "lengths", 1),
    "advice": (lambda: ds.advise("hog", goal=9), "Throw", "throws", 0),
    "dice": (lambda: ds.dicetest(counts=[9, 8, 9, 10, 12, 9]), "too small to tell", "faces", 0),
    "policy": (lambda: ds.policy_arrays(PIG), "their_score", "policy", 2),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_displays_itself(name):
    make, words, table, least = RESULTS[name]
    result = make()
    page, figures = result._repr_html_(), result.figures()
    assert words.lower() in page.lower()
    assert page.count("<img") == len(figures) >= least
    assert all(isinstance(figure, Figure) and figure.axes for figure in figures)
    frames = {name: pd.DataFrame(rows) for name, rows in result.tables().items()}
    assert not frames[table].select_dtypes("number").empty


def test_tables_hold_the_numbers_of_the_json():
    profile = ds.show("EXP")
    scores = pd.DataFrame(profile.tables()["distribution"])
    assert scores.score @ scores.chance == pytest.approx(profile.mean)
    assert profile.tables()["cutoffs"][0] == {"situation": 2, "cutoff": 250}
    assert "strategy" not in answer("show EXP")


def test_a_name_stays_text():
    page = ds.compare(replace(ds.strategy(20), name="<script>\x1b"), "STOP")._repr_html_()
    assert "&lt;script&gt;\\x1b" in page
    assert "<script" not in page


def test_a_game_from_functions_keeps_none_of_them():
    def moves(situation, roll):
        return [(roll[0], situation)] * (roll[0] > 1)

    game = ds.Game.from_functions("any", "d6", moves, goal=20, name="Piglet")
    assert game == ds.Game.from_functions("any", lambda _: "d6", moves, rules={"goal": 20})
    assert pickle.loads(pickle.dumps(game)) == game
    run = ds.equilibrium(game)
    assert run["values"] == pytest.approx(ds.equilibrium(PIG)["values"])
    assert "Piglet" in run._repr_html_()
    with pytest.raises(ds.InputError, match="Did you mean goal"):
        ds.Game.from_functions("any", "d6", moves, gaol=20)


def test_only_long_calls_show_a_bar_and_only_one(monkeypatch):
    events = []

    @contextmanager
    def bar():
        events.append("open")
        yield lambda unit, done, total, gauges: events.append(unit)
        events.append("close")

    token = progress.BAR.set(bar)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 1e9)
    ds.equilibrium(PIG)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    ds.equilibrium(PIG, progress=lambda *told: None)
    assert events == []
    for long_call in (lambda: ds.target("EXP", PIG), lambda: ds.strategy("OPTIMAL", PIG)):
        events.clear()
        long_call()
        assert (events[0], len(set(events[1:-1])), events[-1]) == ("open", 1, "close")
    progress.BAR.reset(token)


class Client(NotebookClient):
    """Notes each update of a display, since only the last stays in the notebook."""

    def process_message(self, message, *others):
        if message["msg_type"] == "update_display_data":
            self.updates.append(message["content"]["data"]["text/html"])
        return super().process_message(message, *others)


def test_the_example_runs(monkeypatch, tmp_path):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(EXAMPLE, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    impatient = "from dicesearch.runner import progress; progress._QUIET_SECONDS = 0"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(impatient))
    client = Client(notebook, timeout=600)
    client.updates = []
    client.execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
    shown = json.dumps(outputs)
    assert all(words in shown for words in ("0.530592725", "The balance of Greedy", "dataframe"))
    assert any("<progress" in update and "variants" in update for update in client.updates)
    assert "<progress" not in shown
