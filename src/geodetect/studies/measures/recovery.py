"""One method's hits and misses by minimum weight, and how reliable its probabilities are."""

from functools import cache

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.inference.calibration import PAPER_CONSTANT, best_cuts
from geodetect.inference.scoring import as_columns, confusion
from geodetect.methods.common.calls import Scores, SizeAlone
from geodetect.models.sample import Sample
from geodetect.studies.measures.methods import Estimator
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

_BINS = 10
_HEAVIEST_KEPT = 20_000
_LIGHTER_KEPT = 80_000


def prepare(parameters: Parameters, seed: int) -> Replicate:
    estimator, min_weights = Estimator(parameters, seed), parameters["min_weights"]

    @cache
    def tuned() -> list[float | None]:
        if not isinstance(estimator.constant, str):
            return [estimator.constant] * len(min_weights)
        goal = "risk" if estimator.constant == "least_risk" else "f1"
        return best_cuts(estimator.pilots, min_weights, goal)

    def measure(replicate: int) -> Rows:
        sample, _, answer = estimator(replicate)
        rows: Rows = {}
        if isinstance(answer, SizeAlone):
            raise estimator.function.wrong_result(answer.size, "this study needs the members")
        if isinstance(answer, Scores):
            scores: np.ndarray = answer.values
            cuts = [PAPER_CONSTANT if cut is None else cut for cut in tuned()]
            row = {"C": cuts, "C_untuned": [int(cut is None) for cut in tuned()], "converged": 1}
            if replicate == 0 and parameters.get("picture") and answer.local is not None:
                rows |= _picture(sample, answer.local, parameters["tau"] and parameters["w0"])
        else:
            scores, cuts = answer.members, [0.0] * len(min_weights)
            row = {"C": None, "C_untuned": 0, "converged": int(answer.converged)}
            if answer.probability is not None:
                # Probabilities are given that there is a community, so without one none count.
                rows["by_probability"] = _binned(answer.probability, sample.community, answer.found)
        counts = {"min_weight": min_weights, **_counts(sample, scores, cuts, min_weights)}
        rows["replicates"] = {"edges": sample.graph.m, **row, **counts}
        return rows | {"by_weight": counts | {"C_untuned": row["C_untuned"]}}

    return measure


def _counts(
    sample: Sample, scores: np.ndarray, cuts: list[float], min_weights: list[float]
) -> dict[str, list[int]]:
    few = np.flatnonzero((scores > min(cuts)) | sample.community)
    scores, weights, members = scores[few], sample.weights[few], sample.community[few]
    return as_columns(
        [
            confusion((scores > cut) & (weights >= least), members & (weights >= least))
            for cut, least in zip(cuts, min_weights, strict=True)
        ]
    )


def _binned(probability: Floats, community: Mask, counted: bool) -> dict[str, np.ndarray]:
    size = probability.size * counted
    bins = np.minimum(probability[:size] * _BINS, _BINS - 1).astype(np.int64)
    return {
        "probability_from": np.arange(_BINS) / _BINS,
        "vertices": np.bincount(bins, minlength=_BINS),
        "expected": np.bincount(bins, probability[:size], _BINS),
        "members": np.bincount(bins[community[:size]], minlength=_BINS),
    }


def _picture(sample: Sample, local: Floats, w0: float | None) -> Rows:
    lightest = w0 or float(sample.weights.min(where=sample.weights > 0, initial=np.inf))
    return {"vertices": _vertices(sample, local), "zeros": _zeros(sample, local, lightest)}


def _vertices(sample: Sample, local: Floats) -> dict[str, np.ndarray]:
    """The vertices in a triangle. Past the heaviest, each kept one may stand for several."""
    positive = np.flatnonzero(local)
    positive = positive[np.argsort(-sample.weights[positive], kind="stable")]
    heavy, light = positive[:_HEAVIEST_KEPT], positive[_HEAVIEST_KEPT:]
    step = light.size // _LIGHTER_KEPT + 1
    kept = np.r_[heavy, light[::step]]
    return {
        "vertex": kept,
        "weight": sample.weights[kept],
        "W_a": local[kept],
        "member": sample.community[kept].astype(int),
        "stands_for": np.where(np.arange(kept.size) < heavy.size, 1, step),
    }


def _zeros(sample: Sample, local: Floats, lightest: float) -> dict[str, np.ndarray]:
    """By type and by doubling of the weight, how many vertices there are and how many have 0."""
    bounds = np.ldexp(lightest, np.arange(np.frexp(sample.weights.max() / lightest)[1] + 1))

    def by_type(among: Mask | bool) -> np.ndarray:
        everyone = sample.weights if among is True else sample.weights[among]
        parts = everyone, sample.weights[sample.community & among]
        total, members = (np.histogram(weights, bounds)[0] for weights in parts)
        return np.column_stack([total - members, members]).ravel()

    vertices = by_type(True)
    return {
        "weight_from": bounds[:-1].repeat(2),
        "weight_to": bounds[1:].repeat(2),
        "member": np.arange(vertices.size) % 2,
        "vertices": vertices,
        "zeros": vertices - by_type(local > 0),
    }
