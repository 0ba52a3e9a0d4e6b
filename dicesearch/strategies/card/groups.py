"""The groups of situations that a card tells apart, and what else a player can count in one."""

import json
import keyword
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.dice_names import dice_in
from dicesearch.turn.interface import Label

_MOST_GROUPS, _MOST_ITEMS, _MOST_FIELDS = 16, 8, 8


class Count(NamedTuple):
    """A number that a player can read off a Python game's situation.

    It is the sum over some `fields`, each a name, a place or None for the whole. Of each it takes
    the `number` that it is, its `length`, or how many of its `items` are the `item`.
    """

    fields: tuple[str | int | None, ...]
    how: str
    item: str | int | None = None

    def of(self, data: Any) -> int:
        """Return it for a situation as `rules.situations.as_data` has them."""
        parts = [_fields(data)[field] for field in self.fields]
        if self.how == "items":
            return sum(part.count(self.item) for part in parts)
        return int(sum(map(len, parts) if self.how == "length" else parts))

    @property
    def source(self) -> str:
        """The same as an entry would write it."""
        forms = {"number": "{}", "length": "len({})", "items": "{}.count({!r})"}
        parts = (
            "situation"
            + (f".{each}" if isinstance(each, str) else "" if each is None else f"[{each}]")
            for each in self.fields
        )
        return " + ".join(forms[self.how].format(part, self.item) for part in parts)


def _fields(data: Any) -> dict[Any, Any]:
    if isinstance(data, dict):
        named = data.get("fields", {}).items()
        return {
            k: v for k, v in named if k.isidentifier() and not (keyword.iskeyword(k) or k[0] == "_")
        }
    return dict(enumerate(data)) if isinstance(data, list) else {None: data}


def _counts_in(situations: list[Any]) -> Iterator[Count]:
    """Yield the numbers that every one of these situations has."""
    every, holders = [*map(_fields, situations)], dict[Any, list[Any]]()
    for field in [field for field in every[0] if all(field in each for each in every)][
        :_MOST_FIELDS
    ]:
        kinds = {type(each[field]) for each in every}
        if kinds <= {int, bool}:
            yield Count((field,), "number")
        elif field is not None and kinds in ({str}, {list}):
            yield Count((field,), "length")
            items = {item for each in every for item in each[field] if type(item) in (str, int)}
            for item in sorted(items, key=str) if 1 < len(items) <= _MOST_ITEMS else ():
                yield Count((field,), "items", item)
                holders.setdefault((item, *kinds), []).append(field)
    for (item, _), fields in holders.items():
        if len(fields) > 1:
            yield Count(tuple(fields), "items", item)


@dataclass(frozen=True, eq=False)
class Groups:
    """Each situation is a group of its own; or, of many, those that agree in the count `by`.

    Groups are numbered from the riskiest, so that neighbours can share a number.
    """

    game: Game

    @cached_property
    def _are_few(self) -> bool:
        return len(self.game.written.situations) <= _MOST_GROUPS

    @cached_property
    def _counted(self) -> dict[Count, Ints]:
        """Each count that differs between the situations, for every one of them as written."""
        stored = self.game.compiled and self.game.compiled.values
        if self._are_few or not stored:
            return {}
        situations = json.loads(stored)
        found = {c: np.array([c.of(each) for each in situations]) for c in _counts_in(situations)}
        return {count: numbers for count, numbers in found.items() if np.ptp(numbers)}

    @cached_property
    def _boldness(self) -> Floats:
        """For each situation as written: about how far to roll there, going by the risk."""
        from dicesearch.turn.transitions import list_transitions  # it loads numba

        turn = self.game.general_turn
        loss_probability = list_transitions(turn.model).min_loss_probability
        found = np.zeros(len(turn.written.situations))
        found[turn.numbering.source_state] = -np.log(loss_probability.clip(1e-3))
        return found

    @cached_property
    def by(self) -> Count | None:
        """Of the counts that have few values, the one that says most about the risk."""

        def unexplained(count: Count) -> float:
            _, group, sizes = np.unique(
                self._counted[count], return_inverse=True, return_counts=True
            )
            means = np.bincount(group, self._boldness) / sizes
            return float(np.square(self._boldness - means[group]).sum()) * (1 + len(sizes) / 20)

        few = [c for c, numbers in self._counted.items() if len(set(numbers)) <= _MOST_GROUPS]
        return min(few, key=unexplained, default=None)

    @cached_property
    def counts(self) -> list[Count]:
        """The other counts, each of which may move a mark."""
        return [count for count in self._counted if count != self.by]

    def counted(self, number: int) -> Ints:
        """Return one of the `counts` for each situation as written."""
        return self._counted[self.counts[number]]

    @cached_property
    def _keys(self) -> list[Label]:
        if self.by:
            return list(self._counted[self.by].tolist())
        labels = self.game.written.situations
        if not self._are_few or (self.game.classic and not self.game.turn.situation_matters):
            return [""] * len(labels)
        return [int(s) if s.isascii() and s.isdigit() and s == str(int(s)) else s for s in labels]

    @cached_property
    def labels(self) -> list[Label]:
        """What each group is called."""
        keys, boldness = np.array(list(map(str, self._keys))), self._boldness
        means = {
            key: boldness[keys == str(key)].mean().round(9) for key in dict.fromkeys(self._keys)
        }
        return sorted(means, key=means.__getitem__)

    @cached_property
    def risks(self) -> Floats:
        """About how likely a throw is to bust, in each group."""
        sums = np.bincount(self.of_written, self._boldness)
        return np.exp(-sums / np.bincount(self.of_written))

    @cached_property
    def of_written(self) -> Ints:
        """The group of each situation as written."""
        return np.array([self.labels.index(key) for key in self._keys])

    @lru_cache(maxsize=32)  # noqa: B019  (`groups_of` keeps the instances anyway)
    def shared_with(self, seat: int) -> Ints:
        """Return, for each situation as a seat's own turn is written, that of the shared dice."""
        own, shared = self.game.written_of(seat).situations, self.game.written.situations
        if len(self.labels) == 1 and not self.counts:
            return np.zeros(len(own), int)
        places = {label: place for place, label in enumerate(shared)}
        if missing := [label for label in own if label not in places]:
            raise InputError(
                f"With its own dice, seat {seat + 1} has a {self.game.turn.situation_word} "
                f"{missing[0]}, which the shared dice lack. One card cannot serve both."
            )
        return np.array([places[label] for label in own])

    def having(self, is_so: np.ndarray) -> list[int]:
        """Return the groups of the situations, as written, of which something is so."""
        return np.unique(self.of_written[is_so]).tolist()

    @cached_property
    def is_entered(self) -> np.ndarray:
        """Whether a move leads to each situation as written."""
        follows = self.game.written.follows
        return np.bincount(follows[follows >= 0], minlength=len(self.of_written)) > 0

    @cached_property
    def stopping(self) -> list[int]:
        """The groups in which a player may stop."""
        return self.having(self.is_entered & self.game.written.may_stop)

    @cached_property
    def throwing(self) -> list[int]:
        """The groups in which there is a throw to choose."""
        return self.having(np.diff(self.game.written.first_throw) > 1)

    @cached_property
    def chooses_moves(self) -> bool:
        """Whether any roll leaves a choice."""
        return bool(np.diff(self.game.written.first_move).max() > 1)

    @cached_property
    def counts_dice(self) -> bool:
        """Whether there are throws to choose, and each is just some number of dice."""
        written = self.game.written
        dice = [dice_in(written.labels[label]) for label in written.throw_label]
        ends = written.first_throw.tolist()
        choices = [dice[a:b] for a, b in pairwise(ends) if b - a > 1]
        return bool(choices) and all(None not in c and len(set(c)) == len(c) for c in choices)


groups_of = lru_cache(maxsize=8)(Groups)
