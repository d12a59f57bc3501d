"""The estimators against dense formulas, against the genie, and on what users may pass."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geodetect import Graph, InputError, KernelBlockModel, StepKernel
from geodetect.block_model.arcs import flip_arcs
from geodetect.block_model.evidence import NAT, fields
from geodetect.block_model.kernels import TabulatedKernel, TriangularKernel
from geodetect.block_model.model import METHODS, count_errors
from geodetect.block_model.spectral import extreme_eigenvector
from naive_block import CASES, adjacency, log_ratios, model_of

ROUNDING = 1e-3


def observed(sample):
    return sample.graph, sample.positions, sample.weights


def step_model(lambda_i, d=2, n=3000, p=0.9, q=0.1):
    unit = KernelBlockModel(intensity=1, n=n, d=d, kernel=StepKernel(p=p, q=q))
    return replace(unit, intensity=lambda_i / unit.information())


@given(
    st.sampled_from(list(CASES)),
    st.integers(1, 4),
    st.integers(2, 120),
    st.floats(0.05, 3),
    st.integers(0),
)
def test_genie_and_default_follow_the_exact_likelihood(case, d, n, intensity, seed):
    model = model_of(case, d=d, n=n, intensity=intensity)
    sample = model.sample(seed)
    ratios, seen = log_ratios(case, model, sample), model.observe(*observed(sample))
    told, grown = seen.genie(sample.labels), seen.grow()
    assert (told * (ratios @ sample.labels) > -ROUNDING).all()
    assert (grown * (ratios @ grown) > -ROUNDING).all()
    assert seen.log_likelihood(grown) == pytest.approx(grown @ ratios @ grown / 4, abs=0.01)
    for labels in (told, grown, *(model.recover(*observed(sample), method=m) for m in METHODS)):
        assert np.array_equal(np.abs(labels), np.ones(sample.graph.n))


@pytest.mark.parametrize("case", [case for case in CASES if case != "custom"])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_default_keeps_up_with_the_genie(case, d):
    unit = model_of(case, d=d, n=400, intensity=1)
    model = replace(unit, intensity=max(1.2 / unit.information(), 2 * (d == 1)))
    behind = exact = 0
    for sample in map(model.sample, range(40)):
        seen = model.observe(*observed(sample))
        found = count_errors(seen.grow(), sample.labels) == 0
        behind += (count_errors(seen.genie(sample.labels), sample.labels) == 0) - found
        exact += found
    assert behind <= 4
    assert exact >= 28


def test_thin_gaps_on_the_circle_are_crossed_by_all_their_evidence():
    # Growth and single flips alone leave about 7% of these graphs with a flipped arc.
    kernel = TriangularKernel(p=1, q=0.02)
    model = KernelBlockModel(intensity=2.07, n=10**4, d=1, kernel=kernel)
    flipped = [
        count_errors(model.recover(*observed(sample)), sample.labels) > 10
        for sample in map(model.sample, range(200))
    ]
    assert sum(flipped) <= 4


@given(st.sampled_from(list(CASES)), st.integers(2, 200), st.floats(0.2, 2), st.integers(0))
def test_flipping_arcs_raises_the_likelihood(case, n, intensity, seed):
    model = model_of(case, d=1, n=n, intensity=intensity)
    sample = model.sample(seed)
    evidence, ratios = model.observe(*observed(sample)).evidence, log_ratios(case, model, sample)
    before = np.where(np.sin(30 * sample.positions[:, 0]) > 0, sample.labels, -sample.labels)
    after = before.copy()
    if flip_arcs(evidence, after, fields(evidence, after)):
        assert after @ ratios @ after > before @ ratios @ before
    else:
        assert np.array_equal(after, before)


def test_vertices_that_certain_pairs_bind_are_mended_together():
    # Close pairs are certain. Single flips alone leave a wrong group in about 1 graph in 8.
    kernel = TabulatedKernel(
        distances=[0, 0.1, 0.11, 1], inside=[1, 1, 0.65, 0.65], outside=[0, 0, 0.35, 0.35]
    )
    model = KernelBlockModel(intensity=12, n=100, kernel=kernel)
    assert model.threshold().lambda_i > 2
    for sample in map(model.sample, range(150)):
        seen = model.observe(*observed(sample))
        limit = count_errors(seen.genie(sample.labels), sample.labels)
        assert count_errors(seen.grow(), sample.labels) <= limit


def test_gaps_defeat_recovery_in_one_dimension_only():
    errors = {}
    for d in (1, 2):
        model = KernelBlockModel(intensity=0.7, n=10**5, d=d, kernel=StepKernel(p=1, q=0))
        sample = model.sample(1)
        assert model.threshold().lambda_i > 1.3
        errors[d] = count_errors(model.recover(*observed(sample)), sample.labels)
    assert errors[1] > 1000
    assert errors[2] == 0


def naive_two_phase(model, sample):
    """The published steps on a circle, for the step case."""
    ratios, joined = log_ratios("step", model, sample), adjacency(sample.graph)
    parts = math.ceil(2 * model.scale)
    blocks = [
        np.flatnonzero((sample.positions[:, 0] * parts).astype(int) == b) for b in range(parts)
    ]
    root = int(np.argmax([block.size for block in blocks]))
    first, labels = blocks[root], np.zeros(sample.graph.n)
    common = joined[np.ix_(first, first)].astype(int) @ joined[first[0], first]
    labels[first] = np.where(common > (0.8 + 0.15) ** 2 / 4 * (first.size - 2), 1, -1)
    labels[first[0]] = 1
    assert parts % 2  # so that no block has two parents to choose from
    least, queue = max(sorted(map(len, blocks))[1], 1), [root]
    for parent in queue:
        for child in ((parent - 1) % parts, (parent + 1) % parts):
            if child not in queue and blocks[child].size >= least:
                votes = ratios[np.ix_(blocks[child], blocks[parent])] @ labels[blocks[parent]]
                labels[blocks[child]] = np.where(votes > -ROUNDING, 1, -1)
                queue.append(child)
    return np.where(ratios @ labels > -ROUNDING, 1, -1)


def test_two_phase_is_the_published_algorithm():
    model, wrong = model_of("step", d=1, n=58, intensity=4), 0
    for sample in map(model.sample, range(60)):
        labels = model.recover(*observed(sample), method="two_phase")
        assert np.array_equal(labels, naive_two_phase(model, sample))
        wrong += count_errors(labels, sample.labels)
    assert wrong > 0  # so the two agree on more than the truth


@pytest.mark.parametrize(("d", "lambda_i"), [(1, 4), (2, 10), (3, 25)])
@pytest.mark.parametrize(("p", "q"), [(0.9, 0.1), (0.1, 0.9)])
def test_two_phase_succeeds_far_above_the_threshold(d, lambda_i, p, q):
    model = step_model(lambda_i, d, 500, p, q)
    sample = model.sample(1)
    assert count_errors(model.recover(*observed(sample), method="two_phase"), sample.labels) == 0


@pytest.mark.parametrize(("sign", "index"), [(1, -2), (-1, 0)])
def test_the_spectral_vector_is_that_of_a_dense_solver(sign, index):
    graph = step_model(2, n=200).sample(1).graph
    matrix, roots = adjacency(graph), np.sqrt(graph.degrees())
    expected = np.linalg.eigh(matrix / roots / roots[:, None]).eigenvectors[:, index]
    reranked = Graph.from_edges(graph.edges(), graph.n)
    assert abs(extreme_eigenvector(reranked, float(sign)) @ expected) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("p", "q"), [(0.6, 0.2), (0.2, 0.6)])
def test_the_spectral_baseline_works_where_there_is_no_geometry(p, q):
    model = KernelBlockModel(intensity=1, n=300, kernel=StepKernel(p=p, q=q, radius=100))
    sample = model.sample(1)
    assert count_errors(model.recover(*observed(sample), method="spectral"), sample.labels) == 0


@pytest.mark.parametrize("shift", [0, -0.5])
@pytest.mark.parametrize("d", [1, 2])
def test_any_numbering_and_either_unit_torus_will_do(shift, d):
    model = model_of("weighted", d=d, n=500, intensity=12)
    sample = model.sample(2)
    new = np.random.default_rng(1).permutation(sample.graph.n)
    old = np.argsort(new)
    graph = Graph.from_edges(new[sample.graph.edges()], sample.graph.n)
    data = graph, (sample.positions[old] + shift).squeeze().tolist(), sample.weights[old]
    assert count_errors(model.recover(*data), sample.labels[old]) == 0
    assert np.array_equal(model.genie(*data, labels=sample.labels[old]), sample.labels[old])


def test_points_far_denser_than_the_model_expects():
    model = KernelBlockModel(intensity=1, n=1000, kernel=StepKernel(p=1, q=0))
    labels = np.resize([1, -1, -1], 600)
    graph = Graph.from_edges(np.argwhere(labels[:, None] == labels))
    positions = np.random.default_rng(1).random((600, 2)) / 100
    assert count_errors(model.recover(graph, positions), labels) == 0


def test_the_genie_ignores_a_vertexs_own_label():
    model = step_model(0.3, n=100)
    sample = model.sample(1)
    seen = model.observe(*observed(sample))
    told = seen.genie(sample.labels)
    for vertex in range(sample.graph.n):
        changed = sample.labels.copy()
        changed[vertex] *= -1
        assert seen.genie(changed)[vertex] == told[vertex]


def test_errors_are_counted_up_to_the_naming():
    assert count_errors([1, 1, -1, -1, 1], [-1, -1, 1, 1, 1]) == 1
    assert count_errors([1, 1, -1, -1, 1], [1, 1, -1, 1, -1]) == 2


@pytest.mark.parametrize("shift", [0, -0.5])
@pytest.mark.parametrize("case", [case for case in CASES if case != "custom"])
def test_no_method_refuses_slightly_noisy_positions(case, shift):
    model = model_of(case, n=200, intensity=3)
    graph, positions, weights = observed(sample := model.sample(1))
    noisy = positions + np.random.default_rng(1).normal(0, 0.05 / model.scale, positions.shape)
    assert noisy.min() < 0 or noisy.max() > 1
    noisy += shift
    for method in METHODS:
        labels = model.recover(graph, noisy, weights, method=method)
        assert np.array_equal(labels, model.recover(graph, noisy % 1, weights, method=method))
    told = model.genie(graph, noisy, weights, labels=sample.labels)
    assert np.mean(told == sample.labels) > 0.9


def test_noise_makes_no_pair_certain():
    # A pair that strays into range is no edge, which p = 1 would take for proof.
    model = step_model(2, n=1000, p=1, q=0.3)
    rng, errors = np.random.default_rng(1), 0
    for sample in map(model.sample, range(10)):
        noisy = sample.positions + rng.normal(0, 0.1 / model.scale, sample.positions.shape)
        seen = model.observe(sample.graph, noisy)
        assert np.abs(seen.evidence.entries[:, 1]).max() < 10 * NAT
        errors += count_errors(seen.grow(), sample.labels)
    assert errors <= 2


def test_an_edge_where_both_kernels_are_zero_says_nothing():
    kernel = TabulatedKernel(distances=[0, 1, 2], inside=[0.9, 0, 0], outside=[0.1, 0, 0])
    model = KernelBlockModel(intensity=1, n=1000, d=1, kernel=kernel)
    seen = model.observe(Graph.from_edges([[0, 1]]), np.array([0, 1.5]) / model.scale)
    assert seen.evidence.entries[:, 1].tolist() == [0, 0]


def test_data_that_does_not_fit_is_refused(monkeypatch):
    model = model_of("weighted", n=200, intensity=2)
    graph, positions, weights = observed(model.sample(1))
    for data, message in [
        ((graph.edges(), positions, weights), "graph must be a geodetect.Graph"),
        ((graph, positions[1:], weights), "positions must have the shape"),
        ((graph, positions * 2, weights), "unit torus.*any units"),
        ((graph, positions * np.nan, weights), "unit torus"),
        ((graph, positions[::-1], weights), "cannot come from this model"),
        ((graph, positions), "they must be given"),
        ((graph, positions, -weights), "weights must be finite and at least 0"),
        ((graph, positions, 0 * weights), "where both kernels are 0"),
    ]:
        with pytest.raises(InputError, match=message):
            model.recover(*data)
    shorter = replace(model, kernel=StepKernel(p=0.7, q=0.1, radius=0.5))
    with pytest.raises(InputError, match="longer than the kernel's radius"):
        shorter.recover(graph, positions)
    with pytest.raises(InputError, match="did you mean 'two_phase'"):
        model.recover(graph, positions, weights, method="two-phase")
    with pytest.raises(InputError, match=r"labels must hold \+1 or -1"):
        model.genie(graph, positions, weights, labels=np.zeros(graph.n))
    monkeypatch.setattr("geodetect.block_model.model.BYTES_PER_PAIR", 1e12)
    with pytest.raises(InputError, match="recovery needs about"):
        model.recover(graph, positions, weights)
