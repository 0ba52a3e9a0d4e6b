"""The searches of a graph that the certificate makes. No solving method uses them."""

import numpy as np

from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.jit import kernel


@kernel
def count_leading_to(first_source: Ints, sources: Ints, ends: Ints) -> int:
    """Return how many states have a path to one of `ends`, those included.

    The states with a step to state s are `sources[first_source[s]:first_source[s + 1]]`.
    """
    reached = np.zeros(len(first_source) - 1, np.bool_)
    queue = np.zeros(len(reached), np.int64)
    head = tail = 0
    for state in ends:
        reached[state], queue[tail] = True, state
        tail += 1
    while head < tail:
        for edge in range(first_source[queue[head]], first_source[queue[head] + 1]):
            if not reached[sources[edge]]:
                reached[sources[edge]], queue[tail] = True, sources[edge]
                tail += 1
        head += 1
    return tail


@kernel
def count_finishing_in_order(
    first_outcome: Ints, successors: Ints, policy: Ints, order: Ints
) -> int:
    """Return how many states one pass shows to finish: those with a step to one shown before.

    Any order is sound. One that begins at the end of a game without cycles shows every state.
    """
    shown = policy < 0
    for state in order:
        if not shown[state]:
            for outcome in range(first_outcome[policy[state]], first_outcome[policy[state] + 1]):
                if shown[successors[outcome]]:
                    shown[state] = True
                    break
    return int(shown.sum())
