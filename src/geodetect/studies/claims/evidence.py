"""Measurements with standard errors, and the rules that turn them into verdicts."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.text import describe, to_text
from geodetect.studies.common.axes import varying
from geodetect.studies.common.interface import Cell, Record

# Wide, since one table holds dozens of verdicts and W has a long tail.
STANDARD_ERRORS = 4
_INTEGRATION_ERROR = 2e-3  # relative, of the expectations, which are numerical integrals
_JACKKNIFE_GROUPS = 200


def rounded(value: float) -> float:
    """Five digits: more than is known, and fewer than differ between machines."""
    return float(f"{value:.5g}")


@dataclass(frozen=True)
class Point:
    """A quantity measured in one cell."""

    quantity: str
    cell: Cell
    measured: float
    error: float
    expected: float = math.nan  # at this n
    limit: float = math.nan
    warning: str | None = None

    def record(self) -> Record:
        numbers = ("measured", "error", "expected", "limit")
        values = {name: rounded(getattr(self, name)) for name in numbers}
        return {"quantity": self.quantity, **self.cell, **values, "warning": self.warning}


def jackknife(statistic: Callable[..., float], *columns: ArrayLike) -> tuple[float, float]:
    """A function of the means of some columns, with one row per graph, and its standard error."""
    rows = np.column_stack([np.asarray(column, float) for column in columns])
    if len(rows) == 0:
        return math.nan, math.nan
    groups = np.array_split(rows, min(len(rows), _JACKKNIFE_GROUPS))
    total = rows.sum(axis=0)
    with np.errstate(all="ignore"):  # an empty class has NaN, which no verdict accepts
        without = [statistic(*(total - g.sum(axis=0)) / (len(rows) - len(g))) for g in groups]
        error = float(np.std(without)) * math.sqrt(len(groups) - 1)
        return float(statistic(*total / len(rows))), error


def mean_with_error(values: ArrayLike) -> tuple[float, float]:
    return jackknife(lambda mean: mean, values)


def series(points: Sequence[Point], quantity: str, along: str) -> Iterator[tuple[str, list[Point]]]:
    """The points of a quantity, grouped by all else that varies, and sorted by `along`."""
    chosen = [point for point in points if point.quantity == quantity]
    cells = [{along: point.cell[along]} | point.cell for point in chosen]
    others = [name for name in varying(cells) if name not in (along, "replicates")]
    groups: dict[str, list[Point]] = {}
    for point in chosen:
        label = describe({name: point.cell.get(name) for name in others}).replace("k_rule", "k")
        groups.setdefault(label, []).append(point)
    for label, group in groups.items():
        yield label, sorted(group, key=lambda point: point.cell[along])


def agreement(claim: str, points: Sequence[Point], quantity: str, along: str) -> Iterator[Record]:
    """Is every point of a series at its finite-n expectation? The row shows the farthest."""
    for label, group in series(points, quantity, along):
        off = [p for p in group if _miss(p) > 1 and p.error > 0]
        worst = max(off or group, key=lambda p: math.inf if math.isnan(_miss(p)) else _miss(p))
        sharp = any(STANDARD_ERRORS * p.error <= abs(p.expected) / 2 + 1e-9 for p in group)
        verdict = "fails" if off else "holds" if sharp and _miss(worst) <= 1 else "inconclusive"
        place = f"{along}={to_text(worst.cell[along])}, the farthest of {len(group)}"
        prediction = f"{worst.expected:.4g}"
        yield _row(claim, (label, place), prediction, (worst.measured, worst.error), verdict)


def _miss(point: Point) -> float:
    """The distance from the expectation, as a share of that which is allowed."""
    margin = STANDARD_ERRORS * point.error + _INTEGRATION_ERROR * abs(point.expected) + 1e-9
    return abs(point.measured - point.expected) / margin


def at_largest(
    claim: str, points: Sequence[Point], quantity: str, along: str, allowed: tuple[float, float]
) -> Iterator[Record]:
    """Does the last point of each series lie in a range?"""
    for label, (*_, last) in series(points, quantity, along):
        place = f"{along}={to_text(last.cell[along])}"
        yield _in_range(claim, (label, place), (last.measured, last.error), allowed)


def growth(
    claim: str,
    points: Sequence[Point],
    quantity: str,
    along: str,
    allowed: tuple[float, float] | Callable[[list[Point]], tuple[float, float]],
) -> Iterator[Record]:
    """Does the exponent of each series, on log-log axes, lie in a range?"""
    for label, group in series(points, quantity, along):
        x = np.array([point.cell[along] for point in group], float)
        values, errors = np.array([(point.measured, point.error) for point in group]).T
        slope = math.nan, math.nan
        if x[0] < x[-1] and (values > 0).all():
            centred = np.log(x) - np.log(x).mean()
            factors = centred / (centred * centred).sum()
            slope = (factors * np.log(values)).sum(), math.hypot(*(factors * errors / values))
        place = f"exponent in {along}, from {to_text(x[0])} to {to_text(x[-1])}"
        yield _in_range(
            claim, (label, place), slope, allowed(group) if callable(allowed) else allowed
        )


def _in_range(
    claim: str, setting: Sequence[str], measured: tuple[float, float], allowed: tuple[float, float]
) -> Record:
    (value, error), (low, high) = measured, allowed
    least, most = value - STANDARD_ERRORS * error, value + STANDARD_ERRORS * error
    verdict = "holds" if low <= least and most <= high else "inconclusive"
    if most < low or least > high:
        verdict = "fails"
    prediction = f"{low:.3g} to {high:.3g}"
    if math.isinf(high - low):
        prediction = f"at least {low:.3g}" if math.isinf(high) else f"at most {high:.3g}"
    return _row(claim, setting, prediction, measured, verdict)


def _row(
    claim: str, setting: Sequence[str], prediction: str, measured: tuple[float, float], verdict: str
) -> Record:
    return {
        "claim": claim,
        "setting": "; ".join(filter(None, setting)),
        "prediction": prediction,
        "measured": rounded(measured[0]),
        "error": float(f"{measured[1]:.2g}"),
        "verdict": verdict,
    }
