"""The Markov chain over positions and weights, which learns the link as it runs."""

import copy
from itertools import pairwise

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.elementary import log
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key
from geodetect.core.threads import Span, get_threads, parallel_map
from geodetect.methods.embedding.folds import unfold
from geodetect.methods.embedding.levels import (
    HALF_TURN,
    PAIR_LEVELS,
    PER_DOUBLING,
    STEP,
    WEIGHT_LEVELS,
    WHOLE_TORUS,
    Points,
)
from geodetect.methods.embedding.link import NAT, Link, fit_link, tabulate
from geodetect.methods.embedding.order import Ordered, inverse
from geodetect.methods.embedding.pairs import Work, make_work
from geodetect.methods.embedding.tree import START, build_tree
from geodetect.methods.embedding.visits import State, place_newcomers, visit_groups

# A large graph is swept in rounds, and the parts of a round move without seeing each other.
_ROUNDS = _PARTS = 16
LEAST_SHARED_ARCS = 150_000
_ARCS = 16  # into which the circle is cut to even it out
_FIRST_LEVEL = 4 * PER_DOUBLING  # of a vertex with one edge; it leaves room to get lighter


class Chain:
    """A chain on the first vertices of a graph, which can take in more of them."""

    def __init__(self, ordered: Ordered, coordinates: Points, seed: int) -> None:
        size, self.d = coordinates.shape
        self._ordered, self._seed, self._sweeps = ordered, seed, 0
        self._first_levels = _FIRST_LEVEL + _logarithms(np.diff(ordered.offsets) * 1.0, 1 / STEP)
        self.points = np.column_stack([coordinates, self._first_levels[:size]]).astype(np.int32)
        self._strides = np.full(ordered.vertices.size, 0.5)
        self._degrees = ordered.degrees(size)
        self._idle: list[Work] = []
        # At the knee, the ranges of all pairs hold as many pairs as there are edges.
        squared = float(np.diff(ordered.offsets[: size + 1]).sum()) ** 2
        share = _logarithms(np.array([self._degrees.sum() / squared]), 1 / STEP)[0]
        self.link = Link(float(WHOLE_TORUS - 2 * _FIRST_LEVEL + share), 1.2, 0.5, 0.5)
        self.log_likelihood = -np.inf

    def branch(self, seed: int) -> "Chain":
        """A copy that goes on with its own random draws."""
        other = copy.copy(self)
        other._seed, other._strides, other._idle = seed, self._strides.copy(), []
        return other

    def grow(self, size: int) -> None:
        """Take in vertices until there are `size`."""
        first, ordered = len(self.points), self._ordered
        points = np.empty((size, self.d + 1), np.int32)
        points[:first] = self.points
        drift = self.points[first // 2 :, -1] - self._first_levels[first // 2 : first]
        points[first:, -1] = np.clip(
            self._first_levels[first:size] + int(np.median(drift)), 0, WEIGHT_LEVELS - 1
        )
        self.points, self._degrees, self._idle = points, ordered.degrees(size), []
        key = derive_key(self._seed, f"newcomers {size}")
        work = make_work(size, self.d)
        place_newcomers(
            ordered.offsets, ordered.neighbours, points, first, tabulate(self.link), work, key
        )

    def even_out(self) -> None:
        """Stretch the circle until its arcs hold equally many vertices, in d = 1.

        A stretch with weights to match leaves short edges as likely as they were, so sweeps take
        very long to undo one. Higher up it would change the shape of each ball, which they notice.
        """
        n = len(self.points)
        if self.d > 1 or n < _ARCS * _ARCS:
            return
        x = (self.points[:, 0] - self.points[:, 0].min()).view(np.uint32).astype(np.int64)
        ends = np.append(np.sort(x)[np.arange(_ARCS) * n // _ARCS], 2 * HALF_TURN)
        arc, even = np.searchsorted(ends, x, side="right") - 1, 2 * HALF_TURN // _ARCS
        lengths = np.maximum(np.diff(ends), 1)
        x = arc * even + (x - ends[arc]) * even // lengths[arc] + self.points[:, 0].min()
        weights = self.points[:, 1] + _logarithms(even / lengths, 0.5 / STEP)[arc]
        self.points = np.column_stack([x, weights.clip(0, WEIGHT_LEVELS - 1)]).astype(np.int32)

    def unfold(self) -> None:
        """Mirror and swap whole runs of vertices, in d = 1. Higher up they pass each other."""
        if self.d > 1:
            return
        key, present = derive_key(self._seed, f"folds {self._sweeps}"), tabulate(self.link).present
        self.points = unfold(self._ordered, self._degrees, self.points, present, key)

    def sweep(self, coldness: float = 1.0) -> None:
        """Move every vertex, and then fit the link, unless the chain is heated."""
        self._sweeps += 1
        key = derive_key(self._seed, f"sweep {self._sweeps}")
        tree = build_tree(self.points, self._degrees, derive_key(key, "tree"))
        slots, tables = inverse(tree.order).astype(np.uint32), tabulate(self.link, coldness)
        points = np.stack([self.points.take(tree.order, axis=0)] * 2)
        weights = np.bincount(self.points[:, -1], minlength=WEIGHT_LEVELS)
        light = int(np.searchsorted(weights.cumsum(), slots.size / 2))
        lists = self._ordered.offsets, self._ordered.neighbours
        state = State(*lists, slots, points, self._strides, _weight_prior(weights), light)

        def visit(span: Span) -> Integers:
            try:
                work = self._idle.pop()
            except IndexError:
                work = make_work(slots.size, self.d)
            counts = visit_groups(state, tree, tables, work, span, key)
            self._idle.append(work)
            return counts

        counts = np.zeros((2, PAIR_LEVELS), np.int64)
        starts = np.append(tree.nodes[tree.groups, START], slots.size)
        for parts in _rounds(tree.arcs_before[starts]):
            counts += sum(parallel_map(visit, parts, get_threads()))
            moved = slice(starts[parts[0][0]], starts[parts[-1][1]])
            points[0, moved] = points[1, moved]
        self.points = points[1].take(slots, axis=0)
        if coldness == 1:
            self.link, self.log_likelihood = fit_link(counts, self.link)


def _rounds(arcs_before: Integers) -> list[list[Span]]:
    """Cut the groups into rounds of parts with about equally many arcs."""
    parts = _ROUNDS * _PARTS if arcs_before[-1] >= LEAST_SHARED_ARCS else 1
    cuts = np.searchsorted(arcs_before, arcs_before[-1] * np.arange(1, parts) // parts)
    spans = list(pairwise(sorted({0, *cuts.tolist(), arcs_before.size - 1})))
    return [spans[first : first + _PARTS] for first in range(0, len(spans), _PARTS)]


def _weight_prior(counts: Integers) -> Integers:
    """The law of the weights is their own histogram, smoothed, with room for any outlier."""
    window = np.array([1, 2, 3, 4, 5, 4, 3, 2, 1])
    return _logarithms(np.convolve(counts, window, "same") + window.sum() / 4, float(NAT))


@kernel
def _logarithms(values: np.ndarray, unit: float) -> Integers:
    out = np.empty(values.size, np.int64)
    for i in range(values.size):
        out[i] = np.int64(np.floor(log(values[i]) * unit + 0.5))
    return out
