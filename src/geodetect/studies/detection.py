"""Does a statistic tell a planted graph from a null one? Level, power and risk."""

import math
from typing import Any

from geodetect.core.checks import InputError
from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.axes import numeric_axes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.measures.methods import find_statistic
from geodetect.studies.measures.own_model import find_model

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
}
FUNCTIONS, FOR_MODELS = {"method": find_statistic, "model": find_model}, planted.FOR_MODELS
resolve, sample = planted.resolve, planted.sample


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    function, replicates = find_statistic(cell["method"]), options["replicates"]
    models, fixed = (
        [planted.null_of(cell), planted.parameters_of(cell)],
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


def _record(cell: Cell, results: Results) -> Record:
    options, null = results.experiment.options, planted.null_of(cell)
    rows, null_rows = results.rows(planted.parameters_of(cell)), results.rows(null)
    values, threshold = rows["statistic"].to_numpy(), options["threshold"]
    if cell["calibration"] == "conditional":
        threshold = math.nan
        power, level = (
            intervals.proportion(each["p_value"] <= options["level"]) for each in (rows, null_rows)
        )
    else:
        if threshold == "simulated":
            simulated = results.rows(null, "calibration")["statistic"].to_numpy()
            threshold = intervals.critical_value(simulated, options["level"])
            power = intervals.share_above_quantile(values, simulated, threshold)
        else:
            power = intervals.proportion(values >= threshold)
        level = intervals.proportion(null_rows["statistic"] >= threshold)
    power = power if cell["k"] else intervals.UNKNOWN
    missed = intervals.Estimate(1 - power.value, 1 - power.high, 1 - power.low)
    record = {"replicates": values.size, "threshold": threshold}
    record |= level.columns("level") | power.columns("power")
    record |= intervals.total(level, missed).within(0).columns("risk")
    for name in ("W", "statistic"):
        record |= intervals.mean(rows[name]).columns(f"mean_{name}")
        record[f"sd_{name}"] = (
            float(rows[name].to_numpy(float).std(ddof=1)) if values.size > 1 else math.nan
        )
        record |= intervals.mean(null_rows[name]).columns(f"null_mean_{name}")
    alone = cell["host"] and cell["calibration"] == "marginal"
    return record | {"warning": _ONE_NULL_GRAPH if alone else None}


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    captions = {
        "histograms": "The statistic under the null and with a community. The test rejects from "
        "the dashed line on."
    }
    if with_community := [cell for cell in experiment.cells if cell["k"]]:
        captions["roc"] = "Power against level, over all thresholds."
        captions["power"] = "Power of the test, with 95% intervals."
    if len(numeric_axes(with_community)) > 1:
        captions["heatmap"] = "Power of the test over two parameters."
    return {name: FigureSpec(f"detection.{name}", text) for name, text in captions.items()}
