"""The community of each vertex, as +1 or -1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geodetect.core.arguments import check_numbers
from geodetect.core.checks import InputError

Labels = NDArray[np.int8]


def check_labels(name: str, labels: ArrayLike, count: int) -> Labels:
    values = check_numbers(name, labels)
    if values.shape != (count,) or (np.abs(values) != 1).any():
        raise InputError(f"{name} must hold +1 or -1 for each of the {count:,} vertices")
    return values.astype(np.int8)
