"""One embedder's positions, dimension and γ, against the truth."""

import math
from typing import Any

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.methods.common.calls import weights_for
from geodetect.methods.common.function import Function
from geodetect.methods.common.lookup import find
from geodetect.methods.embedding.order import edges_among, hubs_first, induced
from geodetect.methods.embedding.quality import (
    aligned,
    average_precision,
    distance_correlation,
    hide_edges,
    torus_distance,
)
from geodetect.studies.measures.methods import method_key
from geodetect.studies.measures.planted_graphs import Graphs
from geodetect.studies.measures.replicate import Parameters, Replicate, Rows

SHOWN_VERTICES = 1000  # of the first graph, in the table `positions`
_HEAVY_SHARE = 0.1
_LEAST_VERTICES = 3


def find_embedder(name: str) -> Function:
    """One that takes `d` gets the true dimension, or None if it is to choose."""
    return find(name, ["embed"], offered=["d"])


def prepare(parameters: Parameters, seed: int) -> Replicate:
    function = find_embedder(parameters["method"]).with_values(parameters)
    graphs = Graphs(parameters, seed)

    def measure(replicate: int) -> Rows:
        sample, weights = graphs.shown(replicate, shuffle=not function.traits)
        if sample.positions is None or not len(sample.positions):
            raise InputError("the study embedding needs a model whose samples have positions")
        members, key = np.flatnonzero(sample.labels == 1), method_key(function, sample)
        whole = induced(sample.graph, members)
        graph, hidden = hide_edges(whole, parameters["held_out"], key)
        # Separate components have no positions relative to each other.
        kept = np.flatnonzero(hubs_first(graph).components == 0)
        row = {"edges": whole.m, "embedded_share": kept.size / members.size}
        if kept.size < _LEAST_VERTICES:
            return {"replicates": row | _row()}
        graph, hidden = induced(graph, kept), edges_among(hidden, kept, graph.n)
        truth = np.asarray(sample.positions)[sample.labels[sample.community] == 1][kept]
        weights, true_d = weights[members[kept]], truth.shape[1]

        d = None if parameters["dimension"] == "chosen" else true_d
        result = function(key, graph=graph, weights=weights_for(function, graph, weights), d=d)
        positions = _positions(function, result, graph.n)
        found = getattr(result, "distance", None) or torus_distance(positions)
        true = torus_distance(truth, parameters["norm"] or "sup")
        order = np.argsort(-weights, kind="stable")
        heavy = order[: max(int(_HEAVY_SHARE * order.size), _LEAST_VERTICES)]
        row |= _row(
            distance_rho=distance_correlation(true, found, order, key),
            heavy_rho=distance_correlation(true, found, heavy, key),
            found_d=positions.shape[1],
            true_d=true_d,
            found_gamma=float(getattr(result, "gamma", math.nan)),
        )
        if hasattr(result, "probability") and len(hidden):
            precision = average_precision(result.probability, graph, hidden, key)
            row["average_precision"] = round(precision, 9)
        if replicate:
            return {"replicates": row}
        shown = order[:: math.ceil(order.size / SHOWN_VERTICES)]
        points = {
            "true_axis": np.tile(np.arange(1, true_d + 1), shown.size),
            "weight": weights[shown].repeat(true_d),
            "true_position": truth[shown].ravel(),
            "found_position": aligned(positions, truth)[shown].ravel(),
        }
        return {"replicates": row, "positions": points}

    return measure


def _row(**values: float) -> dict[str, Any]:
    names = ("distance_rho", "heavy_rho", "average_precision", "found_d", "true_d", "found_gamma")
    return dict.fromkeys(names, math.nan) | values


def _positions(function: Function, result: Any, n: int) -> Floats:
    positions = np.asarray(getattr(result, "positions", result))
    positions = positions[:, None] if positions.ndim == 1 else positions
    numbers = positions.dtype.kind in "iuf" and positions.ndim == 2 and positions.size > 0
    if not numbers or len(positions) != n or not np.isfinite(positions).all():
        problem = f"an embedder must return a row of finite coordinates for each of {n:,} vertices"
        raise function.wrong_result(result, problem)
    if not hasattr(result, "distance") and not 0 <= positions.min() <= positions.max() <= 1:
        raise function.wrong_result(
            result,
            "positions on the unit torus run from 0 to 1. For another space, return an object "
            "with `positions` and a function `distance(u, v)`",
        )
    return positions.astype(np.float64)
