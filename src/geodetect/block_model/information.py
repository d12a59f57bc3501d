"""The information I, the range s, and what they say about exact recovery."""

import math
from dataclasses import dataclass

import numpy as np

from geodetect.block_model.kernels import Kernel, Probabilities
from geodetect.block_model.quadrature import integrate
from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import InputError
from geodetect.core.torus import ball_volume
from geodetect.models.weight_laws import LEAST_SHARE, UNIT_WEIGHTS, DiscreteWeights, Weights

_BATCH_PANELS = 1 << 15
_UNDECIDED = 1e-9  # products this near to 1 count as on the threshold


@dataclass(frozen=True)
class Threshold:
    """Whether exact recovery is possible as n grows.

    Parameters
    ----------
    lambda_i : λI.
    lambda_s : λs, or None where it is no condition.

    Examples
    --------
    >>> print(gd.Threshold(lambda_i=1.5, lambda_s=0.8))
    exact recovery is impossible: λI = 1.5, λs = 0.8; it needs λs > 1
    """

    lambda_i: float
    lambda_s: float | None

    def scaled(self, factor: float) -> "Threshold":
        """The same with the intensity multiplied by `factor`."""
        return Threshold(factor * self.lambda_i, self.lambda_s and factor * self.lambda_s)

    @property
    def _conditions(self) -> dict[str, float]:
        return {"λI": self.lambda_i} | ({} if self.lambda_s is None else {"λs": self.lambda_s})

    @property
    def failed(self) -> tuple[str, ...]:
        """Those of "λI > 1" and "λs > 1" whose left side is less than 1."""
        return tuple(f"{name} > 1" for name, x in self._conditions.items() if x < 1 - _UNDECIDED)

    @property
    def possible(self) -> bool | None:
        """None exactly on the threshold, where the theorems are silent."""
        if self.failed:
            return False
        return True if min(self._conditions.values()) > 1 + _UNDECIDED else None

    @property
    def verdict(self) -> str:
        return {True: "possible", False: "impossible", None: "undecided"}[self.possible]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {x:.4g}" for name, x in self._conditions.items())
        failed = f"; it needs {' and '.join(self.failed)}" if self.failed else ""
        return f"exact recovery is {self.verdict}: {values}{failed}"


def gaps_matter(d: int) -> bool:
    """Whether λs > 1 is a condition. Except on a circle, a path can go around a gap."""
    return d == 1


def information(kernel: Kernel, d: int, weights: Weights) -> float:
    """I: the least, over a vertex's own weight, of `information_at`."""
    weights = _relevant(kernel, weights)
    if isinstance(weights, DiscreteWeights):
        return float(information_at(kernel, d, weights, weights.atoms()[0]).min())
    shares, least = _share_grid(32), math.inf
    for _ in range(9):  # each round narrows the search fourfold around the best weight so far
        values = information_at(kernel, d, weights, weights.at(shares))
        best, least = int(values.argmin()), min(least, float(values.min()))
        low, high = shares[max(best - 1, 0)], shares[min(best + 1, shares.size - 1)]
        if high - low < 1e-7:
            break
        shares = np.linspace(low, high, 9)
    for weight in _beyond_any_draw(weights):
        if least > 0:
            least = min(least, information_at(kernel, d, weights, np.array([weight])).item())
    return least


def _beyond_any_draw(weights: Weights) -> list[float]:
    """Weights in ever longer strides from the extreme draws to the bounds, which n → ∞ reaches."""
    lightest, heaviest = weights.at(np.array([LEAST_SHARE, 1 - LEAST_SHARE]))
    low, high = weights.bounds()
    factors = [2.0**octaves for octaves in (1, 2, 4, 8, 16, 32, 64)]
    above = {min(heaviest * factor, high) for factor in factors if high > heaviest * (1 + 1e-9)}
    below = {max(lightest / factor, low) for factor in factors if low < lightest * (1 - 1e-9)}
    return sorted(above) + sorted(below, reverse=True)


def mean_information(kernel: Kernel, d: int, weights: Weights) -> float:
    """The mean where I has the infimum. For continuous weights, by the midpoint rule."""
    weights = _relevant(kernel, weights)
    if isinstance(weights, DiscreteWeights):
        own, masses = weights.atoms()
    else:
        own, masses = weights.at((np.arange(64) + 0.5) / 64), np.full(64, 1 / 64)
    return math.fsum(information_at(kernel, d, weights, own) * masses)


def information_at(kernel: Kernel, d: int, weights: Weights, own: Floats) -> Floats:
    """E I(w, W) for each w in `own`: what its neighbours tell about a vertex of that weight."""
    weights = _relevant(kernel, weights)
    if isinstance(weights, DiscreteWeights):
        values, masses = weights.atoms()
        panels = max(1024 // values.size, 16)
        one, other = np.repeat(own, values.size), np.tile(values, own.size)
        terms = _over_space(kernel, d, (one, other), panels, 1e-13).reshape(own.size, -1)
        return np.array([math.fsum(row * masses) for row in terms])

    def given_share(owner: Integers, shares: Floats) -> Floats:
        return _over_space(kernel, d, (own[owner], weights.at(shares)), 16, 1e-8)

    return integrate(given_share, own.size, _share_grid(8, tails=False), 1e-6)


def _over_space(
    kernel: Kernel, d: int, pairs: tuple[Floats, Floats], panels: int, tolerance: float
) -> Floats:
    """I(w, w') for each pair of weights."""
    cuts = _distance_grid(kernel, panels)
    batch = max(_BATCH_PANELS // cuts.size, 1)

    def integrals(one: Floats, other: Floats) -> Floats:
        def shell(owner: Integers, distance: Floats) -> Floats:
            value = _hellinger(*kernel.probabilities(distance, one[owner], other[owner]))
            for _ in range(d - 1):
                value *= distance
            return value

        return integrate(shell, one.size, cuts, tolerance)

    starts = range(0, pairs[0].size, batch)
    parts = [integrals(*(side[start : start + batch] for side in pairs)) for start in starts]
    return d * ball_volume(d) * np.concatenate(parts)


def _hellinger(a: Floats, b: Floats) -> Floats:
    """1 - √(ab) - √((1 - a)(1 - b)), in a form that does not cancel when a is near b."""
    edge = (a - b) / np.maximum(np.sqrt(a) + np.sqrt(b), 1e-300)
    gap = (a - b) / np.maximum(np.sqrt(1 - a) + np.sqrt(1 - b), 1e-300)
    return (edge * edge + gap * gap) / 2


def informative_range(kernel: Kernel, weights: Weights) -> float:
    """s: the largest distance at which the two kernels differ, for some pair of weights."""
    distances, beyond = _distance_grid(kernel, 1024), 0.0
    for _ in range(12):
        inside, outside = _tabulate(kernel, distances, _typical(kernel, weights))
        differing = np.flatnonzero((inside != outside).any(axis=(1, 2)))
        if differing.size == 0:
            break
        beyond = float(distances[min(differing[-1] + 1, distances.size - 1)])
        distances = np.linspace(distances[differing[-1]], beyond, 17)
    return beyond


def mean_probabilities(kernel: Kernel, d: int, weights: Weights) -> tuple[float, float]:
    """Roughly the means of κ_in and κ_out over the pairs in range."""
    distances = (np.arange(128) + 0.5) / 128
    shells = np.multiply.reduce(np.tile(distances, (d - 1, 1)))
    values = _relevant(kernel, weights).at((np.arange(16) + 0.5) / 16)
    tables = _tabulate(kernel, distances * kernel.radius, values)
    inside, outside = (math.fsum(table.mean(axis=(1, 2)) * shells) for table in tables)
    return inside / math.fsum(shells), outside / math.fsum(shells)


def check_symmetric(kernel: Kernel, weights: Weights) -> None:
    """Refuse a kernel under which an edge would depend on which end is named first."""
    values = _typical(kernel, weights)
    for table in _tabulate(kernel, _distance_grid(kernel, 16)[1:], values):
        unequal = np.argwhere(np.abs(table - table.transpose(0, 2, 1)) > 1e-12)
        if unequal.size:
            one, other = values[unequal[0, 1:]]
            raise InputError(
                f"the kernel must be symmetric in the two weights, but changes when {one:g} and "
                f"{other:g} are swapped"
            )


def _relevant(kernel: Kernel, weights: Weights) -> Weights:
    return weights if kernel.uses_weights else UNIT_WEIGHTS


def _typical(kernel: Kernel, weights: Weights) -> Floats:
    """A few weights from across the distribution, with both extremes."""
    weights = _relevant(kernel, weights)
    if isinstance(weights, DiscreteWeights):
        values = np.unique(weights.atoms()[0])
        return values[np.linspace(0, values.size - 1, min(values.size, 32)).round().astype(int)]
    return weights.at(_share_grid(16, tails=False))


def _tabulate(kernel: Kernel, distances: Floats, values: Floats) -> Probabilities:
    """Both kernels, indexed by distance, one weight and the other."""
    grids = np.meshgrid(distances, values, values, indexing="ij")
    inside, outside = kernel.probabilities(*(grid.ravel() for grid in grids))
    return inside.reshape(grids[0].shape), outside.reshape(grids[0].shape)


def _distance_grid(kernel: Kernel, panels: int) -> Floats:
    # Not from 0 itself, which no pair attains and where a kernel may divide by zero.
    grid = np.union1d(np.linspace(0, kernel.radius, panels + 1), kernel.corners)
    return np.maximum(grid, kernel.radius * 1e-18)


def _share_grid(panels: int, *, tails: bool = True) -> Floats:
    """Even shares; `tails` adds some that close in on 1, to search a heavy tail."""
    extra = 1 - np.ldexp(1.0, -np.arange(7, 50, 6)) if tails else np.empty(0)
    return np.union1d(np.linspace(0, 1, panels + 1), extra).clip(LEAST_SHARE, 1 - LEAST_SHARE)
