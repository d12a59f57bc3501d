"""One method's test statistic on one graph."""

from typing import Any

from geodetect.core.triangles import weighted_triangles
from geodetect.methods.common.calls import statistics
from geodetect.studies.measures.methods import find_statistic, method_key
from geodetect.studies.measures.planted_graphs import Graphs
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows


def prepare(parameters: Parameters, seed: int) -> Replicate:
    table = parameters.get("table", "replicates")
    graphs = Graphs(parameters, seed, purpose=table)
    function = find_statistic(parameters["method"]).with_values(parameters)
    # Rows that calibrate say so, since their graphs are others than those of the same replicates.
    last = {"p_value": None} if table == "replicates" else {"purpose": table}

    def measure(replicate: int) -> Rows:
        sample, weights = graphs.shown(replicate)
        row: dict[str, Any] = {"edges": sample.graph.m, "triangles": None, "W": None}
        row |= statistics(function, sample.graph, weights, method_key(function, sample))
        if row["W"] is None and function.traits:  # a user's statistic is not made to wait for it
            found = weighted_triangles(sample.graph, weights)
            row |= {"triangles": found.count, "W": found.total}
        return {table: row | last}

    return measure
