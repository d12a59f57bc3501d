"""The top of a table: titles, a header and what it says. A row that names vertices is an edge."""

import itertools
import re
from collections.abc import Sequence

from geodetect.core.checks import InputError, suggestion
from geodetect.files.names import NULL_WORDS, as_number, counts_up, is_whole
from geodetect.files.network import Options
from geodetect.files.rows import BLANKS, Layout, Row, split_rows

Pair = tuple[int, int]

_ROLES = re.compile(
    r"from to|(source|src|origin) (target|tgt|trg|dst|dest|destination)|sender (receiver|recipient)"
    r"|citing cited|follower followee|ego alter|parent child|tail head|start(node|id) end(node|id)"
)
_FILLER = re.compile(r"node|vertex|id$|^id|name$|label$")
_TWINS = re.compile(r"(..+)1 \1[2]|(..+)2 \2[1]|(..+)a \3b|level0 level1|u v|i j|v1 v2")
_VERTEX_WORD = re.compile(
    r"node|vertex|name|user|person|friend|author|actor|gene|protein|interactor|member|^id|id$"
)
MEASURE = re.compile(r"(weights?|value|count|score|sign|rating|time(stamp)?|date|year)[12ab]?")
_NOT_AN_END = re.compile(
    rf"|unnamed0|(edge|row)?(id|index|key|label|type)|row|no|interaction|relation|{MEASURE.pattern}"
)
_MOST_TITLE_ROWS = 30
_MOST_COMMENTED_OUT = 50  # nobody takes more edges out by hand
_PROSE = re.compile(r"\b(and|of|the|with)\b|\bsource to\b", re.IGNORECASE)


def plain(heading: object) -> str:
    """A heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(heading).casefold())


def usable(headings: Sequence[object], width: int) -> list[int]:
    """The columns that are not headed id, weight, time or the like."""
    words = [*map(plain, headings), *"?" * width][:width]
    found = [column for column, word in enumerate(words) if not _NOT_AN_END.fullmatch(word)]
    return found if len(found) > 1 else list(range(width))


def role_ends(headings: Sequence[object]) -> Pair | None:
    """The columns under headings such as Source and Target, or FromNodeId and ToNodeId."""
    exact = list(map(plain, headings[:50]))
    for words in (exact, [_FILLER.sub("", word) for word in exact]):
        pairs = itertools.permutations(range(len(words)), 2)
        if found := [(i, j) for i, j in pairs if _ROLES.fullmatch(f"{words[i]} {words[j]}")]:
            return min(found, key=lambda pair: words[pair[0]] != "source")
    return None


def named_ends(headings: Sequence[object]) -> Pair | None:
    """The first two columns that are headed as ends: by roles, as id1 and id2, or as people."""
    words, columns = list(map(plain, headings)), usable(headings, len(headings))[:50]
    pairs = list(itertools.combinations(columns, 2))
    twins = [(i, j) for i, j in pairs if _TWINS.fullmatch(f"{words[i]} {words[j]}")]
    people = [p for p in twins + pairs[:1] if all(_VERTEX_WORD.search(words[c]) for c in p)]
    sure = [pair for pair in twins if pair in people] + list(filter(None, [role_ends(headings)]))
    return min(sure, key=min) if sure else next(iter(people + twins), None)


def proposed_ends(headings: Sequence[object], width: int, options: Options) -> Pair:
    """The columns that the user chose, or that are headed as ends, or else the first two."""
    if (columns := options.columns) is None:
        one, other, *_ = named_ends(headings) or usable(headings, max(width, 2))
    elif isinstance(columns, str) or len(columns) != 2:
        raise InputError(f"columns must be two headings or numbers, not {columns!r}")
    else:
        one, other = (find_column(column, headings, width) for column in columns)
    if one == other:
        raise InputError(f"the two ends need two columns, but both are column {one + 1}")
    return one, other


def find_column(column: str | int, headings: Sequence[object], width: int) -> int:
    """The place of a column that is given by its heading, or by its number from 1."""
    texts = [str(heading) for heading in headings]
    if not isinstance(column, str) and column in headings:  # a frame's labels may be numbers
        return list(headings).index(column)
    if str(column).isdecimal():
        if not 1 <= int(column) <= width:
            raise InputError(f"there is no column {column}: they are numbered from 1 to {width}")
        return int(column) - 1
    for candidates, wanted in ((texts, column), (list(map(plain, texts)), plain(column))):
        if wanted in candidates:
            return candidates.index(str(wanted))
    raise InputError(f"there is no column {column!r} among {texts[:20]}{suggestion(column, texts)}")


def find_top(layout: Layout, options: Options) -> tuple[list[Row], list[str]]:
    """The rows above the first edge, and the headings of the columns."""
    rows = layout.sample
    count = 0 if options.header is False else _through_header(layout, options)
    headings = rows[count - 1].cells if count else _commented_headings(layout)
    if count and _has_row_numbers(layout, count):
        headings = ["", *headings]
    ends, headed = proposed_ends(headings, max(len(r.cells) for r in rows), options), count > 0
    # Below a header, only rows of words above a body of numbers can be more of it.
    while options.header is None and count < min(len(rows), _MOST_TITLE_ROWS):
        row = rows[count]
        if (headed and not _numbers(rows[-3:], ends)) or _is_edge(row, layout, ends):
            break
        count += 1
        if not headed and len(row.cells) == layout.width:
            headings, headed = row.cells, not _stands_apart(row, layout, ends)
    return rows[:count], headings


def _through_header(layout: Layout, options: Options) -> int:
    """The number of rows down to one that can only be a header, or 0."""
    rows, width = layout.sample, layout.width
    wanted = {plain(column) for column in options.columns or () if not str(column).isdecimal()}
    for count, row in enumerate(rows[:_MOST_TITLE_ROWS], 1):
        # Between blanks, a title such as "links from A to B" has cells too.
        prose = not 0 <= width - len(row.cells) <= 1 or _PROSE.search(" ".join(row.cells))
        roles = None if wanted or (layout.blanks and prose) else role_ends(row.cells)
        ends = roles or (0, 1)
        recurs = any(layout.repeats(row.cell(end), row, ends, near=True) for end in ends)
        # Vertices may be called "from" and "to", but no network starts with the edge between them.
        word = plain(row.cell(ends[0]))
        on_top = count == 1 or _stands_apart(rows[count - 2], layout)
        certain = roles and (word == "source" or on_top + (not recurs) + (word == "from") > 1)
        if certain or len(wanted & set(map(plain, row.cells))) >= max(len(wanted) - (not prose), 1):
            return count
        if roles and count == 1 and options.header is None:
            raise _header_or_edge(row, "its words name vertices too")
        if _numbers([row], (0, 1)) or (recurs and len(row.cells) == width):
            break
    if _has_row_numbers(layout, 1):
        return 1
    count, cells = next((i, r.cells) for i, r in enumerate(rows, 1) if len(r.cells) >= width)
    # pandas leaves the corner empty, and may number the columns.
    labels = cells[1:] == list(map(str, range(width - 1))) or not any(map(as_number, cells))
    return count * bool(options.header or (width > 2 and not cells[0] and labels))


def _has_row_numbers(layout: Layout, count: int) -> bool:
    """Whether rows start with their number, under a header that is one cell short, as R writes."""
    header, below = layout.sample[count - 1].cells, layout.sample[count:]
    starts = [row.cells[0] for row in below if len(row.cells) == len(header) + 1 > 2]
    if len(set(starts)) < max(len(below), 2) or not all(map(is_whole, starts)):
        return False
    numbered = starts[0] in ("0", "1") and counts_up(starts)
    quoted = layout.lines[below[0].line - 1].startswith('"')
    labels = not is_whole(header[0]) or (header[0] == "0" and counts_up(header))
    return (numbered or quoted) and labels


def _commented_headings(layout: Layout) -> list[str]:
    """The cells of a comment just above the first row, if they are as many as a row's."""
    line = layout.sample[0].line
    comment = layout.lines[line - 2].strip().lstrip("#% ") if line > 1 else ""
    for separator in (layout.separator, BLANKS):
        for _, cells in split_rows([comment], separator, layout.comment, strict=False):
            if len(cells) == layout.width and (separator != BLANKS or named_ends(cells)):
                return cells
    return []


def _numbers(rows: list[Row], ends: Pair) -> bool:
    return all(as_number(row.cell(end)) is not None for row in rows for end in ends)


def _stands_apart(row: Row, layout: Layout, ends: Pair = (0, 1)) -> bool:
    """Whether a row has the shape of a title: another width, or an empty line beneath."""
    lines = [other.line for other in layout.sample if other.line >= row.line][:3]
    spaced = len(lines) == 3 and lines[1] > lines[0] + 1 and lines[2] == lines[1] + 1
    odd = not all(map(row.cell, ends)) or (layout.blanks and len(row.cells) != layout.width)
    return spaced or odd or row.cells[0].endswith(":") > layout.sample[-1].cells[0].endswith(":")


def _is_edge(row: Row, layout: Layout, ends: Pair) -> bool:
    own = list(filter(None, map(row.cell, ends)))
    words = [end for end in own if as_number(end) is None and not re.fullmatch(NULL_WORDS, end)]
    below = [other for other in layout.sample if other.line > row.line and other.cells != row.cells]
    apart = _stands_apart(row, layout, ends)
    if own and not words:  # `1 2` and `NA 2`, but pandas' `0,1` is no edge above words
        numbers = (as_number(other.cell(end)) is not None for other in below for end in ends)
        return own != ["0", "1"] or not below or any(numbers)
    # A word that names a vertex makes an edge, but not of a sentence: `Who knows ann best`.
    if any(layout.repeats(word, row, None if layout.blanks and apart else ends) for word in words):
        return not apart or len(row.cells) <= layout.width + 1
    if apart:
        return False
    # `who whom` above numbers, or `who,whom,strength`. But `Table 1` could be either.
    tops = [cell for c, cell in enumerate(row.cells) if below and _numbers(below[-5:], (c, c))]
    if tops and len(words) == 2 and all(cell and as_number(cell) is None for cell in tops):
        return False
    if not below or not _numbers(below[-5:], ends):
        shapes = {re.sub(r"\d+", "0", other.cell(end)) for other in below for end in ends}
        if len(words) < 2 or any(re.sub(r"\d+", "0", word) in shapes for word in words):
            return True  # `ann 7`, or `v1 v2` above v3
        if named_ends(row.cells) or not below or re.search(r"\d", "".join(row.cells)):
            return not named_ends(row.cells)  # `person friend` is a header, and `3fa9 b0c` is not
    raise _header_or_edge(row, f"{words[0]!r} occurs nowhere else")


def _header_or_edge(row: Row, reason: str) -> InputError:
    return InputError(f"{row} may be a header or an edge ({reason}): give --header or --no-header")


def commented_edges(layout: Layout, ends: Pair) -> list[Row] | None:
    """The comments that would pass for edges, as `#ann,bob` does. None if they are edges."""
    heads = {line[2:-1] for line in layout.lines if line.startswith("# ")}
    if re.fullmatch(r"# \S+\n", layout.lines[0]) and heads & {r.cells[0] for r in layout.sample}:
        raise InputError("this may be LGL, with a vertex after each #: save it as an edge list")
    rows = [row for row in layout.marked() if len(row.cells) > max(ends)]
    rows = [row for row in rows if len(row.cells) == layout.width or not layout.regular]
    if rows and any(re.match(r"[#%][^\s#%]", r.cell(end)) for r in layout.sample for end in ends):
        return None  # names start with a mark, as hashtags do
    # Above the first row, words that name no vertex are headings. Joined files repeat them.
    top = [r for r in rows if r.line < layout.sample[0].line][:_MOST_COMMENTED_OUT]
    for row in top:
        if not any(is_whole(c) or layout.repeats(c, row, ends) for c in map(row.cell, ends)):
            rows = [other for other in rows if other.cells != row.cells]
    if 0 in ends and _numbers(layout.sample[-5:], ends):
        return rows
    for row in rows[:_MOST_COMMENTED_OUT]:
        name = row.cells[0]
        if as_number(name[1:]) is None and not layout.repeats(name[1:], row, ends):
            if len(rows) > _MOST_COMMENTED_OUT or layout.repeats(name, row, ends):
                return None
            raise InputError(
                f"{row} could be a comment, or an edge that starts with {name!r}: put a space "
                f"after the {name[0]} of each comment, and double quotes around each such name"
            )
    return rows
