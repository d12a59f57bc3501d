"""A graph laid out by classes of similar weight, with the null model fitted to it.

Weights here are in units of degree, so nothing downstream depends on the scale of the user's.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.counting import counting_sort
from geodetect.core.elementary import log
from geodetect.core.graph import Graph
from geodetect.core.jit import inline, kernel
from geodetect.core.prefetch import prefetch_later
from geodetect.methods.belief.null_rates import rates_given_degrees, rates_given_weights

CLASS_WIDTH = 0.35  # in log weight
_MOST_CLASSES = 48
_BLOCK_BITS = 14  # so that a block's beliefs stay in the cache


class Blocks(NamedTuple):
    """Each class is cut into *blocks* of slots. Some may be empty."""

    starts: Integers  # block i holds the slots starts[i]:starts[i + 1]
    labels: Integers  # its class
    runs: Integers  # edges from its tails to heads of class a start at runs[i * classes + a]


class ClassedGraph(NamedTuple):
    """Vertices have *slots*, sorted by class, and an edge's tail is its earlier slot."""

    slots: Indices  # of each rank
    weights: Floats  # by slot
    starts: Integers  # class a holds the slots starts[a]:starts[a + 1]
    typical: Floats  # each class's mean weight
    totals: Floats  # each class's total weight
    blocks: Blocks
    tails: Indices
    heads: Indices
    between: Integers  # [a, b]: the number of edges between the classes a >= b
    null_rates: Floats  # a pair's null probability over the product of its weights, by classes
    unit: float  # the factor on the user's weights
    from_degrees: bool


def classify(graph: Graph, ranked_weights: Floats, *, from_degrees: bool) -> ClassedGraph:
    """Lay out a graph that has at least one edge."""
    labels = weight_classes(ranked_weights)
    slots, weights = np.empty(graph.n, np.uint32), np.empty(graph.n)
    starts, totals = _sort_vertices(ranked_weights, labels, slots, weights)
    blocks, tails, heads, between = _sort_edges(graph, labels, slots, starts)
    typical = totals / np.diff(starts)
    if totals[0] == 0:  # isolated vertices, whose rates count for nothing but must be finite
        typical[0] = typical[1]
    if from_degrees:
        unit, rates = 1.0, rates_given_degrees(typical, totals, between)
    else:
        unit, rates = rates_given_weights(typical, totals, graph.m)
        weights *= unit
    vertices = (slots, weights, starts, typical * unit, totals * unit)
    return ClassedGraph(*vertices, blocks, tails, heads, between, rates, unit, from_degrees)


def null_moments(graph: ClassedGraph) -> tuple[float, float]:
    """The approximate mean and variance of W under the null model. Both are positive."""
    weights = closing_share(graph) * graph.totals
    counts = weights / graph.typical
    return tuple(over_triples(graph.null_rates, each, each) / 6 for each in (weights, counts))


def closing_share(graph: ClassedGraph) -> Floats:
    """Given its degree, a vertex has one edge fewer with which to close a triangle."""
    return np.maximum(1 - graph.from_degrees / graph.typical, 1e-3)


@kernel
def over_triples(rates: Floats, first: Floats, others: Floats) -> float:
    """The sum over classes a, b, c of first[a] others[b] others[c] and the three rates."""
    total = 0.0
    for a in range(first.size):
        for b in range(first.size):
            closing = 0.0
            for c in range(first.size):
                closing += rates[a, c] * rates[b, c] * others[c]
            total += first[a] * others[b] * rates[a, b] * closing
    return total


@kernel
def weight_range(weights: Floats) -> tuple[float, float]:
    """The least weight above 0, and the greatest."""
    lowest, highest = np.inf, 0.0
    for i in range(weights.size):
        lowest = min(lowest, weights[i] if weights[i] > 0 else np.inf)
        highest = max(highest, weights[i])
    return lowest, highest


@kernel
def weight_classes(weights: Floats) -> np.ndarray:
    """A byte for each vertex, which grows with the logarithm of its weight. 0 has its own."""
    lowest, highest = weight_range(weights)
    per_class = 1 / max(CLASS_WIDTH, log(max(highest / lowest, 1.0)) / (_MOST_CLASSES - 3))
    labels = np.empty(weights.size, np.uint8)
    for i in range(weights.size):
        labels[i] = np.int32(log(max(weights[i] / lowest, 1.0)) * per_class + 1.5) * (
            weights[i] > 0
        )
    return labels


@kernel
def _sort_vertices(
    weights: Floats, labels: np.ndarray, slots: Indices, by_slot: Floats
) -> tuple[Integers, Floats]:
    """Sort by class, lightest first, and renumber `labels` without the empty classes."""
    counts = np.zeros(_MOST_CLASSES, np.int64)
    for i in range(weights.size):
        counts[labels[i]] += 1
    starts, renamed = np.zeros(_MOST_CLASSES + 1, np.int64), np.zeros(_MOST_CLASSES, np.uint8)
    classes = 0
    for label in range(_MOST_CLASSES):
        renamed[label] = classes
        if counts[label]:
            starts[classes + 1] = starts[classes] + counts[label]
            counts[classes] = starts[classes]
            classes += 1
    totals = np.zeros(classes)
    for i in range(weights.size):
        label = renamed[labels[i]]
        slot = np.uint64(counts[label])
        counts[label] += 1
        labels[i], slots[i], by_slot[slot] = label, slot, weights[i]
        totals[label] += weights[i]
    return starts[: classes + 1], totals


def _sort_edges(
    graph: Graph, labels: np.ndarray, slots: Indices, starts: Integers
) -> tuple[Blocks, Indices, Indices, Integers]:
    """The blocks, the edges as slots, and the number of edges between each two classes."""
    classes = starts.size - 1
    block_starts, block_labels = _cut_into_blocks(starts)
    tails, heads = np.empty((2, graph.m), np.uint32)
    advance = partial(
        _advance_cursors, (graph.tails, graph.heads), (labels, slots, classes), (tails, heads)
    )
    runs = counting_sort(advance, graph.m, block_labels.size * classes)
    between = edges_between(block_labels, runs, classes)
    return Blocks(block_starts, block_labels, runs), tails, heads, between


@inline
def _block_of(slot: int, label: int) -> int:
    """Blocks end where classes do, and at every multiple of their greatest size."""
    return (slot >> _BLOCK_BITS) + label


@kernel
def _cut_into_blocks(starts: Integers) -> tuple[Integers, Integers]:
    count = _block_of(starts[-1] - 1, starts.size - 2) + 1
    firsts, labels = np.empty(count + 1, np.int64), np.empty(count, np.int64)
    for label in range(starts.size - 1):
        for block in range(_block_of(starts[label], label), count):
            firsts[block] = max((block - label) << _BLOCK_BITS, starts[label])
            labels[block] = label
    firsts[count] = starts[-1]
    return firsts, labels


@kernel
def _advance_cursors(
    arcs: tuple[Indices, Indices],
    vertices: tuple[np.ndarray, Indices, int],
    out: tuple[Indices, Indices],
    start: int,
    stop: int,
    cursors: Integers,
    writing: bool,
) -> None:
    (ones, others), (labels, slots, classes), (tails, heads) = arcs, vertices, out
    for arc in range(np.uint64(start), np.uint64(stop)):
        prefetch_later(labels, others, arc)
        prefetch_later(slots, others, arc)
        one, other = slots[ones[arc]], slots[others[arc]]
        a, b = labels[ones[arc]], labels[others[arc]]
        run = np.uint64(_block_of(min(one, other), min(a, b)) * classes + max(a, b))
        at = np.uint64(cursors[run])
        cursors[run] += 1
        if writing:
            tails[at], heads[at] = min(one, other), max(one, other)


@kernel
def edges_between(block_labels: Integers, runs: Integers, classes: int) -> Integers:
    between = np.zeros((classes, classes), np.int64)
    for run in range(runs.size - 1):
        between[run % classes, block_labels[run // classes]] += runs[run + 1] - runs[run]
    return between
