"""How small a community can be found? The k at which a method reaches a power, F1 or recall."""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.core.text import describe
from geodetect.methods.common.function import Function
from geodetect.methods.common.lookup import find
from geodetect.studies import detection, identification
from geodetect.studies.common import fields, intervals, planted, thresholds
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.common.search import Outcomes, search
from geodetect.studies.common.tied_size import size_or_rule, tied_size
from geodetect.studies.measures.own_model import find_model

_GOALS = ("power", "f1", "recall")
_SEARCH = {
    **dict.fromkeys(_GOALS, thresholds.TARGET),
    "min_weight": Field(fields.real(0, closed="low"), 0.0),
    "k_min": Field(size_or_rule, 3),
    "k_max": Field(size_or_rule, None),
    **thresholds.EFFORT,
}


def _find_method(name: str) -> Function:
    return find(name, ["scores", "estimate", "statistic"], offered=["model", "truth"])


PARAMETERS = (
    {key: field for key, field in planted.PARAMETERS.items() if key != "k"}
    | _SEARCH
    | {"calibration": detection.PARAMETERS["calibration"], "constant": planted.CONSTANT}
    | planted.method(_find_method)
)
OPTIONS = {key: detection.OPTIONS[key] for key in ("level", "threshold", "null_graphs")} | {
    "calibration_replicates": fields.replicates(None),
    "pilots": fields.replicates(None),
}
FUNCTIONS, FOR_MODELS = {"method": _find_method, "model": find_model}, planted.FOR_MODELS
ONLY_WITH = {"min_weight": "`f1` or `recall`", "calibration": "`power`"}
SCORES, sample = ("k_critical",), planted.sample


def resolve(values: Cell) -> Cell:
    if len(goals := [goal for goal in _GOALS if values[goal] is not None]) != 1:
        raise InputError(
            f"give exactly one of {', '.join(_GOALS)}, not {' and '.join(goals) or 'none'}"
        )
    null = planted.resolve(values | {"k": 0})  # so that mean_degree gives one w0 for every k
    fixed = {"w0": null["w0"], "mean_degree": None} if null["weights"] else {}
    if values["k_max"] is None and null["n"] is None:
        raise InputError("k_max is missing, and the model has no n to stand in for it")
    most = values["k_max"] or null["n"] // int(values["communities"] or 1)
    bounds = {"k_min": values["k_min"], "k_max": most}
    bounds = {
        key: tied_size(k, null["n"], key) if isinstance(k, str) else k for key, k in bounds.items()
    }
    if not 0 < bounds["k_min"] < bounds["k_max"] - 1:
        raise InputError("k_min must be at least 1, and at least 2 below k_max")
    largest = values | fixed | bounds | {"k": bounds["k_max"]}
    if goals == ["power"]:
        cell = planted.resolve(largest) | {"constant": None, "min_weight": None}
    else:
        cell = planted.resolve_with_constant(largest) | {"calibration": None}
    if cell["calibration"] == "conditional" and (cell["host"] or find_model(cell["model"])):
        raise InputError(
            "a conditional test need not keep its level on a host or on your own model: use "
            "calibration: marginal, or measure its level in a detection study"
        )
    del cell["k"]
    return cell | {"mean_degree": null["mean_degree"]}


def _snap(k: float) -> int:
    return math.floor(round(k, 6) + 0.5)


def _at(cell: Cell, k: float) -> Cell:
    """The cell of a detection or identification study that a step of the search amounts to."""
    model = {key: value for key, value in cell.items() if key not in _SEARCH}
    return parameters_of({"n": cell["n"], "k": k} | model)


def rounds(cell: Cell, options: dict[str, Any]) -> Generator[list[Task], Results, Record]:
    target = next(cell[goal] for goal in _GOALS if cell[goal] is not None)
    bounds = cell["k_min"], cell["k_max"]
    steps = search(bounds, target, cell["half_width"], cell["max_replicates"], _snap)
    observe, counts = _power if cell["power"] else _recovery, next(steps)
    while True:
        outcomes, nulls = yield from observe(cell, counts, options)
        try:
            counts = steps.send(outcomes)
        except StopIteration as stop:
            found = thresholds.outcome("k", stop.value, counts) | {"null_graphs": nulls}
            return found | {"warning": detection.host_warning(cell) or found["warning"]}


def _power(
    cell: Cell, counts: dict[float, int], options: dict[str, Any]
) -> Generator[list[Task], Results, tuple[Outcomes, int]]:
    # The error of a simulated threshold weighs about as much as that of as many other graphs.
    tasks = [detection.tasks(_at(cell, k), options | {"replicates": n}) for k, n in counts.items()]
    calibration = detection.tasks(
        _at(cell, cell["k_max"]), options | {"replicates": sum(counts.values())}
    )[2:]
    results = yield [each[1] for each in tasks] + calibration
    rows = {k: results.rows(_at(cell, k), first=count) for k, count in counts.items()}
    if cell["calibration"] == "conditional":
        values, cuts = (
            {k: -each["p_value"].to_numpy() for k, each in rows.items()},
            [-options["level"]],
        )
    else:
        values, cuts = (
            {k: each["statistic"].to_numpy() for k, each in rows.items()},
            [options["threshold"]],
        )
    for task in calibration:
        nulls = results.rows(task.parameters, "calibration", task.replicates)[
            "statistic"
        ].to_numpy()
        cut = intervals.critical_value(nulls, options["level"])
        cuts = [cut, *intervals.plausible_cuts(nulls, cut)]
    variants = [{k: (x >= cut, np.ones(x.size, int)) for k, x in values.items()} for cut in cuts]
    return variants, sum(task.replicates for task in calibration)


def _recovery(
    cell: Cell, counts: dict[float, int], options: dict[str, Any]
) -> Generator[list[Task], Results, tuple[Outcomes, int]]:
    settings = {"min_weights": [cell["min_weight"]], "pilots": options["pilots"]}
    results = yield [
        replace(task, settings=settings)
        for k, count in counts.items()
        for task in identification.tasks(_at(cell, k), settings | {"replicates": count})
    ]
    outcomes = {}
    for k, count in counts.items():
        rows = results.rows(_at(cell, k), first=count)
        members, flagged, correct = (
            rows[key].to_numpy() for key in ("members", "flagged", "correct")
        )
        outcomes[k] = (2 * correct, members + flagged) if cell["f1"] else (correct, members)
    return [outcomes], 0


def tables(experiment: Experiment) -> list[str]:
    return ["exponents", "calibration", "by_weight", "by_probability"]


def summarize(results: Results) -> dict[str, list[Record]]:
    experiment = results.experiment
    summary = [cell | experiment.options["settled"][describe(cell)] for cell in experiment.cells]
    return {"summary": summary, "exponents": thresholds.exponents(experiment, "k")}


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    return thresholds.figures(experiment, "community size k")
