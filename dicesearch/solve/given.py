"""Groups the game states in which a fixed strategy plays the same turn, and values one turn."""

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.openings import get_turn_start
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import Phase, Position
from dicesearch.strategies.base import Strategy
from dicesearch.turn.interface import Play

_MAX_CODE = 2**30


def alike_turns(
    game: Game, player: Strategy, phase: Phase, scores: Ints
) -> tuple[Ints, Ints, Ints]:
    """Group some positions by how the turn goes. Returns what tells the groups apart, as
    [group, part]; one position of each; and each position's group."""
    start = get_turn_start(game, phase, scores)
    parts = *player.play_keys(game, phase, scores), start.state, start.min_bank, start.max_total
    keys = np.array(np.broadcast_arrays(*parts, scores[0])[:-1], int)
    codes = np.zeros(scores.shape[1], int)
    for part in keys[np.ptp(keys, axis=1) > 0]:
        if codes.max() > _MAX_CODE:
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes * (np.ptp(part) + 1) + part - part.min()
    codes = codes.astype(np.min_scalar_type(codes.max()))  # Short integers have a radix sort.
    _, examples, groups = np.unique(codes, return_index=True, return_inverse=True)
    return keys[:, examples].T, examples, groups


def earned(values: Values, at: Position, play: Play) -> float:
    """Return what one play of a turn is worth to the mover, by some values."""
    outcomes, (probabilities,) = play.list_outcomes()
    return float(values.worths(*at, outcomes, at.seat) @ probabilities)
