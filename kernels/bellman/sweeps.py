"""Graphs and sweeps of a finite decision problem.

State s has the actions `first_action[s]:first_action[s + 1]`, and action a has the outcomes
`first_outcome[a]:first_outcome[a + 1]`. A state without actions is terminal. `signs` is 1 where
the mover maximises and -1 where they minimise. A policy holds indices into all the actions.
"""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.jit import kernel

ROUNDING = 2.0**-46
"""An action must beat the present one by this share of the largest value to replace it."""


@kernel
def find_components(first_edge: Ints, successors: Ints, order: Ints, starts: Ints) -> int:
    """Tarjan's strongly connected components, each after all those that it leads to.

    Fills in component c as `order[starts[c]:starts[c + 1]]`, and returns how many there are.
    """
    n = len(order)
    found, low, cursor = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64)
    path, waiting = np.zeros(n, np.int64), np.zeros(n, np.int64)
    clock = placed = count = held = 0
    for root in range(n):
        if found[root]:
            continue
        depth = 0
        path[0] = root
        while depth >= 0:
            state = path[depth]
            if not found[state]:
                clock += 1
                found[state] = low[state] = clock
                cursor[state] = first_edge[state]
                waiting[held] = state
                held += 1
            edge = cursor[state]
            while edge < first_edge[state + 1] and found[successors[edge]]:
                low[state] = min(low[state], low[successors[edge]])
                edge += 1
            if edge < first_edge[state + 1]:
                cursor[state] = edge
                depth += 1
                path[depth] = successors[edge]
                continue
            depth -= 1
            if low[state] == found[state]:
                # Last found comes first, so that a sweep meets successors before their sources.
                while low[state] <= n:
                    held -= 1
                    order[placed] = waiting[held]
                    low[waiting[held]] = n + 1
                    placed += 1
                count += 1
                starts[count] = placed
    return count


@kernel
def walk_back(
    first_source: Ints,
    sources: Ints,
    chances: Floats,
    owners: Ints,
    missing: Ints,
    least: float,
    policy: Ints,
) -> None:
    """Spread back from the states with nothing `missing`.

    The actions `sources[first_source[s]:first_source[s + 1]]` lead to s. One counts once it enters
    the reached states with a chance above `least`; a state is reached when `missing[state]` of its
    actions count, and the last of them becomes its policy.
    """
    queue, entering = np.zeros(len(missing), np.int64), np.zeros(len(owners))
    head = tail = 0
    for state in range(len(missing)):
        if missing[state] == 0:
            queue[tail] = state
            tail += 1
    while head < tail:
        for edge in range(first_source[queue[head]], first_source[queue[head] + 1]):
            action = sources[edge]
            state, before = owners[action], entering[action]
            entering[action] += chances[edge]
            if missing[state] and before <= least < entering[action]:
                missing[state] -= 1
                if missing[state] == 0:
                    policy[state] = action
                    queue[tail] = state
                    tail += 1
        head += 1


@kernel
def settle_lone_states(
    first_action: Ints,
    first_outcome: Ints,
    successors: Ints,
    chances: Floats,
    rewards: Floats,
    signs: Floats,
    states: Ints,
    values: Floats,
    policy: Ints,
) -> int:
    """Solve each state in turn from its successors: v = (r + sum of p v elsewhere) / P(leave).

    Returns the first state that gains by staying where it is for ever, or -1.
    """
    for state in states:
        sign, best = signs[state], -np.inf
        for action in range(first_action[state], first_action[state + 1]):
            total, leaving, loops = rewards[action], 0.0, False
            for outcome in range(first_outcome[action], first_outcome[action + 1]):
                if successors[outcome] == state:
                    loops = True
                else:
                    total += chances[outcome] * values[successors[outcome]]
                    leaving += chances[outcome]  # 1 - P(stay) would lose a small chance's digits
            if leaving == 0:
                if sign * total > 0:
                    return state
                continue
            if loops:
                total /= leaving
            if sign * total > best or best == -np.inf:
                best, values[state], policy[state] = sign * total, total, action
    return -1


@kernel
def sweep(
    first_action: Ints,
    first_outcome: Ints,
    successors: Ints,
    chances: Floats,
    rewards: Floats,
    signs: Floats,
    states: Ints,
    values: Floats,
    policy: Ints,
    tol: float,
    most: int,
) -> tuple[int, bool]:
    """Gauss-Seidel value iteration on some states: the sweeps made, and whether they settled."""
    previous = scale = 0.0
    for state in states:
        for edge in range(
            first_outcome[first_action[state]], first_outcome[first_action[state + 1]]
        ):
            scale = max(scale, abs(values[successors[edge]]))
    for done in range(1, most + 1):
        change = 0.0
        for state in states:
            sign, best, present, choice = signs[state], -np.inf, -np.inf, -1
            for action in range(first_action[state], first_action[state + 1]):
                total = rewards[action]
                for outcome in range(first_outcome[action], first_outcome[action + 1]):
                    total += chances[outcome] * values[successors[outcome]]
                if action == policy[state]:
                    present = sign * total
                if sign * total > best:
                    best, choice = sign * total, action
            # A tie keeps the present action: the other may be a loop that never finishes.
            if best > present + ROUNDING * scale:
                policy[state] = choice
            change = max(change, abs(sign * best - values[state]))
            values[state] = sign * best
            scale = max(scale, abs(best))
        # Changes that shrink at the rate q have change / (1 - q) still to come.
        if change <= 2.0**-52 * scale or change <= 0.25 * tol * scale * (1 - change / previous):
            return done, True
        previous = change
    return most, False
