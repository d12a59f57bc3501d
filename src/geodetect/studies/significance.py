"""How often does a whole test reject? Its level on null or control graphs, and else its power."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from geodetect.core.checks import InputError
from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.differences import Outcomes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.own_model import find_model
from geodetect.studies.measures.p_value import find_test

PARAMETERS = (
    planted.PARAMETERS
    | {"given": Field(fields.choice(("weights", "rescaled", "degrees")), "weights")}
    | planted.method(find_test, "propagation")
)
FUNCTIONS, FOR_MODELS = {"method": find_test, "model": find_model}, planted.FOR_MODELS
ALIASES, sample = {"test": "method"}, planted.sample
OPTIONS = {
    "replicates": fields.replicates(200),
    "null_graphs": fields.replicates(99),
    "level": Field(fields.real(1e-5, 1, closed="low"), 0.05),
    **fields.PRECISION,
}
SCORES = ("rejected", "found")


def resolve(values: Cell) -> Cell:
    return planted.resolve(values) | {"test": values["method"]}


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    nulls = options["null_graphs"]
    if options["level"] * (nulls + 1) < 1 - 1e-9:
        raise InputError(f"null_graphs is too low: with {nulls}, no p-value can reach the level")
    parameters, settings = parameters_of(cell), {"null_graphs": nulls, "search": True}
    calls = (nulls + 2) * (2 if cell["given"] == "degrees" else 1)
    test = find_test(cell["method"])
    task = planted.task("p_value", parameters, options["replicates"], test, settings, calls=calls)
    return [replace(task, uses=(*task.uses, "geodetect.methods.propagation"))]


def summarize(results: Results) -> dict[str, list[Record]]:
    summary, level = [], results.experiment.options["level"]
    for cell in results.experiment.cells:
        rows = results.rows(parameters_of(cell), first=results.count(cell))
        summary.append(
            {
                **cell,
                "replicates": len(rows),
                **intervals.proportion(rows["p_value"] <= level).columns("rejected"),
                **intervals.proportion(rows["found"]).columns("found"),
            }
        )
    return {"summary": summary}


def outcomes(results: Results) -> Iterator[Outcomes]:
    for cell in results.experiment.cells:
        rows = results.rows(parameters_of(cell), first=results.count(cell))
        rejected = rows["p_value"].to_numpy() <= results.experiment.options["level"]
        yield Outcomes(cell | {"test": None}, rejected)


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    return {
        "rejections": FigureSpec(
            "significance.rejections",
            "The share of graphs in which the test rejects, and in which identify reports a "
            "community, with 95% intervals.",
        )
    }
