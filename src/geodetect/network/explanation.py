"""Which model explains a network best, and where the geometric one puts its vertices."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.graph import Graph
from geodetect.inference.comparison import ModelComparison, compare_models
from geodetect.methods.embedding.embed import embed
from geodetect.methods.embedding.result import Embedding

_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Explanation:
    """The embedding covers what the comparison does: all of the network, or its heavy core."""

    comparison: ModelComparison
    embedding: Embedding
    embedded: Integers  # the network's vertex in each of the embedding's rows

    def positions(self, n: int) -> Floats:
        """A row for each of the network's vertices, which is NaN if it has no position."""
        positions = np.full((n, self.embedding.d), np.nan)
        positions[self.embedded] = self.embedding.positions.round(_DECIMALS) % 1
        return positions


def explain(
    graph: Graph, order: Integers, names: np.ndarray, seed: int, progress: Callable[[str], None]
) -> Explanation:
    """Vertex i of `graph` is the network's vertex `order[i]`."""
    comparison = compare_models(graph, seed, progress=progress)
    rows = np.sort(np.argsort(-graph.degrees(), kind="stable")[: comparison.vertices])
    # A map shows one chain's positions, so more chains would add nothing to it.
    embedding = embed(graph, comparison.d or 1, seed, members=rows, chains=1, progress=progress)
    return Explanation(comparison, replace(embedding, names=names[order[rows]]), order[rows])
