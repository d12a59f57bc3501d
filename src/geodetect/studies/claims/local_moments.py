"""Propositions 6.1 to 6.3: W(a) by type and weight."""

import itertools
import math
import operator
from collections.abc import Iterator

from geodetect.models.expectations import mean_local
from geodetect.studies.claims.evidence import Point, agreement, at_largest, growth, jackknife
from geodetect.studies.claims.moments import class_task
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.planted_graphs import planted_model

ALONG = "weight_from"
_OUTSIDE = "type A: mean of 2μ W(a)"
_INSIDE = "type B: mean of w W(a) / n"
_SPREAD = "type B: variance of w W(a) / n"


def _class_edges(cell: Cell) -> list[float]:
    return [cell["w0"] * factor for factor in (8, 16, 32, 64, 128)]


def tasks(cell: Cell) -> list[Task]:
    return [class_task(cell, _class_edges(cell))]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    model = planted_model(cell)
    for low, high in itertools.pairwise(_class_edges(cell)):
        place = {"weight_from": low}
        a, b = (results.rows(parameters_of(cell) | place | {"member": m}) for m in (0, 1))
        place = cell | place
        measured = jackknife(operator.truediv, 2 * model.mu * a["sum_W_a"], a["vertices"])
        yield Point(
            _OUTSIDE, place, *measured, 2 * model.mu * mean_local(model, False, low, high), 1
        )
        measured = jackknife(operator.truediv, b["sum_score"], b["vertices"])
        yield Point(_INSIDE, place, *measured, mean_local(model, True, low, high, 1) / model.n)
        sums = b["vertices"], b["sum_score"], b["sum_squared_score"]
        yield Point(_SPREAD, place, *jackknife(lambda m, x, xx: xx / m - (x / m) ** 2, *sums))


def verdicts(found: list[Point]) -> Iterator[Record]:
    for kind, quantity in (("A", _OUTSIDE), ("B", _INSIDE)):
        claim = f"The mean of W(a) for type {kind} has its finite-n value"
        yield from agreement(claim, found, quantity, ALONG)
    claim = "Proposition 6.1: for type A, 2μ E[W(a)] is at most about 1"
    yield from at_largest(claim, found, _OUTSIDE, ALONG, (-math.inf, 1.1))
    claim = "Proposition 6.2: for type B, w E[W(a)] does not fall with w"
    yield from growth(claim, found, _INSIDE, ALONG, (-0.1, math.inf))
    claim = "Proposition 6.3: w² Var(W(a)) falls as 1 / w or faster"
    yield from growth(claim, found, _SPREAD, ALONG, (-math.inf, -0.9))
