"""Theorem 3.2: among the vertices above a weight in the window (3.9), the risk vanishes."""

import math
from collections.abc import Iterator

from geodetect.core.checks import InputError
from geodetect.inference.calibration import theorem_window
from geodetect.inference.scoring import risks
from geodetect.studies.claims.evidence import Point, growth, mean_with_error, rounded
from geodetect.studies.common import planted
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.measures.planted_graphs import planted_model

ALONG = "n"
_RISK = "risk (3.8) from the middle of the window"


def tasks(cell: Cell) -> list[Task]:
    rule = planted.rule_of(cell | {"constant": "calibrated"})
    if cell["k"] == 0:
        raise InputError("k must be at least 1 for this claim")
    low, high = theorem_window(planted_model(cell))
    if low >= high:
        raise InputError(f"k = {cell['k']} is too small at n = {cell['n']}: the window is empty")
    middle = rounded(math.sqrt(low * high))
    # The constant is tuned, on pilot graphs, for the members that the theorem is about.
    heaviest = math.ceil(rounded(cell["k"] * (middle / cell["w0"]) ** (1 - cell["tau"])))
    settings = {"min_weights": [middle], "largest_m": heaviest}
    cost = planted.flagging_cost(rule, heaviest)
    return [Task("recovery", rule, cell["replicates"], cost, settings)]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    rows = results.rows(planted.model_of(cell))
    warning = planted.tuning_warning(rows)
    yield Point(_RISK, cell, *mean_with_error(risks(rows)), limit=0, warning=warning)


def verdicts(found: list[Point]) -> Iterator[Record]:
    claim = "Theorem 3.2: with a calibrated constant, the risk falls with n"
    yield from growth(claim, found, _RISK, ALONG, (-math.inf, -0.05))
