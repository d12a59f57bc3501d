import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import geodetect as gd
from geodetect.core.rewiring import rewire
from geodetect.inference.nulls import rewirings


def edge_set(graph):
    return frozenset(map(tuple, graph.edges().tolist()))


def all_graphs(degrees):
    pairs = itertools.combinations(range(len(degrees)), 2)
    return [
        frozenset(edges)
        for edges in itertools.combinations(pairs, sum(degrees) // 2)
        if np.bincount(np.ravel(edges), minlength=len(degrees)).tolist() == degrees
    ]


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), max_size=90), st.integers(0, 99))
def test_degrees_are_kept_and_the_graph_stays_simple(edges, seed):
    graph = gd.Graph.from_edges(np.array(edges, int).reshape(-1, 2), n=15)
    rewired = rewire(graph, seed=seed)
    assert (rewired.degrees() == graph.degrees()).all()
    assert len(edge_set(rewired)) == graph.m
    assert all(one != other for one, other in edge_set(rewired))


@pytest.mark.parametrize("degrees", [[4, 3, 2, 2, 2, 1], [2] * 6])
def test_every_graph_with_the_degrees_is_equally_likely(degrees):
    graphs = all_graphs(degrees)
    start = gd.Graph.from_edges(sorted(graphs[0]))
    seen = Counter(edge_set(rewire(start, swaps_per_edge=40, seed=seed)) for seed in range(12_000))
    assert set(seen) == set(graphs)
    assert stats.chisquare(list(seen.values())).pvalue > 1e-3


def test_with_groups_every_graph_with_the_same_mixing_is_equally_likely():
    groups = np.array([0, 0, 0, 1, 1, 1])

    def mixing(edges):
        return sorted(groups[list(edge)].sum() for edge in edges)

    graphs = all_graphs([3, 2, 2, 2, 2, 1])
    alike = {edges for edges in graphs if mixing(edges) == mixing(graphs[len(graphs) // 2])}
    start = gd.Graph.from_edges(sorted(min(alike, key=sorted)))
    runs = (rewire(start, swaps_per_edge=60, seed=seed, groups=groups) for seed in range(6000))
    seen = Counter(map(edge_set, runs))
    assert set(seen) == alike != set(graphs)
    assert stats.chisquare(list(seen.values())).pvalue > 1e-3
    with pytest.raises(gd.InputError, match="whole number from 0"):
        rewire(start, groups=groups - 1)


def test_triangles_agree_with_igraph():
    import random

    import igraph

    graph = gd.PlantedModel(n=400, k=400, correction="none").sample(1).graph
    graphs = rewirings(graph, None, 1)
    ours = [gd.weighted_triangles(g).count for g in map(graphs, range(100))]
    random.seed(1)
    peer, theirs = igraph.Graph(n=graph.n, edges=graph.edges()), []
    for _ in range(100):
        peer.rewire(10 * graph.m)
        theirs.append(len(peer.list_triangles()))
    assert stats.ttest_ind(ours, theirs).pvalue > 1e-3
    assert gd.weighted_triangles(graph).count > max(ours)


def test_a_seed_fixes_the_rewiring():
    graph = gd.PlantedModel(n=500).sample(1).graph
    assert edge_set(rewire(graph, seed=1)) == edge_set(rewire(graph, seed=1))
    assert edge_set(rewire(graph, seed=1)) != edge_set(rewire(graph, seed=2))
    assert edge_set(rewire(graph, swaps_per_edge=0)) == edge_set(graph)


@pytest.mark.parametrize("n", [40, 40_000], ids=["table of bits", "hash table"])
def test_a_seed_keeps_the_graph_that_it_gave_in_the_first_release(n):
    edges = [(i, j) for j in range(40) for i in range(j) if (i * i + 3 * j) % 7 < 2]
    rewired = rewire(gd.Graph.from_edges(edges, n), seed=1).edges()
    assert int((rewired[:, 0] ** 2 * rewired[:, 1]).sum()) == 1686375


def test_hubs_of_a_million_edges():
    leaves = np.arange(2, 2 * 10**6 + 2)
    graph = gd.Graph.from_edges(np.c_[leaves % 2, leaves])
    rewired = rewire(graph, swaps_per_edge=1, seed=1)
    assert (rewired.degrees() == graph.degrees()).all()
    hubs, ends = rewired.edges().T
    assert np.mean(hubs != ends % 2) > 0.3
