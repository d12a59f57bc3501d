"""Which members does a method find? Precision, recall and risk by minimum weight."""

from collections.abc import Iterator
from typing import Any

from geodetect.inference.scoring import risks
from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.differences import Outcomes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.methods import find_estimator
from geodetect.studies.measures.own_model import find_model

PARAMETERS = planted.PARAMETERS | {"constant": planted.CONSTANT} | planted.method(find_estimator)
OPTIONS = {
    "replicates": fields.replicates(10),
    "min_weights": Field(fields.one_or_more(fields.real(0, closed="low")), None),
    **fields.PRECISION,
}
FUNCTIONS, FOR_MODELS = {"method": find_estimator, "model": find_model}, planted.FOR_MODELS
SCORES = ("f1", "precision", "recall", "risk")
resolve, sample = planted.resolve_with_constant, planted.sample

_MULTIPLES_OF_W0 = (1, 2, 5, 10, 20, 50, 100)
_AMONG = "among the vertices of at least a given weight, with 95% intervals over graphs."
_FIGURES = {
    "scores": f"Precision, recall and risk {_AMONG}",
    "precision": f"Precision {_AMONG}",
    "recall": f"Recall {_AMONG}",
    "f1": f"F1 {_AMONG}",
}
_OPTIONAL_FIGURES = {
    "vertices": "W(a) against weight in the first graph. The rule flags the vertices above the "
    "line. The strip below gives the share of each type with W(a) = 0, which log axes hide.",
    "reliability": "The share of members among the vertices with a given stated probability.",
}


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    usual = [(cell["w0"] or 1) * each for each in _MULTIPLES_OF_W0]
    if cell["weights"] not in ("iid", "quantile") or cell["host"]:
        usual.insert(0, 0.0)  # w0 is then not the least weight
    settings: dict[str, Any] = {
        "min_weights": sorted(options["min_weights"] or usual),
        "picture": True,
    }
    method, rows = find_estimator(cell["method"]), 2 * len(settings["min_weights"]) + 10
    parameters = parameters_of(cell)
    return [
        planted.task("recovery", parameters, options["replicates"], method, settings, rows=rows)
    ]


def summarize(results: Results) -> dict[str, list[Record]]:
    cells = results.experiment.cells
    tables = {"summary": [record for cell in cells for record in _scores(cell, results)]}
    if results.has("by_probability"):
        tables["reliability"] = [each for cell in cells for each in _reliability(cell, results)]
    return tables


def tables(experiment: Experiment) -> list[str]:
    return ["by_weight", "by_probability", "reliability", "vertices", "zeros"]


def outcomes(results: Results) -> Iterator[Outcomes]:
    for cell in results.experiment.cells:
        for min_weight, rows in _by_weight(cell, results):
            both = (rows["members"] + rows["flagged"]).to_numpy()
            yield Outcomes(cell | {"min_weight": min_weight}, 2 * rows["correct"].to_numpy(), both)


def _by_weight(cell: Cell, results: Results) -> Any:
    rows = results.rows(parameters_of(cell), first=results.count(cell))
    return rows.groupby("min_weight")


def _scores(cell: Cell, results: Results) -> Iterator[Record]:
    for min_weight, rows in _by_weight(cell, results):
        members, flagged, correct = rows["members"], rows["flagged"], rows["correct"]
        yield {
            **cell,
            "C": rows["C"].iloc[0],
            "min_weight": min_weight,
            "replicates": len(rows),
            "mean_members": members.mean(),
            **intervals.ratio(correct, flagged).within(0, 1).columns("precision"),
            **intervals.ratio(correct, members).within(0, 1).columns("recall"),
            **intervals.ratio(2 * correct, members + flagged).within(0, 1).columns("f1"),
            **intervals.mean(risks(rows)).within(0).columns("risk"),
            "warning": planted.tuning_warning(rows),
        }


def _reliability(cell: Cell, results: Results) -> Iterator[Record]:
    """For each band of stated probability, the share of its vertices that are members."""
    rows = results.rows(parameters_of(cell), "by_probability", results.count(cell))
    for start, band in rows.groupby("probability_from"):
        yield {
            **cell,
            "probability_from": start,
            "vertices": int(band["vertices"].sum()),
            "stated": intervals.ratio(band["expected"], band["vertices"]).value,
            **intervals.ratio(band["members"], band["vertices"]).within(0, 1).columns("observed"),
        }


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    functions = experiment.options["functions"].values()
    offered = {name for each in functions if each["role"] == "method" for name in each["figures"]}
    captions = {
        name: text for name, text in _OPTIONAL_FIGURES.items() if name in offered
    } | _FIGURES
    return {name: FigureSpec(f"identification.{name}", text) for name, text in captions.items()}
