"""The batch kernels, for arrays of cutoff vectors from outside."""

import numpy as np
from numpy.typing import ArrayLike

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game, GameLike
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.keywords import game_keywords
from dicesearch.solve import hidden
from dicesearch.turn.points import pairwise
from dicesearch.turn.points.turn import fast_path


@game_keywords
def distributions(cutoffs: ArrayLike, game: GameLike = None) -> Floats:
    """The chance of each final score, [vector, score], for `cutoffs[vector, point]`."""
    game = Game.named(game)
    batch = _checked(game, cutoffs)
    size = game.rounds * (int(batch.max()) + game.turn.longest)
    _require_room(len(batch) * size)
    return hidden.final_distributions(game, batch)


@game_keywords
def pairwise_values(cutoffs: ArrayLike, opponents: ArrayLike, game: GameLike = None) -> Floats:
    """The value of each vector against each opponent, for two players and one round."""
    game = Game.named(game)
    if not game.one_turn or game.players != 2 or game.payoff != "win":
        raise InputError("pairwise_values is for two players and one round, played to win.")
    rows, columns = _checked(game, cutoffs), _checked(game, opponents)
    _require_room(len(rows) * len(columns))
    return pairwise.matrix(
        fast_path(game.turn, "pairwise_values"), rows, columns, 0.5 if game.ties == "split" else 0.0
    )


def _require_room(numbers: int) -> None:
    if 8 * numbers > limits.RESULT_BYTES:
        raise InputError(
            f"The result would take {limits.size_text(8 * numbers)}; the limit is "
            f"{limits.size_text(limits.RESULT_BYTES)}. Ask for it in blocks."
        )


def _checked(game: Game, cutoffs: ArrayLike) -> Ints:
    batch, points = (
        np.atleast_2d(cutoffs),
        fast_path(game.turn, "An array of cutoff vectors").odds.points,
    )
    if (
        batch.ndim != 2
        or batch.shape[1] != len(points)
        or not len(batch)
        or batch.dtype.kind not in "iu"
    ):
        raise InputError(
            f"Expected whole numbers of shape (vectors, {len(points)}), "
            f"not {batch.dtype} of shape {batch.shape}."
        )
    lowest = limits.require_whole("A cutoff", batch.min(), 0, limits.CUTOFF)
    limits.require_whole("A cutoff", batch.max(), 0, limits.CUTOFF)
    batch = np.ascontiguousarray(batch, np.int32)
    return batch if lowest >= points[-1] else np.maximum(batch, points, dtype=np.int32)
