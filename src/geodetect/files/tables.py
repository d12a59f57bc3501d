"""Edges in typed columns: Parquet files, frames and arrays."""

import re
from functools import cache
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
from geodetect.files.headings import role_ends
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

        table = _table(headings, first, options)

        def read(column: int) -> list[Column]:
            chunks, size = [], 0
            for batch in file.iter_batches(columns=[headings[column]], use_threads=False):
                chunks.append(_as_column(batch[0], table, column))
                check_length(size := size + chunks[-1].nbytes)
            return chunks

        return table_network(table, read, Reading("parquet"))


def parquet_frame(content: bytes) -> Any:
    import pandas as pd

    with parsing("Parquet"):
        return pd.read_parquet(pa.BufferReader(content))


def _text(value: object) -> str:
    return "" if value is None else value.hex() if isinstance(value, bytes) else str(value)


def _as_column(values: pa.Array, table: Table, column: int) -> Column:
    """Missing values become empty. The ends must be integers or text."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    wrong = values.type if pa.types.is_nested(values.type) else None
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        limit = 2 ** (np.finfo(numbers.dtype).nmant + 1)  # from which integers share a float
        if (exact := (np.abs(numbers) < limit) & (numbers == np.floor(numbers))).all():
            return numbers.astype(np.int64)
        for number in numbers[~exact & ~np.isnan(numbers)][:1]:
            cause = "names no vertex" if number % 1 else f"{numbers.dtype} may have rounded"
            wrong = f"{number}, which {cause}"
        values = pa.array(numbers, from_pandas=True)
    if wrong is not None and column in table.ends:
        rule = "the ends must be integers or text, in the columns that --columns gives"
        raise InputError(f"column {table.option(column)} holds {wrong}: {rule}")
    if pa.types.is_integer(values.type) and values.type != pa.uint64() and not values.null_count:
        return arrow.to_numbers(pc.cast(values, pa.int64()))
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
    if frame.shape[1] > 2 and options.columns is None and frame.index.equals(frame.columns):
        raise InputError("this may be an adjacency matrix: give format='matrix', or columns")
    first = [list(map(_text, row)) for row in frame[:_FIRST_ROWS].itertuples(False, None)]
    table = _table(list(frame.columns), first, options)

    @cache
    def kind(column: int) -> str:
        values = frame.iloc[:, column]
        textual = pd.api.types.is_string_dtype(values.dropna()) and len(values) > 0
        return "text" if textual else "number" if values.dtype.kind in "iufb" else "other"

    def read(column: int) -> list[Column]:
        values = frame.iloc[:, column]
        if kind(column) == "other":
            values = values.astype(object).map(str, na_action="ignore")
        return [_as_column(pa.table({"cells": values})["cells"].combine_chunks(), table, column)]

    def respell(pairs: Integers, names: np.ndarray) -> tuple[Integers, np.ndarray, list[str]]:
        kinds, originals = set(map(kind, table.ends)), dict[str, object]()
        mixed = "other" in kinds or (len(kinds) > 1 and not options.bipartite)
        for end in table.ends * mixed:
            for name in frame.iloc[:, end].drop_duplicates().tolist():
                whole = kind(end) == "number" and isinstance(name, float)
                name = normal(name) if isinstance(name, str) else int(name) if whole else name
                if originals.setdefault(normal(name), name) != name:
                    raise InputError(f"{name} occurs both as text and as a number: use one type")
        if mixed or ("text" in kinds and names.dtype != object):
            names = object_array([originals.get(text, text) for text in map(str, names.tolist())])
        return pairs, names, []

    return table_network(table, read, Reading(format), respell)


def _table(headings: list[Any], first: Cells, options: Options) -> Table:
    if len(headings) < 2:
        raise InputError(f"edges need two columns, but there is only {headings}")
    if options.columns is None and not role_ends(headings) and len(headings) > 2 and first:
        refuse_other_shapes(first, headings if len(headings) < 5 else [])
    return Table(headings, first, options)
