"""Slow, plain versions of the kernels, written from the paper's formulas."""

import itertools
import math

import numpy as np


def torus_distances(positions, norm="sup"):
    distances = np.zeros((len(positions),) * 2)
    for axis in positions.T:
        direct = np.abs(axis[:, None] - axis)
        combine = np.maximum if norm == "sup" else np.hypot
        combine(distances, np.minimum(direct, 1 - direct), out=distances)
    return distances


def girg_probabilities(weights, positions, volume, gamma, norm="sup"):
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (
            np.outer(weights, weights)
            / volume
            / torus_distances(positions, norm) ** positions.shape[1]
        )
    return np.minimum(ratio, 1) ** gamma


def pair_probabilities(model, sample, mu=None):
    """The probability of every pair, given a sample's weights, labels and positions."""
    mu = mu or model.w0 * (model.tau - 1) / (model.tau - 2)
    members, sparse, d = sample.community, model.scaling == "sparse", model.d
    ball = 2**d if model.norm == "sup" else math.pi ** (d / 2) / math.gamma(d / 2 + 1)
    c = 1 / (1 + (1 + 1 / (model.gamma - 1)) * ball)
    thinned = members[:, None] | members | (model.correction == "as_printed")
    factors = np.where(thinned & (model.k > 0 and not sparse and model.correction != "none"), c, 1)
    p = np.minimum(np.outer(sample.weights, sample.weights) / (mu * model.n), 1)
    p = factors * (adjacency(model.host.edges(), model.n) if model.host else p)
    for label in np.unique(sample.labels[members]):
        own = sample.labels == label
        block, volume = np.ix_(own, own), mu * (model.n if sparse else model.k)
        inside = factors[block] * girg_probabilities(
            sample.weights[own], sample.positions[own[members]], volume, model.gamma, model.norm
        )
        p[block] = 1 - (1 - inside) * (1 - p[block]) if model.host else inside
    np.fill_diagonal(p, 0)
    return p


def adjacency(edges, n):
    matrix = np.zeros((n, n), bool)
    matrix[edges[:, 0], edges[:, 1]] = matrix[edges[:, 1], edges[:, 0]] = True
    np.fill_diagonal(matrix, False)
    return matrix


def triangle_statistics(edges, n, weights):
    joined = adjacency(edges, n)
    count, total, local = 0, 0.0, np.zeros(n)
    for a, b, c in itertools.combinations(range(n), 3):
        if joined[a, b] and joined[b, c] and joined[a, c]:
            count += 1
            total += 1 / (weights[a] * weights[b] * weights[c])
            for x, y, z in ((a, b, c), (b, a, c), (c, a, b)):
                local[x] += n / weights[x] ** 2 / (weights[y] * weights[z])
    return count, total, local
