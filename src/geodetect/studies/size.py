"""How large is the community? Each method's estimate against the true number of members."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from geodetect.studies.common import fields, intervals, planted
from geodetect.studies.common.differences import Outcomes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.methods import find_estimator
from geodetect.studies.measures.own_model import find_model

if TYPE_CHECKING:
    import pandas as pd

PARAMETERS = planted.PARAMETERS | {"constant": planted.CONSTANT} | planted.method(find_estimator)
OPTIONS = {
    "replicates": fields.replicates(15),
    "largest_m": Field(fields.integer(1, 1000), 20),
    **fields.PRECISION,
}
FUNCTIONS, FOR_MODELS = {"method": find_estimator, "model": find_model}, planted.FOR_MODELS
SCORES = ("rms_error", "bias", "coverage", "k_hat_unbiased")
resolve, sample = planted.resolve_with_constant, planted.sample
_BY_RANK = ("k_hat", "k_hat_unbiased", "k_hat_true_members")


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    method, m = find_estimator(cell["method"]), options["largest_m"]
    parameters, settings = parameters_of(cell), {"largest_m": m}
    return [planted.task("sizes", parameters, options["replicates"], method, settings, rows=m)]


def summarize(results: Results) -> dict[str, list[Record]]:
    cells = results.experiment.cells
    return {"summary": [record for cell in cells for record in _records(cell, results)]}


def outcomes(results: Results) -> Iterator[Outcomes]:
    for cell in results.experiment.cells:
        rows = results.rows(parameters_of(cell), first=results.count(cell))
        errors = (rows["size"] / rows["members"] - 1)[~rows["replicate"].duplicated()].to_numpy()
        yield Outcomes(cell, errors * errors, root=True)


def _records(cell: Cell, results: Results) -> Iterator[Record]:
    """One for each rank m if the method gives scores, and each repeats the method's own size."""
    all_rows = results.rows(parameters_of(cell), first=results.count(cell))
    graphs = all_rows.drop_duplicates("replicate")
    own_size = _of_the_size(graphs) | {"warning": planted.tuning_warning(graphs)}
    for m, rows in all_rows.groupby("m", dropna=False):
        record = {**cell, "C": rows["C"].iloc[0], "m": m, "replicates": len(rows)}
        # A graph with fewer than m flagged vertices has no estimate at that rank.
        record["with_estimate"] = int((rows["k_hat" if m == m else "size"] > 0).sum())
        for name in _BY_RANK:
            estimates = rows[name].to_numpy(float)
            errors, mean = (
                estimates / rows["members"].to_numpy() - 1,
                intervals.mean(estimates).within(0),
            )
            if cell["weights"] == "iid" and m in (1, 2):  # these have no finite variance
                mean = mean._replace(low=math.nan, high=math.nan)
            record |= mean.columns(name)
            record[f"{name}_rms_error"] = intervals.root_mean_square(errors).value
        yield record | own_size


def _of_the_size(graphs: "pd.DataFrame") -> Record:
    """Finding nothing is an error of 100%. Its interval says nothing, and so covers nothing."""
    errors, found = (graphs["size"] / graphs["members"] - 1).to_numpy(), graphs[graphs["size"] > 0]
    bounded = found.dropna(subset=["size_low", "size_high"])
    covered = bounded["members"].between(bounded["size_low"], bounded["size_high"])
    return {
        "found": len(found),
        "converged": int(graphs["converged"].sum()),
        **intervals.mean(errors).columns("bias"),
        **intervals.root_mean_square(errors).columns("rms_error"),
        **intervals.proportion(covered).columns("coverage"),
    }


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    return {
        "size": FigureSpec(
            "size.estimates",
            "Each method's estimates in single graphs, and their mean with its 95% interval. A "
            "rule with scores has one for the m-th heaviest flagged vertex, printed and unbiased.",
        ),
        "errors": FigureSpec(
            "size.errors",
            "The error of each method's size, and how often its 95% interval holds the true size "
            "where it finds a community.",
        ),
    }
