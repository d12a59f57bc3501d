"""One step of Fisher scoring, for a few parameters that have bounds."""

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.jit import kernel

_LONGEST_STEP = 0.7  # the parameters are logarithms, so this is a factor of two


@kernel
def scoring_step(system: Floats, values: Floats, lowest: Floats, highest: Floats) -> None:
    """Move `values`. `system` is their information, with the score as a last column, and is spent."""
    count = values.size
    for i in range(count):
        system[i, i] += 1.0  # for the directions of which the data say nothing
        score = system[i, count]
        if (values[i] >= highest[i] and score > 0) or (values[i] <= lowest[i] and score < 0):
            system[i, i] = 1e30
    for i in range(count):
        system[i] /= system[i, i]
        for j in range(count):
            if j != i:
                system[j] -= system[j, i] * system[i]
    steps = system[:, count] / max(np.abs(system[:, count]).max() / _LONGEST_STEP, 1.0)
    values[:] = np.minimum(np.maximum(values + steps, lowest), highest)
