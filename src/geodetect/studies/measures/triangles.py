"""Edges, triangles and W of one graph."""

from geodetect.core.triangles import weighted_triangles
from geodetect.studies.measures.planted_graphs import planted_samples
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows


def prepare(parameters: Parameters, seed: int) -> Replicate:
    table = parameters.get("table", "replicates")
    draw = planted_samples(parameters, seed, purpose=table)

    def measure(replicate: int) -> Rows:
        sample = draw(replicate)
        found = weighted_triangles(sample.graph, sample.weights)
        return {table: {"edges": sample.graph.m, "triangles": found.count, "W": found.total}}

    return measure
