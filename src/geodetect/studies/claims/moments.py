"""What the claims about the moments of W and W(a) share."""

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.checks import InputError
from geodetect.studies.claims.evidence import jackknife
from geodetect.studies.common import planted
from geodetect.studies.common.interface import Cell, Task
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.methods import find_statistic


def triangle_task(model: Cell, replicates: int) -> Task:
    _require_iid(model)
    return planted.task(
        "statistic",
        parameters_of(model),
        replicates,
        find_statistic("paper"),
        {"method": "paper"},
    )


def class_task(cell: Cell, class_edges: list[float]) -> Task:
    _require_iid(cell)
    if not 0 < cell["k"] < cell["n"]:
        raise InputError("k must be from 1 to n - 1 for this claim, which compares the two types")
    settings, rows = {"class_edges": class_edges}, 2 * (len(class_edges) - 1)
    return planted.task(
        "by_weight",
        parameters_of(cell),
        cell["replicates"],
        None,
        settings,
        calls=1.5,
        rows=rows,
    )


def variance_with_error(values: ArrayLike) -> tuple[float, float]:
    values = np.asarray(values, float)
    unbiased = values.size / (values.size - 1)
    return jackknife(lambda x, squared: unbiased * (squared - x * x), values, values * values)


def _require_iid(cell: Cell) -> None:
    if cell["weights"] != "iid":
        raise InputError("weights must be iid for this claim, as its expectations assume so")
