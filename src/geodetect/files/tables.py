"""Edges in typed columns: Parquet files, frames and arrays."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import check_length, parsing
from geodetect.files.edges import table_network
from geodetect.files.ends import Table
from geodetect.files.headings import proposed_ends, role_ends
from geodetect.files.names import Column, compact, normal
from geodetect.files.network import Edges, Options, Reading, check_size, object_array
from geodetect.files.rows import Cells
from geodetect.files.shapes import refuse_other_shapes

_FIRST_ROWS = 200


def read_parquet(content: bytes, options: Options) -> Edges:
    from pyarrow import parquet

    with parsing("Parquet"):
        file = parquet.ParquetFile(pa.BufferReader(content))
        check_size(0, file.metadata.num_rows)
        if file.metadata.num_rows == 0:
            raise InputError("the file is empty: its table has no rows")
        headings = file.schema_arrow.names
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        if len(index) > 1 and options.columns is None:  # pandas stores its index last
            headings = index + headings[: -len(index)]
        top = next(file.iter_batches(_FIRST_ROWS, use_threads=False)).select(headings)
        first = [list(map(_text, row)) for row in zip(*top.to_pydict().values(), strict=True)]

        def read(column: int, is_end: bool = False) -> list[Column]:
            chunks, size = [], 0
            for batch in file.iter_batches(columns=[headings[column]], use_threads=False):
                chunks.append(_as_column(batch[0], headings[column] if is_end else None))
                check_length(size := size + chunks[-1].nbytes)
            return chunks

        reading = Reading("parquet", bipartite=options.bipartite)
        return table_network(_table(headings, first, read, options), reading, None)


def parquet_frame(content: bytes) -> Any:
    import pandas as pd

    with parsing("Parquet"):
        return pd.read_parquet(pa.BufferReader(content))


def _text(value: object) -> str:
    return "" if value is None else value.hex() if isinstance(value, bytes) else str(value)


def _as_column(values: pa.Array, end: object = None) -> Column:
    """Missing values become empty. The column headed `end` must hold names."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        limit = 2 ** (np.finfo(numbers.dtype).nmant + 1)  # from which integers share a float
        exact = (np.abs(numbers) < limit) & (numbers == np.floor(numbers))
        if exact.all():
            return numbers.astype(np.int64)
        if end is not None and (wrong := numbers[~exact & ~np.isnan(numbers)]).size:
            cause = "names no vertex" if wrong[0] % 1 else f"{numbers.dtype} may have rounded"
            raise InputError(
                f"column {end!r} holds {wrong[0]}, which {cause}: the ends must be integers or "
                "text, in the columns that --columns gives"
            )
        values = pa.array(numbers, from_pandas=True)
    if pa.types.is_integer(values.type) and values.type != pa.uint64() and not values.null_count:
        return arrow.to_numbers(pc.cast(values, pa.int64()))
    if pa.types.is_nested(values.type) and end is not None:
        raise InputError(f"column {end!r} holds {values.type}, not names")
    if re.search("list|struct|map|extension|fixed_size_binary", str(values.type)):  # as UUIDs are
        values = arrow.from_texts([_text(value) for value in values.to_pylist()])
    texts = pc.cast(values, pa.string())
    return compact(pc.utf8_trim_whitespace(texts.fill_null(arrow.from_texts([""])[0])))


def from_frame(frame: Any, options: Options, format: str) -> Edges:
    """The network of a pandas frame of edges. Names other than text stay as they are."""
    import pandas as pd

    chosen_by_number = any(not isinstance(column, str) for column in options.columns or ())
    if (frame.index.nlevels > 1 or frame.shape[1] == 1) and not chosen_by_number:
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.assign(**{str(frame.index.name): frame.index})
    headings, as_text = list(frame.columns), []
    originals: dict[str, object] = {}
    if len(headings) > 2 and options.columns is None and frame.index.equals(frame.columns):
        raise InputError("this may be an adjacency matrix: give format='matrix', or columns")

    def read(column: int, is_end: bool = False) -> list[Column]:
        values = frame.iloc[:, column]
        textual = pd.api.types.is_string_dtype(values.dropna()) and len(values) > 0
        as_text.extend([textual] * is_end)
        if textual or values.dtype.kind in "iufb":
            array = pa.table({"cells": values})["cells"].combine_chunks()
            return [_as_column(array, headings[column] if is_end else None)]
        codes, distinct = pd.factorize(values.astype(object))
        texts = list(map(normal, distinct))
        for text, name in zip(texts, distinct, strict=True) if is_end else ():
            kept = text if isinstance(name, str) else name
            if originals.setdefault(text, kept) != kept:
                raise _two_types(text)
        return [arrow.from_texts([*texts, ""]).take(arrow.from_integers(codes % (len(texts) + 1)))]

    def respell(pairs: Integers, names: np.ndarray) -> tuple[Integers, np.ndarray, list[str]]:
        mixed = len(set(as_text)) > 1 and not options.bipartite and not originals
        if mixed and (both := np.intersect1d(*pairs.T)).size:
            raise _two_types(names[both[0]])
        if (any(as_text) and names.dtype != object) or originals:
            names = object_array([originals.get(text, text) for text in map(str, names.tolist())])
        return pairs, names, []

    first = [list(map(_text, row)) for row in frame[:_FIRST_ROWS].itertuples(False, None)]
    reading = Reading(format, bipartite=options.bipartite)
    return table_network(_table(headings, first, read, options), reading, respell)


def _two_types(name: object) -> InputError:
    return InputError(f"{name} occurs both as text and as a number: give the ends one type")


def _table(headings: list[Any], first: Cells, read: Callable[..., Any], options: Options) -> Table:
    if len(headings) < 2:
        raise InputError(f"edges need two columns, but there is only {headings}")
    if options.columns is None and not role_ends(headings) and len(headings) > 2 and first:
        refuse_other_shapes(first, headings if len(headings) < 5 else [])
    table = Table(headings, first, proposed_ends(headings, len(headings), options), options, read)
    table.chunks = {c: read(c, c in table.ends) for c in (*table.ends, *table.rivals)}
    return table
