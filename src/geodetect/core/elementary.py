"""Logarithm, exponential and sum in plain IEEE arithmetic, good to a few units in the last place.

The system's versions, and numpy's, choose their code by CPU and differ in the last bit. These
give the same bits everywhere, and the compiler can vectorise them.
"""

import math

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.jit import inline, kernel

# ln 2 in two parts; the first is short enough that its product with an exponent is exact.
_LN2_HEAD = 0.6931471803691238
_LN2_TAIL = 1.9082149292705877e-10
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ATANH_SERIES = tuple(2 / odd for odd in range(21, 1, -2))
_EXP_SERIES = tuple(1 / math.factorial(order) for order in range(13, 0, -1))


@inline
def horner(coefficients: tuple[float, ...], x: float) -> float:
    value = coefficients[0]
    for order in range(1, len(coefficients)):
        value = value * x + coefficients[order]
    return value


@inline
def log(x: float) -> float:
    """ln x for x from 1e-307 up. Zero gives about -709, not minus infinity."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    twos = np.float64(np.int32(exponent))
    tail = s * (s * s) * horner(_ATANH_SERIES, s * s) + twos * _LN2_TAIL
    return twos * _LN2_HEAD + (2.0 * s + tail)


@inline
def log1p(x: float) -> float:
    """ln(1 + x), accurate for small x too."""
    rounded = 1.0 + x
    return x if rounded == 1.0 else log(rounded) * x / (rounded - 1.0)


@inline
def exp(x: float) -> float:
    """e to the x, with x held within ±708 so that the result is neither zero nor infinite."""
    x = min(max(x, -708.0), 708.0)
    twos = np.floor(x * (1.0 / _LN2_HEAD) + 0.5)
    rest = (x - twos * _LN2_HEAD) - twos * _LN2_TAIL
    scale = np.int64((np.int64(np.int32(twos)) + 1023) << 52).view(np.float64)
    return (1.0 + rest * horner(_EXP_SERIES, rest)) * scale


@inline
def power(base: float, exponent: float) -> float:
    """A positive base to a finite exponent."""
    return exp(exponent * log(base))


@kernel
def total(values: Floats) -> float:
    """The sum from first to last. For a long array it is far quicker than `math.fsum`."""
    return values.sum()
