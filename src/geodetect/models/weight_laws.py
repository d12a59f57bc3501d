"""Laws of the vertex weights, for every model. Each is given by its quantile function."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from geodetect.core.arguments import check_each, check_probability
from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_real, set_fields
from geodetect.core.elementary import exp, power
from geodetect.core.jit import kernel
from geodetect.core.normal import CENTRE, central_quantile, normal_quantile
from geodetect.core.user_function import UserFunction

LEAST_SHARE = 2.0**-53  # that the sampler can draw; 1 - LEAST_SHARE is the greatest


class Weights(ABC):
    """The distribution from which each vertex draws its weight."""

    @abstractmethod
    def at(self, shares: Floats) -> Floats:
        """The quantiles at `shares`, which lie strictly between 0 and 1."""

    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """The infimum and the supremum of the weights. A thin tail goes far beyond any draw."""

    def mean(self) -> float:
        """μ, the mean of the law."""
        return math.fsum(np.multiply(*self.atoms()))

    def atoms(self) -> tuple[Floats, Floats]:
        """Values and probabilities that stand for the law in an integral."""
        shares = 1 / (1 + np.exp(-np.linspace(-14, 34, 385)))  # the upper tail holds much weight
        masses = shares * (1 - shares)
        return self.at(shares), masses / math.fsum(masses)

    def fill(self, ranks: Floats, size: float, unit: float) -> None:
        """Replace each rank by `unit` times the weight that a share rank / size exceeds."""
        shares = np.subtract(1, ranks / size, out=ranks).clip(LEAST_SHARE, 1 - LEAST_SHARE, ranks)
        np.multiply(self.at(shares), unit, out=ranks)


def _check_weight(name: str, value: object) -> float:
    return check_real(name, value, 0, 1e30, closed="both")


@dataclass(frozen=True, kw_only=True)
class DiscreteWeights(Weights):
    """Weights that take a few values.

    Parameters
    ----------
    values : the possible weights.
    probabilities : one for each value. By default they are equal.

    Examples
    --------
    >>> gd.DiscreteWeights(values=[1, 5], probabilities=[0.75, 0.25]).mean()
    2.0
    """

    values: Sequence[float]
    probabilities: Sequence[float] | None = None

    def __post_init__(self) -> None:
        values = check_each("values", self.values, _check_weight)
        given = (
            [1 / len(values)] * len(values) if self.probabilities is None else self.probabilities
        )
        shares = check_each("probabilities", given, check_probability)
        if len(shares) != len(values):
            raise InputError(f"probabilities has {len(shares)} entries for {len(values)} values")
        if abs(sum(shares) - 1) > 1e-9:
            raise InputError(f"probabilities must add up to 1, not {sum(shares):.10g}")
        set_fields(self, values=values, probabilities=shares)

    def atoms(self) -> tuple[Floats, Floats]:
        """The values that can occur, and their probabilities."""
        values, shares = np.array(self.values), np.array(self.probabilities)
        return values[shares > 0], shares[shares > 0]

    def at(self, shares: Floats) -> Floats:
        values, masses = self.atoms()
        return values[np.searchsorted(np.cumsum(masses)[:-1], shares)]

    def bounds(self) -> tuple[float, float]:
        values = self.atoms()[0]
        return values.min(), values.max()


@dataclass(frozen=True, kw_only=True)
class UniformWeights(Weights):
    """Weights that are uniform on an interval.

    Parameters
    ----------
    low, high : the ends of the interval.

    Examples
    --------
    >>> gd.UniformWeights(low=1, high=2).mean()
    1.5
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        low = _check_weight("low", self.low)
        set_fields(self, low=low, high=check_real("high", self.high, low, 1e30, closed="high"))

    def at(self, shares: Floats) -> Floats:
        return self.low + (self.high - self.low) * shares

    def mean(self) -> float:
        return (self.low + self.high) / 2

    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True, kw_only=True)
class ParetoWeights(Weights):
    """Weights with a density proportional to w^-tau.

    Parameters
    ----------
    tau : the exponent, above 2.
    low, high : the least and the greatest weight.

    Examples
    --------
    >>> gd.ParetoWeights(tau=2.5).mean()
    3.0
    """

    tau: float
    low: float = 1.0
    high: float = np.inf

    def __post_init__(self) -> None:
        low = check_real("low", self.low, 1e-30, 1e30, closed="both")
        high = check_real("high", self.high, low, closed="high")
        set_fields(self, tau=check_real("tau", self.tau, 2), low=low, high=high)

    def at(self, shares: Floats) -> Floats:
        return _pareto_quantiles(shares, self.tau, self.low, self.high)

    def mean(self) -> float:
        unbounded = self.low * (self.tau - 1) / (self.tau - 2)
        if self.high == math.inf:
            return unbounded
        return unbounded * _truncation(self.low / self.high, self.tau)

    def fill(self, ranks: Floats, size: float, unit: float) -> None:
        if self.high == math.inf:
            _fill_pareto(ranks, size, self.tau, unit * self.low)
        else:
            super().fill(ranks, size, unit)

    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True, kw_only=True)
class LogNormalWeights(Weights):
    """Weights whose logarithm is normal.

    Parameters
    ----------
    sigma : the standard deviation of the logarithm, at most 4.
    median : of the weights.

    Examples
    --------
    >>> model = gd.PlantedModel(n=1000, k=50, weights=gd.LogNormalWeights(sigma=0.5))
    >>> model.sample(seed=1).weights.shape
    (1000,)
    """

    sigma: float = 1.0
    median: float = 1.0

    def __post_init__(self) -> None:
        median = check_real("median", self.median, 1e-30, 1e30, closed="both")
        set_fields(self, sigma=check_real("sigma", self.sigma, 0, 4, closed="high"), median=median)

    def at(self, shares: Floats) -> Floats:
        return _log_normal_quantiles(shares, self.sigma, self.median)

    def bounds(self) -> tuple[float, float]:
        return 0.0, math.inf

    def mean(self) -> float:
        return self.median * _exp(self.sigma * self.sigma / 2)


@dataclass(frozen=True, kw_only=True)
class ConstantWeights(Weights):
    """Equal weights, which make the null model an Erdős–Rényi graph.

    Parameters
    ----------
    value : the weight of every vertex.

    Examples
    --------
    >>> gd.ConstantWeights(value=10).mean()
    10.0
    """

    value: float = 1.0

    def __post_init__(self) -> None:
        set_fields(self, value=check_real("value", self.value, 1e-30, 1e30, closed="both"))

    def at(self, shares: Floats) -> Floats:
        return np.full(shares.shape, self.value)

    def bounds(self) -> tuple[float, float]:
        return self.value, self.value

    def atoms(self) -> tuple[Floats, Floats]:
        return np.array([self.value]), np.ones(1)


@dataclass(frozen=True)
class ContinuousWeights(Weights):
    """Weights from a law of your own.

    Parameters
    ----------
    quantile : its quantile function, such as the `ppf` of a scipy.stats distribution.

    Examples
    --------
    >>> round(gd.ContinuousWeights(lambda share: 1 + 2 * share).mean(), 3)
    2.0
    """

    quantile: Callable[..., Any]
    _quantile: UserFunction = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        set_fields(self, _quantile=UserFunction("quantile", self.quantile))

    def at(self, shares: Floats) -> Floats:
        weights = self._quantile(shares)
        valid = np.isfinite(weights) & (weights >= 0)
        if not valid.all():
            row = np.argmin(valid)
            raise InputError(
                f"quantile({shares[row]:g}) is {weights[row]}, but a weight must be a finite "
                "number of at least 0"
            )
        return weights

    def bounds(self) -> tuple[float, float]:
        near = self.at(
            np.array([LEAST_SHARE, 64 * LEAST_SHARE, 1 - 64 * LEAST_SHARE, 1 - LEAST_SHARE])
        )
        # Where the function is undefined at an end, one that has not levelled off goes all the way.
        low = near[0] if math.isclose(near[0], near[1], rel_tol=1e-6) else 0.0
        high = near[3] if math.isclose(near[2], near[3], rel_tol=1e-6) else math.inf
        return self._at_end(0.0, low), self._at_end(1.0, high)

    def _at_end(self, share: float, if_undefined: float) -> float:
        with np.errstate(all="ignore"), suppress(ArithmeticError, ValueError):
            weight = self._quantile(np.array([share])).item()
            if weight >= 0:
                return weight
        return if_undefined


UNIT_WEIGHTS = DiscreteWeights(values=[1.0])
LAWS: dict[str, type[Weights]] = {
    "pareto": ParetoWeights,
    "lognormal": LogNormalWeights,
    "constant": ConstantWeights,
    "uniform": UniformWeights,
    "discrete": DiscreteWeights,
}


@kernel
def _pareto_quantiles(shares: Floats, tau: float, low: float, high: float) -> Floats:
    beyond = power(low / high, tau - 1.0) if high < np.inf else 0.0
    weights = np.empty(shares.size)
    for i in range(shares.size):
        tail = (1.0 - shares[i]) + beyond * shares[i]
        weights[i] = min(low * max(power(tail, -1.0 / (tau - 1.0)), 1.0), high)
    return weights


@kernel
def _fill_pareto(ranks: Floats, size: float, tau: float, low: float) -> None:
    exponent, shrink = -1.0 / (tau - 1.0), 1.0 / size
    for i in range(ranks.size):
        ranks[i] = low * max(power(ranks[i] * shrink, exponent), 1.0)


@kernel
def _truncation(ratio: float, tau: float) -> float:
    """What an upper bound, at 1 / `ratio` times the lower one, does to a Pareto mean."""
    return (1 - power(ratio, tau - 2)) / (1 - power(ratio, tau - 1))


@kernel
def _log_normal_quantiles(shares: Floats, sigma: float, median: float) -> Floats:
    weights = np.empty(shares.size)
    for i in range(shares.size):  # in passes, so that two of the three vectorise
        weights[i] = central_quantile(shares[i])
    for i in range(shares.size):
        if abs(shares[i] - 0.5) > CENTRE:
            weights[i] = normal_quantile(shares[i])
    for i in range(shares.size):
        weights[i] = median * exp(sigma * weights[i])
    return weights


@kernel
def _exp(x: float) -> float:
    return exp(x)
