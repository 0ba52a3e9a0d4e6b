"""File names that are not UTF-8, as old archives and Windows shares make them."""

import os
import subprocess
from pathlib import Path

import pytest

from dicesearch.report.blocks import Panel, shell_word
from dicesearch.report.pictures import picture
from tests.commands import answer, refusal, text

NAME, SHOWN = os.fsdecode(b"caf\xe9"), r"caf\xe9"


@pytest.mark.parametrize(
    "search",
    [
        f"target {NAME}.csv",
        f"hillclimb --from {NAME}.csv --iterations 1",
        f"tournament {NAME}.csv {NAME}.py",
        "scoring",
    ],
)
def test_every_command_on_a_run_takes_such_names(search):
    Path(f"{NAME}.csv").write_text("41\n")
    Path(f"{NAME}.py").write_text("play = lambda point, total: total < 20\n")
    run = f"{NAME}/{NAME}.h5"
    assert SHOWN in text(f"{search} --out {run}")
    assert SHOWN in text(f"report {run}")
    assert SHOWN in Path(run).with_suffix(".html").read_text(encoding="utf-8")
    assert Path(answer(f"export {run} -o {NAME}.json")["file"]).is_file()
    assert SHOWN in text(f"runs {NAME}")
    assert SHOWN in refusal(f"{search} --out {run}")


def test_a_picture_spells_out_such_a_name():
    panel = Panel(NAME, lambda axes: axes.set_xlabel(NAME))
    assert picture([panel], "svg", NAME).decode().count(SHOWN) == 3


@pytest.mark.parametrize("name", [f"{NAME}'s\\run.h5", "two words.h5", "tab\t.h5"])
def test_a_suggested_command_can_be_pasted(name):
    typed = subprocess.check_output(["bash", "-c", f"printf %s {shell_word(name)}"])
    assert typed == os.fsencode(name)
