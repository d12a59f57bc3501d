"""What the studies of critical values share: their keys, their summary and the exponent in n."""

import math
from collections import defaultdict

from geodetect.core.text import describe
from geodetect.studies.common import fields, intervals
from geodetect.studies.common.axes import numeric_axes
from geodetect.studies.common.interface import Cell, Experiment, Field, FigureSpec, Record
from geodetect.studies.common.search import Found

TARGET = Field(fields.real(0, 1), None)
EFFORT = {
    "half_width": Field(fields.real(0.005, 1, closed="both"), 0.1),
    "max_replicates": Field(fields.integer(30, fields.MAX_REPLICATES), 3000),
}
_RANGES = ("k_min", "k_max", "lambda_i_min", "lambda_i_max")


def outcome(name: str, found: Found, counts: dict[float, int]) -> Record:
    """The columns of the summary."""
    warning = None if found.precise else "max_replicates came before half_width was reached"
    if math.isnan(found.estimate.value):
        warning = f"the critical {name} is outside the range that was searched"
    columns = found.estimate.columns(f"{name}_critical")
    return columns | {"graphs": sum(counts.values()), "warning": warning}


def without_effort(cell: Cell) -> Cell:
    """The parameters that the true critical value depends on."""
    return {k: v for k, v in cell.items() if k not in (*EFFORT, *_RANGES)}


def exponents(experiment: Experiment, name: str) -> list[Record]:
    """For each line of cells that differ in n alone, the slope of log critical value on log n."""
    lines: dict[str, list[Record]] = defaultdict(list)
    shared = {}
    for cell in sorted(experiment.cells, key=lambda cell: cell["n"] or 0):
        found = experiment.options["settled"][describe(cell)]
        line = (
            without_effort(cell) | {"n": None} | ({"w0": None} if cell.get("mean_degree") else {})
        )
        shared[describe(line)] = {key: value for key, value in line.items() if key != "n"}
        low, value, high = (found[f"{name}_critical{end}"] for end in ("_low", "", "_high"))
        if 0 < low < high < math.inf and cell["n"]:
            error = math.log(high / low) / 3.92
            lines[describe(line)].append({"n": cell["n"], "y": math.log(value), "error": error})
    return [
        shared[key]
        | {"n_from": points[0]["n"], "n_to": points[-1]["n"]}
        | _slope(points).columns("exponent")
        | _slope(points[-2:]).columns("last_exponent")
        for key, points in lines.items()
        if len({point["n"] for point in points}) == len(points) > 1
    ]


def _slope(points: list[Record]) -> intervals.Estimate:
    """By weighted least squares. Points that no line fits widen the interval in proportion."""
    rows = [(math.log(point["n"]), point["y"], point["error"] ** -2) for point in points]
    total = math.fsum(weight for _, _, weight in rows)
    x0, y0 = (math.fsum(row[axis] * row[2] for row in rows) / total for axis in (0, 1))
    spread = math.fsum(weight * (x - x0) ** 2 for x, _, weight in rows)
    slope = math.fsum(weight * (x - x0) * (y - y0) for x, y, weight in rows) / spread
    misfit = math.fsum(weight * (y - y0 - slope * (x - x0)) ** 2 for x, y, weight in rows)
    half = 1.96 * math.sqrt(max(misfit / max(len(rows) - 2, 1), 1) / spread)
    return intervals.Estimate(*(round(each, 4) for each in (slope, slope - half, slope + half)))


def figures(experiment: Experiment, what: str) -> dict[str, FigureSpec]:
    captions = {"critical": f"The critical {what} of each method, with 95% intervals."}
    if len(numeric_axes([without_effort(cell) for cell in experiment.cells])) > 1:
        captions["phase"] = f"The critical {what} over two parameters: a method succeeds above it."
    return {name: FigureSpec(f"threshold.{name}", text) for name, text in captions.items()}
