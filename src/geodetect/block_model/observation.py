"""A graph with its positions and weights, checked and put in the order of the grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from geodetect.block_model.evidence import NAT, Evidence, best_responses, fields
from geodetect.block_model.growth import grow_and_refine
from geodetect.block_model.kernels import Kernel
from geodetect.block_model.labels import Labels, check_labels
from geodetect.block_model.pairs import Grid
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


@dataclass(frozen=True, eq=False, repr=False)
class Observation:
    """What the estimators share. Fields go by slot; methods take and give labels by vertex."""

    graph: Graph
    grid: Grid
    weights: Floats
    kernel: Kernel
    evidence: Evidence

    def grow(self) -> Labels:
        on_circle = self.grid.positions.shape[1] == 1
        return self._by_vertex(grow_and_refine(self.evidence, on_circle=on_circle))

    def two_phase(self, informative_range: float) -> Labels:
        if self.graph.n == 0:
            return np.empty(0, np.int8)
        blocks = cut_into_blocks(self.grid, informative_range)
        slots = first_block(blocks)
        first = label_by_common_neighbours(slots, self.graph, self.grid, self.kernel, self.weights)
        return self._by_vertex(propagate_and_refine(self.evidence, blocks, slots, first))

    def genie(self, labels: ArrayLike) -> Labels:
        return self._by_vertex(best_responses(self.evidence, self._by_slot(labels)))

    def log_likelihood(self, labels: ArrayLike) -> float:
        """Up to a term that does not depend on the labels."""
        by_slot = self._by_slot(labels)
        return float((by_slot * fields(self.evidence, by_slot)).sum(dtype=object)) / (4 * NAT)

    def _by_slot(self, labels: ArrayLike) -> Labels:
        return check_labels("labels", labels, self.graph.n)[self.grid.order]

    def _by_vertex(self, labels: Labels) -> Labels:
        reordered = np.empty_like(labels)
        reordered[self.grid.order] = labels
        return reordered


def check_positions(positions: ArrayLike, count: int, d: int) -> Floats:
    """A (count, d) array in [0, 1], from coordinates in [0, 1] or in [-1/2, 1/2]."""
    points = check_numbers("positions", positions)
    points = points[:, None] if d == 1 and points.ndim == 1 else points
    if points.shape != (count, d):
        raise InputError(f"positions must have the shape {(count, d)}, not {points.shape}")
    low, high = points.min(initial=0.0), points.max(initial=0.0)
    if not (0 <= low <= high <= 1 or -0.5 <= low <= high <= 0.5):
        raise InputError(
            "positions must lie on the unit torus, from 0 to 1 or from -0.5 to 0.5, but run from "
            f"{points.min():g} to {points.max():g}"
        )
    return np.ascontiguousarray(points + (points < 0) if low < 0 else points)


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
