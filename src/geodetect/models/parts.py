"""From what a user gives as `weights` and `host` to the parts of a planted model."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from geodetect.core.checks import check_choice
from geodetect.core.graph import Graph
from geodetect.models.weight_laws import LAWS, Weights
from geodetect.models.weights import FixedWeights

PARETO_KINDS = ("iid", "quantile")
WEIGHT_KINDS = (*PARETO_KINDS, "lognormal", "constant")


def as_graph(network: Any) -> Graph:
    """The graph of anything that `read_network` takes."""
    if isinstance(network, Graph):
        return network
    return _reader("read").read_network(network).graph


def as_law(weights: Any) -> Weights | FixedWeights:
    """The law of any `weights` but the two Pareto kinds. A network stands for its degrees."""
    if isinstance(weights, Weights | FixedWeights):
        return weights
    if isinstance(weights, PathLike) or (isinstance(weights, str) and Path(weights).suffix):
        return FixedWeights(_reader("weights").read_weight_list(weights))
    if isinstance(weights, str):
        return LAWS[check_choice("weights", weights, WEIGHT_KINDS)]()
    if any(hasattr(weights, name) for name in ("degrees", "degree", "graph", "nnz")):
        return FixedWeights(as_graph(weights).degrees().astype(float))
    return FixedWeights(weights)


def _reader(name: str) -> Any:
    """Imported by name, so that the readers and their libraries rerun only what reads a file."""
    return import_module(f"geodetect.files.{name}")
