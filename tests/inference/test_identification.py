import itertools
import pickle

import numpy as np
import pytest

import geodetect as gd
from geodetect.inference.calibration import best_cut
from geodetect.inference.identification import ConvergenceWarning
from geodetect.methods.belief.boundary import leak
from geodetect.methods.belief.evidence import Search
from geodetect.methods.belief.starts import Clues
from geodetect.methods.common.estimate import best_f1_set
from geodetect.methods.paper import scores as paper_scores
from geodetect.studies.measures.planted_graphs import shuffled
from geodetect.studies.measures.validation import draw
from networks import REAL, needs_real_networks
from scores import f1_score


def identified(count, with_weights=True, **parameters):
    for seed in range(count):
        sample = shuffled(gd.PlantedModel(**parameters).sample(seed))
        yield sample, gd.identify(sample.graph, sample.weights if with_weights else None)


@pytest.mark.parametrize(("d", "f1", "error"), [(2, 0.72, 0.07), (1, 0.6, 0.11)])
@pytest.mark.parametrize("with_weights", [True, False])
def test_members_size_and_interval(d, f1, error, with_weights):
    pairs = list(identified(12, with_weights, n=100_000, k=2000, d=d))
    truth = np.concatenate([sample.community for sample, _ in pairs])
    heavy = np.concatenate([sample.weights >= 20 for sample, _ in pairs])
    members = np.concatenate([found.members for _, found in pairs])
    assert f1_score(members, truth) > f1
    assert f1_score(members[heavy], truth[heavy]) > 0.99
    errors = np.array([found.size / 2000 - 1 for _, found in pairs])
    assert abs(errors.mean()) < error * 0.7
    assert np.sqrt(np.mean(errors**2)) < error
    low, high = np.transpose([found.size_interval for _, found in pairs])
    assert np.count_nonzero((low > 2000) | (high < 2000)) <= 2
    assert np.median(high - low) < 3.5 * error * 2000
    assert all(found.converged and not found.widespread for _, found in pairs)
    assert sum(len(found.communities) > 1 for _, found in pairs) <= 2


def test_models_drawn_at_random():
    covered, bands = [], np.zeros((3, 5))
    for replicate in range(250):
        row, sample = draw({"largest_n": 8000}, 12, replicate)
        found = gd.identify(sample.graph, sample.weights if row["given"] == "weights" else None)
        assert found.members.sum() <= 3 * row["k"], row
        if found.found:
            covered.append(found.size_interval[0] <= row["k"] <= found.size_interval[1])
            band = np.minimum(5 * found.probability, 4).astype(int)
            bands += [np.bincount(band, x, 5) for x in (None, found.probability, sample.community)]
    assert len(covered) > 180
    assert 0.93 <= np.mean(covered) <= 0.98
    assert (np.abs(bands[1] - bands[2]) / bands[0] < [0.02, 0.08, 0.08, 0.08, 0.02]).all()


def drawn(largest_n, seed, replicate):
    row, sample = draw({"largest_n": largest_n}, seed, replicate)
    return sample, gd.identify(sample.graph, sample.weights if row["given"] == "weights" else None)


@pytest.mark.parametrize(
    ("model", "f1"),
    [
        pytest.param((500_000, 3, 197), 0.95, id="a curve that rises to the isolated vertices"),
        pytest.param((500_000, 4, 189), 0.95, id="a fit of everyone that gains no edges"),
        pytest.param((8000, 12, 257), 0.9, id="hubs with their leaves"),
        pytest.param((8000, 12, 230), 0.9, id="a second patch of high degrees"),
        pytest.param((8000, 13, 31), 0.9, id="members with lower degrees"),
        pytest.param((8000, 15, 1254), 0.9, id="a host with more triangles than its weights give"),
        pytest.param((8000, 12, 184), 0.3, id="a sparse community given degrees"),
        pytest.param((8000, 15, 265), 0.5, id="the holes that a first community leaves"),
        pytest.param((8000, 15, 214), 0.3, id="faint evidence"),
    ],
)
def test_a_fit_does_not_run_away(model, f1):
    sample, found = drawn(*model)
    assert f1_score(found.members, sample.community) > f1
    assert found.size < 1.5 * sample.community.sum()


@pytest.mark.parametrize("model", [(500_000, 3, 156), (8000, 13, 638), (8000, 14, 74)], ids=str)
def test_weights_that_overstate_the_hubs_are_no_community(model):
    assert not drawn(*model)[1].found


@pytest.mark.parametrize(
    "parameters", [{"d": 2}, {"d": 1}, {"scaling": "sparse", "k": 5000}], ids=str
)
def test_probabilities_are_calibrated(parameters):
    pairs = list(identified(8, **{"n": 50_000, "k": 2000} | parameters))
    stated = np.concatenate([found.probability for _, found in pairs])
    truth = np.concatenate([sample.community for sample, _ in pairs])
    bands = np.digitize(stated, [0.05, 0.3, 0.7, 0.95])
    assert np.abs(np.bincount(bands, stated - truth) / np.bincount(bands)).max() < 0.06


@pytest.mark.parametrize(
    ("with_weights", "parameters"),
    [
        (False, {"n": 10_000, "k": 300, "d": 4, "correction": "none"}),
        (False, {"n": 5000, "k": 700, "d": 3, "correction": "as_printed", "mean_degree": 20}),
        (True, {"n": 500, "k": 50, "w0": 3}),
    ],
)
def test_the_community_is_never_the_complement(with_weights, parameters):
    for sample, found in identified(6, with_weights, **parameters):
        assert f1_score(found.members, sample.community) > 0.8


@pytest.mark.parametrize("with_weights", [True, False])
def test_three_communities_are_told_apart(with_weights):
    pairs = list(identified(6, with_weights, n=100_000, k=1000, communities=3))
    right = [(sample, found) for sample, found in pairs if len(found.communities) == 3]
    assert len(right) >= 5
    for sample, found in right:
        evidence = [community.evidence for community in found.communities]
        assert evidence == sorted(evidence, reverse=True)
        assert sum(each.size for each in found.communities) == pytest.approx(found.size)
        assert sum(each.probability for each in found.communities) == pytest.approx(
            found.probability
        )
        for label, community in enumerate(found.communities, 1):
            assert (community.members == (found.labels == label)).all()
            assert max(f1_score(community.members, sample.labels == i) for i in (1, 2, 3)) > 0.62
            assert community.size == pytest.approx(1000, rel=0.25)
    copied = pickle.loads(pickle.dumps(found))
    assert copied.communities[1].size_interval == found.communities[1].size_interval


def test_patches_with_few_triangles_between_them_stay_one_community():
    pairs = identified(10, False, n=8000, k=1000, tau=3.5, w0=3)
    assert sum(len(found.communities) == 1 for _, found in pairs) >= 8


@pytest.mark.parametrize("groups", [[(100, 1)], [(300, 0.1)], [(30, 0.4), (30, 0.4)]], ids=str)
def test_dense_groups_in_a_null_graph(groups):
    random, n = np.random.default_rng(1), 10_000
    edges, free, masks = [gd.PlantedModel(n=n).sample(1).graph.edges()], random.permutation(n), []
    for size, density in groups:
        pairs = np.array(list(itertools.combinations(free[:size], 2)))
        edges.append(pairs[random.random(len(pairs)) < density])
        masks.append(np.isin(np.arange(n), free[:size]))
        free = free[size:]
    found = gd.identify(gd.Graph.from_edges(np.vstack(edges), n))
    assert len(found.communities) == len(groups)
    for mask in masks:
        assert max(f1_score(each.members, mask) for each in found.communities) >= 0.95


@needs_real_networks
@pytest.mark.parametrize(
    ("name", "f1"), [("p2p-Gnutella06.txt", 0.8), ("as20000102.txt", 0.8), ("ca-GrQc.txt", 0.6)]
)
def test_a_group_laid_over_a_real_network(name, f1):
    host = gd.read_network(REAL / name).graph
    model = gd.PlantedModel(k=200, host=host, tau=2.5, w0=0.6, correction="none")
    best = [
        max(f1_score(each.members, s.community) for each in gd.identify(s.graph).communities)
        for s in map(model.sample, range(5))
    ]
    assert np.median(best) >= f1


@pytest.mark.filterwarnings("ignore:propagation had not settled")
@pytest.mark.parametrize("min_evidence", [1.0, -np.inf])
def test_small_and_regular_graphs_give_an_answer(min_evidence):
    random = np.random.default_rng(1)
    shapes = [list(itertools.combinations(range(n), 2)) for n in (4, 5, 30)]
    shapes += [[(0, i) for i in range(1, 40)], [(i, (i + 1) % 50) for i in range(50)], [(0, 5)]]
    shapes += [[(i, (i + j) % 200) for i in range(200) for j in (1, 2)]]
    shapes += [random.integers(n, size=(2 * n, 2)) for n in (6, 9, 15, 40)]
    for graph in map(gd.Graph.from_edges, shapes):
        for weights in (None, np.ones(graph.n)):
            found = gd.identify(graph, weights, min_evidence=min_evidence)
            low, high = found.size_interval
            assert 0 <= low <= found.size <= high <= graph.n


@pytest.mark.parametrize("tau", [2.1, 2.9])
@pytest.mark.parametrize("with_weights", [True, False])
def test_null_graphs_have_no_community(tau, with_weights):
    results = [found for _, found in identified(150, with_weights, n=2000, tau=tau)]
    assert np.mean([found.found for found in results]) <= 0.03
    assert not any(found.members.any() or found.size for found in results if not found.found)


def test_members_with_higher_degrees_do_not_inflate_the_size():
    for _, found in identified(3, False, n=50_000, k=1000, correction="none"):
        assert found.size == pytest.approx(1000, rel=0.35)


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("with_weights", [True, False])
def test_geometry_everywhere_is_no_small_community(with_weights, d):
    for _, found in identified(6, with_weights, n=10_000, k=10_000, d=d):
        assert found.widespread
        assert found.members.mean() > 0.95
        assert found.size_interval[1] == 10_000


@pytest.mark.parametrize("with_weights", [True, False])
def test_a_part_of_a_faint_space_may_have_any_size(with_weights):
    pairs = identified(10, with_weights, n=5000, k=5000, gamma=1.5)
    assert [found.size_interval[1] for _, found in pairs] == [5000] * 10


def leak_of(sample, chosen):
    """`leak` for a fit that is sure of the chosen vertices, and of no others."""
    clues = Clues(Search.prepare(sample.graph, None), 1.0)
    chances = np.empty(sample.graph.n)
    chances[clues.search.graph.slots] = sample.graph.by_rank(chosen)
    return leak(clues.search.graph, clues.host.graph, chances)


def test_paths_through_a_random_host_return_only_by_chance():
    model = gd.PlantedModel(n=4000, k=800, mean_degree=6)
    scores = [leak_of(sample, sample.community) for sample in map(model.sample, range(100))]
    assert np.mean(np.greater(scores, 1.96)) <= 0.025


def test_paths_through_a_space_return_to_their_cluster():
    sample = gd.PlantedModel(n=4000, k=4000, mean_degree=6, correction="none").sample(1)
    assert leak_of(sample, sample.positions[:, 0] < 0.25) > 20


def test_the_interval_allows_for_hubs_that_pass_for_members():
    sample, found = drawn(60_000, 3, 83)
    low, high = found.size_interval
    assert low <= sample.community.sum() < found.size <= high < 1.2 * low


def test_a_clear_scan_starts_the_fit_near_its_size():
    sample = gd.PlantedModel(n=200_000, k=4000).sample(1)
    odds = Clues(Search.prepare(sample.graph, sample.weights), 1.0).first_odds()
    assert (odds / (1 + odds)).sum() == pytest.approx(4000, rel=0.1)


def test_a_clique_that_raises_its_degrees_is_found():
    random = np.random.default_rng(1)
    edges = np.r_[random.integers(1000, size=(5000, 2)), list(itertools.combinations(range(12), 2))]
    graph = gd.Graph.from_edges(edges)
    assert np.flatnonzero(gd.identify(graph).members).tolist() == list(range(12))
    assert gd.detect(graph, replicates=99, seed=1).p_value == 0.01


def test_numbering_and_the_unit_of_weight_do_not_matter():
    sample = gd.PlantedModel(n=20_000, k=500).sample(1)
    graph, weights = (mixed := shuffled(sample)).graph, mixed.weights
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
