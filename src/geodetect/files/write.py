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
from geodetect.files.network import object_array

_ROWS_AT_ONCE = 1 << 20
_GRAPHML_START = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
)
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
    with _open(path) as file:
        for template, rows in _sections(suffix, comment, vertices, edges):
            if rows is None:
                file.write(template.encode())
            else:
                file.writelines(_fill(template, rows))


def _sections(
    suffix: str, comment: str, vertices: Integers, edges: Integers
) -> list[tuple[str, Integers | None]]:
    """The parts of a file: fixed text, or a template with the rows that fill it."""
    n, m = len(vertices), len(edges)
    match format_of_suffix(suffix):
        case "mtx":
            banner = "%%MatrixMarket matrix coordinate pattern symmetric"
            return [(f"{banner}\n% {comment}\n{n} {n} {m}\n", None), ("{} {}\n", edges[:, ::-1])]
        case "pajek":
            start = f"% {comment}\n*Vertices {n}\n"
            labels = ('{} "{}"\n', vertices.repeat(2, axis=1))
            return [(start, None), labels, ("*Edges\n", None), ("{} {}\n", edges)]
        case "gml":
            return [
                (f'Creator "{comment}"\ngraph [\n', None),
                (' node [ id {} label "{}" ]\n', vertices.repeat(2, axis=1)),
                (" edge [ source {} target {} ]\n", edges),
                ("]\n", None),
            ]
        case "graphml":
            return [
                (
                    f'{_GRAPHML_START}<desc>{comment}</desc>\n<graph edgedefault="undirected">\n',
                    None,
                ),
                ('<node id="{}"/>\n', vertices),
                ('<edge source="{}" target="{}"/>\n', edges),
                ("</graph>\n</graphml>\n", None),
            ]
    if suffix == ".csv":
        return [("source,target\n", None), ("{},{}\n", edges)]
    start = f"# {comment}\n# A loop stands for an isolated vertex.\n# Nodes: {n} Edges: {m}\n"
    return [(start, None), ("{}\t{}\n", edges)]


def _fill(template: str, rows: Integers) -> Iterator[bytes]:
    first, *others = template.split("{}")
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        parts = [arrow.from_texts([first])[0]]
        for column, text in zip(rows[start : start + _ROWS_AT_ONCE].T, others, strict=True):
            parts += [
                pc.cast(arrow.from_integers(column), pa.string()),
                arrow.from_texts([text])[0],
            ]
        lines = pc.binary_join_element_wise(*parts, arrow.from_texts([""])[0])
        bounds, data = arrow.text_buffers(lines)
        yield data[bounds[0] : bounds[-1]].tobytes()


def write_table(columns: Mapping[str, Any], path: Path) -> None:
    """Write columns as CSV, or as Parquet by the suffix. NaN becomes a blank, a mask 0 and 1."""
    arrays = {
        name: pa.array(values.view(np.uint8) if values.dtype == bool else values, from_pandas=True)
        for name, values in columns.items()
    }
    with _open(path) as file:
        if format_of_suffix(Path(path.name.lower().removesuffix(".gz")).suffix) == "parquet":
            from pyarrow import parquet

            parquet.write_table(pa.table(arrays), file)
            return
        if any(values.dtype == object for values in columns.values()):
            file.write("\ufeff".encode())  # without it, Excel garbles accents
        file.write(",".join(arrays).encode() + b"\n")
        csv.write_csv(pa.table(arrays), file, csv.WriteOptions(include_header=False))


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
