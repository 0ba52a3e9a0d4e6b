"""The regulation board, in mm from its centre: x to the right and y up."""

import math
from dataclasses import dataclass

import numpy as np

from dicesearch.errors import InputError, quoted

RADII = (0.0, 6.35, 15.9, 99.0, 107.0, 162.0, 170.0)
CLOCKWISE = (20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5)
SECTOR = math.tau / len(CLOCKWISE)

REGIONS = ("miss", *(f"{ring}{n}" for ring in "SDT" for n in range(1, 21)), "25", "bull")
POINTS = np.array([0, *(times * n for times in (1, 2, 3) for n in range(1, 21)), 25, 50])
IS_DOUBLE = np.array([name.startswith("D") or name == "bull" for name in REGIONS])
MISS = REGIONS.index("miss")
_SPELLINGS = {name.lower(): region for region, name in enumerate(REGIONS)}
_SPELLINGS |= {"0": MISS, "50": _SPELLINGS["bull"]}
_SPELLINGS |= {str(number): _SPELLINGS[f"s{number}"] for number in CLOCKWISE}


@dataclass(frozen=True)
class Bed:
    """An area between two radii and two bearings. A single has two beds, the others one."""

    region: int
    inner: float
    outer: float
    bearing: float
    """Of its middle, in radians clockwise from the top."""
    width: float


BEDS = (
    Bed(REGIONS.index("bull"), *RADII[0:2], 0, math.tau),
    Bed(REGIONS.index("25"), *RADII[1:3], 0, math.tau),
    *(
        Bed(REGIONS.index(f"{ring}{number}"), inner, outer, place * SECTOR, SECTOR)
        for ring, inner, outer in zip("STSD", RADII[2:-1], RADII[3:], strict=True)
        for place, number in enumerate(CLOCKWISE)
    ),
)


def region_at(x: float, y: float) -> int:
    """Return the index in REGIONS of the region that holds a point."""
    radius, bearing = math.hypot(x, y), math.atan2(x, y)
    for bed in BEDS:
        turn = abs(math.remainder(bearing - bed.bearing, math.tau))
        if bed.inner <= radius <= bed.outer and turn <= bed.width / 2 + 1e-12:
            return bed.region
    return MISS


def target_at(x: float, y: float) -> int:
    """Return the region that an aim is meant for: from outside the board, the nearest double."""
    shrink = min(1, (RADII[-1] - 1) / max(math.hypot(x, y), 1))
    return region_at(x * shrink, y * shrink)


def region_named(name: str) -> int:
    """Return the index of a region as players write it: T20, d16, S5 or 5, 25, bull, miss."""
    if name.lower() not in _SPELLINGS:
        raise InputError(
            f"{quoted(name)} is not on the board. Write S5, D16, T20, 25, bull or miss."
        )
    return _SPELLINGS[name.lower()]
