import itertools

import numpy as np
import pytest

import geodetect as gd
from geodetect.inference.calibration import best_cut
from geodetect.inference.identification import ConvergenceWarning
from geodetect.methods.common.estimate import best_f1_set
from geodetect.methods.paper import scores as paper_scores
from samples import shuffled
from scores import f1_score


def identified(count, with_weights=True, **parameters):
    for seed in range(count):
        sample = shuffled(gd.PlantedModel(**parameters).sample(seed))
        yield sample, gd.identify(sample.graph, sample.weights if with_weights else None)


@pytest.mark.parametrize(("d", "f1", "error"), [(2, 0.72, 0.07), (1, 0.6, 0.11)])
@pytest.mark.parametrize("with_weights", [True, False])
def test_members_size_and_interval(d, f1, error, with_weights):
    pairs = list(identified(30, with_weights, n=100_000, k=2000, d=d))
    truth = np.concatenate([sample.community for sample, _ in pairs])
    heavy = np.concatenate([sample.weights >= 20 for sample, _ in pairs])
    members = np.concatenate([found.members for _, found in pairs])
    assert f1_score(members, truth) > f1
    assert f1_score(members[heavy], truth[heavy]) > 0.99
    errors = np.array([found.size / 2000 - 1 for _, found in pairs])
    assert abs(errors.mean()) < 0.04
    assert np.sqrt(np.mean(errors**2)) < error
    low, high = np.transpose([found.size_interval for _, found in pairs])
    assert np.mean((low <= 2000) & (high >= 2000)) >= 0.8
    assert np.median(high - low) < 6 * 2000 * errors.std()
    assert all(found.converged and not found.widespread for _, found in pairs)


def test_probabilities_are_calibrated():
    pairs = list(identified(20, n=100_000, k=2000))
    stated = np.concatenate([found.probability for _, found in pairs])
    truth = np.concatenate([sample.community for sample, _ in pairs])
    bands = np.digitize(stated, [0.05, 0.3, 0.7, 0.95])
    assert np.bincount(bands, truth) == pytest.approx(np.bincount(bands, stated), rel=0.1)


@pytest.mark.parametrize("tau", [2.1, 2.9])
@pytest.mark.parametrize("with_weights", [True, False])
def test_null_graphs_have_no_community(tau, with_weights):
    results = [found for _, found in identified(150, with_weights, n=2000, tau=tau)]
    assert np.mean([found.found for found in results]) <= 0.03
    assert not any(found.members.any() or found.size for found in results if not found.found)


def test_members_with_higher_degrees_do_not_inflate_the_size():
    for _, found in identified(3, False, n=50_000, k=1000, correction="none"):
        assert found.size == pytest.approx(1000, rel=0.35)


@pytest.mark.parametrize("with_weights", [True, False])
def test_geometry_everywhere_is_no_small_community(with_weights):
    for _, found in identified(5, with_weights, n=10_000, k=10_000):
        assert found.widespread
        assert found.members.mean() > 0.7
        assert found.size_interval[1] == 10_000


def test_a_clique_that_raises_its_degrees_is_found():
    random = np.random.default_rng(1)
    edges = np.r_[random.integers(1000, size=(5000, 2)), list(itertools.combinations(range(12), 2))]
    graph = gd.Graph.from_edges(edges)
    assert np.flatnonzero(gd.identify(graph).members).tolist() == list(range(12))
    assert gd.detect(graph, replicates=99, seed=1).p_value == 0.01


def test_numbering_and_the_unit_of_weight_do_not_matter():
    sample = gd.PlantedModel(n=20_000, k=500).sample(1)
    graph, weights, _ = shuffled(sample)
    plain, other = gd.identify(sample.graph, sample.weights), gd.identify(graph, weights * 1e-9)
    assert other.probability[np.argsort(-weights)] == pytest.approx(plain.probability, abs=1e-8)
    assert other.size_interval == pytest.approx(plain.size_interval)


def test_isolated_vertices_may_be_absent():
    sample = gd.PlantedModel(n=20_000, k=1000).sample(1)
    kept, edges = np.unique(sample.graph.edges(), return_inverse=True)
    found = gd.identify(gd.Graph.from_edges(edges.reshape(-1, 2)))
    assert f1_score(found.members, sample.community[kept]) > 0.78
    assert found.size == pytest.approx(sample.community[kept].sum(), rel=0.15)


def test_an_unconverged_answer_says_so():
    sample = gd.PlantedModel(n=20_000, k=500, d=1).sample(1)
    with pytest.warns(ConvergenceWarning, match="max_sweeps"):
        assert not gd.identify(sample.graph, sample.weights, max_sweeps=1).converged


def test_the_paper_method():
    sample = gd.PlantedModel(n=200_000, k=10_000).sample(1)
    graph, weights = sample.graph, sample.weights
    given = gd.identify(graph, weights, method="paper", constant=0.01, tau=2.5, w0=1)
    flagged = paper_scores(graph, weights).values > 0.01
    assert (given.members == flagged).all()
    assert given.size == pytest.approx(19 * weights[flagged][19] ** 1.5)
    fitted, rescaled = (gd.identify(graph, unit * weights, method="paper") for unit in (1, 50))
    assert sample.community[fitted.members].mean() > 0.95
    assert fitted.size_interval[0] < 10_000 < fitted.size_interval[1]
    assert rescaled.size == pytest.approx(fitted.size)
    with pytest.raises(gd.InputError, match='method="paper"'):
        gd.identify(graph, weights, constant=0.01)


def test_cuts_maximise_f1():
    random = np.random.default_rng(1)
    chances = random.random(9) ** 2
    subsets = np.array(list(itertools.product((False, True), repeat=9)))
    best = subsets[np.argmax(subsets @ chances / (subsets.sum(1) + chances.sum()))]
    assert (best_f1_set(chances) == best).all()

    scores = random.random(200)
    members = random.random(200) < scores
    total = members.sum() + 150  # those with no score

    def f1(cut):
        return members[scores > cut].sum() / ((scores > cut).sum() + total)

    assert f1(best_cut(scores, members, f1_among=total)) == max(map(f1, [0, *scores]))
