"""What a Python game's `begin`, `remember` and `settle` have answered, as arrays.

`lasting_explorer` asks them. Scores and totals are in steps, seats count from 0, and a memory or a
situation is its number.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Ints

FUNCTIONS = "begin", "remember", "settle"
BEFORE = "memory", "seat", "my_score", "their_score"
FACTS = *BEFORE, "ending", "total", "situation"
"""The names by which parameters are filled. `begin` has only those known `BEFORE` the turn."""
UNCHANGED = -(2**31)
"""The rival's score, in an answer of `settle` that gives only the mover's."""
UNRECORDED = -1
"""Stored games may lack `Scope.max_total`. Their answers serve the rules stored beside them."""


class Scope(NamedTuple):
    """The rules that decide what the functions must be asked about, in points."""

    goal: int
    floor: int
    players: int
    bust_pays: int
    has_least: bool
    max_total: int
    """The highest total that busts neither by `over:N` nor by passing an exact goal; 0 if all."""


@dataclass(frozen=True, eq=False)
class Answers:
    """One function's `answers[question, part]`. A question's key is its place in an array that has
    an axis for each of the `names`; the `keys` are sorted."""

    names: tuple[str, ...]
    lows: tuple[int, ...]
    sizes: tuple[int, ...]
    keys: Ints
    answers: Ints

    @classmethod
    def of(cls, names: tuple[str, ...], questions: Ints, answers: Ints) -> Answers:
        """Return the answers to `questions[question, name]`."""
        lows, sizes = questions.min(axis=0), np.ptp(questions, axis=0) + 1
        keys = np.zeros(len(questions), np.int64)
        for column, size in zip((questions - lows).T, sizes, strict=True):
            keys = keys * size + column
        order = keys.argsort()
        return cls(names, tuple(lows.tolist()), tuple(sizes.tolist()), keys[order], answers[order])

    def get_arguments(self, name: str) -> Ints:
        """Return the value of the parameter `name` in each question."""
        axis = self.names.index(name)
        return self.lows[axis] + np.unravel_index(self.keys, self.sizes)[axis]

    def given(self, facts: Mapping[str, Any], otherwise: Any, part: int = 0) -> Any:
        """Return the answers for these facts, which may be arrays that broadcast.

        `lasting_explorer` asks every question that play can raise. Batches of facts also hold
        combinations that have probability 0, and those get `otherwise`.
        """
        keys: Any = 0
        is_asked: Any = True
        for name, low, size in zip(self.names, self.lows, self.sizes, strict=True):
            place = np.asarray(facts[name], np.int64) - low
            keys, is_asked = keys * size + place, is_asked & (place >= 0) & (place < size)
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        found = self.answers[places, part]
        return np.where(
            is_asked & (self.keys[places] == keys) & (found != UNCHANGED), found, otherwise
        )


@dataclass(frozen=True, eq=False)
class Lasting:
    """A function that the game does not have is missing from `functions`."""

    functions: Mapping[str, Answers]
    memories: tuple[str, ...]
    """Their labels. The game starts with the first."""
    values: list[Any]
    """Each memory as `situations.as_data` gives it, for entries."""
    scope: Scope
    most_total: int
    """No higher total was asked about. From a total of 0 it is hopeless."""

    def reads(self, *facts: str) -> bool:
        """Say whether some function names one of these facts."""
        return any(fact in each.names for each in self.functions.values() for fact in facts)

    @property
    def reads_scores(self) -> bool:
        """Whether it reads or sets a score."""
        return "settle" in self.functions or self.reads("my_score", "their_score")

    @property
    def reads_total(self) -> bool:
        """Whether `remember` or `settle` can tell banked totals apart."""
        after_turn = (each for name, each in self.functions.items() if name != "begin")
        return any({"total", "my_score"} & {*each.names} for each in after_turn)

    @cached_property
    def moves_rival(self) -> bool:
        """Whether `settle` ever gives the rival's score."""
        settle = self.functions.get("settle")
        return settle is not None and bool((settle.answers[:, 1] != UNCHANGED).any())

    @cached_property
    def can_lower(self) -> bool:
        """Whether `settle` may take points away."""
        if (settle := self.functions.get("settle")) is None:
            return False
        if self.moves_rival or "my_score" not in settle.names:
            return True
        return bool((settle.answers[:, 0] < settle.get_arguments("my_score")).any())

    def serves(self, scope: Scope) -> bool:
        """Say whether it holds every answer that a game with this scope needs."""
        if self.scope.max_total == UNRECORDED:
            scope = scope._replace(max_total=UNRECORDED)
        if not (self.reads_scores or self.reads("total")):
            scope = scope._replace(
                goal=self.scope.goal, floor=self.scope.floor, has_least=self.scope.has_least
            )
        if not (self.moves_rival or self.reads("seat")):
            scope = scope._replace(players=self.scope.players)
        return scope == self.scope

    @cached_property
    def digest(self) -> str:
        """A hash of all that play depends on."""
        digest = hashlib.sha256(json.dumps([self.memories, self.most_total]).encode())
        for name, each in self.functions.items():
            digest.update(json.dumps([name, each.names, each.lows, each.sizes]).encode())
            for array in (each.keys, each.answers):
                digest.update(np.ascontiguousarray(array, "<i8").data)
        return digest.hexdigest()

    def to_tree(self) -> dict[str, Any]:
        """Return flat arrays by name, to stand beside those of the turn."""
        tree: dict[str, Any] = {}
        axes = {name: [f.names, f.lows, f.sizes] for name, f in self.functions.items()}
        about = [axes, self.memories, self.values, self.scope, self.most_total]
        tree["lasting"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
        for name, each in self.functions.items():
            tree[f"{name}_keys"] = each.keys
            tree[f"{name}_answers"] = each.answers.astype(np.int32).ravel()
        return tree

    @classmethod
    def from_tree(cls, tree: Mapping[str, Any], situations: int) -> Lasting:
        """Return what `to_tree` stored, or raise a ValueError. Kernels check no bounds."""
        text = np.asarray(tree["lasting"], np.uint8).tobytes()
        axes, memories, values, scope, most_total = json.loads(text)
        functions, scope = {}, Scope._make([*map(int, scope), UNRECORDED][: len(Scope._fields)])
        for name, (names, *axis) in axes.items():
            keys, answers = (np.asarray(tree[f"{name}_{p}"], np.int64) for p in ("keys", "answers"))
            lows, sizes = (tuple(map(int, each)) for each in axis)
            answers = answers.reshape(len(keys), 2 if name == "settle" else 1)
            stop = {"begin": situations, "remember": len(memories), "settle": 2**31}[name]
            is_sound = (
                len(keys) and answers.max() < stop and (name == "settle" or answers.min() >= 0)
            )
            if not (is_sound and {*names} <= {*FACTS} and len(names) == len(lows) == len(sizes)):
                raise ValueError(f"its answers of {name}() are out of range")
            functions[name] = Answers(tuple(names), lows, sizes, keys, answers)
        if not 0 < len(memories) == len(values):
            raise ValueError("its memories are malformed")
        return cls(functions, tuple(map(str, memories)), values, scope, int(most_total))
