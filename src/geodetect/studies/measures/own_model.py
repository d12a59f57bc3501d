"""A user's own sampler, and the check of what it returns."""

import random
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.core.triangles import checked_weights
from geodetect.methods.common.function import RANDOMNESS, Function
from geodetect.methods.common.lookup import find, is_reference
from geodetect.models.sample import Sample

_PARTS = ("graph", "weights", "labels", "positions")


def find_model(name: str | None) -> Function | None:
    """A user's sampler, or None for one of ours."""
    return find(name, [], [], ["model"]) if name and is_reference(name) else None


def seed_globally(function: Function, key: int) -> None:
    """So that a user's function that asks for no seed is reproducible all the same."""
    if not function.traits and not function.takes(*RANDOMNESS):
        random.seed(key)
        np.random.seed(key % 2**32)  # noqa: NPY002


def own_sample(
    function: Function, model: Any, seed: int, checked: Callable[[Sample], Sample]
) -> Sample:
    """Call a sampler. `model` is the built-in one that it may ask for."""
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
        return checked(Sample(graph, checked_weights(graph, weights), labels, positions, seed))
    except ValueError as error:
        raise function.wrong_result(result, error) from None


def _graph(network: Any, n: int) -> Graph:
    """Vertices that are called 0 to n - 1 keep those numbers. Others go by their order."""
    if isinstance(network, list) or (isinstance(network, np.ndarray) and network.shape != (n, n)):
        return Graph.from_edges(network, n)
    if not isinstance(network, Graph):
        # By name, so that the readers and their libraries rerun only the rows that use them.
        read = import_module("geodetect.files.read").read_network(network)
        network, names = read.graph, read.names.tolist()
        if names != list(range(n)) and set(names) == set(range(n)):
            network = Graph.from_edges(np.array(names, np.int64)[network.edges()], n)
    if network.n != n:
        raise InputError(f"the graph has {network.n:,} vertices, and there are {n:,} labels")
    return network
