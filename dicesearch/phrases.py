"""Counts and lists as a sentence has them."""

from collections.abc import Sequence

NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)


def plural(noun: str, count: int) -> str:
    """Return a noun as it goes with a count."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 roll` or `1,200 rolls`."""
    return f"{count:,} {plural(noun, count)}"


def listed(words: Sequence[str], last: str = "and") -> str:
    """Return words as a sentence lists them: "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
