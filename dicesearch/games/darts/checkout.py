"""The fewest darts or visits from every score.

Every aim at every position would make billions of transitions. So each round solves the leg with
a shortlist of aims for each position, then tries every aim against those values, and adds the best.
When none gains, the values satisfy the Bellman equation over the whole grid.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from dicesearch import limits
from dicesearch.bellman.solver import METHODS
from dicesearch.errors import InputError, SolverError, require_choice
from dicesearch.games.darts import board, certificate, rules, thrower
from dicesearch.games.darts.aims import best_aims, solve_among
from dicesearch.games.darts.estimate import Throws, estimate_sigma
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner import driver
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome, Search
from dicesearch.runner.workers import Workers

HIGHEST_SCORE = 1001
WIDEST_GRID = 5
ON_THE_BOARD, FARTHEST_REACH = 170, 250

_TOLERANCE = 1e-11
_COARSE_MM = 4


def darts(
    sigma: float | None = None,
    *,
    covariance: ArrayLike | None = None,
    throws: Throws | None = None,
    score: int = 501,
    rule: str = "dart",
    thrown: str | Sequence[str] = (),
    method: str = "auto",
    grid: int = 1,
    reach: int = ON_THE_BOARD,
    **options: Unpack[driver.RunOptions],
) -> Run:
    """Where to aim from every score up to `score`, and the darts or visits that it takes.

    The thrower is given by one of `sigma` in mm, `covariance` in square mm, and `throws` at the
    bull. `thrown` names the regions hit so far in a visit that began on `score`.
    """
    if sum(given is not None for given in (sigma, covariance, throws)) != 1:
        raise InputError(
            "Describe the thrower with one of --sigma MM, --covariance XX XY YY and --throws FILE."
        )
    estimate = None if throws is None else estimate_sigma(throws)
    sigma = estimate.sigma if estimate else sigma
    names = re.findall(r"[^\s,]+", thrown) if isinstance(thrown, str) else thrown
    settings = {
        "covariance": thrower.covariance_of(sigma, covariance).tolist(),
        "sigma": sigma,
        "estimate": asdict(estimate) if estimate else None,
        "score": score,
        "rule": rule,
        "thrown": [board.REGIONS[board.region_named(str(name))] for name in names],
        "method": method,
        "grid": grid,
        "reach": reach,
    }
    return driver.start(Checkout, settings, **options)


class Checkout(Search):
    """The search behind `darts`. An iteration is one round of solving and then trying every aim."""

    kind = "darts"
    unit = "rounds"

    def __init__(self, settings: Tree, seed: int) -> None:
        super().__init__(settings, seed)
        if settings["score"] == 1:
            raise InputError(
                "A score of 1 cannot be finished: the last dart must be a double, so leaving 1 is "
                f"a bust. --score must be from 2 to {HIGHEST_SCORE:,}."
            )
        require_choice("--rule", settings["rule"], rules.DARTS_A_TURN)
        require_choice("--method", settings["method"], METHODS)
        self.score = limits.require_whole("--score", settings["score"], 2, HIGHEST_SCORE)
        self.grid = limits.require_whole("--grid", settings["grid"], 1, WIDEST_GRID)
        reach = limits.require_whole("--reach", settings["reach"], ON_THE_BOARD, FARTHEST_REACH)
        self.covariance = thrower.covariance_of(None, settings["covariance"])
        self.aims = thrower.aim_grid(self.grid, reach)
        self.leg = rules.leg(self.score, settings["rule"])
        self.position = self._position_after(settings["thrown"])

    @cached_property
    def chances(self) -> Floats:
        """The thrower's chance of each region from each aim, as [aim, region]."""
        return thrower.hit_chances(self.covariance, self.aims)

    def begin(self) -> Tree:
        """Return the state before any round, when the residual is not yet known."""
        return {"residual": None}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        """Solve the leg with the shortlisted aims, then add each position's best other aim."""
        shortlist = state["shortlist"] if state["iterations"] else self._first_shortlist()
        method = self.settings["method"]
        # The dart rule has only lone loops. Their closed form would leave a method nothing to do.
        whole = method != "auto" and self.settings["rule"] == "dart"
        solution, chosen = solve_among(self.leg, self.chances, shortlist, method, not whole)
        if not solution.converged:
            raise SolverError(f"--method {method} did not converge for this thrower. Try auto.")
        values, residual = solution.values, None
        # Early rounds try only every fourth aim each way, at a sixteenth of the cost.
        coarse = state["residual"] is None and self.grid < _COARSE_MM
        if coarse:
            few = np.flatnonzero((self.aims % _COARSE_MM == 0).all(axis=1))
            rivals, gains = self._rivals(values, self.chances[few])
            rivals, coarse = few[rivals], bool(gains.max() > 1e-4 * values.max())
        if not coarse:
            rivals, gains = self._rivals(values, self.chances)
            residual = max(solution.residual, float(abs(gains).max()))
            residual = self._certified(state, values, chosen, residual)
        return {
            "iterations": state["iterations"] + 1,
            "values": values,
            "shortlist": np.column_stack([chosen, rivals, shortlist[:, 1:3]]).astype(np.int32),
            "residual": residual,
        }

    def status(self, state: Tree) -> str | None:
        """Return `converged` once the certified residual is within the tolerance."""
        residual = state["residual"]
        done = residual is not None and residual <= _TOLERANCE * state["values"].max()
        return "converged" if done else None

    def gauges(self, state: Tree) -> dict[str, float]:
        """Return the expected darts or visits from the position that was asked about."""
        return {"expected": self._expected(state, self.position)}

    def outcome(self, state: Tree) -> Outcome:
        """Return the advice for the position asked about, and for every lower score."""
        points = self.chances @ board.POINTS
        heaviest = self.aims[points.argmax()]
        first_dart = 1 + self.chances @ state["values"][self.leg.after[self.position]]
        checkouts = [self._advice(state, self.leg.start(s)) for s in range(2, self.score + 1)]
        result = {
            **self.settings,
            **self._advice(state, self.position),
            "residual": state["residual"],
            "best_for_points": {**_aimed(heaviest), "points": float(points.max())},
            "checkouts": checkouts,
        }
        return Outcome(result, {"expected_by_aim": self._image(first_dart)})

    def _certified(self, state: Tree, values: Floats, chosen: Ints, residual: float) -> float:
        """Return the residual, which the second check has confirmed if it would end the search."""
        allowed = _TOLERANCE * values.max()
        if residual <= allowed:
            second = certificate.residual(self.leg, self.chances, values, chosen, self.position)
            if second <= allowed:
                return max(residual, second)
            residual = second
        elif state["residual"] is None or (state["values"] - values).max() > allowed / 10:
            return residual  # the values are still falling, so more rounds will help
        raise SolverError(
            f"The aims fail their check, with a Bellman residual of {residual:.3g}. "
            "Try another --method."
        )

    def _position_after(self, thrown: Sequence[str]) -> int:
        position = self.leg.start(self.score)
        if thrown and self.settings["rule"] == "dart":
            raise InputError("--thrown needs --rule visit. Otherwise give what is left as --score.")
        for name in thrown:
            position = self.leg.after[position, board.region_named(name)]
            if position == rules.FINISHED:
                raise InputError(
                    f"--thrown finishes the leg with {name}: nothing is left to throw."
                )
            if self.leg.costs[position]:
                raise InputError(
                    f"The visit is over after {name}. For the next one, leave out --thrown and "
                    f"give --score {self.leg.scores[position]}."
                )
        return int(position)

    def _first_shortlist(self) -> Ints:
        """Single 1 and double 1 finish from any score, and scoring heavily saves a few rounds."""
        ones = self.chances[:, [board.region_named("S1"), board.region_named("D1")]].argmax(axis=0)
        return np.tile([*ones, (self.chances @ board.POINTS).argmax()], (len(self.leg.scores), 1))

    def _rivals(self, values: Floats, chances: Floats) -> tuple[Ints, Floats]:
        """Each position's best aim against these values, and what it gains on them."""
        rivals, least = best_aims(chances, values[self.leg.after])
        return rivals, values - self.leg.costs - least

    def _expected(self, state: Tree, position: int) -> float:
        """A visit under way counts as one."""
        return float(state["values"][position] + 1 - self.leg.costs[position])

    def _advice(self, state: Tree, position: int) -> Tree:
        chosen = state["shortlist"][:, 0]
        route: list[str] = []
        at = position
        while len(route) < 3 and at != rules.FINISHED:
            region = board.target_at(*self.aims[chosen[at]].tolist())
            route.append(board.REGIONS[region])
            at = self.leg.after[at, region]
            if self.leg.costs[at] and self.settings["rule"] == "visit":
                break
        return {
            "score": int(self.leg.scores[position]),
            "expected": self._expected(state, position),
            **_aimed(self.aims[chosen[position]]),
            "route": route,
        }

    def _image(self, figures: Floats) -> np.ndarray:
        """[x, y] on the grid of aims, with NaN beyond their reach."""
        cells = (self.aims - self.aims.min()) // self.grid
        image = np.full(cells.max(axis=0) + 1, np.nan, np.float32)
        image[cells[:, 0], cells[:, 1]] = figures
        return image


def _aimed(aim: Ints) -> Tree:
    return {"aim": aim.tolist(), "region": board.REGIONS[board.target_at(*aim.tolist())]}
