"""One game between people or computer players, which can be saved and continued."""

import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.games.backgammon import notation
from dicesearch.games.backgammon.players import Named, Player, find_player, require_weights
from dicesearch.games.backgammon.plays import Play, ranked
from dicesearch.games.backgammon.position import Position, packed, unfinished
from dicesearch.games.backgammon.rules import Roll, after, read_roll
from dicesearch.games.backgammon.styles import STYLES
from dicesearch.games.backgammon.turn import Turn
from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.backgammon.board import points_won
from dicesearch.kernels.chance import fill_throws
from dicesearch.runner.files import write_file
from dicesearch.textfiles import read_text

SIDES = ("X", "O")
_FORMAT = "dicesearch-backgammon-1"
_MOST_BYTES = 2**16
_LOTS = 2**62
"""The stream that picks `random`'s style. Turn n throws the dice of stream n."""


@dataclass(frozen=True, eq=False)
class Game:
    """A game between X and O. Make one with `new` or `load`; each move gives a new one."""

    _turn: Turn
    _seat: int
    _players: tuple[Player | None, ...]
    _seed: int
    _rolls: int

    @classmethod
    def new(
        cls,
        x: Named | None = None,
        o: Named | None = "balanced",
        *,
        position: Position | str = "opening",
        roll: str | int | Sequence[int] | None = None,
        seed: int | None = None,
    ) -> Self:
        """Start a game. A player of None is a person, and without a seed the dice are new each
        time.

        X starts, except that sides which stand alike throw a die each for it, unless given a roll.
        """
        seed = secrets.randbits(63) if seed is None else seed
        seed = limits.require_seed(seed)
        start = unfinished(position)
        players = tuple(_seated(named, seed, seat) for seat, named in enumerate((x, o)))
        if roll is not None or start != start.turned():
            first = read_roll(_throws(seed, 0) if roll is None else roll)
            return cls(Turn(start, first), 0, players, seed, 1)
        rolls = next(n for n in count() if len(set(_throws(seed, n))) == 2)
        dice = _throws(seed, rolls)
        return cls(Turn(start, read_roll(dice)), dice.index(max(dice)), players, seed, rolls + 1)

    @property
    def side(self) -> str:
        """X or O: who is on roll, or who has won."""
        return SIDES[self._seat]

    @property
    def players(self) -> dict[str, str | None]:
        """Each side's computer player, or None for a person."""
        return {s: p["name"] if p else None for s, p in zip(SIDES, self._players, strict=True)}

    @property
    def position(self) -> Position:
        """The board as `side` sees it, with this turn's steps so far."""
        return self._turn.position

    @property
    def roll(self) -> Roll:
        """The two dice of this turn, the larger first."""
        return self._turn.roll

    @property
    def dice(self) -> list[int]:
        """The dice still to play: none once the turn is over, or must be passed."""
        return [] if self._turn.over else self._turn.dice

    @property
    def played(self) -> str:
        """This turn's steps so far, in the usual notation."""
        return notation.write(self._turn.start, self._turn.steps)

    @property
    def points(self) -> int:
        """What `side` has won: 1, 2 for a gammon or 3 for a backgammon; 0 until the end."""
        return int(points_won(*packed(self.position)))

    def move(self, text: str | None = None) -> Self:
        """Play some or all of the dice. With no text, the computer plays the whole turn."""
        if not self.dice and (text is None or self._turn.sparing is None):
            raise InputError("There is nothing to play: the turn is over.")
        if text is not None:
            return replace(self, _turn=self._turn.played(text))
        steps, _ = next(ranked(self._turn.start, self.roll, self._weights()))
        return replace(self, _turn=replace(self._turn, steps=steps))

    def undo(self) -> Self:
        """Return the game as it was at the start of this turn."""
        return replace(self, _turn=replace(self._turn, steps=(), sparing=None))

    def hints(self) -> list[Play]:
        """Return the whole plays that fit the steps taken so far, best first."""
        start, ends = self._turn.start, self._turn.ends()
        return [
            Play(notation.write(start, steps), end.turned(), behind)
            for steps, behind in ranked(start, self.roll, self._weights())
            if steps and (end := after(start, steps)) in ends
        ]

    def next_turn(self) -> Self:
        """Pick up the dice; the other side rolls."""
        if self.dice or self.points:
            raise InputError("The game is over." if self.points else "There are dice to play.")
        turn = Turn(self.position.turned(), read_roll(_throws(self._seed, self._rolls)))
        return replace(self, _turn=turn, _seat=1 - self._seat, _rolls=self._rolls + 1)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the game as JSON. An existing file is replaced only with `force`."""
        saved = {
            "format": _FORMAT,
            "position": self._turn.start.id,
            "side": self.side,
            "roll": self.roll,
            "steps": self._turn.steps,
            "seed": self._seed,
            "rolls": self._rolls,
            "players": [p and {**p, "weights": p["weights"].tolist()} for p in self._players],
        }
        write_file(Path(path), json.dumps(saved).encode() + b"\n", replace=force)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a saved game, which goes on with the dice that it would have had."""
        text = read_text(Path(path), _MOST_BYTES)
        try:
            return cls._restored(json.loads(text))
        except InputError as error:
            raise InputError(f"{path} is not a sound saved game. {error}") from None
        except ValueError, LookupError, TypeError, RecursionError:
            raise InputError(
                f"{path} is not a saved game. Name a file written by `save` during play."
            ) from None

    @classmethod
    def _restored(cls, saved: Any) -> Self:
        if saved["format"] != _FORMAT:
            raise InputError("Its format is not one that this version reads.")
        turn = Turn(unfinished(str(saved["position"])), read_roll(saved["roll"]))
        for source, die in saved["steps"]:
            turn = turn.moved(f"{source}/{max(source - die, 0)}")
        x, o = (
            None
            if p is None
            else Player(name=str(p["name"]), weights=require_weights(p["weights"]))
            for p in saved["players"]
        )
        if any(player and not player["name"] for player in (x, o)):
            raise InputError("A computer player has no name.")
        seed = limits.require_whole("The seed", saved["seed"], 0, limits.SEED)
        rolls = limits.require_whole("The number of rolls", saved["rolls"], 1, 10**9)
        return cls(turn, SIDES.index(saved["side"]), (x, o), seed, rolls)

    def _weights(self) -> Floats:
        player = self._players[self._seat]
        return player["weights"][0] if player else STYLES["balanced"]


def _throws(seed: int, index: int, sides: int = 6) -> list[int]:
    faces = np.zeros(2, np.int64)
    fill_throws(seed, index, sides, faces)
    return list(faces.tolist())


def _seated(named: Named | None, seed: int, seat: int) -> Player | None:
    if named is None:
        return None
    player = find_player(named)
    lot = _throws(seed, _LOTS, len(player["weights"]))[seat]
    return Player(name=player["name"], weights=player["weights"][lot - 1 : lot])
