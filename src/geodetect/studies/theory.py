"""Do the paper's claims hold? Measurements beside finite-n expectations and limits."""

from typing import Any

from geodetect.core.checks import InputError
from geodetect.models.parts import PARETO_KINDS
from geodetect.studies.claims import (
    degrees,
    local_moments,
    null_moments,
    planted_moments,
    recovery_window,
    size_consistency,
    sparse_excess,
)
from geodetect.studies.common import fields, planted
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.measures.planted_graphs import MODELS

CLAIMS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        null_moments,
        planted_moments,
        local_moments,
        recovery_window,
        size_consistency,
        degrees,
        sparse_excess,
    )
}
# Replicates are a parameter here, so that `rows` can give large graphs fewer of them.
PARAMETERS = planted.PARAMETERS | {
    "replicates": Field(fields.integer(10, fields.MAX_REPLICATES), 200)
}
OPTIONS = {"claim": Field(fields.choice(CLAIMS))}
SCORES, sample = ("measured", "error", "expected", "limit"), planted.sample


def resolve(values: Cell) -> Cell:
    cell = planted.resolve(values)
    paper = {
        "weights": PARETO_KINDS,
        "communities": [1],
        "norm": ["sup"],
        "host": [],
        "model": MODELS,
    }
    for key, allowed in paper.items():
        if cell[key] not in (None, *allowed):
            raise InputError(f"the paper makes no claim about {key} = {cell[key]}")
    return cell


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    return CLAIMS[options["claim"]].tasks(cell)


def summarize(results: Results) -> dict[str, list[Record]]:
    claim = CLAIMS[results.experiment.options["claim"]]
    points = [point for cell in results.experiment.cells for point in claim.points(cell, results)]
    return {"summary": [point.record() for point in points], "claims": list(claim.verdicts(points))}


def tables(experiment: Experiment) -> list[str]:
    return ["claims"]


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    claim = CLAIMS[experiment.options["claim"]].__doc__
    legend = "Measurements with two standard errors, finite-n expectations, and limits."
    return {"theory": FigureSpec("theory.points", f"{claim} {legend}")}
