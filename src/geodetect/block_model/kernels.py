"""Pairs of kernels: the probability of an edge inside a community, and between the two."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arguments import check_each, check_length, check_probability
from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_real, set_fields
from geodetect.core.elementary import exp
from geodetect.core.jit import kernel
from geodetect.core.user_function import UserFunction

Probabilities = tuple[Floats, Floats]


class Kernel(ABC):
    """κ_in and κ_out. Both are zero beyond `radius`, a distance on the scaled torus."""

    radius: float
    uses_weights: ClassVar[bool] = False

    @abstractmethod
    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        """κ_in and κ_out for pairs within `radius`, whose weights are `one` and `other`."""

    def at(self, distance: ArrayLike, w1: ArrayLike = 1, w2: ArrayLike = 1) -> Probabilities:
        """κ_in and κ_out at any distances and weights, which are broadcast together."""
        r, one, other = (each.astype(float) for each in np.broadcast_arrays(distance, w1, w2))
        near, both = r <= self.radius, np.zeros((2, *r.shape))
        both[0, ...][near], both[1, ...][near] = self.probabilities(r[near], one[near], other[near])
        return both[0], both[1]

    @property
    def corners(self) -> Sequence[float]:
        """Distances at which the kernels are known not to be smooth."""
        return ()


@dataclass(frozen=True, kw_only=True)
class _ProportionalKernel(Kernel):
    """κ_in = p φ and κ_out = q φ, for a profile φ of the distance."""

    p: float
    q: float
    radius: float = 1.0

    def __post_init__(self) -> None:
        p, q = check_probability("p", self.p), check_probability("q", self.q)
        set_fields(self, p=p, q=q, radius=check_length("radius", self.radius))

    def _scaled(self, profile: Floats) -> Probabilities:
        return self.p * profile, self.q * profile


@dataclass(frozen=True, kw_only=True)
class StepKernel(_ProportionalKernel):
    """p and q at every distance up to `radius`.

    Parameters
    ----------
    p, q : the probabilities of an edge inside a community and between the two.
    radius : the distance beyond which there are no edges.

    Examples
    --------
    >>> gd.StepKernel(p=0.9, q=0.1).at([0.5, 2])
    (array([0.9, 0. ]), array([0.1, 0. ]))
    """

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        return np.full(distance.size, self.p), np.full(distance.size, self.q)


@dataclass(frozen=True, kw_only=True)
class TriangularKernel(_ProportionalKernel):
    """p and q times 1 - distance / radius.

    Parameters
    ----------
    p, q : the probabilities of an edge at distance 0, inside a community and between the two.
    radius : the distance beyond which there are no edges.

    Examples
    --------
    >>> gd.TriangularKernel(p=0.8, q=0.2, radius=2).at([1])
    (array([0.4]), array([0.1]))
    """

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        return self._scaled(1.0 - distance / self.radius)


@dataclass(frozen=True, kw_only=True)
class ExponentialKernel(_ProportionalKernel):
    """p and q times exp(-distance / scale), cut off at `radius`.

    Parameters
    ----------
    p, q : the probabilities of an edge at distance 0, inside a community and between the two.
    radius : the distance beyond which there are no edges.
    scale : the distance over which both fall by a factor e.

    Examples
    --------
    >>> gd.ExponentialKernel(p=1, q=0, scale=0.5).at([0.5])
    (array([0.36787944]), array([0.]))
    """

    scale: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, scale=check_length("scale", self.scale))

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        return self._scaled(_decay(distance, self.scale))

    @property
    def corners(self) -> Sequence[float]:
        # A decay far shorter than the radius would otherwise slip between quadrature nodes.
        return [self.scale * times for times in (1, 4, 16, 64) if self.scale * times < self.radius]


@dataclass(frozen=True, kw_only=True)
class ProfileKernel(_ProportionalKernel):
    """p and q times your own `profile(distance)`, cut off at `radius`.

    Parameters
    ----------
    p, q : the factors inside a community and between the two, from 0 to 1.
    radius : the distance beyond which there are no edges.
    profile : a function of an array or a number, with values from 0 to 1.

    Examples
    --------
    >>> gd.ProfileKernel(p=0.8, q=0.4, profile=lambda r: 1 - r * r).at([0.5])
    (array([0.6]), array([0.3]))
    """

    profile: Callable[..., Any]
    _profile: UserFunction = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, _profile=UserFunction("profile", self.profile))

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        return self._scaled(_probability(self._profile, distance))


@dataclass(frozen=True, kw_only=True)
class CustomKernel(Kernel):
    """Your own two functions of the distance and both weights, cut off at `radius`.

    Parameters
    ----------
    inside, outside : κ_in and κ_out as functions of (distance, w1, w2), symmetric in the weights.
        Functions of numpy arrays are fast. Those of single numbers work too, one call a pair.
    radius : the distance beyond which there are no edges.

    Examples
    --------
    >>> kernel = gd.CustomKernel(
    ...     inside=lambda r, w1, w2: np.minimum(w1, w2), outside=lambda r, w1, w2: 0.1, radius=1
    ... )
    >>> kernel.at([0.5], 0.7, 0.9)
    (array([0.7]), array([0.1]))
    """

    inside: Callable[..., Any]
    outside: Callable[..., Any]
    radius: float
    _inside: UserFunction = field(init=False, repr=False, compare=False)
    _outside: UserFunction = field(init=False, repr=False, compare=False)
    uses_weights = True

    def __post_init__(self) -> None:
        set_fields(self, _inside=UserFunction("inside", self.inside))
        set_fields(self, _outside=UserFunction("outside", self.outside))
        set_fields(self, radius=check_length("radius", self.radius))

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        return (
            _probability(self._inside, distance, one, other),
            _probability(self._outside, distance, one, other),
        )


@dataclass(frozen=True, kw_only=True)
class TabulatedKernel(Kernel):
    """Straight lines through a table of values.

    Parameters
    ----------
    distances : rising from 0. The last is the radius.
    inside, outside : κ_in and κ_out at each of them.

    Examples
    --------
    >>> gd.TabulatedKernel(distances=[0, 2], inside=[1, 0.5], outside=[0, 0.5]).at([1])
    (array([0.75]), array([0.25]))
    """

    distances: Sequence[float]
    inside: Sequence[float]
    outside: Sequence[float]

    def __post_init__(self) -> None:
        knots = check_each(
            "distances", self.distances, lambda name, x: check_real(name, x, 0, closed="low")
        )
        if len(knots) < 2 or knots[0] != 0 or (np.diff(knots) <= 0).any():
            raise InputError(f"distances must start at 0 and then rise, not {list(knots)}")
        set_fields(self, distances=knots, radius=check_length("the last of distances", knots[-1]))
        for name in ("inside", "outside"):
            values = check_each(name, getattr(self, name), check_probability)
            if len(values) != len(knots):
                raise InputError(f"{name} has {len(values)} values for {len(knots)} distances")
            set_fields(self, **{name: values})

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        return _interpolate(distance, *map(np.array, (self.distances, self.inside, self.outside)))

    @property
    def corners(self) -> Sequence[float]:
        return self.distances


@dataclass(frozen=True)
class WeightedKernel(Kernel):
    """Another kernel times the product of the two weights, capped at 1.

    Parameters
    ----------
    base : that kernel.

    Examples
    --------
    >>> gd.WeightedKernel(gd.StepKernel(p=0.9, q=0.1)).at([0.5], 1, 2)
    (array([1.]), array([0.2]))
    """

    base: Kernel
    uses_weights = True

    def __post_init__(self) -> None:
        set_fields(self, radius=check_kernel("base", self.base).radius)

    def probabilities(self, distance: Floats, one: Floats, other: Floats) -> Probabilities:
        inside, outside = self.base.probabilities(distance, one, other)
        return _weigh(inside, one, other), _weigh(outside, one, other)

    @property
    def corners(self) -> Sequence[float]:
        return self.base.corners


def check_kernel(name: str, value: object) -> Kernel:
    if not isinstance(value, Kernel):
        raise InputError(
            f"{name} must be a kernel such as StepKernel(p=0.9, q=0.1), not {value!r}; "
            "CustomKernel takes your own functions"
        )
    return value


def _probability(function: UserFunction, *columns: Floats) -> Floats:
    name = function.name
    try:
        values = function(*columns)
    except TypeError as error:
        takes = "a distance" if len(columns) == 1 else "a distance and two weights"
        raise InputError(f"{name} must take {takes} and return a number: {error}") from error
    if values.size and not 0 <= values.min() <= values.max() <= 1:
        row = np.argmin((values >= 0) & (values <= 1))
        arguments = ", ".join(f"{column[row]:g}" for column in columns)
        raise InputError(f"{name}({arguments}) is {values[row]}, but must be from 0 to 1")
    return values


@kernel
def _decay(distance: Floats, scale: float) -> Floats:
    profile = np.empty(distance.size)
    for i in range(distance.size):
        profile[i] = exp(-distance[i] / scale)
    return profile


@kernel
def _weigh(probability: Floats, one: Floats, other: Floats) -> Floats:
    weighted = np.empty(probability.size)
    for i in range(probability.size):
        weighted[i] = min(probability[i] * (one[i] * other[i]), 1.0)
    return weighted


@kernel
def _interpolate(distance: Floats, knots: Floats, first: Floats, second: Floats) -> Probabilities:
    """Unlike np.interp, this searches once for both tables, and no build of it fuses a product."""
    inside, outside = np.empty(distance.size), np.empty(distance.size)
    for i in range(distance.size):
        left, span = np.uint64(0), np.uint64(knots.size - 1)
        while span > 1:
            half = span >> np.uint64(1)
            left += half * np.uint64(knots[left + half] <= distance[i])
            span -= half
        right = left + np.uint64(1)
        share = (distance[i] - knots[left]) / (knots[right] - knots[left])
        inside[i] = min(first[left] + share * (first[right] - first[left]), 1.0)
        outside[i] = min(second[left] + share * (second[right] - second[left]), 1.0)
    return inside, outside
