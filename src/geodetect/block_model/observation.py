"""A graph with its positions and weights, checked and put in the order of the grid."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from geodetect.block_model.evidence import (
    NAT,
    Evidence,
    best_responses,
    fields,
    gather_evidence,
    write_ratios,
)
from geodetect.block_model.growth import grow_and_refine
from geodetect.block_model.kernels import Kernel
from geodetect.block_model.labels import Labels, check_labels
from geodetect.block_model.pairs import Batch, Grid, pair_batches, pairs_among
from geodetect.block_model.two_phase import (
    cut_into_blocks,
    first_block,
    label_by_common_neighbours,
    propagate_and_refine,
)
from geodetect.core.arguments import check_numbers
from geodetect.core.arrays import Floats, Indices
from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.rows import write_arc

_MARGIN = 0.25  # how far noise may carry a coordinate out of the unit torus
_FEW = 10  # so many contradictions prove nothing, however small the graph


@dataclass(frozen=True, eq=False, repr=False)
class Observation:
    """What the estimators share. Fields go by slot; methods take and give labels by vertex.

    `KernelBlockModel.observe` makes one, and has an example.
    """

    graph: Graph
    grid: Grid
    weights: Floats
    kernel: Kernel
    evidence: Evidence

    def grow(self) -> Labels:
        """The default estimator's labels."""
        on_circle = self.grid.positions.shape[1] == 1
        return self._by_vertex(grow_and_refine(self.evidence, on_circle=on_circle))

    def two_phase(self, informative_range: float) -> Labels:
        """The published algorithm's labels, given the model's `informative_range()`."""
        if self.graph.n == 0:
            return np.empty(0, np.int8)
        blocks = cut_into_blocks(self.grid, informative_range)
        slots = first_block(blocks)
        first = label_by_common_neighbours(slots, self.graph, self.grid, self.kernel, self.weights)
        return self._by_vertex(propagate_and_refine(self.evidence, blocks, slots, first))

    def genie(self, labels: ArrayLike) -> Labels:
        """Each vertex's likelier label, given the true `labels` of all the others."""
        return self._by_vertex(best_responses(self.evidence, self._by_slot(labels)))

    def log_likelihood(self, labels: ArrayLike) -> float:
        """That of `labels`, up to a term that does not depend on them."""
        by_slot = self._by_slot(labels)
        return float((by_slot * fields(self.evidence, by_slot)).sum(dtype=object)) / (4 * NAT)

    def _by_slot(self, labels: ArrayLike) -> Labels:
        return check_labels("labels", labels, self.graph.n)[self.grid.order]

    def _by_vertex(self, labels: Labels) -> Labels:
        reordered = np.empty_like(labels)
        reordered[self.grid.order] = labels
        return reordered


def observe(graph: Graph, grid: Grid, weights: Floats, pair_kernel: Kernel) -> Observation:
    """Weigh the pairs. If some contradict the kernel, the positions are noisy: trust it less."""
    ranked = ranked_by_slot(graph, grid.order)
    expected = pairs_among(graph.n, grid.aspect.size, grid.radius / grid.scale)
    batches = pair_batches(grid, pair_kernel, weights)
    evidence, contradictions = gather_evidence(batches, ranked, expected, write_ratios)
    if contradictions > max(graph.m / 3, _FEW):
        raise InputError(
            f"the graph cannot come from this model: it has {graph.m:,} edges, and "
            f"{contradictions:,} pairs are joined though longer than the kernel's radius or where "
            "both kernels are 0, or not joined where both are 1. Check n, the radius, the weights "
            'and that row v of positions belongs to vertex v, or use method="fitted"'
        )
    if contradictions:
        del evidence
        doubt = contradictions / (graph.m + contradictions)
        batches = _doubted(pair_batches(grid, pair_kernel, weights), doubt)
        evidence, _ = gather_evidence(batches, ranked, expected, write_ratios)
    return Observation(ranked, grid, weights, pair_kernel, evidence)


def _doubted(batches: Iterable[Batch], doubt: float) -> Iterator[Batch]:
    """With the chance `doubt` a pair is misplaced, so no single pair proves anything.

    As many pairs stray into range as out of it. Such a pair is taken to ignore the labels, and
    to be joined half as often as its distance suggests.
    """
    for batch in batches:
        stray = doubt * (batch.inside + batch.outside) / 4
        inside, outside = ((1 - doubt) * each + stray for each in (batch.inside, batch.outside))
        yield batch._replace(inside=inside, outside=outside)


def check_positions(positions: ArrayLike, count: int, d: int) -> Floats:
    """A (count, d) array in [0, 1], from coordinates in or near [0, 1] or [-1/2, 1/2]."""
    points = check_numbers("positions", positions)
    points = points[:, None] if d == 1 and points.ndim == 1 else points
    if points.shape != (count, d):
        raise InputError(f"positions must have the shape {(count, d)}, not {points.shape}")
    low, high = points.min(initial=0.0), points.max(initial=0.0)
    if not any(start - _MARGIN <= low <= high <= start + 1 + _MARGIN for start in (0, -0.5)):
        raise InputError(
            "positions must lie on the unit torus, from 0 to 1 or from -0.5 to 0.5, but run from "
            f"{points.min():g} to {points.max():g}; geodetect.recover takes any units"
        )
    return np.ascontiguousarray(
        points + (points < 0) - (points > 1) if low < 0 or high > 1 else points
    )


def check_weights(weights: ArrayLike, count: int) -> Floats:
    values = check_numbers("weights", weights)
    if values.shape != (count,):
        raise InputError(f"weights must have the shape {(count,)}, not {values.shape}")
    valid = np.isfinite(values) & (values >= 0)
    if not valid.all():
        vertex = np.argmin(valid)
        raise InputError(
            f"weights must be finite and at least 0, but vertex {vertex} has {values[vertex]}"
        )
    return values


def ranked_by_slot(graph: Graph, order: Indices) -> Graph:
    """The same graph with the slots as its vertices and ranks. A sample is one already."""
    ranks = np.arange(graph.n, dtype=np.uint32)
    slots = np.empty_like(ranks)
    slots[order] = ranks
    slots = graph.by_rank(slots)
    if np.array_equal(slots, ranks):
        return Graph(graph.offsets, graph.tails, graph.heads)
    arcs = np.empty((graph.m, 2), np.uint32)
    _renumber(graph.tails, graph.heads, slots, arcs)
    return Graph.from_arcs([arcs], graph.n)


@kernel
def _renumber(tails: Indices, heads: Indices, slots: Indices, arcs: Indices) -> None:
    for arc in range(tails.size):
        write_arc(arcs, arc, slots[tails[arc]], slots[heads[arc]])
