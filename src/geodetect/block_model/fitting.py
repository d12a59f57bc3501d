"""Recovery without a known kernel: estimate the labels and the kernel in turn.

Given labels, the kernel of a cell is its share of joined pairs, among those that agree and among
those that differ. Given a kernel, the default estimator gives labels. The pairs are found once,
and each keeps its *outcome*: twice its cell, plus 1 if it is an edge.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geodetect.block_model import space
from geodetect.block_model.evidence import (
    BYTES_PER_PAIR,
    NAT,
    Entries,
    Evidence,
    gather_evidence,
    rows_of,
)
from geodetect.block_model.fitted_kernel import FittedKernel, cells_of, choose_cells
from geodetect.block_model.growth import grow_and_refine
from geodetect.block_model.labels import Labels
from geodetect.block_model.observation import check_weights, ranked_by_slot
from geodetect.block_model.pairs import NearPairs, check_pair_count, near_pairs, pairs_among
from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.checks import check_memory
from geodetect.core.elementary import log
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel

Outcomes = NDArray[np.uint16]
_MOST_ROUNDS = 20  # bounds the time where there is nothing to find; a few are usual
_SMALLER = "check the positions, or give geodetect.recover a smaller radius"


@dataclass(frozen=True, eq=False)
class Recovery:
    """What `recover` found. As an array, it is its labels.

    Attributes
    ----------
    labels : +1 or -1 for each vertex. Which community is +1 cannot be known.
    kernel : the estimated `FittedKernel`.
    support : the gain in log-likelihood over one community, less the cost of stating the labels
        and the second kernel. Below 0, the labels may be fitted to nothing but chance.
    periods : the length after which each axis wraps around, or inf if it does not.
    """

    labels: Labels
    kernel: FittedKernel
    support: float
    periods: tuple[float, ...]

    def __array__(self, dtype: None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.labels, dtype, copy=copy)


class _Round(NamedTuple):
    log_likelihood: float
    labels: Labels
    rates: Floats  # (cells, 2): κ_in and κ_out, as these labels give them


def fit(
    graph: Graph,
    points: Floats,
    weights: ArrayLike | None,
    periods: Floats,
    radius: float | None = None,
) -> Recovery:
    """Labels and kernel, for a (vertices, d) array of finite `points`."""
    count, d = points.shape
    weights = np.ones(count) if weights is None else check_weights(weights, count)
    lengths = space.lengths_of(space.by_rank(graph, points), graph.tails, graph.heads, periods)
    # If no edge has a length, only points that coincide are to be in range.
    radius = radius or space.find_radius(lengths, d) or 1e-9 * (np.abs(points).max(initial=0) or 1)
    lengths = lengths[: np.searchsorted(lengths, radius)]
    distances, classes = choose_cells(lengths, radius, weights)
    shape = distances.size - 1, classes.size + 1, classes.size + 1
    far = np.broadcast_to(distances[:-1, None, None] >= _median(lengths), shape).ravel()
    del lengths

    grid = space.grid_of(points, periods, radius)
    reaches = radius / grid.scale / grid.aspect
    check_pair_count(count, d, reaches.min(), _SMALLER)
    expected = pairs_among(count, d, reaches.min())
    check_memory("recovery", expected * (BYTES_PER_PAIR + 4) + 8 * graph.m, _SMALLER)

    def write_outcomes(pairs: NearPairs, joined: Mask, entries: Entries) -> int:
        outcomes = 2 * cells_of(distances, classes, *pairs[3:]) + joined
        entries[: 2 * joined.size : 2], entries[1 : 2 * joined.size : 2] = pairs.others, outcomes
        return 0

    batches = near_pairs(grid, weights[grid.order] if classes.size else None)
    ranked = ranked_by_slot(graph, grid.order)
    evidence, _ = gather_evidence(batches, ranked, expected, write_outcomes)
    best, support = _alternate(evidence, far, on_circle=d == 1)
    labels = np.empty_like(best.labels)
    labels[grid.order] = best.labels
    inside, outside = (_mirrored(rates.reshape(shape)) for rates in best.rates.T)
    fitted = FittedKernel(distances=distances, weights=classes, inside=inside, outside=outside)
    return Recovery(labels, fitted, support, tuple(periods.tolist()))


def _median(rising: Floats) -> float:
    return rising[rising.size // 2] if rising.size else 0.0


def _mirrored(table: Floats) -> Floats:
    """Pairs are counted with the lighter class first. Fill in the other order."""
    return np.triu(table) + np.triu(table, 1).swapaxes(1, 2)


def _alternate(evidence: Evidence, far: Mask, *, on_circle: bool) -> tuple[_Round, float]:
    """The likeliest round and its support. `evidence` comes in holding outcomes for ratios."""
    count, outcomes = evidence.earlier.size - 1, evidence.entries[:, 1].astype(np.uint16)
    pooled = _tally(evidence, outcomes, np.ones(count, np.int8), far.size)[:, :1]
    # Jeffreys' prior, and below one more pair at this mean, keep every rate off 0 and 1.
    mean = (pooled[..., 1] + 0.5) / (pooled.sum(axis=2) + 1)

    def round_from(rates: Floats) -> _Round:
        _reweigh(evidence.entries, outcomes, rates)
        labels = grow_and_refine(evidence, on_circle=on_circle)
        counts = _tally(evidence, outcomes, labels, far.size)
        rates = (counts[..., 1] + mean) / (counts.sum(axis=2) + 1)
        return _Round(_log_likelihood(counts, rates), labels, rates)

    # The mean of the two kernels needs no labels, but which is the larger does. Try both answers
    # for near and for far pairs, with half of the greatest difference that the mean allows.
    spread = np.minimum(mean, 1 - mean) / 2 * [1, -1]
    signs = (np.where(far[:, None], one, other) for one in (1, -1) for other in (1, -1))
    starts = (round_from(mean + sign * spread) for sign in signs)
    best = max(starts, key=lambda start: start.log_likelihood)
    for _ in range(_MOST_ROUNDS):
        following = round_from(best.rates)
        if following.log_likelihood <= best.log_likelihood:
            break
        best = following
    # A label costs log 2, and a rate half the log of the data behind it, as in Schwarz's criterion.
    cost = count * log(2.0) + math.fsum(log(1.0 + rarer) / 2 for rarer in pooled.min(axis=2).flat)
    best.rates[pooled.sum(axis=(1, 2)) == 0] = 0.0
    return best, best.log_likelihood - _log_likelihood(pooled, mean) - cost


@kernel
def _tally(evidence: Evidence, outcomes: Outcomes, labels: Labels, cells: int) -> Integers:
    """The number of pairs by cell, by whether their labels differ, and by whether joined."""
    counts = np.zeros(4 * cells, np.int64)
    for slot in range(labels.size):
        start, stop = rows_of(evidence, slot)[0]
        for pair in range(start, stop):
            differ = labels[np.uint32(evidence.entries[pair, 0])] != labels[slot]
            counts[np.uint64(2 * outcomes[pair] + differ)] += 1
    return counts.reshape(cells, 2, 2).transpose(0, 2, 1).copy()


@kernel
def _reweigh(entries: Entries, outcomes: Outcomes, rates: Floats) -> None:
    ratios = np.empty(2 * len(rates), np.int32)
    for cell in range(len(rates)):
        inside, outside = rates[cell, 0], rates[cell, 1]
        ratios[2 * cell] = np.rint(log((1 - inside) / (1 - outside)) * NAT)
        ratios[2 * cell + 1] = np.rint(log(inside / outside) * NAT)
    for pair in range(outcomes.size):
        entries[pair, 1] = ratios[outcomes[pair]]


@kernel
def _log_likelihood(counts: Integers, rates: Floats) -> float:
    total = 0.0
    for cell in range(len(rates)):
        for kind in range(rates.shape[1]):
            rate = rates[cell, kind]
            total += counts[cell, kind, 0] * log(1 - rate) + counts[cell, kind, 1] * log(rate)
    return total
