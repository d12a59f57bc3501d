"""Estimates with their 95% intervals, as the columns `name`, `name_low` and `name_high`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_ERROR = ContextVar("error", default=0.05)  # the chance that an interval may miss


@contextmanager
def allowing_for_stopping(stopped: bool = True) -> Iterator[None]:
    """Keep half of the 5% for a rule that stops once an interval is narrow, which favours luck."""
    token = _ERROR.set(0.025 if stopped else 0.05)
    try:
        yield
    finally:
        _ERROR.reset(token)


def _z() -> float:
    return round(NormalDist().inv_cdf(1 - _ERROR.get() / 2), 6)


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
    pull = _z() * _z() / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return Estimate(share, min(centre - half, share), max(centre + half, share)).within(0, 1)


def paired_difference(one: ArrayLike, other: ArrayLike) -> Estimate:
    """The difference of two shares of the same graphs, with Bonett and Price's interval."""
    differences = np.asarray(one, int) - np.asarray(other, int)
    trials = differences.size + 2
    ahead, behind = ((np.count_nonzero(differences == sign) + 1) / trials for sign in (1, -1))
    value, centre = float(differences.mean()), ahead - behind
    half = _z() * math.sqrt((ahead + behind - centre * centre) / trials)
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


def plausible_cuts(simulated: np.ndarray, cut: float) -> list[float]:
    """The interval of the quantile that `cut` estimates, from the order statistics around it."""
    ordered, below = np.r_[-math.inf, np.sort(simulated), math.inf], proportion(simulated < cut)
    ranks = math.floor(below.low * simulated.size), math.ceil(below.high * simulated.size)
    return [math.nextafter(ordered[rank], math.inf) for rank in ranks]


def error_of_cut(values: np.ndarray, simulated: np.ndarray, cut: float) -> Estimate:
    """How far the error of a simulated cut can move the share of `values` from it on."""
    share, most, least = (
        float(np.mean(values >= c)) for c in (cut, *plausible_cuts(simulated, cut))
    )
    return Estimate(0, min(least - share, 0), max(most - share, 0))


def mean(values: ArrayLike) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval.

    Values that all agree get no interval: they do not tell how far a rare other one would lie.
    """
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if known.size == 0 or known.min() == known.max():
        return Estimate(float(known[0]) if known.size else math.nan, math.nan, math.nan)
    half = student(known.size - 1) * float(known.std(ddof=1)) / math.sqrt(known.size)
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


def student(degrees_of_freedom: int) -> float:
    return _student(degrees_of_freedom, _ERROR.get())


@cache
def _student(degrees_of_freedom: int, error: float) -> float:
    from scipy.special import stdtrit

    return round(
        float(stdtrit(degrees_of_freedom, 1 - error / 2)), 6
    )  # the last bits vary by machine
