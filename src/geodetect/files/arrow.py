"""Arrow's arrays, passed to and fro through their buffers, and searched.

pyarrow's own conversions import pandas, which would double the time of a short run.
"""

from collections.abc import Callable
from operator import methodcaller

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers


def from_texts(texts: list[str]) -> pa.Array:
    joined = "".join(texts)
    encode = methodcaller("encode", errors="backslashreplace")  # a str may hold lone surrogates
    lengths = map(len, texts if joined.isascii() else map(encode, texts))
    offsets = np.zeros(len(texts) + 1, np.int32)
    np.cumsum(np.fromiter(lengths, np.int32, len(texts)), out=offsets[1:])
    return from_bytes(encode(joined), offsets)


def from_bytes(data: bytes, offsets: np.ndarray | None = None) -> pa.Array:
    """The texts between some offsets into UTF-8, or else all of it as one text."""
    offsets = np.array([0, len(data)], np.int32) if offsets is None else offsets
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def from_integers(values: Integers) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, buffer])


def to_numbers(array: pa.Array) -> np.ndarray:
    """A read-only view of an array of numbers without nulls."""
    return np.from_dlpack(array) if len(array) else np.empty(0, np.int64)


def text_buffers(array: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and the bytes of an array of strings."""
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def matches(texts: pa.Array, pattern: str) -> pa.Array:
    """Whether each text matches, as a whole, a pattern in the syntax of RE2."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$")


def select(texts: pa.Array, pattern: str, matching: bool = True) -> pa.Array:
    found = matches(texts, pattern)
    return texts.filter(found if matching else pc.invert(found))


def rewrite(texts: pa.Array, mask: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Pass the masked texts, and only those, through a Python function."""
    if not mask.true_count:
        return texts
    changed = from_texts(list(map(change, texts.filter(mask).to_pylist())))
    return pc.replace_with_mask(texts, mask, changed)
