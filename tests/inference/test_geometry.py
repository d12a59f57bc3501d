import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geodetect as gd
from geodetect.inference.blocks import find_blocks
from geodetect.inference.geometry import _paths, _unseen_split, cut_into_blocks


def ordinary_blocks(sizes, degree, across, seed):
    """Blocks of this mean degree inside, with `across` more edges a vertex to anywhere."""
    generator, starts = np.random.default_rng(seed), np.cumsum([0, *sizes])
    inside = [
        start + generator.integers(size, size=(round(size * degree / 2), 2))
        for start, size in zip(starts, sizes, strict=False)
    ]
    anywhere = generator.integers(starts[-1], size=(round(starts[-1] * across / 2), 2))
    return gd.Graph.from_edges(np.concatenate([*inside, anywhere]), starts[-1])


def verdict(graph, members=None, seed=1):
    members = np.ones(graph.n, bool) if members is None else members
    return gd.detect_geometry(graph, members=members, replicates=39, seed=seed).verdict


@pytest.mark.parametrize("sizes", [[500], [150, 150], [60] * 30, [2000, 400, 30, 30]], ids=str)
def test_ordinary_blocks_are_counted(sizes):
    edges, blocks = find_blocks(ordinary_blocks(sizes, 12, 1, seed=1).edges())
    found = [len(np.unique(edges[blocks == block])) for block in set(blocks)]
    assert sorted(found, reverse=True) == pytest.approx(sizes, rel=0.05)


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=45))
def test_blocks_are_connected_two_cores(pairs):
    edges = gd.Graph.from_edges(np.array(pairs, int).reshape(-1, 2)).edges()
    inner, blocks = find_blocks(edges)
    found, core = nx.Graph(inner.tolist()), nx.k_core(nx.Graph(edges.tolist()), 2)
    assert min((degree for _, degree in found.degree), default=2) >= 2
    assert len(set(blocks)) == nx.number_connected_components(found)
    assert len(inner) <= core.number_of_edges()
    if len(set(blocks)) == nx.number_connected_components(core):
        assert nx.utils.edges_equal(found.edges, core.edges)


def test_the_unseen_split_is_where_halves_start_to_be_found():
    degree = 16
    unseen = _unseen_split(degree / 2)
    for strength, count in ((0.8 * unseen, 1), (1.25 * unseen, 2)):
        graph = ordinary_blocks([1000, 1000], degree * strength, degree * (1 - strength), seed=1)
        assert len(set(find_blocks(graph.edges())[1])) == count


def test_paths_are_w_where_every_path_is_closed():
    clique = gd.Graph.from_edges(list(itertools.combinations(range(7), 2)))
    expected = gd.weighted_triangles(clique).total
    assert _paths(clique.edges(), clique.degrees() * 1.0) == pytest.approx(expected)


@pytest.mark.parametrize("count", [2, 3, 12])
def test_ordinary_blocks_are_not_geometric(count):
    graphs = (
        ordinary_blocks([size] * count, degree, degree / 6, seed)
        for seed, (size, degree) in enumerate([*itertools.product((40, 200), (3, 6, 15))] * 10)
    )
    assert sum(verdict(graph) == "geometric" for graph in graphs) <= 3


@pytest.mark.parametrize("w0", [1, 6])
def test_the_control_is_not_geometric_after_its_members_are_chosen(w0):
    samples = map(gd.ControlModel(n=4000, k=500, w0=w0).sample, range(40))
    tests = [gd.detect_geometry(s.graph, s.weights, replicates=19, seed=s.seed) for s in samples]
    assert sum(test.p_value <= 0.05 for test in tests) <= 2


@pytest.mark.parametrize(
    "parameters",
    [{}, {"tau": 3.5, "w0": 4}, {"gamma": 1.5, "w0": 2}, {"d": 1, "correction": "none"}],
    ids=str,
)
def test_planted_communities_are_geometric(parameters):
    samples = map(gd.PlantedModel(n=6000, k=1500, **parameters).sample, range(10))
    assert {verdict(s.graph, s.community) for s in samples} == {"geometric"}


def test_dense_is_said_only_where_weak_geometry_would_show():
    def verdicts(model):
        return [verdict(s.graph, s.community) for s in map(model.sample, range(20))]

    assert verdicts(gd.ControlModel(n=8000, k=2000, w0=3)).count("dense") >= 18
    weak = verdicts(gd.PlantedModel(n=8000, k=300, gamma=1.2))
    assert weak.count("dense") <= 1
    assert weak.count("undecided") >= 10


def test_the_least_p_value_reaches_a_level_that_is_no_round_number():
    sample = gd.PlantedModel(n=4000, k=1000, w0=2).sample(1)
    (community,) = cut_into_blocks(sample.graph, sample.community.astype(int), 1, seed=1)
    assert community.test(119, 0.05 / 3).verdict == "geometric"


def test_without_members_nothing_is_decided():
    found = gd.detect_geometry(nx.path_graph(9), seed=1)
    assert (found.p_value, found.verdict, found.blocks) == (1, "undecided", 0)
    assert pickle.loads(pickle.dumps(found)).verdict == "undecided"
