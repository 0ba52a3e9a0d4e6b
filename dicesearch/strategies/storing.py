"""Strategies as plain data, so that a run needs no other file and runs no code."""

from typing import Any

# Each of these enters its kinds.
from dicesearch.strategies import blind, near_optimal, plan, playbook, watcher  # noqa: F401
from dicesearch.strategies.base import KINDS, Strategy
from dicesearch.strategies.card import strategy as card  # noqa: F401


def to_tree(strategy: Strategy) -> dict[str, Any]:
    """The strategy as JSON values and arrays."""
    return {"kind": strategy.kind, "name": strategy.name, **strategy.to_tree()}


def from_tree(tree: dict[str, Any]) -> Any:
    """The strategy that `to_tree` stored, checked for soundness."""
    return KINDS[tree["kind"]].from_tree(tree)
