"""The size (3.11) of a community, from the weights of the heaviest vertices that a rule flags."""

import math
from functools import cache

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import power
from geodetect.core.jit import kernel
from geodetect.methods.common.weight_law import fit_tau


def falling(weights: Floats) -> Floats:
    return np.sort(weights)[::-1].copy()


def pareto_law(weights: Floats, tau: float | None, w0: float | None) -> tuple[float, float]:
    """τ and w0, each fitted to the weights unless it is given."""
    w0 = w0 or float(weights[weights > 0].min(initial=math.inf))
    return tau or fit_tau(weights, w0), w0


def size_by_rank(
    flagged_weights: Floats, m: int, law: tuple[float, float], n: int
) -> tuple[float, float, float]:
    """The unbiased k̂ at the m-th flagged vertex or else the last, and its 95% interval, up to n."""
    if (m := min(m, flagged_weights.size)) == 0:
        return 0.0, 0.0, float(n)
    # Equal weights have no tail to go by, and then the flagged vertices are all that is known.
    printed = size_estimates(flagged_weights, *law, m)[0][-1] if law[0] < math.inf else None
    one_in = (printed or flagged_weights.size) / m
    size, low, high = (float(min(factor * one_in, n)) for factor in _gamma_factors(m))
    return size, low, high


@cache
def _gamma_factors(m: int) -> tuple[float, ...]:
    """With perfect flags, k is k̂_m / m times a Gamma(m) variable."""
    from scipy.special import gammaincinv

    return (max(m - 1, 1), *np.round(gammaincinv(m, [0.025, 0.975]), 6))


@kernel
def size_estimates(
    flagged_weights: Floats, tau: float, w0: float, largest_m: int
) -> tuple[Floats, Floats]:
    """k̂_m of (3.11), and its unbiased form, for m = 1 to `largest_m`. Weights must fall.

    Both are NaN when fewer than m vertices are flagged, and the unbiased form is at m = 1.
    """
    printed, unbiased = np.full(largest_m, np.nan), np.full(largest_m, np.nan)
    for m in range(1, min(largest_m, flagged_weights.size) + 1):
        one_in = power(flagged_weights[m - 1] / w0, tau - 1)
        printed[m - 1] = m * one_in
        if m > 1:
            unbiased[m - 1] = (m - 1) * one_in
    return printed, unbiased
