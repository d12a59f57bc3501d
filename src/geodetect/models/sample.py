"""What a model gives for a seed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.core.graph import Graph


@dataclass(frozen=True, eq=False)
class Sample:
    """A graph with its ground truth.

    Parameters
    ----------
    graph : the graph.
    weights : one for each vertex.
    labels : 0 for a vertex outside, and from 1 up for the members of each community.
    positions : a row for each member, in the order of their numbers, on its community's torus.
    seed : the seed that gave it.
    """

    graph: Graph
    weights: Floats
    labels: np.ndarray
    positions: Floats = None  # type: ignore[assignment]  # a model without geometry has none
    seed: int = 0

    @cached_property
    def community(self) -> Mask:
        """The mask of the members of all communities."""
        return self.labels != 0


PlantedSample = Sample
