"""W, with the degrees in place of the weights."""

from geodetect.core.graph import Graph
from geodetect.core.triangles import weighted_triangles

LABEL, COST, FROM_DEGREES = "weighted triangles, from degrees", 2, True


def statistic(graph: Graph) -> float:
    return weighted_triangles(graph).total
