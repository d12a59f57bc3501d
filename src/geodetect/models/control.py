"""The control model: the planted community's density without its geometry."""

import math
from dataclasses import dataclass

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import power
from geodetect.core.jit import inline, kernel
from geodetect.core.rows import Band
from geodetect.core.streams import substream, uniform
from geodetect.models.chung_lu import sample_chung_lu
from geodetect.models.girg import mean_ball_factor
from geodetect.models.planted import PlantedModel


@dataclass(frozen=True, kw_only=True)
class ControlModel(PlantedModel):
    """The planted model with each pair of members at its probability averaged over positions.

    Edges are then independent given the weights and the community. A seed gives the same
    weights, community and outside edges as in `PlantedModel`; its positions play no part.
    """

    def _community_arcs(
        self, weights: Floats, positions: Floats, members: Integers, key: int
    ) -> list[Band]:
        # The average lies below min(C1 w w' / volume, 1), so thinning that graph is exact.
        scale = mean_ball_factor(self.d, self.gamma) / self.community_volume
        factors, nobody = (self.thinning[2],) * 3, np.zeros(self.k, np.bool_)
        names, thinning = members.astype(np.uint32), _child(key, 1)
        return [
            Band(members[top], [names[arcs[: _thin(arcs, weights, scale, self.gamma, thinning)]]])
            for top, (arcs,) in sample_chung_lu(weights, scale, nobody, factors, _child(key, 0))
        ]


@kernel
def _child(key: int, index: int) -> int:
    return int(substream(key, index))


@inline
def averaged_probability(linear: float, gamma: float) -> float:
    """The mean of min(w w' / (volume distance^d), 1)^γ, given `linear` = C1 w w' / volume."""
    if gamma == math.inf:
        return min(linear, 1.0)
    ball = linear * (1 - 1 / gamma)  # the share of the torus in which the pair is sure
    return 1.0 if ball >= 1 else linear - power(ball, gamma) / (gamma - 1)


@kernel
def _thin(arcs: Indices, weights: Floats, scale: float, gamma: float, key: int) -> int:
    kept = 0
    for arc in range(len(arcs)):
        tail, head = arcs[arc, 0], arcs[arc, 1]
        linear = scale * weights[tail] * weights[head]
        arcs[kept, 0], arcs[kept, 1] = tail, head
        coin = uniform(key, np.int64(tail) * weights.size + head)
        kept += coin * min(linear, 1.0) < averaged_probability(linear, gamma)
    return kept
