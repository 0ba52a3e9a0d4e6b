"""A problem as the algorithms see it: checked arrays, without names."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bellman.sweeps import find_components, walk_back


@dataclass(frozen=True)
class Model:
    """A decision problem in arrays.

    `transitions` has a row for each action and a column for each state. `signs` is 1 where the
    mover maximises and -1 where they minimise. A policy gives each state's row, or -1 at a terminal
    state.
    """

    first_action: Ints
    transitions: csr_array
    rewards: Floats
    signs: Floats

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.signs)

    @cached_property
    def counts(self) -> Ints:
        """The number of actions in each state. A terminal state has none."""
        return np.diff(self.first_action)

    @cached_property
    def owners(self) -> Ints:
        """The state that each action belongs to."""
        return np.repeat(np.arange(self.size), self.counts)

    @cached_property
    def arrays(self) -> tuple[Ints, Ints, Ints, Floats, Floats, Floats]:
        """The first arguments of a kernel, always in the same types so that it compiles once."""
        first_outcome, successors, chances = _compressed(self.transitions)
        return self.first_action, first_outcome, successors, chances, self.rewards, self.signs

    def components(self) -> tuple[Ints, Ints]:
        """Return the strongly connected components, as `order` and `starts`.

        Component c is `order[starts[c]:starts[c + 1]]`, and leads only to earlier ones.
        """
        _, first_outcome, successors, *_ = self.arrays
        order, starts = np.zeros(self.size, np.int64), np.zeros(self.size + 1, np.int64)
        count = find_components(first_outcome[self.first_action], successors, order, starts)
        return order, starts[: count + 1]

    def finishing_policy(self) -> Ints:
        """Return an action that leads towards the end for each state, or -1 if none does."""
        policy, missing = np.full(self.size, -1), np.minimum(self.counts, 1)
        # Likely ways out first: a policy that barely finishes has ill-conditioned equations.
        for least in (0.3, 0.03, 1e-3, 1e-6, 0.0):
            if missing.any():
                walk_back(*self._sources, self.owners, missing, least, policy)
        return policy

    def endless(self) -> Ints:
        """Return the states from which some choice of actions surely never finishes."""
        missing = self.counts.copy()
        walk_back(*self._sources, self.owners, missing, 0.0, np.full(self.size, -1))
        return np.flatnonzero(missing)

    def following(self, policy: Ints) -> Model:
        """Return the Markov chain that is left when the policy makes every choice."""
        rows, first_action = policy[policy >= 0], offsets(policy >= 0)
        return Model(first_action, self.transitions[rows], self.rewards[rows], self.signs)

    def part(self, states: Ints, places: Ints, values: Floats) -> tuple[Model, Ints]:
        """Some states as a problem of their own, and the rows that its actions came from.

        `places` numbers them from 0 and is larger elsewhere. All the others become one terminal
        state, worth 0, and what they are worth moves into the rewards.
        """
        counts = np.append(self.counts[states], 0)
        first_action = offsets(counts)
        shifts = np.repeat(self.first_action[states] - first_action[:-2], counts[:-1])
        rows = shifts + np.arange(first_action[-1])
        taken = self.transitions[rows]
        columns = np.minimum(places[taken.indices], len(states))
        outside = np.where(columns == len(states), taken.data * values[taken.indices], 0)
        rewards = self.rewards[rows] + np.add.reduceat(outside, taken.indptr[:-1])
        transitions = csr_array((taken.data, columns, taken.indptr), (len(rows), len(counts)))
        transitions.sum_duplicates()
        return Model(first_action, transitions, rewards, np.append(self.signs[states], 1)), rows

    @cached_property
    def _sources(self) -> tuple[Ints, Ints, Floats]:
        return _compressed(self.transitions.tocsc())


def offsets(counts: np.ndarray) -> Ints:
    """Return where each of some groups starts when laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _compressed(matrix: csr_array) -> tuple[Ints, Ints, Floats]:
    return np.asarray(matrix.indptr, np.int32), np.asarray(matrix.indices, np.int32), matrix.data
