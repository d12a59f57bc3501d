"""Does a statistic tell a planted graph from a null one? Level, power and risk."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.axes import numeric_axes
from geodetect.studies.common.differences import Outcomes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import null_of, parameters_of
from geodetect.studies.measures.methods import find_statistic
from geodetect.studies.measures.own_model import find_model

_INVALID = "the conditional test rejects far too many null graphs, so its power means little"
_ONE_NULL_GRAPH = (
    "the null is the host alone, so power is the chance that planting raises the statistic"
)

PARAMETERS = (
    planted.PARAMETERS
    | {"calibration": Field(fields.choice(("marginal", "conditional")), "marginal")}
    | planted.method(find_statistic)
)
OPTIONS = {
    "replicates": fields.replicates(1000),
    "level": Field(fields.real(1e-5, 1, closed="low"), 0.05),
    "threshold": Field(fields.word_or(("simulated",), fields.real(0)), "simulated"),
    "calibration_replicates": fields.replicates(None),
    "null_graphs": fields.replicates(None),
    **fields.PRECISION,
}
FUNCTIONS, FOR_MODELS = {"method": find_statistic, "model": find_model}, planted.FOR_MODELS
SCORES = ("power", "level", "risk")
resolve, sample = planted.resolve, planted.sample


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    function, replicates = find_statistic(cell["method"]), options["replicates"]
    models, fixed = (
        [null_of(cell), parameters_of(cell)],
        options["threshold"] != "simulated",
    )
    if fixed and (
        len(options["functions"]) > 1 + bool(find_model(cell["model"]))
        or cell["calibration"] != "marginal"
    ):
        raise InputError(
            "a fixed threshold is on one statistic's scale: give one method, and no calibration"
        )
    if cell["calibration"] == "conditional":
        nulls = _null_count(options, "null_graphs", 0)
        settings = {"null_graphs": nulls}
        return [
            planted.task("p_value", each, replicates, function, settings, calls=nulls + 1)
            for each in models
        ]
    found = [planted.task("statistic", each, replicates, function) for each in models]
    if fixed:
        return found
    # On the graphs that set it, a threshold has its level by construction. So it gets its own.
    count = _null_count(options, "calibration_replicates", replicates)
    return [*found, planted.task("statistic", models[0], count, function, {"table": "calibration"})]


def _null_count(options: dict[str, Any], key: str, usual: int) -> int:
    fewest = math.ceil(round(1 / options["level"], 9)) - 1
    count = options[key] or max(usual, 5 * fewest + 4)
    if count < fewest:
        raise InputError(f"{key} must be at least {fewest} at this level")
    return count


def summarize(results: Results) -> dict[str, list[Record]]:
    return {"summary": [cell | _record(cell, results) for cell in results.experiment.cells]}


def tables(experiment: Experiment) -> list[str]:
    return ["calibration"]


def outcomes(results: Results) -> Iterator[Outcomes]:
    for cell in (cell for cell in results.experiment.cells if cell["k"]):
        _, rejected, _, error = _rejections(cell, results)
        yield Outcomes(cell, rejected, error=error)


def _rejections(
    cell: Cell, results: Results
) -> tuple[float, np.ndarray, np.ndarray, intervals.Estimate]:
    """The threshold; which of the cell's graphs, and of its null's, are rejected; and how far the
    error of a simulated threshold can move the power."""
    options, count = results.experiment.options, results.count(cell)
    rows, null = (results.rows(of(cell), first=count) for of in (parameters_of, null_of))
    threshold, error = options["threshold"], intervals.Estimate(0, 0, 0)
    if cell["calibration"] == "conditional":
        own, others = (each["p_value"].to_numpy() <= options["level"] for each in (rows, null))
        return math.nan, own, others, error
    values = rows["statistic"].to_numpy()
    if threshold == "simulated":
        further = _null_count(options, "calibration_replicates", count)
        simulated = results.rows(null_of(cell), "calibration", further)["statistic"].to_numpy()
        threshold = intervals.critical_value(simulated, options["level"])
        error = intervals.error_of_cut(values, simulated, threshold)
    return threshold, values >= threshold, null["statistic"].to_numpy() >= threshold, error


def _record(cell: Cell, results: Results) -> Record:
    threshold, rejected, false_alarms, error = _rejections(cell, results)
    rows, null_rows = (
        results.rows(of(cell), first=rejected.size) for of in (parameters_of, null_of)
    )
    level, power = intervals.proportion(false_alarms), intervals.proportion(rejected)
    power = intervals.total(power, error).within(0, 1)
    power = power if cell["k"] else intervals.UNKNOWN
    missed = intervals.Estimate(1 - power.value, 1 - power.high, 1 - power.low)
    record = {"replicates": rejected.size, "threshold": threshold}
    record |= level.columns("level") | power.columns("power")
    record |= intervals.total(level, missed).within(0).columns("risk")
    for name in ("W", "statistic"):
        record |= intervals.mean(rows[name]).columns(f"mean_{name}")
        record[f"sd_{name}"] = (
            float(rows[name].to_numpy(float).std(ddof=1)) if rejected.size > 1 else math.nan
        )
        record |= intervals.mean(null_rows[name]).columns(f"null_mean_{name}")
    # A conditional test takes Chung–Lu graphs or rewirings for the null, which it may not be.
    invalid = (
        cell["calibration"] == "conditional" and level.low > 2 * results.experiment.options["level"]
    )
    return record | {"warning": _INVALID if invalid else host_warning(cell)}


def host_warning(cell: Cell) -> str | None:
    return _ONE_NULL_GRAPH if cell["host"] and cell["calibration"] == "marginal" else None


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    captions = {
        "histograms": "The statistic under the null and with a community. The test rejects from "
        "the dashed line on. The end bins hold the tails."
    }
    if with_community := [cell for cell in experiment.cells if cell["k"]]:
        captions["roc"] = "Power against level, over all thresholds."
        captions["power"] = "Power of the test, with 95% intervals."
    if len(numeric_axes(with_community)) > 1:
        captions["heatmap"] = "Power of the test over two parameters."
    return {name: FigureSpec(f"detection.{name}", text) for name, text in captions.items()}
