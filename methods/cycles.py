"""An example of your own statistic. config/example.yaml compares it with W."""

import numpy as np
from scipy import sparse


def weighted_four_cycles(graph, weights, exponent=1.0):
    """The sum over the 4-cycles of 1 / (w_a w_b w_c w_d), to a power that the config sweeps."""
    adjacency = graph.to_scipy()
    x = weights**-exponent
    # paths[a, c] sums x_b over the paths a - b - c. Two different such paths make a cycle.
    paths = adjacency @ sparse.diags_array(x) @ adjacency
    repeats = adjacency @ sparse.diags_array(x * x) @ adjacency
    pairs = paths.multiply(paths) - repeats
    return (x @ pairs @ x - np.dot(x * x, pairs.diagonal())) / 8
