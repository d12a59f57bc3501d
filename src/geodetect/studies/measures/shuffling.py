"""Samplers number vertices by weight. An estimator must not gain from that."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.core.graph import Graph
from geodetect.core.streams import derive_key
from geodetect.models.sample import PlantedSample
from geodetect.models.weights import permutation


class Shuffled(NamedTuple):
    graph: Graph
    weights: Floats
    community: Mask


def shuffled(sample: PlantedSample) -> Shuffled:
    """The sample with its vertices numbered at random."""
    n = sample.graph.n
    names = permutation(n, derive_key(sample.seed, "shuffle"))
    weights, community = np.empty(n), np.empty(n, np.bool_)
    weights[names], community[names] = sample.weights, sample.community
    return Shuffled(Graph.from_edges(names[sample.graph.edges()], n), weights, community)
