"""Every cutoff vector of one batch against every one of another: two players, one turn."""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, aligned_empty
from dicesearch.kernels.field import pairwise as kernels
from dicesearch.kernels.field.pairwise import BLOCK
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn.odds import Odds
from dicesearch.turn.points import batches
from dicesearch.turn.points.odds import PointOdds


def _prepared(
    turn: PointOdds, batch: Ints, top: int
) -> tuple[Odds, kernels.Tables, Ints, tuple[int, int]]:
    low, high = int(batch.min()), int(batch.max())
    rows = np.arange(len(turn.points), dtype=np.int32) * (high - low + 1) - low
    tables = (batches.passing(turn, max(top, high)), *batches.endings(turn, max(top, high)))
    # Short numbers leave more of the cache to the terms.
    short = len(rows) * (high - low + 1) < 2**16
    return turn.odds, tables, (batch + rows).astype(np.uint16 if short else np.uint32), (low, high)


def matrix(turn: PointOdds, batch: Ints, opponents: Ints, tie: float = 0.5) -> Floats:
    """value[vector, opponent] = P(win) + `tie` P(tie)."""
    out = aligned_empty((len(batch), len(opponents)))
    if out.size:
        opponents = np.ascontiguousarray(opponents, np.int32)
        prepared = _prepared(turn, batch, int(opponents.max()))
        in_parallel(kernels.touch_pages, out.size, 2**22, out.reshape(-1))
        in_parallel(kernels.fill_matrix, len(opponents), 4 * BLOCK, *prepared, opponents, tie, out)
    return out


def record(turn: PointOdds, batch: Ints, start: int, level: float) -> Ints:
    """[wins or losses, vector] in the games of the vectors from `start` on against all before them.

    A value within `level` of a half is neither.
    """
    batch, counts = np.ascontiguousarray(batch, np.int32), np.zeros((2, len(batch)), np.int32)
    kernels.count_wins(start, len(batch), *_prepared(turn, batch, 0), batch, level, counts)
    return counts
