"""Hits and misses of the rule (3.5) by minimum weight, and the first graph's vertices."""

from bisect import bisect_right

import numpy as np

from geodetect.inference.scoring import as_columns, confusion
from geodetect.studies.measures.flagging import Flagged, flagged_samples
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

_HEAVIEST_KEPT = 20_000
_LIGHTER_KEPT = 80_000


def prepare(parameters: Parameters, seed: int) -> Replicate:
    flag, min_weights = flagged_samples(parameters, seed), parameters["min_weights"]

    def measure(replicate: int) -> Rows:
        flagged = flag(replicate)
        sample = flagged.sample
        counts = [
            confusion(flagged.mask[:heavy], sample.community[:heavy])
            for heavy in _count_at_least(sample.weights, min_weights)
        ]
        row = flagged.columns() | {"min_weight": min_weights}
        rows: Rows = {"replicates": row | as_columns(counts)}
        if replicate == 0:
            rows |= {"vertices": _vertices(flagged), "zeros": _zeros(flagged, parameters["w0"])}
        return rows

    return measure


def _count_at_least(falling: np.ndarray, bounds: list[float]) -> np.ndarray:
    return np.array([bisect_right(falling, -bound, key=lambda weight: -weight) for bound in bounds])


def _vertices(flagged: Flagged) -> dict[str, np.ndarray]:
    """The vertices in a triangle. Past the heaviest, each kept one may stand for several."""
    positive = np.flatnonzero(flagged.local)
    heavy, light = positive[:_HEAVIEST_KEPT], positive[_HEAVIEST_KEPT:]
    step = light.size // _LIGHTER_KEPT + 1
    kept = np.r_[heavy, light[::step]]
    return {
        "vertex": kept,
        "weight": flagged.sample.weights[kept],
        "W_a": flagged.local[kept],
        "member": flagged.sample.community[kept].astype(int),
        "stands_for": np.where(np.arange(kept.size) < heavy.size, 1, step),
    }


def _zeros(flagged: Flagged, w0: float) -> dict[str, tuple[float, ...]]:
    """By type and by doubling of the weight, how many vertices there are and how many have 0."""
    weights, rows, low = flagged.sample.weights, [], w0
    while low <= weights[0]:
        part = slice(*_count_at_least(weights, [2 * low, low]))
        members, zero = flagged.sample.community[part], flagged.local[part] == 0
        for member, of_type in enumerate((~members, members)):
            rows.append((low, 2 * low, member, int(of_type.sum()), int((of_type & zero).sum())))
        low *= 2
    names = ("weight_from", "weight_to", "member", "vertices", "zeros")
    return dict(zip(names, zip(*rows, strict=True), strict=True))
