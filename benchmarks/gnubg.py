"""Beside GNU Backgammon: its bear-off table, and games against its 0-ply player.

python -m benchmarks.gnubg GAMES [PLAYER]
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from math import comb
from pathlib import Path

import numpy as np

from dicesearch.games.backgammon import Game, Position
from dicesearch.games.backgammon.bearing_off import index, table
from dicesearch.kernels.arrays import Floats

MEAN_ROLLS_TOLERANCE = 1e-3
"""makebearoff rounds every chance to 16 bits, and builds on the rounded figures."""
_HEADER_BYTES, _COLUMNS = 40, 32


def program(name: str) -> str | None:
    """Debian keeps games outside the usual path."""
    return shutil.which(name) or shutil.which(name, path="/usr/games")


def _required(name: str) -> str:
    if found := program(name):
        return found
    raise FileNotFoundError(f"{name} is not installed; on Debian it is in the package gnubg.")


def makebearoff() -> Floats:
    """Build the table and return its mean rolls, in its own order.

    Gammon chances and compression are off: ours has neither, and it is quicker without them.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "one-sided.bd")
        command = [_required("makebearoff"), "-o", "6", "--no-gammon", "--no-compress", "-f", path]
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
        chances = np.fromfile(path, "<u2", offset=_HEADER_BYTES).reshape(-1, _COLUMNS) / 65535
    return chances @ np.arange(_COLUMNS)


def our_bearoff() -> Floats:
    """Build our table afresh and return its mean rolls, in our order."""
    return table.__wrapped__()[0]


def gnubg_rows() -> list[int]:
    """For each of our rows, makebearoff's: `makebearoff()[gnubg_rows()]` is `our_bearoff()`."""
    rows = [0] * comb(21, 6)
    for front in product(range(16), repeat=3):
        for back in product(range(16 - sum(front)), repeat=3):
            if sum(counts := front + back) <= 15:
                rows[index(counts)] = _gnubg_row(counts)
    return rows


def _gnubg_row(counts: tuple[int, ...]) -> int:
    """The rank of the six dividers among the checkers, counted from the 6-point."""
    return sum(comb(sum(counts[5 - k :]) + k, k + 1) for k in range(6))


def play_gnubg(games: int, player: str = "balanced", seed: int = 0) -> dict[str, float]:
    """Our win rate and points a game, each with its standard error. Every game has its own dice."""
    with _external() as ask:
        points = np.array([_play(ask, player, seed * 10**9 + game) for game in range(games)])
    root = np.sqrt(max(games - 1, 1))
    return {
        "games": games,
        "win_rate": float((points > 0).mean()),
        "stderr": float((points > 0).std() / root),
        "points": float(points.mean()),
        "points_stderr": float(points.std() / root),
    }


def _play(ask: Callable[[str], str], player: str, seed: int) -> int:
    game = Game.new(player, None, seed=seed)
    while True:
        if game.dice:
            game = game.move(None if game.side == "X" else ask(_board(game.position, game.roll)))
        if game.points:
            return game.points if game.side == "X" else -game.points
        game = game.next_turn()  # refuses to go on if gnubg left a die that we think it can play


def _board(position: Position, roll: tuple[int, int]) -> str:
    """The board as the FIBS server sends it, for a money game."""
    mine, theirs = position.mine, position.theirs
    places = [-theirs[25], *(mine[p] - theirs[25 - p] for p in range(1, 25)), mine[25]]
    turn = [1, *roll, 0, 0]
    cube = [1, 1, 1, 0]  # centred; with the dice thrown already, gnubg only moves
    sides = [1, -1, 0, 25, mine[0], theirs[0], mine[25], theirs[25], 0, 0, 0, 0]
    return ":".join(map(str, ["board", "gnubg", "us", 0, 0, 0, *places, *turn, *cube, *sides]))


@contextmanager
def _external() -> Iterator[Callable[[str], str]]:
    """Start gnubg on a free loopback port, and give a function that asks it for a play."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    script = (
        "set evaluation sameasanalysis off\n"
        "set evaluation chequerplay evaluation plies 0\n"
        "set evaluation chequerplay evaluation cubeful off\n"
        "set jacoby off\n"
        f"external {address[0]}:{address[1]}\n"
    )
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [_required("gnubg"), "--tty", "--quiet", "--no-rc"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": home},
            text=True,
        ) as gnubg,
    ):
        try:
            print(script, file=gnubg.stdin, flush=True)
            with _connection(address, gnubg) as link, link.makefile("rw") as line:

                def ask(board: str) -> str:
                    print(board, file=line, flush=True)
                    return line.readline().strip("\0\n ")

                yield ask
        finally:
            gnubg.kill()


def _connection(address: tuple[str, int], gnubg: subprocess.Popen) -> socket.socket:
    deadline = time.monotonic() + 30
    while True:
        try:
            return socket.create_connection(address, timeout=30)
        except ConnectionRefusedError:
            if gnubg.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not sys.argv[1].isdigit() or not int(sys.argv[1]):
        sys.exit(__doc__)
    print(json.dumps(play_gnubg(int(sys.argv[1]), *sys.argv[2:])))
