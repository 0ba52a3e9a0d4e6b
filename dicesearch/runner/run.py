"""What a run file holds, in memory."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.runner.display import Displays

Tree = dict[str, Any]
"""Nested dicts and lists of JSON values and numeric arrays."""
NOT_JSON = {"json": False}
"""The metadata of a result's field that `--json` leaves out."""


@dataclass(frozen=True)
class Streamed:
    """A matrix too large to hold: written and read a band of rows at a time."""

    shape: tuple[int, int]
    bands: Callable[[], Iterator[Floats]]


@dataclass(frozen=True)
class Run(Mapping[str, Any], Displays):
    """A search, finished or not.

    It is a mapping of the keys that the command prints with `--json`. A run that found a strategy
    can be passed wherever a strategy is expected. The fields from `settings` on are internal.
    """

    path: Path
    kind: str
    status: str
    iterations: int
    seconds: float
    seed: int
    settings: Tree = field(repr=False)
    budget: Tree = field(repr=False)
    history: Tree = field(repr=False)
    state: Tree = field(repr=False)
    result: Tree = field(repr=False)
    detail: Tree = field(repr=False)

    def __getitem__(self, key: str) -> Any:
        found = self._keys()[key]
        return plain(found) if isinstance(found, np.ndarray) and found.dtype.names else found

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def __contains__(self, key: object) -> bool:
        return key in self._keys()

    @property
    def game(self) -> Game | None:
        """The rules, for a run of a dice game."""
        return Game(**self.settings["game"]) if "game" in self.settings else None

    def to_json(self) -> Tree:
        """What the command prints with `--json`."""
        return dict(plain(self._keys()))

    def _keys(self) -> Tree:
        own = {"kind": self.kind, "status": self.status, "iterations": self.iterations}
        return {**own, **self.result, "seed": self.seed, "run": str(self.path)}


def plain(tree: Any) -> Any:
    """The tree as strict JSON values. A record array becomes a list of objects."""
    if isinstance(tree, Run | Game):
        return tree.to_json()
    if is_dataclass(tree):
        names = (each.name for each in fields(tree) if each.metadata != NOT_JSON)
        return {name: plain(getattr(tree, name)) for name in names}
    if isinstance(tree, dict):
        return {name: plain(branch) for name, branch in tree.items()}
    if isinstance(tree, list | tuple):
        return [plain(branch) for branch in tree]
    if isinstance(tree, np.generic):
        return plain(tree.item())
    if isinstance(tree, np.ndarray):
        if tree.dtype.names:
            columns = [plain(tree[name]) for name in tree.dtype.names]
            return [
                dict(zip(tree.dtype.names, row, strict=True)) for row in zip(*columns, strict=True)
            ]
        if tree.dtype.kind == "S":
            return np.char.decode(tree, "utf-8").tolist()
        if tree.dtype.kind == "f" and not np.isfinite(tree).all():
            return plain(tree.tolist())
        return tree.tolist()
    if isinstance(tree, float) and not np.isfinite(tree):
        return None
    return tree
