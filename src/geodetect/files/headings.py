"""What the headings of a table say about its columns."""

import itertools
import re
from collections.abc import Sequence

from geodetect.core.checks import InputError, suggestion
from geodetect.files.network import Options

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
