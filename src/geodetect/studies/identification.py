"""Which members does a method find? Precision, recall and risk by minimum weight."""

from typing import TYPE_CHECKING, Any

from geodetect.inference.scoring import risks
from geodetect.studies.common import comparison, fields, intervals, methods, planted
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results

if TYPE_CHECKING:
    import pandas as pd

PARAMETERS = planted.PARAMETERS | {"constant": planted.CONSTANT}
OPTIONS = {
    "method": methods.option(methods.MEMBER_ESTIMATORS),
    "replicates": fields.replicates(10),
    "min_weights": Field(fields.one_or_more(fields.real(0, closed="low")), None),
}
resolve, sample = planted.resolve, planted.sample


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    if methods.compares(options):
        return comparison.tasks(cell, options)
    settings = {"min_weights": comparison.min_weights(cell, options)}
    cost = planted.flagging_cost(cell)._replace(rows=len(settings["min_weights"]))
    return [Task("recovery", planted.rule_of(cell), options["replicates"], cost, settings)]


def summarize(results: Results) -> dict[str, list[Record]]:
    options, summary = results.experiment.options, []
    if not methods.compares(options):
        for cell in results.experiment.cells:
            rows = results.rows(planted.rule_of(cell))
            summary += _scores(cell | {"C": rows["C"].iloc[0]}, rows)
        return {"summary": summary}
    for record, rows in comparison.each_method(results, "by_weight"):
        summary += _scores(record, rows)
    if comparison.has_probabilities(options):
        return {"summary": summary, "reliability": comparison.reliability(results)}
    return {"summary": summary}


def _scores(record: Record, all_rows: "pd.DataFrame") -> list[Record]:
    scores = []
    for min_weight, rows in all_rows.groupby("min_weight"):
        members, flagged, correct = rows["members"], rows["flagged"], rows["correct"]
        scores.append(
            {
                **record,
                "min_weight": min_weight,
                "replicates": len(rows),
                "mean_members": members.mean(),
                **intervals.ratio(correct, flagged).within(0, 1).columns("precision"),
                **intervals.ratio(correct, members).within(0, 1).columns("recall"),
                **intervals.ratio(2 * correct, members + flagged).within(0, 1).columns("f1"),
                **intervals.mean(risks(rows)).within(0).columns("risk"),
                "warning": planted.tuning_warning(rows),
            }
        )
    return scores


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    if methods.compares(experiment.options):
        among = "among the vertices of at least a given weight, with 95% intervals over graphs."
        drawn = {
            name: FigureSpec(f"comparison.{name}", f"{name.capitalize()} of each method {among}")
            for name in ("precision", "recall", "f1")
        }
        if comparison.has_probabilities(experiment.options):
            drawn["reliability"] = FigureSpec(
                "comparison.reliability",
                "The share of members among the vertices with a given stated probability.",
            )
        return drawn
    return {
        "vertices": FigureSpec(
            "identification.vertices",
            "W(a) against weight in the first graph. The rule flags the vertices above the line. "
            "The strip below gives the share of each type with W(a) = 0, which log axes hide.",
        ),
        "scores": FigureSpec(
            "identification.scores",
            "Precision, recall and risk among the vertices of at least a given weight, with 95% "
            "intervals over graphs.",
        ),
    }
