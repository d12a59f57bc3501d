"""The block model's parameters in a config, and what its graphs cost."""

import math
from functools import cache
from typing import Any

from geodetect.block_model.kernels import TabulatedKernel
from geodetect.block_model.model import BYTES_PER_EDGE, BYTES_PER_PAIR, KernelBlockModel
from geodetect.core.checks import InputError
from geodetect.methods.common.lookup import is_reference
from geodetect.studies.common import fields
from geodetect.studies.common.interface import Cell, Cost, Field
from geodetect.studies.common.laws import build, law_schema, law_text
from geodetect.studies.common.own_parameters import function_name
from geodetect.studies.measures.block_graphs import (
    KERNEL_KEYS,
    KERNELS,
    MODEL_KEYS,
    block_model,
)
from geodetect.studies.measures.laws import as_text, keywords
from geodetect.studies.measures.own_model import find_model

DENSITY_KEYS = ("intensity", "lambda_i", "lambda_s")
_KEYS_OF = {name: keywords(kind) for name, kind in KERNELS.items()} | {"tabulated": ["table"]}
ONLY_WITH = {
    key: " or ".join(f"`kernel: {name}`" for name, keys in _KEYS_OF.items() if key in keys)
    for key in KERNEL_KEYS
}


@fields.accepts(law_schema(("none",)))
def _weights(name: str, raw: Any) -> str:
    return law_text(name, raw, ("none",))


def _table(name: str, raw: Any) -> str:
    return as_text(build(name, TabulatedKernel, raw))


PARAMETERS = {
    "n": Field(fields.integer(2)),
    "d": Field(fields.integer(1), KernelBlockModel.d),
    "kernel": Field(fields.choice(KERNELS), "step"),
    "p": Field(fields.real(0, 1, closed="both"), None),
    "q": Field(fields.real(0, 1, closed="both"), None),
    "radius": Field(fields.real(0), None),
    "scale": Field(fields.real(0), None),
    "table": Field(_table, None),
    "weights": Field(_weights, "none"),
    "model": Field(function_name(find_model), None),
    **{key: Field(fields.real(0), None) for key in DENSITY_KEYS},
}


def resolve(values: Cell) -> Cell:
    """Check the model, and blank the keys that its kernel lacks, so that kernels can be a list."""
    given = [key for key in DENSITY_KEYS if values[key] is not None]
    if len(given) != 1:
        raise InputError(
            f"give exactly one of {', '.join(DENSITY_KEYS)}, not {' and '.join(given) or 'none'}"
        )
    if values["model"] and not find_model(values["model"]):
        raise InputError(f"model must be your own, as models/mine.py:fn, not {values['model']!r}")
    kernel = values["kernel"]
    used = _KEYS_OF[kernel]
    cell = values | {key: None for key in KERNEL_KEYS if key not in used}
    for key in used:
        if cell[key] is None:
            cell[key] = getattr(KERNELS[kernel], key, None)
        if cell[key] is None:
            raise InputError(f"the key {key} is missing, which the {kernel} kernel needs")
    block_model(model_of(cell)).check_size()
    return cell


def unit_model(cell: Cell) -> KernelBlockModel:
    """The cell's kernel, weights and d at λ = 1. Cells share it, and with it I and s."""
    return _unit_model(tuple(({**cell, "n": 2, "intensity": 1.0}[key]) for key in MODEL_KEYS))


@cache
def _unit_model(values: tuple[Any, ...]) -> KernelBlockModel:
    return block_model(dict(zip(MODEL_KEYS, values, strict=True)))


def model_of(cell: Cell) -> Cell:
    """The parameters that fix a cell's graphs, with λ worked out if λI or λs was given."""
    intensity = cell["intensity"]
    if intensity is None:
        key = "lambda_s" if cell["lambda_i"] is None else "lambda_i"
        unit = unit_model(cell)
        factor = unit.information() if key == "lambda_i" else unit.informative_range()
        if factor == 0:
            raise InputError(
                f"no intensity gives {key} = {cell[key]:g}, as the two kernels do not differ (for "
                "some weight): change them, or give intensity"
            )
        # Rounded, so that a change in the last digits of the quadrature draws the same graphs.
        intensity = float(f"{cell[key] / factor:.12g}")
    return {key: cell[key] for key in MODEL_KEYS} | {"intensity": intensity}


def cost(cell: Cell, estimators: list[str]) -> Cost:
    model = block_model(model_of(cell))
    vertices, pairs, edges = (
        model.intensity * model.n,
        model.rough_pair_count(),
        model.rough_edge_count(),
    )
    search = 4 + 1.2 * 2.1**model.d / 2 + 2 * model.kernel.uses_weights
    nanoseconds = 3e5 + 60 * vertices + pairs * (search + bool(estimators) * (search + 2))
    nanoseconds += pairs * 4 * len(estimators)
    if "fitted" in estimators:
        nanoseconds += 90 * pairs
    if any(map(is_reference, estimators)):  # a guess, since the code is the user's
        nanoseconds *= 20
    if "spectral" in estimators:  # the steps grow with the graph's diameter
        nanoseconds += 2 * edges * min(30 + 2 * model.scale / model.kernel.radius, 250)
    size = 100 * vertices + BYTES_PER_EDGE * edges + BYTES_PER_PAIR * pairs * bool(estimators)
    return Cost(nanoseconds / 1e9, math.ceil(size / 1e6))
