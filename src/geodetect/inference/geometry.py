"""Is a community geometric, or merely dense?

The null model is that the community is one ordinary block or several, with independent edges in
each. A block has the triangles of its own rewirings, and a patch of a space has more.
"""

from dataclasses import dataclass
from itertools import tee
from typing import Any

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import InputError
from geodetect.core.elementary import log, total
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.streams import resolve_seed
from geodetect.core.triangles import checked_weights, weighted_triangles
from geodetect.inference.blocks import find_blocks, renumbered
from geodetect.inference.detection import USUAL_LEVEL, Detection, check_replicates
from geodetect.inference.identification import identify
from geodetect.inference.inputs import graph_and_weights, member_mask
from geodetect.inference.monte_carlo import monte_carlo_test, side_by_side
from geodetect.inference.nulls import rewirings
from geodetect.methods.belief.classes import weight_classes

# What "dense" rules out. The planted model joins two close members with a probability c, which is
# also the share of the members' edges that leave. From γ = 1.2 up and to d = 4, c is at least the
# first figure, and geometry closes at least the second figure times c of the paths of two edges.
_LEAST_CAP = 0.01
_LEAST_CLOSING = 0.04


@dataclass(frozen=True, eq=False, repr=False)
class GeometryTest(Detection):
    """What `detect_geometry` found. It has the attributes of a `Detection` too.

    Attributes
    ----------
    verdict : "geometric", "dense" or "undecided".
    blocks : the number of ordinary blocks into which the community was cut.
    hidden_split : the most by which one more block, too weak to be found, would multiply W.
        `null_statistics` include this factor.
    """

    verdict: str
    blocks: int
    hidden_split: float

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"blocks": self.blocks, "hidden_split": self.hidden_split}


def detect_geometry(
    graph: Any,
    weights: Any = None,
    *,
    members: Any = None,
    replicates: int | None = None,
    seed: int | None = None,
) -> GeometryTest:
    """Test whether a community has more triangles than its degrees and its blocks explain.

    The result's `verdict` is "geometric" if `p_value` is at most 0.05. It is "dense" if even weak
    geometry would have shown, and otherwise "undecided".

    Parameters
    ----------
    graph : a Graph, or anything that `read_network` takes.
    weights : anything that `read_weights` takes. They serve only to find the members.
    members : a boolean for each vertex. By default those of `identify`.
    replicates, seed : as for `detect`.

    Examples
    --------
    >>> sample = gd.PlantedModel(n=5000, k=1000, w0=2).sample(seed=1)
    >>> gd.detect_geometry(sample.graph, members=sample.community, seed=1).verdict
    'geometric'
    """
    stopping, seed = check_replicates(replicates), resolve_seed(seed)
    known, weights = graph_and_weights(graph, weights)
    checked_weights(known, weights)
    mask = identify(known, weights).members if members is None else member_mask(members, graph)
    if mask.dtype != np.bool_ or mask.shape != (known.n,):
        raise InputError(
            f"members must be a boolean mask of the shape ({known.n},), "
            f"not {mask.dtype} of the shape {mask.shape}"
        )
    (community,) = cut_into_blocks(known, mask.astype(np.int64), 1, seed)
    return community.test(**stopping)


def cut_into_blocks(
    graph: Graph, labels: Integers, count: int, seed: int, swaps_per_edge: float | None = None
) -> list["InBlocks"]:
    """Each of the communities with the labels 1 to `count`, made ready for its test."""
    edges = graph.edges()
    ones, others = labels[edges].T
    among = edges[(ones == others) & (ones > 0)]
    staying = 2 * np.bincount(labels[among[:, 0]], minlength=count + 1)
    leaving = 1 - staying / np.maximum(np.bincount(labels, graph.degrees(), count + 1), 1)
    inner, blocks = find_blocks(among)
    owners = labels[inner[:, 0]]
    rows = np.split(np.argsort(owners, kind="stable"), np.bincount(owners, None, count).cumsum())
    return [
        InBlocks(inner[rows[i]], blocks[rows[i]], leaving[i], seed + i - 1, swaps_per_edge)
        for i in range(1, count + 1)
    ]


class InBlocks:
    """A community, cut into its blocks. It keeps its null statistics for a test at another level.

    `blocks` has an entry for each edge. `leaving` is the share of the members' edges that do.
    """

    def __init__(
        self, edges: Integers, blocks: Integers, leaving: float, seed: int, swaps: float | None
    ) -> None:
        self.edges, n = renumbered(edges)
        graph, self.seed = Graph.from_edges(self.edges, n), seed
        self.degrees = graph.degrees().astype(np.float64)
        self.statistic = weighted_triangles(graph).total
        self.least_closed = _LEAST_CLOSING * max(leaving, _LEAST_CAP)
        # Keeping the edges between classes of degree allows for any way in which hubs level off.
        groups = np.empty(n, np.int64)
        groups[self.edges] = blocks[:, None] << 8
        groups = np.unique(groups + weight_classes(self.degrees), return_inverse=True)[1]
        graphs = rewirings(graph, None, seed, swaps_per_edge=swaps, groups=groups)
        # Each block adds about as much to W. A split with the eigenvalue λ adds λ³ times that.
        self.blocks, unseen = np.unique(blocks).size, _unseen_split(graph.m / max(n, 1))
        self.factor = factor = 1 + unseen * unseen * unseen / max(self.blocks, 1)
        self._draws = side_by_side(lambda i: factor * weighted_triangles(graphs(i)).total, graph.m)

    def test(self, most: int, level: float | None = None) -> GeometryTest:
        """The options are those of `monte_carlo_test`."""
        self._draws, draws = tee(self._draws)
        test, verdict = monte_carlo_test(self.statistic, draws, most=most, level=level), "undecided"
        if test.p_value <= round(level or USUAL_LEVEL, 12):  # as the p-value is rounded
            verdict = "geometric"
        elif self.blocks and self._most_closed(test.summary()) < self.least_closed:
            verdict = "dense"
        return GeometryTest(
            **vars(test),
            method="geometry",
            null_model="rewiring",
            seed=self.seed,
            verdict=verdict,
            blocks=self.blocks,
            hidden_split=self.factor,
        )

    def _most_closed(self, effect: dict[str, Any]) -> float:
        """A bound on the share of the paths of two edges that more than chance has closed."""
        mean, sd = effect["null_mean"] / self.factor, effect["null_sd"] / self.factor
        excess = max(self.statistic - mean, 0) + 2 * sd  # a shortfall is luck, and proves no more
        unseen = 3 * 3  # paths: where three triangles are expected, one graph in twenty has none
        paths = float(total(self.degrees * (self.degrees - 1) / 2))
        return excess / _paths(self.edges, self.degrees) + unseen / paths


@kernel
def _unseen_split(edges_per_vertex: float) -> float:
    """The λ from which `find_blocks` sees two halves that keep (1 + λ) / 2 of the edges inside."""
    for step in range(1, 1000):
        inside, across = (1000 + step) / 2000, (1000 - step) / 2000
        gain = inside * log(2 * inside) + across * log(2 * across)
        if edges_per_vertex * gain >= log(2.0):  # the cost of naming a vertex's half
            return step / 1000
    return 1.0


def _paths(edges: Integers, degrees: Floats) -> float:
    """What W would be if every path of two edges were closed."""
    shares = 1 / degrees[edges[:, ::-1].ravel()]
    sums, squares = (np.bincount(edges.ravel(), x, degrees.size) for x in (shares, shares * shares))
    return float(total((sums * sums - squares) / degrees)) / 6
