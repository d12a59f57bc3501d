"""Where a rising response crosses a target, from noisy outcomes at a few values of a parameter.

Here x is the logarithm of that value. Sums are exact and results rounded, so machines agree.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geodetect.studies.common import intervals

_ANCHOR = 0.5  # graphs at the target, at both ends, which keep the slope of a clean step finite
_NEWTON_STEPS = 60


class Level(NamedTuple):
    """The graphs at one value. The response is the sum of the parts over that of the wholes."""

    x: float
    parts: np.ndarray
    wholes: np.ndarray

    @property
    def response(self) -> float:
        return int(self.parts.sum()) / max(int(self.wholes.sum()), 1)


class Crossing(NamedTuple):
    x: float
    low: float  # of its 95% interval, which is unbounded unless the slope is clearly positive
    high: float
    slope: float  # of the log odds


def crossing_gap(
    levels: Sequence[Level], target: float, bounds: tuple[float, float]
) -> tuple[float, float]:
    """The two levels between which the best rising fit crosses. It assumes no shape."""
    excess = (level.parts.size * (level.response - target) for level in levels)
    sums = [round(each, 9) for each in itertools.accumulate(excess, initial=0.0)]
    ends, best = [bounds[0], *(level.x for level in levels), bounds[1]], min(sums)
    return ends[sums.index(best)], ends[len(sums) - sums[::-1].index(best)]


def fit_crossing(levels: Sequence[Level], target: float) -> Crossing:
    """From a logistic curve through levels near the crossing, with Fieller's interval."""
    graphs, total = (sum(map(count, levels)) for count in (_graphs, _total))
    if len(levels) < 2 or total == 0:
        return Crossing(math.nan, -math.inf, math.inf, 0.0)
    centre = math.fsum(level.x * _total(level) for level in levels) / total
    anchor, goal = _ANCHOR * total / graphs, math.log(target / (1 - target))
    points = [(level.x - centre, level.response, float(_total(level))) for level in levels]
    binary = all((level.wholes == 1).all() for level in levels)
    anchor *= 1 if binary else 1e-3  # a ratio of large counts varies far less than a 0 or 1
    points += [(level.x - centre, target, anchor) for level in (levels[0], levels[-1])]
    line, inverse = _logistic_fit(points, goal)
    # Levels that the curve misses by more than chance show that it is the wrong shape.
    chances = [(y, weight, _chance(line, x)) for x, y, weight in points[:-2]]
    misfit = math.fsum(
        weight * (y - p) ** 2 / (p * (1 - p) + 1 / graphs) for y, weight, p in chances
    )
    covariance = inverse * max(misfit / max(len(levels) - 2, 1), 1)
    if not binary:  # the vertices of a graph are dependent, so graphs are the units
        squares = [
            (x, _squares(level, _chance(line, x)))
            for level, (x, *_) in zip(levels, points, strict=False)
        ]
        covariance = inverse @ _moments(squares) @ inverse * graphs / max(graphs - 2, 1)
    height, slope = line[0] - goal, line[1]
    spread = covariance * intervals.student(max(graphs - 2, 1)) ** 2
    if slope <= 0 or (a := slope * slope - spread[1, 1]) <= 0:
        return Crossing(
            centre - height / slope if slope > 0 else math.nan, -math.inf, math.inf, slope
        )
    b, c = height * slope - spread[0, 1], height * height - spread[0, 0]
    root = math.sqrt(max(b * b - a * c, 0.0))
    found = centre - height / slope, centre - (b + root) / a, centre - (b - root) / a, slope
    return Crossing(*(round(float(value), 7) for value in found))


def _graphs(level: Level) -> int:
    return level.parts.size


def _total(level: Level) -> int:
    return int(level.wholes.sum())


def _squares(level: Level, chance: float) -> float:
    return math.fsum(np.square(level.parts - chance * level.wholes))


def _chance(line: np.ndarray, x: float) -> float:
    return 1 / (1 + math.exp(-min(max(line[0] + line[1] * x, -30), 30)))


def _moments(weighted: list[tuple[float, float]]) -> np.ndarray:
    sums = [math.fsum(weight * x**order for x, weight in weighted) for order in range(3)]
    return np.array([sums[:2], sums[1:]])


def _logistic_fit(
    points: list[tuple[float, float, float]], start: float
) -> tuple[np.ndarray, np.ndarray]:
    """The line of the log odds through (x, response, weight), and its inverse information."""
    line, width = np.array([start, 0.0]), max(abs(x) for x, _, _ in points)
    for _ in range(_NEWTON_STEPS):
        fitted = [(x, y, weight, _chance(line, x)) for x, y, weight in points]
        inverse = np.linalg.pinv(
            _moments([(x, weight * p * (1 - p)) for x, _, weight, p in fitted])
        )
        step = inverse @ _moments([(x, weight * (y - p)) for x, y, weight, p in fitted])[0]
        size = abs(step[0]) + abs(step[1]) * width
        line = line + step / max(size, 1)  # a full step can overshoot where the curve is flat
        if size < 1e-11:
            break
    return line, inverse
