"""The control model: the planted community's density without its geometry."""

from dataclasses import dataclass

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import log, power
from geodetect.core.jit import kernel, subroutine
from geodetect.core.normal import normal_quantile
from geodetect.core.rows import Band
from geodetect.core.streams import substream, uniform
from geodetect.core.torus import ball_volume
from geodetect.models.chung_lu import sample_chung_lu
from geodetect.models.girg import averaged_probability, mean_ball_factor
from geodetect.models.planted import PlantedModel


@dataclass(frozen=True, kw_only=True)
class ControlModel(PlantedModel):
    """A community as dense as that of `PlantedModel`, without geometry. It has the same parameters.

    Each pair of members has its probability averaged over positions, so edges are independent given
    the weights and the community. A seed gives the same weights, community and outside edges as in
    `PlantedModel`; its positions play no part.

    Examples
    --------
    >>> control, planted = (m(n=2000, k=200).sample(1) for m in (gd.ControlModel, gd.PlantedModel))
    >>> gd.weighted_triangles(control.graph).count < gd.weighted_triangles(planted.graph).count
    True
    """

    def _community_arcs(
        self, weights: Floats, positions: Floats, members: Integers, key: int
    ) -> list[Band]:
        # The average lies below min(C1 w w' / volume, 1), so thinning that graph is exact.
        scale = mean_ball_factor(self.d, self.gamma, self.norm) / self.community_volume
        factors, nobody = (self.thinning[2],) * 3, np.zeros(weights.size, np.int8)
        names, thinning = members.astype(np.uint32), _child(key, 1)
        ball = ball_volume(self.d) if self.norm == "euclidean" else 0.0
        law = (scale, self.gamma, self.d, ball)
        return [
            Band(members[top], [names[arcs[: _thin(arcs, weights, law, thinning)]]])
            for top, (arcs,) in sample_chung_lu(weights, scale, nobody, factors, _child(key, 0))
        ]


@kernel
def _child(key: int, index: int) -> int:
    return int(substream(key, index))


@kernel
def _thin(arcs: Indices, weights: Floats, law: tuple[float, float, int, float], key: int) -> int:
    """`law` is the scale, γ, d, and the unit ball's volume if it is Euclidean, or else 0."""
    (scale, gamma, d, ball), kept = law, 0
    for arc in range(len(arcs)):
        tail, head = arcs[arc, 0], arcs[arc, 1]
        linear, pair = scale * weights[tail] * weights[head], np.int64(tail) * weights.size + head
        arcs[kept, 0], arcs[kept, 1] = tail, head
        if ball:
            kept += _joins_somewhere(linear, gamma, d, ball, substream(key, pair))
        else:
            kept += uniform(key, pair) * min(linear, 1.0) < averaged_probability(linear, gamma)
    return kept


@subroutine
def _joins_somewhere(linear: float, gamma: float, d: int, ball: float, key: int) -> bool:
    """True with the average probability over min(linear, 1), by giving the pair its own offset.

    The average has no closed form, since the torus cuts a Euclidean ball off.
    """
    sure = linear * (1 - 1 / gamma)  # the volume of the ball within which g is 1
    squares, longest, share = 0.0, 0.0, uniform(key, d)
    if linear >= 1:  # a uniform offset, and the edge's probability there
        for axis in range(d):
            squares += (uniform(key, axis) - 0.5) * (uniform(key, axis) - 0.5)
        volume = ball * power(squares, d / 2)
        return volume <= sure or log(share) < gamma * log(sure / volume)
    # An offset in all of space, in proportion to the probability. It must lie within the torus.
    if share <= 1 - 1 / gamma:
        volume = linear * share
    else:
        volume = sure * power(gamma * (1 - share), -1 / (gamma - 1))
    radius = power(volume / ball, 1 / d)
    for axis in range(d * (radius > 0.5)):
        step = normal_quantile(uniform(key, axis))
        squares, longest = squares + step * step, max(longest, abs(step))
    return radius * longest <= 0.5 * np.sqrt(squares)
