"""Is there a community? Monte Carlo tests against the null model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import check_choice, check_integer
from geodetect.core.graph import Graph
from geodetect.core.rewiring import rewirings
from geodetect.core.streams import derive_key, resolve_seed
from geodetect.core.triangles import weighted_triangles
from geodetect.methods.belief.classes import weight_classes
from geodetect.methods.belief.evidence import evidence_given, known_weights
from geodetect.methods.common.weight_law import check_law, null_mu
from geodetect.models.chung_lu import sample_chung_lu

MAX_REPLICATES = 10**7
TIE = 1e-9  # sums of the same terms in another order must count as equal
_LIKELY = 0.1
Statistic = Callable[[Graph, Floats | None], float]
STATISTICS: dict[str, Statistic] = {
    "propagation": evidence_given,
    "paper": lambda graph, weights: weighted_triangles(graph, weights).total,
}


@dataclass(frozen=True, eq=False)
class Detection:
    """The outcome of a Monte Carlo test. A large statistic is evidence against the null."""

    statistic: float
    null_statistics: Floats
    method: str
    null_model: str  # "chung_lu" or "rewiring"
    seed: int

    @property
    def p_value(self) -> float:
        """The share of all graphs, this one included, whose statistic is at least as large."""
        reached = np.count_nonzero(self.null_statistics >= tie_bar(self.statistic))
        return (1 + int(reached)) / (1 + self.null_statistics.size)

    def __repr__(self) -> str:
        return (
            f"Detection(statistic={self.statistic:.6g}, p_value={self.p_value:.4g}, "
            f"method={self.method!r}, replicates={self.null_statistics.size})"
        )


def tie_bar(statistic: float) -> float:
    """The least value that counts as reaching a statistic."""
    return statistic - TIE * abs(statistic)


def detect(
    graph: Graph,
    weights: ArrayLike | None = None,
    *,
    method: str = "propagation",
    replicates: int = 999,
    seed: int | None = None,
    mu: float | None = None,
    tau: float | None = None,
    w0: float | None = None,
) -> Detection:
    """Test whether the graph holds a community that its weights, or degrees, do not explain.

    `method` is "propagation", which finds dense communities with or without geometry, or "paper",
    which is W. With weights, the null graphs are Chung–Lu graphs on the same weights, and μ is
    fitted to the edge count unless `mu`, or `tau` and `w0`, give it. Without, they are rewirings.
    """
    statistic = STATISTICS[check_choice("method", method, STATISTICS)]
    replicates = check_integer("replicates", replicates, 1, MAX_REPLICATES)
    mu = check_law(mu, tau, w0)[0]
    seed, known = resolve_seed(seed), known_weights(graph, weights)
    if known is None:
        null_model, nulls = "rewiring", null_rewirings(graph, seed=seed)
        falling = None
    else:
        falling = np.sort(known)[::-1].copy()
        null_model, nulls = "chung_lu", _chung_lu_graphs(falling, null_mu(graph, known, mu), seed)
    null_statistics = np.array([statistic(null, falling) for null in islice(nulls, replicates)])
    return Detection(statistic(graph, known), null_statistics, method, null_model, seed)


def null_rewirings(graph: Graph, *, seed: int | None = None) -> Iterator[Graph]:
    """Rewirings that also keep the number of edges between classes of degree."""
    return rewirings(graph, seed=seed, groups=degree_groups(graph))


def degree_groups(graph: Graph) -> Integers:
    """The class of degree of each vertex.

    Hubs meet more often in a Chung–Lu graph than in a uniform graph with its degrees. That would
    count as evidence against plain rewirings, but not against those that keep these classes.
    """
    degrees = graph.degrees().astype(np.float64)
    # The two agree on the vertices that have no likely partner, so those make a single group.
    likely = degrees * degrees.max(initial=0) > _LIKELY * 2 * graph.m
    return weight_classes(degrees) * likely


def _chung_lu_graphs(falling: Floats, mu: float, seed: int) -> Iterator[Graph]:
    positive = falling[falling > 0]
    n, nobody = falling.size, np.zeros(positive.size, np.bool_)
    for replicate in count():
        key = derive_key(seed, f"null {replicate}")
        bands = sample_chung_lu(positive, 1 / (mu * n), nobody, (1.0, 1.0, 1.0), key)
        yield Graph.from_arcs([], n, bands)
