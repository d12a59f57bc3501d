import hashlib
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import geodetect as gd
import naive
from geodetect.models.girg import sample_girg
from geodetect.models.layers import collect_arcs
from pair_bands import Tally


@pytest.mark.parametrize(
    "variant",
    [
        {"k": 0},
        {"k": 0, "tau": 2.1, "w0": 7.0},
        {"k": 0, "tau": 3.5, "w0": 0.3, "weights": "quantile"},
        {},
        {"correction": "as_printed", "d": 1},
        {"correction": "none", "gamma": 1.5, "weights": "quantile"},
        {"scaling": "sparse", "d": 3},
        {"gamma": math.inf, "d": 1, "w0": 3.0},
        {"k": 200, "d": 6, "w0": 0.5},
    ],
    ids=str,
)
def test_the_planted_model_has_its_pair_probabilities(variant):
    model = gd.PlantedModel(**{"n": 200, "k": 100, **variant})
    upper, tally = np.triu_indices(model.n, 1), Tally(kinds=3)
    for seed in itertools.takewhile(lambda _: not tally.decisive(), range(10**4)):
        sample = model.sample(seed)
        joined = naive.adjacency(sample.graph.edges(), model.n)[upper]
        assert joined.sum() == sample.graph.m
        members = sample.community[upper[0]].astype(int) + sample.community[upper[1]]
        tally.add(naive.pair_probabilities(model, sample)[upper], joined, members)
    tally.check()


def fixed_points(k, d, tau=2.5):
    rng = np.random.default_rng(d)
    return np.sort(rng.pareto(tau - 1, k) + 1)[::-1].copy(), rng.random((k, d))


def girg_edges(weights, positions, volume, gamma, density=1.0, key=1, norm="sup"):
    names = np.arange(weights.size)
    bands = sample_girg(
        weights, positions, names, volume=volume, gamma=gamma, density=density, key=key, norm=norm
    )
    return np.concatenate([np.empty((0, 2), int), *(arcs for b in bands for arcs in b.pieces)])


@pytest.mark.parametrize(
    ("d", "gamma", "density", "degree"),
    [
        (1, 1.1, 1, 10),
        (1, 5, 1, 10),
        (1, 2, 0.3, 1),
        (2, 1.3, 1, 10),
        (2, 5, 1 / 6, 3),
        (2, 100, 1, 10),
        (2, math.inf, 0.02, 1),
        (3, 2, 1, 5),
        (4, 3, 0.04, 1),
        (5, 5, 1, 3),
        (10, 2, 1, 10),
        (10, 5, 1 / 1281, 2),
    ],
)
def test_the_geometric_sampler_has_its_pair_probabilities(d, gamma, density, degree):
    check_geometric_sampler(d, gamma, density, degree, "sup")


@pytest.mark.parametrize("case", [(2, 1.3, 1, 10), (2, 5, 0.2, 3), (3, 2, 1, 10), (5, 5, 1, 30)])
def test_the_euclidean_sampler_has_its_pair_probabilities(case):
    check_geometric_sampler(*case, "euclidean")


def check_geometric_sampler(d, gamma, density, degree, norm):
    """Large enough that grids, windows and outer shells are all in use."""
    k, graphs = 2000, max(3000 // degree, int(3 / density)) * (1 if norm == "sup" else d - 1)
    weights, positions = fixed_points(k, d)
    volume = 9 * k * density * (1 + 1 / (gamma - 1)) * 2**d / degree
    lower = np.tril_indices(k, -1)
    p = density * naive.girg_probabilities(weights, positions, volume, gamma, norm)[lower]
    hits, sizes = np.zeros((k, k), np.int32), []
    for key in range(graphs):
        arcs = girg_edges(weights, positions, volume, gamma, density, key, norm)
        hits[arcs[:, 0], arcs[:, 1]] += 1
        sizes.append(len(arcs))
    hits = hits[lower]
    assert hits.sum() == sum(sizes), "an edge came twice"
    tally = Tally()
    tally.add(p, hits, trials=graphs)
    tally.check()
    # Pair by pair, which shows an error confined to one place, such as the seam of the torus.
    variance = graphs * p * (1 - p)
    often = variance > 2
    scores = (hits - graphs * p)[often] ** 2 / variance[often]
    assert scores.mean() == pytest.approx(1, abs=4 * math.sqrt(2.5 / scores.size))
    # Independent edges have variances that add up.
    assert np.var(sizes) == pytest.approx(variance.sum() / graphs, rel=4 * math.sqrt(2 / graphs))


@given(st.integers(1, 1500), st.integers(1, 10), st.floats(0.01, 3000), st.floats(2.05, 4))
@pytest.mark.parametrize("norm", ["sup", "euclidean"])
def test_the_threshold_rule_equals_brute_force(norm, k, d, degree, tau):
    weights, positions = fixed_points(k, d, tau)
    volume = 9 * k * 2**d / degree
    expected = np.argwhere(
        np.tril(naive.girg_probabilities(weights, positions, volume, math.inf, norm), -1)
    )
    assert (
        sorted(girg_edges(weights, positions, volume, math.inf, norm=norm).tolist())
        == expected.tolist()
    )


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_geometric_sampler_agrees_with_girg_sampling(d):
    girgs = pytest.importorskip("girg_sampling.girgs")
    k = 3000
    weights, positions = fixed_points(k, d)
    volume = k * 2**d
    arguments = ((weights * weights.sum() / volume).tolist(), positions.tolist())
    theirs = np.sort(girgs.generateEdges(*arguments, math.inf, seed=1))[:, ::-1]
    assert sorted(girg_edges(weights, positions, volume, math.inf).tolist()) == sorted(
        theirs.tolist()
    )

    distances = naive.torus_distances(positions)
    theirs = np.concatenate([girgs.generateEdges(*arguments, 2.5, seed=s) for s in range(1, 9)])
    ours = np.concatenate([girg_edges(weights, positions, volume, 2.5, key=s) for s in range(8)])
    assert len(ours) == pytest.approx(len(theirs), rel=0.01)
    assert stats.ks_2samp(distances[*ours.T], distances[*theirs.T]).pvalue > 1e-3


def test_a_large_null_graph_has_its_edges_between_all_weight_classes():
    """Layers longer than one band of rows. Below the cap, expectations are products of sums."""
    model = gd.PlantedModel(n=10**6, tau=3.5, w0=3)
    sample = model.sample(seed=1)
    classes = np.arange(model.n) * 8 // model.n
    sums = np.bincount(classes, sample.weights)
    expected = np.triu(np.outer(sums, sums) / (model.mu * model.n)) / (1 + np.eye(8))
    observed = np.zeros((8, 8))
    np.add.at(observed, tuple(classes[sample.graph.edges()].T), 1)
    assert (np.abs(observed - expected) <= 4 * np.sqrt(expected)).all()


def test_weights_are_pareto_and_the_community_is_a_uniform_subset():
    for k in (50_000, 150_000):
        sample = gd.PlantedModel(n=200_000, k=k, tau=2.7, w0=0.5).sample(seed=k)
        assert sample.community.sum() == k
        for part in (sample.community, ~sample.community):
            assert (
                stats.kstest(sample.weights[part], stats.pareto(1.7, scale=0.5).cdf).pvalue > 1e-3
            )
        assert stats.kstest(sample.positions.ravel(), "uniform").pvalue > 1e-3


def test_the_extreme_weights_of_a_small_sample_have_their_distribution():
    tails = np.array([gd.PlantedModel(n=3).sample(seed).weights ** -1.5 for seed in range(5000)])
    assert stats.kstest(tails[:, 0], stats.beta(1, 3).cdf).pvalue > 1e-3
    assert stats.kstest(tails[:, 2], stats.beta(3, 1).cdf).pvalue > 1e-3


def test_quantile_weights_are_set_for_each_type():
    sample = gd.PlantedModel(n=100, k=20, w0=2, weights="quantile").sample(seed=1)
    for part, size in ((sample.community, 20), (~sample.community, 80)):
        np.testing.assert_allclose(
            sample.weights[part], 2 * (size / np.arange(1, size + 1)) ** (2 / 3)
        )
    assert (np.diff(sample.weights) <= 0).all()


def test_a_seed_fixes_the_graph():
    model = gd.PlantedModel(n=2000, k=200)
    first = model.sample()
    assert np.array_equal(first.graph.edges(), model.sample(first.seed).graph.edges())
    assert not np.array_equal(first.weights, model.sample().weights)


def test_a_seed_gives_the_same_bits_on_every_machine():
    """If this changes on purpose, published seeds change: say so in CHANGELOG.md."""
    sample = gd.PlantedModel(n=5000, k=1000).sample(seed=1)
    local = gd.weighted_triangles(sample.graph, sample.weights).local
    content = b"".join(a.tobytes() for a in (sample.graph.edges(), sample.weights, local))
    assert hashlib.sha256(content).hexdigest()[:16] == "115eeba80c5669d1"


@pytest.mark.parametrize(
    ("model", "digest"),
    [
        (gd.PlantedModel(n=400_000, k=5000), "2380a60d8cbe683e"),
        (gd.PlantedModel(n=200_000, k=200_000, d=3, gamma=2), "72bead21757884ed"),
    ],
)
def test_a_seed_gives_the_same_bits_for_a_graph_of_many_bands(model, digest):
    sample = model.sample(seed=1)
    content = sample.graph.edges().tobytes() + sample.weights.tobytes()
    assert hashlib.sha256(content).hexdigest()[:16] == digest


def test_a_sampler_that_runs_out_of_room_is_run_again():
    def write(piece, arcs):
        arcs[:50] = piece[0]
        return 50

    pieces = collect_arcs(write, [(0, 1), (1, 2), (2, 3)], expected=[1, 60, 22], threads=2)
    assert [arcs.tolist() for arcs in pieces] == [[[piece, piece]] * 50 for piece in range(3)]


@given(
    n=st.integers(1, 60),
    share=st.sampled_from([0, 0.05, 0.5, 1]),
    tau=st.sampled_from([2 + 1e-9, 2.5, 1e6]),
    d=st.sampled_from([1, 2, 30]),
    gamma=st.sampled_from([1 + 1e-9, 5, 1e19, 1e308, math.inf]),
    w0=st.sampled_from([1e-30, 1, 1e30]),
    weights=st.sampled_from(["iid", "quantile"]),
    correction=st.sampled_from(["degree_preserving", "none"]),
)
def test_extreme_parameters_give_possible_graphs(n, share, **parameters):
    model = gd.PlantedModel(n=n, k=math.ceil(share * n), **parameters)
    sample = model.sample(seed=1)
    p, joined = naive.pair_probabilities(model, sample), naive.adjacency(sample.graph.edges(), n)
    assert joined.sum() == 2 * sample.graph.m
    assert joined[p > 1 - 1e-12].all()
    assert not joined[p < 1e-12].any()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tau": 2}, "tau must be a finite number greater than 2"),
        ({"tau": math.nan}, "tau"),
        ({"gamma": 1}, "gamma must be a number greater than 1, or inf"),
        ({"k": 101}, "k must be a whole number from 0 to 100"),
        ({"n": 10.5}, "n must"),
        ({"d": 0}, "d must"),
        ({"w0": 0}, "w0 must"),
        ({"correction": "as printed"}, "did you mean 'as_printed'"),
        ({"n": 10**8, "w0": 100}, "edges"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(ValueError, match=message):
        gd.PlantedModel(**{"n": 100, **parameters})
