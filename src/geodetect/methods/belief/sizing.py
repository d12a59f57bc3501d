"""The size of the community, and its 95% interval, from a converged fit.

Propagation takes edges to be independent. With geometry they are not: a stretch of the torus
without a heavy member stays dark, so the sum of the probabilities is too low and varies more than
the posterior says. Both effects grow with the community's own clustering, which is measured here.
"""

import math
from typing import NamedTuple

from geodetect.core.elementary import exp, total
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph, closing_share, over_triples
from geodetect.methods.belief.evidence import Search
from geodetect.methods.belief.fitting import Fit
from geodetect.methods.belief.parameters import PRIOR_MEMBERS

_Z = 1.959964
_TILTED_SWEEPS = 5
# Set on simulated graphs that no reported result uses; docs/beyond.md has the formulas.
_BIAS = 1.3
_EXTRA_SPREAD = 48.0
_SPREAD_FROM_DEGREES = 1.6
_MOST_CLOSURE = 0.05  # beyond it, members have so many edges that none stays dark
_DOUBT = 0.2  # the relative error of the correction for bias
_CLOSURE_FROM_DEGREES = 3.0  # a vertex in a triangle has a higher degree than its weight
_BEYOND_CHANCE = 10.0
_FEWEST_CORNERS = 24  # an excess that rests on fewer vertices than this is a few stray triangles
_NEARLY_ALL = 0.9
PARTIAL = 0.3  # with this share of the excess of W outside it, a fit is only a part


class Size(NamedTuple):
    value: float
    low: float
    high: float
    missed: float  # the share of the excess of W that lies outside the fit

    @property
    def partial(self) -> bool:
        """Whether the fit holds just one stretch of a community that goes on beyond it."""
        return self.missed > PARTIAL


def estimate_size(search: Search, fit: Fit) -> Size:
    """Correct the fit's size for geometry. This moves the fit a little."""
    n, size = fit.graph.weights.size, fit.size
    missed = missed_share(search, fit)
    if missed > PARTIAL:
        # Triangles sample the community, so it is as much larger as the fit has missed of them.
        value = size / (1 - min(missed, _NEARLY_ALL))
        high = value * (1 + 2 * missed) if missed < _NEARLY_ALL else n
        return Size(min(value, n), size, min(high, n), missed)
    closure, response = min(_closure(search, fit), _MOST_CLOSURE), _response(fit)
    bias = 0.0 if fit.learns_skew else _BIAS * closure * response  # high degrees give members away
    variance = response / size * (1 + _EXTRA_SPREAD * closure * _EXTRA_SPREAD * closure)
    spread = math.sqrt(variance + _DOUBT * bias * _DOUBT * bias)
    share, sure = size / n, _sure_share(fit.graph)
    spread += sure * sure  # classes are too coarse for a hub that reaches most vertices
    if fit.graph.from_degrees:
        spread = _SPREAD_FROM_DEGREES * spread + 0.005 + 0.1 * share
    spread += 0.6 * share * share * share  # with few outsiders, the fit starts to split the torus
    shift = min(bias, 0.5) - min(PRIOR_MEMBERS * response / size, 0.5)
    value, low, high = (min(size * _exp(shift + z * spread), n) for z in (0, -_Z, _Z))
    return Size(value, low, high, missed)


def _sure_share(graph: ClassedGraph) -> float:
    """The share of the edges that the null model finds likelier than not."""
    sure = graph.null_rates * graph.typical * graph.typical[:, None] > 0.5
    return int(graph.between[sure].sum()) / graph.tails.size


def missed_share(search: Search, fit: Fit) -> float:
    """The share of the excess of W that lies outside the fit, or 0 if that could be chance."""
    shares = search.shares() * (1 - fit.probabilities(search.corners)) / 3
    outside = total(shares)
    few = outside * outside <= _FEWEST_CORNERS * total(shares * shares)
    if few or search.triangle_evidence(outside) < _BEYOND_CHANCE:
        return 0.0
    return (outside - search.null_mean) / search.excess


def _closure(search: Search, fit: Fit) -> float:
    """The members' mean sum of 1 / (w_b w_c) over their triangles, beyond what density explains.

    Here a member's weight is its expected degree.
    """
    graph = search.graph
    sums = search.shares() * graph.weights[search.corners]
    closing = fit.tallies.mass[1] * fit.boosts[1] * fit.boosts[1] * closing_share(graph)
    expected = over_triples(fit.rates[2], closing * graph.typical, closing) / 2
    closure = max(total(sums * fit.probabilities(search.corners)) - expected, 0.0) / fit.size
    if graph.from_degrees:
        return closure * _CLOSURE_FROM_DEGREES
    edges = fit.tallies.edges
    degrees = math.fsum((edges[1] + 2 * edges[2]).ravel())
    per_degree = math.fsum(fit.tallies.mass[1]) / degrees
    return closure * per_degree * per_degree


def _response(fit: Fit) -> float:
    """The posterior variance of the size over its mean, with all parameters left free.

    That is how log size answers to a tilt of the prior log odds. The last steps of the answer
    fall geometrically, so they are summed and not waited for.
    """
    sizes, tilt = [fit.size], min(2 / math.sqrt(fit.size), 0.03)
    for _ in range(_TILTED_SWEEPS):
        fit.sweep(0.1, learning=True, tilt=tilt)
        sizes.append(fit.size)
    before, last = sizes[-2] - sizes[-3], sizes[-1] - sizes[-2]
    ratio = min(max(last / before, 0.0), 0.9) if before else 0.0
    moved = sizes[-1] - sizes[0] + last * ratio / (1 - ratio)
    # With a share of members for each class, the answer is too slow to be read off so soon.
    return max(moved / (tilt * sizes[0]), float(fit.learns_skew))


@kernel
def _exp(x: float) -> float:
    return exp(x)
