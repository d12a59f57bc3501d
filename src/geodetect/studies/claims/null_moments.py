"""Proposition 5.3: the mean and the variance of W in the null model."""

import math
from collections.abc import Iterator

from geodetect.core.checks import InputError
from geodetect.models.expectations import mean_w, null_power_sum, null_variance_w
from geodetect.studies.claims.evidence import Point, agreement, at_largest, mean_with_error
from geodetect.studies.claims.moments import triangle_task, variance_with_error
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.planted_graphs import planted_model

ALONG = "n"


def tasks(cell: Cell) -> list[Task]:
    if cell["k"]:
        raise InputError("k must be 0 for this claim, which is about the null model")
    return [triangle_task(cell, cell["replicates"])]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    model, values = planted_model(cell), results.rows(parameters_of(cell))["W"]
    yield Point("mean of W", cell, *mean_with_error(values), mean_w(model), 1 / 6)
    # Rare triangles of light vertices carry the variance. A sample that has met none of them
    # would also understate its own error.
    variance, error = variance_with_error(values)
    error = max(error, math.sqrt(null_power_sum(model, 4) / len(values)))
    limit = 1 / (6 * model.mu**3)
    yield Point("variance of W", cell, variance, error, null_variance_w(model), limit)


def verdicts(found: list[Point]) -> Iterator[Record]:
    yield from agreement("The null mean of W has its finite-n value", found, "mean of W", ALONG)
    yield from agreement(
        "The null variance of W has its finite-n value", found, "variance of W", ALONG
    )
    for claim, limit in (
        ("(5.15): the null mean is near 1/6", 1 / 6),
        ("(5.5): the null mean is near 1", 1),
    ):
        allowed = 0.9 * limit, 1.1 * limit
        yield from at_largest(claim, found, "mean of W", ALONG, allowed)
