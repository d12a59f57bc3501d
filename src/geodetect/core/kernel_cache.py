"""Keep compiled kernels on disk, safely however many jobs compile at once.

numba lists all the signatures of a function in one index and numbers their files, so two
simultaneous saves can leave the index pointing at another signature's code. Here each signature
has an index of its own. That needs no lock, which a cluster's shared disk may not offer.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

from geodetect.core.fingerprint import digest


def keep_on_disk(dispatcher: Any) -> None:
    """What numba's `cache=True` does. With nowhere to write, each process compiles for itself."""
    try:
        dispatcher._cache = _Cache(dispatcher.py_func)
    except RuntimeError:
        _warn_once()


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _IndexPerSignature(self.cache_path, self._impl.filename_base)

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # a full disk or quota costs the next run time, and no more
            super().save_overload(signature, compiled)


class _IndexPerSignature:
    def __init__(self, folder: str, stem: str) -> None:
        self._folder, self._stem = folder, stem

    def _index(self, key: object) -> Any:
        """The key holds the signature and the CPU. The stem holds the source's fingerprint."""
        name = f"{self._stem}.{digest(repr((key, numba.__version__)))}"
        return IndexDataCacheFile(self._folder, name, source_stamp=None)

    def load(self, key: object) -> object:
        return self._index(key).load(key)

    def save(self, key: object, compiled: object) -> None:
        self._index(key).save(key, compiled)


@cache
def _warn_once() -> None:
    warnings.warn(
        "no folder for compiled code is writable, so every run of geodetect compiles afresh: "
        "set NUMBA_CACHE_DIR to a folder of your own",
        stacklevel=1,
    )
