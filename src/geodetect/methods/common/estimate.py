"""What every estimator of members and sizes returns."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.checks import InputError, check_real
from geodetect.core.elementary import total

Interval = tuple[float, float]
LazyInterval = Interval | Callable[[], Interval]  # a function is called when it is first asked for
LazyFloats = Floats | Callable[[], Floats]
NO_INTERVAL = (math.nan, math.nan)
_LOWEST_CUT = 0.02  # a set with an expected F1 under twice this is not worth sorting for


class Community:
    """One community of an estimate.

    `members` and `probability` have an entry for each vertex of the graph. A network may have
    hundreds of communities, so these are made anew on each use; `vertices` lists the members.

    Parameters
    ----------
    members : a mask.
    probability : of being a member, given that this community exists; or a function that gives it.
    size : it includes the members that cannot be named, such as isolated ones.
    interval : the size's 95% interval, or a function that gives it when it is asked for.
    evidence : on the scale of a log Bayes factor.
    diffuse : whether this is no group, but what a widespread structure leaves beside its groups.
    """

    def __init__(
        self,
        members: Mask,
        probability: LazyFloats | None,
        size: float,
        interval: LazyInterval = NO_INTERVAL,
        evidence: float = math.nan,
        *,
        diffuse: bool = False,
    ) -> None:
        self.vertices: Integers = np.flatnonzero(members)
        self.size, self.interval, self.evidence, self.diffuse = size, interval, evidence, diffuse
        self._n, self._probability = len(members), probability

    @classmethod
    def from_vertices(cls, vertices: Integers, n: int, *others: Any) -> "Community":
        """From the members' numbers and that of all vertices, in place of a mask."""
        community = cls(np.empty(0, np.bool_), *others)
        community.vertices, community._n = np.sort(vertices), n
        return community

    @property
    def members(self) -> Mask:
        """A mask of the members."""
        mask = np.zeros(self._n, np.bool_)
        mask[self.vertices] = True
        return mask

    @property
    def probability(self) -> Floats | None:
        """Each vertex's probability of being a member, if the method gives one."""
        return self._probability() if callable(self._probability) else self._probability

    @cached_property
    def size_interval(self) -> Interval:
        """The size's 95% interval."""
        return _worked_out(self.interval)

    def __repr__(self) -> str:
        return f"Community(members={self.vertices.size}, size={self.size:.0f})"


class Estimate:
    """Who is in a community, and how many there are. Give `labels`, `probability`, or both.

    Parameters
    ----------
    labels : a mask of the members, or a whole number for each vertex: 0 outside, then 1, 2, ...
        By default, the vertices whose choice has the highest expected F1.
    probability : each vertex's probability of being a member of any community.
    size : the number of members. By default the sum of the probabilities, or else the count.
    size_interval : the size's 95% interval, or a function that gives it when it is asked for.
    evidence : on the scale of a log Bayes factor against the null model.
    converged : whether the method's iteration settled.
    widespread : whether the structure goes on over more than a third of the graph.
    communities : each one's own result, strongest first. By default they follow from `labels`.

    Examples
    --------
    >>> Estimate(probability=[0.9, 0.8, 0.0, 0.1]).members.tolist()
    [True, True, False, False]
    """

    def __init__(
        self,
        labels: ArrayLike | None = None,
        probability: ArrayLike | None = None,
        size: float | None = None,
        size_interval: LazyInterval = NO_INTERVAL,
        *,
        evidence: float = math.nan,
        converged: bool = True,
        widespread: bool = False,
        communities: Sequence[Community] | None = None,
    ) -> None:
        self.probability: Any = None  # an array, if the method gives one
        if probability is not None:
            self.probability = _checked_probability(probability)
        if labels is None:
            if self.probability is None:
                raise InputError("an estimate needs labels or probabilities")
            labels = best_f1_set(self.probability)
        self._labels = _checked_labels(labels)
        if self.probability is not None and self.probability.shape != self._labels.shape:
            raise InputError("labels and probability must have the same length")
        self.members: Mask = self._labels.astype(np.bool_, copy=False)
        if size is None:
            given = self.probability
            size = int(np.count_nonzero(self.members)) if given is None else total(given)
        self.size = check_real("size", size, 0, closed="low")
        self._interval, self._communities = size_interval, communities
        self.evidence, self.converged, self.widespread = evidence, converged, widespread

    @classmethod
    def nothing(cls, n: int, evidence: float = math.nan) -> "Estimate":
        """No community: no members, the size 0, and an interval from 0 to n."""
        return cls(np.zeros(n, np.bool_), np.zeros(n), 0.0, (0.0, float(n)), evidence=evidence)

    @property
    def found(self) -> bool:
        """Whether there is a community."""
        return self.size > 0

    @cached_property
    def labels(self) -> Integers:
        """0 for a vertex outside, and i for a member of the i-th community."""
        return self._labels.astype(np.int64)

    @cached_property
    def size_interval(self) -> Interval:
        """The 95% interval of the size, which counts all communities."""
        return _worked_out(self._interval)

    @cached_property
    def communities(self) -> list[Community]:
        """Each community, strongest first."""
        if self._communities is not None:
            return list(self._communities)
        if self.labels.max(initial=0) <= 1:
            whole = self.members, self.probability, self.size, self._interval, self.evidence
            return [Community(*whole)] if self.found else []
        masks = (self.labels == label for label in np.unique(self.labels[self.members]))
        return [Community(mask, None, float(np.count_nonzero(mask))) for mask in masks]

    def __repr__(self) -> str:
        return (
            f"Estimate(communities={len(self.communities)}, "
            f"members={np.count_nonzero(self.members)}, size={self.size:.0f}, "
            f"evidence={self.evidence:.4g}, converged={self.converged})"
        )


def best_f1_set(probability: Floats, size: float | None = None) -> Mask:
    """The vertices whose choice maximises the expected F1. Their cut is half of that F1.

    `size` is the expected number of members, if these are not all the vertices.
    """
    likely = np.sort(probability[probability > _LOWEST_CUT])[::-1]
    halves = np.cumsum(likely) / (np.arange(1, likely.size + 1) + (size or total(probability)))
    return probability > halves.max(initial=_LOWEST_CUT)


def _worked_out(interval: LazyInterval) -> Interval:
    low, high = map(float, interval() if callable(interval) else interval)
    if low > high:
        raise InputError(f"size_interval must be (low, high), not ({low:g}, {high:g})")
    return low, high


def _checked_probability(given: ArrayLike) -> Floats:
    values = np.ascontiguousarray(given, np.float64)
    if values.ndim != 1 or not 0 <= values.min(initial=0) <= values.max(initial=0) <= 1:
        raise InputError("probability must hold one number from 0 to 1 for each vertex")
    return values


def _checked_labels(given: ArrayLike) -> np.ndarray:
    values = np.asarray(given)
    if values.ndim != 1 or values.dtype.kind not in "biu" or values.min(initial=0) < 0:
        raise InputError(
            "labels must hold a boolean, or a whole number from 0, for each vertex, "
            f"not {values.dtype} of the shape {values.shape}"
        )
    return values
