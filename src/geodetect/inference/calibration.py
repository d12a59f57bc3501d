"""The constant 𝒞 of the paper's rule (3.5), tuned on pilot graphs that are never scored."""

import math
from collections.abc import Iterator

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.core.elementary import log, power
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key
from geodetect.core.triangles import weighted_triangles
from geodetect.inference.paper import size_estimates, vertex_scores
from geodetect.models.planted import PlantedModel

PAPER_CONSTANT = 1.0  # stands in where the pilots give nothing to tune on, and a result is None
_PILOT_MEMBERS = 500
_MOST_PILOTS = 100
_LARGEST_M = 200
_MOST_PILOT_VERTICES = 2 * 10**8  # large graphs separate the types so well that few will do


def theorem_window(model: PlantedModel) -> tuple[float, float]:
    """The two ends of (3.9): the minimum weights for which Theorem 3.2 promises recovery."""
    return _window(model.n, model.k, model.tau, model.w0)


@kernel
def _window(n: int, k: int, tau: float, w0: float) -> tuple[float, float]:
    return w0 * power(n * log(float(n)) / k, 1 / tau), w0 * power(float(k), 1 / (tau - 1))


@kernel
def _members_above(k: int, tau: float, relative_weight: float) -> float:
    return k * power(max(relative_weight, 1.0), 1 - tau)


def tuning_weight(model: PlantedModel, heaviest: int | None = None) -> float:
    """The least weight that matters: that of the `heaviest` members, or else Theorem 3.2's."""
    if heaviest is None:
        return theorem_window(model)[0]
    return _weight_of_rank(model.k / heaviest, model.tau, model.w0)


@kernel
def _weight_of_rank(one_in: float, tau: float, w0: float) -> float:
    return w0 * power(one_in, 1 / (tau - 1))


def pilot_count(model: PlantedModel, min_weight: float) -> int:
    """Enough pilot graphs to hold some hundreds of members of at least `min_weight`."""
    members = _members_above(model.k, model.tau, min_weight / model.w0)
    return math.ceil(min(_PILOT_MEMBERS / members, _MOST_PILOTS, _MOST_PILOT_VERTICES / model.n))


def _pilots(model: PlantedModel, count: int, seed: int) -> Iterator[tuple[Floats, Floats, Mask]]:
    """The scores, weights and labels of each pilot graph's vertices."""

    def draw(pilot: int) -> tuple[Floats, Floats, Mask]:  # so that one graph at a time is alive
        sample = model.sample(derive_key(seed, f"pilot {pilot}"))
        local = weighted_triangles(sample.graph, sample.weights).local
        kept = np.flatnonzero((local > 0) | sample.community)
        weights = sample.weights[kept]
        return vertex_scores(local[kept], weights, model.n), weights, sample.community[kept]

    return map(draw, range(count))


def _pooled(model: PlantedModel, min_weight: float, seed: int) -> Iterator[np.ndarray]:
    return map(
        np.concatenate, zip(*_pilots(model, pilot_count(model, min_weight), seed), strict=True)
    )


def calibrate_constant(model: PlantedModel, min_weight: float, seed: int) -> float | None:
    """The 𝒞 with the least risk (3.4) among the pilot graphs' vertices of at least `min_weight`."""
    scores, weights, members = _pooled(model, min_weight, seed)
    candidates = (scores > 0) & (weights >= min_weight)
    return best_cut(scores[candidates], members[candidates])


def best_f1_constants(
    model: PlantedModel, min_weights: list[float], seed: int
) -> list[float | None]:
    """For each minimum weight, the 𝒞 with the highest F1 on the pilot graphs."""
    scores, weights, members = _pooled(model, max(min_weights), seed)
    constants = []
    for min_weight in min_weights:
        heavy = weights >= min_weight
        candidates, total = heavy & (scores > 0), int(np.count_nonzero(members & heavy))
        constants.append(best_cut(scores[candidates], members[candidates], f1_among=total))
    return constants


def best_size_rule(model: PlantedModel, seed: int) -> tuple[float | None, int]:
    """The 𝒞 and m at which the unbiased form of (3.11) errs least on the pilot graphs."""
    constants = [step * 2.0**octave for octave in range(-14, 4) for step in (1, 1.5)]
    errors = np.zeros((len(constants), _LARGEST_M))
    for scores, weights, _ in _pilots(model, max(pilot_count(model, 100 * model.w0), 2), seed):
        for row, constant in zip(errors, constants, strict=True):
            sizes = size_estimates(weights[scores > constant], model.tau, model.w0, _LARGEST_M)[1]
            row += np.square(np.nan_to_num(sizes) / model.k - 1)
    best, m = divmod(int(errors.argmin()), _LARGEST_M)
    return constants[best] if errors.min() < errors.max() else None, m + 1


def best_cut(scores: Floats, members: Mask, *, f1_among: int | None = None) -> float | None:
    """The cut on positive scores that misclassifies the fewest, midway in its gap on a log scale.

    Given `f1_among`, the number of all members, it has the highest F1 instead.
    Without any score there is no cut.
    """
    if scores.size == 0:
        return None
    values, value_of = np.unique(scores, return_inverse=True)
    hits, flags = (
        np.r_[0, np.cumsum(np.bincount(value_of, each)[::-1])] for each in (members, None)
    )
    merits = 2 * hits - flags if f1_among is None else hits / np.maximum(flags + f1_among, 1)
    flagged = int(np.argmax(merits))
    bounds = np.r_[4 * values[-1], values[::-1], values[0] / 4]
    return math.sqrt(bounds[flagged] * bounds[flagged + 1])
