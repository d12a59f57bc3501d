"""Is a community geometric, or merely dense?

The null model is that the community is one ordinary block or several, with independent edges in
each. A block has the triangles of its own rewirings, and a patch of a space has more.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.checks import InputError
from geodetect.core.elementary import log, total
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.streams import resolve_seed
from geodetect.core.triangles import checked_weights, weighted_triangles
from geodetect.inference.blocks import find_blocks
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
    """What `detect_geometry` found. `null_statistics` include the factor `hidden_split`."""

    verdict: str  # "geometric", "dense" or "undecided"
    blocks: int
    hidden_split: float  # the most that W would grow by one more block, too weak to be found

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
    >>> from geodetect.models.planted import PlantedModel
    >>> sample = PlantedModel(n=5000, k=1000, w0=2).sample(seed=1)
    >>> detect_geometry(sample.graph, members=sample.community, seed=1).verdict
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
    return geometry_test(known.edges(), mask, seed, **stopping)


def geometry_test(
    edges: Integers,
    members: Mask,
    seed: int,
    *,
    most: int,
    level: float | None = None,
    swaps_per_edge: float | None = None,
) -> GeometryTest:
    """`detect_geometry`, on a graph's edges. `most` and `level` go to `monte_carlo_test`."""
    ends_inside = members[edges]
    among = edges[ends_inside[:, 0] & ends_inside[:, 1]]
    leaving = 1 - 2 * len(among) / max(int(ends_inside.sum()), 1)
    blocks, inner = find_blocks(among)
    inside = Graph.from_edges(inner, blocks.size)
    degrees = inside.degrees().astype(np.float64)
    # Keeping the edges between classes of degree allows for any way in which hubs level off.
    classes = weight_classes(degrees).astype(np.int64)
    groups = blocks * (classes.max(initial=0) + 1) + classes
    graphs = rewirings(inside, None, seed, swaps_per_edge=swaps_per_edge, groups=groups)
    # Each block adds about as much to W. A split with the eigenvalue λ adds λ³ times that.
    count, unseen = int(blocks.max(initial=-1)) + 1, _unseen_split(inside.m / max(inside.n, 1))
    factor = 1 + unseen * unseen * unseen / max(count, 1)
    draws = side_by_side(lambda i: factor * weighted_triangles(graphs(i)).total, inside.m)
    test = monte_carlo_test(weighted_triangles(inside).total, draws, most=most, level=level)
    effect = test.summary()
    most_excess = test.statistic - (effect["null_mean"] - 2 * effect["null_sd"]) / factor
    least_geometric = _LEAST_CLOSING * max(leaving, _LEAST_CAP) * _paths(inner, degrees)
    verdict = "undecided"
    if test.p_value <= (level or USUAL_LEVEL):
        verdict = "geometric"
    elif inside.m and most_excess < least_geometric:
        verdict = "dense"
    return GeometryTest(
        **vars(test),
        method="geometry",
        null_model="rewiring",
        seed=seed,
        verdict=verdict,
        blocks=count,
        hidden_split=factor,
    )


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
