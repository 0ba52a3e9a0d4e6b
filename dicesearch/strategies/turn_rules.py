"""Many ways to play a turn, each written out in full, in a few flat arrays."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.turn.interface import Play

TAKING = -2


@dataclass(frozen=True, eq=False)
class TurnRules:
    """Rule r has the `changes` from `first_change[r]` up to `first_change[r + 1]`; so for `picks`.

    A change is [column, total, chance]: from that total on, it rolls with that chance in that
    situation, or in all if the column is -1. A rule with no picks takes the throws and moves with
    the highest mean. Otherwise they are as `ExplicitChoices` has them, with `rows` as its records.
    A change in the column `TAKING` - c says instead whether it takes over in the situation c.
    """

    first_change: Ints
    changes: Floats
    first_pick: Ints
    picks: Ints
    rows: Ints

    def __len__(self) -> int:
        return len(self.first_change) - 1

    @classmethod
    def of(cls, tables: list[Floats]) -> TurnRules:
        """The rules that roll with the chances in these tables [total, situation]."""
        changes = []
        for table in tables:
            ended = np.vstack([table, np.zeros(table.shape[1])])
            totals, columns = np.nonzero(np.diff(ended, axis=0, prepend=0))
            changes.append(np.column_stack([columns, totals, ended[totals, columns]]))
        first, none = np.cumsum([0, *map(len, changes)]), np.zeros((0, 0), np.int32)
        return cls(first, np.vstack(changes), 0 * first, none, none.ravel())

    @cached_property
    def tops(self) -> Ints:
        """For each rule, a total from which it always stops."""
        tops = np.zeros(len(self), int)
        owners = np.arange(len(self)).repeat(np.diff(self.first_change))
        np.maximum.at(tops, owners, self.changes[:, 1].astype(int) * (self.changes[:, 0] > TAKING))
        return tops

    def play(self, game: Game, seat: int, rule: int, least: int, need: int | None) -> Play:
        """Return a seat's play by one rule, which rolls on below `least` and stops on `need`."""
        roll = self._table(game, rule, is_taking=False)
        picks = self.picks[self.first_pick[rule] : self.first_pick[rule + 1]]
        if not len(picks):
            return game.turn_of(seat).follow(roll, least, need)
        turn, shared = game.general_turn_of(seat), game.written
        if turn.written is not shared and not np.array_equal(turn.written.gain, shared.gain):
            raise InputError(
                f"An entry's choose() is asked about the rolls of {game.dice}, and seat {seat + 1} "
                "has other ones. Give every seat the same faces and kinds of dice."
            )
        stopping_rule = turn.select_own_columns(roll[:need])
        return turn.follow_choices(stopping_rule, picks, self.rows, least, need)

    def takes(self, game: Game, rule: int) -> Floats | None:
        """Return whether a rule takes over on each [total, situation], if it says. The last row
        holds for higher totals."""
        table = self._table(game, rule, is_taking=True) if game.take_over else ()
        return table if len(table) else None  # type: ignore[return-value]

    def _table(self, game: Game, rule: int, is_taking: bool) -> Floats:
        changes = self.changes[self.first_change[rule] : self.first_change[rule + 1]].tolist()
        changes = [change for change in changes if (change[0] <= TAKING) == is_taking]
        top = int(max((total + is_taking for _, total, _ in changes), default=0))
        table = np.zeros((top, len(game.turn.situations)))
        for column, total, chance in changes:
            column = TAKING - column if is_taking else column
            table[int(total) :, slice(None) if column < 0 else int(column)] = chance
        return table

    def to_tree(self) -> dict[str, Any]:
        """Return the arrays by name."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> TurnRules:
        """Return the rules that `to_tree` stored, or raise a ValueError if they are unsound."""
        first_change, first_pick, picks, rows = (
            np.asarray(tree[name], np.int32)
            for name in ("first_change", "first_pick", "picks", "rows")
        )
        changes = np.asarray(tree["changes"], float).reshape(-1, 3)
        picks = picks if picks.ndim == 2 else picks.reshape(0, 0)  # JSON forgets an empty shape.
        sound = (
            (changes >= [TAKING - limits.SITUATIONS, 0, 0]).all()
            and (changes <= [limits.SITUATIONS, 2 * limits.CUTOFF, 1]).all()
            and first_change.shape == first_pick.shape == (max(2, len(first_change)),)
            and all(
                first[0] == 0 and first[-1] == len(items) and (np.diff(first) >= 0).all()
                for first, items in ((first_change, changes), (first_pick, picks))
            )
            and rows.ndim == 1
            and rows.min(initial=0) >= 0
            and (not picks.size or 0 <= picks.min() <= picks.max() < len(rows))
        )
        if not sound:
            raise ValueError("its rules are out of range or have the wrong shape")
        return cls(first_change, changes, first_pick, picks, rows)
