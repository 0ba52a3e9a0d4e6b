"""Names each aim of a solved leg as a player would: by the bed to look at.

The best point often lies a millimetre or two beyond the wire of a treble, a double or the bull.
Strictly that point is in the bed next door, but the narrow bed is what the player throws at.
"""

import math
from dataclasses import dataclass

import numpy as np

from dicesearch.games.darts import board, rules
from dicesearch.games.darts.checkout import Checkout
from dicesearch.runner.run import Run

WIDEST_SLACK = 5.0
"""An aim is never named for a bed that is more than this many mm away."""
_NARROW = 10  # mm from wire to wire, which takes in every bed but the singles


@dataclass(frozen=True)
class Target:
    """An aim in mm from the centre, and the name of the bed that it is meant for."""

    x: int
    y: int
    name: str


def slack_of(covariance: list[list[float]]) -> float:
    """Return a distance in mm that is too small to matter to this thrower: a quarter of sigma."""
    return min(WIDEST_SLACK, math.sqrt(np.linalg.eigvalsh(covariance)[0]) / 4)


def target(x: int, y: int, slack: float, score: int | None = None) -> Target:
    """Name an aim by the nearest narrow bed within `slack` mm, or else by the bed that holds it.

    A narrow bed that would bust from `score` is never the one meant.
    """
    radius, bearing = math.hypot(x, y), math.atan2(x, y)
    gaps = {
        bed.region: max(bed.inner - radius, radius - bed.outer, 0)
        for bed in board.BEDS
        if bed.outer - bed.inner < _NARROW
        and abs(math.remainder(bearing - bed.bearing, math.tau)) <= bed.width / 2 + 1e-12
        and not (score and _busts(score, bed.region))
    }
    near = [region for region, gap in gaps.items() if gap <= slack]
    region = min(near, key=gaps.__getitem__, default=board.target_at(x, y))
    return Target(x, y, board.REGIONS[region])


def _busts(score: int, region: int) -> bool:
    left = score - int(board.POINTS[region])
    return left < 2 and not (left == 0 and board.IS_DOUBLE[region])


class Targets:
    """The targets of one run, from the position that was asked about and from every score."""

    def __init__(self, run: Run) -> None:
        search = Checkout(run.settings, run.seed)
        self._leg, self._asked, self._visits = search.leg, search.position, run["rule"] == "visit"
        self._aims = search.aims[run.state["shortlist"][:, 0]]
        self._slack = slack_of(run["covariance"])
        x, y = run["best_for_points"]["aim"]
        self.for_points = target(x, y, self._slack)

    def route(self, score: int | None = None) -> list[Target]:
        """Return the next three targets at most, if each is hit. It ends with a visit or a bust.

        Without a `score` to begin a turn on, it starts from the position that was asked about.
        """
        leg, route = self._leg, list[Target]()
        at = self._asked if score is None else self._leg.start(score)
        while len(route) < 3 and at != rules.FINISHED:
            (x, y), left = self._aims[at].tolist(), int(leg.scores[at])
            route.append(target(x, y, self._slack, left))
            region = board.region_named(route[-1].name)
            at = leg.after[at, region]
            if _busts(left, region) or (self._visits and leg.costs[at]):
                break
        return route
