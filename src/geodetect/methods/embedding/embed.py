"""`embed`: from a network to its positions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.checks import InputError, check_integer, check_memory
from geodetect.core.graph import Graph
from geodetect.core.streams import resolve_seed
from geodetect.files.read import read_network
from geodetect.methods.embedding.dimension import choose_dimension
from geodetect.methods.embedding.order import hubs_first, induced
from geodetect.methods.embedding.result import Embedding
from geodetect.methods.embedding.schedule import Embedder, Progress, silent
from geodetect.methods.embedding.tree import MAX_POINTS

MAX_D = 8
_EDGES_OF_ALL_CHAINS = 200_000  # a small network gets more chains, as they cost it little


def embed(
    network: Any,
    d: int | None = None,
    seed: int | None = None,
    *,
    members: ArrayLike | None = None,
    chains: int | None = None,
    progress: Progress | None = None,
) -> Embedding:
    """Give each vertex a position on the unit torus and a weight, so as to explain the edges.

    Parameters
    ----------
    network : a Graph, or anything that `read_network` takes.
    d : the dimension, from 1 to 8. By default held-out edges choose it, from 1 to 6.
    seed : fixes the result, for any number of threads.
    members : a mask or vertex numbers, such as a found community's `members`. Only they and the
        edges among them are embedded, and the result has a row for each, in rising order.
    chains : how many Markov chains are averaged: by default from 8 down to 2, by size.
        More take longer in proportion, and predict edges a little better.
    progress : is called with a line of text at each step.

    Examples
    --------
    >>> graph = gd.PlantedModel(n=500, k=500, correction="none").sample(seed=1).graph
    >>> gd.embed(graph, d=2, seed=1).positions.shape
    (500, 2)
    """
    d = None if d is None else check_integer("d", d, 1, MAX_D)
    chains = None if chains is None else check_integer("chains", chains, 1, 64)
    seed, progress, network = resolve_seed(seed), progress or silent, read_network(network)
    graph, names = network.graph, network.names
    if members is not None:
        chosen = _checked_members(members, graph.n)
        graph, names = induced(graph, chosen), names[chosen]
    if graph.m == 0:
        raise InputError("there is no edge, and so nothing from which to infer positions")
    check_integer("the number of vertices", graph.n, 2, MAX_POINTS)
    chains = chains or default_chains(graph)
    needed = graph.n * (32 * chains + 60) * ((d or 2) + 1) + 100 * graph.m
    check_memory("the embedding", needed, "embed a part of the network, or run fewer chains")
    progress("ordering the vertices")
    ordered = hubs_first(graph)
    d, scores = (d, {}) if d else choose_dimension(ordered, seed, progress)
    posterior = Embedder(ordered, seed, progress).posterior(d, chains)
    return Embedding.from_posterior(
        posterior, names=names, graph=graph, seed=seed, dimension_scores=scores
    )


def default_chains(graph: Graph) -> int:
    return min(max(_EDGES_OF_ALL_CHAINS // graph.m, 2), 8)


def _checked_members(members: ArrayLike, n: int) -> np.ndarray:
    chosen = np.asarray(members)
    if chosen.dtype == bool and chosen.shape == (n,):
        return np.flatnonzero(chosen)
    if chosen.ndim == 1 and (chosen.dtype.kind in "iu" or chosen.size == 0):
        distinct = np.unique(chosen).astype(np.int64)
        # Repeats would come from labels, or from a mask of zeros and ones.
        if distinct.size == chosen.size and np.all((distinct >= 0) & (distinct < n)):
            return distinct
    raise InputError(
        f"members must be a boolean mask of length {n}, or distinct vertex numbers below {n}"
    )
