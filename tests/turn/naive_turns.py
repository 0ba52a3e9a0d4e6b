"""Naive references for the turn kernels: dense linear algebra over the turn as written.

A node is a pair (total, source state), and the total `horizon` stands for all higher ones.
"""

from typing import NamedTuple

import numpy as np

from dicesearch.rules.written import BANK, BUST, WIPE

KINDS = WIPE, BUST, BANK
"""In this order a kind indexes the last axis of an array from its end."""


class NaiveTurn(NamedTuple):
    """`terminal_values[total, source state, kind]` must have the limits applied."""

    written: object
    terminal_values: np.ndarray
    min_bank: int
    max_total: int
    stop_total: int = 2**30
    stopping_rule: np.ndarray | None = None
    """[total, source state]"""

    @property
    def horizon(self):
        return len(self.terminal_values) - 1

    def list_throws(self, state):
        """Return each throw's rolls, each as a probability and a list of (gain, successor)."""
        turn = self.written
        return [
            [
                (
                    turn.chance[roll],
                    [
                        (turn.gain[move] // turn.unit, turn.follows[move])
                        for move in range(*turn.first_move[roll : roll + 2])
                    ]
                    or [(0, BUST)],
                )
                for roll in range(*turn.first_roll[throw : throw + 2])
            ]
            for throw in range(*turn.first_throw[state : state + 2])
        ]

    def get_roll_probability(self, total, state):
        """Return None where the player stops optimally."""
        if total > self.max_total:
            return 0.0
        if total < self.min_bank or not self.written.may_stop[state]:
            return 1.0
        if total >= self.stop_total:
            return 0.0
        if self.stopping_rule is None:
            return None
        return self.stopping_rule[total, state] if total < len(self.stopping_rule) else 0.0

    def solve(self):
        """Return the value of throwing from each [total, source state], by value iteration."""
        state_count = len(self.written.situations)
        throws = [self.list_throws(state) for state in range(state_count)]
        values = np.full((self.horizon + 1, state_count), self.terminal_values.min())
        roll_values = values.copy()

        def get_move_value(total, state, gain, successor):
            total = min(total + gain, self.horizon)
            if successor >= 0:
                return values[total, successor]
            return self.terminal_values[total, state, successor]

        for total in range(self.horizon, -1, -1):
            previous = None
            while previous is None or np.abs(values[total] - previous).max() > 1e-15:
                previous = values[total].copy()
                for state in range(state_count):
                    roll_values[total, state] = roll_value = max(
                        sum(
                            probability * max(get_move_value(total, state, *move) for move in moves)
                            for probability, moves in rolls
                        )
                        for rolls in throws[state]
                    )
                    stop_value = self.terminal_values[total, state, BANK]
                    probability = self.get_roll_probability(total, state)
                    if probability is None:
                        values[total, state] = max(roll_value, stop_value)
                    else:
                        values[total, state] = stop_value + probability * (roll_value - stop_value)
        return roll_values

    def compute_distribution(self, start, choose_throw, choose_move):
        """Return the probability of each [total, source state, kind] after a throw from `start`.

        The stopping rule must be fixed. Losses are counted on the total 0.
        """
        node_shape = self.terminal_values.shape[:2]
        successors = np.zeros((*node_shape, *node_shape))
        outcomes = np.zeros((*node_shape, *self.terminal_values.shape))
        for total, state in np.ndindex(node_shape):
            rolls = self.list_throws(state)[choose_throw(total, state)]
            for roll, (probability, moves) in enumerate(rolls):
                gain, successor = moves[choose_move(total, state, roll) if moves[1:] else 0]
                new_total = min(total + gain, self.horizon)
                if successor >= 0:
                    successors[total, state, new_total, successor] += probability
                else:
                    counted_total = new_total if successor == BANK else 0
                    outcomes[total, state, counted_total, state, successor] += probability
        node_count = np.prod(node_shape)
        rolling = np.array([self.get_roll_probability(*node) for node in np.ndindex(node_shape)])
        transitions = rolling[:, None] * successors.reshape(node_count, node_count)
        visits = np.linalg.solve(np.eye(node_count) - transitions.T, successors[start].ravel())
        distribution = np.tensordot((visits * rolling).reshape(node_shape), outcomes, 2)
        distribution[..., BANK] += (visits * (1 - rolling)).reshape(node_shape)
        return distribution + outcomes[start]
