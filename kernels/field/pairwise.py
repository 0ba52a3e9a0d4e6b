"""Cutoff vectors against each other, with a vector lane for each opponent.

Against one opponent, a vector's value is a sum of one term for each point. A table of those terms,
[point, cutoff, opponent], for a block of opponents fits in a core's cache; then a row of the
pairwise matrix is the sum of a few of its rows. `places[vector, point]` says which.
"""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.bits import count_bits, lowest_bit
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.simd import (
    above,
    choose,
    flush_streams,
    fma,
    load,
    scratch,
    splat,
    store,
    stream_out,
)
from dicesearch.kernels.turn.cutoffs import fill_distributions
from dicesearch.kernels.turn.odds import Odds

BLOCK = W = 32
WIDE = 2 * W
_UNITS = 65_000  # an edge is at most a half, which leaves room in 16 bits for the rounding
Tables = tuple[Floats, Floats, Floats]
"""`passing`, `stops` and `busts`, as in `kernels.cutoffs`."""


@kernel
def _fill_terms(
    odds: Odds, tables: Tables, opponents: Ints, tie: float, low: int, high: int, terms: Floats
) -> None:
    """The terms for the cutoffs from `low` to `high`, when a tie is worth `tie`."""
    passing, stops, busts = tables
    size = max(high, signed(opponents.max())) + odds.longest + 1
    scores, worth = np.empty((len(opponents), size)), scratch(size * W)
    fill_distributions(0, len(opponents), odds, stops, busts, opponents, scores)
    for lane in range(W):
        own, below = scores[min(lane, len(opponents) - 1)], 0.0
        for score in range(size):
            worth[score * W + lane] = below + tie * own[score]
            below += own[score]
    busting = load(worth, 0, W)
    for j in range(len(odds.points)):
        first = max(low, odds.points[j])
        term = busting * splat(busts[j, first] + (0.0 if j else odds.opening_bust), W)
        for k in range(odds.longest):
            term = fma(splat(stops[j, first, k], W), load(worth, (first + k) * W, W), term)
        for cutoff in range(first, high + 1):
            store(terms, (j * (high - low + 1) + cutoff - low) * W, term)
            extra = splat(odds.bust[j], W) * busting - load(worth, cutoff * W, W)
            for d in range(odds.shortest, odds.longest + 1):
                extra = fma(splat(odds.step[d, j], W), load(worth, (cutoff + d) * W, W), extra)
            term = fma(splat(passing[cutoff, j], W), extra, term)


@kernel
def touch_pages(start: int, stop: int, out: Floats) -> None:
    """Have the system supply fresh memory now: doing so flushes the cache that holds the terms."""
    for at in range(start, stop, 512):
        out[at] = 0


@kernel
def fill_matrix(
    start: int,
    stop: int,
    odds: Odds,
    tables: Tables,
    places: Ints,
    span: tuple[int, int],
    opponents: Ints,
    tie: float,
    out: Floats,
) -> None:
    """The columns from `start` to `stop` of out[vector, opponent]."""
    terms, ragged = scratch(places.shape[1] * (span[1] - span[0] + 1) * W), scratch(W)
    on_lines = out.ctypes.data % 64 == 0 and out.shape[1] % 8 == 0
    for first in range(start, stop, W):
        count = min(W, stop - first)
        _fill_terms(odds, tables, opponents[first : first + count], tie, *span, terms)
        for row in range(len(places)):
            value = load(terms, places[row, 0] * W, W)
            for j in range(1, places.shape[1]):
                value += load(terms, places[row, j] * W, W)
            if count == W and on_lines:
                stream_out(out, row * out.shape[1] + first, value)
            elif count == W:
                store(out, row * out.shape[1] + first, value)
            else:
                store(ragged, 0, value)
                for lane in range(count):
                    out[row, first + lane] = ragged[lane]
    flush_streams(out)


@kernel
def _round_terms(terms: Floats, first_point: int, rounded: Ints) -> None:
    """Two blocks of terms side by side, in 16 bits, so that they sum to the edge over a half."""
    for half in range(2):
        for place in range(terms.shape[1] // W):
            exact = terms[half, place * W : (place + 1) * W]
            coarse = rounded[(2 * place + half) * W : (2 * place + half + 1) * W]
            offset = 0.5 if place < first_point else 0.0
            for lane in range(W):
                coarse[lane] = np.int32(np.rint((exact[lane] - offset) * _UNITS))


@kernel
def count_wins(
    start: int,
    stop: int,
    odds: Odds,
    tables: Tables,
    places: Ints,
    span: tuple[int, int],
    cutoffs: Ints,
    level: float,
    record: Ints,
) -> None:
    """Add to record[wins or losses, vector] the games of `start` to `stop` with earlier ones.

    Only the sign of an edge matters, so 16-bit terms decide a game, at a quarter of the memory
    traffic. Where their rounding could change the sign, the exact terms decide it.
    """
    points, levels = places.shape[1], span[1] - span[0] + 1
    terms = scratch(2 * points * levels * W).reshape(2, -1)
    rounded = scratch(points * levels * WIDE // 4).view(np.int16)
    doubt, tallies = (points + 1) // 2, np.empty((2, WIDE), np.int32)
    winning, losing = splat(np.int16(doubt), WIDE), splat(np.int16(-doubt), WIDE)
    zero, one = splat(np.int32(0), WIDE), splat(np.int32(1), WIDE)
    for first in range(start, stop, WIDE):
        last = min(first + WIDE, stop)
        for at in range(first, last, W):
            opponents = cutoffs[at : min(at + W, last)]
            _fill_terms(odds, tables, opponents, 0.5, *span, terms[(at - first) // W])
        _round_terms(terms, levels, rounded)
        present, wins, losses = -1 if last - first == WIDE else (1 << last - first) - 1, zero, zero
        for row in range(last - 1):
            edge = load(rounded, places[row, 0] * WIDE, WIDE)
            for j in range(1, points):
                edge += load(rounded, places[row, j] * WIDE, WIDE)
            later = present & (-1 << max(0, row - first + 1))
            won, lost = above(edge, winning) & later, above(losing, edge) & later
            close = later & ~(won | lost)
            while close:
                lane, exact = lowest_bit(close), -0.5
                for j in range(points):
                    exact += terms[lane // W, places[row, j] * W + lane % W]
                won |= np.int64(exact > level) << lane
                lost |= np.int64(exact < -level) << lane
                close &= close - 1
            record[0, row] += count_bits(won)
            record[1, row] += count_bits(lost)
            wins, losses = wins + choose(lost, one, zero), losses + choose(won, one, zero)
        store(tallies, 0, wins)
        store(tallies, WIDE, losses)
        for lane in range(last - first):
            record[0, first + lane] += tallies[0, lane]
            record[1, first + lane] += tallies[1, lane]
