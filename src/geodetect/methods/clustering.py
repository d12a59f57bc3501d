"""The mean local clustering coefficient, which is 0 for a degree below two."""

import math

import numpy as np

from geodetect.core.graph import Graph
from geodetect.core.triangles import weighted_triangles

LABEL, COST, FROM_DEGREES = "average clustering", 2, True


def statistic(graph: Graph) -> float:
    local = weighted_triangles(graph, np.ones(graph.n)).local  # n times the triangles at a vertex
    closed = np.flatnonzero(local)
    degrees = graph.degrees()[closed]
    return math.fsum(2 * local[closed] / (degrees * (degrees - 1.0))) / (graph.n * graph.n)
