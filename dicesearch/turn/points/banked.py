"""One turn from every banked score at once.

From position x, stopping on total t is worth `worth[x + t]`, which is level past its end, and a
bust is worth `bust_worth[x]`.
"""

from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, padded, round_up
from dicesearch.kernels.threads import in_parallel
from dicesearch.kernels.turn import banked as kernels
from dicesearch.kernels.turn.banked import BLOCK
from dicesearch.turn.interface import BestPlays, Play
from dicesearch.turn.points.batches import endings
from dicesearch.turn.points.odds import PointOdds
from dicesearch.turn.points.plays import Rule
from dicesearch.turn.stakes import LineStakes

_WORK_A_CALL = 50_000
_HIGHEST_FLOOR = 2_047


class RollMasks(NamedTuple):
    """Roll or stop, for every position, point and total; see `kernels.turn.banked`."""

    bands: Ints
    rolls: Ints

    @property
    def grain(self) -> int:
        """Enough blocks to be worth waking another thread for."""
        return max(1, _WORK_A_CALL // max(1, self.rolls[0].size))


class BestRules(BestPlays):
    """The best stopping rule from each banked score, with a vector lane for each score."""

    def __init__(self, turn: PointOdds, stakes: LineStakes) -> None:
        self.turn = turn
        self._values, self.choices = turn_values(turn, stakes.worth, stakes.bust)

    @property
    def values(self) -> Floats:
        return self._values

    def play(self, banked: int) -> Play:
        block, lane = divmod(banked, BLOCK)
        bands, masks = (each[block : block + 1] for each in self.choices)
        roll = np.zeros((bands.max(initial=0), len(self.turn.points)))
        for j, (floor, height) in enumerate(bands.reshape(-1, 2).tolist()):
            roll[:floor, j] = 1
            roll[floor:height, j] = masks[0, j, : height - floor] >> lane & 1
        return Rule(self.turn, roll)

    def values_for(self, stakes: LineStakes) -> Floats:
        return followed(self.turn, self.choices, stakes.worth, stakes.bust)

    def spread(self, chances: Floats) -> tuple[Floats, Floats]:
        landed, busted = spread(self.turn, self.choices, chances)
        return landed, np.array([busted, 0 * busted])


def _level(worth: Floats, length: int) -> Floats:
    longer = np.empty((*worth.shape[:-1], length))
    longer[..., : worth.shape[-1]] = worth
    longer[..., worth.shape[-1] :] = worth[..., -1:]
    return longer


def turn_values(turn: PointOdds, worth: Floats, bust_worth: Floats) -> tuple[Floats, RollMasks]:
    """The best value from each position of `bust_worth`, and the choices that earn it."""
    count, end = len(bust_worth), len(worth) - 1
    width = round_up(max(count, end) + BLOCK, BLOCK)
    level = _level(worth, width + 2 * turn.longest + BLOCK)
    busting = _level(bust_worth, round_up(count, BLOCK))
    ahead = kernels.look_ahead(turn.odds, level, end, width)
    bands = kernels.find_bands(turn.odds, ahead, busting, end, _HIGHEST_FLOOR)
    widest = int((bands[..., 1] - bands[..., 0]).max())
    choices = RollMasks(bands, np.empty((*bands.shape[:2], widest), np.uint32))
    stops, values = endings(turn, _HIGHEST_FLOOR)[0], np.empty(len(busting))
    arguments = (turn.odds, stops, level, ahead, busting, *choices, values)
    in_parallel(kernels.sweep_back, len(bands), choices.grain, *arguments)
    return values[:count], choices


def followed(turn: PointOdds, choices: RollMasks, worths: Floats, bust_worths: Floats) -> Floats:
    """The values [layer, position] of the choices, by each layer of other worths."""
    size = len(choices.bands) * BLOCK
    reach = size + int(choices.bands.max())  # The choices may roll on past these worths' end.
    level = _level(worths, max(reach, worths.shape[1]) + 2 * turn.longest + BLOCK)
    values, tables = np.empty((len(worths), size)), endings(turn, _HIGHEST_FLOOR)
    arguments = (turn.odds, tables, *choices, level, _level(bust_worths, size), values)
    in_parallel(kernels.follow_blocks, len(choices.bands), choices.grain, *arguments)
    return values[:, : bust_worths.shape[1]]


def spread(turn: PointOdds, choices: RollMasks, mass: Floats) -> tuple[Floats, Floats]:
    """Where a turn takes `mass[x]`: what stops on each position, and what busts from it."""
    blocks = -(-len(mass) // BLOCK)
    if (more := blocks - len(choices.bands)) > 0:  # there the worth is level, and nobody rolls
        idle = np.broadcast_to(turn.odds.points[:, None], (more, len(turn.points), 2))
        choices = RollMasks(np.vstack([choices.bands, idle]), padded(choices.rolls, blocks, axis=0))
    landed = np.zeros((blocks, choices.bands[:blocks].max() + turn.longest + BLOCK))
    busted, tables = np.empty(blocks * BLOCK), endings(turn, _HIGHEST_FLOOR)
    arguments = (turn.odds, tables, *choices, padded(mass, blocks * BLOCK), landed, busted)
    in_parallel(kernels.spread_blocks, blocks, choices.grain, *arguments)
    return kernels.gather_blocks(landed), busted[: len(mass)]
