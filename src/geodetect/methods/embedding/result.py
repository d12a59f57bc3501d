"""What `embed` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from geodetect.core.checks import InputError, check_integer
from geodetect.core.elementary import exp
from geodetect.core.jit import kernel
from geodetect.methods.embedding.levels import HALF_TURN, STEP, WHOLE_TORUS, Points, offset
from geodetect.methods.embedding.missing import likeliest_missing

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from geodetect.core.arrays import Floats, Integers
    from geodetect.core.graph import Graph
    from geodetect.methods.embedding.posterior import Posterior

MAX_MISSING = 10**7


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Embedding:
    """A place on the unit torus and a weight for each vertex. Row i is the vertex `names[i]`.

    A pair is joined with a probability of about
    density * min(1, w w' / (n distance^d))^gamma, in the sup norm.

    Attributes
    ----------
    positions : an (n, d) array; NaN for an isolated vertex.
    weights : each vertex's w.
    uncertainty : the root mean square distance of a vertex's draws from its position.
    components : 0 for the largest component, and so on; -1 for an isolated vertex.
    d : the dimension.
    gamma : how fast the probability falls with distance.
    density : the probability of a close pair, at most 0.95.
    names : the vertices' names, or their numbers.
    graph : the graph that was embedded.
    seed : the seed that gave it.
    dimension_scores : if d was chosen, each one tried, with its held-out score less d's.
    """

    positions: Floats
    weights: Floats
    uncertainty: Floats
    components: Integers
    d: int
    gamma: float
    density: float
    names: np.ndarray
    graph: Graph
    seed: int
    dimension_scores: dict[int, float] = field(default_factory=dict)
    _posterior: Posterior

    @classmethod
    def from_posterior(cls, posterior: Posterior, **fields: Any) -> Embedding:
        draws, link = posterior.draws, posterior.link
        n, d = draws.shape[0], draws.shape[2] - 1
        # Split the knee evenly between the two weights of a pair.
        shift = (link.knee - WHOLE_TORUS) / 2
        positions, weights, uncertainty = _summarise(draws, shift)
        isolated = posterior.components < 0
        positions[isolated], uncertainty[isolated] = np.nan, np.nan
        return cls(
            positions=positions,
            weights=weights * np.sqrt(n / 2**d),
            uncertainty=uncertainty,
            components=posterior.components,
            d=d,
            gamma=posterior.gamma,
            density=link.density,
            _posterior=posterior,
            **fields,
        )

    def probability(self, u: ArrayLike, v: ArrayLike) -> Floats:
        """The probability of an edge between rows u and v, averaged over the draws.

        `u` and `v` are row numbers or arrays of them, which are broadcast together. Rows in
        different components are taken to lie anywhere.
        """
        ends, n = [np.asarray(u), np.asarray(v)], self.graph.n
        for end in ends:
            if end.size and (end.dtype.kind not in "iu" or end.min() < 0 or end.max() >= n):
                raise InputError(
                    f"u and v must be row numbers from 0 to {n - 1}; row i is the vertex names[i]"
                )
        try:
            one, other = np.broadcast_arrays(*ends)
        except ValueError:
            shapes = f"{ends[0].shape} and {ends[1].shape}"
            raise InputError(f"u and v must have matching shapes, not {shapes}") from None
        flat = (end.astype(np.int64).ravel() for end in (one, other))
        return self._posterior.probability(*flat).reshape(one.shape)[()]

    def missing_edges(self, count: int = 100) -> pd.DataFrame:
        """The likeliest pairs that lack an edge and share a component, likeliest first.

        The columns are `source` and `target`, which hold names, and `probability`.
        """
        import pandas as pd

        count = check_integer("count", count, 1, MAX_MISSING)
        pairs, probability = likeliest_missing(self._posterior, self.graph, count)
        source, target = self.names[pairs.T]
        return pd.DataFrame({"source": source, "target": target, "probability": probability})

    def frame(self) -> pd.DataFrame:
        """A row for each vertex: x1 to xd, `weight`, `uncertainty` and `component`."""
        import pandas as pd

        columns = {f"x{axis + 1}": x for axis, x in enumerate(self.positions.T)}
        rest = {"weight": self.weights, "uncertainty": self.uncertainty}
        index = pd.Index(self.names, name="name", tupleize_cols=False)
        return pd.DataFrame({**columns, **rest, "component": self.components}, index=index)

    @property
    def summary(self) -> dict[str, Any]:
        """The main numbers, ready for JSON."""
        return {
            "vertices": self.graph.n,
            "edges": self.graph.m,
            "components": int(self.components.max()) + 1,
            "isolated": int(np.count_nonzero(self.components < 0)),
            "d": self.d,
            "dimension_scores": {str(d): score for d, score in self.dimension_scores.items()},
            "gamma": self.gamma,
            "density": self.density,
            "median_uncertainty": float(np.nanmedian(self.uncertainty)),
            "seed": self.seed,
        }

    def __repr__(self) -> str:
        return f"Embedding(n={self.graph.n}, d={self.d}, gamma={self.gamma:.2f})"


@kernel
def _summarise(draws: Points, shift: float) -> tuple[Floats, Floats, Floats]:
    """Each vertex's mean position, its mean weight, and the spread of its draws."""
    n, count, d = draws.shape[0], draws.shape[1], draws.shape[2] - 1
    positions, weights, uncertainty = np.empty((n, d)), np.empty(n), np.empty(n)
    centre = np.empty(d + 1, np.int64)
    for vertex in range(n):
        own = draws[vertex]
        for axis in range(d + 1):
            centre[axis] = own[0, axis]
            for _ in range(2):  # a mean on a circle depends on where it is taken from
                total = 0
                for draw in range(count):
                    total += offset(own[draw, axis], centre[axis])
                centre[axis] += (total + count // 2) // count
        squares = 0.0
        for draw in range(count):
            distance = 0
            for axis in range(d):
                distance = max(distance, abs(offset(own[draw, axis], centre[axis])))
            squares += float(distance) * distance
        for axis in range(d):
            positions[vertex, axis] = (centre[axis] & 0xFFFFFFFF) / (2 * HALF_TURN)
        weights[vertex] = exp((centre[d] + shift) * STEP)
        uncertainty[vertex] = np.sqrt(squares / count) / (2 * HALF_TURN)
    return positions, weights, uncertainty
