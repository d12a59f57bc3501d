"""The scale-free graph with a planted geometric community, and its null model."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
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
from geodetect.models.weights import iid_weights, quantile_weights

CORRECTIONS = ("degree_preserving", "as_printed", "none")
SCALINGS = ("dense", "sparse")
WEIGHT_KINDS = ("iid", "quantile")
MAX_DIMENSION = 30


@dataclass(frozen=True, eq=False)
class PlantedSample:
    """A graph with its ground truth. Vertices are numbered from the heaviest to the lightest."""

    graph: Graph
    weights: Floats
    community: Mask
    positions: Floats  # (k, d), in the order of the members' vertex numbers
    seed: int


@dataclass(frozen=True, kw_only=True)
class PlantedModel:
    """n vertices with Pareto weights, k of which lie on a torus. k = 0 is the null model.

    docs/methods.md gives the edge probabilities under each `correction` and `scaling`.
    """

    n: int
    k: int = 0
    tau: float = 2.5
    d: int = 2
    gamma: float = 5.0
    w0: float = 1.0
    weights: str = "iid"
    correction: str = "degree_preserving"
    scaling: str = "dense"

    def __post_init__(self) -> None:
        n = check_integer("n", self.n, 1, MAX_VERTICES)
        checked = {
            "n": n,
            "k": check_integer("k", self.k, 0, n),
            "tau": check_real("tau", self.tau, 2),
            "d": check_integer("d", self.d, 1, MAX_DIMENSION),
            "gamma": check_real("gamma", self.gamma, 1, closed="high"),
            "w0": check_real("w0", self.w0, 1e-30, 1e30, closed="both"),
            "weights": check_choice("weights", self.weights, WEIGHT_KINDS),
            "correction": check_choice("correction", self.correction, CORRECTIONS),
            "scaling": check_choice("scaling", self.scaling, SCALINGS),
        }
        set_fields(self, **checked)
        if self._edges > MAX_EDGES / 2:
            raise InputError(
                f"these parameters give about {self._edges:.1e} edges, and the limit "
                f"is {MAX_EDGES / 2:.0e}: lower n, w0 or d"
            )

    @property
    def mu(self) -> float:
        """The mean of the weight distribution, which is not that of one sample's weights."""
        return self.w0 * (self.tau - 1) / (self.tau - 2)

    @property
    def community_volume(self) -> float:
        """What the product of two members' weights is divided by: μk, or μn if sparse."""
        return self.mu * (self.n if self.scaling == "sparse" else self.k)

    @cached_property
    def thinning(self) -> tuple[float, float, float]:
        """The factors on the probability of a pair with no, one and two members."""
        if self.k == 0 or self.scaling == "sparse" or self.correction == "none":
            return 1.0, 1.0, 1.0
        c = 1 / (1 + mean_ball_factor(self.d, self.gamma))
        return (c if self.correction == "as_printed" else 1.0), c, c

    def rough_edge_count(self) -> float:
        """A slight overestimate of the mean number of edges, for limits and resource requests."""
        return self._edges

    @cached_property
    def _edges(self) -> float:
        outside, between, inside = self.thinning
        rest = self.n - self.k
        edges = (outside * rest * rest / 2 + between * rest * self.k) * self._mean_capped_product(
            self.mu * self.n
        )
        if self.k > 0:
            volume = self.community_volume / mean_ball_factor(self.d, self.gamma)
            edges += inside * self.k * self.k / 2 * self._mean_capped_product(volume)
        return edges

    def _mean_capped_product(self, volume: float) -> float:
        """E min(w w' / volume, 1), from the gamma distribution of log(w w' / w0²)."""
        from_cap = math.log(volume / self.w0**2)
        if from_cap <= 0:
            return 1.0
        rate, excess = self.tau - 1, (self.tau - 2) * from_cap
        # The mean of t e^(-excess t) over 0 < t < 1, which cancels badly when excess is tiny.
        mean = 0.5 if excess < 1e-4 else (1 - (1 + excess) * math.exp(-excess)) / excess / excess
        uncapped = rate * from_cap * mean * rate * from_cap * math.exp(-from_cap)
        return uncapped + (1 + rate * from_cap) * math.exp(-rate * from_cap)

    def sample(self, seed: int | None = None) -> PlantedSample:
        """Draw weights, community, positions and edges. A seed fixes all of them."""
        seed = resolve_seed(seed)
        check_memory("sampling", 13 * self.n + 16 * self._edges, "lower n or w0")
        if self.weights == "iid":
            weights, community = iid_weights(self.n, self.k, self.tau, self.w0, seed)
        else:
            weights, community = quantile_weights(self.n, self.k, self.tau, self.w0)
        bands: list[Band] = []
        loose, positions = [], np.empty((0, self.d))
        if self.k < self.n:
            factors = (*self.thinning[:2], 0.0)
            scale, key = 1 / (self.mu * self.n), derive_key(seed, "edges")
            bands = sample_chung_lu(weights, scale, community, factors, key)
        if self.k > 0:
            members = community.nonzero()[0]
            positions = uniform_positions(self.k, self.d, derive_key(seed, "positions"))
            key = derive_key(seed, "community edges")
            inside = self._community_arcs(weights[members], positions, members, key)
            if bands:
                loose = [arcs for band in inside for arcs in band.pieces]
            else:
                bands = inside
            del inside  # so that building the graph can free the loose arcs
        return PlantedSample(
            Graph.from_arcs(loose, self.n, bands), weights, community, positions, seed
        )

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
        )
