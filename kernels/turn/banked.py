"""The two sweeps of one turn, with a vector lane for each banked score.

Position x is a banked score, or a lead. Stopping on total t is worth worth[x + t], and a bust
bust_worth[x]. Positions come in blocks of `BLOCK`.

Most choices are plain from one roll's gain. Below `bands[block, point, 0]` the whole block rolls,
and from `bands[block, point, 1]` it stops, so the sweeps cover only the band between: `stops` and
`busts`, the endings of a cutoff, say how a turn enters it. `rolls[block, point, total - floor]`
is the mask of lanes that roll there.
"""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.simd import above, choose, fma, load, scratch, splat, store
from dicesearch.kernels.turn.odds import Odds

BLOCK = W = 32


@kernel
def look_ahead(odds: Odds, worth: Floats, end: int, width: int) -> Floats:
    """[0, j, u] + bust[j] bust_worth is what exactly one more roll gains at u = x + t.

    [1, j, u] is the most of that from u on. From `end`, no more rolls are allowed.
    """
    ahead = np.empty((2, len(odds.points), width))
    for j in range(len(odds.points)):
        gain, best_later, best = ahead[0, j], ahead[1, j], -np.inf
        for u in range(0, width, W):
            # Summing differences gives exact zeros, and so no rolling, where the worth is level.
            here, rise = load(worth, u, W), splat(0.0, W)
            for d in range(odds.shortest, odds.longest + 1):
                rise = fma(splat(odds.step[d, j], W), load(worth, u + d, W) - here, rise)
            store(gain, u, rise - splat(odds.bust[j], W) * here)
        for u in range(end, width):
            gain[u] = -np.inf
        for back in range(width):
            at = np.uint64(width - 1 - back)  # unsigned, to skip the test for a negative index
            best = gain[at] if gain[at] > best else best
            best_later[at] = best
    return ahead


@kernel
def find_bands(odds: Odds, ahead: Floats, bust_worth: Floats, end: int, highest_floor: int) -> Ints:
    """Rolling is right while one roll loses nothing, and wrong past the last one that gains."""
    bands = np.empty((len(bust_worth) // W, len(odds.points), 2), np.int64)
    for j in range(len(odds.points)):
        gain, best_later, point = ahead[0, j], ahead[1, j], odds.points[j]
        for block in range(len(bands)):
            x = block * W
            bar = splat(-odds.bust[j], W) * load(bust_worth, x, W)
            height, high = point, end - x
            while height < high:
                middle = (height + high) // 2
                if above(load(best_later, x + middle, W), bar):
                    height = middle + 1
                else:
                    high = middle
            floor = point
            while floor < min(height, highest_floor) and not above(bar, load(gain, x + floor, W)):
                floor += 1
            # A lane with nothing left to gain stops, though rolling would cost it nothing.
            while floor > point and above(load(best_later, x + floor - 1, W), bar) != 2**W - 1:
                floor -= 1
            bands[block, j, 0], bands[block, j, 1] = floor, height
    return bands


@kernel
def sweep_back(
    start: int,
    stop: int,
    odds: Odds,
    stops: Floats,
    worth: Floats,
    ahead: Floats,
    bust_worth: Floats,
    bands: Ints,
    rolls: Ints,
    values: Floats,
) -> None:
    """Fill `rolls` with the best choices, and `values` with each position's before it opens.

    The edge, what playing on is worth over stopping, is one roll's gain plus the edge after it.
    """
    zero, step, lanes = splat(0.0, W), odds.step.reshape(-1), len(odds.bust)
    edge = scratch((rolls.shape[2] + odds.longest) * W)
    for block in range(start, stop):
        busting, value = load(bust_worth, block * W, W), zero
        for j in range(len(odds.points)):
            floor, height = bands[block, j, 0], bands[block, j, 1]
            bust_share = splat(odds.bust[j], W) * busting
            row = j * ahead.shape[2] + block * W + floor
            for k in range(height - floor, height - floor + odds.longest):
                store(edge, k * W, zero)
            for k in range(height - floor - 1, -1, -1):
                rolling = load(ahead, row + k, W) + bust_share
                for d in range(odds.longest, odds.shortest - 1, -1):
                    chance = splat(step[np.uint64(d * lanes + j)], W)
                    rolling = fma(chance, load(edge, (k + d) * W, W), rolling)
                rolls[block, j, k] = again = above(rolling, zero)
                store(edge, k * W, choose(again, rolling, zero))
            for k in range(odds.longest):
                entered = load(worth, block * W + floor + k, W) - busting + load(edge, k * W, W)
                value = fma(splat(stops[j, floor, k], W), entered, value)
        store(values, block * W, busting + value)


@kernel
def _sweep_forward(
    odds: Odds,
    stops: Floats,
    busts: Floats,
    bands: Ints,
    rolls: Ints,
    rolled: Floats,
    ended: Floats,
) -> int:
    """One block's chances of ending on each total, in rows 1 on, and of a bust, in row 0.

    Returns how many totals there are.
    """
    zero, step, lanes = splat(0.0, W), odds.step.reshape(-1), len(odds.bust)
    busted, totals = splat(odds.opening_bust, W), 0
    for j in range(len(odds.points)):
        floor, height, risked = bands[j, 0], bands[j, 1], zero
        while totals < height + odds.longest:
            totals += 1
            store(ended, totals * W, zero)
        for k in range(height - floor + odds.longest):
            here = splat(stops[j, floor, k], W) if k < odds.longest else zero
            for d in range(min(k, odds.longest), max(odds.shortest - 1, k - height + floor), -1):
                chance = splat(step[np.uint64(d * lanes + j)], W)
                here = fma(chance, load(rolled, (k - d) * W, W), here)
            going = choose(np.int64(rolls[j, k]), here, zero) if k < height - floor else zero
            store(rolled, k * W, going)
            risked += going
            at = (1 + floor + k) * W
            store(ended, at, load(ended, at, W) + (here - going))
        busted += fma(risked, splat(odds.bust[j], W), splat(busts[j, floor], W))
    store(ended, 0, busted)
    return totals


@kernel
def follow_blocks(
    start: int,
    stop: int,
    odds: Odds,
    endings: tuple[Floats, Floats],
    bands: Ints,
    rolls: Ints,
    worths: Floats,
    bust_worths: Floats,
    values: Floats,
) -> None:
    """values[layer, x]: what these choices are worth by each of several other worths."""
    rolled = scratch((rolls.shape[2] + odds.longest) * W)
    ended = scratch((bands[start:stop].max() + odds.longest + 1) * W)
    for block in range(start, stop):
        totals = _sweep_forward(odds, *endings, bands[block], rolls[block], rolled, ended)
        for layer in range(len(worths)):
            worth, x = worths[layer], block * W
            busting, value = load(bust_worths[layer], x, W), splat(0.0, W)
            for total in range(totals):
                value = fma(
                    load(ended, (1 + total) * W, W), load(worth, x + total, W) - busting, value
                )
            store(values[layer], x, busting + value)


@kernel
def spread_blocks(
    start: int,
    stop: int,
    odds: Odds,
    endings: tuple[Floats, Floats],
    bands: Ints,
    rolls: Ints,
    mass: Floats,
    landed: Floats,
    busted: Floats,
) -> None:
    """Where `mass[x]` goes: `busted[x]`, and `landed[block, u]` for the position block * W + u."""
    rolled = scratch((rolls.shape[2] + odds.longest) * W)
    ended = scratch((bands[start:stop].max() + odds.longest + 1) * W)
    for block in range(start, stop):
        totals = _sweep_forward(odds, *endings, bands[block], rolls[block], rolled, ended)
        share, row = load(mass, block * W, W), landed[block]
        # Totals a block apart come together, so that no load overlaps the store before it.
        for offset in range(W):
            for total in range(offset, totals, W):
                store(row, total, fma(share, load(ended, (1 + total) * W, W), load(row, total, W)))
        store(busted, block * W, share * load(ended, 0, W))


@kernel
def gather_blocks(landed: Floats) -> Floats:
    """Sum the blocks' endings in their order, whichever thread found each."""
    positions = np.zeros(len(landed) * W + landed.shape[1])
    for block in range(len(landed)):
        shifted = positions[block * W :]
        for u in range(landed.shape[1]):
            shifted[u] += landed[block, u]
    return positions
