"""I and s against closed forms and scipy, and I against the errors that it predicts."""

import math

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from geodetect import KernelBlockModel, StepKernel
from geodetect.block_model.kernels import (
    CustomKernel,
    ExponentialKernel,
    ProfileKernel,
    TabulatedKernel,
    TriangularKernel,
    WeightedKernel,
)
from geodetect.models.weight_laws import (
    ContinuousWeights,
    DiscreteWeights,
    ParetoWeights,
    UniformWeights,
)


def model(kernel, d=2, weights=None, intensity=1, n=1000):
    return KernelBlockModel(intensity=intensity, n=n, d=d, kernel=kernel, weights=weights)


def hellinger(a, b):
    return 1 - math.sqrt(a * b) - math.sqrt((1 - a) * (1 - b))


def ball(d):
    return math.pi ** (d / 2) / math.gamma(d / 2 + 1)


@pytest.mark.parametrize("d", [1, 2, 3, 4, 7])
@pytest.mark.parametrize(("p", "q"), [(0.9, 0.1), (0.2, 0.7), (1, 0), (0.3, 0.3), (0, 1e-3)])
def test_step_kernel(d, p, q):
    expected = ball(d) * 1.7**d * hellinger(p, q)
    found = model(StepKernel(p=p, q=q, radius=1.7), d).information()
    assert found == pytest.approx(expected, rel=1e-10, abs=1e-13)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_triangular_kernel(d):
    # With p = 1 and q = 0 the integrand is 1 - √r.
    found = model(TriangularKernel(p=1, q=0), d).information()
    assert found == pytest.approx(ball(d) / (2 * d + 1), rel=1e-9)


@pytest.mark.parametrize("scale", [1e-6, 0.02])
def test_exponential_kernel_far_shorter_than_its_radius(scale):
    found = model(ExponentialKernel(p=1, q=0, scale=scale), d=1).information()
    assert found == pytest.approx(4 * scale * (1 - math.log(2)), rel=1e-9)


def test_kernels_that_cross():
    # The integrand is 1 - 2√(r(1 - r)), and the root traces a half circle.
    kernel = TabulatedKernel(distances=[0, 1], inside=[1, 0], outside=[0, 1])
    assert model(kernel, d=1).information() == pytest.approx(2 - math.pi / 2, rel=1e-9)


def test_a_users_kernel_with_jumps():
    ring = model(ProfileKernel(p=0.9, q=0.1, profile=lambda r: (r > 0.31) & (r < 0.317)))
    assert ring.information() == pytest.approx(math.pi * (0.317**2 - 0.31**2) * 0.4, rel=1e-9)
    assert ring.informative_range() == pytest.approx(0.317, rel=1e-12)


def test_a_smooth_kernel_against_scipy():
    def shell(r):
        return 4 * math.pi * r * r * hellinger(0.8 * math.exp(-r / 0.7), 0.3 * math.exp(-r / 0.7))

    found = model(ExponentialKernel(p=0.8, q=0.3, scale=0.7, radius=2), d=3).information()
    assert found == pytest.approx(integrate.quad(shell, 0, 2)[0], rel=1e-9)


def test_discrete_weights_take_the_least_informed_value_that_occurs():
    weights = DiscreteWeights(values=[0, 0.5, 1], probabilities=[0, 0.25, 0.75])
    weighted = model(WeightedKernel(StepKernel(p=0.9, q=0.1)), weights=weights)
    light, heavy = (
        math.pi * (0.25 * hellinger(0.45 * w, 0.05 * w) + 0.75 * hellinger(0.9 * w, 0.1 * w))
        for w in (0.5, 1)
    )
    assert weighted.information_at([0.5, 1]) == pytest.approx([light, heavy])
    assert weighted.information() == pytest.approx(light)
    assert weighted.mean_information() == pytest.approx(0.25 * light + 0.75 * heavy)


def test_continuous_weights_with_a_range_that_depends_on_them():
    kernel = CustomKernel(inside=lambda r, a, b: r < a * b, outside=lambda r, a, b: 0, radius=4)
    found = model(kernel, weights=UniformWeights(low=1, high=1.9))
    mean_square = (1.9**3 - 1) / (3 * 0.9)
    assert found.information() == pytest.approx(math.pi * mean_square, rel=1e-5)
    assert found.informative_range() == pytest.approx(1.9**2)


def test_an_infimum_between_the_extreme_weights():
    def inside(r, a, b):
        return 0.2 + (a - 0.613) ** 2 + (b - 0.613) ** 2

    def at(w):
        return 2 * integrate.quad(lambda v: hellinger(inside(0, w, v), 0.1), 0, 1)[0]

    kernel = CustomKernel(inside=inside, outside=lambda r, a, b: 0.1, radius=1)
    expected = optimize.minimize_scalar(at, bounds=(0, 1)).fun
    found = model(kernel, 1, UniformWeights(low=0, high=1)).information()
    assert found == pytest.approx(expected, rel=1e-5)


def test_unbounded_weights_saturate_both_kernels():
    weighted = model(WeightedKernel(StepKernel(p=0.9, q=0.1)), weights=ParetoWeights(tau=2.5))
    assert weighted.information() == 0
    assert weighted.information_at(1)[0] > 0.5


@pytest.mark.parametrize(
    ("q", "weights"),
    [
        (0.01, ContinuousWeights(stats.expon(loc=1).ppf)),
        (0.01, ContinuousWeights(lambda u: 1 - math.log1p(-u))),  # raises at 1
        (0.01, ContinuousWeights(stats.lognorm(0.25).ppf)),
        (0.01, ParetoWeights(tau=30)),
        (0, ContinuousWeights(stats.lognorm(0.25).ppf)),  # here the lightest have no edges
    ],
)
def test_the_infimum_follows_a_thin_tail_to_its_end(q, weights):
    assert model(WeightedKernel(StepKernel(p=0.9, q=q)), weights=weights).information() < 1e-12


def test_capped_weights_are_bounded_though_their_function_raises_at_one():
    weights = ContinuousWeights(lambda u: min(1 - math.log1p(-u), 3))
    assert weights.bounds() == (1, 3)
    assert model(WeightedKernel(StepKernel(p=0.9, q=0.01)), weights=weights).information() > 0.5


@pytest.mark.parametrize(
    ("kernel", "d", "intensity", "possible", "failed"),
    [
        # With the slides' factor 2 the first would be possible, and with λs > 1 the second not.
        (StepKernel(p=0.8, q=0.2), 2, 1.2, False, ("λI > 1",)),
        (StepKernel(p=0.9, q=0.1), 2, 0.9, True, ()),
        (StepKernel(p=1, q=0), 1, 0.9, False, ("λs > 1",)),
        (StepKernel(p=1, q=0), 1, 0.4, False, ("λI > 1", "λs > 1")),
        (StepKernel(p=1, q=0), 1, 1.1, True, ()),
        (StepKernel(p=1, q=0), 1, 1, None, ()),
        (StepKernel(p=0.9, q=0.1), 1, 1.25, None, ()),
    ],
)
def test_the_threshold_names_what_fails(kernel, d, intensity, possible, failed):
    threshold = model(kernel, d, intensity=intensity).threshold()
    assert (threshold.possible, threshold.failed) == (possible, failed)
    assert all(condition in str(threshold) for condition in failed)


def test_the_range_ends_where_the_kernels_stop_differing():
    kernel = TabulatedKernel(distances=[0, 0.7, 3], inside=[1, 0.5, 0.2], outside=[0, 0.5, 0.2])
    assert model(kernel).informative_range() == pytest.approx(0.7)
    assert model(TriangularKernel(p=1, q=0, radius=2)).informative_range() == pytest.approx(2)
    assert model(StepKernel(p=0.4, q=0.4)).informative_range() == 0


def test_the_genie_errs_at_the_rate_n_to_the_minus_lambda_i():
    step = model(StepKernel(p=0.9, q=0.1), intensity=0.4, n=20_000)
    # Each neighbour is a vote of equal weight, which is right with probability 0.9.
    neighbours = 0.4 * math.pi * math.log(step.n)
    votes = stats.skellam(0.9 * neighbours, 0.1 * neighbours)
    chance = votes.cdf(-1) + votes.pmf(0) / 2
    # A tie has the chance n^(-λI) times a factor that falls only as 1 / √log n.
    assert votes.pmf(0) / special.i0e(0.6 * neighbours) == pytest.approx(
        step.n ** (-0.4 * step.information())
    )
    wrong = []
    for sample in map(step.sample, range(200)):
        told = step.genie(sample.graph, sample.positions, labels=sample.labels)
        wrong.append(np.count_nonzero(told != sample.labels))
    assert np.mean(wrong) == pytest.approx(0.4 * step.n * chance, abs=4 * stats.sem(wrong))
    assert 4 * stats.sem(wrong) < 0.15 * np.mean(wrong)
