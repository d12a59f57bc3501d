"""Points, weights and distances as integers, on a logarithmic scale.

A *point* is d coordinates and a weight, all int32. A coordinate runs once round the torus as it
overflows. The weight is a *level*: its logarithm, in sixteenths of a doubling. The level of a pair
is that of (2 distance)^d / (w w'), and its probability is looked up by that level. Sums of
integers are the same in any order, and so on any CPU and any number of threads.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from geodetect.core.elementary import exp
from geodetect.core.jit import inline, subroutine

Points = NDArray[np.int32]

PER_DOUBLING = 16
STEP = math.log(2) / PER_DOUBLING  # of the natural logarithm, from one level to the next
WEIGHT_LEVELS = 32 * PER_DOUBLING
WHOLE_TORUS = 40 * PER_DOUBLING + 2 * WEIGHT_LEVELS  # the level of the volume 1
PAIR_LEVELS = WHOLE_TORUS + 1
HALF_TURN = 2**31
LANES = 16  # points in a block, whose levels are computed at once

_SMALLEST_VOLUME = 2 * WEIGHT_LEVELS  # so that no pair's level is negative
# The bits of a float are a piecewise linear logarithm. A parabola brings it within 0.008 of log2.
_BEND = 11357
_LOG_HALF_TURN = (127 + 31) << 15


@inline
def offset(x: int, y: int) -> np.int64:
    """x - y, the short way round."""
    return np.int64(np.int32(x - y))


@inline
def volume_level(distance: int, d: int) -> np.int64:
    """The level of the ball of this radius in the sup norm."""
    rough = np.int64(np.float32(distance).view(np.int32)) >> 8
    fraction = rough & 32767
    log2 = rough + ((fraction * (32768 - fraction) >> 15) * _BEND >> 15)
    return np.maximum(((log2 - _LOG_HALF_TURN) * d >> 11) + WHOLE_TORUS, _SMALLEST_VOLUME)


@inline
def radius_of(level: float, d: int) -> float:
    """Undo `volume_level`. Past the whole torus the radius is over half a turn."""
    return HALF_TURN * exp((level - WHOLE_TORUS) * STEP / d)


@inline
def pair_level(one: Points, other: Points) -> int:
    d, distance = one.size - 1, 0
    for axis in range(d):
        distance = max(distance, abs(offset(one[axis], other[axis])))
    return volume_level(distance, d) - one[d] - other[d]


@inline
def put(blocks: Points, entry: int, point: Points) -> None:
    """Store a point in an array of the shape (blocks, d + 1, LANES)."""
    block, lane = np.uint64(entry >> 4), np.uint64(entry & 15)
    for axis in range(point.size):
        blocks[block, axis, lane] = point[axis]


@subroutine
def fill_levels(blocks: Points, count: int, point: Points, out: np.ndarray) -> None:
    """`pair_level` of a point with each of the first `count` in `blocks`."""
    for block in range((count + LANES - 1) >> 4):
        _block_levels(blocks, block, point, out)


@intrinsic
def _block_levels(typing_context: Any, blocks: Any, block: Any, point: Any, out: Any) -> Any:
    """One block of `fill_levels`, in the vector instructions that no short loop is given."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(32)
        words = ir.VectorType(word, LANES)
        source, centre, target = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2, 3)
        )
        d = builder.sub(centre.nitems, centre.nitems.type(1))
        first = builder.mul(arguments[1], centre.nitems)

        def same(value: Any) -> Any:
            if isinstance(value, int):
                return words([value] * LANES)
            return builder.shuffle_vector(
                builder.insert_element(words(None), value, word(0)), words(None), words(None)
            )

        def address(array: Any, row: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, words.as_pointer()), [row])

        def operands(axis: Any) -> tuple[Any, Any]:
            theirs = builder.load(address(source, builder.add(first, axis)), align=4)
            return theirs, same(builder.load(builder.gep(centre.data, [axis])))

        def larger(compare: Any, one: Any, other: Any) -> Any:
            return builder.select(compare(">", one, other), one, other)

        farthest = cgutils.alloca_once_value(builder, same(0))
        with cgutils.for_range(builder, d) as loop:
            step = builder.sub(*operands(loop.index))
            gap = larger(builder.icmp_signed, step, builder.sub(same(0), step))
            builder.store(larger(builder.icmp_unsigned, gap, builder.load(farthest)), farthest)
        floats = builder.uitofp(builder.load(farthest), ir.VectorType(ir.FloatType(), LANES))
        rough = builder.ashr(builder.bitcast(floats, words), same(8))
        fraction = builder.and_(rough, same(32767))
        bend = builder.ashr(builder.mul(fraction, builder.sub(same(32768), fraction)), same(15))
        log2 = builder.add(rough, builder.ashr(builder.mul(bend, same(_BEND)), same(15)))
        scaled = builder.mul(builder.sub(log2, same(_LOG_HALF_TURN)), same(builder.trunc(d, word)))
        volume = builder.add(builder.ashr(scaled, same(11)), same(WHOLE_TORUS))
        volume = larger(builder.icmp_signed, volume, same(_SMALLEST_VOLUME))
        level = builder.sub(volume, builder.add(*operands(d)))
        builder.store(level, address(target, arguments[1]), align=4)
        return context.get_dummy_value()

    return types.void(blocks, types.int64, point, out), generate
