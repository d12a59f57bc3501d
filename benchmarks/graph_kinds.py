"""Graphs of several kinds, with parameters drawn at random. Only `planted` has any geometry."""

import math
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from numpy.random import Generator

from geodetect.core.graph import Graph
from geodetect.models.control import ControlModel
from geodetect.models.planted import CORRECTIONS, PlantedModel

Drawn = tuple[Graph, np.ndarray | None, dict[str, Any]]  # the graph, its weights, its parameters
MOST_EDGES = 4e5  # so that a few hundred graphs take minutes


def _log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def _seed(random: Generator) -> int:
    return int(random.integers(2**31))


def _weight_law(random: Generator) -> dict[str, Any]:
    tau = random.uniform(2.1, 3.5)
    return {"tau": tau, "w0": _log_uniform(random, 1.5, 30) * (tau - 2) / (tau - 1)}


def _community(random: Generator, kind: type[PlantedModel], least_k: int) -> Drawn:
    while True:
        n = round(_log_uniform(random, 4 * least_k, 1e5))
        parameters = _weight_law(random) | {
            "n": n,
            "k": round(_log_uniform(random, least_k, n / 4)),
            "d": int(random.integers(1, 5)),
            "gamma": 1.5 / (1 - random.random()),
            "correction": str(random.choice(CORRECTIONS)),
            "scaling": "sparse" if random.random() < 0.25 else "dense",
        }
        if (model := kind(**parameters)).rough_edge_count() < MOST_EDGES:
            sample, given = model.sample(_seed(random)), random.random() < 0.5
            return sample.graph, sample.weights if given else None, parameters | {"given": given}


def null(random: Generator) -> Drawn:
    parameters = _weight_law(random) | {"n": round(_log_uniform(random, 500, 2e4))}
    return PlantedModel(**parameters).sample(_seed(random)).graph, None, parameters


def blocks(random: Generator) -> Drawn:
    """Two ordinary blocks, or in a third of the graphs up to ten, laid over a null graph."""
    count = int(random.integers(3, 11)) if random.random() < 1 / 3 else 2
    size, degree = round(_log_uniform(random, 30, 400)), _log_uniform(random, 3, 20)
    host = PlantedModel(n=10**4, w0=_log_uniform(random, 0.7, 3)).sample(_seed(random)).graph
    edges = [host.edges()]
    for block in random.choice(host.n, (count, size), replace=False):
        edges.append(block[np.argwhere(np.triu(random.random((size, size)) < degree / size, 1))])
    parameters = {"count": count, "size": size, "degree": degree}
    return Graph.from_edges(np.concatenate(edges), host.n), None, parameters


def lfr(random: Generator) -> Drawn:
    while True:
        parameters = {
            "n": round(_log_uniform(random, 1000, 5000)),
            "tau1": random.uniform(2.1, 3),
            "mu": random.uniform(0.05, 0.5),
            "min_degree": round(_log_uniform(random, 3, 12)),
            "min_community": round(_log_uniform(random, 20, 100)),
        }
        fixed = {"tau2": 1.5, "max_degree": 60, "max_community": 300, "max_iters": 200}
        try:
            graph = nx.LFR_benchmark_graph(**parameters, **fixed, seed=_seed(random))
        except nx.ExceededMaxIterations:
            continue
        return Graph.from_edges(list(graph.edges)), None, parameters


def preferential_attachment(random: Generator) -> Drawn:
    parameters = {"n": round(_log_uniform(random, 500, 1e4)), "m": int(random.integers(2, 11))}
    graph = nx.barabasi_albert_graph(**parameters, seed=_seed(random))
    return Graph.from_edges(list(graph.edges)), None, parameters


KINDS: dict[str, Callable[[Generator], Drawn]] = {
    "null": null,
    "control": lambda random: _community(random, ControlModel, 100),
    "blocks": blocks,
    "LFR": lfr,
    "preferential attachment": preferential_attachment,
    "planted": lambda random: _community(random, PlantedModel, 1000),
}
