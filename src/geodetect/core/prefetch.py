"""A hint to the CPU, for which numba has no name."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from geodetect.core.jit import inline

_LOOKAHEAD = 160


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] of a contiguous array into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        address = builder.bitcast(builder.gep(data, [offset]), pointer)
        # The flags: for reading, into every level of cache, as data.
        builder.call(hint, [address, flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.void(array, index), generate


@inline
def prefetch_later(values: np.ndarray, indices: np.ndarray, i: int) -> None:
    """In a loop that reads values[indices[i]], start loading what a later turn will read."""
    prefetch(values, indices[np.uint64(min(int(np.int64(i)) + _LOOKAHEAD, indices.size - 1))])
