"""Distributions of the vertex weights, each given by its quantile function."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from geodetect.block_model.arguments import check_each, check_probability
from geodetect.block_model.user_function import UserFunction
from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_real, set_fields
from geodetect.core.elementary import power
from geodetect.core.jit import kernel

LEAST_SHARE = 2.0**-53  # that the sampler can draw; 1 - LEAST_SHARE is the greatest


class Weights(ABC):
    """The distribution from which each vertex draws its weight."""

    @abstractmethod
    def at(self, shares: Floats) -> Floats:
        """The quantiles at `shares`, which lie strictly between 0 and 1."""

    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """The infimum and the supremum of the weights. A thin tail goes far beyond any draw."""


def _check_weight(name: str, value: object) -> float:
    return check_real(name, value, 0, 1e30, closed="both")


@dataclass(frozen=True, kw_only=True)
class DiscreteWeights(Weights):
    """One of `values`, with the given `probabilities` or else with equal ones."""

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
    """Uniform between `low` and `high`."""

    low: float
    high: float

    def __post_init__(self) -> None:
        low = _check_weight("low", self.low)
        set_fields(self, low=low, high=check_real("high", self.high, low, 1e30, closed="high"))

    def at(self, shares: Floats) -> Floats:
        return self.low + (self.high - self.low) * shares

    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True, kw_only=True)
class ParetoWeights(Weights):
    """A density proportional to w^-tau between `low` and `high`, which may be infinite."""

    tau: float
    low: float = 1.0
    high: float = np.inf

    def __post_init__(self) -> None:
        low = check_real("low", self.low, 1e-30, 1e30, closed="both")
        high = check_real("high", self.high, low, closed="high")
        set_fields(self, tau=check_real("tau", self.tau, 2), low=low, high=high)

    def at(self, shares: Floats) -> Floats:
        return _pareto_quantiles(shares, self.tau, self.low, self.high)

    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class ContinuousWeights(Weights):
    """Your own `quantile` function, such as the `ppf` of a scipy.stats distribution."""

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


@kernel
def _pareto_quantiles(shares: Floats, tau: float, low: float, high: float) -> Floats:
    beyond = power(low / high, tau - 1.0) if high < np.inf else 0.0
    weights = np.empty(shares.size)
    for i in range(shares.size):
        tail = (1.0 - shares[i]) + beyond * shares[i]
        weights[i] = min(low * max(power(tail, -1.0 / (tau - 1.0)), 1.0), high)
    return weights
