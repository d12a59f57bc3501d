"""The probability of an edge as a function of its pair's level, and its fit."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import exp, log, log1p
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.methods.embedding.levels import PAIR_LEVELS, PER_DOUBLING, STEP

NAT = 1 << 24  # log-likelihoods are integers, in this unit
_MAX_SPARSITY = 30
# Bounds on the logarithms of a link's fields. The density stays below 1, so that a close pair may
# lack its edge and vertices can pass each other.
_LOWEST = (0.0, -1.0, -12.0, -3.0)
_HIGHEST = (PAIR_LEVELS * STEP, 3.0, -0.05, 0.0)
# Along each field, and along the ridges on which the number of edges stays about the same.
_DIRECTIONS = (
    (1.0, 0.0, 0.0, 0.0),
    (0.0, 1.0, 0.0, 0.0),
    (0.0, 0.0, 1.0, 0.0),
    (0.0, 0.0, 0.0, 4.0),
    (1.0, 0.0, -1.0, 0.0),
    (0.5, 1.0, 0.0, 0.0),
    (0.5, 0.5, 0.0, 2.0),
)
_SEARCHES = 9
_WHOLE_RANGES = 3.0  # all pairs are visited up to about this multiple of the volume of their range


class Link(NamedTuple):
    """A pair has the probability density * (1 + x^(γ/softness))^-softness.

    x is 1 at the level `knee`. As the softness falls to 0 this becomes density * min(1, x^-γ), the
    planted model's rule; at 1 it is the logistic rule of hyperbolic graphs.
    """

    knee: float
    gamma: float
    density: float
    softness: float


class Tables(NamedTuple):
    """What a sweep looks up, by a pair's level."""

    present: Integers  # log p
    absent: Integers  # log (1 - p)
    odds: Integers  # their difference
    sparsity: Integers  # one pair in 2^sparsity is visited, and stands for the others
    limit: Integers  # by sparsity, the last level that has no more than it
    landing: Floats  # the density of a jump to this level from a neighbour
    knee: float


@inline
def _log_probability(level: int, link: Link) -> float:
    fall = link.gamma * STEP * (level - link.knee)
    rounding = link.softness * log(1.0 + exp(-abs(fall) / link.softness))
    return log(link.density) - max(fall, 0.0) - rounding


@kernel
def probabilities(link: Link) -> Floats:
    """The probability at each level."""
    out = np.empty(PAIR_LEVELS)
    for level in range(PAIR_LEVELS):
        out[level] = exp(_log_probability(level, link))
    return out


def tabulate(link: Link, coldness: float = 1.0) -> Tables:
    """The tables of the likelihood raised to the power `coldness`."""
    present, absent, sparsity, landing = _tabulate(link, NAT * coldness)
    limit = np.searchsorted(sparsity, np.arange(2 * _MAX_SPARSITY + 1), side="right") - 1
    return Tables(present, absent, present - absent, sparsity, limit, landing, link.knee)


@kernel
def _tabulate(link: Link, unit: float) -> tuple[Integers, Integers, Integers, Floats]:
    present, absent = np.empty(PAIR_LEVELS, np.int64), np.empty(PAIR_LEVELS, np.int64)
    sparsity, landing = np.empty(PAIR_LEVELS, np.int64), np.empty(PAIR_LEVELS)
    log_density = log(link.density)
    for level in range(PAIR_LEVELS):
        log_p = _log_probability(level, link)
        present[level], absent[level] = int(unit * log_p), int(unit * log1p(-exp(log_p)))
        # Pairs are visited in proportion to their probability, so their number follows the
        # edges'. A steeper fall than x^-2 would leave out pairs that a small move brings close.
        log_x = (level - link.knee) * STEP
        log_share = log_density - min(link.gamma, 2.0) * (log_x - log(_WHOLE_RANGES))
        sparsity[level] = min(max(int(0.5 - log_share / (STEP * PER_DOUBLING)), 0), _MAX_SPARSITY)
        landing[level] = 1.0 / ((1.0 + exp(log_x)) * (1.0 + exp(log_x)))
    return present, absent, sparsity, landing


@inline
def _link(logs: Floats) -> Link:
    return Link(logs[0] / STEP, exp(logs[1]), exp(logs[2]), exp(logs[3]))


@subroutine
def _log_likelihood(counts: Integers, link: Link, first: int, terms: Floats) -> float:
    for i in range(terms.size):
        log_p = _log_probability(first + i, link)
        edges, pairs = counts[0, np.uint64(first + i)], counts[1, np.uint64(first + i)]
        terms[i] = edges * log_p + (pairs - edges) * log1p(-exp(log_p))
    value = 0.0
    for term in terms:
        value += term
    return value / 2  # each pair was counted from both ends


@kernel
def fit_link(counts: Integers, start: Link) -> tuple[Link, float]:
    """A likelier link near `start`, and its log-likelihood, by a pattern search.

    `counts` has the edges, and then all pairs, by level.
    """
    first, stop = PAIR_LEVELS, 0
    for level in range(PAIR_LEVELS):
        if counts[0, level] + counts[1, level] > 0:
            first, stop = min(first, level), level + 1
    terms, guess, trial = np.empty(stop - first), np.empty(4), np.empty(4)
    guess[0], guess[1] = start.knee * STEP, log(start.gamma)
    guess[2], guess[3] = log(start.density), log(start.softness)
    best, stride = _log_likelihood(counts, start, first, terms), 0.128
    for _ in range(_SEARCHES):
        before = best
        for move in range(2 * len(_DIRECTIONS)):
            for i in range(4):
                step = _DIRECTIONS[move >> 1][i] * (stride if move & 1 else -stride)
                trial[i] = min(max(guess[i] + step, _LOWEST[i]), _HIGHEST[i])
            value = _log_likelihood(counts, _link(trial), first, terms)
            if value > best:
                guess, trial, best = trial, guess, value
        if best == before:
            stride /= 2
    return _link(guess), best
