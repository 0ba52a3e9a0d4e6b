"""What the name of a throw says. An entry's process loads this, so it needs no NumPy."""

import re
from functools import cache


@cache
def dice_in(throw: str) -> int | None:
    """Return how many dice a throw has, if it is named in dice notation."""
    terms = [re.fullmatch(r"(\d*)d(\d+|%|\{.*\})", term.strip(), re.I) for term in throw.split("+")]
    return sum(int(term[1] or 1) for term in terms if term) if all(terms) else None
