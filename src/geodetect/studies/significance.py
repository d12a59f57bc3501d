"""How often does a whole test reject? Its level on null or control graphs, and else its power."""

from typing import Any

from geodetect.core.checks import InputError
from geodetect.models.sample import PlantedSample
from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.interface import (
    Cell,
    Cost,
    Experiment,
    Field,
    FigureSpec,
    Record,
    Task,
)
from geodetect.studies.common.methods import method_cost
from geodetect.studies.common.results import Results

PARAMETERS = planted.PARAMETERS | {
    "model": Field(fields.choice(("planted", "control")), "planted"),
    "test": Field(fields.choice(("propagation", "paper", "geometry")), "propagation"),
    "given": Field(fields.choice(("weights", "rescaled", "degrees")), "weights"),
}
OPTIONS = {
    "replicates": fields.replicates(200),
    "null_graphs": fields.replicates(99),
    "level": Field(fields.real(1e-5, 1, closed="low"), 0.05),
}


def resolve(values: Cell) -> Cell:
    cell = planted.resolve(values)
    return cell if cell["k"] else cell | {"model": None}


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> PlantedSample:
    from geodetect.studies.measures.p_value import samples

    return samples(parameters, seed)(replicate)


def parameters_of(cell: Cell) -> Cell:
    return {key: cell[key] for key in PARAMETERS}


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    nulls = options["null_graphs"]
    if options["level"] * (nulls + 1) < 1 - 1e-9:
        raise InputError(f"null_graphs is too low: with {nulls}, no p-value can reach the level")
    one = method_cost(cell, "propagation")
    share = {"geometry": 0.1 + cell["k"] / cell["n"], "paper": 0.2}.get(cell["test"], 1.0)
    each = one.seconds * share * (2 if cell["given"] == "degrees" else 1)
    cost = Cost(one.seconds + nulls * each, 2 * one.megabytes)
    settings = {"null_graphs": nulls}
    return [Task("p_value", parameters_of(cell), options["replicates"], cost, settings)]


def summarize(results: Results) -> dict[str, list[Record]]:
    summary, level = [], results.experiment.options["level"]
    for cell in results.experiment.cells:
        rows = results.rows(parameters_of(cell))
        summary.append(
            {
                **cell,
                "replicates": len(rows),
                **intervals.proportion(rows["p_value"] <= level).columns("rejected"),
                **intervals.proportion(rows["found"]).columns("found"),
            }
        )
    return {"summary": summary}


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    return {
        "rejections": FigureSpec(
            "significance.rejections",
            "The share of graphs in which the test rejects, and in which identify reports a "
            "community, with 95% intervals.",
        )
    }
