"""The baseline that ignores positions: the signs of an eigenvector of D^(-1/2) A D^(-1/2).

The Lanczos iteration is written out because ARPACK's sums go through BLAS, which would make the
stored errors depend on the CPU.
"""

import math

import numpy as np

from geodetect.block_model.labels import Labels
from geodetect.core.arrays import Floats, Indices
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel, subroutine
from geodetect.core.streams import fill_uniform

_RESIDUAL = 1e-4
_CHECK_EVERY = 8
_MAX_STEPS = 20_000  # the residual falls as 1 / steps² even without a gap, so this is not reached


def spectral_labels(graph: Graph, *, assortative: bool) -> Labels:
    """Split by the second largest eigenvalue if `assortative`, and else by the smallest."""
    vector = extreme_eigenvector(graph, 1.0 if assortative else -1.0)
    return np.where(vector >= 0, np.int8(1), np.int8(-1))


def extreme_eigenvector(graph: Graph, sign: float) -> Floats:
    """The top eigenvector of `sign` times the matrix, apart from the trivial one."""
    if graph.m == 0:
        return np.zeros(graph.n)
    roots = np.sqrt(graph.ranked_degrees())
    matrix = (graph.offsets, graph.heads, roots, sign)
    start = np.empty(graph.n)
    fill_uniform(start, 0, 0)
    start = np.where(roots > 0, start - 0.5, 0.0)
    # The second run retraces the first and adds up its basis, which thus need not be kept.
    vector = np.zeros(graph.n)
    coefficients = _lanczos(matrix, start, np.empty(0), vector)
    _lanczos(matrix, start, coefficients, vector)
    return graph.by_vertex(vector)


@subroutine
def _dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for i in range(x.size):
        total += x[i] * y[i]
    return total


@subroutine
def _add(x: Floats, factor: float, y: Floats) -> None:
    for i in range(x.size):
        x[i] += factor * y[i]


@subroutine
def _multiply(offsets: Indices, heads: Indices, x: Floats, out: Floats) -> None:
    """out = A x. Heads come before their tail, so each entry is set before it is added to."""
    for tail in range(x.size):
        total, own = 0.0, x[tail]
        for arc in range(np.uint64(offsets[tail]), np.uint64(offsets[tail + 1])):
            total += x[heads[arc]]
            out[heads[arc]] += own
        out[tail] = total


@kernel
def _lanczos(
    matrix: tuple[Indices, Indices, Floats, float], start: Floats, known: Floats, out: Floats
) -> Floats:
    """Return the eigenvector's coefficients in the basis. Given them, add the vector to `out`."""
    offsets, heads, roots, sign = matrix
    n, volume = roots.size, _dot(roots, roots)
    diagonal, beside = np.empty(_MAX_STEPS), np.empty(_MAX_STEPS)
    scaled, product, shrink = np.empty(n), np.empty(n), np.empty(n)
    current, following = np.zeros(n), start.copy()
    for i in range(n):
        shrink[i] = 1.0 / max(roots[i], 1.0)
    _add(following, -_dot(following, roots) / volume, roots)
    norm = math.sqrt(_dot(following, following))
    for step in range(_MAX_STEPS):
        for i in range(n):
            current[i], following[i] = following[i] / norm, -norm * current[i]
            scaled[i] = shrink[i] * current[i]
        if known.size:
            _add(out, known[step], current)
            if step + 1 == known.size:
                return known
        _multiply(offsets, heads, scaled, product)
        for i in range(n):
            following[i] += sign * shrink[i] * product[i]
        diagonal[step] = _dot(following, current)
        _add(following, -diagonal[step], current)
        _add(following, -_dot(following, roots) / volume, roots)
        beside[step] = norm = math.sqrt(_dot(following, following))
        if known.size == 0 and (norm < _RESIDUAL or (step + 1) % _CHECK_EVERY == 0):
            coefficients = np.ones(step + 1)
            _top_of_tridiagonal(diagonal, beside, np.empty(step + 1), coefficients)
            if norm * abs(coefficients[step]) < _RESIDUAL:
                return coefficients
    raise RuntimeError("the Lanczos iteration did not converge")


@subroutine
def _factor(diagonal: Floats, beside: Floats, shift: float, pivots: Floats) -> bool:
    """Fill in the pivots of shift - T, and say whether `shift` is above all its eigenvalues."""
    for i in range(pivots.size):
        pivots[i] = shift - diagonal[i] - (beside[i - 1] ** 2 / pivots[i - 1] if i else 0.0)
        if pivots[i] <= 0:
            return False
    return True


@subroutine
def _top_of_tridiagonal(diagonal: Floats, beside: Floats, pivots: Floats, vector: Floats) -> None:
    """Bisect for the top eigenvalue, and find its eigenvector by inverse iteration."""
    low, high = -2.0, 2.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (low, middle) if _factor(diagonal, beside, middle, pivots) else (middle, high)
    _factor(diagonal, beside, high + 1e-11, pivots)
    for _ in range(3):
        for i in range(1, vector.size):
            vector[i] += beside[i - 1] / pivots[i - 1] * vector[i - 1]
        vector[-1] /= pivots[-1]
        for i in range(vector.size - 2, -1, -1):
            vector[i] = (vector[i] + beside[i] * vector[i + 1]) / pivots[i]
        norm = math.sqrt(_dot(vector, vector))
        for i in range(vector.size):
            vector[i] /= norm
