import numpy as np

from dicesearch.games.darts.aims import best_aims
from dicesearch.kernels.threads import using_threads


def test_blocks_and_threads_find_what_one_product_finds():
    rng = np.random.default_rng(0)
    chances, worth = rng.random((2500, 63)), rng.random((300, 63))
    with using_threads(1):
        aims, least = best_aims(chances, worth)
    with using_threads(3):
        np.testing.assert_equal(best_aims(chances, worth), (aims, least))
    np.testing.assert_equal(aims, (worth @ chances.T).argmin(axis=1))
    np.testing.assert_allclose(least, (worth @ chances.T).min(axis=1))
