"""Checks a solution against the whole problem.

The check shares the problem's arrays with the solving methods, and none of their code.
"""

import math

import numpy as np

from dicesearch.bellman.model import Model
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bellman.reach import count_finishing_in_order, count_leading_to


def residual(model: Model, terminal_values: Floats, values: Floats, policy: Ints) -> float:
    """Return the most by which a value differs from one step of the best action or the policy's.

    A terminal state must keep its given value. The residual is infinite if a state's policy is not
    one of its own actions.
    """
    live = np.flatnonzero(model.counts)
    chosen = policy[live]
    if chosen.min(initial=0) < 0 or (model.owners[chosen] != live).any():
        return math.inf
    gains = model.rewards + model.transitions @ values - values[model.owners]
    gains *= model.signs[model.owners]
    ends = np.flatnonzero(model.counts == 0)
    moved = abs(values[ends] - terminal_values[ends])
    return float(np.max([part.max(initial=0) for part in (gains, abs(gains[chosen]), moved)]))


def finishes(model: Model, policy: Ints, order: Ints) -> bool:
    """Say whether the policy leads to a terminal state from everywhere.

    A loop that costs nothing satisfies the Bellman equation with any value at all, so a small
    residual proves nothing about a policy that stays in one. `order` lists states from the end of
    the game backwards; it is only a hint, which usually saves a search.
    """
    _, first_outcome, successors, *_ = model.arrays
    actions = np.where(model.counts, policy, -1)
    if count_finishing_in_order(first_outcome, successors, actions, order) == model.size:
        return True
    live = np.flatnonzero(model.counts)
    steps = model.transitions[policy[live]].tocsc()
    first_source, ends = steps.indptr.astype(np.int64), np.flatnonzero(model.counts == 0)
    return count_leading_to(first_source, live[steps.indices], ends) == model.size
