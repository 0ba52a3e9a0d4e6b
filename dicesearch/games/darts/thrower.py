"""A thrower whose darts land at the aim plus Gaussian error, and their chance of each region.

Convolving a region with that error gives its chance from every aim at once.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from dicesearch.errors import InputError
from dicesearch.games.darts import board
from dicesearch.kernels.arrays import Floats, Ints

LEAST_SIGMA, MOST_SIGMA = 1.0, 300.0

_SURROUND = board.Bed(board.MISS, board.RADII[-1], board.RADII[-1] + 5, 0, math.tau)
_HALF = int(_SURROUND.outer) + 1  # of the grid that holds the board
_NOISE = 1e-13  # of the transforms


def covariance_of(sigma: float | None, covariance: ArrayLike | None) -> Floats:
    """Return the checked 2 x 2 covariance in square mm, from `sigma` or else `covariance`."""
    if sigma is not None:
        if not LEAST_SIGMA <= sigma <= MOST_SIGMA:
            raise InputError(
                f"--sigma must be from {LEAST_SIGMA:g} to {MOST_SIGMA:g} mm, not {sigma:g}. "
                "Try 20, or estimate yours with --throws."
            )
        return np.eye(2) * sigma**2
    try:
        matrix = np.array(covariance, np.float64)
    except TypeError, ValueError:
        matrix = np.zeros(0)
    if matrix.shape == (3,):
        matrix = matrix[[[0, 1], [1, 2]]]
    if matrix.shape != (2, 2) or not np.isfinite(matrix).all() or not np.allclose(matrix, matrix.T):
        raise InputError(
            "--covariance must be three numbers XX XY YY in square mm, or a symmetric 2 x 2 matrix."
        )
    least, most = np.linalg.eigvalsh(matrix)
    if least <= 0:
        raise InputError("--covariance needs XX > 0, YY > 0 and XY squared less than XX times YY.")
    if least < LEAST_SIGMA**2 or most > MOST_SIGMA**2:
        raise InputError(
            f"--covariance spreads the darts by {least**0.5:.3g} to {most**0.5:.3g} mm, depending "
            f"on the direction; that must be from {LEAST_SIGMA:g} to {MOST_SIGMA:g}. "
            "Its unit is square mm."
        )
    return (matrix + matrix.T) / 2


def aim_grid(spacing: int, reach: int) -> Ints:
    """Return a row (x, y) for every grid point within `reach` mm of the centre."""
    axis = np.arange(-(reach // spacing), reach // spacing + 1) * spacing
    return axis[np.argwhere(np.hypot(axis[:, None], axis) <= reach)]


def hit_chances(covariance: Floats, aims: Ints) -> Floats:
    """Return the chance of each region from each aim, as [aim, region].

    Each region is convolved with the thrower's Gaussian error, by Fourier transform.
    """
    farthest = _HALF + int(abs(aims).max())
    # Spreading the board over the grid blurs it by a variance of exactly 1/4, which we take back.
    error = covariance - np.eye(2) / 4
    tail = min(math.ceil(8.5 * error.diagonal().max() ** 0.5), farthest)
    size = fft.next_fast_len(max(farthest + tail, 2 * _HALF) + 3, real=True)
    x, y = np.meshgrid(*[fft.ifftshift(np.arange(size) - size // 2)] * 2, indexing="ij")
    (xx, xy), (_, yy) = np.linalg.inv(error)
    density = np.exp(-(xx * x * x + 2 * xy * x * y + yy * y * y) / 2)
    blur = fft.rfft2(density / (math.tau * np.linalg.det(error) ** 0.5))

    chances = np.zeros((len(board.REGIONS), len(aims)))
    cells = (aims[:, 0] + _HALF) % size * size + (aims[:, 1] + _HALF) % size
    for region, shares in enumerate(_cell_shares()):
        if region != board.MISS:
            spectrum = fft.rfft2(shares, (size, size)) * blur
            chances[region] = fft.irfft2(spectrum, (size, size)).take(cells)
    chances[board.MISS] = 1 - chances.sum(axis=0)
    chances[chances < _NOISE] = 0
    chances /= chances.sum(axis=0)
    return np.ascontiguousarray(chances.T)


def _cell_shares() -> Floats:
    """[region, x, y]. Each cell sums to 1, or the quadrature's error would pass for a miss."""
    areas = np.zeros((len(board.REGIONS), 2 * _HALF + 1, 2 * _HALF + 1))
    for bed in (*board.BEDS, _SURROUND):
        areas[bed.region] += _areas(bed)
    areas /= np.maximum(areas.sum(axis=0), 0.5)
    return areas


def _areas(bed: board.Bed) -> Floats:
    """The bed's area as weights on the grid: polar quadrature, spread by quadratic B-splines.

    The wires then fall where they are, and not on the nearest whole mm.
    """
    radii, depths = _nodes(bed.inner, bed.outer, bed.outer - bed.inner)
    sides = bed.bearing - bed.width / 2, bed.bearing + bed.width / 2
    bearings, widths = _nodes(*sides, bed.width * bed.outer)
    x, x_shares = _spread(np.outer(radii, np.sin(bearings)).ravel())
    y, y_shares = _spread(np.outer(radii, np.cos(bearings)).ravel())
    shares = x_shares[:, None] * y_shares * np.outer(radii * depths, widths).ravel()
    side = 2 * _HALF + 1
    areas = np.bincount((x[:, None] * side + y).ravel(), shares.ravel(), side**2)
    return np.asarray(areas, np.float64).reshape(side, side)


def _nodes(start: float, stop: float, length: float) -> tuple[Floats, Floats]:
    """Two Gauss-Legendre points for each mm, and their weights."""
    edges, step = np.linspace(start, stop, math.ceil(length) + 1, retstep=True)
    points = edges[:-1, None] + step * (1 + np.array([-1, 1]) / 3**0.5) / 2
    return points.ravel(), np.full(points.size, step / 2)


def _spread(places: Floats) -> tuple[Ints, Floats]:
    """The three grid lines nearest to each place, and their shares of it."""
    nearest = np.rint(places)
    off = places - nearest
    shares = np.array([(0.5 - off) ** 2 / 2, 0.75 - off**2, (0.5 + off) ** 2 / 2])
    return nearest.astype(np.int64) + _HALF + np.arange(-1, 2)[:, None], shares
