import numpy as np
import pytest

from dicesearch.games.darts import board, rules


@pytest.mark.parametrize(("rule", "darts"), [("dart", 1), ("visit", 3)])
def test_every_possible_turn_ends_where_a_scorer_would_put_it(rule, darts):
    leg = rules.leg(190, rule)
    turns = np.indices([len(board.REGIONS)] * darts).reshape(darts, -1)
    for began in (2, 3, 40, 50, 61, 62, 121, 122, 170, 181, 182):
        at, left = np.full(turns.shape[1], leg.start(began)), np.full(turns.shape[1], began)
        going = np.ones(len(at), bool)
        for regions in turns:
            at = np.where(going, leg.after[at, regions], at)
            left -= going * board.POINTS[regions]
            won = (left == 0) & (~going | board.IS_DOUBLE[regions])
            bust = (left < 2) & ~won
            left[bust] = began
            going &= ~(won | bust)
        np.testing.assert_equal(leg.scores[at], left)
        np.testing.assert_equal(leg.costs[at], left > 0)
