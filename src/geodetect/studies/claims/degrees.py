"""Lemma A.2: a vertex of either type has its weight as its expected degree."""

import operator
from collections.abc import Iterator

from geodetect.models.expectations import degree_per_weight
from geodetect.studies.claims.evidence import Point, agreement, at_largest, jackknife
from geodetect.studies.claims.moments import class_task
from geodetect.studies.common.interface import Cell, Record, Task
from geodetect.studies.common.results import Results
from geodetect.studies.common.row_keys import parameters_of
from geodetect.studies.measures.planted_graphs import planted_model

ALONG = "n"
_QUANTITIES = ("type A: degree over weight", "type B: degree over weight")


def _light(cell: Cell) -> list[float]:
    """The lemma needs weights far below k."""
    return [cell["w0"], 4 * cell["w0"]]


def tasks(cell: Cell) -> list[Task]:
    return [class_task(cell, _light(cell))]


def points(cell: Cell, results: Results) -> Iterator[Point]:
    for member, quantity in enumerate(_QUANTITIES):
        rows = results.rows(parameters_of(cell) | {"member": member})
        measured = jackknife(operator.truediv, rows["sum_degree"], rows["sum_weight"])
        expected = degree_per_weight(planted_model(cell), bool(member), *_light(cell))
        yield Point(quantity, cell, *measured, expected, 1)


def verdicts(found: list[Point]) -> Iterator[Record]:
    for kind, quantity in zip("AB", _QUANTITIES, strict=True):
        claim = f"Degrees of type {kind} have their finite-n mean"
        yield from agreement(claim, found, quantity, ALONG)
        claim = f"Lemma A.2: for type {kind}, degree over weight is near 1"
        yield from at_largest(claim, found, quantity, ALONG, (0.9, 1.1))
