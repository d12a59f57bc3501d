"""Sums of degrees and of W(a) over the vertices of each type and class of weight."""

import numpy as np

from geodetect.core.triangles import weighted_triangles
from geodetect.studies.measures.planted_graphs import Graphs
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows


def prepare(parameters: Parameters, seed: int) -> Replicate:
    draw, edges = Graphs(parameters, seed), np.array(parameters["class_edges"], float)
    classes = edges.size - 1

    def measure(replicate: int) -> Rows:
        sample = draw(replicate)
        local = weighted_triangles(sample.graph, sample.weights).local
        inside = np.flatnonzero((sample.weights >= edges[0]) & (sample.weights < edges[-1]))
        weights, local = sample.weights[inside], local[inside]
        group = np.digitize(weights, edges[1:]) + classes * sample.community[inside]
        score = local * weights / sample.graph.n
        terms = {
            "vertices": None,
            "sum_weight": weights,
            "sum_degree": sample.graph.degrees()[inside],
            "sum_W_a": local,
            "sum_score": score,
            "sum_squared_score": score * score,
        }
        row = {
            "edges": sample.graph.m,
            "member": np.repeat([0, 1], classes),
            "weight_from": np.tile(edges[:-1], 2),
        }
        sums = {name: np.bincount(group, values, 2 * classes) for name, values in terms.items()}
        return {"replicates": row | sums}

    return measure
