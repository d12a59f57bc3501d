"""Is `identify` right away from the paper's parameters? Its scores on models drawn at random."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from geodetect.methods.common.lookup import find, module_of
from geodetect.studies.common import fields, intervals
from geodetect.studies.common.interface import (
    Cell,
    Cost,
    Experiment,
    Field,
    FigureSpec,
    Record,
    Task,
)
from geodetect.studies.common.results import Results
from geodetect.studies.measures.validation import BANDS, CHOICES, RANGES, SMALLEST_N, draw

if TYPE_CHECKING:
    import pandas as pd

PARAMETERS = {
    "method": Field(fields.choice(["propagation", "paper"]), "propagation"),
    "largest_n": Field(fields.integer(SMALLEST_N, 10**7), 500_000),
    "null_graphs": Field(fields.integer(0, 10**4), 0),
}
OPTIONS = {"replicates": fields.replicates(100)}
SCORES = ("f1", "rms_error", "coverage")
LEVEL = 0.05


def resolve(values: Cell) -> Cell:
    return values


def tasks(cell: Cell, options: dict[str, Any]) -> list[Task]:
    slowdown = find(cell["method"], ["estimate"]).trait("COST", 1)
    seconds = cell["largest_n"] * 1e-7 * (1 + slowdown * (1 + cell["null_graphs"]) / 2)
    cost = Cost(seconds, cell["largest_n"] * 3e-3, rows=1 + BANDS)
    return [
        Task("validation", cell, options["replicates"], cost, None, (module_of(cell["method"]),))
    ]


def tables(experiment: Experiment) -> list[str]:
    return ["by_probability"]


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> Any:
    return draw(parameters, seed, replicate)[1]


def summarize(results: Results) -> dict[str, list[Record]]:
    summary = []
    for cell in results.experiment.cells:
        bands = results.rows(cell, "by_probability")
        for name, rows in _slices(results.rows(cell)):
            summary.append({**cell, "slice": name, **_scores(rows, bands)})
    return {"summary": summary}


def _slices(rows: "pd.DataFrame") -> Iterator[tuple[str, "pd.DataFrame"]]:
    yield "all", rows
    for name in RANGES:
        for third, word in enumerate(("low", "middle", "high"), 1):
            yield f"{name}: {word}", rows[rows[f"{name}_third"] == third]
    for name, options in CHOICES.items():
        for option in dict.fromkeys(options):
            yield f"{name}: {option}", rows[rows[name] == option]


def _scores(rows: "pd.DataFrame", bands: "pd.DataFrame") -> Record:
    """Finding nothing has F1 0 and an error of 100%, and no interval or probabilities."""
    found = rows[rows["found"] == 1]
    k, named, hits = (rows[name].to_numpy(float) for name in ("k", "named", "named_members"))
    errors, tested = rows["size"].to_numpy(float) / k - 1, rows["p_value"].dropna()
    covered = found["k"].between(found["size_low"], found["size_high"])
    widths = (found["size_high"] - found["size_low"]) / found["k"]
    return {
        "replicates": len(rows),
        "over_three_k": int(np.count_nonzero(named > 3 * k)),
        # The complement: most of the other vertices, and few of the members.
        "complement": int(np.count_nonzero((2 * (named - hits) > rows["n"] - k) & (2 * hits < k))),
        "unsettled": int(np.count_nonzero(rows["converged"] == 0)),
        **intervals.proportion(rows["found"]).columns("found"),
        **intervals.proportion(tested <= LEVEL).columns("power"),
        **intervals.mean(2 * hits / (named + k)).within(0, 1).columns("f1"),
        **intervals.root_mean_square(errors).columns("rms_error"),
        **intervals.mean(np.minimum(abs(errors), 1)).within(0, 1).columns("capped_error"),
        **intervals.proportion(covered).columns("coverage"),
        "median_width": widths.median(),
        **_worst_band(bands[bands["replicate"].isin(found["replicate"])]).columns(
            "probability_gap"
        ),
        **intervals.proportion(found["communities"] == 1).columns("one_community"),
    }


def _worst_band(bands: "pd.DataFrame") -> intervals.Estimate:
    """The stated probability less the share of members, in the band where they differ most."""
    gaps = [
        intervals.ratio(rows["stated"] - rows["members"], rows["vertices"])
        for _, rows in bands.groupby("band")
        if rows["vertices"].any()
    ]
    return max(gaps, key=lambda gap: abs(gap.value), default=intervals.UNKNOWN)


def figures(experiment: Experiment) -> dict[str, FigureSpec]:
    return {
        "slices": FigureSpec(
            "validation.slices",
            "Each method's scores on models drawn at random, overall and in each slice of their "
            "parameters, with 95% intervals. Dashed lines mark the aims for the interval and the "
            "probabilities.",
        )
    }
