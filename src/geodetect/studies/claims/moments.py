"""What the claims about the moments of W and W(a) share."""

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.checks import InputError
from geodetect.studies.claims.evidence import jackknife
from geodetect.studies.common import planted
from geodetect.studies.common.interface import Cell, Task


def triangle_task(model: Cell, replicates: int) -> Task:
    _require_iid(model)
    return Task("triangles", planted.model_of(model), replicates, planted.graph_cost(model))


def class_task(cell: Cell, class_edges: list[float]) -> Task:
    _require_iid(cell)
    if not 0 < cell["k"] < cell["n"]:
        raise InputError("k must be from 1 to n - 1 for this claim, which compares the two types")
    cost = planted.graph_cost(cell)
    cost = cost._replace(
        seconds=1.5 * cost.seconds, megabytes=2 * cost.megabytes, rows=2 * (len(class_edges) - 1)
    )
    settings = {"class_edges": class_edges}
    return Task("by_weight", planted.model_of(cell), cell["replicates"], cost, settings)


def variance_with_error(values: ArrayLike) -> tuple[float, float]:
    values = np.asarray(values, float)
    unbiased = values.size / (values.size - 1)
    return jackknife(lambda x, squared: unbiased * (squared - x * x), values, values * values)


def _require_iid(cell: Cell) -> None:
    if cell["weights"] != "iid":
        raise InputError("weights must be iid for this claim, as its expectations assume so")
