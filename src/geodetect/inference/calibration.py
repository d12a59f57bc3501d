"""The cut on a rule's scores, such as 𝒞 in (3.5), tuned on pilot graphs that are never scored."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.methods.common.order_statistics import falling, size_estimates

PAPER_CONSTANT = 1.0  # stands in where the pilots give nothing to tune on, and a cut is None
_PILOT_MEMBERS = 10**5  # so that some hundreds are among the heaviest thousandth
_MOST_PILOTS = 100
_MOST_PILOT_VERTICES = 2 * 10**8  # large graphs separate the types so well that few will do
_LARGEST_M = 200


def pilot_count(n: int, members: int) -> int:
    return max(math.ceil(min(_PILOT_MEMBERS / members, _MOST_PILOTS, _MOST_PILOT_VERTICES / n)), 2)


class Pilot(NamedTuple):
    """The vertices of a graph that are members, or that some cut would flag."""

    scores: Floats
    weights: Floats
    members: Mask
    floor: float  # the lowest score, which no cut flags

    @classmethod
    def of(cls, scores: Floats, weights: Floats, members: Mask) -> Self:
        floor = float(scores.min())
        kept = np.flatnonzero((scores > floor) | members)
        return cls(scores[kept], weights[kept], members[kept], floor)


def best_cuts(pilots: Sequence[Pilot], min_weights: list[float], goal: str) -> list[float | None]:
    """For each minimum weight, the cut with the highest "f1" or the least "risk" (3.4) above it.

    Where the pilots have no member to tune on, the cut is that for all vertices.
    """
    *columns, floors = zip(*pilots, strict=True)
    (scores, weights, members), floor = map(np.concatenate, columns), min(floors)

    def cut(min_weight: float) -> float | None:
        heavy = weights >= min_weight
        total = int(np.count_nonzero(members & heavy)) if goal == "f1" else None
        candidates = heavy & (scores > floor)
        return best_cut(scores[candidates], members[candidates], floor, f1_among=total)

    cuts = list(map(cut, min_weights))
    overall = cut(0) if None in cuts else None
    return [overall if each is None else each for each in cuts]


def weight_of_rank(pilots: Sequence[Pilot], m: int) -> float:
    """The typical weight of the m-th heaviest member."""
    weights = falling(np.concatenate([pilot.weights[pilot.members] for pilot in pilots]))
    return float(weights[min(m * len(pilots), weights.size) - 1]) if weights.size else 0.0


def best_size_rule(pilots: Sequence[Pilot], law: tuple[float, float]) -> tuple[float | None, int]:
    """The 𝒞 and m at which the unbiased form of (3.11) errs least."""
    constants = [step * 2.0**octave for octave in range(-14, 4) for step in (1, 1.5)]
    errors = np.zeros((len(constants), _LARGEST_M))
    for scores, weights, members, _ in pilots:
        for row, constant in zip(errors, constants, strict=True):
            sizes = size_estimates(falling(weights[scores > constant]), *law, _LARGEST_M)[1]
            row += np.square(np.nan_to_num(sizes) / max(np.count_nonzero(members), 1) - 1)
    best, m = divmod(int(errors.argmin()), _LARGEST_M)
    return constants[best] if errors.min() < errors.max() else None, m + 1


def best_cut(
    scores: Floats, members: Mask, floor: float = 0.0, *, f1_among: int | None = None
) -> float | None:
    """The cut above `floor` that misclassifies the fewest, midway in its gap.

    Given `f1_among`, the number of all members, it has the highest F1 instead.
    Without a member among the scores there is no cut.
    """
    if not members.any():
        return None
    values, value_of = np.unique(scores, return_inverse=True)
    hits, flags = (
        np.r_[0, np.cumsum(np.bincount(value_of, each)[::-1])] for each in (members, None)
    )
    merits = 2 * hits - flags if f1_among is None else hits / (flags + f1_among)
    flagged = int(np.argmax(merits))
    above, below = np.r_[4 * abs(values[-1]), values[::-1], floor][flagged : flagged + 2]
    return math.sqrt(above * below) if below > 0 else float(above + below) / 2
