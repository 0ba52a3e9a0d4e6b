import gc
from pathlib import Path

import pytest
from click.testing import CliRunner
from numpy.testing import assert_equal

from benchmarks import tables
from benchmarks.__main__ import NAMES, main
from benchmarks.harness import Pair, measure
from dicesearch.kernels.threads import thread_count

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


@pytest.fixture(autouse=True)
def freeze_heap():
    """`measure` calls `gc.collect` before every call, which would scan all that earlier tests have
    imported and compiled, over a hundred times."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


def test_every_benchmark_runs_at_toy_size_and_its_answers_agree():
    finished = CliRunner().invoke(
        main, ["--size", "toy", "--plot", "plot.png"], catch_exceptions=False
    )
    printed = [table.splitlines() for table in finished.stdout.strip().split("\n\n")]
    headers = [tables.PAIRED, tables.ALONE, tables.COMMANDS]
    assert [table[0] for table in printed] == list(map(tables.line, headers))
    assert all(len({row.count("|") for row in table}) == 1 for table in printed)
    assert sum(map(len, printed)) > 2 * len(NAMES)
    assert Path("plot.png").stat().st_size


def test_the_page_has_the_tables_that_are_printed():
    for header in (tables.PAIRED, tables.ALONE, tables.COMMANDS, tables.LONG_COMMANDS):
        assert tables.line(header) in PAGE.read_text().splitlines()


def test_a_pair_that_disagrees_is_not_timed():
    with pytest.raises(AssertionError):
        measure(Pair("work", lambda: 1, "peer", lambda: 2, assert_equal), 1, 1)


def test_each_side_is_held_to_its_cores():
    def agree(*counts):
        assert counts == (3, 1)

    assert len(measure(Pair("work", thread_count, "peer", thread_count, agree, (3, 1)), 1, 1)) == 2
