"""Every public function takes a network and its weights in all the forms that `analyze` takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core import rewiring, triangles
from geodetect.core.graph import Graph


def graph_and_weights(network: Any, weights: Any = None) -> tuple[Graph, Any]:
    """The graph, and None or its weights in the order of its vertices.

    That is the order of `read_network(network).names`. A mapping, a series or a table of weights
    is matched by name. An array beside a Graph is passed on as it is, for the caller to check.
    """
    by_position = weights is None or isinstance(weights, np.ndarray | list | tuple)
    if isinstance(network, Graph) and by_position:
        return network, weights
    from geodetect.files.read import read_network  # the readers are slow to import
    from geodetect.files.weights import read_weights

    network = read_network(network)
    return network.graph, None if weights is None else read_weights(weights, network)


def member_mask(members: Any, network: Any) -> np.ndarray:
    """One value for each vertex, in that same order. A series is matched by name."""
    if hasattr(members, "reindex"):
        from geodetect.files.read import read_network

        members = members.reindex(read_network(network).names)
    return np.asarray(members)


def weighted_triangles(graph: Any, weights: Any = None) -> triangles.TriangleStatistics:
    """Count the triangles, and compute W and every W(a).

    Parameters
    ----------
    graph : a Graph, or anything that `read_network` takes. Its `names` give the order of W(a).
    weights : anything that `read_weights` takes. By default the degrees.

    Examples
    --------
    >>> gd.weighted_triangles([("a", "b"), ("b", "c"), ("c", "a")], {"a": 1, "b": 2, "c": 4}).total
    0.125
    """
    return triangles.weighted_triangles(*graph_and_weights(graph, weights))


def rewire(
    graph: Any,
    *,
    swaps_per_edge: float = rewiring.SWAPS_PER_EDGE,
    seed: int | None = None,
    groups: ArrayLike | None = None,
) -> Graph:
    """A random graph with the same degrees.

    Parameters
    ----------
    graph : a Graph, or anything that `read_network` takes. Its `names` number the new vertices.
    swaps_per_edge : how many swaps of two edges are attempted, for each edge.
    seed : fixes the result. By default a fresh one.
    groups : a whole number for each vertex. The number of edges between any two groups is kept.

    Examples
    --------
    >>> gd.rewire([(0, 1), (1, 2), (2, 3), (3, 4)], seed=1).degrees().tolist()
    [1, 2, 2, 2, 1]
    """
    known = graph_and_weights(graph)[0]
    return rewiring.rewire(known, swaps_per_edge=swaps_per_edge, seed=seed, groups=groups)
