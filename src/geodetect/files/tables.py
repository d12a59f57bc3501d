"""Edges in typed columns: Parquet files, frames and arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import MAX_BYTES
from geodetect.files.headings import ColumnChoice, chosen_ends, has_edge_weights, likely_ends
from geodetect.files.names import Column, compact, exact_limit, normal, number_vertices
from geodetect.files.network import Network, Reading, check_size, object_array


def read_parquet(content: bytes, *, columns: ColumnChoice | None, bipartite: bool) -> Network:
    from pyarrow import parquet

    if not content.endswith(b"PAR1") or len(content) < 12:
        raise InputError(f"the file is truncated: it ends at byte {len(content):,}, with no footer")
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        check_size(0, file.metadata.num_rows)
        headings = file.schema_arrow.names
        ends = _find_ends(headings, columns)
        wanted = [headings[end] for end in ends]
        pieces, rows, size = [], 0, 0
        for batch in file.iter_batches(columns=wanted, use_threads=False):
            one, other = (_parquet_column(batch[name], name, rows) for name in wanted)
            pieces.append((one, other))
            rows, size = rows + len(batch), size + one.nbytes + other.nbytes
            if size > 2 * MAX_BYTES:
                raise InputError(
                    f"the names take more than the limit of {2 * MAX_BYTES / 1e9:g} GB"
                )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"not valid Parquet: {error}") from None
    if rows == 0:
        raise InputError("the file is empty: its table has no rows")
    pairs, names = number_vertices(pieces, bipartite=bipartite)
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    numeric = [any(test(kind) for test in kinds) for kind in file.schema_arrow.types]
    return Network.from_pairs(pairs, names, _reading("parquet", headings, numeric, ends, bipartite))


def _parquet_column(values: pa.Array, heading: str, first_row: int) -> Column:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_nested(values.type):
        raise InputError(f"column {heading!r} holds {values.type}, not names")
    missing = pc.is_null(values, nan_is_null=True)
    if pc.any(missing).as_py():
        raise _missing_end(first_row + pc.indices_nonzero(missing)[0].as_py(), heading)
    if pa.types.is_floating(values.type):
        return _whole_numbers(values.to_numpy(), heading)
    if pa.types.is_integer(values.type) and values.type != pa.uint64():
        return arrow.to_numbers(pc.cast(values, pa.int64()))
    return compact(_trimmed(values, heading, first_row))


def _trimmed(values: pa.Array, heading: object, first_row: int = 0) -> pa.Array:
    texts = pc.utf8_trim_whitespace(pc.cast(values, pa.string()))
    if (empty := np.flatnonzero(arrow.text_lengths(texts) == 0)).size:
        raise _missing_end(first_row + empty[0], heading)
    return texts


def from_frame(
    frame: Any, *, columns: ColumnChoice | None, bipartite: bool, format: str
) -> Network:
    """The network of a pandas frame of edges. Names other than text stay as they are."""
    import pandas as pd

    headings = list(frame.columns)
    if len(headings) > 2 and columns is None and frame.index.equals(frame.columns):
        raise InputError(
            "this square table looks like an adjacency matrix: pass it as a scipy sparse matrix. "
            "If it holds edges, give columns"
        )
    ends = _find_ends(headings, columns)
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    reading = _reading(format, headings, numeric, ends, bipartite)
    textual = len(frame) > 0 and all(pd.api.types.is_string_dtype(frame.iloc[:, e]) for e in ends)
    sides = []
    for end in ends:
        values = frame.iloc[:, end]
        if (missing := np.flatnonzero(values.isna())).size:
            raise _missing_end(missing[0], headings[end])
        side = values if textual else np.asarray(values)
        sides.append(_whole_numbers(side, headings[end]) if side.dtype.kind == "f" else side)
    if textual:
        one, other = (
            _trimmed(pa.table({"end": side})["end"].combine_chunks(), headings[end])
            for side, end in zip(sides, ends, strict=True)
        )
        return Network.from_pairs(*number_vertices([(one, other)], bipartite=bipartite), reading)
    if all(side.dtype.kind in "iu" and np.all(side < 2**63) for side in sides):
        one, other = (side.astype(np.int64) for side in sides)
        return Network.from_pairs(*number_vertices([(one, other)], bipartite=bipartite), reading)
    codes, distinct = pd.factorize(np.concatenate([side.astype(object) for side in sides]))
    # The objects are numbered by their text, as the same names in a file would be.
    texts = list(map(normal, distinct))
    if not all(texts):
        side_of, row = divmod(int(np.argmax(codes == texts.index(""))), len(frame))
        raise _missing_end(row, headings[ends[side_of]])
    spelled = arrow.from_texts(texts).take(arrow.from_integers(codes))
    pieces = [(spelled[: len(frame)], spelled[len(frame) :])]
    pairs, names = number_vertices(pieces, bipartite=bipartite)
    if not bipartite:
        originals: dict[str, object] = {}
        for text, name in zip(texts, distinct, strict=True):
            kept = text if isinstance(name, str) else name
            if originals.setdefault(text, kept) != kept:
                raise InputError(
                    f"{text} occurs both as text and as a number: give the ends one type"
                )
        names = object_array([originals[name] for name in names])
    return Network.from_pairs(pairs, names, reading)


def _find_ends(headings: Sequence[object], columns: ColumnChoice | None) -> tuple[int, int]:
    if columns is None:
        return likely_ends(headings)
    return chosen_ends(columns, headings, len(headings))


def _reading(
    format: str,
    headings: Sequence[object],
    numeric: list[bool],
    ends: tuple[int, int],
    bipartite: bool,
) -> Reading:
    weighted = has_edge_weights(headings, len(headings), ends, numeric.__getitem__)
    note = f"The ends of the edges are in columns {headings[ends[0]]!r} and {headings[ends[1]]!r}."
    notes = (note,) if len(headings) > 2 else ()
    return Reading(format=format, edge_weights_ignored=weighted, bipartite=bipartite, notes=notes)


def _whole_numbers(values: np.ndarray, heading: object) -> np.ndarray:
    if (large := np.flatnonzero(np.abs(values) >= exact_limit(values.dtype))).size:
        raise InputError(
            f"column {heading!r} holds {values[large[0]]}, which {values.dtype} may have rounded, "
            "merging vertices: keep the names as integers or as text"
        )
    wrong = np.flatnonzero(values != np.floor(values))
    if wrong.size:
        raise InputError(
            f"column {heading!r} holds {values[wrong[0]]}, which is neither text nor an exact "
            "whole number, so it names no vertex. Choose the ends with --columns"
        )
    return values.astype(np.int64)


def _missing_end(row: int, heading: object) -> InputError:
    return InputError(f"row {row + 1} has a missing end: column {heading!r} is empty")
