import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geodetect as gd
import naive
from geodetect.core import triangles as triangles_module

N = 14
edge_lists = st.lists(st.tuples(st.integers(0, N - 1), st.integers(0, N - 1)), max_size=150).map(
    lambda pairs: np.array(pairs, int).reshape(-1, 2)
)


@given(edge_lists)
def test_a_graph_keeps_each_edge_once(edges):
    graph = gd.Graph.from_edges(edges, n=N)
    simple = {(min(a, b), max(a, b)) for a, b in edges.tolist() if a != b}
    assert sorted(map(tuple, graph.edges().tolist())) == sorted(simple)
    assert graph.degrees().tolist() == naive.adjacency(edges, N).sum(axis=1).tolist()


@given(edge_lists, st.lists(st.floats(0.01, 1000), min_size=N, max_size=N))
def test_statistics_equal_the_naive_sums(edges, weights):
    found = gd.weighted_triangles(gd.Graph.from_edges(edges, n=N), weights)
    count, total, local = naive.triangle_statistics(edges, N, weights)
    assert found.count == count
    assert found.total == pytest.approx(total, rel=1e-12)
    np.testing.assert_allclose(found.local, local, rtol=1e-12)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "model",
    [gd.PlantedModel(n=5000, k=1000, tau=2.2), gd.PlantedModel(n=500, k=500, correction="none")],
)
def test_statistics_agree_with_networkx(model, shuffled):
    sample = model.sample(seed=1)
    graph, n = sample.graph, model.n
    if shuffled:
        graph = gd.Graph.from_edges(np.random.default_rng(1).permutation(n)[graph.edges()], n=n)
    theirs = nx.Graph(graph.edges().tolist())
    triangles = np.array(list(nx.all_triangles(theirs)))
    terms = 1 / sample.weights[triangles].prod(axis=1)
    found = gd.weighted_triangles(graph, sample.weights)
    assert found.count == sum(nx.triangles(theirs).values()) // 3 > 100
    assert found.total == pytest.approx(terms.sum(), rel=1e-12)
    local = np.bincount(triangles.ravel(), np.repeat(terms, 3), n) * n / sample.weights
    np.testing.assert_allclose(found.local, local, rtol=1e-11)


@pytest.mark.parametrize(
    ("n", "density", "rounds"), [(50, 0.5, 1), (150, 0.3, 1), (150, 0.3, 2), (150, 0.9, 3)]
)
def test_peeling_hubs_leaves_the_sums_as_they_are(n, density, rounds, monkeypatch):
    monkeypatch.setattr(triangles_module, "worth_peeling", lambda _, low: low < 64 * rounds)
    random = np.random.default_rng(rounds)
    edges = np.argwhere(np.triu(random.random((n - 5, n - 5)) < density, 1))
    edges = random.permutation(np.r_[edges, [[0, n - 5]]])  # a leaf, and four isolated vertices
    weights = np.r_[random.lognormal(0, 3, n - 4), np.zeros(4)]
    found = gd.weighted_triangles(gd.Graph.from_edges(edges, n=n), weights)
    count, total, local = naive.triangle_statistics(edges, n - 4, weights[:-4])
    assert found.count == count
    assert found.total == pytest.approx(total, rel=1e-12)
    np.testing.assert_allclose(found.local, np.r_[local * n / (n - 4), np.zeros(4)], rtol=1e-12)


def test_a_dense_graph_of_many_chunks_is_peeled_and_agrees_with_matrix_products(monkeypatch):
    sample = gd.PlantedModel(n=3000, k=300, tau=2.1, w0=200).sample(seed=1)
    rounds, peel = [], triangles_module.peel_hubs
    monkeypatch.setattr(triangles_module, "peel_hubs", lambda *a: rounds.append(1) or peel(*a))
    found = gd.weighted_triangles(sample.graph, sample.weights)
    assert len(rounds) > 2
    assert sample.graph.m > 2**18
    joined = naive.adjacency(sample.graph.edges(), 3000).astype(float)
    scaled = joined / sample.weights
    pairs = (scaled @ joined * scaled).sum(axis=1) / 2
    assert found.count == (joined @ joined * joined).sum() / 6
    assert found.total == pytest.approx((pairs / sample.weights).sum() / 3, rel=1e-11)
    np.testing.assert_allclose(found.local, 3000 * pairs / sample.weights**2, rtol=1e-11)


def test_a_wheel_around_a_hub_of_degree_one_million():
    rim = np.arange(10**6)
    spokes = np.c_[rim, np.full(rim.size, rim.size)]
    found = gd.weighted_triangles(gd.Graph.from_edges(np.r_[spokes, np.c_[rim, np.roll(rim, 1)]]))
    assert found.count == 10**6
    assert found.total == pytest.approx(1 / 9)


def test_weights_default_to_degrees_and_isolated_vertices_get_zero():
    graph = gd.Graph.from_edges([[0, 1], [1, 2], [2, 0], [2, 3]], n=5)
    for weights in (None, graph.degrees()):
        found = gd.weighted_triangles(graph, weights)
        assert found.total == pytest.approx(1 / 12)
        assert found.local.tolist() == pytest.approx([5 / 24, 5 / 24, 5 / 36, 0, 0])


@pytest.mark.parametrize("n", [0, 3])
def test_a_graph_without_edges(n):
    found = gd.weighted_triangles(gd.Graph.from_edges([], n=n))
    assert (found.count, found.total, found.local.tolist()) == (0, 0, [0] * n)


@pytest.mark.parametrize(
    ("edges", "n", "message"),
    [
        ([[0, 3]], 3, "vertex 3"),
        ([[-1, 1]], None, "vertex -1"),
        ([[0.5, 1]], None, "integers"),
        ([[0, 1, 2]], None, "shape"),
        ([[0, 2**40]], None, "n must be"),
    ],
)
def test_bad_edges_are_refused(edges, n, message):
    with pytest.raises(ValueError, match=message):
        gd.Graph.from_edges(edges, n=n)


@pytest.mark.parametrize("weights", [[1, 0], [1, -1], [1, np.nan], [1, np.inf], [1], ["a", "b"]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights must"):
        gd.weighted_triangles(gd.Graph.from_edges([[0, 1]]), weights)
