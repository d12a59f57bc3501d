"""When can the two communities of the geometric kernel block model be recovered exactly?"""

import itertools
import math
from typing import Any

from geodetect.block_model.model import BlockSample
from geodetect.core.checks import InputError
from geodetect.core.elementary import log
from geodetect.studies.common import block, fields, intervals
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.measures.block_graphs import MODEL_KEYS, block_samples
from geodetect.studies.measures.block_labels import ESTIMATORS

_FIGURES = {
    "sample": "The first graph, with its true labels and each estimator's. Rings mark errors.",
    "rate": "The share of graphs whose labels were all recovered, with 95% intervals.",
    "wrong_share": "The mean share of wrong labels, with 95% intervals. Guessing gives one half.",
    "phase": "The rate of exact recovery over p and q, and the curve on which λI = 1.",
    "errors": "The mean number of wrong labels against n, beside lines of slope 1 - λI.",
    "time": "Median CPU time for one graph against its edges. Other jobs ran meanwhile.",
}
_MOST_VERTICES_DRAWN = 50_000
_CURVE_STEPS = 40

PARAMETERS, ONLY_WITH, resolve = block.PARAMETERS, block.ONLY_WITH, block.resolve
OPTIONS = {
    "replicates": fields.replicates(100),
    "estimators": Field(fields.one_or_more(fields.choice(ESTIMATORS)), ["genie", "grow"]),
    "figures": Field(fields.one_or_more(fields.choice(_FIGURES)), ["rate"]),
}


def task_of(cell: Cell, estimators: list[str]) -> Cell:
    """The columns that pick out a cell's rows."""
    names = " ".join(name for name in ESTIMATORS if name in estimators)
    return block.model_of(cell) | {"estimators": names or "none"}


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    wanted, vertices = options["figures"], block.model_of(cell)["intensity"] * cell["n"]
    if "sample" in wanted and not 20 <= vertices <= _MOST_VERTICES_DRAWN:
        raise InputError(
            f"the figure sample draws from 20 to {_MOST_VERTICES_DRAWN:,} vertices, but "
            f"intensity times n is {vertices:,.0f}"
        )
    if "phase" in wanted and (cell["p"] is None or cell["intensity"] is None):
        raise InputError("the figure phase needs a kernel with p and q, and a fixed intensity")
    # Sampling alone is a task of its own, so that timings.csv tells it from recovery.
    lists: list[list[str]] = [options["estimators"]] + [[]] * ("time" in wanted)
    return [
        Task(
            "block_labels",
            task_of(cell, names),
            options["replicates"],
            block.cost(cell, names),
            {"keep_first": "sample" in wanted and bool(names)},
        )
        for names in lists
    ]


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> BlockSample:
    return block_samples(parameters, seed)(replicate)


def summarize(results: Results) -> dict[str, list[Record]]:
    cells, options = results.experiment.cells, results.experiment.options
    summary = [record for cell in cells for record in _records(cell, results)]
    tables = {"summary": summary}
    if "errors" in options["figures"]:
        tables["slopes"] = _slopes(summary)
    if "phase" in options["figures"]:
        tables["threshold"] = _threshold_grids(cells)
    return tables


def _theory(cell: Cell) -> Record:
    unit, intensity = block.unit_model(cell), block.model_of(cell)["intensity"]
    lambda_i, lambda_s = intensity * unit.information(), intensity * unit.informative_range()
    verdict = unit.threshold().scaled(intensity)
    numbers = {
        "information": unit.information(),
        "lambda_i": lambda_i,
        "lambda_s": lambda_s,
        "lambda_mean_i": intensity * unit.mean_information(),
    }
    return {name: float(f"{value:.10g}") for name, value in numbers.items()} | {
        "recovery": verdict.verdict,
        "failed_condition": " and ".join(verdict.failed),
    }


def _records(cell: Cell, results: Results) -> list[Record]:
    names = results.experiment.options["estimators"]
    rows = results.rows(task_of(cell, names))
    shared = block.model_of(cell) | _theory(cell) | {"replicates": len(rows)}
    shared |= {"mean_vertices": rows["vertices"].mean(), "mean_edges": rows["edges"].mean()}
    records = []
    for name in (name for name in ESTIMATORS if name in names):
        errors = rows[f"errors_{name}"].to_numpy(float)
        record = shared | {"estimator": name} | intervals.proportion(errors == 0).columns("exact")
        record |= intervals.mean(errors).within(0).columns("errors")
        record |= intervals.ratio(errors, rows["vertices"]).within(0, 0.5).columns("wrong_share")
        if "genie" in names and name != "genie":
            behind = intervals.paired_difference(rows["errors_genie"] == 0, errors == 0)
            record |= behind.columns("behind_genie")
        if name == "grow":
            missed = rows["grow_log_likelihood_ratio"] < 0
            record["less_likely_than_truth"] = float(missed.mean())
        records.append(record)
    return records


def _slopes(summary: list[Record]) -> list[Record]:
    """Of log errors against log n, between the smallest and the largest n with any error."""
    keys = [key for key in (*MODEL_KEYS, "lambda_i", "estimator") if key != "n"]
    lines: dict[tuple[Any, ...], list[Record]] = {}
    for record in sorted(summary, key=lambda record: record["n"]):
        lines.setdefault(tuple(record[key] for key in keys), []).append(record)
    slopes = []
    for line in lines.values():
        record = {key: line[0][key] for key in keys}
        record["predicted"] = round(1 - line[0]["lambda_i"], 10)
        seen = [point for point in line if point["errors"] > 0]
        if len(seen) > 1:
            ends, span = (seen[0], seen[-1]), log(seen[-1]["n"] / seen[0]["n"])
            slope = log(seen[-1]["errors"] / seen[0]["errors"]) / span
            half = math.hypot(*(end["errors_high"] / end["errors"] - 1 for end in ends)) / span
            record |= {"n_from": seen[0]["n"], "n_to": seen[-1]["n"]}
            record |= intervals.Estimate(slope, slope - half, slope + half).columns("slope")
        slopes.append(record)
    return slopes


def plane_of(cell: Cell) -> Cell:
    """What the cells of one phase diagram's threshold share."""
    return {key: cell[key] for key in MODEL_KEYS if key not in ("n", "p", "q")}


def _threshold_grids(cells: list[Cell]) -> list[Record]:
    """λI over all p and q, on a grid that is finest at 0 and 1, where it changes fastest."""
    even = [step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1)]
    ticks = [round(x * x * (3 - 2 * x), 10) for x in even]
    records = []
    for plane in {repr(plane): plane for plane in map(plane_of, cells)}.values():
        for p, q in itertools.product(ticks, ticks):
            # I is symmetric in p and q, so the two halves share their models.
            unit = block.unit_model(plane | {"p": max(p, q), "q": min(p, q)})
            records.append(
                plane | {"p": p, "q": q, "lambda_i": plane["intensity"] * unit.information()}
            )
    return records


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    wanted = experiment.options["figures"]
    return {name: FigureSpec(f"block_model.{name}", _FIGURES[name]) for name in wanted}
