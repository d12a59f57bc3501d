"""When can the two communities of the geometric kernel block model be recovered exactly?"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from geodetect.core.checks import InputError
from geodetect.core.elementary import log
from geodetect.core.text import describe
from geodetect.studies.common import block, fields, intervals
from geodetect.studies.common.differences import Outcomes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.own_parameters import function_name
from geodetect.studies.common.results import Results
from geodetect.studies.measures.block_graphs import MODEL_KEYS, block_samples
from geodetect.studies.measures.block_labels import ESTIMATORS, find_own_estimator
from geodetect.studies.measures.own_model import find_model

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
FUNCTIONS, ALIASES = (
    {"estimators": find_own_estimator, "model": find_model},
    {"method": "estimators"},
)
FOR_MODELS = ("n", "d", "intensity", "p", "q", "radius", "scale")
OPTIONS = {
    "replicates": fields.replicates(100),
    "estimators": Field(fields.one_or_more(function_name(find_own_estimator)), ["genie", "grow"]),
    "figures": Field(fields.one_or_more(fields.choice(_FIGURES)), ["rate"]),
    **fields.PRECISION,
}
SCORES = ("exact", "wrong_share")


def estimators_of(options: dict[str, Any]) -> list[str]:
    """Ours in their usual order, and then the user's."""
    return sorted(options["estimators"], key=lambda name: (*ESTIMATORS, name).index(name))


def row_of(cell: Cell, name: str | None, options: dict[str, Any]) -> Cell:
    """The model's parameters, and those of one estimator. The other axes are blank."""
    axes = {function: each["axes"] for function, each in options["functions"].items()}
    used = axes.get(name, []) + axes.get(cell["model"], [])
    own = {key: cell[key] if key in used else None for keys in axes.values() for key in keys}
    return block.model_of(cell) | {"model": cell["model"]} | own


def task_of(cell: Cell, name: str | None, options: dict[str, Any]) -> Cell:
    """The columns that pick out the rows with an estimator. None stands for sampling alone."""
    shared = " ".join(each for each in ESTIMATORS if each in options["estimators"])
    names = {"estimators": shared if name in ESTIMATORS else name or "none"}
    return row_of(cell, name, options) | names | {"method": None if name in ESTIMATORS else name}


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
    names: list[str | None] = [*estimators_of(options), *[None] * ("time" in wanted)]
    return [
        Task(
            "block_labels",
            parameters := task_of(cell, name, options),
            options["replicates"],
            block.cost(cell, parameters["estimators"].split() if name else []),
            {"keep_first": "sample" in wanted and bool(name)},
            tuple(filter(None, [parameters["method"], cell["model"]])),
        )
        for name in names
    ]


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> Any:
    return block_samples(parameters, seed)(replicate)


def summarize(results: Results) -> dict[str, list[Record]]:
    cells, options = results.experiment.cells, results.experiment.options
    summary = [_record(cell, name, results) for cell, name in _each_estimator(results)]
    tables = {"summary": summary}
    if "errors" in options["figures"]:
        tables["slopes"] = _slopes(summary, [*row_of(cells[0], None, options)])
    if "phase" in options["figures"]:
        tables["threshold"] = _threshold_grids(cells)
    return tables


def tables(experiment: Experiment) -> list[str]:
    return ["slopes", "threshold", "sample_vertices", "sample_edges"]


def outcomes(results: Results) -> Iterator[Outcomes]:
    options = results.experiment.options
    for cell, name in _each_estimator(results):
        rows = results.rows(task_of(cell, name, options), first=results.count(cell))
        exact = rows[f"errors_{name}"].to_numpy() == 0
        yield Outcomes(row_of(cell, name, options) | {"method": name}, exact)


def _each_estimator(results: Results) -> list[tuple[Cell, str]]:
    """Each once, though cells may differ only in the parameters of another."""
    cells, options = results.experiment.cells, results.experiment.options
    pairs = itertools.product(cells, estimators_of(options))
    return list({(describe(row_of(*pair, options)), pair[1]): pair for pair in pairs}.values())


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


def _record(cell: Cell, name: str, results: Results) -> Record:
    options = results.experiment.options
    rows = results.rows(task_of(cell, name, options), first=results.count(cell))
    errors = rows[f"errors_{name}"].to_numpy(float)
    record = row_of(cell, name, options) | _theory(cell) | {"replicates": len(rows)}
    record |= {"mean_vertices": rows["vertices"].mean(), "mean_edges": rows["edges"].mean()}
    record |= {"estimator": name, "method": name}
    record |= intervals.proportion(errors == 0).columns("exact")
    record |= intervals.mean(errors).within(0).columns("errors")
    record |= intervals.ratio(errors, rows["vertices"]).within(0, 0.5).columns("wrong_share")
    if "genie" in options["estimators"] and name != "genie":
        genie = results.rows(task_of(cell, "genie", options), first=len(rows))["errors_genie"]
        record |= intervals.paired_difference(genie == 0, errors == 0).columns("behind_genie")
    if name == "grow":
        record["less_likely_than_truth"] = float((rows["grow_log_likelihood_ratio"] < 0).mean())
    return record


def _slopes(summary: list[Record], parameters: list[str]) -> list[Record]:
    """Of log errors against log n, between the smallest and the largest n with any error."""
    keys = [key for key in (*parameters, "lambda_i", "estimator") if key != "n"]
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
