"""One hidden round for two, as a sparse linear programme.

A strategy is a vector z >= 0 with `keeps @ z = start`, and `scores @ z` is its distribution. By
duality, the best reply to a worth w earns the least `start @ v` with `keeps.T @ v >= scores.T @ w`.
The worth is linear in z too, so one programme minimises the best reply's earnings.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy import sparse

from dicesearch.errors import SolverError
from dicesearch.kernels.arrays import Floats
from dicesearch.runner.deadline import OutOfTime, seconds_left
from dicesearch.turn.flows import Flows
from dicesearch.turn.points import batches
from dicesearch.turn.points.turn import PointTurn

_MAGNIFIED = 16
"""HiGHS drops every coefficient below 1e-12, so all the rows are multiplied by this."""
_OPTIONS = {
    "output_flag": False,
    # With lopsided dice, presolve fails or exhausts the memory.
    "presolve": "off",
    "ipm_iteration_limit": 200,
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


class _Space(NamedTuple):
    keeps: Any
    start: Floats
    scores: Any
    flows: Callable[[Floats], Flows]


def solve(turn: PointTurn, top: int, space: str, tie: float, room: float) -> tuple[Floats, Floats]:
    """The policy that concedes least, and its best opponent's, when both stop by `top`.

    The opponent values a tie at `tie`. It raises a SolverError if HiGHS finds no optimum.
    """
    strategies = _mixed_cutoffs(turn, top) if space == "cutoffs" else _any_rule(turn, top, room)
    own, rival = (turn.policy_of(strategies.flows(z)) for z in _solve(turn, strategies, tie))
    return own, rival


def _any_rule(turn: PointTurn, top: int, room: float) -> _Space:
    """z is the flow that rolls on from, and that stops at, each (point, total).

    Good play seldom rolls on far past the cutoff for the best mean, so no point does past `room`
    times as far. That halves the programme.
    """
    odds, size, count = turn.odds, top + turn.longest, len(turn.points)
    enough = (np.array(turn.highest_mean_cutoffs) + turn.longest) * room
    keeps, scores, spans = [], [], []
    for j, point in enumerate(turn.points):
        rolling = max(0, int(min(top, enough[j])) - point)
        rows, sums = rolling + turn.longest, np.flatnonzero(odds.step[:, j])
        arrive = sum(odds.step[d, j] * sparse.eye_array(rows, rolling, k=-d) for d in sums)
        keeps.append(
            sparse.hstack([sparse.eye_array(rows, rolling) - arrive, sparse.eye_array(rows)])
        )
        busts = sparse.eye_array(size, 1) @ sparse.csr_array(np.full((1, rolling), odds.bust[j]))
        scores.append(sparse.hstack([busts, sparse.eye_array(size, rows, k=-point)]))
        spans += [(0, j, point, rolling), (1, j, point, rows)]
    start = [odds.opening[point, j] * np.eye(1, rows)[0] for _, j, point, rows in spans[1::2]]

    def flows(z: Floats) -> Flows:
        both, parts = np.zeros((2, size, count)), np.cumsum([span[-1] for span in spans])
        for (stops, j, point, rows), part in zip(spans, np.split(z, parts[:-1]), strict=True):
            both[stops, point : point + rows, j] = part
        return turn.flows_of(both[0], both[1])

    return _Space(sparse.block_diag(keeps), np.concatenate(start), sparse.hstack(scores), flows)


def _mixed_cutoffs(turn: PointTurn, top: int) -> _Space:
    """z is the chance of each cutoff for each point. A turn has one point, so that says it all."""
    (stops, busts), count, size = batches.endings(turn, top), len(turn.points), top + turn.longest
    cutoffs = [np.arange(point, top + 1) for point in turn.points]
    ends = []
    for j, own in enumerate(cutoffs):
        rows = own[:, None] + np.arange(turn.longest)
        at = (rows.ravel(), np.arange(len(own)).repeat(turn.longest))
        ends.append(sparse.csr_array((stops[j, own, : turn.longest].ravel(), at), (size, len(own))))
    lost = np.concatenate([busts[j, own] for j, own in enumerate(cutoffs)])
    scores = sparse.hstack(ends) + sparse.eye_array(size, 1) @ sparse.csr_array(lost[None])

    def flows(z: Floats) -> Flows:
        rolled, stopped = np.zeros((2, size, count))
        for j, chances in enumerate(np.split(z, np.cumsum([len(own) for own in cutoffs])[:-1])):
            stopped[:, j], totals = ends[j] @ chances, cutoffs[j][:-1]
            higher = np.cumsum(chances[::-1])[-2::-1]
            rolled[totals, j] = batches.passing(turn, top)[totals, j] * higher
        return turn.flows_of(rolled, stopped)

    keeps = sparse.block_diag([sparse.csr_array(np.ones((1, len(own)))) for own in cutoffs])
    return _Space(keeps, np.ones(count), scores, flows)


def _solve(turn: PointTurn, space: _Space, tie: float) -> tuple[Floats, Floats]:
    """The strategy, and its opponent's from the duals. The opponent values a tie at `tie`."""
    keeps, start, scores, _ = space
    (states, choices), size, lost = keeps.shape, scores.shape[0], turn.odds.opening_bust
    same, before = sparse.eye_array(size), sparse.eye_array(size, k=-1)
    rise = tie * same + (1 - tie) * before
    blocks = [
        [keeps, None, None],
        [-rise @ scores, same - before, None],
        [None, -scores.T, keeps.T],
    ]
    matrix = _MAGNIFIED * sparse.block_array(blocks, format="csc")
    matrix.eliminate_zeros()
    equal = _MAGNIFIED * np.append(start, rise @ (lost * np.eye(1, size)[0]))
    programme = highspy.HighsLp()
    programme.num_row_, programme.num_col_ = matrix.shape
    programme.col_cost_ = np.concatenate([np.zeros(choices), lost * np.eye(1, size)[0], start])
    programme.col_lower_ = np.append(np.zeros(choices), np.full(size + states, -np.inf))
    programme.col_upper_ = np.full(matrix.shape[1], np.inf)
    programme.row_lower_ = np.append(equal, np.zeros(choices))
    programme.row_upper_ = np.append(equal, np.full(choices, np.inf))
    held = programme.a_matrix_
    held.start_, held.index_, held.value_ = matrix.indptr, matrix.indices, matrix.data
    for method in ("simplex", "ipm"):
        solver = highspy.Highs()
        bounds = {"time_limit": seconds_left(), "simplex_iteration_limit": 10 * sum(matrix.shape)}
        for option, value in {**_OPTIONS, **bounds, "solver": method}.items():
            if solver.setOptionValue(option, value) != highspy.HighsStatus.kOk:
                raise SolverError(f"HiGHS refused its option {option}. Upgrade highspy.")
        solver.passModel(programme)
        solver.run()
        if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            solver.setBasis(solver.getBasis())  # a fresh factorisation sheds the pivots' rounding
            solver.run()
        if solver.getModelStatus() == highspy.HighsModelStatus.kTimeLimit:
            raise OutOfTime
        if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            found = solver.getSolution()
            both = np.array([found.col_value[:choices], found.row_dual[-choices:]])
            both[1] *= _MAGNIFIED
            both[both < 1e-15] = 0
            return both[0], both[1]
    raise SolverError("HiGHS could not solve the linear programme. Use --method double-oracle.")
