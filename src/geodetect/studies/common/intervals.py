"""Estimates with their 95% intervals, as the columns `name`, `name_low` and `name_high`."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def within(self, floor: float, ceiling: float = math.inf) -> "Estimate":
        """The interval cut to the values that are possible."""
        return Estimate(self.value, max(self.low, floor), min(self.high, ceiling))


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def proportion(outcomes: ArrayLike) -> Estimate:
    """The share of true outcomes, with Wilson's interval."""
    if not np.size(outcomes):
        return UNKNOWN
    return _wilson(float(np.mean(np.asarray(outcomes))), np.size(outcomes))


def _wilson(share: float, trials: float) -> Estimate:
    pull = _Z * _Z / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return Estimate(share, min(centre - half, share), max(centre + half, share)).within(0, 1)


def paired_difference(one: ArrayLike, other: ArrayLike) -> Estimate:
    """The difference of two shares of the same graphs, with Bonett and Price's interval."""
    differences = np.asarray(one, int) - np.asarray(other, int)
    trials = differences.size + 2
    ahead, behind = ((np.count_nonzero(differences == sign) + 1) / trials for sign in (1, -1))
    value, centre = float(differences.mean()), ahead - behind
    half = _Z * math.sqrt((ahead + behind - centre * centre) / trials)
    return Estimate(value, centre - half, centre + half).within(-1, 1)


def total(one: Estimate, other: Estimate) -> Estimate:
    """The sum of two independent estimates, with Newcombe's interval."""
    value = one.value + other.value
    below = math.hypot(one.value - one.low, other.value - other.low)
    above = math.hypot(one.high - one.value, other.high - other.value)
    return Estimate(value, value - below, value + above)


def critical_value(null_statistics: np.ndarray, level: float) -> float:
    """The lowest f for which rejecting at statistic >= f, as in (3.3), keeps the level.

    A new null graph is exchangeable with the simulated ones, so this holds for any number of
    them, and with ties. Too few give infinity.
    """
    exceeding = math.floor(round(level * (null_statistics.size + 1), 9))
    if exceeding < 1:
        return math.inf
    return math.nextafter(float(np.sort(null_statistics)[-exceeding]), math.inf)


def share_above_quantile(values: np.ndarray, simulated: np.ndarray, cut: float) -> Estimate:
    """The share of `values` from `cut` on, where the cut is a quantile of `simulated`.

    The interval also covers the error of that quantile, through the order statistics around it.
    """
    share, ordered = proportion(values >= cut), np.r_[-math.inf, np.sort(simulated), math.inf]
    below = proportion(simulated < cut)
    lowest = ordered[math.floor(below.low * simulated.size)]
    highest = ordered[math.ceil(below.high * simulated.size)]
    most, least = float(np.mean(values > lowest)), float(np.mean(values > highest))
    shift = Estimate(0, min(least - share.value, 0), max(most - share.value, 0))
    return total(share, shift).within(0, 1)


def mean(values: ArrayLike) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval.

    Values that all agree get no interval: they do not tell how far a rare other one would lie.
    """
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if known.size == 0 or known.min() == known.max():
        return Estimate(float(known[0]) if known.size else math.nan, math.nan, math.nan)
    half = _student(known.size - 1) * float(known.std(ddof=1)) / math.sqrt(known.size)
    return Estimate(float(known.mean()), float(known.mean()) - half, float(known.mean()) + half)


def root_mean_square(errors: np.ndarray) -> Estimate:
    """Squares are skewed, so the interval is symmetric in ratio and not in difference."""
    square = mean(errors * errors)
    low = square.value * square.value / square.high if square.value else math.nan
    return Estimate(*map(math.sqrt, (square.value, low, square.high)))


def ratio(parts: ArrayLike, wholes: ArrayLike) -> Estimate:
    """Sum over sum, from one pair per graph. Graphs are the independent units, not vertices."""
    parts, wholes = np.asarray(parts, float), np.asarray(wholes, float)
    if wholes.sum() == 0:
        return UNKNOWN
    value = float(parts.sum() / wholes.sum())
    linearised = mean((parts - value * wholes) / wholes.mean())
    low, high = value + linearised.low, value + linearised.high
    # With a handful of vertices all graphs may agree by chance, which is no sign of precision.
    if parts.size > 1 and ((parts >= 0) & (parts <= wholes)).all():
        pooled = _wilson(value, float(wholes.sum()))
        low, high = float(np.fmin(low, pooled.low)), float(np.fmax(high, pooled.high))
    return Estimate(value, low, high)


@cache
def _student(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit

    return round(float(stdtrit(degrees_of_freedom, 0.975)), 6)  # the last bits vary by machine
