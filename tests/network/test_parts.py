import networkx as nx
import numpy as np
import pytest
import scipy.optimize
import scipy.special
import scipy.stats

from geodetect.core.graph import Graph
from geodetect.files.read import read_network
from geodetect.models.planted import PlantedModel
from geodetect.network.canonical import canonical_form
from geodetect.network.mixing import trace_mixing
from geodetect.network.tail import fit_tail


@pytest.mark.parametrize("tau", [2.1, 2.5, 3.2])
def test_tail_fit_finds_the_exponent_above_a_bent_start(tau):
    generator = np.random.default_rng(1)
    degrees = scipy.stats.zipf(tau).rvs(10**6, random_state=generator)
    tail = degrees[degrees >= 5]
    degrees = np.concatenate([tail, generator.integers(0, 5, tail.size)])
    fit = fit_tail(degrees)
    assert fit.heavy
    assert 5 <= fit.min_degree <= 12
    assert fit.tau == pytest.approx(tau, abs=0.06)
    assert 0 < fit.interval[1] - fit.interval[0] < 0.3
    used = degrees[degrees >= fit.min_degree]
    best = scipy.optimize.minimize_scalar(
        lambda s: s * np.log(used).mean() + np.log(scipy.special.zeta(s, fit.min_degree)),
        bounds=(1.5, 5),
    )
    assert (fit.vertices, fit.tau) == (used.size, pytest.approx(best.x, abs=1e-4))


def test_tail_interval_covers():
    draws = (scipy.stats.zipf(2.5).rvs(3000, random_state=seed) for seed in range(40))
    intervals = np.array([fit_tail(degrees).interval for degrees in draws])
    assert np.mean((intervals[:, 0] < 2.5) & (intervals[:, 1] > 2.5)) >= 0.85


@pytest.mark.parametrize("size", [300, 3000, 100_000])
def test_light_tails_are_not_called_heavy(size):
    generator = np.random.default_rng(2)
    for degrees in (generator.poisson(4, size), generator.geometric(0.2, size)):
        assert not fit_tail(degrees).heavy
    assert fit_tail(np.full(size, 4)) is None


def shuffled(graph, generator):
    edges = generator.permutation(graph.n)[generator.permutation(graph.edges())]
    return Graph.from_edges(np.concatenate([edges[:, ::-1], edges[::3]]), n=graph.n)


@pytest.mark.parametrize(
    "build",
    [
        lambda: PlantedModel(n=3000, k=300).sample(1).graph,
        lambda: read_network(nx.windmill_graph(20, 4)).graph,
        lambda: read_network(nx.balanced_tree(3, 4)).graph,
        lambda: read_network(nx.disjoint_union_all([nx.cycle_graph(5)] * 9)).graph,
    ],
)
def test_canonical_form_ignores_the_numbering(build):
    graph, generator = build(), np.random.default_rng(3)
    form, order = canonical_form(graph)
    assert {frozenset(e) for e in order[form.edges()].tolist()} == set(
        map(frozenset, graph.edges().tolist())
    )
    for _ in range(3):
        assert np.array_equal(canonical_form(shuffled(graph, generator))[0].edges(), form.edges())


def test_mixing_check_tells_short_chains_from_long():
    graph = PlantedModel(n=5000, k=5000).sample(1).graph
    long, short = trace_mixing(graph, 10, seed=1), trace_mixing(graph, 1, seed=1)
    assert long.mixed
    assert not short.mixed
    assert long.edges_kept[0] == 1
    assert long.edges_kept[-1] < short.edges_kept[-1]
    assert long.W[-1] < long.W[0] / 10
