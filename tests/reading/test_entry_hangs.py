"""An entry that hangs without releasing the GIL."""

from pathlib import Path

import pytest

import dicesearch as ds


def test_hang_that_holds_the_gil_is_located_in_a_path_that_is_not_ascii():
    path = Path("zo\u00eb.py")
    path.write_text(
        "import time, dicesearch.reading.entry_host.serving as serving\n"
        "serving.LOAD_SECONDS = 1; time.sleep(0.3)  # shortens the child's timeout\n"
        "def play(total):\n"
        "    return total < 9**9**9\n"
    )
    with pytest.raises(ds.InputError, match=r"line 4: .*hangs: no answer"):
        ds.strategy(path, "pig")
