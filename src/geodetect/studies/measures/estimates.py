"""One method's size estimate, its hits and misses by weight, and its reliability."""

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.inference.scoring import as_columns, confusion
from geodetect.studies.measures.estimators import estimator
from geodetect.studies.measures.planted_graphs import planted_samples
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows
from geodetect.studies.measures.shuffling import shuffled

_BINS = 10


def prepare(parameters: Parameters, seed: int) -> Replicate:
    draw, estimate = planted_samples(parameters, seed), estimator(parameters, seed)
    min_weights = parameters["min_weights"]

    def measure(replicate: int) -> Rows:
        sample = shuffled(draw(replicate))
        answer, counts = estimate(sample), []
        for least in min_weights:
            heavy = sample.weights >= least
            counts.append(confusion(answer.members(least) & heavy, sample.community & heavy))
        rows: Rows = {
            "replicates": {
                "edges": sample.graph.m,
                "size": answer.size,
                "size_low": answer.interval[0],
                "size_high": answer.interval[1],
                "converged": int(answer.converged),
                "C_untuned": int(answer.size_untuned),
            },
            "by_weight": {
                "min_weight": min_weights,
                **as_columns(counts),
                "C_untuned": [int(answer.members_untuned(least)) for least in min_weights],
            },
        }
        if answer.probability is not None:
            rows["by_probability"] = _binned(answer.probability, sample.community)
        return rows

    return measure


def _binned(probability: Floats, community: Mask) -> dict[str, np.ndarray]:
    bins = np.minimum(probability * _BINS, _BINS - 1).astype(np.int64)
    return {
        "probability_from": np.arange(_BINS) / _BINS,
        "vertices": np.bincount(bins, minlength=_BINS),
        "expected": np.bincount(bins, probability, _BINS),
        "members": np.bincount(bins[community[: bins.size]], minlength=_BINS),
    }
