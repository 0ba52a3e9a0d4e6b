"""Seeded random numbers for compiled games: Steele, Lea and Flood's SplitMix64.

Every game has a stream of its own, so a result does not depend on how games are shared out.
"""

import numpy as np

from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.jit import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def stream(seed: int, index: int) -> np.uint64:
    """Return the first state of a seed's `index`-th stream of random numbers."""
    return _scramble(_scramble(np.uint64(seed) + _GOLDEN) + np.uint64(index) * _GOLDEN)


@kernel
def draw(state: np.uint64) -> tuple[np.uint64, float]:
    """Return the generator's next state, and a uniform number in [0, 1)."""
    state = np.uint64(state) + _GOLDEN
    return state, float(np.int64(_scramble(state) >> np.uint64(11))) * 2.0**-53


@kernel
def throw(state: np.uint64, sides: int) -> tuple[np.uint64, int]:
    """Return the generator's next state, and a fair die's face from 1 to `sides`."""
    state, fraction = draw(state)
    return state, int(fraction * sides) + 1


@kernel
def fill_throws(seed: int, index: int, sides: int, faces: Ints) -> None:
    """Fill `faces` with the first throws of a seed's `index`-th stream."""
    state = stream(seed, index)
    for place in range(len(faces)):
        state, faces[place] = throw(state, sides)
