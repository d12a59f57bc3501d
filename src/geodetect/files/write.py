"""Graphs and tables as files. Vertices are numbered from 1 in every format."""

import gzip
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from geodetect.core.arrays import Integers
from geodetect.core.atomic import atomic_writer
from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.files import arrow
from geodetect.files.content import blaming
from geodetect.files.formats import WRITTEN, WRITTEN_SUFFIXES, format_of_suffix
from geodetect.files.names import as_texts
from geodetect.files.network import object_array

_ROWS_AT_ONCE = 1 << 20
_BANNER = "%%MatrixMarket matrix coordinate pattern symmetric\n% {comment}\n{n} {n} {m}\n"
_SNAP = "# {comment}\n# A loop stands for an isolated vertex.\n# Nodes: {n} Edges: {m}\n"
_GML, _GML_NODE = 'Creator "{comment}"\ngraph [\n', ' node [ id {} label "{}" ]\n'
_GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<desc>{comment}</desc>\n<graph edgedefault="undirected">\n"""
_GRAPHML_EDGE = '<edge source="{}" target="{}"/>\n'
# The start of a file, each vertex, what comes before the edges, each edge, and the end.
_TEMPLATES = {
    "edges": (_SNAP, "", "", "{}\t{}\n", ""),
    ".csv": ("source,target\n", "", "", "{},{}\n", ""),
    "mtx": (_BANNER, "", "", "{} {}\n", ""),
    "pajek": ("% {comment}\n*Vertices {n}\n", '{} "{}"\n', "*Edges\n", "{} {}\n", ""),
    "gml": (_GML, _GML_NODE, "", " edge [ source {} target {} ]\n", "]\n"),
    "graphml": (_GRAPHML, '<node id="{}"/>\n', "", _GRAPHML_EDGE, "</graph>\n</graphml>\n"),
}
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"""[=+\-@'#\s] | \(?[$€£.,]?\d[\d\s.,:/%)-]*(e[+-]?\d+|[ap]m?)?$ | (true|false)$
    | \d{4}-\d\d-\d\dT
    | (\d+[\s/-]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[\s/-]?\d[\d\s,/-]*$
    | \d+[\s/-]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}$""",
    re.IGNORECASE | re.VERBOSE,
)
_SAFE_INTEGER = re.compile(r"0|[1-9][0-9]{0,10}")  # longer ones are shown and saved rounded


def graph_suffix(path: Path) -> str:
    """The suffix that decides the format of a file to be written."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if format_of_suffix(suffix) not in WRITTEN:
        raise InputError(f"{path}: the name must end in {WRITTEN_SUFFIXES}, with .gz if wanted")
    return suffix


def write_graph(graph: Graph, path: Path, *, comment: str) -> None:
    """Write every vertex and edge. An edge list holds an isolated vertex as a loop."""
    suffix = graph_suffix(path)
    format, edges = format_of_suffix(suffix), graph.edges() + 1
    vertices = np.arange(1, graph.n + 1)[:, None]
    if format in ("edges", "parquet"):
        edges = np.concatenate([edges, vertices[graph.degrees() == 0].repeat(2, axis=1)])
    if format == "parquet":
        return write_table({"source": edges[:, 0], "target": edges[:, 1]}, path)
    edges = edges[:, ::-1] if format == "mtx" else edges  # which holds the lower half
    start, vertex, middle, edge, end = _TEMPLATES.get(suffix) or _TEMPLATES[str(format)]
    with _open(path) as file:
        file.write(start.format(comment=comment, n=graph.n, m=len(edges)).encode())
        file.writelines(_fill(vertex, vertices.repeat(2, axis=1)) if vertex else ())
        file.write(middle.encode())
        file.writelines(_fill(edge, edges))
        file.write(end.encode())


def _fill(template: str, rows: Integers) -> Iterator[bytes]:
    """The template for each row, with its numbers in place of the braces."""
    *texts, glue = arrow.from_texts([*template.split("{}"), ""])
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        numbers = map(as_texts, rows[start : start + _ROWS_AT_ONCE].T)
        parts = [part for pair in zip(texts[:-1], numbers, strict=False) for part in pair]
        bounds, data = arrow.text_buffers(pc.binary_join_element_wise(*parts, texts[-1], glue))
        yield data[bounds[0] : bounds[-1]].tobytes()


def write_table(columns: Mapping[str, Any], path: Path) -> None:
    """Write columns as CSV, or as Parquet by the suffix. NaN becomes a blank, a mask 0 and 1."""
    numbers = (v.view(np.uint8) if v.dtype == bool else v for v in columns.values())
    table = pa.table([pa.array(values, from_pandas=True) for values in numbers], list(columns))
    with _open(path) as file:
        if format_of_suffix(Path(path.name.lower().removesuffix(".gz")).suffix) == "parquet":
            from pyarrow import parquet

            parquet.write_table(table, file)
            return
        if any(values.dtype == object for values in columns.values()):
            file.write("\ufeff".encode())  # without it, Excel garbles accents
        file.write(",".join(columns).encode() + b"\n")
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))


def write_named_table(names: np.ndarray, columns: Mapping[str, Any], path: Path) -> None:
    """Write a table of vertices twice: as CSV for spreadsheets, and as Parquet with exact names."""
    write_table({"name": spreadsheet_names(names), **columns}, path)
    exact = names if names.dtype != object else object_array(list(map(str, names.tolist())))
    write_table({"name": exact, **columns}, path.with_suffix(".parquet"))


def write_exact_copy(path: Path) -> None:
    """Copy a CSV table to Parquet, without the apostrophes that `spreadsheet_names` added."""
    from pyarrow import parquet

    types = csv.ConvertOptions(column_types={"name": pa.string()})
    table = csv.read_csv(path, None, csv.ParseOptions(newlines_in_values=True), types)
    names = pc.replace_substring_regex(table["name"], "^'(?s:(.*))", r"\1")
    with _open(path.with_suffix(".parquet")) as file:
        parquet.write_table(table.set_column(table.column_names.index("name"), "name", names), file)


def spreadsheet_names(names: np.ndarray) -> np.ndarray:
    if names.dtype != object and np.all((names >= 0) & (names < 10**11)):
        return names
    return object_array(list(map(spreadsheet_text, names.tolist())))


def spreadsheet_text(name: object) -> str:
    """A name that a spreadsheet will leave alone: behind an apostrophe, if it would not."""
    text = str(name)
    return f"'{text}" if _NOT_TEXT.match(text) and not _SAFE_INTEGER.fullmatch(text) else text


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    with blaming(path), atomic_writer(path, binary=True) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
            yield packed  # type: ignore[misc]
