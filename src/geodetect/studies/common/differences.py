"""Paired differences between the methods of an experiment, which all see the same graphs."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from geodetect.core.text import describe
from geodetect.studies.common import intervals
from geodetect.studies.common.interface import Cell, Record


class Outcomes(NamedTuple):
    """A method's score in each graph. Over graphs it is the sum of the parts over the wholes."""

    cell: Cell
    parts: np.ndarray
    wholes: np.ndarray | None = None  # None stands for ones
    root: bool = False  # the score is the square root of that
    error: intervals.Estimate = intervals.Estimate(0, 0, 0)  # shared by all graphs: a threshold's


def paired_differences(
    found: Iterable[Outcomes], method_keys: list[str], score: str
) -> list[Record]:
    """A row for each two methods on one model: the first one's score less the other's."""
    groups = defaultdict(list)
    for outcomes in found:
        groups[describe(outcomes.cell | dict.fromkeys(method_keys))].append(outcomes)
    return [
        one.cell
        | {f"other_{key}": other.cell[key] for key in method_keys if key in other.cell}
        | {"score": score, "replicates": (count := min(one.parts.size, other.parts.size))}
        | _difference(one, other, count).columns("difference")
        for group in groups.values()
        for one, other in itertools.combinations(group, 2)
    ]


def _difference(one: Outcomes, other: Outcomes, count: int) -> intervals.Estimate:
    if one.parts.dtype == np.bool_:
        paired = intervals.paired_difference(one.parts[:count], other.parts[:count])
        theirs = intervals.Estimate(0, -other.error.high, -other.error.low)
        return intervals.total(intervals.total(paired, one.error), theirs).within(-1, 1)
    return intervals.mean(_linearised(one, count) - _linearised(other, count))


def _linearised(outcomes: Outcomes, count: int) -> np.ndarray:
    """A number for each graph, with the score as its mean and nearly the score's variance."""
    parts = outcomes.parts[:count]
    wholes = np.ones(count) if outcomes.wholes is None else outcomes.wholes[:count]
    if not wholes.any():
        return np.full(count, np.nan)
    score = parts.sum() / wholes.sum()
    deviations = (parts - score * wholes) / wholes.mean()
    if outcomes.root and score:
        return np.sqrt(score) + deviations / (2 * np.sqrt(score))
    return score + deviations
