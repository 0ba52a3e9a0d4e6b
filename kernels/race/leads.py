"""What one last turn does to the lead, for each [turn, best score] with which a race can stand.

`endings[turn, best, ending]` is the chance of each way for the last turn to end.
"""

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.jit import kernel

BEHIND, LEVEL = range(2)
"""How a last turn ends. `LEVEL + k` is ahead by k."""


@kernel
def add_new_leads(leading: Floats, endings: Floats, passed: Floats) -> None:
    """Add to `passed` the chance of each new best score, from the chances of `leading` before."""
    for turn in range(len(leading)):
        for best in range(leading.shape[1]):
            ahead, scores = endings[turn, best, LEVEL + 1 :], passed[turn, best + 1 :]
            chance = leading[turn, best]
            for by in range(len(ahead)):
                scores[by] += chance * ahead[by]


@kernel
def add_worths_of_passing(leading: Floats, worths: Floats, endings: Floats) -> None:
    """The reverse: add to each ending that passes the lead its share of the new lead's `worths`."""
    for turn in range(len(leading)):
        for best in range(leading.shape[1]):
            ahead, scores = endings[turn, best, LEVEL + 1 :], worths[turn, best + 1 :]
            chance = leading[turn, best]
            for by in range(len(ahead)):
                ahead[by] += chance * scores[by]
