"""Edge lists as text: SNAP, KONECT, Gephi, spreadsheets and the like."""

import re
from dataclasses import replace
from functools import partial
from itertools import takewhile

from geodetect.core.checks import InputError
from geodetect.files import shapes
from geodetect.files.columns import Columns
from geodetect.files.content import last_line, note_open_end, truncated
from geodetect.files.ends import Table, table_network
from geodetect.files.header import commented_edges, find_top
from geodetect.files.names import as_number, is_whole, mend_spelling
from geodetect.files.network import MAX_FILE_EDGES, Edges, Options, Reading, check_size
from geodetect.files.rows import COMMENT, SPACED_COMMENT, Layout, Row, note_titles

_KONECT = re.compile(r"%\s*(bip|sym|asym)\b.*\n(?:%\s*(?P<m>\d+)\s+(?P<n>\d+)\s+\d+\s*\n)?", re.I)
_SNAP = re.compile(r"^#\s*Nodes:\s*(?P<n>\d+)\s+Edges:\s*(?P<m>\d+)", re.MULTILINE)
_TYPED_BY_HAND = 50  # rows


def read_text_table(text: bytes, options: Options, comment: re.Pattern[str] = COMMENT) -> Edges:
    """A table in any shape, which is an edge list unless it is shown or said to be another."""
    if len(text) > 4 * MAX_FILE_EDGES:  # only then can there be too many rows
        check_size(0, text.count(b"\n"))
    if re.fullmatch(rb"(?:[#%].*\n?|\n)*+", text):  # every row starts with a hashtag
        comment = SPACED_COMMENT
    layout = Layout(text, comment, "\t" if options.format == "sif" and b"\t" in text else "")
    preamble = "".join(layout.lines[: layout.sample[0].line - 1])
    if konect := _KONECT.search(preamble):  # whose first two columns are the ends
        bipartite = options.bipartite or konect[1].lower() == "bip"
        options = replace(options, bipartite=bipartite, columns=options.columns or (1, 2))
    free = options.format is None and options.columns is None
    if options.format == "matrix" or (free and shapes.is_matrix(layout)):
        return shapes.read_matrix(layout, options)
    if options.format not in (None, "edges"):
        return shapes.read_lists(layout, options)
    skipped, headings = find_top(layout, options)
    if options.header is None and _starts_with_counts(layout):
        skipped = layout.sample[:1]
    if not (rows := layout.sample[len(skipped) :]):
        raise InputError(f"no edges after {skipped[-1]}: it is a title, or has a missing end")
    table = Table(headings, [row.cells for row in rows], options)
    ends, width = table.ends, max(layout.width, 0 if layout.blanks else len(headings))
    columns = partial(Columns, layout, rows[0].line, width, skipped[-1].cells if skipped else [])
    commented = commented_edges(layout, ends) if comment is COMMENT else []
    if commented is None:
        return read_text_table(text, options, SPACED_COMMENT)
    if options.columns is None and not table.roles:
        shapes.refuse_other_shapes(table.first, headings, layout)
    body = columns([*ends, *table.rivals])
    usual = next((row for row in rows if len(row.cells) == width), rows[0])
    for row in body.odd if options.columns is None or abs(ends[1] - ends[0]) > 1 else []:
        _check_width(row, usual, table, layout)
    notes, count = note_titles(skipped), sum(map(len, body.lines))
    notes += [f"The header is repeated {body.headers:,} times."] * (body.headers > 0)
    if commented:
        also = f", as are {len(commented) - 1:,} more like it" * (len(commented) > 1)
        notes.append(f"L{str(commented[0])[1:]} is left out as a comment{also}.")
    if options.header is None and text.startswith(b"0,1") and rows[0].cell(1) == "1":
        notes.append("Line 1 is read as an edge. If pandas wrote it as a header, give --header.")
    notes += note_open_end(text) * (count > _TYPED_BY_HAND)
    weighted = any("{'weight'" in line for line in layout.lines)
    left_out = len(skipped) + body.headers + len(commented)
    reading = Reading("edges", weighted, notes=tuple(notes), left_out=left_out)
    table.place, respell = body.place, partial(mend_spelling, text, bool(options.columns))
    network = table_network(
        table, lambda c: body.chunks.pop(c, None) or columns([c]).chunks[c], reading, respell
    )
    declared = _SNAP.search(preamble) or konect
    if not declared or count >= (edges := int(declared["m"] or 0)):
        return network
    doubt = f"comment gives {edges:,} edges, and the file has {count:,} rows"
    # A file that lists each edge once, and counts it twice, is whole.
    if len(network.names) >= int(declared["n"]) and 2 * count <= edges and text.endswith(b"\n"):
        return network.noting(f"A {doubt}.")
    raise truncated(text, f"a {doubt}. If that is meant, delete the comment")


def _check_width(row: Row, usual: Row, table: Table, layout: Layout) -> None:
    """Refuse a row of an unusual width, unless its further cells are plainly optional."""
    short, long = sorted([usual, row], key=lambda row: len(row.cells))
    last = max(table.ends)

    def words(row: Row) -> int:
        further = takewhile(lambda cell: cell[:1] != "#", row.cells[last + 1 :])
        return sum(as_number(cell) is None for cell in further)

    if len(short.cells) <= last or len(short.cells) == len(long.cells):
        return  # a missing end is refused later
    if table.options.columns is not None:
        if len(short.cells) == last + 1 and not table.headings:
            raise InputError(f"{long} has several targets, as in SIF: give --format sif")
        return
    lone = layout.regular and not long.cells[len(short.cells)].startswith("#")
    surplus = lone and row is long and len(row.cells) > len(table.headings)
    split = surplus or (layout.blanks and words(long) > words(short))
    if split and not all(is_whole(long.cells[end]) for end in table.ends):
        cause = f"{long} has more cells than line {short.line}"
        raise InputError(f"{cause}, so a name may need quotes: put it in double quotes")
    # In aligned columns, a row that is as long with fewer cells has a gap.
    one, other = ("".join(layout.lines[r.line - 1 : r.line]).rstrip() for r in (short, long))
    gap = len(one) == len(other) and one.startswith("  ")
    if layout.blanks and (gap or (lone and row is short)):
        raise InputError(f"{short} is shorter than other rows, so an end may be missing: mend it")


def _starts_with_counts(layout: Layout) -> bool:
    """Whether the first row gives the numbers of vertices and edges, and cannot be an edge."""
    first, *rows = layout.sample
    if len(rows) < 2 or not re.fullmatch(r"([0-9]{1,10}\0){2,3}", "\0".join([*first.cells, ""])):
        return False
    *n, m = map(int, first.cells)
    top = max(as_number(cell) or 0 for row in rows for cell in row.cells[:2])
    # `n n m` is Matrix Market's. `n m` is no edge if the names end near n, and m is not the next.
    fits = n[0] == n[1] and layout.width == 2 if n[1:] else top <= n[0] < m - 1
    near = len(rows) < m or top >= n[0] // 2
    return fits and near and m == last_line(layout.text.rstrip()) - first.line
