"""Modularity clusters. Those with twice their share of W are taken as the community."""

import math
import random

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.graph import Graph
from geodetect.core.triangles import checked_weights, weighted_triangles

LABEL, COST = "Leiden", 200


def find_clusters(graph: Graph, seed: int, resolution: float = 1) -> Integers:
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    try:
        found = graph.to_igraph().community_leiden("modularity", resolution=resolution)
    finally:
        igraph.set_random_number_generator(random)
    return np.array(found.membership)


def estimate(graph: Graph, weights: Floats | None, seed: int) -> Mask:
    clusters = find_clusters(graph, seed)
    shares = weighted_triangles(graph, weights).local * checked_weights(graph, weights)
    sums = np.bincount(clusters, shares)
    return (sums * graph.n > 2 * math.fsum(sums) * np.bincount(clusters))[clusters]
