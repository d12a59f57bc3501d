"""From the scalar parameters of a table's row to a block model and its graphs.

A table of kernel values and a weight distribution each fit one column, as short texts:
`0 1; 0.9 0.1; 0.1 0.9` (distances; inside; outside) and `uniform(0.5; 1.5)`.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

from geodetect.block_model.kernels import (
    ExponentialKernel,
    Kernel,
    StepKernel,
    TabulatedKernel,
    TriangularKernel,
    WeightedKernel,
)
from geodetect.block_model.model import BlockSample, KernelBlockModel
from geodetect.core.text import to_text
from geodetect.models.weight_laws import DiscreteWeights, ParetoWeights, UniformWeights, Weights
from geodetect.studies.measures.replicate import Parameters, cell_seed, replicate_seed

KERNELS = {
    "step": StepKernel,
    "triangular": TriangularKernel,
    "exponential": ExponentialKernel,
    "tabulated": TabulatedKernel,
}
DISTRIBUTIONS = {"discrete": DiscreteWeights, "uniform": UniformWeights, "pareto": ParetoWeights}
KERNEL_KEYS = ("p", "q", "radius", "scale", "table")
MODEL_KEYS = ("n", "d", "kernel", *KERNEL_KEYS, "weights", "intensity")


def keywords(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def as_text(described: Kernel | Weights) -> str:
    """The fields of a table or a distribution, in their order."""
    values = (getattr(described, name) for name in keywords(type(described)))
    lists = (value if isinstance(value, Iterable) else [value] for value in values)
    return "; ".join(" ".join(map(to_text, entries)) for entries in lists)


def _from_text(kind: type, text: str) -> Any:
    lists = [[float(word) for word in part.split()] for part in text.split(";")]
    values = lists if kind in (TabulatedKernel, DiscreteWeights) else [x for (x,) in lists]
    return kind(**dict(zip(keywords(kind), values, strict=True)))


def block_model(parameters: Parameters) -> KernelBlockModel:
    kind = KERNELS[parameters["kernel"]]
    if kind is TabulatedKernel:
        kernel = _from_text(kind, parameters["table"])
    else:
        kernel = kind(**{key: parameters[key] for key in keywords(kind)})
    weights = None
    if parameters["weights"] != "none":
        name, _, text = parameters["weights"].removesuffix(")").partition("(")
        kernel, weights = WeightedKernel(kernel), _from_text(DISTRIBUTIONS[name], text)
    sizes = {key: parameters[key] for key in ("intensity", "n", "d")}
    return KernelBlockModel(**sizes, kernel=kernel, weights=weights)


def block_samples(parameters: Parameters, seed: int) -> Callable[[int], BlockSample]:
    """From a replicate's number to its graph, whichever estimators are run on it."""
    model = block_model(parameters)
    seed_of_cell = cell_seed(seed, {key: parameters[key] for key in MODEL_KEYS})
    return lambda replicate: model.sample(replicate_seed(seed_of_cell, replicate))
