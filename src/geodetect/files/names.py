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
_SAFE_DIGITS = 18
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
WHOLE = re.compile(r"-?[0-9]+")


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
    return pc.cast(_as_arrow(column), pa.string())


def _as_arrow(column: Column) -> pa.Array:
    return arrow.from_integers(column) if isinstance(column, np.ndarray) else column


def first_empty(chunks: list[Column]) -> int | None:
    for place, chunk in enumerate(chunks):
        if isinstance(chunk, pa.Array) and not (lengths := arrow.text_lengths(chunk)).all():
            return sum(map(len, chunks[:place])) + int(np.argmin(lengths))
    return None


def compact(texts: pa.Array) -> Column:
    """The names as integers, if that loses nothing."""
    if len(texts) == 0:
        return np.empty(0, np.int64)
    bounds, data = arrow.text_buffers(texts)
    lengths, used = np.diff(bounds), data[bounds[0] : bounds[-1]]
    if not 0 < lengths.min() <= lengths.max() <= _SAFE_DIGITS:
        return texts
    if used.min() < ord("0") or used.max() > ord("9"):
        return texts
    if np.any((data.take(bounds[:-1]) == ord("0")) & (lengths > 1)):
        return texts
    narrow = lengths.max() < 10  # which halves the memory
    return arrow.to_numbers(pc.cast(texts, pa.int32() if narrow else pa.int64()))


def number_vertices(chunks: list[Column]) -> tuple[Integers, np.ndarray]:
    """The (m, 2) vertex numbers of the edges, and the name of each vertex.

    `chunks` holds the first ends and then the second. It is emptied, to free its memory.
    """
    given, chunks = chunks, [chunk for chunk in chunks if len(chunk)]
    given.clear()
    ends = sum(map(len, chunks))
    if ends == 0:
        return np.empty((0, 2), np.int64), np.empty(0, np.int64)
    if (
        _are_integers(chunks)
        and min(map(np.min, chunks)) >= 0
        and (top := int(max(map(np.max, chunks)))) < 4 * ends
    ):
        numbers: np.ndarray | None
        seen = np.zeros(top + 1, np.bool_)
        for chunk in chunks:
            seen[chunk] = True
        numbers = None if seen.all() else np.cumsum(seen, dtype=np.int32) - 1
        names = np.flatnonzero(seen)
    else:
        chunks, distinct = _encode_chunks(chunks)
        pa.default_memory_pool().release_unused()
        numbers, names = _sort_names(distinct)
    pairs, written = np.empty((ends // 2, 2), np.int64), 0
    for chunk in chunks:
        side, row = divmod(written, len(pairs))
        pairs[row : row + len(chunk), side] = chunk if numbers is None else numbers.take(chunk)
        written += len(chunk)
    del chunks, chunk
    pa.default_memory_pool().release_unused()
    return pairs, names


def number_texts(one: list[str], other: list[str]) -> tuple[Integers, np.ndarray]:
    return number_vertices([compact(arrow.from_texts(side)) for side in (one, other)])


def two_sides(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Distinct names for the vertices of two sides that are numbered separately."""
    sides = (("left", left), ("right", right))
    return object_array([f"{side}:{name}" for side, names in sides for name in names.tolist()])


def _are_integers(chunks: list[Column]) -> bool:
    return all(isinstance(chunk, np.ndarray) for chunk in chunks)


def encode(chunks: list[Column]) -> tuple[Integers, pa.Array]:
    """Each name as its place among the distinct ones, which are in the order of their first use."""
    if not any(map(len, chunks)):
        return np.empty(0, np.int64), arrow.from_texts([])
    codes, distinct = _encode_chunks(chunks)
    return np.concatenate(codes), distinct


def _encode_chunks(chunks: list[Column]) -> tuple[list[Integers], pa.Array]:
    convert = _as_arrow if _are_integers(chunks) else as_texts
    encoded = pc.dictionary_encode(pa.chunked_array(list(map(convert, chunks))))
    codes = [arrow.to_numbers(chunk.indices) for chunk in encoded.chunks]
    return codes, encoded.chunks[-1].dictionary


def _sort_names(distinct: pa.Array) -> tuple[Integers, np.ndarray]:
    """The vertex of each distinct spelling, and the name of each vertex."""
    if distinct.type == pa.int64():
        names, numbers = np.unique(arrow.to_numbers(distinct), return_inverse=True)
        return numbers, names
    texts, spellings = normalized(distinct), None
    if not texts.equals(distinct):  # some spellings may be one name
        spellings, texts = encode([texts])
    # By length and then by bytes, which puts integers in their usual order.
    keys = pa.Table.from_arrays([pc.binary_length(texts), texts], "ab")
    order = arrow.to_numbers(pc.sort_indices(keys, [("a", "ascending"), ("b", "ascending")]))
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    names = object_array(texts.take(arrow.from_integers(order)).to_pylist())
    return numbers if spellings is None else numbers[spellings], names
