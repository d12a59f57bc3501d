"""The geometric kernel block model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from geodetect.block_model import information as theory
from geodetect.block_model.evidence import BYTES_PER_PAIR
from geodetect.block_model.fitting import fit
from geodetect.block_model.kernels import Kernel, check_kernel
from geodetect.block_model.labels import Labels, check_labels
from geodetect.block_model.observation import Observation, check_positions, check_weights, observe
from geodetect.block_model.pairs import (
    MAX_DIMENSION,
    build_grid,
    check_pair_count,
    pair_batches,
    pairs_among,
    torus_scale,
)
from geodetect.block_model.sampler import poisson_count, sample_edges
from geodetect.block_model.spectral import spectral_labels
from geodetect.core.arrays import Floats
from geodetect.core.checks import (
    InputError,
    check_choice,
    check_integer,
    check_memory,
    check_real,
    set_fields,
)
from geodetect.core.graph import MAX_VERTICES, Graph, check_graph
from geodetect.core.streams import derive_key, resolve_seed
from geodetect.core.torus import uniform_positions
from geodetect.models.weight_laws import UNIT_WEIGHTS, Weights

METHODS = ("grow", "fitted", "two_phase", "spectral")
BYTES_PER_EDGE = 16  # of sampling
_SMALLER = "lower n, the intensity or the radius"


@dataclass(frozen=True, eq=False)
class BlockSample:
    """What `KernelBlockModel.sample` draws. Vertices are numbered by position alone.

    Attributes
    ----------
    graph : the Graph.
    positions : a (vertices, d) array in [0, 1).
    weights : all 1 in a model without weights.
    labels : +1 or -1.
    seed : draws this sample again.
    """

    graph: Graph
    positions: Floats
    weights: Floats
    labels: Labels
    seed: int


@dataclass(frozen=True, kw_only=True)
class KernelBlockModel:
    """Poisson(intensity · n) points on the unit torus, in two communities, joined by `kernel`.

    Parameters
    ----------
    intensity : λ.
    n : sets the size. The kernel sees Euclidean distance times (n / log n)^(1/d).
    kernel : such as `StepKernel(p=0.9, q=0.1)`.
    d : the dimension of the torus.
    weights : their law, such as `UniformWeights(low=1, high=2)`. By default all are 1.

    Examples
    --------
    >>> model = gd.KernelBlockModel(intensity=2, n=1000, kernel=gd.StepKernel(p=0.9, q=0.1))
    >>> print(model.threshold())
    exact recovery is possible: λI = 2.513
    """

    intensity: float
    n: int
    kernel: Kernel
    d: int = 2
    weights: Weights | None = None

    def __post_init__(self) -> None:
        set_fields(
            self,
            intensity=check_real("intensity", self.intensity, 0),
            n=check_integer("n", self.n, 2, MAX_VERTICES),
            d=check_integer("d", self.d, 1, MAX_DIMENSION),
            kernel=check_kernel("kernel", self.kernel),
        )
        if not isinstance(self.weights, Weights | None):
            raise InputError(
                "weights must be None or a distribution such as DiscreteWeights(values=[1, 2]), "
                f"not {self.weights!r}"
            )
        if self.kernel.uses_weights:
            theory.check_symmetric(self.kernel, self._weights)

    @property
    def scale(self) -> float:
        """What a distance on the unit torus is multiplied by before the kernel sees it."""
        return torus_scale(float(self.n), self.d)

    def information(self) -> float:
        """I, with the infimum over the vertex's own weight. It depends on neither λ nor n."""
        return self._information

    def information_at(self, weights: ArrayLike) -> Floats:
        """The information about a vertex of each given weight, before the infimum.

        Parameters
        ----------
        weights : a number or a list of them.

        Examples
        --------
        >>> model = gd.KernelBlockModel(intensity=2, n=1000, kernel=gd.StepKernel(p=0.9, q=0.1))
        >>> model.information_at([1]).round(3)
        array([1.257])
        """
        own = check_weights(np.ravel(weights), np.size(weights))
        return theory.information_at(self.kernel, self.d, self._weights, own)

    def mean_information(self) -> float:
        """The information averaged over the vertex's own weight, which is not the threshold."""
        return self._mean_information

    def informative_range(self) -> float:
        """s: the largest distance at which the two kernels differ."""
        return self._informative_range

    def threshold(self) -> theory.Threshold:
        """Whether exact recovery is possible as n grows, and which condition fails."""
        lambda_s = self.intensity * self.informative_range() if theory.gaps_matter(self.d) else None
        return theory.Threshold(self.intensity * self.information(), lambda_s)

    def rough_pair_count(self) -> float:
        """The mean number of pairs in range; too high if the range exceeds half the torus."""
        return self._pairs_among(self.intensity * self.n)

    def rough_edge_count(self) -> float:
        """Roughly the mean number of edges."""
        return self.rough_pair_count() * sum(self._mean_probabilities) / 2

    def check_size(self) -> None:
        """Refuse a model whose graphs are too large to draw. Its theory is still available."""
        self._check_size(self.intensity * self.n)

    def sample(self, seed: int | None = None) -> BlockSample:
        """Draw points, labels, weights and edges.

        Parameters
        ----------
        seed : fixes all of them. By default a fresh one, which the sample keeps.

        Examples
        --------
        >>> model = gd.KernelBlockModel(intensity=2, n=1000, kernel=gd.StepKernel(p=0.9, q=0.1))
        >>> model.sample(seed=1).positions.shape[1]
        2
        """
        seed = resolve_seed(seed)
        self.check_size()
        if self.rough_pair_count() > 1e7:
            check_memory("sampling", self.rough_edge_count() * BYTES_PER_EDGE, _SMALLER)
        count = poisson_count(self.intensity * self.n, derive_key(seed, "count"))
        points = uniform_positions(count, self.d, derive_key(seed, "positions"))
        grid = build_grid(points, self.scale, self.kernel.radius)
        coins, shares = (
            uniform_positions(count, 1, derive_key(seed, purpose)).ravel()
            for purpose in ("labels", "weights")
        )
        labels = 2 * (coins < 0.5).view(np.int8) - np.int8(1)
        weights = np.ones(count) if self.weights is None else self.weights.at(shares)
        batches = pair_batches(grid, self.kernel, weights)
        graph = sample_edges(batches, labels, derive_key(seed, "edges"))
        return BlockSample(graph, grid.positions, weights, labels, seed)

    def recover(
        self,
        graph: Graph,
        positions: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        method: str = "grow",
    ) -> Labels:
        """Estimate the labels, as +1 and -1. Which community is +1 cannot be known.

        Parameters
        ----------
        graph : a Graph, numbered in any way.
        positions : a row for each vertex, on the unit torus from 0 to 1 or from -0.5 to 0.5.
            They may be slightly noisy.
        weights : one for each vertex, if the kernel depends on them.
        method : "grow" grows from the strongest evidence and then refines. "fitted" does so with
            a kernel that it estimates, and takes only d from the model; `geodetect.recover`
            returns that kernel too. "two_phase" is the published algorithm, and "spectral" a
            baseline that ignores positions and weights.

        Examples
        --------
        >>> model = gd.KernelBlockModel(intensity=2, n=1000, kernel=gd.StepKernel(p=0.9, q=0.1))
        >>> sample = model.sample(seed=1)
        >>> gd.count_errors(model.recover(sample.graph, sample.positions), sample.labels)
        0
        """
        if check_choice("method", method, METHODS) == "spectral":
            inside, outside = self._mean_probabilities
            return spectral_labels(check_graph(graph), assortative=inside >= outside)
        if method == "fitted":
            points = check_positions(positions, check_graph(graph).n, self.d)
            return fit(graph, points, weights, periods=np.ones(self.d)).labels
        seen = self.observe(graph, positions, weights)
        return seen.grow() if method == "grow" else seen.two_phase(self.informative_range())

    def genie(
        self,
        graph: Graph,
        positions: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        labels: ArrayLike,
    ) -> Labels:
        """Each vertex's likelier label given the true labels of all the others: the limit.

        Parameters
        ----------
        graph, positions, weights : as for `recover`.
        labels : the true ones, +1 or -1.

        Examples
        --------
        >>> model = gd.KernelBlockModel(intensity=2, n=1000, kernel=gd.StepKernel(p=0.9, q=0.1))
        >>> sample = model.sample(seed=1)
        >>> told = model.genie(sample.graph, sample.positions, labels=sample.labels)
        >>> gd.count_errors(told, sample.labels)
        0
        """
        return self.observe(graph, positions, weights).genie(labels)

    def observe(
        self, graph: Graph, positions: ArrayLike, weights: ArrayLike | None = None
    ) -> Observation:
        """Weigh the pairs of a graph once, to run several estimators on it.

        Parameters
        ----------
        graph, positions, weights : as for `recover`.

        Examples
        --------
        >>> model = gd.KernelBlockModel(intensity=2, n=1000, kernel=gd.StepKernel(p=0.9, q=0.1))
        >>> sample = model.sample(seed=1)
        >>> seen = model.observe(sample.graph, sample.positions)
        >>> gd.count_errors(seen.grow(), seen.genie(sample.labels))
        0
        """
        count = check_graph(graph).n
        self._check_size(count)
        check_memory("recovery", self._pairs_among(count) * BYTES_PER_PAIR + 8 * graph.m, _SMALLER)
        if weights is None and self.weights is not None and self.kernel.uses_weights:
            raise InputError("this model's kernel depends on the weights, so they must be given")
        grid = build_grid(check_positions(positions, count, self.d), self.scale, self.kernel.radius)
        by_slot = np.ones(count) if weights is None else check_weights(weights, count)[grid.order]
        return observe(graph, grid, by_slot, self.kernel)

    @property
    def _weights(self) -> Weights:
        return self.weights or UNIT_WEIGHTS

    @cached_property
    def _information(self) -> float:
        return theory.information(self.kernel, self.d, self._weights)

    @cached_property
    def _mean_information(self) -> float:
        return theory.mean_information(self.kernel, self.d, self._weights)

    @cached_property
    def _informative_range(self) -> float:
        return theory.informative_range(self.kernel, self._weights)

    @cached_property
    def _mean_probabilities(self) -> tuple[float, float]:
        return theory.mean_probabilities(self.kernel, self.d, self._weights)

    def _pairs_among(self, count: float) -> float:
        return pairs_among(count, self.d, self.kernel.radius / self.scale)

    def _check_size(self, count: float) -> None:
        advice = "lower n, the intensity, the radius or d"
        check_pair_count(count, self.d, self.kernel.radius / self.scale, advice)


def count_errors(estimate: ArrayLike, labels: ArrayLike) -> int:
    """The number of wrong labels, under the better of the two ways to name the communities.

    Parameters
    ----------
    estimate, labels : +1 or -1 for each vertex.

    Examples
    --------
    >>> gd.count_errors([1, 1, -1, -1], [-1, -1, 1, -1])
    1
    """
    truth = check_labels("labels", labels, np.size(labels))
    wrong = int(np.count_nonzero(check_labels("estimate", estimate, truth.size) != truth))
    return min(wrong, truth.size - wrong)
