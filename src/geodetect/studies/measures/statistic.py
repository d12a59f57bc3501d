"""One method's test statistic on one graph."""

import math

import numpy as np

from geodetect.core.graph import Graph
from geodetect.core.triangles import weighted_triangles
from geodetect.methods.belief.evidence import evidence
from geodetect.studies.measures.planted_graphs import planted_samples
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows
from geodetect.studies.measures.shuffling import shuffled


def average_clustering(graph: Graph) -> float:
    """The mean local clustering coefficient, which is 0 for a degree below two."""
    local = weighted_triangles(graph, np.ones(graph.n)).local  # n times the triangles at a vertex
    closed = np.flatnonzero(local)
    degrees = graph.degrees()[closed]
    return math.fsum(2 * local[closed] / (degrees * (degrees - 1.0))) / (graph.n * graph.n)


_STATISTICS = {
    "paper": lambda graph, weights: weighted_triangles(graph, weights).total,
    "paper_degrees": lambda graph, _: weighted_triangles(graph).total,
    "propagation": evidence,
    "propagation_degrees": lambda graph, _: evidence(graph),
    "triangles": lambda graph, _: weighted_triangles(graph).count,
    "clustering": lambda graph, _: average_clustering(graph),
}


def prepare(parameters: Parameters, seed: int) -> Replicate:
    table, statistic = parameters.get("table", "replicates"), _STATISTICS[parameters["method"]]
    draw = planted_samples(parameters, seed, purpose=table)

    def measure(replicate: int) -> Rows:
        graph, weights, _ = shuffled(draw(replicate))
        found = weighted_triangles(graph, weights)
        row = {"edges": graph.m, "triangles": found.count, "W": found.total}
        return {table: row | {"statistic": statistic(graph, weights)}}

    return measure
