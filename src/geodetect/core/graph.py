"""The simple undirected graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Indices, Integers
from geodetect.core.checks import InputError, check_integer
from geodetect.core.counting import histogram
from geodetect.core.jit import Compiled, kernel
from geodetect.core.prefetch import prefetch_later
from geodetect.core.ranking import drop_repeats, orient_by_degree
from geodetect.core.rows import Band, group_by_tail
from geodetect.core.threads import over_spans

MAX_VERTICES = 10**9


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph on the vertices 0 to n - 1. Build one with `from_edges`.

    Examples
    --------
    >>> graph = gd.Graph.from_edges([(0, 1), (2, 1)])
    >>> graph.n, graph.m, graph.degrees().tolist()
    (3, 2, [1, 2, 1])
    >>> graph.to_scipy().toarray()[1].tolist()
    [1.0, 0.0, 1.0]
    """

    # Kernels see vertices by *rank*, hubs first. Each edge is stored once, as an *arc* from its
    # later end (the tail) to its earlier end (the head), so that no vertex has many arcs.
    offsets: Indices  # the arcs of rank r are offsets[r]:offsets[r + 1], in no particular order
    tails: Indices
    heads: Indices
    vertices: Indices | None = None  # the vertex at each rank; None if vertex and rank agree

    @classmethod
    def from_edges(cls, edges: ArrayLike, n: int | None = None) -> Self:
        """Build a graph. Direction, loops and repeats are dropped.

        Parameters
        ----------
        edges : an (m, 2) array of vertex numbers.
        n : the number of vertices. By default the largest number plus one.

        Examples
        --------
        >>> gd.Graph.from_edges([(0, 1), (1, 0), (1, 1)], n=5)
        Graph(n=5, m=1)
        """
        pairs, n = _checked_edges(edges, n)
        vertices, pieces = orient_by_degree(pairs, n)
        return cls(*drop_repeats(group_by_tail(pieces, n), len(pairs)), vertices)

    @classmethod
    def from_arcs(cls, pieces: list[Indices], n: int, bands: Sequence[Band] = ()) -> Self:
        """Build from arrays of distinct (tail, head) rows with n > tail > head. Not checked."""
        return cls(*group_by_tail(pieces, n, bands))

    @property
    def n(self) -> int:
        """The number of vertices."""
        return self.offsets.size - 1

    @property
    def m(self) -> int:
        """The number of edges."""
        return self.heads.size

    def edges(self) -> Integers:
        """An (m, 2) array with each edge once, the smaller vertex first."""
        one, other = self.heads, self.tails
        if self.vertices is not None:
            one, other = self.vertices[one], self.vertices[other]
        return np.stack([np.minimum(one, other), np.maximum(one, other)], axis=1, dtype=np.int64)

    def to_scipy(self) -> Any:
        """The symmetric adjacency matrix, as a `scipy.sparse.csr_array` of float ones."""
        one, other = self.edges().T.astype(np.int32)
        ends = np.concatenate([one, other]), np.concatenate([other, one])
        return _library("scipy.sparse").csr_array((np.ones(2 * self.m), ends), (self.n, self.n))

    def to_networkx(self) -> Any:
        """A `networkx.Graph` on the vertices 0 to n - 1, isolated ones included."""
        graph = _library("networkx").empty_graph(self.n)
        graph.add_edges_from(self._sorted_edges().tolist())
        return graph

    def to_igraph(self) -> Any:
        """An `igraph.Graph` with the same vertex numbers."""
        return _library("igraph").Graph(n=self.n, edges=self._sorted_edges())

    def _sorted_edges(self) -> Integers:
        """A sampler's order would tell a method which edges are a community's."""
        return np.stack(np.divmod(np.sort(self.edges() @ [self.n, 1]), self.n), axis=1)

    def degrees(self) -> Integers:
        """The degree of each vertex."""
        return self.by_vertex(self.ranked_degrees()).astype(np.int64)

    def ranked_degrees(self) -> Indices:
        """The degree of each rank."""
        degrees = histogram(self.heads, self.n)
        degrees += self.offsets[1:]
        degrees -= self.offsets[:-1]
        return degrees

    def by_rank(self, values: np.ndarray) -> np.ndarray:
        """Reorder one number per vertex into the order that kernels use."""
        return self._permuted(_gather, values)

    def by_vertex(self, values: np.ndarray) -> np.ndarray:
        """Undo `by_rank`."""
        return self._permuted(_scatter, values)

    def _permuted(self, move: Compiled, values: np.ndarray) -> np.ndarray:
        if self.vertices is None:
            return values
        if values.shape != (self.n,):
            raise InputError(f"values must have the shape ({self.n},), not {values.shape}")
        moved = np.empty(self.n, values.dtype)
        over_spans(partial(move, np.ascontiguousarray(values), self.vertices, moved), self.n)
        return moved

    def __repr__(self) -> str:
        return f"Graph(n={self.n}, m={self.m})"


def _library(name: str) -> Any:
    """Imported by name, so that upgrading it does not rerun all code that handles a graph."""
    return import_module(name)


def check_graph(graph: object) -> Graph:
    """Return `graph` if it is one."""
    if not isinstance(graph, Graph):
        raise InputError(
            f"graph must be a geodetect.Graph (see Graph.from_edges), not {type(graph).__name__}"
        )
    return graph


def _checked_edges(edges: ArrayLike, n: int | None) -> tuple[Integers, int]:
    pairs = np.asarray(edges)
    if pairs.shape in ((0,), (0, 2)):
        pairs = np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"edges must have the shape (m, 2), not {pairs.shape}")
    if pairs.dtype.kind not in "iu":
        raise InputError(f"edges must hold integers, not {pairs.dtype}")
    lowest, highest = (int(pairs.min()), int(pairs.max())) if pairs.size else (0, -1)
    n = check_integer("n", highest + 1 if n is None else n, 0, MAX_VERTICES)
    if lowest < 0 or highest >= n:
        stray = lowest if lowest < 0 else highest
        raise InputError(f"edges name the vertex {stray}, but vertices run from 0 to {n - 1}")
    return np.ascontiguousarray(pairs, np.int64), n


@kernel
def _gather(values: np.ndarray, indices: Indices, out: np.ndarray, start: int, stop: int) -> None:
    for i in range(np.uint64(start), np.uint64(stop)):
        prefetch_later(values, indices, i)
        out[i] = values[indices[i]]


@kernel
def _scatter(values: np.ndarray, indices: Indices, out: np.ndarray, start: int, stop: int) -> None:
    for i in range(np.uint64(start), np.uint64(stop)):
        prefetch_later(out, indices, i)
        out[indices[i]] = values[i]
