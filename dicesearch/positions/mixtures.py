"""The states in which a player draws one of several turn policies before the turn.

Each *option* is the policy that is greedy for the value function, except that some outcomes have an
assumed value. A table's mixtures are one array, with a row for each such outcome of each option.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.between_turns import Ends

CELL, MEMORY, OPTION, PROBABILITY, KIND, TOTAL, END_STATE, VALUE = range(8)
COLUMN_COUNT = 8


class MixtureOption(NamedTuple):
    """An option's probability, and the `values` that it assumes for some `outcomes`."""

    probability: float
    outcomes: Ends
    values: Floats

    def override_values(self, outcomes: Ends, values: Floats, has_end_states: bool) -> Floats:
        """Return the terminal `values` of all `outcomes`, with the assumed ones in their place."""
        result = values.copy()
        for kind, total, end_state, value in zip(*self.outcomes, self.values, strict=True):
            is_match = (outcomes.ending == kind) & (outcomes.total == total)
            if has_end_states:
                is_match &= outcomes.situation == end_state
            result[is_match] = value
        return result


def list_options(mixtures: Floats, cell: int, memory: int) -> Iterator[MixtureOption]:
    """Yield the options of a state. It has none if its policy is simply greedy."""
    rows = mixtures[(mixtures[:, CELL] == cell) & (mixtures[:, MEMORY] == memory)]
    for option in np.unique(rows[:, OPTION]):
        selected = rows[rows[:, OPTION] == option]
        outcomes = Ends(*selected[:, [KIND, TOTAL, END_STATE]].astype(int).T)
        yield MixtureOption(float(selected[0, PROBABILITY]), outcomes, selected[:, VALUE])


def list_mixed_cells(mixtures: Floats, memory: int) -> Ints:
    """Return the cells of the states with this memory that have options."""
    return np.unique(mixtures[mixtures[:, MEMORY] == memory, CELL]).astype(int)


def are_valid(mixtures: Floats) -> bool:
    """Whether a stored array has the right shape, and probabilities in range."""
    if mixtures.shape[1:] != (COLUMN_COUNT,) or not np.isfinite(mixtures).all():
        return False
    return bool((np.abs(mixtures[:, PROBABILITY] - 0.5) <= 0.5 + 1e-9).all())
