"""Writes exact fractions as text, for every game that gives them."""

from decimal import Decimal
from fractions import Fraction


def as_text(number: Fraction) -> str:
    """Return "p/q". It goes by way of Decimal, since Python refuses to print very long integers."""
    return f"{Decimal(number.numerator):f}/{Decimal(number.denominator):f}"
