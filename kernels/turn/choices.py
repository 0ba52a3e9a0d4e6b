"""Throws and moves that are given explicitly, as an entry's `choose` gives them."""

from dataclasses import dataclass

from dicesearch.kernels.arrays import Ints, signed
from dicesearch.kernels.bundles import Bundle
from dicesearch.kernels.jit import expanded

THROW_POSITION = 0
FIRST_ROLL_POSITION = 1


@dataclass(frozen=True, eq=False)
class ExplicitChoices(Bundle):
    """A record for each node: the index of its throw, then that of the move for each roll of it.

    Indices count within the turn as written. The offset 0 means the first throw and move.
    """

    record_offsets: Ints  # [total, source state]; the last row stands for all higher totals
    records: Ints
    source_state: Ints  # [turn_state] its index in the turn as written


@expanded
def get_choice(
    choices: ExplicitChoices, total: int, state: int, position: int, option_count: int
) -> int:
    """Return the index at `position` in a node's record, which selects one of `option_count`."""
    if option_count == 1:
        return 0
    row = min(total, len(choices.record_offsets) - 1)
    offset = signed(choices.record_offsets[row, choices.source_state[state]])
    if offset == 0:
        return 0
    if offset + position >= len(choices.records):
        raise IndexError("a record of explicit choices is too short")
    index = signed(choices.records[offset + position])
    if index >= option_count:
        raise IndexError("an explicit choice names a throw or a move that does not exist")
    return index
