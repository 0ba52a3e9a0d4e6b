"""Games of several rounds of NOTONE."""

from collections.abc import Iterator
from functools import partial

import dicesearch as ds
from benchmarks.harness import Pair
from benchmarks.pairs.common import alone_at_tenfold, close, pick, solved, threads
from benchmarks.peers.best_reply import best_reply
from dicesearch.kernels.arrays import Floats
from dicesearch.solve import hidden


def long_game(size: str) -> Iterator[Pair]:
    """Finds a best response to EXP, and equilibria with hidden and with visible scores."""
    game = ds.Game(rounds=pick(size, 2, 10, 100))
    ours = partial(hidden.best_reply, game, ds.show("EXP", game).distribution)
    worth = ours().worth

    def agree(reply: hidden.Reply, theirs: tuple[float, Floats]) -> None:
        close([reply.value] * 2, [theirs[0], theirs[1] @ worth])

    work = f"best response, {game.rounds} hidden rounds"
    theirs = partial(best_reply, worth, game.rounds)
    yield alone_at_tenfold(size, Pair(work, ours, "plain compiled sweeps", theirs, agree))
    if size == "tenfold":
        return
    yield threads(work, lambda: ours().distribution)
    tol = pick(size, 1e-3, 1e-8, None)
    work = f"{game.rounds} hidden rounds to {tol:g}, certified"
    yield Pair(work, partial(solved, game, tol=tol), cores=(2, 2))
    seen = ds.Game(dice=pick(size, "d3", "2d6", None), rounds=2, players=3, visible=True)
    yield threads("2 visible rounds for three, certified", lambda: solved(seen)["values"])
