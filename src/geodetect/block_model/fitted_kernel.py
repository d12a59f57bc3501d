"""A kernel that is constant on *cells*: bins of the distance, times classes of both weights."""

from dataclasses import dataclass

import numpy as np

from geodetect.block_model.kernels import Kernel, Probabilities
from geodetect.block_model.space import MARGIN
from geodetect.core.arrays import Floats, Indices
from geodetect.core.checks import set_fields
from geodetect.core.elementary import power
from geodetect.core.jit import inline, kernel

_MOST_BINS, _MOST_CLASSES = 48, 12  # twice the number of cells must fit in 16 bits


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FittedKernel(Kernel):
    """The kernel that `recover` estimates, with distances in the units of the positions.

    Parameters
    ----------
    distances : the bounds of the bins, from 0 to `radius`. A bin includes its upper bound.
    weights : the bounds between the classes of weights, likewise. Empty without weights.
    inside, outside : κ_in and κ_out, indexed by the bin and the classes of the two weights.
        Both are 0 where the graph has no pair.

    Examples
    --------
    >>> inside, outside = np.reshape([[0.9, 0.5], [0.1, 0.2]], (2, 2, 1, 1))
    >>> kernel = gd.FittedKernel(
    ...     distances=np.array([0, 2, 5.0]), weights=np.empty(0), inside=inside, outside=outside
    ... )
    >>> kernel.at([1, 3, 6])
    (array([0.9, 0.5, 0. ]), array([0.1, 0.2, 0. ]))
    """

    distances: Floats
    weights: Floats
    inside: Floats
    outside: Floats

    def __post_init__(self) -> None:
        set_fields(self, radius=float(self.distances[-1]), uses_weights=self.weights.size > 0)

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        cells = cells_of(self.distances, self.weights, distance, one, other)
        return self.inside.ravel()[cells], self.outside.ravel()[cells]

    @property
    def corners(self) -> list[float]:
        return self.distances.tolist()

    def __repr__(self) -> str:
        bins, classes, _ = self.inside.shape
        return f"FittedKernel(radius={self.radius:.4g}, bins={bins}, weight_classes={classes})"


def choose_cells(lengths: Floats, radius: float, weights: Floats) -> tuple[Floats, Floats]:
    """The bounds of the bins and of the classes, from the rising `lengths` of edges in range.

    As in any histogram, each of k axes gets about m^(1 / (k + 2)) parts for m edges.
    """
    values = np.unique(weights)
    parts = int(power(max(float(lengths.size), 1.0), 1 / 5 if values.size > 1 else 1 / 3)) + 1
    bins, classes = min(parts, _MOST_BINS), min(parts, _MOST_CLASSES, values.size)
    # Bins share out edges and distance alike, so that a tail with few edges is resolved too.
    progress = (np.arange(lengths.size) / max(lengths.size, 1) + lengths / radius) / 2
    lasts = np.searchsorted(progress, np.arange(1, bins) / bins)
    bounds = np.unique(lengths[lasts[lasts < lengths.size]]) * MARGIN
    distances = np.concatenate([[0.0], bounds[bounds < radius], [radius]])
    return distances, values[np.arange(1, classes) * values.size // max(classes, 1) - 1]


@kernel
def cells_of(
    distances: Floats, weights: Floats, distance: Floats, one: Floats, other: Floats
) -> Indices:
    """Each pair's place in a flattened table, with the lighter class first."""
    cells, classes = np.zeros(distance.size, np.uint32), np.uint32(weights.size + 1)
    _count_below(distances[1:-1], distance, cells)
    if weights.size:
        first, second = np.zeros_like(cells), np.zeros_like(cells)
        _count_below(weights, one, first)
        _count_below(weights, other, second)
        for i in range(cells.size):
            light, heavy = min(first[i], second[i]), max(first[i], second[i])
            cells[i] = (cells[i] * classes + light) * classes + heavy
    return cells


@inline
def _count_below(bounds: Floats, values: Floats, counts: Indices) -> None:
    """For so few bounds, this vectorised loop beats a binary search."""
    for bound in bounds:
        for i in range(values.size):
            counts[i] += np.uint32(bound < values[i])
