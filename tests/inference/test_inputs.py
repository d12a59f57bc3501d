import networkx as nx
import numpy as np
import pandas as pd
import pytest

import geodetect as gd


@pytest.fixture(scope="module")
def sample():
    return gd.PlantedModel(n=600, k=200, w0=4).sample(1)


@pytest.mark.parametrize(
    "result",
    [
        lambda graph, weights: gd.weighted_triangles(graph, weights).total,
        lambda graph, weights: gd.detect(graph, weights, replicates=1, seed=1).statistic,
        lambda graph, weights: gd.detect_geometry(graph, weights, replicates=1).statistic,
    ],
)
def test_weights_are_matched_by_name(sample, result):
    expected = pytest.approx(result(sample.graph, sample.weights), rel=1e-4)
    series = pd.Series(sample.weights).sample(frac=1, random_state=1)
    assert result(sample.graph, series) == expected
    named = nx.empty_graph(f"v{i}" for i in range(sample.graph.n))
    named.add_edges_from((f"v{a}", f"v{b}") for a, b in sample.graph.edges())
    assert result(named, series.rename(lambda i: f"v{i}")) == expected


def test_members_are_matched_by_name(sample):
    series = pd.Series(sample.community).sample(frac=1, random_state=1)
    by_name, by_place = (
        gd.detect_geometry(sample.graph, members=members, replicates=1).statistic
        for members in (series, sample.community)
    )
    assert by_name == by_place
    for wrong in (series[1:], np.arange(sample.graph.n)):
        with pytest.raises(gd.InputError, match="boolean mask"):
            gd.detect_geometry(sample.graph, members=wrong)


def test_an_array_of_edges_is_rewired(sample):
    edges = sample.graph.edges()
    rewired = gd.rewire(edges, seed=1)
    assert np.array_equal(
        rewired.degrees(), np.bincount(edges.ravel())[gd.read_network(edges).names]
    )
