"""The number of triangles."""

from geodetect.core.graph import Graph
from geodetect.core.triangles import weighted_triangles

LABEL, COST, FROM_DEGREES = "triangle count", 2, True


def statistic(graph: Graph) -> float:
    return weighted_triangles(graph).count
