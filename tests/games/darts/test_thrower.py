import numpy as np
import pytest
from scipy.stats import multivariate_normal

from dicesearch.errors import InputError
from dicesearch.games.darts import board, thrower

AIMS = np.array([(0, 0), (-2, 105), (50, 158), (-37, -101), (-190, 20)])


def integrated(covariance, aim):
    """The density summed over each bed, with no grid and no transform."""
    nodes, weights = np.polynomial.legendre.leggauss(70)
    density = multivariate_normal(aim, covariance).pdf
    chances = np.zeros(len(board.REGIONS))
    for bed in board.BEDS:
        depth = (bed.outer - bed.inner) / 2
        radii, bearings = bed.inner + depth * (1 + nodes), bed.bearing + bed.width / 2 * nodes
        places = np.dstack([np.outer(radii, np.sin(bearings)), np.outer(radii, np.cos(bearings))])
        chances[bed.region] += (radii * weights) @ density(places) @ weights * depth * bed.width / 2
    chances[board.MISS] = 1 - chances.sum()
    return chances


@pytest.mark.parametrize(
    ("covariance", "error"),
    [([1, 0, 1], 5e-3), ([25, 0, 25], 1e-5), ([900, -400, 300], 2e-6), ([9e4, 0, 9e4], 1e-8)],
)
def test_chances_match_direct_integration(covariance, error):
    covariance = thrower.covariance_of(None, covariance)
    chances = thrower.hit_chances(covariance, AIMS)
    assert chances.min() >= 0
    np.testing.assert_allclose(chances, [integrated(covariance, aim) for aim in AIMS], atol=error)


def test_a_sure_thrower_never_misses_the_board_from_its_middle():
    assert thrower.hit_chances(np.eye(2), AIMS[:2])[:, board.MISS].tolist() == [0, 0]


@pytest.mark.parametrize("covariance", [[1, 2], [[9, 1], [2, 9]], [9, np.nan, 9], "wide"])
def test_a_covariance_must_be_symmetric_numbers(covariance):
    with pytest.raises(InputError, match="three numbers"):
        thrower.covariance_of(None, covariance)
