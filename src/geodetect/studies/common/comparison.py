"""The identification and size studies when they compare methods. They share their graphs' rows."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from geodetect.core.text import describe
from geodetect.studies.common import intervals, planted
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.methods import method_cost
from geodetect.studies.common.results import Results

if TYPE_CHECKING:
    import pandas as pd

WITH_PROBABILITIES = ("propagation", "propagation_degrees", "genie")
_MULTIPLES_OF_W0 = (1, 2, 5, 10, 20, 50, 100)
_OTHER_ROWS = 11  # a graph's own, and one for each band of probability


def min_weights(cell: Cell, options: dict[str, Any]) -> list[float]:
    return sorted(options.get("min_weights") or [cell["w0"] * each for each in _MULTIPLES_OF_W0])


def parameters_of(cell: Cell, method: str) -> Cell:
    return planted.model_of(cell) | _choice(cell, method)


def _choice(cell: Cell, method: str) -> Cell:
    """Only the paper's method takes the constant, so the others run once for a list of them."""
    return {"constant": cell["constant"] if method == "paper" else None, "method": method}


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    pilots = planted.flagging_cost(cell | {"constant": "calibrated"}).setup_seconds
    setups = {"paper": 5 * pilots * (cell["constant"] == "calibrated"), "paper_best": 3 * pilots}
    rows = len(min_weights(cell, options)) + _OTHER_ROWS
    return [
        Task(
            "estimates",
            parameters_of(cell, method),
            options["replicates"],
            method_cost(cell, method)._replace(setup_seconds=setups.get(method, 0), rows=rows),
            {"min_weights": min_weights(cell, options)},
        )
        for method in options["method"]
    ]


def each_method(results: Results, table: str) -> Iterator[tuple[Record, "pd.DataFrame"]]:
    """For each cell and method, the start of a summary's row, and its rows in `table`."""
    cells, methods = results.experiment.cells, results.experiment.options["method"]
    records = (cell | _choice(cell, method) for cell in cells for method in methods)
    for record in {describe(record): record for record in records}.values():
        yield record, results.rows(parameters_of(record, record["method"]), table)


def has_probabilities(options: dict[str, Any]) -> bool:
    return any(method in WITH_PROBABILITIES for method in options["method"])


def size_summary(results: Results) -> list[Record]:
    """A graph in which no community is found has the size 0, and counts with its whole error."""
    summary = []
    for record, rows in each_method(results, "replicates"):
        k, errors = record["k"], rows["size"].to_numpy() / record["k"] - 1
        coverage = intervals.proportion((rows["size_low"] <= k) & (k <= rows["size_high"]))
        if rows["size_low"].isna().all():
            coverage = intervals.Estimate(math.nan, math.nan, math.nan)
        summary.append(
            {
                **record,
                "replicates": len(rows),
                "with_estimate": int(np.count_nonzero(rows["size"] > 0)),
                "converged": int(rows["converged"].sum()),
                **intervals.mean(errors).columns("bias"),
                **_root_mean_square(errors).columns("rms_error"),
                **coverage.columns("coverage"),
                "warning": planted.tuning_warning(rows),
            }
        )
    return summary


def _root_mean_square(errors: np.ndarray) -> intervals.Estimate:
    """Squares are skewed, so the interval is symmetric in ratio and not in difference."""
    square = intervals.mean(errors * errors)
    low = square.value * square.value / square.high if square.value else math.nan
    return intervals.Estimate(*map(math.sqrt, (square.value, low, square.high)))


def reliability(results: Results) -> list[Record]:
    """For each band of stated probability, the share of its vertices that are members."""
    return [
        {
            **record,
            "probability_from": start,
            "vertices": int(band["vertices"].sum()),
            "stated": intervals.ratio(band["expected"], band["vertices"]).value,
            **intervals.ratio(band["members"], band["vertices"]).within(0, 1).columns("observed"),
        }
        for record, rows in each_method(results, "by_probability")
        for start, band in rows.groupby("probability_from")
    ]
