"""Finds the entrants that are proved to play identically. Equal results are no proof."""

import hashlib
from collections.abc import Hashable

import joblib
import numpy as np

from dicesearch.evaluate.field import Field
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.reading.entries.live import LiveEntry
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Cutoffs, Policy
from dicesearch.strategies.storing import to_tree

_MAX_EXPANDED_VECTORS = 2_000
"""With more cutoff vectors than this, they are compared as vectors and not as stopping rules."""


def find_representatives(field: Field) -> Ints:
    """Return for each entrant the lowest index of an entrant that is known to play identically.

    The proof is equal stopping rules on every reachable turn state, or else equal stored data.
    """
    representatives = np.arange(len(field))
    vector_count = len(field.cutoffs)
    if vector_count:
        vectors = np.ascontiguousarray(field.cutoffs)
        rows = vectors.view(f"V{vectors[0].nbytes}").ravel()
        _, first_indices, inverse = np.unique(rows, return_index=True, return_inverse=True)
        representatives[:vector_count] = first_indices[inverse]
    first_index_by_key: dict[Hashable, int] = {}
    for index in range(vector_count if vector_count > _MAX_EXPANDED_VECTORS else 0, len(field)):
        if representatives[index] != index:
            representatives[index] = representatives[representatives[index]]
        elif not isinstance(strategy := field[index], LiveEntry):
            key = _hash_strategy(field.game, strategy)
            representatives[index] = first_index_by_key.setdefault(key, index)
    return representatives


def _hash_strategy(game: Game, strategy: Strategy) -> Hashable:
    if not isinstance(strategy, Cutoffs | Policy):
        return joblib.hash(to_tree(strategy) | {"name": None}, "sha1")
    roll_probabilities = strategy.stopping_rule(game.turn)
    # With these rules a turn can reach states that `game.turn` alone does not.
    if len(roll_probabilities) and not (game.between.has_exits or game.between.own_dice):
        roll_probabilities = roll_probabilities * game.turn.reachable(len(roll_probabilities))
    row_count = np.flatnonzero(roll_probabilities.any(axis=1)).max(initial=-1) + 1
    return hashlib.sha256(roll_probabilities[:row_count].astype(float).tobytes()).digest()
