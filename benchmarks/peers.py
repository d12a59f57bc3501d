"""The best pipelines that other libraries allow, each written to be fast."""

import warnings

import igraph
import networkit
import numpy as np
from scipy import sparse

from geodetect.core.arrays import Floats, Integers

networkit.setNumberOfThreads(1)
_RESOLUTION = 1e4


def _chung_lu_input(n: int, tau: float, w0: float, seed: int) -> tuple[Floats, list[float]]:
    """Pareto weights, and what makes a library join pairs with probability w w' / (μn).

    Both libraries floor weights to integers and divide by their sum. So the weights are scaled
    up, and one more vertex, dropped afterwards, sets the sum.
    """
    weights = w0 * (np.random.default_rng(seed).pareto(tau - 1, n) + 1)
    scaled = np.round(_RESOLUTION * weights)
    total = _RESOLUTION**2 * n * w0 * (tau - 1) / (tau - 2)
    return weights, [*scaled.tolist(), round(total - scaled.sum())]


def igraph_replicate(n: int, tau: float, w0: float, seed: int) -> float:
    weights, degrees = _chung_lu_input(n, tau, w0, seed)
    with warnings.catch_warnings(action="ignore"):  # about probabilities that it caps at 1
        graph = igraph.Graph.Chung_Lu(degrees, loops=False)
    graph.delete_vertices(n)
    triangles = np.array(graph.list_triangles(), int).reshape(-1, 3)
    return float((1 / weights[triangles].prod(axis=1)).sum())


def networkit_replicate(n: int, tau: float, w0: float, seed: int) -> float:
    weights, degrees = _chung_lu_input(n, tau, w0, seed)
    graph = networkit.generators.ChungLuGenerator(list(map(int, degrees))).generate()
    # It numbers vertices by falling weight, so the extra one is 0 and edges come oriented.
    graph.removeNode(0)
    edges = np.array(list(graph.iterEdges())) - 1
    inverse = 1 / np.sort(weights)[::-1]
    arcs = sparse.csr_array((inverse[edges.min(1)], (edges.max(1), edges.min(1))), shape=(n, n))
    return float((arcs @ arcs * (arcs != 0)).sum(axis=1) @ inverse)


def _oriented(edges: Integers, n: int) -> tuple[Integers, Integers, Integers]:
    """Vertices by falling degree, and each edge from its later to its earlier rank."""
    order = np.argsort(-np.bincount(edges.ravel(), minlength=n), kind="stable")
    rank = np.empty(n, np.int32)
    rank[order] = np.arange(n)
    one, other = rank[edges[:, 0]], rank[edges[:, 1]]
    return order, np.maximum(one, other), np.minimum(one, other)


def scipy_triangles(edges: Integers, weights: Floats) -> Floats:
    """For each vertex, the sum of 1 / (w_a w_b w_c) over its triangles."""
    n = weights.size
    order, tails, heads = _oriented(edges, n)
    root = weights[order] ** -0.5
    arcs = sparse.csr_array((root[tails] * root[heads], (tails, heads)), shape=(n, n))
    outer, inner = arcs @ arcs * arcs, arcs.T.tocsr() @ arcs * arcs
    sums = np.empty(n)
    sums[order] = outer.sum(axis=1) + outer.sum(axis=0) + inner.sum(axis=1)
    return sums


def graphblas_triangles(edges: Integers, weights: Floats, *, per_vertex: bool) -> Floats | float:
    """As `scipy_triangles`, or only the total W, by masked matrix products."""
    import graphblas

    graphblas.ss.config["nthreads"] = 1
    n = weights.size
    order, tails, heads = _oriented(edges, n)
    root = weights[order] ** -0.5
    arcs = graphblas.Matrix.from_coo(tails, heads, root[tails] * root[heads], nrows=n, ncols=n)
    outer = (arcs @ arcs).new(mask=arcs.S).ewise_mult(arcs).new()
    if not per_vertex:
        return outer.reduce_scalar().new().value
    middle = (arcs @ arcs.T).new(mask=arcs.S).ewise_mult(arcs).new()
    parts = outer.reduce_rowwise(), outer.reduce_columnwise(), middle.reduce_columnwise()
    sums = np.empty(n)
    sums[order] = sum(part.new().to_dense(fill_value=0) for part in parts)
    return sums
