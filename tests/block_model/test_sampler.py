"""The block model's sampler against dense formulas and scipy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import cKDTree

from geodetect import InputError, KernelBlockModel, StepKernel
from geodetect.block_model.kernels import (
    CustomKernel,
    ExponentialKernel,
    ProfileKernel,
    TabulatedKernel,
    WeightedKernel,
)
from geodetect.models.weight_laws import (
    ContinuousWeights,
    DiscreteWeights,
    ParetoWeights,
    UniformWeights,
)
from naive_block import CASES, adjacency, model_of, probabilities
from pair_bands import Tally


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("d", "n", "intensity"), [(1, 40, 7), (2, 130, 2.5), (3, 10, 25)])
def test_edges_have_their_exact_probabilities(case, d, n, intensity):
    model, tally = model_of(case, d=d, n=n, intensity=intensity), Tally(kinds=2)
    for seed in range(400):
        sample = model.sample(seed)
        inside, outside = probabilities(case, model, sample)
        upper = np.triu_indices(sample.graph.n, 1)
        same = (sample.labels[:, None] == sample.labels)[upper]
        chance = np.where(same, inside[upper], outside[upper])
        tally.add(chance, adjacency(sample.graph)[upper], same.astype(int))
        if seed >= 4 and tally.decisive():
            break
    tally.check()


def assert_joins_the_pairs_in_range(model, seed):
    sample = model.sample(seed)
    reach = model.kernel.radius * (math.log(model.n) / model.n) ** (1 / model.d)
    expected = cKDTree(sample.positions, boxsize=1).query_pairs(reach, output_type="ndarray")
    found = sample.graph.edges()
    assert np.array_equal(*(np.sort(pairs @ [sample.graph.n, 1]) for pairs in (found, expected)))


@given(
    st.integers(1, 6), st.integers(2, 300), st.floats(0.01, 3), st.floats(0.01, 6), st.integers(0)
)
def test_pairs_in_range_are_those_of_a_periodic_tree(d, n, intensity, radius, seed):
    kernel = StepKernel(p=1, q=1, radius=radius)
    assert_joins_the_pairs_in_range(
        KernelBlockModel(intensity=intensity, n=n, d=d, kernel=kernel), seed
    )


@pytest.mark.parametrize(("d", "radius"), [(1, 1), (2, 0.05), (2, 1), (3, 1), (4, 0.8)])
def test_pairs_are_complete_over_many_strips_and_batches(d, radius):
    kernel = StepKernel(p=1, q=1, radius=radius)
    assert_joins_the_pairs_in_range(KernelBlockModel(intensity=1, n=20_000, d=d, kernel=kernel), 1)


def test_the_number_of_vertices_is_poisson():
    model = KernelBlockModel(intensity=0.5, n=5, kernel=StepKernel(p=0.5, q=0.5))
    counts = np.bincount([min(model.sample(seed).graph.n, 7) for seed in range(3000)])
    chances = np.append(stats.poisson.pmf(range(7), 2.5), stats.poisson.sf(6, 2.5))
    assert stats.chisquare(counts, 3000 * chances).pvalue > 1e-3


def test_labels_are_fair_and_independent_of_number_position_and_weight():
    sample = model_of("weighted", n=10**5, intensity=1).sample(1)
    labels, noise = sample.labels, 4 / math.sqrt(sample.graph.n)
    assert set(labels) == {-1, 1}
    assert abs(labels.mean()) < noise
    numbers = np.arange(labels.size)
    for other in (numbers, numbers % 2, np.roll(labels, 1), sample.weights, *sample.positions.T):
        assert abs(np.corrcoef(labels, other)[0, 1]) < noise
    assert all(stats.kstest(axis, "uniform").pvalue > 1e-3 for axis in sample.positions.T)
    assert abs((sample.weights == 0.5).mean() - 0.3) < noise / 2


@pytest.mark.parametrize(
    ("weights", "law"),
    [
        (UniformWeights(low=0.5, high=2), stats.uniform(0.5, 1.5)),
        (ParetoWeights(tau=2.5, low=2), stats.pareto(1.5, scale=2)),
        (ParetoWeights(tau=3, low=0.5, high=2), stats.truncpareto(2, 4, scale=0.5)),
        (ContinuousWeights(lambda u: -math.log1p(-u)), stats.expon()),
    ],
)
def test_weights_have_the_quantiles_of_their_law(weights, law):
    shares = np.linspace(0.001, 0.999, 50)
    np.testing.assert_allclose(weights.at(shares), law.ppf(shares), rtol=1e-12)


def test_a_seed_fixes_the_graph():
    model = model_of("custom", n=500, intensity=2)
    first = model.sample()
    assert np.array_equal(first.graph.edges(), model.sample(first.seed).graph.edges())
    assert not np.array_equal(first.positions, model.sample().positions)


@pytest.mark.parametrize(
    "profile",
    [
        lambda r: np.where(r < 0.5, 1, 0),
        lambda r: 1 if r < 0.5 else 0,
        lambda r: math.floor(1.5 - r),
        lambda r: np.linalg.norm(r) < 0.5,  # takes an array, but gives one value for all of it
        lambda r: np.multiply(r, 2, out=r if np.ndim(r) else None) < 1,  # writes to its argument
    ],
)
def test_a_users_function_gives_the_same_graph_however_it_is_written(profile):
    kernels = ProfileKernel(p=1, q=1, profile=profile), StepKernel(p=1, q=1, radius=0.5)
    ours, expected = (KernelBlockModel(intensity=2, n=200, kernel=k).sample(3) for k in kernels)
    places = [
        {frozenset(map(tuple, ends)) for ends in sample.positions[sample.graph.edges()]}
        for sample in (ours, expected)
    ]
    assert places[0] == places[1] != set()


def build(**changes):
    return KernelBlockModel(**{"intensity": 1, "n": 100, "kernel": StepKernel(p=1, q=0)} | changes)


def custom(inside):
    return CustomKernel(inside=inside, outside=lambda r, a, b: 0.1, radius=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: StepKernel(p=1.1, q=0), "p must be a number of at least 0 and at most 1"),
        (lambda: StepKernel(p=1, q=math.nan), "q must be"),
        (lambda: StepKernel(p=1, q=0, radius=math.inf), "radius must be"),
        (lambda: ExponentialKernel(p=1, q=0, scale=0), "scale must be"),
        (lambda: TabulatedKernel(distances=[1, 2], inside=[1, 1], outside=[0, 0]), "start at 0"),
        (lambda: TabulatedKernel(distances=[0, 1], inside=[1], outside=[0, 0]), "1 values for 2"),
        (lambda: WeightedKernel("step"), "base must be a kernel"),
        (lambda: DiscreteWeights(values=[1, 2], probabilities=[0.5, 0.6]), "add up to 1"),
        (lambda: DiscreteWeights(values=[]), "values must be a list"),
        (lambda: UniformWeights(low=2, high=1), "high must be"),
        (lambda: build(intensity=0), "intensity must be"),
        (lambda: build(n=1), "n must be"),
        (lambda: build(d=0), "d must be"),
        (lambda: build(kernel=lambda r: 1), "CustomKernel takes your own"),
        (lambda: build(weights=[1, 2]), "weights must be None or"),
        (lambda: build(kernel=custom(lambda r, a, b: 2 * r)), r"inside\(.*must be from 0 to 1"),
        (lambda: build(kernel=custom(lambda r: r)), "inside must take a distance and two weights"),
        (lambda: build(kernel=custom(lambda r, a, b: a), weights=CASES["custom"][1]), "symmetric"),
        (lambda: build(weights=ContinuousWeights(stats.norm.ppf)).sample(1), "at least 0"),
        (lambda: build(intensity=1e300).sample(1), "vertices, and the limit"),
        (lambda: build(n=10**9).sample(1), "pairs in range, and the limit"),
        (lambda: build(n=10**7, d=20).sample(1), "pairs to compare, and the limit"),
    ],
)
def test_bad_parameters_are_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("light_share", [0.5, 0.05])
def test_a_function_that_mixes_up_rows_is_called_row_by_row(light_share):
    def outcomes(larger):
        kernel = custom(lambda r, a, b: 0.9 * np.exp(-r / larger(a, b)))
        build(kernel=kernel).sample(1)  # with equal weights, the mix-up does not show
        weights = DiscreteWeights(values=[0.3, 2], probabilities=[light_share, 1 - light_share])
        model = build(kernel=kernel, weights=weights)
        return model.sample(1).graph.edges().tolist(), round(model.information(), 9)

    assert outcomes(lambda a, b: np.max([a, b])) == outcomes(np.maximum)


def test_a_function_of_arrays_is_not_called_row_by_row():
    sizes = []
    build(n=20_000, kernel=custom(lambda r, a, b: sizes.append(np.size(r)) or r / 2)).sample(1)
    assert sizes.count(1) < sum(sizes) / 100
