"""Are these dice fair? Pearson's chi-square test on their faces and on their sums."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.special import chdtrc, chdtri, chndtrinc

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.games.dicetest.roll_files import MOST_COUNT, MOST_SIDES, read_throws
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.display import Displays

MOST_DICE = 2 * 10**9
ROLLS = 1_000_000
LEVEL = 0.05
"""How often fair dice are called unfair, at most."""
POWER = 0.8
LEAST_EXPECTED = 5
"""Below this count in a group, the chi-square distribution is a poor guide."""
GROSS_BIAS = 0.5
"""A sample that could miss a face coming up this much too often clears no dice."""

_ROLLS_A_STREAM = 2**16


@dataclass(frozen=True)
class Fit:
    """One chi-square test. Rare sums are pooled with their neighbours, and labelled like `2-4`."""

    labels: tuple[str, ...]
    observed: tuple[int, ...]
    expected: tuple[float, ...]
    chi_square: float
    degrees_of_freedom: int
    p_value: float


@dataclass(frozen=True)
class DiceTest(Displays):
    """`chi_square` and `p_value` are those of the faces.

    `verdict` is `unfair`, `no-evidence` or `too-few`. A test counts against the dice if its p-value
    is below `threshold`. `detectable_bias` is how much too often one face would have to come up
    (0.1 for 10%) to be caught four times in five; `dice_needed` would make that GROSS_BIAS.
    `columns` names the columns of the file that were read; it is empty if nothing names them.
    """

    verdict: str
    chi_square: float
    p_value: float
    threshold: float
    dice: int
    detectable_bias: float
    dice_needed: int
    faces: Fit
    sums: Fit | None
    columns: tuple[str, ...] = field(default=(), compare=False)


def dicetest(
    file: str | os.PathLike[str] | None = None,
    *,
    counts: Sequence[int] | None = None,
    rolls: int | None = None,
    seed: int | None = None,
    sides: int | None = None,
    per_roll: int = 2,
    columns: str | Sequence[str | int] | None = None,
) -> DiceTest:
    """Test a file of faces, or how often each face came up, or else `rolls` of our own generator.

    Dice have six sides unless told, and each `per_roll` dice in a row make one sum.
    `columns` picks a file's dice by their headers or numbers, as a list or as "red,blue".
    """
    per_roll = limits.require_whole("--per-roll", per_roll, 1, limits.DICE)
    if file is not None and counts is not None:
        raise InputError("Give a file or --counts, not both.")
    if (file is not None or counts is not None) and (rolls is not None or seed is not None):
        raise InputError("--rolls and --seed are for the built-in generator; leave them out.")
    if columns is not None and file is None:
        raise InputError("--columns picks the columns of a file; name the file too.")
    if counts is not None:
        return _judged(_checked_counts(counts, sides), None)
    if sides is not None:
        sides = limits.require_whole("--sides", sides, 2, MOST_SIDES)
    if file is not None:
        return _test_file(Path(file), sides, per_roll, _column_names(columns))
    sides = sides or 6
    batches = _thrown(ROLLS if rolls is None else rolls, seed or 0, sides, per_roll)
    faces, sums = np.zeros(sides + 1, np.int64), np.zeros(sides * per_roll + 1, np.int64)
    for thrown, whole_rolls in batches:
        faces += np.bincount(thrown, minlength=len(faces))
        sums += np.bincount(whole_rolls @ np.ones(per_roll, np.int64), minlength=len(sums))
    return _judged(faces[1:], _sums_fit(sums[per_roll:], sides, per_roll) if per_roll > 1 else None)


def _column_names(columns: str | Sequence[str | int] | None) -> list[str]:
    if columns is None:
        return []
    given = columns.split(",") if isinstance(columns, str) else columns
    if not (names := [str(name).strip() for name in given]) or not all(names):
        raise InputError("--columns takes headers or numbers of columns, like red,blue or 2,3.")
    return names


def _test_file(path: Path, sides: int | None, per_roll: int, columns: list[str]) -> DiceTest:
    throws, fit = read_throws(path, sides, per_roll, columns), None
    if throws.rolls is not None and per_roll > 1:
        sides = len(throws.counts)
        sums = np.bincount(throws.rolls.sum(axis=1, dtype=np.int64), minlength=sides * per_roll + 1)
        fit = _sums_fit(sums[per_roll:], sides, per_roll)
    return replace(_judged(throws.counts, fit), columns=throws.columns)


def _checked_counts(counts: Sequence[int], sides: int | None) -> Ints:
    limits.require_whole("The number of counts", len(counts), 2, MOST_SIDES)
    if sides not in (None, len(counts)):
        raise InputError(f"Dice with {sides} sides need {sides} counts, not {len(counts)}.")
    return np.array([limits.require_whole("A count", n, 0, MOST_COUNT) for n in counts])


def _thrown(rolls: int, seed: int, sides: int, per_roll: int) -> Iterator[tuple[Ints, Ints]]:
    from dicesearch.kernels.chance import fill_throws  # a file needs no compiler

    rolls = limits.require_whole("--rolls", rolls, 1, MOST_DICE // per_roll)
    seed = limits.require_seed(seed)
    for stream, start in enumerate(range(0, rolls, _ROLLS_A_STREAM)):
        faces = np.empty(min(_ROLLS_A_STREAM, rolls - start) * per_roll, np.int64)
        fill_throws(seed, stream, sides, faces)
        yield faces, faces.reshape(-1, per_roll)


def _sums_fit(observed: Ints, sides: int, per_roll: int) -> Fit | None:
    """None if there are too few rolls to fill two groups."""
    expected = np.full(1, float(observed.sum()))
    for _ in range(per_roll):
        expected = np.convolve(expected, np.full(sides, 1 / sides))
    if len(starts := _group_starts(expected)) < 2:
        return None
    ends = [*starts[1:], len(expected)]
    labels = [
        f"{per_roll + start}" + (f"-{per_roll + end - 1}" if end > start + 1 else "")
        for start, end in zip(starts, ends, strict=True)
    ]
    return _fit(labels, np.add.reduceat(observed, starts), np.add.reduceat(expected, starts))


def _group_starts(expected: Floats) -> list[int]:
    """Neighbours are pooled until each group expects enough; what is left joins the last."""
    starts, pooled = [0], 0.0
    for place, count in enumerate(expected):
        pooled += count
        if round(pooled, 9) >= LEAST_EXPECTED:
            starts.append(place + 1)
            pooled = 0.0
    return starts[:-1]


def _fit(labels: list[str], observed: Ints, expected: Floats) -> Fit:
    chi_square, freedom = float(((observed - expected) ** 2 / expected).sum()), len(labels) - 1
    columns = tuple(labels), tuple(observed.tolist()), tuple(expected.tolist())
    return Fit(*columns, chi_square, freedom, float(chdtrc(freedom, chi_square)))


def _judged(counts: Ints, sums: Fit | None) -> DiceTest:
    sides, dice = len(counts), int(counts.sum())
    if not dice:
        raise InputError("Every face's count is 0, so there is nothing to test.")
    faces = _fit([str(face + 1) for face in range(sides)], counts, np.full(sides, dice / sides))
    tests = [faces, sums] if sums else [faces]
    threshold = LEVEL / len(tests)  # two tests are two chances of a false alarm
    # One face too common by a share b moves chi-square by about dice * b^2 / (sides - 1).
    shift = float(chndtrinc(chdtri(sides - 1, threshold), sides - 1, 1 - POWER))
    bias = math.sqrt(shift * (sides - 1) / dice)
    needed = math.ceil(shift * (sides - 1) / GROSS_BIAS**2)
    if dice >= LEAST_EXPECTED * sides and any(test.p_value < threshold for test in tests):
        verdict = "unfair"
    else:
        verdict = "too-few" if dice < needed else "no-evidence"
    return DiceTest(
        verdict, faces.chi_square, faces.p_value, threshold, dice, bias, needed, faces, sums
    )
