"""The planted model: a law of weights, a host, and geometric communities in it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.checks import (
    InputError,
    check_choice,
    check_integer,
    check_memory,
    check_real,
    set_fields,
)
from geodetect.core.graph import MAX_VERTICES, Graph
from geodetect.core.rows import MAX_EDGES, Band
from geodetect.core.streams import derive_key, resolve_seed
from geodetect.core.torus import uniform_positions
from geodetect.models.chung_lu import sample_chung_lu
from geodetect.models.girg import mean_ball_factor, sample_girg
from geodetect.models.host import plant_in_host
from geodetect.models.mean_probability import mean_probability
from geodetect.models.parts import PARETO_KINDS, as_graph, as_law
from geodetect.models.sample import Sample
from geodetect.models.weight_laws import ParetoWeights, Weights
from geodetect.models.weights import (
    FixedWeights,
    iid_weights,
    permutation,
    quantile_weights,
    random_labels,
)

CORRECTIONS = ("degree_preserving", "as_printed", "none")
SCALINGS = ("dense", "sparse")
NORMS = ("sup", "euclidean")
MAX_DIMENSION = 30
_UNSET: Any = None  # the default follows from the other arguments


@dataclass(frozen=True, kw_only=True)
class PlantedModel:
    """A graph in which the members of each community lie on a torus. k = 0 is the null model.

    docs/methods.md gives the edge probabilities.

    Parameters
    ----------
    n : the number of vertices. Fixed weights and a host bring their own.
    k, communities : the size of each community, and their number.
    d, gamma, norm : the dimension, the decay with distance, and "sup" or "euclidean".
    weights : "iid" or "quantile" for Pareto weights; a law such as `LogNormalWeights()`; an array;
        a file; or a network, for its degrees.
    tau : the exponent of Pareto weights (2.5).
    w0 : the factor on all weights (1), which is the least of Pareto weights.
    mean_degree : in place of `w0`, the expected mean degree of the whole graph.
    correction, scaling : "degree_preserving", "as_printed" or "none"; "dense" or "sparse".
    host : a network that takes the place of the Chung–Lu edges. The weights default to its degrees.

    Examples
    --------
    >>> sample = gd.PlantedModel(n=1000, k=50, communities=2, mean_degree=10).sample(seed=1)
    >>> np.bincount(sample.labels).tolist()
    [900, 50, 50]
    """

    n: int = _UNSET
    k: int = 0
    tau: float = _UNSET  # stays None unless the weights are "iid" or "quantile"
    d: int = 2
    gamma: float = 5.0
    w0: float = _UNSET
    weights: Any = _UNSET
    correction: str = "degree_preserving"
    scaling: str = "dense"
    communities: int = 1
    norm: str = "sup"
    mean_degree: float | None = None
    host: Any = None

    def __post_init__(self) -> None:
        self._set_parts()
        k = check_integer("k", self.k, 0, self.n)
        set_fields(
            self,
            k=k,
            communities=check_integer("communities", self.communities, 1),
            d=check_integer("d", self.d, 1, MAX_DIMENSION),
            gamma=check_real("gamma", self.gamma, 1, closed="high"),
            correction=check_choice("correction", self.correction, CORRECTIONS),
            scaling=check_choice("scaling", self.scaling, SCALINGS),
            norm=check_choice("norm", self.norm, NORMS),
        )
        if self.members > self.n:
            raise InputError(
                f"{self.communities:,} communities of k = {k:,} do not fit in {self.n:,} vertices"
            )
        self._set_unit()
        if self._edges > MAX_EDGES / 2:
            raise InputError(
                f"these parameters give about {self._edges:.1e} edges, and the limit "
                f"is {MAX_EDGES / 2:.0e}: lower n, w0 or d"
            )

    def _set_parts(self) -> None:
        """Settle the host, the weights and with them n."""
        host, weights = None if self.host is None else as_graph(self.host), self.weights
        if weights is None:
            weights = host if host and self.tau is None else "iid"
        if isinstance(weights, str) and weights in PARETO_KINDS:
            set_fields(self, tau=check_real("tau", 2.5 if self.tau is None else self.tau, 2))
        elif self.tau is None:
            weights = as_law(weights)
        else:
            raise InputError("tau is the exponent of iid or quantile weights, and of no others")
        sizes: dict[str, Any] = {"n": self.n, "the host": host and host.n}
        if isinstance(weights, FixedWeights):
            sizes["the weights"] = weights.values.size
        known = {name: size for name, size in sizes.items() if size is not None}
        if not known:
            raise InputError("n is missing: give it, or a host, or a weight for each vertex")
        if len({check_integer("n", size, 1, MAX_VERTICES) for size in known.values()}) > 1:
            counts = " and ".join(f"{size:,.0f} by {name}" for name, size in known.items())
            raise InputError(f"the number of vertices is {counts}")
        if host and weights == "quantile":
            raise InputError("quantile weights fix who is a member, so they take no host")
        set_fields(self, n=int(max(known.values())), weights=weights, host=host)

    def _set_unit(self) -> None:
        w0 = self.w0
        if self.mean_degree is not None:
            if self.host:
                raise InputError("a host has its own mean degree: leave mean_degree out")
            w0 = self._unit_for(check_real("mean_degree", self.mean_degree, 0))
            if self.w0 not in (None, w0):
                raise InputError("mean_degree sets w0, so give only one of the two")
        set_fields(self, w0=check_real("w0", 1 if w0 is None else w0, 1e-30, 1e30, closed="both"))

    def _unit_for(self, mean_degree: float) -> float:
        """The w0 that gives this mean degree, to six digits, so that all machines agree."""
        wanted = mean_degree * self.n / 2
        if wanted >= (most := self._expected_edges(1e30, self.gamma)) * (1 - 1e-6):
            raise InputError(f"mean_degree must be below {2 * most / self.n:.4g} in this model")
        from scipy.optimize import brentq

        def excess(log_unit: float) -> float:
            return math.log(self._expected_edges(math.exp(log_unit), self.gamma) / wanted)

        return float(f"{math.exp(brentq(excess, -150, math.log(1e30), xtol=1e-10)):.6g}")

    @cached_property
    def law(self) -> Weights | FixedWeights:
        """The weights, before they are multiplied by w0."""
        return self.weights if self.tau is None else ParetoWeights(tau=self.tau)

    @property
    def members(self) -> int:
        """The number of vertices in all communities."""
        return self.k * self.communities

    @cached_property
    def mu(self) -> float:
        """The mean of the law of the weights, which is not that of one sample's weights."""
        if self.tau is None:
            return self.w0 * self.law.mean()
        return self.w0 * (self.tau - 1) / (self.tau - 2)

    @property
    def community_volume(self) -> float:
        """What the product of two members' weights is divided by: μk, or μn if sparse."""
        return self.mu * (self.n if self.scaling == "sparse" else self.k)

    @cached_property
    def thinning(self) -> tuple[float, float, float]:
        """The factors on a pair with no member, across a community's border, and inside one."""
        if self.k == 0 or self.scaling == "sparse" or self.correction == "none":
            return 1.0, 1.0, 1.0
        c = 1 / (1 + mean_ball_factor(self.d, self.gamma, self.norm))
        return (c if self.correction == "as_printed" else 1.0), c, c

    def null(self) -> "PlantedModel":
        """The model with the same weights and host, and no community."""
        return replace(self, k=0, mean_degree=None)

    def rough_edge_count(self) -> float:
        """A slight overestimate of the mean number of edges, for limits and resource requests."""
        return self._edges

    @cached_property
    def _edges(self) -> float:
        return self._expected_edges(self.w0, math.inf)

    def _expected_edges(self, w0: float, gamma: float) -> float:
        outside, across, inside = self.thinning
        scale, rest = w0 / self.law.mean(), self.n - self.members
        apart, together = math.comb(rest, 2), self.communities * math.comb(self.k, 2)
        divided = math.comb(self.n, 2) - apart - together
        if self.host:
            edges = self.host.m
        else:
            edges = (outside * apart + across * divided) * mean_probability(
                self.law, scale / self.n
            )
        if together:
            scale *= mean_ball_factor(self.d, self.gamma, self.norm)
            scale /= self.n if self.scaling == "sparse" else self.k
            edges += inside * together * mean_probability(self.law, scale, gamma)
        return edges

    def sample(self, seed: int | None = None) -> Sample:
        """Draw weights, communities, positions and edges.

        Vertices are numbered from the heaviest down, unless fixed weights or a host number them.

        Parameters
        ----------
        seed : fixes all of them. By default a fresh one, which the sample records.

        Examples
        --------
        >>> gd.PlantedModel(n=2000, k=100).sample(seed=1).graph
        Graph(n=2000, m=2815)
        """
        seed = resolve_seed(seed)
        check_memory("sampling", 13 * self.n + 16 * self._edges, "lower n or w0")
        weights, labels = self._draw_vertices(seed)
        positions = np.empty((0, self.d))
        if self.k:
            positions = uniform_positions(self.members, self.d, derive_key(seed, "positions"))
        if self.host:
            return self._in_host(weights, labels, positions, seed)
        # A vertex of weight 0 has no edge, and the samplers divide by weights.
        linked, bands = self.n if weights[-1] else np.count_nonzero(weights), []
        if self.k < self.n and linked:
            factors = (*self.thinning[:2], 0.0)
            scale, key = 1 / (self.mu * self.n), derive_key(seed, "edges")
            bands = sample_chung_lu(weights[:linked], scale, labels[:linked], factors, key)
        members = (labels != 0).nonzero()[0] if self.k else np.empty(0, np.int64)
        inside = self._inside(weights[members], labels[members], positions, members, seed)
        loose = [] if self.k == self.n else _pieces(inside)
        bands = inside if self.k == self.n else bands
        del inside  # so that building the graph can free the loose arcs
        graph = Graph.from_arcs(loose, self.n, bands)
        if isinstance(self.law, FixedWeights):
            graph = replace(graph, vertices=self.law.order)
            weights, labels = self.w0 * self.law.values, graph.by_vertex(labels)
            positions = positions[np.argsort(self.law.order[members])]
        return Sample(graph, weights, labels, positions, seed)

    def _draw_vertices(self, seed: int) -> tuple[Floats, np.ndarray]:
        """Falling weights, and their labels."""
        if isinstance(self.law, FixedWeights):
            weights = self.w0 * self.law.falling
        elif self.weights == "quantile":
            return quantile_weights(self.n, self.k, self.communities, self.law, self.w0)
        else:
            weights = iid_weights(self.members if self.host else self.n, self.law, self.w0, seed)
        return weights, random_labels(self.n, self.k, self.communities, seed)

    def _in_host(self, falling: Floats, labels: np.ndarray, positions: Floats, seed: int) -> Sample:
        """Here `labels` go by the host's ranks."""
        host, members = self.host, (labels != 0).nonzero()[0]
        names = members if host.vertices is None else host.vertices[members]
        if isinstance(self.law, FixedWeights):
            weights = self.w0 * self.law.values
        else:
            weights = self._host_degrees.copy()
            weights[names] = falling[permutation(names.size, derive_key(seed, "member weights"))]
        order = np.argsort(-weights[names], kind="stable")
        members, names, numbers = members[order], names[order], np.arange(members.size)
        inside = _pieces(self._inside(weights[names], labels[members], positions, numbers, seed))
        arcs = [np.sort(members.astype(np.uint32)[each])[:, ::-1].copy() for each in inside]
        graph = plant_in_host(host, labels, self.thinning[:2], arcs, derive_key(seed, "edges"))
        return Sample(graph, weights, host.by_vertex(labels), positions[np.argsort(names)], seed)

    @cached_property
    def _host_degrees(self) -> Floats:
        return self.host.degrees().astype(np.float64)

    def _inside(
        self, weights: Floats, labels: np.ndarray, positions: Floats, names: Integers, seed: int
    ) -> list[Band]:
        """The edges inside the communities. The arguments have a row for each member."""
        parts: Any = [slice(None)] if self.k else []
        if self.members > self.k:
            parts = np.argsort(labels, kind="stable").reshape(-1, self.k)
        bands = []
        for index, part in enumerate(parts):
            own, key = weights[part], derive_key(seed, f"community edges {index or ''}".strip())
            if linked := own.size if own[-1] else np.count_nonzero(own):
                rows = own[:linked], positions[part][:linked], names[part][:linked]
                bands += self._community_arcs(*rows, key)
        return bands

    def _community_arcs(
        self, weights: Floats, positions: Floats, members: Integers, key: int
    ) -> list[Band]:
        return sample_girg(
            weights,
            positions,
            members,
            volume=self.community_volume,
            gamma=self.gamma,
            density=self.thinning[2],
            key=key,
            norm=self.norm,
        )


def _pieces(bands: list[Band]) -> list[Indices]:
    return [arcs for band in bands for arcs in band.pieces]
