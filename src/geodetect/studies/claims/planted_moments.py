"""Proposition 5.4: the community adds to the mean and the variance of W in proportion to k."""

from collections.abc import Iterator
from dataclasses import replace

from geodetect.core.checks import InputError
from geodetect.models.expectations import limit_per_member, mean_w, null_variance_w
from geodetect.studies.claims.evidence import Point, agreement, growth, mean_with_error
from geodetect.studies.claims.moments import triangle_task, variance_with_error
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.planted_graphs import planted_model

ALONG = "k"
_MEAN, _VARIANCE = "mean of W above the null's", "variance of W above the null's"


def tasks(cell: Cell) -> list[Task]:
    if cell["k"] == 0 or cell["scaling"] != "dense":
        raise InputError("k must be at least 1, and scaling dense, for this claim")
    return [triangle_task(cell, cell["replicates"])]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    model, values = planted_model(cell), results.rows(parameters_of(cell))["W"]
    null = replace(model, k=0)
    null_mean, limit = mean_w(null), model.k * limit_per_member(model)
    yield Point(_MEAN, cell, *mean_with_error(values - null_mean), mean_w(model) - null_mean, limit)
    variance, error = variance_with_error(values)
    yield Point(_VARIANCE, cell, variance - null_variance_w(null), error)


def verdicts(found: list[Point]) -> Iterator[Record]:
    yield from agreement("The planted mean of W has its finite-n value", found, _MEAN, ALONG)
    claim = "Proposition 5.4: the {} grows linearly in k"
    yield from growth(claim.format("mean"), found, _MEAN, ALONG, (0.9, 1.1))
    yield from growth(claim.format("variance"), found, _VARIANCE, ALONG, (0.9, 1.1))
