"""Theorem 3.2: among the vertices above a weight in the window (3.9), the risk vanishes."""

import math
from collections.abc import Iterator

from geodetect.core.checks import InputError
from geodetect.inference.scoring import risks
from geodetect.studies.claims.evidence import Point, growth, mean_with_error, rounded
from geodetect.studies.common import planted
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.methods import find_estimator

ALONG = "n"
_RISK = "risk (3.8) from the middle of the window"


def tasks(cell: Cell) -> list[Task]:
    rule = parameters_of(cell) | {"constant": "least_risk"}
    if cell["k"] == 0:
        raise InputError("k must be at least 1 for this claim")
    n, k, tau = cell["n"], cell["k"], cell["tau"]
    low, high = cell["w0"] * (n * math.log(n) / k) ** (1 / tau), cell["w0"] * k ** (1 / (tau - 1))
    if low >= high:
        raise InputError(f"k = {cell['k']} is too small at n = {cell['n']}: the window is empty")
    settings = {"min_weights": [rounded(math.sqrt(low * high))], "method": "paper"}
    return [planted.task("recovery", rule, cell["replicates"], find_estimator("paper"), settings)]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    rows = results.rows(parameters_of(cell))
    warning = planted.tuning_warning(rows)
    yield Point(_RISK, cell, *mean_with_error(risks(rows)), limit=0, warning=warning)


def verdicts(found: list[Point]) -> Iterator[Record]:
    claim = "Theorem 3.2: with a calibrated constant, the risk falls with n"
    yield from growth(claim, found, _RISK, ALONG, (-math.inf, -0.05))
