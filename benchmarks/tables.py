"""The Markdown tables of docs/performance.md."""

from collections.abc import Iterable, Sequence

from benchmarks.harness import Pair, Timing
from dicesearch.limits import size_text

PAIRED = ("work", "dicesearch", "beside", "its time", "cores", "ratio")
ALONE = ("work", "dicesearch", "cores")
COMMANDS = ("command", "cold", "warm", "peak memory")
LONG_COMMANDS = ("long command", "cold", "peak memory")


def line(cells: Sequence[str]) -> str:
    """Returns one line of a table."""
    return "| " + " | ".join(cells) + " |"


def show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a table and a blank line, each row as it comes. With no rows, it prints nothing."""
    count = 0
    for count, row in enumerate(rows, 1):
        if count == 1:
            print(line(header), line(["---"] * len(header)), sep="\n")
        print(line(row), flush=True)
    if count:
        print()


def paired(pair: Pair, ours: Timing, theirs: Timing) -> list[str]:
    """Returns a row under `PAIRED`. A ratio above 1 means that our side is the faster."""
    ratio, cores = theirs.seconds / ours.seconds, "{} / {}".format(*pair.cores)
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
    return [pair.work, _cell(ours), pair.peer, _cell(theirs), cores, shown]


def alone(pair: Pair, ours: Timing) -> list[str]:
    """Returns a row under `ALONE`."""
    return [pair.work, _cell(ours), str(pair.cores[0])]


def _cell(timing: Timing) -> str:
    seconds = timing.seconds
    shown = f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
    memory = "<1 MB" if timing.peak_bytes < 2**20 else size_text(timing.peak_bytes)
    return f"{shown} ±{timing.spread:.0%}, {memory}"
