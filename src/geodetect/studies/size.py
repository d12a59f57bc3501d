"""How large is the community? The estimates (3.11), or another method's, against the true k."""

import math
from typing import Any

from geodetect.studies.common import comparison, fields, intervals, methods, planted
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results

PARAMETERS = planted.PARAMETERS | {"constant": planted.CONSTANT}
OPTIONS = {
    "method": methods.option(methods.SIZE_ESTIMATORS),
    "replicates": fields.replicates(15),
    "largest_m": Field(fields.integer(1, 1000), 20),
}
resolve, sample = planted.resolve, planted.sample
_ESTIMATES = ("k_hat", "k_hat_unbiased", "k_hat_true_members")


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    if methods.compares(options):
        return comparison.tasks(cell, options)
    settings = {"largest_m": options["largest_m"]}
    cost = planted.flagging_cost(cell, options["largest_m"])._replace(rows=options["largest_m"])
    return [Task("order_statistics", planted.rule_of(cell), options["replicates"], cost, settings)]


def summarize(results: Results) -> dict[str, list[Record]]:
    if methods.compares(results.experiment.options):
        return {"summary": comparison.size_summary(results)}
    summary = []
    for cell in results.experiment.cells:
        rows = results.rows(planted.rule_of(cell))
        by_m = {
            name: rows[name].to_numpy(float).reshape(-1, rows["m"].max()).T for name in _ESTIMATES
        }
        for index in range(rows["m"].max()):
            record = {**cell, "C": rows["C"].iloc[0], "m": index + 1}
            record["replicates"] = by_m["k_hat"][index].size
            # A graph with fewer than m flagged vertices has no estimate.
            record["with_estimate"] = int((by_m["k_hat"][index] > 0).sum())
            for name in _ESTIMATES:
                estimates = by_m[name][index]
                errors = (estimates - cell["k"]) / cell["k"]
                mean = intervals.mean(estimates).within(0)
                if cell["weights"] == "iid" and index < 2:  # m ≤ 2 has no finite variance
                    mean = mean._replace(low=math.nan, high=math.nan)
                record |= mean.columns(name)
                record[f"{name}_rms_error"] = math.sqrt(intervals.mean(errors * errors).value)
            summary.append(record | {"warning": planted.tuning_warning(rows)})
    return {"summary": summary}


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    if methods.compares(experiment.options):
        caption = "The error of each method's size, and how often its 95% interval holds k."
        return {"size": FigureSpec("comparison.sizes", caption)}
    return {
        "size": FigureSpec(
            "size.estimates",
            "The size estimate from the m-th heaviest flagged vertex, as printed and in its "
            "unbiased form: single graphs, and their mean with its 95% interval.",
        )
    }
