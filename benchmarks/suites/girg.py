"""Time per edge of a geometric graph (k = n, no correction, τ = 2.5 unless stated), on one thread.

The record is the C++ library girgs. Its wheel, girg-sampling, is built without optimisation, so
at n = 10⁴ and d ≤ 3 the reference is the wheel's time in this run over the factor by which an -O3
build beat it. Elsewhere it is that build's time on a similar machine: a guide only. geodetect's
time includes weights, positions and building the graph; the reference's is for the edges alone.
In the last rows, for which no factor was measured, that of degree 10 and γ = 5 stands in.
"""

import math
from collections.abc import Iterator

import numpy as np
from girg_sampling import girgs

import geodetect as gd
from benchmarks.measure import Comparison, seconds
from geodetect.models.girg import mean_ball_factor

# By (d, γ), for mean degrees 3 and 10.
WHEEL_OVER_CPP = {
    (1, 5): (12, 11),
    (1, math.inf): (35, 34),
    (2, 5): (13, 10),
    (2, math.inf): (49, 46),
    (3, 5): (17, 11),
    (3, math.inf): (61, 71),
}
CPP_NANOSECONDS = {
    (10**4, 5, 5): (384_000, 56_000),
    (10**4, 5, math.inf): (68_000, 19_000),
    (10**6, 1, 5): (340, 137),
    (10**6, 1, math.inf): (96, 38),
    (10**6, 2, 5): (1570, 509),
    (10**6, 2, math.inf): (278, 77),
    (10**6, 3, 5): (9519, 2550),
    (10**6, 3, math.inf): (1635, 201),
}
DEGREES = (3, 10)
# d, γ, τ and the degree that w0 is set for
FURTHER = ((1, 1.1, 2.5, 10), (3, 1.1, 2.5, 10), (2, 5, 2.1, 10), (2, 5, 2.9, 10), (2, 5, 2.5, 50))


def geometric_model(
    n: int, degree: float, d: int = 2, gamma: float = 5, tau: float = 2.5
) -> gd.PlantedModel:
    w0 = degree * (tau - 2) / (tau - 1) / mean_ball_factor(d, gamma)
    return gd.PlantedModel(n=n, k=n, d=d, gamma=gamma, tau=tau, w0=w0, correction="none")


def _per_edge(model: gd.PlantedModel, *, with_wheel: bool) -> list[float]:
    """On one graph's weights and positions for both."""
    sample = model.sample(1)
    weights = (sample.weights * sample.weights.sum() / model.community_volume).tolist()
    positions = sample.positions.tolist() if with_wheel else []
    calls = [
        lambda _: model.sample(1),
        lambda seed: girgs.generateEdges(weights, positions, model.gamma, seed=seed + 1),
    ]
    return list(np.array(seconds(*calls[: 1 + with_wheel], budget=0.5)) / sample.graph.m)


def run() -> Iterator[Comparison]:
    for (d, gamma), factors in WHEEL_OVER_CPP.items():
        for degree, factor in zip(DEGREES, factors, strict=True):
            ours, wheel = _per_edge(geometric_model(10**4, degree, d, gamma), with_wheel=True)
            case = f"n = 10,000, d = {d}, γ = {gamma}, degree {degree}"
            yield Comparison(case, ours, f"wheel / {factor}", wheel / factor, at_least=2)
    for (n, d, gamma), listed in CPP_NANOSECONDS.items():
        for degree, nanoseconds in zip(DEGREES, listed, strict=True):
            (ours,) = _per_edge(geometric_model(n, degree, d, gamma), with_wheel=False)
            case = f"n = {n:,}, d = {d}, γ = {gamma}, degree {degree}"
            yield Comparison(case, ours, "C++, recorded", nanoseconds / 1e9, at_least=2)
    for d, gamma, tau, degree in FURTHER:
        ours, wheel = _per_edge(geometric_model(10**4, degree, d, gamma, tau), with_wheel=True)
        case = f"n = 10,000, d = {d}, γ = {gamma}, degree {degree}, τ = {tau}"
        factor = WHEEL_OVER_CPP[d, 5][1]
        yield Comparison(case, ours, f"wheel / {factor}", wheel / factor, at_least=2)
    for d in (7, 10):  # beyond the C++ library
        (ours,) = _per_edge(geometric_model(10**4, 10, d), with_wheel=False)
        case, listed = f"n = 10,000, d = {d}, γ = 5, degree 10", CPP_NANOSECONDS[10**4, 5, 5][1]
        yield Comparison(case, ours, "C++ at d = 5, recorded", listed / 1e9)
