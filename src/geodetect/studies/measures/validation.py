"""One method on a model that is drawn at random. Every method gets the same models and graphs."""

import math
import warnings
from typing import Any

import numpy as np

from geodetect.core.elementary import power
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key, fill_uniform
from geodetect.inference.detection import detect
from geodetect.inference.identification import ConvergenceWarning, identify
from geodetect.models.planted import CORRECTIONS, SCALINGS, PlantedModel
from geodetect.models.sample import Sample
from geodetect.models.weight_laws import LogNormalWeights
from geodetect.studies.measures.replicate import (
    Parameters,
    Replicate,
    Rows,
    cell_seed,
    replicate_seed,
)

SMALLEST_N, SMALLEST_K = 500, 50
BANDS = 5  # of probability
# Each parameter is uniform on the scale on which `draw` spreads it, so thirds of a draw are slices.
RANGES = ("n", "k", "tau", "gamma", "mean_degree")
CHOICES: dict[str, tuple[Any, ...]] = {
    "d": (1, 2, 3, 4),
    "law": ("pareto", "pareto", "pareto", "lognormal"),
    "correction": CORRECTIONS,
    "scaling": SCALINGS,
    "given": ("weights", "degrees"),
}
_ALWAYS_POSSIBLE = 10_000  # from this n, even the strongest correction allows any mean degree
_THRESHOLD_RULE = 0.1  # the share of the models with γ = ∞


@kernel
def _between(low: float, high: float, share: float) -> float:
    return low * power(high / low, share)


def draw(parameters: Parameters, seed: int, replicate: int) -> tuple[dict[str, Any], Sample]:
    """A model's parameters, with the third of its range in which each lies, and a graph of it."""
    key = replicate_seed(cell_seed(seed, {"largest_n": parameters["largest_n"]}), replicate)
    draws = np.empty(len(RANGES) + len(CHOICES))
    fill_uniform(draws, derive_key(key, "model"), 0)
    u = dict(zip((*RANGES, *CHOICES), draws.tolist(), strict=True))
    row = {name: options[int(u[name] * len(options))] for name, options in CHOICES.items()}
    n = round(_between(SMALLEST_N, float(parameters["largest_n"]), u["n"]))
    decay = (1 - u["gamma"] / (1 - _THRESHOLD_RULE)) / 1.2  # 1 / γ
    model: dict[str, Any] = {
        "n": n,
        "k": int(_between(SMALLEST_K, n / 4, u["k"])),
        "gamma": round(1 / decay, 3) if decay > 0 else math.inf,
        "mean_degree": round(_between(1.5, 30.0, u["mean_degree"]), 3),
        **{name: row[name] for name in ("d", "correction", "scaling")},
    }
    pareto = row["law"] == "pareto"
    tau, sigma = round(2.1 + 1.4 * u["tau"], 3), round(1.5 - u["tau"], 3)
    law: dict[str, Any] = {"tau": tau} if pareto else {"weights": LogNormalWeights(sigma=sigma)}
    # A correction leaves few edges to a small graph, which may then fall short of the mean degree.
    if n < _ALWAYS_POSSIBLE:
        capped: dict[str, Any] = model | {"mean_degree": None, "w0": 1e30}
        densest = PlantedModel(**capped, **law)
        if model["mean_degree"] > 1.99 * densest.rough_edge_count() / n:
            model["mean_degree"] = round(densest.rough_edge_count() / n, 3)
    row |= model | {"tau": tau if pareto else None, "sigma": None if pareto else sigma}
    row |= {f"{name}_third": int(3 * u[name]) + 1 for name in RANGES}
    row["tau_third"] *= pareto
    return row, PlantedModel(**model, **law).sample(key)


def prepare(parameters: Parameters, seed: int) -> Replicate:
    method, null_graphs = parameters["method"], parameters["null_graphs"]

    def measure(replicate: int) -> Rows:
        row, sample = draw(parameters, seed, replicate)
        graph, truth = sample.graph, sample.community
        weights, key = sample.weights if row["given"] == "weights" else None, sample.seed
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # it has a column
            found = identify(graph, weights, method=method, seed=key)
        named, hits = np.count_nonzero(found.members), np.count_nonzero(found.members & truth)
        row |= {"edges": graph.m, "found": int(found.found), "converged": int(found.converged)}
        row |= {"communities": len(found.communities), "named": named, "named_members": hits}
        row |= dict(zip(("size_low", "size_high"), found.size_interval, strict=True))
        row |= {"size": found.size, "p_value": None}
        if null_graphs:
            test = detect(graph, weights, method=method, replicates=null_graphs, seed=key)
            row["p_value"] = test.p_value
        stated = found.members * 1.0 if found.probability is None else found.probability
        band = np.minimum((stated * BANDS).astype(np.int64), BANDS - 1)
        bands = {
            "band": np.arange(BANDS),
            "vertices": np.bincount(band, None, BANDS),
            "stated": np.bincount(band, stated, BANDS),
            "members": np.bincount(band[truth], None, BANDS),
        }
        return {"replicates": row, "by_probability": bands}

    return measure
