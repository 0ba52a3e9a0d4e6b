"""python -m benchmarks [NAME]... [--size toy|usual|tenfold] [--plot FILE.png]"""

from collections.abc import Iterator
from pathlib import Path

import click
from threadpoolctl import threadpool_info

from benchmarks import commands, plot, tables
from benchmarks.harness import Pair, measure
from benchmarks.pairs import BENCHMARKS
from dicesearch.kernels.threads import thread_count

NAMES = [*(benchmark.__name__ for benchmark in BENCHMARKS), "commands"]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--size", type=click.Choice(["usual", "toy", "tenfold"]), default="usual")
@click.option(
    "--plot", "png", type=click.Path(path_type=Path), help="Draw the ratios to this PNG file."
)
def main(names: tuple[str, ...], size: str, png: Path | None) -> None:
    """Print the Markdown tables of docs/performance.md, ready to paste."""
    blas = {lib.get("architecture") for lib in threadpool_info() if lib["user_api"] == "blas"}
    click.echo(f"{thread_count()} cores; BLAS kernels: {', '.join(map(str, blas))}", err=True)
    chosen = names or NAMES
    ratios: list[tuple[Pair, float]] = []
    unpaired: list[list[str]] = []

    def paired() -> Iterator[list[str]]:
        """Measures everything, and keeps the rows that have no peer for the second table."""
        for benchmark in BENCHMARKS:
            for pair in benchmark(size) if benchmark.__name__ in chosen else ():
                ours, *theirs = measure(pair, 1 if size == "toy" else 9, budget=10)
                if theirs:
                    ratios.append((pair, theirs[0].seconds / ours.seconds))
                    yield tables.paired(pair, ours, *theirs)
                else:
                    unpaired.append(tables.alone(pair, ours))

    tables.show(tables.PAIRED, paired())
    tables.show(tables.ALONE, unpaired)
    if png:
        plot.save(ratios, png)
    if "commands" in chosen:
        header = tables.LONG_COMMANDS if size == "tenfold" else tables.COMMANDS
        tables.show(header, commands.rows(size))


if __name__ == "__main__":
    main()
