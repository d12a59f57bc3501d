"""Tables that are not one edge to a row: matrices, adjacency lists, SIF, and edges in two rows."""

import re

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.ends import overlap
from geodetect.files.header import named_ends, role_ends
from geodetect.files.matrices import from_matrix
from geodetect.files.names import NULL_WORDS, as_value, counts_up, is_whole, normal, number_texts
from geodetect.files.network import Edges, Options, Reading, object_array
from geodetect.files.rows import Cells, Layout, Row, note_titles, refusal

Labels = list[str]
_TOTALS = re.compile(r"(?i).*total|sum|all$")
_SINGLE_QUOTES = re.compile(r"(^|\0)'[^'\0]+\0[^']*'(\0|$)")
_WIDEST = 5000  # cells in a row of an edge list
_ABSENT = re.compile(rf"|{NULL_WORDS}")


def _entry(cell: str) -> float | None:
    return np.nan if _ABSENT.fullmatch(cell) else as_value(cell)


def _split_matrix(rows: list[Row], options: Options) -> tuple[list[Row], Labels, Labels, Cells]:
    """The rows of entries, the labels of those and of the columns if any, and the entries."""
    width = max(len(row.cells) for row in rows)
    while len(rows[0].cells) < width - 1 and rows[1:] and _entry(rows[1].cells[-1]) is None:
        rows = rows[1:]  # a title, above the labels
    top, header = rows[0].cells, options.header
    if header is None:  # labels that are numbers show by their place
        surplus = len(rows) - 1 in (len(top), width) and not options.bipartite
        mirrored = _entry(top[0]) is None and top[1:] == [row.cells[0] for row in rows[1:]]
        placed = (surplus or mirrored or not top[0]) and len(set(top)) == len(top) > 2
        header = placed or None in map(_entry, top[1:] or top)
    rows = rows[header:]
    names = [row.cells[0] for row in rows]
    numbered = (width == len(rows) + 1 and not options.bipartite) or (header and not top[0])
    labelled = None in map(_entry, names) or (numbered and len(set(names)) == len(rows))
    headings = top[labelled and len(top) == width :] if header and top[1:] else []
    entries = [(row.cells + [""] * width)[labelled:width] for row in rows]
    return rows, names * labelled, headings, entries


def is_matrix(layout: Layout) -> bool:
    """Whether the first rows prove an adjacency matrix, by its labels or by its pattern."""
    if len(layout.sample) < 3 or role_ends(layout.sample[0].cells):
        return False
    _, names, headings, entries = _split_matrix(layout.sample, Options())
    if len(names) > 2 and names == headings[: len(names)] and not is_whole(names[0]):
        return not layout.sample[0].cells[0] or None not in map(_entry, entries[-1])
    size = min(len(entries), len(entries[0]) if entries else 0)
    values = [list(map(_entry, cells[:size])) for cells in entries[:size]]
    square = size > 1 and size == len(entries) and (layout.goes_on or size == len(entries[0]))
    if not square or any(None in row for row in values):
        return False
    corner = np.nan_to_num(np.array(values, float))
    patterned = (corner == corner.T).all() or not corner.diagonal().any()
    if names and set(names) <= set(headings):
        return bool(not corner.diagonal().any() or not is_whole(names[0]) or size > 3 - patterned)
    return bool(patterned and size > 3)


def read_matrix(layout: Layout, options: Options) -> Edges:
    options.allow("a matrix", "format", "header", "bipartite", "encoding", "threshold")
    every = list(layout.rows())
    rows, names, headings, entries = _split_matrix(every, options)
    numbers = {cell: _entry(cell) for cell in set().union(*entries)}
    for row, cells in zip(rows, entries, strict=True):
        short = layout.blanks and len(row.cells) < len(cells) + bool(names)
        if short or any(numbers[cell] is None for cell in set(cells)):
            raise InputError(f"{row} is not a row of {len(cells):,} numbers")
    matrix = np.array([list(map(numbers.__getitem__, cells)) for cells in entries], float, ndmin=2)
    names, headings = list(map(normal, names)), list(map(normal, headings))
    for labels, size in zip((names, headings), matrix.shape, strict=True):
        if labels and not len(set(labels) - {""}) == len(labels) == size:
            raise InputError(f"the matrix needs {size:,} labels that differ, but has {labels[:9]}")
    if names and _TOTALS.match(names[-1]) and np.allclose(matrix[-1], np.nansum(matrix[:-1], 0)):
        raise InputError(f"{rows[-1]} holds totals: delete it, and any such column")
    if not options.bipartite:
        symmetric = np.array_equal(matrix, matrix.T, equal_nan=True)
        if names and set(names) == set(headings):
            matrix = matrix[:, np.argsort(headings)[np.argsort(np.argsort(names))]]
        elif len(matrix) != len(matrix.T) or (names and headings and not symmetric):
            advice = "give --format matrix --bipartite if they are two sides"
            raise InputError(f"this matrix's rows and columns are not the same vertices: {advice}")
        names = headings = names or headings
    shaped = zip((names, headings), matrix.shape, strict=True)
    sides = [object_array(labels) if labels else np.arange(size) + 1 for labels, size in shaped]
    return from_matrix(matrix, options, "matrix", sides).noting(*note_titles(every[: -len(rows)]))


def refuse_other_shapes(first: Cells, headings: list[str], layout: Layout | None = None) -> None:
    """Refuse first rows that fit another shape than one edge each."""
    heads, seconds = [cells[0] for cells in first], [c for cells in first for c in cells[1:2]]
    further, widths = [c for cells in first for c in cells[2:50]], set(map(len, first))
    once_each = len(set(heads)) == len(heads) > 1
    integers = all(map(is_whole, heads + seconds + further))
    ragged, named = len(widths) > 1 and further and not headings, set(further) & set(heads)
    as_edges = ["--columns 1 2 if each row is one edge"] * (max(widths) < 5)
    unheaded = not headings or (len(headings) > 3 and counts_up([*map(str, headings[1:])]))
    if len(first) in (2, 3) and len(widths) == 1 and unheaded and max(widths) > len(first):
        across = overlap(*first[:2]).shared > overlap(heads, seconds).shared
        if across or max(widths) > len(first) + 1:
            readings = ["--format transposed if so", *as_edges]
            raise refusal("the edges may be in two rows, not two columns", first, readings)
    # As an edge list, a matrix has the vertex 0 at one end of many edges, and zeros beside it.
    zeros = [3 * sum(as_value(c or "0") == 0 for c in x) >= len(x) > 1 for x in (seconds, further)]
    values = set(map(as_value, seconds + further))
    binary = values == {0, 1} and 0 in map(as_value, further)
    counts = once_each and min(widths) > 3 and None not in values and as_value(heads[0]) is None
    mirrored = len(first) == 3 and widths == {3} and first == [*map(list, zip(*first, strict=True))]
    labelled = sum(not is_whole(label) for label in set(headings) & set(heads)) > 2
    patterned = all(zeros) or binary or counts or mirrored
    if labelled or min(widths) > _WIDEST or (patterned and not ragged):
        readings = ["--format matrix", *as_edges * (mirrored or counts)]
        raise refusal("this may be a matrix, not an edge list", first, readings)
    if ragged and named and 2 not in widths and set(seconds).isdisjoint(heads + further):
        raise refusal("column 2 holds the kind of edge", first, ["--format sif"])
    listed = ragged and once_each and (integers or (named and not any(map(as_value, further))))
    if listed or (heads[1:] and all(head.endswith(":") for head in heads)):
        readings = ["--format adjlist if each starts with its vertex", *as_edges * integers]
        raise refusal("the rows are adjacency lists", first, readings)
    lists = [re.split(r"[,;| ]+", cell) for cell in seconds if cell not in heads]
    inner = [x for x in lists if x[1:] and (set(x) <= set(heads) or all(map(is_whole, x + heads)))]
    if once_each and 3 * len(inner) >= len(heads):
        raise refusal("column 2 holds lists of neighbours", first, [])
    if integers and layout and ((ragged and len(widths) > 2) or _list_each_other(layout.sample)):
        raise refusal("the rows are lists, as in a METIS file that may be truncated", first, [])
    quoted = layout and layout.blanks and any(map(_SINGLE_QUOTES.search, map("\0".join, first)))
    if quoted or all(head[:1] in ("(", "[") and head[-1] not in ")]" for head in heads):
        raise refusal("brackets or single quotes hold names, as only double quotes may", first, [])


def _list_each_other(rows: list[Row]) -> bool:
    """Whether, below METIS's counts, each line i that lists j is listed in turn by line j."""
    arcs = {(row.line - rows[0].line, as_value(c) or 0) for row in rows[1:] for c in row.cells}
    inside = {(i, j) for i, j in arcs if j <= rows[-1].line - rows[0].line}
    return len(inside) > 4 and all(i != j and (j, i) in inside for i, j in inside)


def read_lists(layout: Layout, options: Options) -> Edges:
    """Adjacency lists, SIF or two rows of ends, each as lists of a vertex and its neighbours."""
    options.allow(f"the format {options.format}", "format", "header", "encoding")
    rows, header = list(layout.rows()), options.header
    top, below = rows[0].cells, {cell for row in rows[1:] for cell in row.cells}
    if header is None and options.format == "transposed":
        header = len(rows) > 2 and counts_up(top[not top[0] :])
    elif header is None and top[1:] and below and below.isdisjoint(top) and not is_whole(top[0]):
        header = bool(named_ends(top) or all(map(is_whole, below - {""})))
        if not header and options.format == "adjlist":
            raise InputError(f"{rows[0]} could be a header or a list: give --header or --no-header")
    skipped, lists = rows[: bool(header)], [row.cells for row in rows[bool(header) :]]
    if options.format == "transposed":
        if len(lists) not in (2, 3) or len(set(map(len, lists))) > 1:
            raise InputError("the ends must be in two rows of one length, above any weights")
        lists = [list(pair) for pair in zip(*lists[:2], strict=True)]
        lists = lists[not top[0] or bool(named_ends(lists[0])) :]
    elif options.format == "sif":
        if wrong := next((row for row in rows if len(row.cells) == 2), None):
            raise InputError(f"{wrong} has a missing end: give --format edges if rows are edges")
        lists = [[cells[0], *filter(None, cells[2:])] for cells in lists]
    else:
        heads = {cells[0] for cells in lists}
        blank = set(filter(_ABSENT.fullmatch, below.union(top) - heads))
        lists = [[c[0].removesuffix(":"), *(n for n in c[1:] if n not in blank)] for c in lists]
        weighted = any(re.search(r"\d[.,;:]\d", n) for c in lists for n in c[1:] if n not in heads)
        if weighted or any(line.rstrip().endswith("}") for line in layout.lines):
            raise InputError("these lists hold more than names: save the network as an edge list")
    # The first name is joined to itself too, so that a vertex without neighbours is numbered.
    ends = [cell for cells in lists for cell in cells]
    if not lists or "" in ends:
        raise InputError("a row has a missing end, or there is no row")
    pairs, names, notes = number_texts(layout.text, [c[0] for c in lists for _ in c], ends)
    pairs = np.delete(pairs, np.cumsum([0, *map(len, lists[:-1])]), axis=0)
    reading = Reading(str(options.format), left_out=len(skipped))
    return Edges(pairs, names, reading).noting(*note_titles(skipped), *notes)
