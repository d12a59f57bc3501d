"""The planted model's parameters in a config, and what its graphs cost."""

import math
import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from geodetect.core.checks import InputError
from geodetect.core.graph import MAX_VERTICES
from geodetect.inference.calibration import pilot_count, tuning_weight
from geodetect.models.parts import PARETO_KINDS
from geodetect.models.planted import (
    CORRECTIONS,
    SCALINGS,
    PlantedModel,
)
from geodetect.models.sample import PlantedSample
from geodetect.studies.common import fields
from geodetect.studies.common.interface import Cell, Cost, Field
from geodetect.studies.measures.planted_graphs import planted_model, planted_samples

if TYPE_CHECKING:
    import pandas as pd

_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?"
_TIED = re.compile(
    rf"(?:(?P<factor>{_DECIMAL})\*?)?n"
    rf"(?:\^(?:(?P<power>{_DECIMAL})|\((?P<top>{_DECIMAL})(?:/(?P<bottom>[1-9]\d*))?\))"
    rf"|/(?P<divisor>[1-9]\d*))?"
)


def _community_size(name: str, raw: Any) -> int | str:
    rule = str(raw).replace(" ", "").replace("**", "^")
    if _TIED.fullmatch(rule):
        return rule
    try:
        return fields.integer(0)(name, raw)
    except InputError as error:
        raise InputError(
            f"{error}; or tie it to n, as in 0.01*n, n/100, n^0.6 or n^(2/3)"
        ) from None


def _tied_size(rule: str, n: int) -> int:
    parts = {key: float(text) for key, text in _TIED.fullmatch(rule).groupdict().items() if text}  # type: ignore[union-attr]
    power = parts.get("power", parts.get("top", 1) / parts.get("bottom", 1))
    size = parts.get("factor", 1) * n ** min(power, 10) / parts.get("divisor", 1)
    if not 0.5 <= size < n + 0.5:
        raise InputError(f"k must be from 1 to n, but {rule} is {size:.4g} at n = {n}")
    return math.floor(round(size, 6) + 0.5)  # so that the last bit of a power decides nothing


PARAMETERS = {
    "n": Field(fields.integer(3, MAX_VERTICES)),
    "k": Field(_community_size),
    "tau": Field(fields.number, 2.5),
    "d": Field(fields.whole_number, PlantedModel.d),
    "gamma": Field(fields.number, PlantedModel.gamma),
    "w0": Field(fields.number, 1.0),
    "weights": Field(fields.choice(PARETO_KINDS), "iid"),
    "correction": Field(fields.choice(CORRECTIONS), PlantedModel.correction),
    "scaling": Field(fields.choice(SCALINGS), PlantedModel.scaling),
}
CONSTANT = Field(fields.word_or("calibrated", fields.real(0)), "calibrated")
_OF_THE_COMMUNITY = ("d", "gamma", "correction", "scaling")


def resolve(values: Cell) -> Cell:
    """Check the model, and blank what has no effect, so that equal models share their graphs."""
    if isinstance(values["k"], str):
        values = {**values, "k": _tied_size(values["k"], values["n"]), "k_rule": values["k"]}
    cell = values | {k: v for k, v in asdict(planted_model(values)).items() if k in values}
    if cell["scaling"] == "sparse":
        cell["correction"] = None
    return cell if cell["k"] else cell | null_of(cell)


def model_of(cell: Cell) -> Cell:
    """The parameters that fix a cell's graphs."""
    return {key: cell[key] for key in PARAMETERS}


def null_of(cell: Cell) -> Cell:
    """The null model that goes with a cell."""
    return model_of(cell) | {"k": 0} | dict.fromkeys(_OF_THE_COMMUNITY)


def sample(parameters: Cell, seed: int, replicate: int, table: str) -> PlantedSample:
    """The graph behind a row. Those that calibrate a threshold are apart from all others."""
    purpose = table if table == "calibration" else "replicates"
    return planted_samples(parameters, seed, purpose)(replicate)


def graph_cost(cell: Cell) -> Cost:
    """Of sampling one graph and summing its triangles."""
    model = planted_model(cell)
    edges = model.rough_edge_count()
    search = min(1.5 * model.k * model.thinning[2], 30 * 2.2**model.d) * (
        1 + 0.5 / (model.gamma - 1) ** 0.5
    )
    nanoseconds = 4e4 + 6 * model.n + edges * (12 + 3 * edges / model.n) + model.k * search
    size = 36 * model.n + 24 * edges + model.k * (40 + 16 * model.d)
    return Cost(nanoseconds / 1e9, size / 1e6)


def flagging_cost(cell: Cell, heaviest: int | None = None) -> Cost:
    """Of a graph on which the rule (3.5) is scored, and of the pilots that calibrate it."""
    if cell["k"] == 0:
        raise InputError("k must be at least 1: this study needs a community to look for")
    model, graph = planted_model(cell), graph_cost(cell)
    pilots = pilot_count(model, tuning_weight(model, heaviest)) * (cell["constant"] == "calibrated")
    return Cost(1.2 * graph.seconds, 1.2 * graph.megabytes, pilots * graph.seconds)


def rule_of(cell: Cell) -> Cell:
    """The parameters that fix a cell's graphs and the vertices that (3.5) flags in them."""
    return model_of(cell) | {"constant": cell["constant"]}


def tuning_warning(rows: "pd.DataFrame") -> str | None:
    """For the column `warning` of a summary, which its figures repeat."""
    untuned = "C could not be calibrated (too few triangles), so it is the paper's 1"
    return untuned if rows["C_untuned"].any() else None
