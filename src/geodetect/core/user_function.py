"""Call a user's function on many rows, whether it was written for arrays or for single numbers."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError

# Multiples of the golden ratio spread evenly over the rows, whatever pattern these have.
_PROBES = np.arange(128) * 0.6180339887498949 % 1


class UserFunction:
    """A function may accept arrays and yet mix up their rows, as `np.max([a, b])` does.

    So rows must give the same alone. Many are tried whenever the arguments leave the ranges that
    have passed, and otherwise one. A function that fails is called row by row from then on.
    """

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise InputError(f"{name} must be a function, not {function!r}")
        self.name, self._function = name, function
        self._mixes_rows = False
        self._passed: tuple[Floats | float, Floats | float] = np.inf, -np.inf

    def __call__(self, *columns: Floats) -> Floats:
        if columns[0].size and not self._mixes_rows:
            with suppress(TypeError, ValueError, AttributeError):
                values = self._on_copies(columns)
                if values.ndim == 0:  # one number counts only if it needs no arguments
                    constant = float(self._function(*(None for _ in columns)))
                    return np.full(columns[0].size, constant)
                if values.shape == columns[0].shape and self._keeps_rows_apart(columns, values):
                    return values
                self._mixes_rows = True
        return np.vectorize(self._function, otypes=[np.float64])(*columns)

    def _on_copies(self, columns: Iterable[Floats]) -> Floats:
        return np.array(self._function(*(column.copy() for column in columns)), np.float64)

    def _keeps_rows_apart(self, columns: Sequence[Floats], values: Floats) -> bool:
        least, most = [c.argmin() for c in columns], [c.argmax() for c in columns]
        lows = np.minimum(self._passed[0], [c[i] for c, i in zip(columns, least, strict=True)])
        highs = np.maximum(self._passed[1], [c[i] for c, i in zip(columns, most, strict=True)])
        rows = [values.size - 1]
        if (lows < self._passed[0]).any() or (highs > self._passed[1]).any():
            rows = np.unique(np.r_[rows, least, most, (_PROBES * values.size).astype(int)]).tolist()
        alone = [self._on_copies(c[row : row + 1] for c in columns).item() for row in rows]
        agree = np.allclose(values[rows], alone, rtol=1e-9, atol=0, equal_nan=True)
        if agree and values.size >= _PROBES.size:
            self._passed = lows, highs
        return agree
