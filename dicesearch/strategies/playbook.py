"""A strategy for visible scores: a value function, from which each turn's best play follows."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.spaces import LAYOUTS, ByGaps, ByScores
from dicesearch.positions.values import Values, ValueTable, table_name
from dicesearch.rules.between_turns import LAST_TURNS, Position
from dicesearch.strategies.base import Strategy, other_game
from dicesearch.turn.interface import Play


@dataclass(frozen=True, eq=False)
class Playbook(Strategy):
    """It plays each turn best for its `values`: what each position is worth to whoever leaves it.

    `rival` names the strategy that those expect of the others, and None means best play.
    """

    kind = "playbook"
    looks_at = "scores"
    sees_rivals = True

    values: Values = field(repr=False)
    rival: str | None = None

    @property
    def game(self) -> Game:
        """The game that it was made for."""
        return self.values.game

    @property
    def value_function(self) -> Values:
        return self.values

    def is_equilibrium(self, game: Game) -> bool:
        return self.rival is None and game == self.game

    def require_fit(self, game: Game) -> None:
        if game != replace(self.game, ties=game.ties):
            raise other_game(self.name, self.game, game)

    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        return self.values.play(at)

    @property
    def sees_seat(self) -> bool:
        return table_name(self.game.between.first.phase, True) not in self.values.tables

    def decides_past_goal(self, game: Game) -> bool:
        return game.between.has_last_turns or game.between.settles

    def decides_last_turns(self, game: Game) -> bool:
        return game.ties == self.game.ties

    @property
    def decides_moves(self) -> bool:
        return True

    def own_last_turns(self, game: Game) -> int:
        """Only in tie-breaks can its last turns depend on more than the gap."""
        tables = (table for name, table in self.values.tables.items() if LAST_TURNS in name)
        by_scores = [table.space.shape[-1] for table in tables if type(table.space) is ByScores]
        return max(by_scores, default=0) * (game.ties == self.game.ties == "replay")

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        by_gaps = any(type(table.space) is ByGaps for table in self.values.tables.values())
        return scores[:, which] - scores[:, which].min(axis=0, initial=2**30) * by_gaps

    def to_tree(self) -> dict[str, Any]:
        tables = self.values.tables
        return {
            "game": self.game.to_tree(),
            "rival": self.rival,
            "tables": [table.values[..., 0] for table in tables.values()],
            "spaces": [
                {"name": name, "layout": space.layout, "lows": [axis.start for axis in space.axes]}
                for name, (space, _, _) in tables.items()
            ],
            "errors": [table.errors for table in tables.values()],
            "mixtures": [self.values.mixtures.get(name) for name in tables],
            "bound": self.values.bound,
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        book = cls.stored(tree)
        return book._require_sound(book.values.is_sound())

    @classmethod
    def stored(cls, tree: dict[str, Any]) -> Self:
        """The playbook as a solver has stored it, which may serve only the end of a game."""
        game, tables = Game(**tree["game"]), {}
        for about, array, errors in zip(
            tree["spaces"], tree["tables"], tree["errors"], strict=True
        ):
            array = array if isinstance(array, np.ndarray) else np.array(array, float)
            sizes = zip(about["lows"], array.shape, strict=True)
            space = LAYOUTS[about["layout"]](tuple(range(low, low + size) for low, size in sizes))
            errors = None if errors is None else np.array(errors, float)
            tables[about["name"]] = ValueTable(
                space, np.ascontiguousarray(array)[..., None], errors
            )
        mixtures = {
            name: np.array(rows, float)
            for name, rows in zip(tables, tree["mixtures"], strict=True)
            if rows is not None
        }
        values = Values(game, tables, (game.ties,), mixtures=mixtures, bound=float(tree["bound"]))
        return cls(tree["name"], values, tree["rival"])
