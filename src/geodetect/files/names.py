"""From the names at the ends of edges to vertex numbers.

Names are text: 7 and 007 differ. Where all of them are plain integers they are held as such, which
is faster and changes nothing else. Vertices are numbered in the order of their names, so the order
of the rows does not matter.
"""

import re
import unicodedata
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.files import arrow
from geodetect.files.network import object_array

Column: TypeAlias = Integers | pa.Array
NULL_WORDS = r"(?i:[-.?]|na|nan|null|none|n/a|<na>|\\N)"
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
WHOLE = re.compile(r"-?[0-9]+")
INTEGER = r"(0|[1-9]\d{0,17})"  # which 64 bits hold as it is written
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")


def is_whole(name: str) -> bool:
    return WHOLE.fullmatch(name) is not None


def as_number(text: str) -> float | None:
    """The value of a numeral. Words such as nan and inf are not numerals."""
    try:
        return float(text) if text[-1:].isdigit() and "_" not in text else None
    except ValueError:
        return None


def as_value(cell: str) -> float | None:
    """A number, with a decimal point or comma, or a truth value as 0 or 1."""
    return _TRUTH.get(cell.lower(), as_number(cell.replace(",", ".")))


def counts_up(cells: list[str]) -> bool:
    return set(np.diff([as_number(cell) or 0 for cell in cells])) == {1}


def normal(name: object) -> str:
    """A name as it is compared: one spelling for an accent, and for a space."""
    text = str(name)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", text).replace("\u200b", ""))
    return text.strip()


def normalized(texts: pa.Array) -> pa.Array:
    """`normal` for a whole column."""
    accented = pc.invert(pc.string_is_ascii(texts))
    return arrow.rewrite(pc.utf8_trim_whitespace(texts), accented, normal)


def as_texts(column: Column) -> pa.Array:
    is_text = isinstance(column, pa.Array)
    return column if is_text else pc.cast(arrow.from_integers(column), pa.string())


def compact(texts: pa.Array) -> Column:
    """The names as integers, if that loses nothing."""
    if len(texts) == 0:
        return np.empty(0, np.int64)
    exact = is_whole(texts[0].as_py()) and not arrow.matches(texts, INTEGER).false_count
    return arrow.to_numbers(pc.cast(texts, pa.int64())) if exact else texts


def number_vertices(one: list[Column], other: list[Column]) -> tuple[Integers, np.ndarray]:
    """The (m, 2) vertex numbers of the edges between two columns, and the name of each vertex."""
    chunks, rows = one + other, sum(map(len, one))
    small = rows and _are_integers(chunks) and min(c.min(initial=0) for c in chunks) >= 0
    if small and (top := max(c.max(initial=0) for c in chunks)) < 8 * rows:
        seen, pairs = np.zeros(top + 1, np.bool_), np.empty((rows, 2), np.int64)
        for chunk in chunks:
            seen[chunk] = True
        ranks = None if seen.all() else np.cumsum(seen, dtype=np.int32) - 1
        for side, parts in enumerate((one, other)):
            renamed = parts if ranks is None else list(map(ranks.take, parts))
            np.concatenate(renamed, out=pairs[:, side])
        return pairs, np.flatnonzero(seen)
    codes, distinct = encode(chunks)
    del one, other, chunks
    pa.default_memory_pool().release_unused()
    numbers, names = _sort_names(distinct)
    return np.stack(np.split(numbers[codes], 2), axis=1, dtype=np.int64), names


def number_texts(one: list[str], other: list[str]) -> tuple[Integers, np.ndarray]:
    return number_vertices([compact(arrow.from_texts(one))], [compact(arrow.from_texts(other))])


def _are_integers(chunks: list[Column]) -> bool:
    return all(isinstance(chunk, np.ndarray) for chunk in chunks)


def encode(chunks: list[Column]) -> tuple[Integers, pa.Array]:
    """Each name as its place among the distinct ones, which are in the order of their first use."""
    if not any(map(len, chunks)):
        return np.empty(0, np.int64), arrow.from_texts([])
    convert = arrow.from_integers if _are_integers(chunks) else as_texts
    encoded = pc.dictionary_encode(pa.chunked_array(list(map(convert, chunks)))).chunks
    return np.concatenate([arrow.to_numbers(c.indices) for c in encoded]), encoded[-1].dictionary


def _sort_names(distinct: pa.Array) -> tuple[Integers, np.ndarray]:
    """The vertex of each distinct spelling, and the name of each vertex."""
    if distinct.type == pa.int64():
        return np.unique(arrow.to_numbers(distinct), return_inverse=True)[::-1]
    texts, spellings = normalized(distinct), None
    if not texts.equals(distinct):  # some spellings may be one name
        spellings, texts = encode([texts])
    # By length and then by bytes, which puts integers in their usual order.
    keys = pa.Table.from_arrays([pc.binary_length(texts), texts], "ab")
    order = pc.sort_indices(keys, [("a", "ascending"), ("b", "ascending")])
    numbers: np.ndarray = np.empty(len(order), np.int32)
    numbers[arrow.to_numbers(order)] = np.arange(len(order))
    names = object_array(texts.take(order).to_pylist())
    return numbers if spellings is None else numbers[spellings], names
