"""An adaptive search for the value at which a rising response reaches a target.

Each round puts graphs at a centre and at a *reach* to either side, on a logarithmic scale. The
first rounds narrow the whole range down. Later ones fit a curve to the levels near the crossing,
and draw together as its interval shrinks, so that the curve's shape matters less and less.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np

from geodetect.studies.common import intervals
from geodetect.studies.common.crossing import Crossing, Level, crossing_gap, fit_crossing

# For each value, a part and a whole for each graph. Further variants, as under the least and the
# greatest plausible threshold of a test, widen the interval by how far they move the crossing.
Outcomes = Sequence[dict[float, tuple[np.ndarray, np.ndarray]]]

_FEW = 4  # graphs at a value, in the first rounds
_LOCAL = 0.6  # the reach from which a curve is fitted: nearly a factor of 2
_WINDOW = 1.6  # in reaches, so that a round's graphs still count after a small move
_REACH = 2.0  # in half-widths: far enough to fix the slope, near enough to ignore the bend
_STEEPEST = 1.8  # the log odds over one reach, beyond which the outer levels say little
_FEWEST = 20  # graphs behind any conclusion


class Found(NamedTuple):
    """The value is NaN if it lies outside the range. The interval then says on which side."""

    estimate: intervals.Estimate
    precise: bool  # false if the search ran out of graphs


def search(
    bounds: tuple[float, float],
    target: float,
    half_width: float,
    most: int,
    snap: Callable[[float], float],
) -> Generator[dict[float, int], Outcomes, Found]:
    """Yield the number of graphs wanted so far at each value, and be sent their outcomes.

    `half_width` is relative, `most` limits the graphs, and `snap` rounds to a possible value.
    """
    counts: dict[float, int] = {}
    found = yield from _narrow_down(counts, bounds, target, half_width, most, snap)
    # A response may fall again toward the end, as F1 does when no outside is left to contrast with.
    doublings = range(1, int(math.log2(bounds[1] / bounds[0])) + 1)
    if (
        found.estimate.low == bounds[1]
        and sum(counts.values()) + 2 * _FEW * len(doublings) < most - _FEWEST
    ):
        for value in (snap(bounds[1] / 2**each) for each in doublings):
            counts[value] = max(counts.get(value, 0), 2 * _FEW)
        outcomes = (yield dict(counts))[0]
        top = max(outcomes, key=lambda value: Level(0, *outcomes[value]).response)
        if Level(0, *outcomes[top]).response > target and top > 1.5 * bounds[0]:
            below = yield from _narrow_down(
                counts, (bounds[0], top), target, half_width, most, snap
            )
            return found if below.estimate.low == top else below
    return found


def _narrow_down(
    counts: dict[float, int],
    bounds: tuple[float, float],
    target: float,
    half_width: float,
    most: int,
    snap: Callable[[float], float],
) -> Generator[dict[float, int], Outcomes, Found]:
    ends, wanted = (math.log(bounds[0]), math.log(bounds[1])), math.log1p(half_width)
    centre, reach, each = sum(ends) / 2, (ends[1] - ends[0]) / 4, _FEW
    while True:
        step = _grain(snap, centre)
        reach = max(reach, step)
        around = (min(max(centre + side * reach, ends[0]), ends[1]) for side in (-1, 0, 1))
        for value in (snap(math.exp(x)) for x in around):
            counts[value] = counts.get(value, 0) + each
        variants = [_levels(variant, bounds[1]) for variant in (yield dict(counts))]
        levels, left = variants[0], (most - sum(counts.values())) // 3
        if beyond := _beyond(variants, target, bounds):
            return Found(beyond, True)
        gap = crossing_gap(levels, target, ends)
        near = [
            i
            for i, level in enumerate(levels)
            if abs(level.x - centre) <= _WINDOW * reach + step / 2
        ]
        fit = _fit([[variant[i] for i in near] for variant in variants], target)
        graphs, half = sum(levels[i].parts.size for i in near), (fit.high - fit.low) / 2
        local = reach <= max(_LOCAL, step) and abs(fit.x - centre) <= reach and half < math.inf
        straight = fit.slope * reach <= _STEEPEST or reach <= max(step, wanted / 2)
        precise = local and straight and half <= max(wanted, step / 2) and graphs >= _FEWEST
        if precise or left < 1:
            found = fit[:3] if local else (sum(gap) / 2, *_clear_levels(variants, target, ends))
            return Found(intervals.Estimate(*(float(f"{math.exp(x):.4g}") for x in found)), precise)
        if reach > _LOCAL and reach > step:
            centre, reach = sum(gap) / 2, max((gap[1] - gap[0]) / 4, min(reach / 2.5, _LOCAL))
            centre = next((end for end in ends if end in gap and reach <= _LOCAL), centre)
        elif half == math.inf or not local:
            rising = half < math.inf or (fit.slope > 0 and gap[0] <= fit.x <= gap[1])
            goal = fit.x if rising else sum(gap) / 2
            centre = min(max(goal, centre - 2 * reach, ends[0]), centre + 2 * reach, ends[1])
            # A slope that is lost in the noise needs more graphs, or levels that lie further apart.
            reach = min(reach * (1.3 if fit.slope * reach < _STEEPEST / 2 else 1), _LOCAL)
            each = max(graphs // 4, _FEW)
        else:
            goal = max(0.95 * wanted, half / 1.7)
            centre, reach = fit.x, min(_REACH * goal, _LOCAL, 0.8 * _STEEPEST / fit.slope)
            each = max(math.ceil(graphs * ((half / goal) ** 2 - 1) / 3), graphs // 15, _FEW)
        centre, reach, each = round(centre, 4), round(reach, 4), min(each, left)


def _grain(snap: Callable[[float], float], x: float) -> float:
    """The distance between two possible values."""
    value, factor = snap(math.exp(x)), 1.001
    while snap(value * factor) == value:
        factor *= math.sqrt(factor)
    return math.log(snap(value * factor) / value)


def _levels(outcomes: dict[float, tuple[np.ndarray, np.ndarray]], top: float) -> list[Level]:
    return [Level(math.log(value), *outcomes[value]) for value in sorted(outcomes) if value <= top]


def _fit(variants: list[list[Level]], target: float) -> Crossing:
    with intervals.allowing_for_stopping():
        fit, *others = (fit_crossing(levels, target) for levels in variants)
    shifts = [other.x - fit.x for other in others] or [0.0]
    if not all(map(math.isfinite, [*shifts, fit.low])):
        return fit._replace(low=-math.inf, high=math.inf)
    # Outcomes may have next to no noise, and then the bend of the curve is the larger error.
    bend = math.fsum((level.x - fit.x) ** 2 for level in variants[0]) / len(variants[0]) / 4
    below = math.hypot(fit.x - fit.low, min(*shifts, 0), bend)
    above = math.hypot(fit.high - fit.x, max(*shifts, 0), bend)
    return fit._replace(low=round(fit.x - below, 6), high=round(fit.x + above, 6))


def _side(variants: list[list[Level]], index: int, target: float) -> int:
    """1 if a level is clearly above the target, -1 if it is clearly below, and else 0."""
    found = [intervals.ratio(*levels[index][1:]) for levels in variants]
    return all(each.low > target for each in found) - all(not each.high >= target for each in found)


def _clear_levels(
    variants: list[list[Level]], target: float, ends: tuple[float, float]
) -> tuple[float, float]:
    """Without a curve, the nearest levels that are clearly below and above the target."""
    gap, levels = crossing_gap(variants[0], target, ends), list(enumerate(variants[0]))
    below = (each.x for i, each in levels if each.x <= gap[0] and _side(variants, i, target) < 0)
    above = (each.x for i, each in levels if each.x >= gap[1] and _side(variants, i, target) > 0)
    return max(below, default=-math.inf), min(above, default=math.inf)


def _beyond(
    variants: list[list[Level]], target: float, bounds: tuple[float, float]
) -> intervals.Estimate | None:
    """If an end of the range is clearly on the wrong side, the crossing lies past it."""
    for index, side, interval in ((0, 1, (0, bounds[0])), (-1, -1, (bounds[1], math.inf))):
        level = variants[0][index]
        at_end = level.x == math.log(bounds[index]) and level.parts.size >= _FEWEST
        if at_end and _side(variants, index, target) == side:
            return intervals.Estimate(math.nan, *interval)
    return None
