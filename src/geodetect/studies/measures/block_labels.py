"""How many labels of a block model's graph each estimator gets wrong."""

from typing import Any

import numpy as np

from geodetect.block_model.labels import Labels
from geodetect.block_model.model import KernelBlockModel, count_errors
from geodetect.core.checks import check_choice
from geodetect.core.streams import derive_key
from geodetect.methods.common.function import Function
from geodetect.methods.common.lookup import find, is_reference
from geodetect.studies.measures.block_graphs import block_model, block_samples
from geodetect.studies.measures.own_model import seed_globally
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

ESTIMATORS = ("genie", "grow", "fitted", "two_phase", "spectral")
_MOST_EDGES_KEPT = 50_000


def find_own_estimator(name: str) -> Function | None:
    """A user's estimator, or None for one of ours, which share one pass over the pairs."""
    if is_reference(name):
        return find(name, [], ["graph", "positions", "weights"], ["model"])
    check_choice("an estimator", name, ESTIMATORS)
    return None


def prepare(parameters: Parameters, seed: int) -> Replicate:
    model, samples = block_model(parameters), block_samples(parameters, seed)
    names = [name for name in ESTIMATORS if name in parameters["estimators"].split()]
    if own := find_own_estimator(parameters["method"] or "grow"):
        own, names = own.with_values(parameters), [own.name]
    lambda_i = float(f"{model.intensity * model.information():.10g}")

    def measure(replicate: int) -> Rows:
        sample = samples(replicate)
        estimates, ratio = _own(own, model, sample) if own else _estimate(model, sample, names)
        row = {"lambda_i": lambda_i, "vertices": sample.graph.n, "edges": sample.graph.m}
        row |= {f"errors_{name}": count_errors(estimates[name], sample.labels) for name in names}
        if "grow" in names:
            row["grow_log_likelihood_ratio"] = ratio
        drawn = parameters["keep_first"] and replicate == 0
        return {"replicates": row} | (_picture(sample, estimates) if drawn else {})

    return measure


def _own(
    function: Function, model: KernelBlockModel, sample: Any
) -> tuple[dict[str, Labels], float]:
    seed_globally(function, key := derive_key(sample.seed, "method"))
    seen = {"positions": sample.positions.copy(), "weights": sample.weights.copy()}
    result = function(key, graph=sample.graph, model=model, **seen)
    labels = np.asarray(result)
    if labels.shape != sample.labels.shape or not any(
        np.isin(labels, pair).all() for pair in ((-1, 1), (0, 1))
    ):
        problem = f"it must give each of the {sample.graph.n:,} vertices +1 or -1, or 1 or 0"
        raise function.wrong_result(result, problem)
    return {function.name: np.where(labels > 0, 1, -1).astype(np.int8)}, 0.0


def _estimate(
    model: KernelBlockModel, sample: Any, names: list[str]
) -> tuple[dict[str, Labels], float]:
    """Each estimator's labels, and the log-likelihood of `grow`'s less that of the true ones."""
    estimates, ratio = {}, 0.0
    if "spectral" in names:
        estimates["spectral"] = model.recover(sample.graph, sample.positions, method="spectral")
    if "fitted" in names:
        data = sample.graph, sample.positions, sample.weights
        estimates["fitted"] = model.recover(*data, method="fitted")
    if set(names) - {"spectral", "fitted"}:
        seen = model.observe(sample.graph, sample.positions, sample.weights)
        if "two_phase" in names:
            estimates["two_phase"] = seen.two_phase(model.informative_range())
        if "genie" in names:
            estimates["genie"] = seen.genie(sample.labels)
        if "grow" in names:
            estimates["grow"] = seen.grow()
            if count_errors(estimates["grow"], sample.labels):
                ratio = seen.log_likelihood(estimates["grow"]) - seen.log_likelihood(sample.labels)
    return estimates, ratio


def _picture(sample: Any, estimates: dict[str, Labels]) -> Rows:
    """The first two coordinates, and all labels under the naming that is nearest the truth."""
    vertices: dict[str, np.ndarray] = {
        "vertex": np.arange(sample.graph.n),
        "weight": sample.weights,
    }
    vertices |= dict(zip("xy", sample.positions.T, strict=False)) | {"label": sample.labels}
    for name, labels in estimates.items():
        agrees = 2 * np.count_nonzero(labels == sample.labels) >= labels.size
        vertices[f"label_{name}"] = labels if agrees else -labels
    edges = sample.graph.edges() if sample.graph.m <= _MOST_EDGES_KEPT else np.empty((0, 2), int)
    return {"sample_vertices": vertices, "sample_edges": {"one": edges[:, 0], "other": edges[:, 1]}}
