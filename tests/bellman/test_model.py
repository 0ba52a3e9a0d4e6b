"""The graph kernels against plain twins. test_solver.py does the same for the two that solve."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from dicesearch.bellman import Action, Problem

STATES = 9
targets = st.sets(st.integers(0, STATES - 1), min_size=1, max_size=2)
graphs = st.lists(st.lists(targets, max_size=2), min_size=STATES, max_size=STATES)


def model_of(graph):
    table = {
        state: {k: Action(dict.fromkeys(to, 1 / len(to))) for k, to in enumerate(actions)} or 0
        for state, actions in enumerate(graph)
    }
    return Problem.from_table(table, maximise=True)._model


def reaching_the_end(graph, which):
    reached = set()
    for _ in graph:
        reached = {
            s for s, acts in enumerate(graph) if not acts or which(a & reached for a in acts)
        }
    return reached


@given(graphs)
def test_components_are_scipys_and_lead_only_backwards(graph):
    edges = np.array([[any(t in a for a in acts) for t in range(STATES)] for acts in graph])
    theirs = connected_components(edges, connection="strong")[1]
    order, starts = model_of(graph).components()
    ours = np.repeat(range(len(starts) - 1), np.diff(starts))[np.argsort(order)]
    assert sorted(order) == list(range(STATES))
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()
    assert (ours[:, None] >= ours)[edges].all()


@given(graphs)
def test_walking_back_finds_who_must_finish_and_who_can(graph):
    model = model_of(graph)
    assert set(model.endless()) == set(range(STATES)) - reaching_the_end(graph, all)
    policy = model.finishing_policy()
    chosen = [
        [acts[policy[s] - model.first_action[s]]] if policy[s] >= 0 else acts
        for s, acts in enumerate(graph)
    ]
    finishing = {s for s, acts in enumerate(graph) if policy[s] >= 0 or not acts}
    assert finishing == reaching_the_end(graph, any) == reaching_the_end(chosen, all)
