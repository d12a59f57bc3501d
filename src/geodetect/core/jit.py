"""The decorators through which all code is compiled.

None of them sets `fastmath`: without reassociation and fused multiply-adds, every CPU rounds
alike.
"""

from collections.abc import Callable
from typing import Any

import numba

from geodetect.core.fingerprint import code_fingerprint
from geodetect.core.kernel_cache import keep_on_disk

# Compiled code converts between numpy and Python scalars freely, which mypy cannot follow.
Compiled = Callable[..., Any]


def kernel(function: Callable[..., Any]) -> Compiled:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # numba watches only the file that defines a kernel. It names its cache after the function,
    # so a fingerprint in that name makes it notice edits to callees in other files too.
    function.__qualname__ += f"_{code_fingerprint(function.__module__)}"
    compiled = numba.njit(function, nogil=True, error_model="numpy", _nrt=True)
    if compiled is not function:  # as it is under NUMBA_DISABLE_JIT
        keep_on_disk(compiled)
    return compiled


def subroutine(function: Callable[..., Any]) -> Compiled:
    """Compile a part of a kernel. It cannot allocate, which spares it all reference counting."""
    return numba.njit(function, **_INTERNAL)


def inline(function: Callable[..., Any]) -> Compiled:
    """Compile a subroutine into each of its callers, so that their loops can be vectorised."""
    return numba.njit(function, forceinline=True, **_INTERNAL)


_INTERNAL: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
