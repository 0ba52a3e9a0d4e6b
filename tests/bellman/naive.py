"""Random problems, and slow but plain ways to solve them."""

from itertools import product

import numpy as np

from dicesearch.bellman import Action


def random_table(seed, states=5, *, leak=True, rewards=(-3, 4)):
    """With `leak` every action may end the game; without, only each state's last one is sure to."""
    rng = np.random.default_rng(seed)

    def action(ends):
        targets = rng.choice(states, rng.integers(1, 3)).tolist()
        targets += [str(rng.choice(["won", "lost"]))] * ends
        weights = rng.integers(1, 5, len(targets))
        pairs = list(zip(targets, weights / weights.sum(), strict=True))
        return Action(pairs, int(rng.integers(*rewards)))

    table = {}
    for state in range(states):
        count = int(rng.integers(1, 4))
        table[state] = {f"a{k}": action(leak or k == count - 1) for k in range(count)}
    return table | {"won": 2.0, "lost": -1.0}


def policy_values(table, choices):
    """The values of the states 0, 1, ... under some choices, or None if they never finish."""
    moves, rewards = np.zeros((len(choices), len(choices))), np.zeros(len(choices))
    for state, choice in enumerate(choices):
        rewards[state] = table[state][choice].reward
        for target, chance in table[state][choice].outcomes:
            if isinstance(target, str):
                rewards[state] += chance * table[target]
            else:
                moves[state, target] += chance
    if abs(np.linalg.eigvals(moves)).max() > 1 - 1e-9:
        return None
    return np.linalg.solve(np.eye(len(choices)) - moves, rewards)


def brute_force(table, maximise):
    """The maximum over one side's policies of the minimum over the other's."""
    states = range(len(table) - 2)
    replies = {}
    for choices in product(*(table[state] for state in states)):
        if (values := policy_values(table, choices)) is not None:
            own = tuple(choices[state] for state in states if maximise(state))
            replies[own] = np.minimum(replies.get(own, np.inf), values)
    return np.max(list(replies.values()), axis=0)
