"""Held-out edges, and a proper score for any model's predictions of them.

The held-out edges are mixed with *decoys*: pairs without an edge, drawn with known probabilities.
A model's rate for a pair then gives the odds that the pair is an edge and not a decoy. The score is
the log-probability of the true answers, which the true rates maximise. Before it is scored, each
model is calibrated on the other folds, so that none loses by being too sure.
"""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers, Mask
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.methods.embedding.order import neighbour_lists
from geodetect.methods.embedding.quality import hide_edges, uniforms

_DECOYS_PER_EDGE = 20
_MOST_DECOYS = 150_000
_FOLDS = 4
_KNOTS = (0.1, 0.35, 0.65, 0.9)  # quantiles among the edges at which a calibration may bend
_NEWTON_STEPS = 30


class Gain(NamedTuple):
    """A difference of two scores, in nats per held-out edge."""

    mean: float
    error: float  # its standard error


class HeldOut:
    """A graph with a share of its edges hidden. Those come first among the pairs (u, v)."""

    def __init__(self, graph: Graph, share: float, seed: int) -> None:
        n, keys = graph.n, np.sort(graph.edges() @ [graph.n, 1])
        self.training, hidden = hide_edges(graph, share, seed)
        self.edges, kept = len(hidden), self.training.edges()
        self.lists = offsets, neighbours = neighbour_lists(kept, n)
        self.degrees = degrees = np.diff(offsets)

        # Half of the decoys follow the degrees. Half share a neighbour, and are harder to tell.
        half = min(_DECOYS_PER_EDGE * self.edges, _MOST_DECOYS) // 2
        draws = uniforms(5 * half, seed, "decoys").reshape(5, half)
        volumes = np.cumsum(degrees + 1)
        by_degree = np.searchsorted(volumes, draws[:2] * volumes[-1])
        middles = neighbours[(draws[2] * neighbours.size).astype(np.int64)]
        by_path = neighbours[offsets[middles] + (draws[3:] * degrees[middles]).astype(np.int64)]
        low, high = np.sort(np.hstack([by_degree, by_path]), axis=0)
        decoys = (low * n + high)[low != high]
        decoys = decoys[keys.take(np.searchsorted(keys, decoys), mode="clip") != decoys]
        self.u, self.v = np.divmod(np.append(hidden @ [n, 1], decoys), n)

        products = (degrees[self.u] + 1.0) * (degrees[self.v] + 1.0)
        paths = self.over_common_neighbours(1 / np.maximum(degrees, 1)[:, None])[:, 0]
        self.log_decoy_rate = np.log(
            half * (2 * products / float(volumes[-1]) ** 2 + paths / len(kept))
        )
        self._is_edge = np.arange(self.u.size) < self.edges
        self.log_degrees = np.log1p(np.sort([degrees[self.u], degrees[self.v]], axis=0))
        odds = self.log_degrees.sum(axis=0) - self.log_decoy_rate
        total = np.exp(odds[self.edges :]).sum().clip(1e-300)
        self._odds_by_degree = odds + np.log(self.edges / total)  # as logarithms

    def excess(self, pairs: Mask) -> float:
        """How many more of these pairs are held-out edges than the degrees would have."""
        hidden, decoys = np.split(pairs, [self.edges])
        return hidden.sum() - np.exp(self._odds_by_degree[self.edges :][decoys]).sum()

    def over_common_neighbours(self, values: Floats) -> Floats:
        """For each pair, the sum of the rows of `values` at its common neighbours."""
        return sum_over_common(*self.lists, self.u, self.v, np.ascontiguousarray(values))

    def scores(self, *predictors: Floats) -> Floats:
        """Each pair's log score under the model that the predictors and the degrees make."""
        lower, higher = self.log_degrees
        columns = [lower * higher]
        for values in (lower, higher, lower + higher, *predictors):
            knots = np.unique(np.quantile(values[: self.edges], _KNOTS))
            columns += [values, *(np.maximum(values - knot, 0) for knot in knots)]
        # What a predictor is worth depends on how many edges it rests on.
        columns += [values * degree for values in predictors for degree in self.log_degrees]
        design = np.array(columns)
        design -= design.mean(axis=1, keepdims=True)
        design /= np.maximum(design.std(axis=1, keepdims=True), 1e-6)
        design = np.vstack([np.ones(self.u.size), design]).T
        base = self._odds_by_degree
        signs, folds = np.where(self._is_edge, 1.0, -1.0), np.arange(self.u.size) % _FOLDS
        scores, fitted = np.empty(self.u.size), np.zeros(design.shape[1])
        for fold in range(_FOLDS):
            test = folds == fold
            fitted = _logistic_regression(design[~test], base[~test], signs[~test], fitted)
            scores[test] = -np.logaddexp(0, -signs[test] * (base[test] + design[test] @ fitted))
        return scores

    def gain(self, scores: Floats, over: Floats) -> Gain:
        parts = np.split(scores - over, [self.edges])
        variance = sum(part.size * part.var() for part in parts if part.size)
        return Gain(float((scores - over).sum()) / self.edges, float(variance**0.5) / self.edges)


def _logistic_regression(design: Floats, base: Floats, signs: Floats, start: Floats) -> Floats:
    """The likeliest coefficients under a standard normal prior, by damped Newton steps."""

    def loss(fitted: Floats) -> tuple[float, Floats]:
        losses = np.logaddexp(0, -signs * (base + design @ fitted))
        return losses.sum() + fitted @ fitted / 2, losses

    fitted, (value, losses) = start, loss(start)
    for _ in range(_NEWTON_STEPS):
        wrong = -np.expm1(-losses)
        gradient = design.T @ (signs * wrong) - fitted
        scaled = design * np.sqrt(wrong * (1 - wrong))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.eye(fitted.size), gradient)
        if gradient @ step < 1e-3:
            break
        while (trial := loss(fitted + step))[0] > value:
            step /= 2
        fitted, (value, losses) = fitted + step, trial
    return fitted


@kernel
def sum_over_common(
    offsets: Integers, neighbours: Indices, u: Integers, v: Integers, values: Floats
) -> Floats:
    out = np.zeros((u.size, values.shape[1]))
    for pair in range(u.size):
        few, many = u[pair], v[pair]
        if offsets[few + 1] - offsets[few] > offsets[many + 1] - offsets[many]:
            few, many = many, few
        low = offsets[many]
        for arc in range(offsets[few], offsets[few + 1]):
            sought, high = neighbours[arc], offsets[many + 1]
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if neighbours[middle] < sought else (low, middle)
            if low < offsets[many + 1] and neighbours[low] == sought:
                for column in range(values.shape[1]):
                    out[pair, column] += values[sought, column]
    return out
