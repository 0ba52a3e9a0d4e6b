"""The equilibrium of one hidden round of NOTONE, as a textbook linear programme given to SciPy."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from dicesearch.kernels.arrays import Floats


def equilibrium(chance: Floats, top: int) -> Floats:
    """Returns the distribution of scores that concedes least, when turns stop by `top`.

    `chance[s]` is the chance of throwing s. A strategy z is the chance of rolling on from, and of
    stopping at, each (point, total). The unknowns are z, the worth w of each score against z, and
    the best response's value v of each (point, total), whose mean at the opening is minimised.
    """
    points, size = np.flatnonzero(chance), top + len(chance) - 1
    keeps, scores, start = [], [], []
    for point in points:
        rows, rolling = size - point, max(top - point, 0)
        arrive = sum(
            chance[d] * sparse.eye_array(rows, rolling, k=-d) for d in points if d != point
        )
        keeps.append(
            sparse.hstack([sparse.eye_array(rows, rolling) - arrive, sparse.eye_array(rows)])
        )
        busts = sparse.eye_array(size, 1) @ sparse.csr_array(np.full((1, rolling), chance[point]))
        scores.append(sparse.hstack([busts, sparse.eye_array(size, rows, k=-point)]))
        start.extend(chance[point] * np.eye(1, rows)[0])
    keep, score = sparse.block_diag(keeps), sparse.hstack(scores)
    same, before = sparse.eye_array(size), sparse.eye_array(size, k=-1)
    states, choices = keep.shape
    blocks = [
        [keep, None, None],
        [-(same + before) / 2 @ score, same - before, None],
        [None, score.T, -keep.T],
    ]
    matrix = sparse.block_array(blocks, format="csr")
    found = linprog(
        np.append(np.zeros(choices + size), start),
        A_ub=matrix[-choices:],
        b_ub=np.zeros(choices),
        A_eq=matrix[:-choices],
        b_eq=np.append(start, np.zeros(size)),
        bounds=[(0, None)] * choices + [(None, None)] * (size + states),
        method="highs-ds",
        options={"presolve": False},
    )
    if not found.success:
        raise ArithmeticError(found.message)
    return score @ found.x[:choices]
