"""One graph's weights, heaviest first, and the choice of the communities among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geodetect.core.arguments import check_numbers
from geodetect.core.arrays import Floats, Indices
from geodetect.core.checks import InputError, set_fields
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key, fill_exponential, uniform
from geodetect.core.threads import Span, over_spans, pipeline, spans, threads_for
from geodetect.models.weight_laws import ContinuousWeights, Weights

_PART = 1 << 18  # spacings that are drawn, and then added up while they are in the cache
_ATOMS = 400


@dataclass(frozen=True, eq=False)
class FixedWeights:
    """Weights that stay with their vertices from graph to graph."""

    values: Floats

    def __post_init__(self) -> None:
        values = check_numbers("weights", self.values).copy()
        if values.ndim != 1 or not values.any():
            raise InputError("weights must hold one number for each vertex, and not all 0")
        wrong = np.flatnonzero((values != 0) & ~((values >= 1e-30) & (values <= 1e30)))
        if wrong.size:
            raise InputError(
                f"weights must be 0, or from 1e-30 to 1e30, but vertex {wrong[0]} has "
                f"{values[wrong[0]]}"
            )
        set_fields(self, values=values)

    @cached_property
    def order(self) -> Indices:
        """The vertices from the heaviest to the lightest."""
        return np.argsort(-self.values, kind="stable").astype(np.uint32)

    @cached_property
    def falling(self) -> Floats:
        return self.values[self.order]

    def mean(self) -> float:
        return float(_accumulate(self.values.copy(), 0.0)) / self.values.size

    def atoms(self) -> tuple[Floats, Floats]:
        """The mean weight and the share of runs of ranks, which are shortest among the hubs."""
        ends = np.unique(np.geomspace(1, self.values.size + 1, _ATOMS).round().astype(int)) - 1
        counts = np.diff(ends)
        return np.add.reduceat(self.falling, ends[:-1]) / counts, counts / self.values.size


def iid_weights(n: int, law: Weights, unit: float, seed: int) -> Floats:
    """The order statistics of n independent weights, times `unit`."""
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
    if isinstance(law, ContinuousWeights):  # it may not be monotone, or safe in threads
        law.fill(weights, now, unit)
        return np.sort(weights)[::-1].copy()
    over_spans(lambda start, stop: law.fill(weights[start:stop], now, unit), n)
    return weights


def quantile_weights(
    n: int, k: int, communities: int, law: Weights, unit: float
) -> tuple[Floats, np.ndarray]:
    """The law's quantiles, for each community and for the rest, merged. Also gives the labels."""
    inside, outside = np.arange(1.0, k + 1), np.arange(1.0, n - k * communities + 1)
    for ranks in (inside, outside):
        law.fill(ranks, float(ranks.size), unit)
    inside, labels = inside.repeat(communities), _no_labels(n, communities)
    places = np.searchsorted(-outside, -inside) + np.arange(inside.size)
    labels[places] = np.tile(np.arange(1, communities + 1), k)
    weights = np.empty(n)
    weights[places], weights[labels == 0] = inside, outside
    return weights, labels


def random_labels(n: int, k: int, communities: int, seed: int) -> np.ndarray:
    """Uniformly chosen disjoint sets of k vertices, labelled from 1 up."""
    labels, members = _no_labels(n, communities), k * communities
    if members > 0:
        _mark_subset(labels, min(members, n - members), derive_key(seed, "community"))
    if members > n - members:
        labels ^= 1
    if members > k:
        order = permutation(members, derive_key(seed, "labels"))
        labels[labels != 0] = 1 + order // k
    return labels


def _no_labels(n: int, communities: int) -> np.ndarray:
    return np.zeros(n, np.int8 if communities < 128 else np.int32)


@kernel
def permutation(n: int, key: int) -> np.ndarray:
    """The numbers 0 to n - 1 in a uniformly random order."""
    order = np.zeros(n, np.int64)
    for i in range(n):
        j = min(int(uniform(key, i) * (i + 1)), i)
        order[i] = order[j]
        order[j] = i
    return order


@kernel
def _accumulate(times: Floats, now: float) -> float:
    for i in range(times.size):
        now += times[i]
        times[i] = now
    return now


@kernel
def _mark_subset(marks: np.ndarray, size: int, key: int) -> None:
    """Mark `size` uniformly chosen entries. With at most half marked, few draws are wasted."""
    marked, draws = 0, 0
    while marked < size:
        chosen = min(int(uniform(key, draws) * marks.size), marks.size - 1)
        marked += marks[chosen] == 0
        marks[chosen] = 1
        draws += 1
