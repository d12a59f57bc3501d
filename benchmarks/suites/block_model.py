"""The block model at λI = 1.5, with p = 0.9 and q = 0.1, in CPU time on one thread.

The peer lists the pairs in range with scipy's periodic cKDTree, and tosses their coins with numpy.
It gets each kernel as a formula, and stops at an edge array where geodetect also builds its graph.
Memory is the peak resident size of a fresh process that samples one graph and recovers its labels.
Recovery with a fitted kernel is given only the graph and the positions.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from benchmarks.measure import Comparison, seconds, usage
from geodetect.block_model.kernels import (
    ExponentialKernel,
    Kernel,
    ProfileKernel,
    StepKernel,
    TabulatedKernel,
    TriangularKernel,
    WeightedKernel,
)
from geodetect.block_model.model import KernelBlockModel
from geodetect.block_model.recovery import recover
from geodetect.models.weight_laws import UniformWeights

Profile = Callable[[np.ndarray], np.ndarray]
P, Q = 0.9, 0.1
_KNOTS, _HEIGHTS = np.array([0, 0.5, 0.8, 1]), np.array([1, 1, 0.6, 0])
_TABLE = TabulatedKernel(distances=_KNOTS, inside=P * _HEIGHTS, outside=Q * _HEIGHTS)
_KERNELS: dict[str, tuple[Kernel, Profile | None]] = {
    "step": (StepKernel(p=P, q=Q), None),
    "triangular": (TriangularKernel(p=P, q=Q), lambda r: 1 - r),
    "exponential": (ExponentialKernel(p=P, q=Q), lambda r: np.exp(-r)),
    "tabulated": (_TABLE, lambda r: np.interp(r, _KNOTS, _HEIGHTS)),
    "a user's": (ProfileKernel(p=P, q=Q, profile=lambda r: 1 - r * r), lambda r: 1 - r * r),
    "weighted": (WeightedKernel(StepKernel(p=P, q=Q)), None),
}
_MILLION = """
import math
import geodetect as gd
kernel = gd.StepKernel(p=0.9, q=0.1)
model = gd.KernelBlockModel(intensity=1.5 / (0.4 * math.pi), n=10**6, d=2, kernel=kernel)
sample = model.sample(seed=1)
model.recover(sample.graph, sample.positions, sample.weights)
"""


def _model(name: str, d: int, n: int) -> KernelBlockModel:
    weights = UniformWeights(low=0.8, high=1.2) if name == "weighted" else None
    unit = KernelBlockModel(intensity=1, n=n, d=d, kernel=_KERNELS[name][0], weights=weights)
    return replace(unit, intensity=1.5 / unit.information())


def _peer(model: KernelBlockModel, profile: Profile | None, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    points = rng.random((rng.poisson(model.intensity * model.n), model.d))
    labels = rng.random(len(points)) < 0.5
    tree = cKDTree(points, boxsize=1, balanced_tree=False)
    pairs = tree.query_pairs(model.kernel.radius / model.scale, output_type="ndarray")
    one, other = pairs.T
    chance = np.where(labels[one] == labels[other], P, Q)
    if profile is not None:
        steps = np.abs(points.take(one, axis=0) - points.take(other, axis=0))
        steps = np.minimum(steps, 1 - steps)
        chance *= profile(np.sqrt(np.einsum("ij,ij->i", steps, steps)) * model.scale)
    if model.weights is not None:
        weights = rng.uniform(0.8, 1.2, len(points))
        chance *= weights[one] * weights[other]
    return pairs.compress(rng.random(len(pairs)) < chance, axis=0)


def _times(name: str, d: int, n: int) -> list[float]:
    """Seconds per pair in range, of sampling, of the peer and of recovery."""
    model = _model(name, d, n)
    sample = model.sample(0)
    sampling, recovery = seconds(
        model.sample,
        lambda _: model.recover(sample.graph, sample.positions, sample.weights),
        budget=0.5,
    )
    (peer,) = seconds(lambda seed: _peer(model, _KERNELS[name][1], seed), budget=0.5)
    return [time / model.rough_pair_count() for time in (sampling, peer, recovery)]


def _fitted_times(n: int) -> list[float]:
    """Seconds per pair in range, of recovery with a fitted kernel and with the true one."""
    model = _model("step", 2, n)
    sample = model.sample(0)
    data = sample.graph, sample.positions
    times = seconds(lambda _: recover(*data), lambda _: model.recover(*data), budget=0.5)
    return [time / model.rough_pair_count() for time in times]


def _against_peer(case: str, times: list[float]) -> Iterator[Comparison]:
    sampling, peer, recovery = times
    yield Comparison(f"sample, {case}", sampling, "cKDTree", peer, at_least=3, unit="s/pair")
    yield Comparison(f"recover, {case}", recovery, "sampling", sampling, at_most=3, unit="s/pair")


def run() -> Iterator[Comparison]:
    # First, since a child's peak counts the size of the process that started it.
    peak = usage([sys.executable, "-c", _MILLION]).peak_bytes / 1e9
    yield Comparison("memory, d = 2, n = 10⁶", peak, "limit", 2, at_most=1, unit="GB")
    for d in (1, 2, 3):
        small, large = _times("step", d, 10**4), _times("step", d, 10**6)
        yield from _against_peer(f"step, d = {d}, n = 10⁴", small)
        yield from _against_peer(f"step, d = {d}, n = 10⁶", large)
        for job, index in (("sample", 0), ("recover", 2)):
            case = f"{job}, step, d = {d}, n = 10⁶"
            yield Comparison(case, large[index], "n = 10⁴", small[index], at_most=2, unit="s/pair")
    for name in list(_KERNELS)[1:]:
        yield from _against_peer(f"{name}, d = 2, n = 10⁴", _times(name, 2, 10**4))
    (few, known), (many, _) = _fitted_times(10**4), _fitted_times(10**6)
    case = "recover, fitted, step, d = 2"
    yield Comparison(f"{case}, n = 10⁴", few, "true kernel", known, at_most=10, unit="s/pair")
    yield Comparison(f"{case}, n = 10⁶", many, "n = 10⁴", few, at_most=2, unit="s/pair")
