"""Theorem 3.3: k̂_m / k tends to 1 for a fixed m."""

import math
from collections.abc import Iterator

import numpy as np

from geodetect.core.checks import InputError
from geodetect.studies.claims.evidence import Point, agreement, at_largest, mean_with_error
from geodetect.studies.common import planted
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.methods import find_estimator

ALONG = "n"
_M = 10
# The capped error tends to 0 exactly when the ratio tends to 1 in probability.
_RULE = f"capped relative error at m = {_M}"
_TRUE = "the same, from the true members"
_MEAN = "mean of the estimate over k, from the true members"


def tasks(cell: Cell) -> list[Task]:
    if cell["k"] < _M:
        raise InputError(f"k must be at least {_M} for this claim")
    rule = parameters_of(cell) | {"constant": "least_risk"}
    settings, paper = {"largest_m": _M, "method": "paper"}, find_estimator("paper")
    return [planted.task("sizes", rule, cell["replicates"], paper, settings, rows=_M)]


def _capped_errors(ratios: np.ndarray) -> np.ndarray:
    return np.fmin(np.abs(ratios - 1), 1).round(9)  # a missing estimate counts as 1


def points(cell: Cell, results: Results) -> Iterator[Point]:
    from scipy.special import betaincinv, gammaincinv

    rows, k = results.rows(parameters_of(cell) | {"m": _M}), cell["k"]
    finite = limit = np.ones(1)
    if cell["weights"] == "iid":
        # The share of the distribution above the m-th largest of k weights is Beta(m, k - m + 1).
        levels = (np.arange(20_000) + 0.5) / 20_000
        finite, limit = _M / k / betaincinv(_M, k - _M + 1, levels), _M / gammaincinv(_M, levels)
    flagged, true = rows["k_hat"].to_numpy() / k, rows["k_hat_true_members"].to_numpy() / k
    expected, in_the_limit = _capped_errors(finite).mean(), _capped_errors(limit).mean()
    measured, warning = mean_with_error(_capped_errors(flagged)), planted.tuning_warning(rows)
    yield Point(_RULE, cell, *measured, limit=in_the_limit, warning=warning)
    yield Point(_TRUE, cell, *mean_with_error(_capped_errors(true)), expected, in_the_limit)
    yield Point(_MEAN, cell, *mean_with_error(true.round(9)), finite.mean(), limit.mean())


def verdicts(found: list[Point]) -> Iterator[Record]:
    claim = f"Theorem 3.3: the relative error at m = {_M} is small for large n"
    yield from at_largest(claim, found, _RULE, ALONG, (-math.inf, 0.15))
    claim = "From the true members, that error has its finite-n value"
    yield from agreement(claim, found, _TRUE, ALONG)
    claim = "From the true members, the mean is k m / (m - 1), or k with quantile weights"
    yield from agreement(claim, found, _MEAN, ALONG)
