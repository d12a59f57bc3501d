"""A user's own sampler, and the check of what it returns."""

import random
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from numbers import Integral
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key
from geodetect.core.triangles import checked_weights
from geodetect.methods.common.function import Function
from geodetect.methods.common.lookup import find, is_reference
from geodetect.models.sample import Sample
from geodetect.models.weights import permutation

_PARTS = ("graph", "weights", "labels", "positions")


def find_model(name: str | None) -> Function | None:
    """A user's sampler, or None for one of ours."""
    return find(name, [], [], ["model"]) if name and is_reference(name) else None


def seed_globally(function: Function, key: int) -> None:
    """So that a user's function is reproducible, whichever generators it and its libraries use."""
    if not function.traits:
        random.seed(key)
        np.random.seed(key >> 32)  # noqa: NPY002  (its `seed` has the other bits)
        _seed_numba((key >> 16) % 2**32)


@kernel
def _seed_numba(seed: int) -> None:
    np.random.seed(seed)  # noqa: NPY002


def own_sample(
    function: Function, model: Any, seed: int, checked: Callable[[Sample], Sample]
) -> Sample:
    """Call a sampler, which may ask for the built-in `model`, and hide its order of vertices."""
    seed_globally(function, seed)
    result = function(seed, model=model)
    try:
        parts = result
        if hasattr(result, "labels"):
            parts = [getattr(result, name, None) for name in _PARTS]
        if not isinstance(parts, tuple | list) or len(parts) not in (3, 4):
            raise InputError("a model must return (graph, weights, labels), or a geodetect.Sample")
        network, weights, labels = parts[:3]
        positions: Any = parts[3] if len(parts) > 3 else None
        labels = np.asarray(labels)
        if labels.ndim != 1 or labels.dtype.kind not in "biu":
            raise InputError("labels must hold a boolean or a whole number for each vertex")
        graph = _graph(network, labels.size)
        sample = Sample(graph, checked_weights(graph, weights), labels, positions, seed)
        return shuffled(checked(sample))
    except ValueError as error:
        raise function.wrong_result(result, error) from None


def _graph(network: Any, n: int) -> Graph:
    """Vertices that are whole numbers go by their size, and others by their order."""
    if isinstance(network, list) or (isinstance(network, np.ndarray) and network.shape != (n, n)):
        return Graph.from_edges(network, n)
    if not isinstance(network, Graph):
        # By name, so that the readers and their libraries rerun only the rows that use them.
        read = import_module("geodetect.files.read").read_network(network)
        network, names = read.graph, read.names.tolist()
        if all(isinstance(name, Integral) for name in names):
            network = Graph.from_edges(np.argsort(np.argsort(names))[network.edges()], len(names))
    if network.n != n:
        raise InputError(f"the graph has {network.n:,} vertices, and there are {n:,} labels")
    return network


def shuffled(sample: Sample) -> Sample:
    """The sample with its vertices numbered at random."""
    n = sample.graph.n
    names = permutation(n, derive_key(sample.seed, "shuffle"))
    weights, labels = np.empty_like(sample.weights), np.empty_like(sample.labels)
    weights[names], labels[names] = sample.weights, sample.labels
    graph, positions = Graph.from_edges(names[sample.graph.edges()], n), sample.positions
    if positions is not None:
        placed = names if len(positions) == n else names[sample.community]
        positions = np.asarray(positions)[np.argsort(placed)]
    return replace(sample, graph=graph, weights=weights, labels=labels, positions=positions)
