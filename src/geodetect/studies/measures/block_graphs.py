"""From the scalar parameters of a table's row to a block model and its graphs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from geodetect.block_model.kernels import (
    ExponentialKernel,
    StepKernel,
    TabulatedKernel,
    TriangularKernel,
    WeightedKernel,
)
from geodetect.block_model.labels import check_labels
from geodetect.block_model.model import BlockSample, KernelBlockModel
from geodetect.block_model.observation import check_positions
from geodetect.models.sample import Sample
from geodetect.studies.measures.laws import from_text, keywords, law_from_text
from geodetect.studies.measures.own_model import find_model, own_sample
from geodetect.studies.measures.replicate import Parameters, cell_seed, replicate_seed

KERNELS = {
    "step": StepKernel,
    "triangular": TriangularKernel,
    "exponential": ExponentialKernel,
    "tabulated": TabulatedKernel,
}
KERNEL_KEYS = ("p", "q", "radius", "scale", "table")
MODEL_KEYS = ("n", "d", "kernel", *KERNEL_KEYS, "weights", "intensity")


def block_model(parameters: Parameters) -> KernelBlockModel:
    kind = KERNELS[parameters["kernel"]]
    if kind is TabulatedKernel:
        kernel = from_text(kind, parameters["table"])
    else:
        kernel = kind(**{key: parameters[key] for key in keywords(kind)})
    weights = None
    if parameters["weights"] != "none":
        kernel, weights = WeightedKernel(kernel), law_from_text(parameters["weights"])
    sizes = {key: parameters[key] for key in ("intensity", "n", "d")}
    return KernelBlockModel(**sizes, kernel=kernel, weights=weights)


def block_samples(parameters: Parameters, seed: int) -> Callable[[int], BlockSample | Sample]:
    """From a replicate's number to its graph, whichever estimators are run on it."""
    model = block_model(parameters)
    seed_of_cell = cell_seed(seed, {key: parameters[key] for key in MODEL_KEYS})
    if not (own := find_model(parameters.get("model"))):
        return lambda replicate: model.sample(replicate_seed(seed_of_cell, replicate))

    def checked(sample: Sample) -> Sample:
        positions = check_positions(sample.positions, sample.graph.n, model.d)
        labels = check_labels("labels", sample.labels, sample.graph.n)
        weights = sample.weights if model.weights else np.ones(labels.size)
        return replace(sample, weights=weights, labels=labels, positions=positions)

    function = own.with_values(parameters)
    return lambda index: own_sample(function, model, replicate_seed(seed_of_cell, index), checked)
