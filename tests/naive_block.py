"""The block model over all pairs in dense arrays, with each kernel written out again."""

import math

import numpy as np

from geodetect.block_model.kernels import (
    CustomKernel,
    ExponentialKernel,
    ProfileKernel,
    StepKernel,
    TabulatedKernel,
    TriangularKernel,
    WeightedKernel,
)
from geodetect.block_model.model import KernelBlockModel
from geodetect.models.weight_laws import DiscreteWeights, UniformWeights


def _comb(r, w1, w2):
    """Too fine for any table to stand in for it."""
    return np.where(np.floor(r * 1e6) % 2, 0.9, 0.2) * np.minimum(w1, w2)


# A kernel, its weights, and (κ_in, κ_out) as a function of the distance and both weights.
CASES = {
    "step": (StepKernel(p=0.8, q=0.15), None, lambda r, a, b: (0.8 + 0 * r, 0.15 + 0 * r)),
    "certain": (StepKernel(p=0, q=1, radius=0.8), None, lambda r, a, b: (0 * r, 1 + 0 * r)),
    "triangular": (
        TriangularKernel(p=0.2, q=0.9, radius=1.5),
        None,
        lambda r, a, b: (0.2 * (1 - r / 1.5), 0.9 * (1 - r / 1.5)),
    ),
    "exponential": (
        ExponentialKernel(p=0.9, q=0, scale=0.6),
        None,
        lambda r, a, b: (0.9 * np.exp(-r / 0.6), 0 * r),
    ),
    "crossing": (
        TabulatedKernel(
            distances=[0, 0.3, 0.5, 1.2], inside=[1, 1, 0.4, 0], outside=[0, 0.2, 0.6, 0.7]
        ),
        None,
        lambda r, a, b: (
            np.interp(r, [0, 0.3, 0.5, 1.2], [1, 1, 0.4, 0]),
            np.interp(r, [0, 0.3, 0.5, 1.2], [0, 0.2, 0.6, 0.7]),
        ),
    ),
    "profile": (
        ProfileKernel(p=0.9, q=0.3, profile=lambda r: 1 - r * r),
        None,
        lambda r, a, b: (0.9 * (1 - r * r), 0.3 * (1 - r * r)),
    ),
    "weighted": (
        WeightedKernel(StepKernel(p=0.7, q=0.1)),
        DiscreteWeights(values=[0.5, 1.5], probabilities=[0.3, 0.7]),
        lambda r, a, b: (np.minimum(0.7 * a * b, 1), 0.1 * a * b),
    ),
    "custom": (
        CustomKernel(inside=_comb, outside=lambda r, w1, w2: 0.3, radius=1),
        UniformWeights(low=0.5, high=1),
        lambda r, a, b: (_comb(r, a, b), 0.3 + 0 * r),
    ),
}


def model_of(case, **sizes):
    kernel, weights, _ = CASES[case]
    return KernelBlockModel(kernel=kernel, weights=weights, **sizes)


def distances(model, positions):
    steps = np.abs(positions[:, None] - positions)
    unit = np.linalg.norm(np.minimum(steps, 1 - steps), axis=2)
    return unit * (model.n / math.log(model.n)) ** (1 / model.d)


def probabilities(case, model, sample):
    r = distances(model, sample.positions)
    near = (r <= model.kernel.radius) & ~np.eye(len(r), dtype=bool)
    both = CASES[case][2](r, sample.weights[:, None], sample.weights)
    return [np.where(near, values, 0.0) for values in both]


def adjacency(graph):
    matrix = np.zeros((graph.n, graph.n), bool)
    matrix[tuple(graph.edges().T)] = True
    return matrix | matrix.T


def log_ratios(case, model, sample):
    """Of "the labels agree" for every pair, with ±2000 for certainty."""
    inside, outside = probabilities(case, model, sample)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(adjacency(sample.graph), inside / outside, (1 - inside) / (1 - outside))
        return np.log(ratios).clip(-2000, 2000)
