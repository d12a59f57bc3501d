import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import geodetect as gd
from geodetect.inference.geometry import detect_geometry
from geodetect.methods.belief.evidence import evidence
from geodetect.studies.common.intervals import critical_value
from samples import shuffled


def samples(count, model=gd.PlantedModel, **parameters):
    return [shuffled(model(**parameters).sample(seed)) for seed in range(count)]


@pytest.mark.parametrize("with_weights", [True, False])
def test_power_from_small_communities_to_the_whole_graph(with_weights):
    def statistics(count, k):
        graphs = samples(count, n=3000, k=k)
        return np.array([evidence(g, w if with_weights else None) for g, w, _ in graphs])

    threshold = critical_value(statistics(199, 0), 0.05)
    assert np.mean(statistics(100, 50) >= threshold) > 0.8
    for k in (200, 1500, 3000):
        assert (statistics(10, k) >= threshold).all()


@pytest.mark.parametrize("method", ["propagation", "paper"])
@pytest.mark.parametrize("scale", [37, None])
def test_p_values_are_uniform_under_the_null(method, scale):
    count = 120 if method == "propagation" else 600
    p_values = np.array(
        [
            gd.detect(graph, scale and scale * w, method=method, replicates=19, seed=seed).p_value
            for seed, (graph, w, _) in enumerate(samples(count, n=500, tau=2.3))
        ]
    )
    for level in (0.05, 0.25, 0.5):
        assert stats.binomtest(int(np.sum(p_values <= level + 1e-9)), count, level).pvalue > 0.003


def test_a_users_statistic_sees_each_vertex_with_its_own_weight():
    ((graph, weights, _),) = samples(1, n=500, w0=3)
    heaviest, seen = int(weights.argmax()), []

    def degree_of_the_heaviest(graph, given):
        seen.append(np.array_equal(given, weights))
        return graph.degrees()[heaviest]

    found = gd.detect(graph, weights, method=degree_of_the_heaviest, replicates=30, seed=1)
    assert seen == [True] * 31
    assert found.method == "degree_of_the_heaviest"
    assert found.null_statistics.mean() == pytest.approx(found.statistic, rel=0.15)


def test_by_default_the_test_stops_when_its_answer_is_clear():
    sample = gd.PlantedModel(n=1000, k=300, w0=2).sample(1)
    clear = gd.detect(sample.graph, sample.weights, method="paper", seed=1)
    assert (clear.null_statistics.size, clear.p_value) == (199, 0.005)
    hopeless = gd.detect(sample.graph, method=lambda graph, weights: graph.m, seed=1)
    assert (hopeless.null_statistics.size, hopeless.p_value) == (20, 1)
    assert pickle.loads(pickle.dumps(hopeless)).p_value == 1


def test_the_statistic_depends_on_the_graph_and_weights_alone():
    sample = gd.PlantedModel(n=5000, k=100).sample(1)
    graph, weights, _ = shuffled(sample)
    statistic = gd.detect(sample.graph, sample.weights, replicates=1).statistic
    assert gd.detect(sample.graph, sample.weights, replicates=5, mu=4).statistic == statistic
    assert evidence(graph, 1e9 * weights) == pytest.approx(statistic, rel=1e-6)
    assert evidence(graph) == pytest.approx(evidence(sample.graph), rel=1e-6)


def test_a_seed_fixes_the_null_graphs_and_more_replicates_keep_the_first():
    ((graph, weights, _),) = samples(1, n=500)
    for given_weights in (weights, None):
        few, more = (gd.detect(graph, given_weights, replicates=r, seed=1) for r in (3, 6))
        assert (few.null_statistics == more.null_statistics[:3]).all()


def test_the_paper_method_is_w_against_the_given_mu():
    ((graph, weights, _),) = samples(1, n=2000)
    results = [
        gd.detect(graph, weights, method="paper", replicates=99, seed=1, **law)
        for law in ({"mu": 3}, {"tau": 2.5, "w0": 1}, {"mu": 1.5})
    ]
    assert results[0].statistic == gd.weighted_triangles(graph, weights).total
    assert (results[0].null_statistics == results[1].null_statistics).all()
    assert results[2].null_statistics.mean() > 5 * results[0].null_statistics.mean()


def test_degrees_passed_as_weights_are_calibrated_as_degrees():
    ((graph, weights, _),) = samples(1, n=500)
    assert gd.detect(graph, graph.degrees() / 7, replicates=1).null_model == "rewiring"
    assert gd.detect(graph, weights, replicates=1).null_model == "chung_lu"


@pytest.mark.parametrize(
    "edges",
    [[], [(0, 1)], [(0, leaf) for leaf in range(1, 30)], list(itertools.combinations(range(9), 2))],
)
def test_a_graph_that_its_degrees_fix_is_no_surprise(edges):
    graph = gd.Graph.from_edges(edges)
    assert gd.detect(graph, replicates=9).p_value == 1
    assert not gd.identify(graph).found
    assert detect_geometry(graph, replicates=9).p_value == 1


@pytest.mark.filterwarnings("ignore:propagation had not settled")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=150),
    st.none() | st.lists(st.floats(1e-6, 1e6), min_size=20, max_size=20),
)
def test_any_small_graph_gets_finite_answers(edges, weights):
    graph = gd.Graph.from_edges(np.array(edges, int).reshape(-1, 2), n=20)
    result = gd.detect(graph, weights, replicates=2, seed=1)
    assert np.isfinite([result.statistic, *result.null_statistics]).all()
    for method in ("propagation", "paper"):
        found = gd.identify(graph, weights, method=method, min_evidence=-math.inf)
        assert 0 <= found.size_interval[0] <= found.size <= found.size_interval[1] <= 20
        assert ((found.probability >= 0) & (found.probability <= 1)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "papper"}, "did you mean 'paper'"),
        ({"replicates": 0}, "replicates must be"),
        ({"tau": 2}, "tau must be"),
        ({"mu": 1e-9}, "unit of the weights"),
    ],
)
def test_bad_options_are_named(options, message):
    ((graph, weights, _),) = samples(1, n=500)
    with pytest.raises(gd.InputError, match=message):
        gd.detect(graph, weights, **options)


@pytest.mark.parametrize("kind", ["spread", "one heavy", "one light"])
def test_weights_give_finite_results_up_to_their_limit_and_are_refused_beyond(kind):
    graph = gd.PlantedModel(n=2000, k=200, w0=2).sample(1).graph
    first = np.arange(graph.n) == 0
    spread = np.random.default_rng(1).random(graph.n)
    exponents = {"spread": spread, "one heavy": first, "one light": ~first}[kind]
    assert np.isfinite(gd.detect(graph, 9e29**exponents, replicates=1, seed=1).statistic)
    for estimator in (gd.detect, gd.identify):
        with pytest.raises(gd.InputError, match="ratio"):
            estimator(graph, 1e45**exponents)
