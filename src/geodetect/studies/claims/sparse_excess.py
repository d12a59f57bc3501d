"""Section 4: for which k does a sparse community (4.1) show in W?"""

import math
from collections.abc import Iterator

import numpy as np

from geodetect.core.checks import InputError
from geodetect.models.expectations import mean_community_w, mean_w
from geodetect.studies.claims.evidence import Point, agreement, growth, mean_with_error
from geodetect.studies.claims.moments import triangle_task
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.planted_graphs import planted_model

ALONG = "n"
_WHOLE, _INSIDE = "mean of W", "its part from the community's own triangles"


def _community_alone(cell: Cell) -> Cell:
    """The model of the community's own subgraph, with every weight times k / n."""
    changes = {"n": cell["k"], "w0": cell["w0"] * cell["k"] / cell["n"]}
    return parameters_of(cell) | changes | {"correction": "none", "scaling": "dense"}


def tasks(cell: Cell) -> list[Task]:
    if cell["scaling"] != "sparse":
        raise InputError("scaling must be sparse, and k at least 1, for this claim")
    # A small community rarely has a triangle. Drawn alone it is cheap, so it is drawn more often.
    alone = cell["replicates"] * min(math.isqrt(cell["n"] // cell["k"]), 100) * 2
    return [triangle_task(cell, cell["replicates"]), triangle_task(_community_alone(cell), alone)]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    model = planted_model(cell)
    whole = results.rows(parameters_of(cell))["W"]
    yield Point(_WHOLE, cell, *mean_with_error(whole), mean_w(model))
    inside = results.rows(_community_alone(cell))["W"] * (model.k / model.n) ** 3
    yield Point(_INSIDE, cell, *mean_with_error(inside), mean_community_w(model))


def _near_cube_law(group: list[Point]) -> tuple[float, float]:
    n, k = (np.log([point.cell[name] for point in group]) for name in "nk")
    exponent = round(np.polyfit(n, 3 * k - 2 * n, 1)[0], 2)
    return exponent - 0.15, exponent + 0.15


def verdicts(found: list[Point]) -> Iterator[Record]:
    yield from agreement("The sparse mean of W has its finite-n value", found, _WHOLE, ALONG)
    claim = "The sparse community adds in proportion to k³ / n²"
    yield from growth(claim, found, _INSIDE, ALONG, _near_cube_law)
    above_root = [point for point in found if point.cell["k"] > math.sqrt(point.cell["n"]) + 1]
    claim = "Section 4: for k ≫ √n, what it adds grows with n"
    yield from growth(claim, above_root, _INSIDE, ALONG, (0.1, math.inf))
