"""At which λI does an estimator of the block model reach a given rate of exact recovery?"""

from collections.abc import Generator
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.core.text import describe
from geodetect.studies import block_model
from geodetect.studies.common import block, fields, thresholds
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.own_parameters import function_name
from geodetect.studies.common.results import Results
from geodetect.studies.common.search import search
from geodetect.studies.measures.block_labels import find_own_estimator
from geodetect.studies.measures.own_model import find_model

PARAMETERS = {
    key: field for key, field in block.PARAMETERS.items() if key not in block.DENSITY_KEYS
} | {
    "exact": thresholds.TARGET._replace(default=0.5),
    "lambda_i_min": Field(fields.real(0), 0.2),
    "lambda_i_max": Field(fields.real(0), 4.0),
    **thresholds.EFFORT,
    "method": Field(function_name(find_own_estimator), "grow"),
}
OPTIONS: dict[str, Field] = {}
FUNCTIONS, FOR_MODELS = {"method": find_own_estimator, "model": find_model}, block_model.FOR_MODELS
ONLY_WITH, SCORES, sample = block.ONLY_WITH, ("lambda_i_critical",), block_model.sample


def _at(cell: Cell, lambda_i: float) -> Cell:
    return cell | dict.fromkeys(block.DENSITY_KEYS) | {"lambda_i": lambda_i}


def _snap(lambda_i: float) -> float:
    return float(f"{lambda_i:.3g}")


def resolve(values: Cell) -> Cell:
    values = values | {key: _snap(values[key]) for key in ("lambda_i_min", "lambda_i_max")}
    if values["lambda_i_max"] < 1.1 * values["lambda_i_min"]:
        raise InputError("lambda_i_max must be at least a tenth above lambda_i_min")
    cell = block.resolve(_at(values, values["lambda_i_max"]))
    return {key: cell[key] for key in values}


def rounds(cell: Cell, options: dict[str, Any]) -> Generator[list[Task], Results, Record]:
    bounds, name = (cell["lambda_i_min"], cell["lambda_i_max"]), cell["method"]
    steps = search(bounds, cell["exact"], cell["half_width"], cell["max_replicates"], _snap)
    counts, options = next(steps), options | {"estimators": [name], "figures": []}
    while True:
        tasks = {
            x: block_model.tasks(_at(cell, x), options | {"replicates": n})[0]
            for x, n in counts.items()
        }
        results = yield list(tasks.values())
        errors = {
            x: results.rows(t.parameters, first=t.replicates)[f"errors_{name}"]
            for x, t in tasks.items()
        }
        try:
            counts = steps.send(
                [{x: (e.to_numpy() == 0, np.ones(e.size, int)) for x, e in errors.items()}]
            )
        except StopIteration as stop:
            return thresholds.outcome("lambda_i", stop.value, counts)


def summarize(results: Results) -> dict[str, list[Record]]:
    settled = results.experiment.options["settled"]
    return {"summary": [cell | settled[describe(cell)] for cell in results.experiment.cells]}


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    return thresholds.figures(experiment, "λI")
