"""Value iteration, policy iteration and linear programming.

Each solves a part: a model whose last state is its only terminal one, worth 0. Only policies that
finish count. Strict improvements on such a policy still finish, unless some loop gains for ever.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dicesearch.bellman.model import Model
from dicesearch.errors import SolverError
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bellman.sweeps import ROUNDING, sweep


class Answer(NamedTuple):
    """A method's result for a part. `settled` is false if it ran out of iterations."""

    values: Floats
    policy: Ints
    iterations: int
    settled: bool


class Unbounded(Exception):
    """Raised when going round these states for ever beats every way to finish."""

    def __init__(self, states: Ints) -> None:
        self.states = states


def value_iteration(part: Model, tol: float, most: int) -> Answer:
    """Sweep the Bellman equation over the part until the values settle, `most` times at most."""
    # From zero, a free loop could pass for a solution. From a policy's values it cannot.
    policy = part.finishing_policy()
    values = _evaluate(part, policy)
    sweeps, settled = sweep(*part.arrays, np.arange(part.size - 1), values, policy, tol, most)
    _require_finishing(part, policy)
    return Answer(values, policy, sweeps, settled)


def policy_iteration(part: Model, tol: float, most: int, policy: Ints | None = None) -> Answer:
    """Evaluate a policy and improve it until it is stable, by Howard's method.

    In a game this is Hoffman and Karp's method: one side moves only against a best reply.
    """
    policy = part.finishing_policy() if policy is None else policy
    may_loop, signs = part.endless().size, part.signs[part.owners]
    seen = set()
    for done in range(1, most + 1):
        values = _evaluate(part, policy)
        worth = signs * (part.rewards + part.transitions @ values)
        best = _best_actions(part, worth)
        better = worth[best] > worth[policy[:-1]] + ROUNDING * abs(values).max()
        if (replies := better & (part.signs[:-1] < 0)).any():
            better = replies
        # Only rounding can bring a policy back, and the residual then says how good it is.
        if not better.any() or (mark := hash(policy.tobytes())) in seen:
            return Answer(values, policy, done, True)
        seen.add(mark)
        if done < most:
            policy = np.append(np.where(better, best, policy[:-1]), -1)
            if may_loop:
                _require_finishing(part, policy)
    return Answer(values, policy, most, False)


def linear_programming(part: Model, tol: float, most: int) -> Answer:
    """Solve the part as a linear programme.

    HiGHS stops at 1e-10, so its policy is evaluated afresh and any near tie is put right.
    """
    policy = dual_policy(part)
    if policy is None or part.following(policy).endless().size:
        policy_iteration(part, tol, most)  # names the states, if an endless gain is the cause
        raise SolverError("The linear programme is too ill-conditioned. Use the method policy.")
    return policy_iteration(part, tol, most, policy)


def dual_policy(part: Model) -> Ints | None:
    """Return the policy that the linear programme's duals give, or None if HiGHS fails.

    For a maximiser it minimises the sum of v subject to v >= r + P v. An action's dual is how often
    it is taken when play starts once from every state.
    """
    import highspy

    matrix = _balance(part, np.arange(len(part.rewards)))
    rows, columns = matrix.shape
    rewards = part.signs[0] * part.rewards
    highs = highspy.Highs()
    for option, setting in (
        ("output_flag", False),
        ("solver", "simplex"),
        ("primal_feasibility_tolerance", 1e-10),
    ):
        highs.setOptionValue(option, setting)
    highs.addVars(columns, np.full(columns, -np.inf), np.full(columns, np.inf))
    highs.changeColsCost(columns, np.arange(columns), np.ones(columns))
    lower, upper = rewards / (abs(rewards).max() or 1), np.full(rows, np.inf)
    highs.addRows(rows, lower, upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    # Presolve is much quicker, but can fail when probabilities span many orders of magnitude.
    for presolve in ("on", "off"):
        highs.setOptionValue("presolve", presolve)
        highs.run()
        if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            return np.append(_best_actions(part, np.array(highs.getSolution().row_dual)), -1)
        highs.clearSolver()
    return None


def _evaluate(part: Model, policy: Ints) -> Floats:
    """Solve v = r + P v."""
    from scipy.sparse.linalg import splu

    try:
        factors = splu(_balance(part, policy[:-1]).tocsc())
    except RuntimeError:
        raise SolverError("A chance of finishing is too small for floating point.") from None
    return np.append(factors.solve(part.rewards[policy[:-1]]), 0.0)


def _balance(part: Model, actions: Ints) -> csr_array:
    """Some rows of I - P. The diagonal is the chance of leaving: 1 - P(stay) would lose digits."""
    taken, owners = part.transitions[actions], part.owners[actions]
    rows = np.repeat(np.arange(len(actions)), np.diff(taken.indptr))
    leaves = taken.indices != owners[rows]
    leaving = np.bincount(rows, taken.data * leaves, len(actions))
    inside = leaves & (taken.indices < part.size - 1)
    places = np.append(rows[inside], range(len(actions))), np.append(taken.indices[inside], owners)
    entries = np.append(-taken.data[inside], leaving)
    return csr_array((entries, places), (len(actions), part.size - 1))


def _best_actions(part: Model, worth: Floats) -> Ints:
    firsts = part.first_action[:-2]
    top = np.flatnonzero(~(worth < np.maximum.reduceat(worth, firsts)[part.owners]))
    return top[np.searchsorted(top, firsts)]


def _require_finishing(part: Model, policy: Ints) -> None:
    if (circling := part.following(policy).endless()).size:
        raise Unbounded(circling)
