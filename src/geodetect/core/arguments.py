"""Checks for the arguments of kernels, weight distributions and models."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_real


def check_probability(name: str, value: object) -> float:
    return check_real(name, value, 0, 1, closed="both")


def check_length(name: str, value: object) -> float:
    return check_real(name, value, 1e-9, 1e9, closed="both")


def check_each(name: str, values: Any, check: Callable[[str, object], float]) -> tuple[float, ...]:
    """Return a non-empty sequence as a tuple, with `check` applied to every entry."""
    listed = isinstance(values, Iterable) and not isinstance(values, str | dict | set)
    entries = tuple(values) if listed else ()
    if not entries:
        raise InputError(f"{name} must be a list of numbers, not {values!r}")
    return tuple(check(f"each of {name}", entry) for entry in entries)


def check_numbers(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error
