"""Call a statistic or an estimator, and check what it returns."""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.methods.common.estimate import Estimate
from geodetect.methods.common.function import Function
from geodetect.methods.common.lookup import Method, find


class Scores(NamedTuple):
    """A number for each vertex, large for a member. A study calibrates the cut on pilot graphs.

    Parameters
    ----------
    values : the scores.
    local : W(a), if the scores come from it, for the figure of the vertices.

    Examples
    --------
    >>> def heavy(graph, weights) -> gd.Scores:
    ...     return gd.Scores(weights)
    >>> path = gd.Graph.from_edges([(0, 1), (1, 2)])
    >>> gd.identify(path, [1, 9, 2], method=heavy, constant=5).members.tolist()
    [False, True, False]
    """

    values: Floats
    local: Floats | None = None


def statistic_of(method: Method, seed: int = 0) -> Callable[[Graph, Floats | None], float]:
    """A method's statistic, as a function of a graph and its weights, or None for degrees."""
    function = find(method, ["statistic"])
    function = function.with_values(function.values)
    return lambda graph, weights: statistics(function, graph, weights, seed)["statistic"]


def statistics(function: Function, graph: Graph, weights: Floats | None, key: int) -> Mapping:
    """The column `statistic`. A built-in may give further ones."""
    result = function(key, graph=graph, weights=weights_for(function, graph, weights))
    if function.traits:
        return result if isinstance(result, Mapping) else {"statistic": result}
    value = (
        result.item() if isinstance(result, np.ndarray | np.generic) and not result.ndim else result
    )
    if not isinstance(value, Real) or not math.isfinite(value):
        raise function.wrong_result(result, "a statistic must be one finite number")
    return {"statistic": float(value)}


def estimate(
    function: Function, graph: Graph, weights: Floats | None, key: int, **offered: Any
) -> Estimate | Scores:
    """A mask or probabilities become an Estimate, and so does a size alone."""
    result = function(key, graph=graph, weights=weights_for(function, graph, weights), **offered)
    try:
        if isinstance(result, Scores):
            return _checked_scores(result, graph.n)
        if isinstance(result, Real) and not isinstance(result, bool):
            return SizeAlone(np.zeros(graph.n, np.bool_), size=float(result))
        found = result if isinstance(result, Estimate) else _from_array(np.asarray(result), graph.n)
        if found.members.size != graph.n:
            raise InputError(f"it needs an entry for each of the {graph.n:,} vertices")
    except ValueError as error:
        raise function.wrong_result(result, error) from None
    return found


class SizeAlone(Estimate):
    """The estimate of a method that names no members."""


def weights_for(function: Function, graph: Graph, weights: Floats | None) -> Floats | None:
    """A user's function always gets an array, and one that it may change."""
    if function.traits:
        return None if function.trait("FROM_DEGREES") else weights
    if not function.takes("weights"):
        return None
    return graph.degrees().astype(np.float64) if weights is None else weights.copy()


def _checked_scores(scores: Scores, n: int) -> Scores:
    values = np.asarray(scores.values, np.float64)
    if values.shape != (n,) or not np.isfinite(values).all():
        raise InputError(f"scores must be a finite number for each of the {n:,} vertices")
    return scores._replace(values=values)


def _from_array(values: np.ndarray, n: int) -> Estimate:
    if values.shape != (n,) or values.dtype.kind not in "biuf":
        raise InputError(
            f"an estimator must return a mask or probabilities for all {n:,} vertices, a "
            "size, a geodetect.Estimate or geodetect.Scores"
        )
    # Core numbers or clusters would pass for labels, and a centrality for probabilities.
    if not 0 <= values.min() <= values.max() <= 1 or (
        0 < values.max() < 1 and math.isclose(values.sum(), 1, rel_tol=1e-5)
    ):
        raise InputError(
            "these are neither a mask nor each vertex's probability of being a member: return "
            "geodetect.Scores(values) to have a cut calibrated, or geodetect.Estimate(labels)"
        )
    if values.dtype.kind != "f":
        return Estimate(values)
    return Estimate(probability=values)
