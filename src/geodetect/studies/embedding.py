"""How much of a community's geometry can be recovered: its positions, d and γ?"""

from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.embedding import find_embedder
from geodetect.studies.measures.own_model import find_model

PARAMETERS = (
    planted.PARAMETERS
    | {
        "k": planted.PARAMETERS["k"]._replace(default="n"),
        "dimension": Field(fields.choice(("given", "chosen")), "given"),
    }
    | planted.method(find_embedder, "metropolis")
)
OPTIONS = {"replicates": fields.replicates(10), "held_out": Field(fields.number, 0.1)}
FUNCTIONS, FOR_MODELS = {"method": find_embedder, "model": find_model}, planted.FOR_MODELS
sample = planted.sample
SCORES = ("distance_rho", "average_precision", "right_d", "found_gamma")
_MEANS = {  # with the values that each can take
    "distance_rho": (-1, 1),
    "heavy_rho": (-1, 1),
    "average_precision": (0, 1),
    "found_d": (1, np.inf),
    "found_gamma": (0, np.inf),
}


def resolve(values: Cell) -> Cell:
    if not values["k"] or values["model"] == "control":
        raise InputError("this study needs a community with positions: not k = 0, nor the control")
    # A method that takes no d always chooses its own.
    told = find_embedder(values["method"]).takes("d")
    return planted.resolve(values if told else values | {"dimension": "chosen"})


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    if not 0 <= options["held_out"] < 1:
        raise InputError(f"held_out must be from 0 to less than 1, not {options['held_out']!r}")
    method, settings = find_embedder(cell["method"]), {"held_out": options["held_out"]}
    parameters, replicates = parameters_of(cell), options["replicates"]
    calls = 3 if cell["dimension"] == "chosen" else 1
    return [planted.task("embedding", parameters, replicates, method, settings, calls=calls)]


def tables(experiment: Experiment) -> list[str]:
    return ["positions"]


def summarize(results: Results) -> dict[str, list[Record]]:
    return {"summary": [_record(cell, results) for cell in results.experiment.cells]}


def _record(cell: Cell, results: Results) -> Record:
    rows = results.rows(parameters_of(cell))
    record = {**cell, "replicates": len(rows), "embedded_share": rows["embedded_share"].mean()}
    for name in _MEANS:
        record |= intervals.mean(rows[name]).within(*_MEANS[name]).columns(name)
    right = (rows["found_d"] == rows["true_d"]) if cell["dimension"] == "chosen" else []
    errors = (rows["found_gamma"] / (cell["gamma"] or np.nan) - 1).dropna().to_numpy()
    finite = errors.size and cell["gamma"] < np.inf
    error = intervals.root_mean_square(errors) if finite else intervals.UNKNOWN
    return record | intervals.proportion(right).columns("right_d") | error.columns("gamma_error")


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    specs = {
        "positions": FigureSpec(
            "positions.true_against_found",
            "True against inferred coordinates in each cell's first graph. Each true axis is "
            "matched with the inferred one that agrees best, mirrored and turned to fit.",
        ),
        "distances": FigureSpec(
            "positions.distances", "Spearman's correlation of true and inferred distances."
        ),
        "precision": FigureSpec(
            "positions.precision",
            "Average precision of the held-out edges among all pairs without an edge, for the "
            "methods that give probabilities.",
        ),
        "dimension": FigureSpec("positions.dimension", "The mean of the inferred dimension."),
        "gamma": FigureSpec("positions.gamma", "The mean of the inferred γ, if a method has one."),
    }
    if not experiment.options["held_out"]:
        del specs["precision"]
    if all(cell["dimension"] == "given" for cell in experiment.cells):
        del specs["dimension"]
    return specs
