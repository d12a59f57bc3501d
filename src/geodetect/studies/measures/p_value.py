"""The p-value of a whole test on one graph, just as a user would get it."""

import warnings

from geodetect.core.triangles import weighted_triangles
from geodetect.inference.detection import Detection, detect
from geodetect.inference.geometry import detect_geometry
from geodetect.inference.identification import ConvergenceWarning, identify
from geodetect.methods.common.function import Function
from geodetect.studies.measures.methods import find_statistic, method_key
from geodetect.studies.measures.planted_graphs import Graphs
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

_RESCALING = 37.0


def find_test(name: str) -> Function:
    """The test of geometry brings its own null graphs. All others are `detect` with a statistic."""
    if name == "geometry":
        return Function(name, lambda: None, traits={"LABEL": name, "COST": 2})
    return find_statistic(name)


def prepare(parameters: Parameters, seed: int) -> Replicate:
    graphs, given = Graphs(parameters, seed), parameters.get("given", "weights")
    function = find_test(parameters["method"]).with_values(parameters)
    if parameters["host"]:
        given = "degrees"
    mu = graphs.model.mu if given == "weights" and graphs.model else None

    def measure(replicate: int) -> Rows:
        sample, shown = graphs.shown(replicate, shuffle=given == "degrees")
        graph, weights = sample.graph, {"weights": shown, "rescaled": _RESCALING * shown}.get(given)
        nulls = {"replicates": parameters["null_graphs"], "seed": method_key(function, sample)}
        row, searched = dict[str, float](edges=graph.m), {}
        if parameters.get("search"):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                found = identify(graph, weights)
            searched = {"found": int(found.found)}
        else:
            triangles = weighted_triangles(graph, shown)
            row |= {"triangles": triangles.count, "W": triangles.total}
        result: Detection
        if function.name == "geometry":
            result = detect_geometry(graph, members=found.members, **nulls)
        else:
            result = detect(graph, weights, method=function, mu=mu, **nulls)
        tested = {"statistic": result.statistic, "p_value": result.p_value}
        return {"replicates": row | tested | searched}

    return measure
