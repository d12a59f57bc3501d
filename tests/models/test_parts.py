"""Laws of weights, hosts, several communities and norms."""

import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import geodetect as gd
import naive
from pair_bands import Tally

ARRAY = np.random.default_rng(0).permutation(np.r_[np.zeros(10), np.geomspace(1, 30, 140)])
HOST = gd.Graph.from_edges(list(nx.powerlaw_cluster_graph(145, 3, 0.5, seed=1).edges), 150)


@pytest.mark.parametrize(
    ("variant", "mu"),
    [
        ({"weights": gd.LogNormalWeights(sigma=1.2), "w0": 2}, 2 * math.exp(0.72)),
        ({"weights": "constant", "w0": 8, "d": 1}, 8),
        ({"weights": gd.ParetoWeights(tau=3, low=2, high=8)}, 3.2),
        ({"weights": gd.ContinuousWeights(stats.expon(scale=5).isf)}, 5),
        ({"weights": ARRAY, "communities": 2}, ARRAY.mean()),
        ({"weights": HOST, "correction": "none"}, 2 * HOST.m / 150),
        ({"communities": 3, "w0": 3}, 9),
        ({"communities": 2, "w0": 3, "weights": "quantile", "correction": "as_printed"}, 9),
        ({"norm": "euclidean", "d": 3, "gamma": 1.5, "w0": 3}, 9),
        ({"host": HOST, "communities": 2}, 2 * HOST.m / 150),
        ({"host": HOST, "correction": "as_printed", "norm": "euclidean"}, 2 * HOST.m / 150),
        ({"host": HOST, "correction": "none", "weights": "iid", "w0": 0.6}, 1.8),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else "",
)
def test_each_part_has_its_pair_probabilities(variant, mu):
    model = gd.PlantedModel(**{"n": 150, "k": 50, **variant})
    assert model.mu == pytest.approx(mu, rel=1e-4)
    upper, tally = np.triu_indices(model.n, 1), Tally(kinds=4)
    for seed in itertools.takewhile(lambda _: not tally.decisive(), range(10**4)):
        sample = model.sample(seed)
        joined = naive.adjacency(sample.graph.edges(), model.n)[upper]
        assert joined.sum() == sample.graph.m
        one, other = sample.labels[upper[0]], sample.labels[upper[1]]
        kinds = np.sign(one) + np.sign(other) + ((one == other) & (one > 0)).astype(int)
        tally.add(naive.pair_probabilities(model, sample, model.mu)[upper], joined, kinds)
    tally.check()


@pytest.mark.parametrize(("d", "gamma"), [(2, 1.3), (3, 4), (4, math.inf)])
def test_the_euclidean_control_has_the_probability_averaged_over_the_torus(d, gamma):
    weights, trials = np.geomspace(0.2, 8, 16), 20_000
    options = {"weights": weights, "k": 16, "d": d, "gamma": gamma, "correction": "none"}
    model, upper = gd.ControlModel(norm="euclidean", **options), np.triu_indices(16, 1)
    offsets = stats.qmc.Sobol(d, seed=1).random_base2(17) - 0.5
    powers = np.linalg.norm(offsets, axis=1) ** d * weights.sum()
    products = np.outer(weights, weights)[upper]
    expected = np.array([(np.minimum(each / powers, 1) ** gamma).mean() for each in products])
    hits = sum(naive.adjacency(model.sample(s).graph.edges(), 16) * 1 for s in range(trials))
    tally = Tally()
    tally.add(expected.clip(max=1 - 1e-9), hits[upper], trials=trials)
    tally.check()


def test_log_normal_quantiles_are_scipy_s():
    shares = np.r_[np.geomspace(1e-16, 0.5, 500), 1 - np.geomspace(1e-15, 0.5, 500)]
    ours = gd.LogNormalWeights(sigma=1.5, median=3).at(shares)
    np.testing.assert_allclose(ours, stats.lognorm(1.5, scale=3).ppf(shares), rtol=1e-13)
    drawn = gd.PlantedModel(n=10**5, weights="lognormal").sample(seed=1).weights
    assert stats.kstest(drawn, stats.lognorm(1).cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"tau": 2.1, "k": 200},
        {"k": 2000, "gamma": 1.5, "correction": "none"},
        {"k": 300, "communities": 3, "norm": "euclidean", "correction": "as_printed"},
        {"weights": "lognormal", "k": 500, "scaling": "sparse"},
        {"weights": np.geomspace(1, 500, 2000), "k": 100},
    ],
    ids=" ".join,
)
def test_mean_degree_is_that_of_the_whole_graph(variant):
    model = gd.PlantedModel(n=2000, mean_degree=10, **variant)
    degrees = [model.sample(seed).graph.m / 1000 for seed in range(1500)]
    assert np.mean(degrees) == pytest.approx(10, abs=4 * stats.sem(degrees) + 0.02)
    assert (model.null().w0, model.null().k) == (model.w0, 0)


@pytest.mark.parametrize("parts", [{"n": 150}, {"weights": ARRAY}, {"host": HOST}])
def test_every_vertex_is_equally_likely_in_every_community(parts):
    model = gd.PlantedModel(k=30, communities=3, **parts)
    labels = np.array([model.sample(seed).labels for seed in range(1000)])
    assert all(np.bincount(row).tolist() == [60, 30, 30, 30] for row in labels)
    counts = np.array([(labels == label).sum(axis=0) for label in range(4)])
    assert stats.chi2_contingency(counts).pvalue > 1e-3


def test_many_communities_keep_their_labels():
    labels = gd.PlantedModel(n=1000, k=3, communities=300).sample(seed=1).labels
    assert np.bincount(labels).tolist() == [100] + [3] * 300


def test_fixed_weights_and_a_host_keep_their_numbering():
    assert np.array_equal(gd.PlantedModel(k=20, weights=ARRAY).sample(1).weights, ARRAY)
    network = nx.relabel_nodes(HOST.to_networkx(), str)
    alone = pickle.loads(pickle.dumps(gd.PlantedModel(host=network))).sample(seed=1)
    assert (alone.graph.to_scipy() != HOST.to_scipy()).nnz == 0
    assert np.array_equal(alone.weights, HOST.degrees())


def test_a_graph_converts_to_other_libraries():
    expected = naive.adjacency(HOST.edges(), 150)
    assert np.array_equal(HOST.to_scipy().toarray(), expected)
    assert np.array_equal(nx.to_numpy_array(HOST.to_networkx()), expected)
    assert np.array_equal(HOST.to_igraph().get_adjacency().data, expected)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"k": 5}, "n is missing"),
        ({"n": 100, "k": 40, "communities": 3}, "do not fit"),
        ({"n": 100, "weights": ARRAY}, "100 by n and 150 by the weights"),
        ({"weights": [1, -2, 3]}, "vertex 1 has -2"),
        ({"n": 100, "weights": "lognormal", "tau": 3}, "tau is the exponent"),
        ({"n": 100, "weights": "log-normal"}, "did you mean 'lognormal'"),
        ({"n": 100, "w0": 2, "mean_degree": 5}, "only one of the two"),
        ({"n": 100, "mean_degree": 99}, "must be below 99"),
        ({"host": HOST, "mean_degree": 5}, "own mean degree"),
        ({"n": 100, "norm": "l2"}, "norm must be one of"),
    ],
)
def test_bad_parts_are_refused(parameters, message):
    with pytest.raises(gd.InputError, match=message):
        gd.PlantedModel(**parameters)
