"""The embedder's parts, against plain versions of them."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import geodetect as gd
from families import geometric_sample
from geodetect.methods.embedding import levels, quality
from geodetect.methods.embedding.chain import Chain
from geodetect.methods.embedding.folds import unfold
from geodetect.methods.embedding.link import Link, fit_link, probabilities, tabulate
from geodetect.methods.embedding.order import hubs_first
from geodetect.methods.embedding.tree import START, STOP, build_tree, draw_near


def random_points(n, d, seed=1):
    random = np.random.default_rng(seed)
    weights = 80 + 16 * np.log2(1 + random.pareto(1.5, n))
    return np.column_stack([random.integers(-(2**31), 2**31, (n, d)), weights]).astype(np.int32)


def plain_levels(points, point):
    distance = abs((points[:, :-1] - point[:-1]).astype(float)).max(axis=1) / 2**32
    volume = (point.size - 1) * np.log2(2 * np.maximum(distance, 1e-300))
    return levels.WHOLE_TORUS + 16 * np.maximum(volume, -40) - points[:, -1] - point[-1]


def as_coordinates(positions):
    return (positions * 2**32).astype(np.int64).astype(np.int32)


@pytest.mark.parametrize("d", [1, 2, 5, 8])
def test_vector_and_scalar_levels_are_the_logarithm(d):
    points = random_points(100, d)
    points[1, :-1] = points[0, :-1] + np.int32(-(2**31))  # the farthest point
    blocks, out = np.zeros((7, d + 1, 16), np.int32), np.zeros(112, np.uint32)
    for entry, point in enumerate(points):
        levels.put(blocks, entry, point)
    levels.fill_levels(blocks, 100, points[0], out)
    assert out[:100].tolist() == [levels.pair_level(point, points[0]) for point in points]
    assert abs(out[:100] + 0.5 - plain_levels(points, points[0])).max() <= 0.5 + 0.13 * d


@pytest.mark.parametrize("d", [1, 2, 4])
def test_the_tree_draws_every_close_pair_and_far_ones_without_bias(d):
    n, link = 3000, Link(1290.0, 1.5, 0.9, 0.1)
    points, sparsity = random_points(n, d), tabulate(link).sparsity
    tree, drawn = build_tree(points, np.full(n, 10), 5), np.empty((n + 1, 2), np.int32)
    groups = tree.nodes[tree.groups]
    assert [*groups[:, START], n] == [0, *groups[:, STOP]]
    points, totals = points[tree.order], []
    for key, node in enumerate(groups):
        slots, thinning = drawn[: draw_near(tree.nodes, node, sparsity, key, drawn)].T
        level = plain_levels(points, points[node[START]]).astype(int)
        assert set(np.flatnonzero(sparsity[level + 1] == 0)) <= set(slots[thinning == 0])
        totals.append([slots.size, (2.0**thinning).sum()])
    visited, represented = np.mean(totals, axis=0)
    assert represented == pytest.approx(n, rel=0.03)
    assert visited < n / 2


def test_the_link_is_found_from_its_expected_counts():
    true, found = Link(1300.0, 3.0, 0.6, 0.3), Link(1290.0, 1.2, 0.5, 0.5)
    level = np.arange(levels.PAIR_LEVELS)
    pairs = 1e5 * 2.0 ** ((level - 1300) / 16) * (level < 1450)
    counts = np.array([pairs * probabilities(true), pairs]).round().astype(np.int64)
    for _ in range(60):
        found, _ = fit_link(counts, found)
    assert found[1:3] == pytest.approx(true[1:3], rel=0.03)
    assert found.knee == pytest.approx(true.knee, abs=1)


def test_a_chain_that_starts_at_the_truth_keeps_its_gamma_and_density():
    """A wrong acceptance ratio, or a biased sample of pairs, would heat or cool the chain."""
    sample = geometric_sample(2000, 1, d=1)
    graph, _ = quality.hide_edges(sample.graph, 0.2, 1)
    ordered = hubs_first(graph)
    chain = Chain(ordered, as_coordinates(sample.positions[ordered.vertices]), 1)
    chain.points[:, 1] = 80 + 16 * np.log2(sample.weights[ordered.vertices])
    chain.link = Link(
        levels.WHOLE_TORUS - 160 - 16 * np.log2(3 * 1000 * sample.weights.min()), 2.5, 0.8, 0.1
    )
    for _ in range(40):
        chain.sweep()
    assert chain.link.gamma == pytest.approx(2.5, rel=0.07)
    assert chain.link.density == pytest.approx(0.8, abs=0.04)


def test_a_mirrored_run_is_turned_back():
    ordered = hubs_first(gd.read_network(nx.circulant_graph(200, [1, 2, 3])).graph)
    places = ordered.vertices.copy()
    inside = (places >= 50) & (places < 62)
    places[inside] = 111 - places[inside]
    points = np.column_stack([as_coordinates(places / 200), np.full(200, 100)]).astype(np.int32)
    present = tabulate(Link(levels.WHOLE_TORUS - 200 - 16 * 5.0, 3.0, 0.9, 0.1)).present
    for key in range(60):
        points = unfold(ordered, ordered.degrees(200), points, present, key)
    steps = np.diff(ordered.vertices[np.argsort(points[:, 0])]) % 200
    assert np.minimum(steps, 200 - steps).max() <= 2


def test_evening_out_undoes_a_stretch_and_keeps_short_edges_as_likely():
    ordered = hubs_first(gd.read_network(nx.cycle_graph(1600)).graph)
    true = ordered.vertices / 1600
    chain = Chain(ordered, as_coordinates(true + 0.1 * np.sin(2 * np.pi * true))[:, None], 1)

    def ring():
        points = chain.points[np.argsort(ordered.vertices)]
        return points, [levels.pair_level(*pair) for pair in pairwise(points)]

    before = ring()[1]
    chain.even_out()
    points, after = ring()
    assert np.diff(points[::100, 0]) / 2**32 == pytest.approx(1 / 16, rel=0.1)
    assert np.median(abs(np.subtract(after, before))) <= 1


def test_the_first_vertices_are_always_connected():
    graph = gd.PlantedModel(n=500, tau=3.5).sample(1).graph
    ordered, whole = hubs_first(graph), graph.to_networkx()
    largest = max(nx.connected_components(whole), key=len)
    assert set(ordered.vertices[: len(largest)]) == largest
    assert all(nx.is_connected(whole.subgraph(ordered.vertices[:k].tolist())) for k in (2, 30, 99))
    core = ordered.heavy_core(100)
    assert 90 <= core.m == whole.subgraph(ordered.vertices[: core.n].tolist()).size() <= 100


def test_average_precision_is_that_of_a_full_ranking():
    sample = geometric_sample(300, 1)
    graph, hidden = quality.hide_edges(sample.graph, 0.1, 1)
    distance = quality.torus_distance(sample.positions)
    pairs = np.array(list(nx.non_edges(graph.to_networkx())))
    ranked = np.isin(np.sort(pairs) @ [300, 1], hidden @ [300, 1])[np.argsort(distance(*pairs.T))]
    expected = (ranked.cumsum() / np.arange(1, ranked.size + 1))[ranked].mean()
    found = quality.average_precision(lambda u, v: -distance(u, v), graph, hidden, 1)
    assert found == pytest.approx(expected)
