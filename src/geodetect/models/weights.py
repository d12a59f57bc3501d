"""Pareto weights, heaviest first, and the choice of the community among them."""

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.core.elementary import power
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key, fill_exponential, uniform
from geodetect.core.threads import Span, over_spans, pipeline, spans, threads_for

_PART = 1 << 18  # spacings that are drawn, and then added up while they are in the cache


def iid_weights(n: int, k: int, tau: float, w0: float, seed: int) -> tuple[Floats, Mask]:
    """The order statistics of n independent weights, and a uniformly chosen k of them."""
    # Arrivals of a Poisson process, divided by the next arrival, are sorted uniforms.
    arrivals, key, now = np.empty(n + 1), derive_key(seed, "weights"), 0.0

    def draw_spacings(span: Span) -> Floats:
        fill_exponential(part := arrivals[span[0] : span[1]], key, span[0])
        return part

    def add_up(part: Floats) -> None:
        nonlocal now
        now = _accumulate(part, now)

    pipeline(draw_spacings, add_up, spans(n + 1, 1 + n // _PART), threads_for(n))
    weights = arrivals[:n]
    over_spans(lambda start, stop: _to_pareto(weights[start:stop], now, tau, w0), n)
    community = np.zeros(n, np.bool_)
    if k > 0:
        _mark_subset(community, min(k, n - k), derive_key(seed, "community"))
    return weights, (~community if k > n - k else community)


def quantile_weights(n: int, k: int, tau: float, w0: float) -> tuple[Floats, Mask]:
    """The weights w0 (size / i)^(1 / (τ - 1)), for the community and for the rest, merged."""
    inside, outside = np.arange(1.0, k + 1), np.arange(1.0, n - k + 1)
    _to_pareto(inside, float(k), tau, w0)
    _to_pareto(outside, float(n - k), tau, w0)
    weights, community = np.empty(n), np.zeros(n, np.bool_)
    community[np.searchsorted(-outside, -inside) + np.arange(k)] = True
    weights[community], weights[~community] = inside, outside
    return weights, community


@kernel
def _accumulate(times: Floats, now: float) -> float:
    for i in range(times.size):
        now += times[i]
        times[i] = now
    return now


@kernel
def _to_pareto(values: Floats, scale: float, tau: float, w0: float) -> None:
    """Replace each value by the weight that a share value / scale of all weights exceeds."""
    exponent, shrink = -1.0 / (tau - 1.0), 1.0 / scale
    for i in range(values.size):
        values[i] = w0 * max(power(values[i] * shrink, exponent), 1.0)


@kernel
def _mark_subset(mask: Mask, size: int, key: int) -> None:
    """Mark `size` uniformly chosen entries. With at most half marked, few draws are wasted."""
    marked, draws = 0, 0
    while marked < size:
        chosen = min(int(uniform(key, draws) * mask.size), mask.size - 1)
        marked += not mask[chosen]
        mask[chosen] = True
        draws += 1
