"""The kernels of belief propagation, against sums over all labellings and over all pairs."""

import itertools
import math

import numpy as np
import pytest

import geodetect as gd
from geodetect.methods.belief import messages as propagation
from geodetect.methods.belief.bethe import bethe_sum
from geodetect.methods.belief.classes import classify, null_moments
from geodetect.methods.belief.closure import pass_triangle_messages, start_triangles
from geodetect.methods.belief.evidence import Search
from geodetect.methods.belief.genie import genie_probabilities
from geodetect.methods.belief.packing import pack_triangles
from geodetect.methods.common.weight_law import null_mu
from geodetect.methods.groups.adjacency import adjacency
from geodetect.methods.groups.likelihood import judge, prepare_host
from geodetect.models.control import ControlModel
from samples import shuffled


def test_on_a_tree_the_beliefs_and_the_free_energy_are_exact():
    n, random = 11, np.random.default_rng(1)
    graph = gd.Graph.from_edges([(child, random.integers(child)) for child in range(1, n)])
    classed = classify(graph, random.uniform(1, 4, n), from_degrees=False)
    classes = classed.typical.size
    couplings = random.uniform(0.2, 3, (3, classes, classes))
    couplings += couplings.transpose(0, 2, 1)
    priors, field = random.normal(size=(2, classes))
    beliefs, tallies = (
        propagation.start_beliefs(classed, np.ones(n)),
        propagation.empty_tallies(classed),
    )
    for _ in range(2 * n):
        propagation.pass_messages(classed, couplings, 0.0, beliefs, tallies)
        propagation.update_odds(classed, priors, field, beliefs, tallies)

    of = np.repeat(np.arange(classes), np.diff(classed.starts))
    pulls = priors[of] + field[of] * classed.weights
    labels = np.array(list(itertools.product((0, 1), repeat=n)))
    on_edge = labels[:, classed.tails] + labels[:, classed.heads]
    ends = of[classed.tails], of[classed.heads]
    likelihood = np.exp(labels @ pulls) * (couplings[on_edge, *ends] / couplings[0, *ends]).prod(1)
    posterior = likelihood / likelihood.sum()
    chances = beliefs.odds / (1 + beliefs.odds)
    assert chances == pytest.approx(posterior @ labels)
    assert tallies.edges.sum((1, 2)) == pytest.approx(
        [posterior @ (on_edge == c).sum(1) for c in range(3)]
    )
    free_energy = bethe_sum(classed, couplings, beliefs.odds) + chances @ pulls
    assert free_energy == pytest.approx(math.log(likelihood.sum()))


@pytest.mark.parametrize("lightest", [2**15, 40_000], ids=["ends with a block", "ends inside one"])
def test_a_sweep_over_many_blocks_equals_one_over_all_edges(lightest):
    n, random = 90_000, np.random.default_rng(2)
    weights = random.permutation(np.r_[np.ones(lightest), 2 + random.pareto(2, n - lightest)])
    graph = gd.Graph.from_edges(random.integers(0, n, (250_000, 2)), n=n)
    classed = classify(graph, graph.by_rank(weights), from_degrees=False)
    classes, slots = classed.typical.size, graph.by_vertex(classed.slots)
    assert classed.blocks.labels.size > classes + 3
    couplings = random.uniform(0.2, 3, (3, classes, classes))
    couplings += couplings.transpose(0, 2, 1)
    priors, odds = random.normal(size=classes), random.exponential(size=n)
    beliefs = propagation.start_beliefs(classed, odds.copy())
    tallies = propagation.empty_tallies(classed)
    propagation.pass_messages(classed, couplings, 0.0, beliefs, tallies)
    propagation.update_odds(classed, priors, np.zeros(classes), beliefs, tallies)

    of = np.repeat(np.arange(classes), np.diff(classed.starts))
    ends = np.sort(slots[graph.edges()], axis=1).T
    (none, one, two), (light, heavy) = couplings[:, *of[ends]], odds[ends]
    messages = (one + two * odds[ends]) / (none + one * odds[ends])
    expected = np.exp(priors[of] + np.bincount(ends[::-1].ravel(), np.log(messages).ravel(), n))
    np.testing.assert_allclose(beliefs.odds, expected, rtol=1e-10)
    np.testing.assert_allclose(tallies.members, np.bincount(of, expected / (1 + expected)))
    joint = np.array([none, one * (light + heavy), two * light * heavy])
    for seen, shares in zip(tallies.edges, joint / joint.sum(0), strict=True):
        by_classes = np.bincount(of[ends[1]] * classes + of[ends[0]], shares, classes * classes)
        np.testing.assert_allclose(seen.ravel(), by_classes, atol=1e-7)


def test_a_triangle_with_a_tail_is_exact():
    random = np.random.default_rng(1)
    graph = gd.Graph.from_edges([(0, 1), (1, 2), (0, 2), (2, 3)])
    search = Search.prepare(graph, np.array([1.0, 2, 4, 8]))
    packed, triples = pack_triangles(search.graph, search.in_triangles, search.local)
    couplings, pulls = random.uniform(0.2, 3, (3, 4, 4)), random.uniform(1, 3, 4)
    couplings[::2] += couplings[::2].transpose(0, 2, 1)  # a lone member's class comes first
    triangles, priors = start_triangles(packed, triples), random.normal(size=4)
    beliefs, tallies = (
        propagation.start_beliefs(packed, np.ones(4)),
        propagation.empty_tallies(packed),
    )
    for _ in range(6):
        propagation.pass_messages(packed, couplings, 0.0, beliefs, tallies)
        pass_triangle_messages(packed, triangles, couplings, pulls, 0.0, beliefs, tallies.edges)
        propagation.update_odds(packed, priors, np.zeros(4), beliefs, tallies)

    x, w = np.array(list(itertools.product((0, 1), repeat=4))), packed.weights
    edges = [(0, 1), (1, 2), (0, 2), (2, 3)]
    rates = [
        w[a] * w[b] * np.where(x[:, a], couplings[1 + x[:, b], a, b], couplings[x[:, b], b, a])
        for a, b in edges
    ]
    whole = (x * w * pulls)[:, :3].prod(1)
    posterior = np.exp(x @ priors) * (np.prod(rates[:3], 0) + whole) * rates[3]
    posterior /= posterior.sum()
    assert beliefs.odds / (1 + beliefs.odds) == pytest.approx(posterior @ x)
    assert tallies.edges[2].sum() == pytest.approx(
        sum(posterior @ (x[:, a] * x[:, b]) for a, b in edges)
    )


def test_the_packing_splits_the_edges_and_leaves_no_triangle():
    graph = gd.PlantedModel(n=3000, k=1000, correction="none").sample(1).graph
    search = Search.prepare(graph, None)
    packed, triples = pack_triangles(search.graph, search.in_triangles, search.local)
    left = np.c_[packed.tails, packed.heads]
    pieces = np.vstack([left, triples[:, :2], triples[:, 1:], triples[:, ::2]])
    whole = np.c_[search.graph.tails, search.graph.heads]
    assert sorted(np.sort(pieces).tolist()) == sorted(whole.tolist())
    assert gd.weighted_triangles(gd.Graph.from_edges(left)).count == 0
    assert packed.between.sum() == len(left)


def test_a_groups_evidence_is_a_bayes_factor():
    """Over random graphs, the ratios of all groups add up to no more than 1 on average."""
    random, sums = np.random.default_rng(1), []
    pairs = np.array(list(itertools.combinations(range(10), 2)), np.uint32)
    groups = [np.array(g) for size in (3, 4, 5) for g in itertools.combinations(range(10), size)]
    for _ in range(20):
        host = prepare_host(adjacency(*random.permutation(pairs)[:25].T.copy(), 10))
        sums.append(sum(math.exp(judge(host, group)[0]) for group in groups))
    assert 0 < np.mean(sums) < 1


def test_a_vertexs_odds_are_its_effect_on_the_groups_evidence():
    sample = gd.PlantedModel(n=3000, k=300, w0=3).sample(1)
    host = prepare_host(adjacency(sample.graph.tails, sample.graph.heads, 3000))
    group = np.flatnonzero(sample.community & (sample.graph.degrees() > 0))
    evidence, near, odds = judge(host, group)
    effects = [evidence - judge(host, group[group != v])[0] for v in group[-20:]]
    effects += [judge(host, np.r_[group, v])[0] - evidence for v in near[-20:]]
    assert effects == pytest.approx(np.r_[odds[: group.size][-20:], odds[-20:]], abs=0.02)


def test_a_hub_keeps_evidence_that_no_float_could_hold():
    graph = gd.Graph.from_edges([(0, leaf) for leaf in range(1, 5001)])
    classed = classify(graph, graph.by_rank(graph.degrees() * 1.0), from_degrees=True)
    beliefs = propagation.start_beliefs(classed, np.full(graph.n, 1e40))
    tallies, couplings = propagation.empty_tallies(classed), np.ones((3, 2, 2))
    couplings[2] = math.e  # each leaf adds 1 to the hub's log odds
    propagation.pass_messages(classed, couplings, 0.0, beliefs, tallies)
    propagation.update_odds(classed, np.array([0.0, -4998.0]), np.zeros(2), beliefs, tallies)
    assert beliefs.odds[-1] == pytest.approx(math.exp(2))


def test_the_genie_agrees_with_the_likelihood_over_all_pairs():
    model = gd.PlantedModel(n=1500, k=300, gamma=math.inf)
    sample = shuffled(model.sample(1))
    weights, members, c = sample.weights, sample.community, model.thinning[2]
    null = np.minimum(np.outer(weights, weights) / (model.mu * model.n), 1 - 1e-9)
    inner = c * np.minimum(4 * np.outer(weights, weights) / (model.mu * model.k), 1)
    joined = np.zeros_like(null, bool)
    joined[*sample.graph.edges().T] = True
    joined |= joined.T
    inside, outside = np.where(members, inner, c * null), np.where(members, c * null, null)
    terms = np.log(np.where(joined, inside / outside, (1 - inside) / (1 - outside)))
    np.fill_diagonal(terms, 0)
    odds = np.exp(np.minimum(terms.sum(1), 50)) * model.k / (model.n - model.k)
    assert (
        np.abs(
            genie_probabilities(model, sample.graph, sample.weights, sample.community)
            - odds / (1 + odds)
        ).mean()
        < 0.003
    )


def test_em_recovers_the_parameters_of_the_control_model():
    model = ControlModel(n=200_000, k=10_000, d=1)
    sample = model.sample(1)
    fit = Search.prepare(sample.graph, sample.weights).large_fit()
    assert fit.settle(1e-4, 200)
    size, outside, between, slope, cap = fit.parameters
    c, per_weight = model.thinning[2], fit.graph.unit**2 * model.mu * model.k
    found = (size / model.k, between / outside / c, slope * per_weight / (1 - c))
    assert found == pytest.approx([1] * 3, rel=0.06)
    assert cap == pytest.approx(c, rel=0.2)  # few pairs are heavy enough to show it


@pytest.mark.parametrize("tau", [2.1, 2.9])
def test_mu_is_fitted_to_the_edge_count(tau):
    sample = gd.PlantedModel(n=1000, tau=tau).sample(1)
    scale = 1 / (1000 * null_mu(sample.graph, sample.weights, None))
    pairs = np.triu(np.minimum(scale * np.outer(sample.weights, sample.weights), 1), 1)
    assert pairs.sum() == pytest.approx(sample.graph.m)


@pytest.mark.parametrize("from_degrees", [False, True])
def test_the_null_moments_of_w(from_degrees):
    model = gd.PlantedModel(n=3000, w0=2, weights="quantile")
    samples = map(model.sample, range(600))
    searches = [Search.prepare(s.graph, None if from_degrees else s.weights) for s in samples]
    mean, variance = np.mean([null_moments(search.graph) for search in searches], axis=0)
    totals = [search.total for search in searches]
    assert np.mean(totals) == pytest.approx(mean, rel=0.05)
    assert np.var(totals) == pytest.approx(variance, rel=0.35)
