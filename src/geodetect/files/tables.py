"""Networks that are not text: Parquet files, frames, arrays, and other libraries' graphs."""

import re
from functools import cache
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import check_length, parsing
from geodetect.files.declared import igraph_pairs, note_unused_labels
from geodetect.files.edge_list import read_text_table
from geodetect.files.ends import Table, table_network
from geodetect.files.formats import SHAPES
from geodetect.files.header import role_ends
from geodetect.files.matrices import from_matrix
from geodetect.files.names import Column, Respelled, compact, normal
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
        if kind(column) != "other":
            return [_as_column(pa.table({"x": values})["x"].combine_chunks(), table, column)]
        codes, distinct = pd.factorize(values.astype(object))  # in which -1 stands for missing
        return [arrow.from_texts([*map(str, distinct), ""]).take(codes % (len(distinct) + 1))]

    def respell(pairs: Integers, names: np.ndarray) -> Respelled:
        kinds, originals = set(map(kind, table.ends)), dict[str, object]()
        mixed = ("other" in kinds or len(kinds) > 1) and not options.bipartite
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


def from_object(source: Any, options: Options) -> Edges:
    # By the names of the classes, so that no library need be installed for another's objects.
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    subject = f"a {type(source).__name__}"
    if libraries & {"networkx", "igraph"}:
        options.allow(subject)
        return _from_networkx(source) if "networkx" in libraries else _from_igraph(source)
    import pandas as pd

    is_frame, shape = isinstance(source, pd.DataFrame), options.format
    if ("scipy" in libraries and hasattr(source, "tocoo")) or (shape == "matrix" and not is_frame):
        options.allow(subject, "bipartite", "threshold", *["format"] * (shape == "matrix"))
        matrix = source if "scipy" in libraries else np.asarray(source)
        return from_matrix(matrix, options, "matrix", 0)
    rows = isinstance(source, list | tuple) and all(isinstance(r, list | tuple) for r in source)
    if not (is_frame or rows or (isinstance(source, np.ndarray) and source.ndim == 2)):
        raise InputError(
            "a network must be a path, an (m, 2) array, a pandas frame, a scipy sparse matrix, "
            f"or a graph of networkx, igraph or geodetect, not {type(source).__name__}"
        )
    frame = pd.DataFrame(source if is_frame or len(source) else np.empty((0, 2), np.int64))
    if shape in SHAPES[1:]:
        labelled = shape == "matrix"
        return read_text_table(frame.to_csv(index=labelled, header=labelled).encode(), options)
    options.allow(subject, "columns", "bipartite", "threshold", "values")
    if not is_frame:
        frame.columns += 1
        if (frame.shape[1] > 3 or frame.shape == (3, 3)) and options.columns is None:
            raise InputError(
                f"edges must have the shape (m, 2), not {frame.shape}. Give format='matrix' for an "
                "adjacency matrix, format='transposed' for two rows of ends, or else columns"
            )
    return from_frame(frame, options, "frame" if is_frame else "array")


def _from_networkx(graph: Any) -> Edges:
    numbers, ends, weighted = dict(zip(graph, count())), list[int](), False
    for one, other, attributes in graph.edges(data=True):
        ends += numbers[one], numbers[other]
        weighted |= "weight" in attributes
    pairs = np.array(ends, np.int64).reshape(-1, 2)
    return Edges(pairs, object_array(list(graph)), Reading("networkx", weighted))


def _from_igraph(graph: Any) -> Edges:
    labels = graph.vs["name"] if graph.is_named() else []
    named = len(set(labels)) == graph.vcount()
    names = object_array(labels) if named else np.arange(graph.vcount())
    found = Edges(igraph_pairs(graph), names, Reading("igraph", graph.is_weighted()))
    return found if named else found.noting(*note_unused_labels(labels))
